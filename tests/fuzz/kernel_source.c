/* Users' kernels, from their source to the text for a compiler, which is never started. An input is
 * the six parts in order, and then what a compiler might have said. */
#include "../../src/jit/embedded.h"
#include "../../src/jit/generate.h"
#include "../../src/jit/toolchain.h"
#include "fuzz.h"

/* No input changes these, and they would be most of the text to check. */
const unsigned char lks_text_prelude[] = "", lks_text_operators[] = "";
const unsigned char lks_text_cpu[] = "", lks_text_gpu[] = "";

static int count_lines(const char *text)
{
    int count = 1;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

/* Whether the message starts with a part and one of its lines. */
static bool names_a_line(const char *message, char *const texts[PARTS])
{
    for (enum part part = PARAMS; part < PARTS; part++) {
        char start[32];
        const int length = snprintf(start, sizeof start, "%s, line ", lks_part_names[part]);
        if (strncmp(message, start, (size_t)length) == 0) {
            const long line = strtol(message + length, NULL, 10);
            return line >= 1 && line <= count_lines(texts[part] ? texts[part] : "");
        }
    }
    return false;
}

static lks_status create(char *const texts[PARTS], lks_kernel **kernel)
{
    const lks_kernel_source source = {sizeof source, texts[PARAMS],   texts[PREAMBLE], texts[MAP],
                                      texts[REDUCE], texts[IDENTITY], texts[POST]};
    lks_set_error("%s", "");
    const lks_status status = lks_kernel_create(&source, kernel);
    const char *cause = strchr(lks_last_error(), ' ');
    if (status == LKS_OK)
        REQUIRE(*kernel);
    else if (status == LKS_ERROR_ARGUMENT)
        REQUIRE(!*kernel && !texts[MAP] && cause);
    else
        REQUIRE(!*kernel && status == LKS_ERROR_COMPILE && cause && names_a_line(cause + 1, texts));
    return status;
}

/* Spelled in the plainest way, the parameters mean the same. */
static void check_parameters(const struct parameters *all)
{
    REQUIRE(all->arguments >= 1 && all->arguments <= all->count);
    struct text text = {0};
    for (const struct parameter *p = all->at; p < all->at + all->count; p++) {
        const struct written_type *type = &p->written;
        REQUIRE(!type->type != !type->placeholder);
        lks_put(&text, "%s%s ", p > all->at ? "," : "", p->role == ROLE_IN ? "" : lks_role_name(p));
        if (type->placeholder)
            lks_put(&text, "%c %s", type->placeholder, p->name);
        else
            lks_put(&text, "%s %s", type->boolean ? "bool" : lks_c_type(type->type), p->name);
    }
    struct tokens tokens;
    struct parameters again;
    REQUIRE(lks_tokenize(PARAMS, text.chars, &tokens) == LKS_OK);
    REQUIRE(lks_parse_parameters(&tokens, &again) == LKS_OK && again.count == all->count);
    for (int i = 0; i < all->count; i++) {
        const struct parameter *p = &all->at[i], *q = &again.at[i];
        REQUIRE(strcmp(p->name, q->name) == 0 && p->role == q->role && p->op == q->op);
        REQUIRE(p->argument == q->argument && p->written.type == q->written.type);
    }
    free(tokens.all);
    free(text.chars);
}

/* Its brackets, comments and quotes close. It may nest deeper than a user's text is allowed to. */
static void require_closed(const char *code)
{
    struct tokens tokens;
    REQUIRE(lks_tokenize(MAP, code, &tokens) == LKS_OK || strstr(lks_last_error(), "nest over"));
    free(tokens.all);
}

/* Each line keeps its number, and without raw arrays its text too. */
static void check_translation(const lks_kernel *kernel, enum part part, char *const texts[PARTS])
{
    char heading[32];
    (void)snprintf(heading, sizeof heading, "#line 1 \"%s\"\n", lks_part_names[part]);
    const char *text = texts[part] ? texts[part] : "";
    const char *code = strstr(kernel->code[part].chars, heading);
    REQUIRE(code);
    code += strlen(heading);
    REQUIRE(count_lines(code) == count_lines(text) + 2);
    if (!strstr(texts[PARAMS], "raw") && !strstr(text, "raw"))
        REQUIRE(strncmp(code, text, strlen(text)) == 0);
    require_closed(code);
}

/* `choice` decides the placeholders' types, which inputs are scalars, and the target. */
static void check_program(const lks_kernel *kernel, size_t choice)
{
    const struct parameters *all = &kernel->parameters;
    lks_array arguments[LKS_MAX_PARAMETERS];
    bool applies = true;
    for (const struct parameter *p = all->at; p < all->at + all->count; p++) {
        const int32_t chosen = LKS_I8 + (int32_t)((choice + p->written.placeholder) % LKS_F64);
        const int32_t type = p->written.placeholder ? chosen : (int32_t)p->written.type;
        const int32_t fixed = lks_fixed_result_type(p->op);
        applies &= lks_applies(p->op, type);
        if (p->argument >= 0)
            arguments[p->argument] = (lks_array){.type = fixed ? fixed : type,
                                                 .rank = (int32_t)(choice >> p->argument % 4 & 1)};
    }
    struct program *program, *again;
    lks_set_error("%s", "");
    const lks_status status = lks_find_program(kernel, arguments, &program);
    REQUIRE(applies ? status == LKS_OK : status == LKS_ERROR_ARGUMENT && *lks_last_error());
    if (!applies)
        return;
    REQUIRE(lks_find_program(kernel, arguments, &again) == LKS_OK && again == program);
    REQUIRE(program->slot_count <= LKS_MAX_SLOTS && program->field_count <= MAX_FIELDS);
    const struct tiling *tiling = &program->tiling;
    REQUIRE(tiling->threads >= 32 && tiling->elements >= 1);
    REQUIRE(tiling->threads * tiling->nodes * tiling->node_bytes <= 48 << 10);

    struct text code = {0};
    REQUIRE(lks_generate(program, (enum target)(choice % TARGETS), &code) == LKS_OK);
    REQUIRE(strlen(code.chars) == code.length);
    for (enum part part = PREAMBLE; part < PARTS; part++)
        REQUIRE(!kernel->original[part] || strstr(code.chars, kernel->code[part].chars));
    require_closed(code.chars);
    free(code.chars);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { LOG = PARTS };
    char *texts[LOG + 1] = {0};
    struct bytes rest = {(const char *)data, size};
    for (int i = 0; i <= LOG && (i == 0 || rest.at); i++) {
        const struct bytes text = take_until(&rest, DIVIDER);
        texts[i] = strndup(text.at, text.size);
        REQUIRE(texts[i]);
    }

    lks_kernel *kernel;
    if (create(texts, &kernel) == LKS_OK) {
        check_parameters(&kernel->parameters);
        for (enum part part = PREAMBLE; part < PARTS; part++)
            check_translation(kernel, part, texts);
        check_program(kernel, size);
        if (texts[LOG]) {
            const lks_status status = lks_diagnose(kernel, texts[LOG]);
            REQUIRE(status == LKS_ERROR_COMPILE || status == LKS_ERROR_UNAVAILABLE);
        }
    }
    lks_kernel_destroy(kernel);
    for (int i = 0; i <= LOG; i++)
        free(texts[i]);
    return 0;
}
