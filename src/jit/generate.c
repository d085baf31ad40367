/* The text for a compiler is, in order: the prelude, the operators, lists that describe the
 * program, the backend's loops, which expand those lists, and last the user's code. So no macro of
 * the user's can reach ours. */
#include "jit/generate.h"

#include "jit/embedded.h"

static void put_embedded(struct text *code, const unsigned char *text)
{
    lks_put_bytes(code, text, strlen((const char *)text));
}

static void define(struct text *code, const char *name, int value)
{
    lks_put(code, "#define %s %d\n", name, value);
}

#define DEFINE(NAME) define(code, #NAME, NAME);

static void put_constants(struct text *code)
{
    DEFINE(LKS_MAX_RANK)
    DEFINE(LKS_MAX_PARAMETERS)
    DEFINE(LKS_PARTIAL_WORDS)
    DEFINE(LKS_F32)
    DEFINE(LKS_F64)
    LKS_OPS(DEFINE)
    LKS_EXACT_OPS(DEFINE)
    LKS_LOCATING_OPS(DEFINE)
}

static void put_operators(struct text *code, const struct program *program)
{
    uint32_t used = 1U << LKS_F64;
    for (int i = 0; i < program->slot_count; i++)
        used |= 1U << program->slots[i].type | 1U << program->slots[i].stored;
    for (lks_type type = LKS_I8; type <= LKS_F64; type++)
        if (used >> type & 1) {
            lks_put(code, "#define LKS_TYPE %s\n#define elem %s\n#define elem_bits uint%d_t\n",
                    lks_type_name(type), lks_c_type(type), 8 * lks_width(type));
            put_embedded(code, lks_text_operators);
        }
}

static bool is_read(const struct slot *slot)
{
    return slot->role == ROLE_IN || slot->role == ROLE_INOUT;
}

static bool is_written(const struct slot *slot)
{
    return lks_is_written(slot->role);
}

static bool is_index(const struct slot *slot)
{
    return slot->role == ROLE_INDEX;
}

static bool is_stream(const struct slot *slot)
{
    return lks_is_stream(slot->role);
}

static void put_slots(struct text *code, const struct program *program, const char *list,
                      bool (*belongs)(const struct slot *))
{
    lks_put(code, "#define LKS_%s(X)", list);
    for (int i = 0; i < program->slot_count; i++)
        if (belongs(&program->slots[i]))
            lks_put(code, " X(%d, %s)", i, lks_c_type(program->slots[i].stored));
    lks_put(code, "\n");
}

enum field_list { FIELDS, COUPLED, SUMS, OTHERS, TERMS, FIELD_LISTS };

static bool is_listed(const struct field *field, enum field_list list)
{
    if (lks_is_exact(field->op))
        return list == TERMS;
    return list == FIELDS || (list == COUPLED && !field->op) ||
           list == (lks_is_float_sum(field) ? SUMS : OTHERS);
}

static void put_fields(struct text *code, const struct program *program, enum field_list list)
{
    static const char *const names[] = {"FIELDS", "COUPLED", "SUMS", "OTHERS", "TERMS"};
    lks_put(code, "#define LKS_%s(X)", names[list]);
    int count = 0;
    for (int i = 0; i < program->field_count; i++) {
        const struct field *field = &program->fields[i];
        if (!is_listed(field, list))
            continue;
        lks_put(code, " X(%d, %s", i, lks_c_type(field->type));
        if (list == SUMS)
            lks_put(code, ", %d", field->op);
        if (list == TERMS)
            lks_put(code, ", %d, %d, %d", count, field->slot, field->op == LKS_SUM_PARTIAL);
        lks_put(code, ")");
        count++;
    }
    lks_put(code, "\n#define LKS_HAS_%s %d\n", names[list], count > 0);
}

/* embedded/values.h says what each list holds. */
static void put_lists(struct text *code, const struct program *program)
{
    put_slots(code, program, "STREAMS", is_stream);
    put_slots(code, program, "READS", is_read);
    put_slots(code, program, "WRITES", is_written);
    put_slots(code, program, "INDICES", is_index);
    put_slots(code, program, "RESULTS", lks_is_finished);

    for (enum field_list list = FIELDS; list < FIELD_LISTS; list++)
        put_fields(code, program, list);
    define(code, "LKS_REDUCES", program->kernel->reduces);
}

static void put_tiling(struct text *code, const struct program *program, enum target target)
{
    const struct tiling *tiling = &program->tiling;
    define(code, "LKS_THREADS", tiling->threads);
    define(code, "LKS_BLOCKS", tiling->blocks);
    define(code, "LKS_LANES", lks_lanes_of(target));
    define(code, "LKS_ELEMENTS", lks_elements_of(program, target));
    define(code, "LKS_NODES", tiling->nodes);
    define(code, "LKS_NODE_BYTES", tiling->node_bytes);
    define(code, "LKS_EXACT_SUMS", program->exact_sums);
    define(code, "LKS_ORDERED", program->ordered);
}

/* NVRTC has all of <math.h> without a header. An outer namespace hides what is inexact, however a
 * macro might come to call it. */
static void open_namespaces(struct text *code)
{
    lks_put(code, "namespace lks_hidden {\n");
    for (const char *name = lks_inexact_functions; *name;) {
        const int length = (int)strcspn(name, " ");
        lks_put(code, "void %.*s() = delete; void %.*sf() = delete;\n", length, name, length, name);
        name += length + (name[length] == ' ');
    }
    lks_put(code, "namespace lks_user {\n");

    /* C lets a variable have these names. */
    static const char *const keywords[] = {
        "catch",     "class", "delete",   "explicit", "export",    "friend", "mutable",
        "namespace", "new",   "operator", "private",  "protected", "public", "template",
        "this",      "throw", "try",      "typename", "using",     "virtual"};
    for (size_t i = 0; i < LKS_COUNT_OF(keywords); i++)
        lks_put(code, "#define %s " LKS_OWN "%s\n", keywords[i], keywords[i]);
}

lks_status lks_generate(const struct program *program, enum target target, struct text *code)
{
    put_constants(code);
    define(code, "LKS_SLOTS", program->slot_count);
    put_embedded(code, lks_text_prelude);
    put_operators(code, program);
    put_lists(code, program);
    if (lks_is_gpu(target)) {
        put_tiling(code, program, target);
        put_embedded(code, lks_text_gpu);
        open_namespaces(code);
    } else {
        define(code, "LKS_VECTOR_BYTES", lks_vector_bytes_of(target));
        define(code, "LKS_TILE", lks_tile_of(program, target));
        define(code, "LKS_CHUNK", lks_chunk_of(program, target));
        define(code, "LKS_STEP", lks_step_of(program, target));
        define(code, "LKS_POOL", lks_pool_of(program, target));
        define(code, "LKS_SUM_LANES", lks_sum_lanes_of(program, target));
        define(code, "LKS_BAND_ROWS", BAND_ROWS);
        define(code, "LKS_BAND_COLUMNS", lks_band_columns_of(program, target));
        put_embedded(code, lks_text_cpu);
    }
    lks_put_glue(code, program);
    lks_put(code, lks_is_gpu(target) ? "}}\n" : "\n");
    return lks_check_text(code);
}
