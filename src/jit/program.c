#include "jit/program.h"

#include <stdlib.h>

enum { SCALAR_FLAG = 0x80 };

lks_status lks_check_argument_count(const lks_kernel *kernel, int count, const lks_array *arguments)
{
    if (!kernel || !arguments)
        return LKS_REFUSE("%s is NULL", kernel ? "arguments" : "kernel");
    if (count != kernel->parameters.arguments)
        return LKS_REFUSE("count is %d, and the kernel takes %d arguments: %.300s", count,
                          kernel->parameters.arguments, kernel->original[PARAMS]);
    return LKS_OK;
}

/* The first parameter whose argument has the type that a placeholder stands for. */
static const struct parameter *binder_of(const struct parameters *all, char placeholder)
{
    const struct parameter *binder = all->at;
    while (!lks_binds(binder, placeholder))
        binder++;
    return binder;
}

static lks_status bind(const struct parameters *all, const struct parameter *parameter,
                       const lks_array *arguments, struct slot *slot)
{
    const char placeholder = parameter->written.placeholder;
    const struct parameter *binder = placeholder ? binder_of(all, placeholder) : NULL;
    const lks_type type =
        binder ? (lks_type)arguments[binder->argument].type : parameter->written.type;
    const lks_type fixed = lks_fixed_result_type(parameter->op);
    *slot = (struct slot){parameter->role, parameter->op, type, .stored = fixed ? fixed : type};
    if (!lks_applies(slot->op, type))
        return LKS_REFUSE("%s takes %s, and %s has type %s", lks_role_name(parameter),
                          lks_is_float(type) ? "integers" : "floats", parameter->name,
                          lks_type_name(type));
    if (slot->op == LKS_SUM_EXACT && !lks_is_float(type))
        slot->op = LKS_SUM;
    if (parameter->argument < 0)
        return LKS_OK;

    const lks_array *argument = &arguments[parameter->argument];
    if (slot->role == ROLE_IN && argument->rank == 0)
        slot->role = ROLE_SCALAR;
    if (argument->type == (int32_t)slot->stored)
        return LKS_OK;
    lks_set_error("%s has type %s, and needs %s", parameter->name, lks_type_name(argument->type),
                  lks_type_name(slot->stored));
    if (fixed)
        return LKS_REFUSE("%s: that is what %s gives", lks_last_error(), lks_role_name(parameter));
    if (binder)
        return LKS_REFUSE("%s: %c is the type of %s", lks_last_error(), placeholder, binder->name);
    return LKS_REFUSE("%s: params says so", lks_last_error());
}

static void add_field(struct program *program, int slot, lks_op op, lks_type type)
{
    const struct field field = {slot, op, type};
    program->fields[program->field_count++] = field;
    program->coupled |= !op;
    program->sums |= (uint32_t)lks_is_float_sum(&field) << type;
}

static void add_fields(struct program *program, int index)
{
    struct slot *slot = &program->slots[index];
    const lks_op op = slot->op;
    slot->field = program->field_count;
    if (lks_is_counting(op)) {
        add_field(program, index,
                  op == LKS_ANY   ? LKS_BIT_OR
                  : op == LKS_ALL ? LKS_BIT_AND
                                  : LKS_SUM,
                  slot->stored);
    } else if (lks_is_locating(op)) {
        add_field(program, index, 0, slot->type);
        add_field(program, index, 0, LKS_I64);
    } else if (op || lks_is_field(slot->role)) {
        add_field(program, index, op, slot->type);
    }
    program->exact_sums += lks_is_exact(op);
    program->ordered |= lks_is_field(slot->role) || program->sums;
    program->has_raw |= slot->role == ROLE_RAW;
}

static int add_index(struct program *program, int axis)
{
    program->slots[program->slot_count] =
        (struct slot){ROLE_INDEX, 0, LKS_I64, LKS_I64, .axis = axis};
    return program->slot_count++;
}

/* The size of a struct of the fields, and no less than a word. */
static int node_bytes(const struct program *program)
{
    int bytes = 0, alignment = 4;
    for (int i = 0; i < program->field_count; i++) {
        const int width = lks_width(program->fields[i].type);
        if (lks_is_exact(program->fields[i].op))
            continue;
        bytes = (int)lks_divide_up(bytes, width) * width + width;
        alignment = (int)lks_max(alignment, width);
    }
    return (int)lks_divide_up(lks_max(bytes, 1), alignment) * alignment;
}

/* A thread loads several elements before it waits for any. Each is another copy of the user's code,
 * and another node in shared memory, so costly kernels get few. Registers that spill are written
 * through to DRAM, so a kernel of many arrays gets more of them, and fewer threads. */
static struct tiling choose_tiling(const struct program *program)
{
    enum {
        MOST_ELEMENTS = 16,
        MOST_COST = 600,
        LIGHT_COST = 100,
        TILE_BYTES = 128,
        SHARED_BYTES = 40 << 10
    };
    int bytes = 0, streams = 0;
    for (const struct slot *slot = program->slots; slot < program->slots + program->slot_count;
         slot++) {
        streams += lks_is_stream(slot->role);
        if (slot->role == ROLE_IN || slot->role == ROLE_INOUT)
            bytes += (int)lks_max(lks_width(slot->type), 4);
    }
    const int64_t cost = program->kernel->cost + 1;
    const bool reduces = program->kernel->reduces;
    const int arrays = reduces ? streams + program->field_count / 3 : streams / 2;

    struct tiling tiling = {.threads = 256, .node_bytes = node_bytes(program)};
    tiling.blocks = cost > LIGHT_COST || arrays > 4 ? 2 : arrays > 2 ? 3 : 4;
    tiling.nodes = (int)lks_top_bit(lks_max(TILE_BYTES / tiling.node_bytes, 1));
    const int loaded_bytes = !reduces ? 32 : arrays > 4 ? 320 : 160;
    const int64_t wanted = lks_min(lks_max(loaded_bytes / lks_max(bytes, 4), 2), MOST_ELEMENTS);
    const int64_t most = lks_min(MOST_COST / cost, tiling.nodes);
    tiling.elements = (int)lks_top_bit(lks_max(lks_min(wanted, most), 1));
    while (tiling.threads * (tiling.nodes + 1) * tiling.node_bytes > SHARED_BYTES)
        tiling.threads /= 2;
    return tiling;
}

/* Finds what decides on a CPU's loops. Those for plain programs are more copies of the user's code,
 * and gain only where that is cheap. */
static void survey(struct program *program)
{
    enum { PLAIN_COST = 24, PLAIN_FIELDS = 4 };
    program->plain = program->kernel->cost <= PLAIN_COST && program->field_count <= PLAIN_FIELDS &&
                     !program->has_raw && !program->exact_sums;
    program->narrowest = sizeof(int64_t);
    for (int i = 0; i < program->slot_count; i++) {
        const struct slot *slot = &program->slots[i];
        program->plain &= !lks_is_written(slot->role) && slot->role != ROLE_INDEX;
        if (lks_is_stream(slot->role))
            program->narrowest = (int)lks_min(program->narrowest, lks_width(slot->type));
    }
    program->only_sums = true;
    program->widest = 1;
    for (int i = 0; i < program->field_count; i++) {
        program->only_sums &= lks_is_float_sum(&program->fields[i]);
        const int width = lks_width(program->fields[i].type);
        program->narrowest = (int)lks_min(program->narrowest, width);
        program->widest = (int)lks_max(program->widest, width);
    }
}

static lks_status plan(struct program *program, const lks_array *arguments)
{
    const struct parameters *all = &program->kernel->parameters;
    bool locates = false;
    for (; program->slot_count < all->count; program->slot_count++) {
        const int i = program->slot_count;
        LKS_TRY(bind(all, &all->at[i], arguments, &program->slots[i]));
        add_fields(program, i);
        locates |= lks_is_locating(all->at[i].op);
    }
    for (int axis = 0; axis < LKS_MAX_RANK; axis++)
        if (program->kernel->indices >> axis & 1)
            add_index(program, axis);
    if (locates)
        program->position = add_index(program, -1);
    survey(program);
    program->tiling = choose_tiling(program);
    return LKS_OK;
}

/* Threads that race may each add the same program. They share its compiled code. */
lks_status lks_find_program(const lks_kernel *kernel, const lks_array *arguments,
                            struct program **found)
{
    const struct parameters *all = &kernel->parameters;
    uint8_t signature[LKS_MAX_PARAMETERS] = {0};
    for (const struct parameter *p = all->at; p < all->at + all->count; p++)
        if (p->argument >= 0) {
            const lks_array *argument = &arguments[p->argument];
            const bool scalar = p->role == ROLE_IN && argument->rank == 0;
            signature[p->argument] = (uint8_t)(argument->type | (scalar ? SCALAR_FLAG : 0));
        }

    _Atomic(struct program *) *programs = &((lks_kernel *)kernel)->programs;
    for (*found = atomic_load(programs); *found; *found = (*found)->next)
        if (memcmp((*found)->signature, signature, sizeof signature) == 0)
            return LKS_OK;

    struct program *program = calloc(1, sizeof *program);
    if (!program)
        return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for a kernel");
    program->kernel = kernel;
    memcpy(program->signature, signature, sizeof signature);
    const lks_status status = plan(program, arguments);
    if (status != LKS_OK) {
        free(program);
        return status;
    }
    while (!atomic_compare_exchange_weak(programs, &program->next, program))
        continue;
    *found = program;
    return LKS_OK;
}
