/* The functions around the user's code. Each declares the parameters that its part sees as plain
 * variables, runs the part, and collects them. lks_s3 is slot 3's value, and lks_f0 a field. */
#include "jit/generate.h"

struct writer {
    struct text *code;
    const struct program *program;
    const lks_kernel *kernel;
};

/* What the text needs of a parameter. */
struct variable {
    const struct slot *slot;
    int index;
    const char *name, *type; /* as the user's code has them */
    const char *tag;         /* the operators' name for the type, as in "F32" */
};

static bool next_variable(const struct writer *w, struct variable *v)
{
    const int index = v->slot ? v->index + 1 : 0;
    if (index == w->kernel->parameters.count)
        return false;
    const struct parameter *parameter = &w->kernel->parameters.at[index];
    const struct slot *slot = &w->program->slots[index];
    *v = (struct variable){slot, index, parameter->name,
                           parameter->written.boolean ? "bool" : lks_c_type(slot->type),
                           lks_type_name(slot->type)};
    return true;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `v` is being declared */
#define FOR_EACH_VARIABLE(v) for (struct variable v = {0}; next_variable(w, &(v));)
#define PUT(...) lks_put(w->code, __VA_ARGS__)

/* A compiler that objects to the next line blames the parameter. */
static void point_at(const struct writer *w, const struct variable *v)
{
    PUT("#line %d \"params\"\n", w->kernel->parameters.at[v->index].line);
}

static void put_placeholders(const struct writer *w)
{
    uint32_t seen = 0;
    FOR_EACH_VARIABLE(v) {
        const char letter = w->kernel->parameters.at[v.index].written.placeholder;
        if (letter && !(seen >> (letter - 'A') & 1)) {
            PUT("typedef %s %c; typedef lks_raw_%s lks_raw_%c;\n", v.type, letter, v.tag, letter);
            seen |= 1U << (letter - 'A');
        }
    }
}

/* What every part sees. In reduce, the operands hide scalars of their names. */
static void put_uniforms(const struct writer *w, bool in_reduce)
{
    FOR_EACH_VARIABLE(v) {
        if (in_reduce && (strcmp(v.name, "left") == 0 || strcmp(v.name, "right") == 0))
            continue;
        point_at(w, &v);
        if (v.slot->role == ROLE_SCALAR)
            PUT("const %s %s = lks_%s_scalar(lks_c, %d);\n", v.type, v.name, v.tag, v.index);
        if (v.slot->role == ROLE_RAW)
            PUT("const lks_raw_%s %s = lks_%s_raw(lks_c, %d, \"%s\");\n", v.tag, v.name, v.tag,
                v.index, v.name);
    }
}

/* Without braces of its own, code that declares a parameter again is an error, not a surprise. But
 * C++ cannot jump past a declaration. */
static void put_part(const struct writer *w, enum part part)
{
    const char *code = w->kernel->code[part].chars;
    if (w->kernel->returns)
        PUT("#define return goto lks_end_%d\n{\n%s;}\n#undef return\nlks_end_%d:;\n", part, code,
            part);
    else
        PUT("%s;\n", code);
    PUT("#line 1 \"glue\"\n");
}

/* The operator that has the same value on no elements, before it becomes a position. */
static int plain(lks_op op)
{
    return op == LKS_ARGMIN ? LKS_MIN : op == LKS_ARGMAX ? LKS_MAX : (int)op;
}

static void declare_in_map(const struct writer *w, const struct variable *v)
{
    const enum role role = v->slot->role;
    const lks_op op = v->slot->op;
    point_at(w, v);
    if (role == ROLE_IN || role == ROLE_INOUT)
        PUT("%s%s %s = lks_v->lks_s%d;\n", role == ROLE_IN ? "const " : "", v->type, v->name,
            v->index);
    else if (op && !lks_is_counting(op))
        PUT("%s %s = lks_%s_empty_value(%d);\n", v->type, v->name, v->tag, plain(op));
    else if (op || role == ROLE_OUT || lks_is_field(role))
        PUT("%s %s = %d;\n", v->type, v->name, op == LKS_ALL);
}

static void put_map(const struct writer *w)
{
    PUT("LKS_MAP {\n");
    put_uniforms(w, false);
    FOR_EACH_VARIABLE(v)
        declare_in_map(w, &v);
    for (int i = w->kernel->parameters.count; i < w->program->slot_count; i++)
        if (w->program->slots[i].axis >= 0)
            PUT("const int64_t lks_index_%d = lks_v->lks_s%d;\n", w->program->slots[i].axis, i);
    put_part(w, MAP);
    FOR_EACH_VARIABLE(v) {
        const lks_op op = v.slot->op;
        if (lks_is_written(v.slot->role))
            PUT("lks_v->lks_s%d = lks_%s_written(%s);\n", v.index, v.tag, v.name);
        else if (op || lks_is_field(v.slot->role))
            PUT("%s->lks_f%d = %s%s;\n", lks_is_exact(op) ? "lks_v" : "lks_n", v.slot->field,
                v.name, lks_is_counting(op) ? " != 0" : "");
        if (lks_is_locating(op))
            PUT("lks_n->lks_f%d = lks_v->lks_s%d;\n", v.slot->field + 1, w->program->position);
    }
    PUT("}\n");
}

static void combine_built_in(const struct writer *w, const struct variable *v)
{
    const int f = v->slot->field;
    const struct field *field = &w->program->fields[f];
    if (lks_is_locating(v->slot->op))
        PUT("LKS_LOCATE(lks_%s_wins, %d, lks_f%d, lks_f%d)\n", v->tag, v->slot->op, f, f + 1);
    else if (!lks_is_exact(field->op))
        PUT("lks_l.lks_f%d = lks_%s_join(%d, lks_l.lks_f%d, lks_r.lks_f%d);\n", f,
            lks_type_name(field->type), field->op, f, f);
}

static void put_user_combine(const struct writer *w)
{
    put_uniforms(w, true);
    PUT("const struct {");
    FOR_EACH_VARIABLE(v)
        if (lks_is_field(v.slot->role))
            PUT(" %s %s;", v.type, v.name);
    for (int side = 0; side < 2; side++) {
        PUT(side == 0 ? "} left = {" : "}, right = {");
        FOR_EACH_VARIABLE(v)
            if (lks_is_field(v.slot->role))
                PUT("(%s)lks_%c.lks_f%d, ", v.type, "lr"[side], v.slot->field);
    }
    PUT("};\n");
    FOR_EACH_VARIABLE(v)
        if (lks_is_field(v.slot->role))
            PUT("%s %s = left.%s;\n", v.type, v.name, v.name);
    put_part(w, REDUCE);
    FOR_EACH_VARIABLE(v)
        if (lks_is_field(v.slot->role))
            PUT("lks_l.lks_f%d = %s;\n", v.slot->field, v.name);
}

static void put_combine(const struct writer *w)
{
    PUT("LKS_COMBINE {\n");
    FOR_EACH_VARIABLE(v)
        if (v.slot->op)
            combine_built_in(w, &v);
    if (w->kernel->original[REDUCE])
        put_user_combine(w);
    PUT("return lks_l;\n}\n");
}

static void put_identity(const struct writer *w)
{
    PUT("LKS_IDENTITY {\n");
    put_uniforms(w, false);
    FOR_EACH_VARIABLE(v)
        if (lks_is_field(v.slot->role))
            PUT("%s %s = 0;\n", v.type, v.name);
    put_part(w, IDENTITY);
    FOR_EACH_VARIABLE(v) {
        const int f = v.slot->field;
        const struct field *field = &w->program->fields[f];
        if (lks_is_field(v.slot->role))
            PUT("lks_n->lks_f%d = %s;\n", f, v.name);
        else if (lks_is_locating(v.slot->op))
            PUT("lks_n->lks_f%d = lks_%s_empty_value(%d); lks_n->lks_f%d = -1;\n", f, v.tag,
                plain(v.slot->op), f + 1);
        else if (lks_is_counting(v.slot->op))
            PUT("lks_n->lks_f%d = %d;\n", f, v.slot->op == LKS_ALL);
        else if (v.slot->op && !lks_is_exact(field->op))
            PUT("lks_n->lks_f%d = lks_%s_empty_value(%d);\n", f, v.tag, field->op);
    }
    PUT("}\n");
}

static void put_post(const struct writer *w)
{
    PUT("LKS_POST {\n");
    put_uniforms(w, false);
    FOR_EACH_VARIABLE(v) {
        const lks_op op = v.slot->op;
        if (v.slot->role == ROLE_RESULT)
            PUT("%s %s = 0;\n", v.type, v.name);
        else if (lks_is_finished(v.slot) || lks_is_field(v.slot->role))
            PUT("%s %s = %s->lks_f%d;\n", op ? lks_c_type(v.slot->stored) : v.type, v.name,
                lks_is_exact(op) ? "lks_v" : "lks_n", v.slot->field + lks_is_locating(op));
    }
    put_part(w, POST);
    FOR_EACH_VARIABLE(v)
        if (lks_is_finished(v.slot))
            PUT("lks_v->lks_s%d = lks_%s_written(%s);\n", v.index, lks_type_name(v.slot->stored),
                v.name);
    PUT("}\n");
}

void lks_put_glue(struct text *code, const struct program *program)
{
    const struct writer *w = &(struct writer){code, program, program->kernel};
    put_placeholders(w);
    PUT("%s#line 1 \"glue\"\n", w->kernel->code[PREAMBLE].chars);
    put_map(w);
    put_combine(w);
    put_identity(w);
    put_post(w);
}
