/* The life of a kernel. */
#include "jit/source.h"

#include "jit/program.h"

#include <stdlib.h>

/* The first version's struct ends here. Fields that a caller's lacks count as NULL. */
static const size_t least_size = offsetof(lks_kernel_source, post) + sizeof(const char *);

static lks_status check_source(const lks_kernel_source *source)
{
    if (!source)
        return LKS_REFUSE("source is NULL");
    if (source->size < least_size || source->size > 4096)
        return LKS_REFUSE("source->size is %zu: set it to the struct's sizeof, %zu", source->size,
                          sizeof *source);
    for (size_t i = sizeof *source; i < source->size; i++)
        if (((const char *)source)[i])
            return LKS_REFUSE("source->size is %zu, and it sets a field that this version lacks",
                              source->size);
    if (!source->params || !source->map)
        return LKS_REFUSE("source->%s is NULL", source->params ? "map" : "params");
    return LKS_OK;
}

/* Whether the parameters and the parts that are given fit each other. */
static lks_status check_parts(const struct tokens parts[PARTS], lks_kernel *kernel)
{
    const struct parameters *all = &kernel->parameters;
    const struct tokens *params = &parts[PARAMS];
    bool writes = false, has_fields = false, has_terms = false;
    for (const struct parameter *p = all->at; p < all->at + all->count; p++) {
        writes |= lks_is_written(p->role);
        has_fields |= lks_is_field(p->role);
        has_terms |= lks_is_field(p->role) || p->role == ROLE_OPERATOR;
        kernel->reduces |= lks_is_reduced(p->role);
        if (lks_is_field(p->role) && !kernel->original[REDUCE])
            return LKS_REJECT(params, p, "%s is a field, and there is no reduce", p->name);
        if (p->role == ROLE_RESULT && !kernel->original[POST])
            return LKS_REJECT(params, p, "%s is a result, and there is no post to set it", p->name);
        if (kernel->original[REDUCE] && (lks_is_field(p->role) || p->role == ROLE_RAW) &&
            (strcmp(p->name, "left") == 0 || strcmp(p->name, "right") == 0))
            return LKS_REJECT(params, p, "in reduce, %s is an operand: rename it", p->name);
    }
    for (enum part part = REDUCE; part <= IDENTITY; part++)
        if (kernel->original[part] && !has_fields)
            return LKS_REJECT(params, params->first,
                              "there is a %s, and no field: mark one as reduce or acc",
                              lks_part_names[part]);
    if ((kernel->original[POST] || has_terms) && !kernel->reduces)
        return LKS_REJECT(params, params->first, "%s, and no reduced output",
                          has_terms ? "there are fields" : "there is a post");
    if (kernel->reduces && !has_terms)
        return LKS_REJECT(params, params->first, "there is a result, and nothing is reduced");
    if (!writes && !kernel->reduces)
        return LKS_REJECT(params, params->first,
                          "no parameter is an output: mark one as out, inout or sum");
    return LKS_OK;
}

/* A part without tokens counts as left out. */
static lks_status read_source(const lks_kernel_source *source, struct tokens parts[PARTS],
                              lks_kernel *kernel)
{
    const char *const texts[PARTS] = {source->params, source->preamble, source->map,
                                      source->reduce, source->identity, source->post};
    for (enum part part = PARAMS; part < PARTS; part++) {
        LKS_TRY(lks_tokenize(part, texts[part] ? texts[part] : "", &parts[part]));
        LKS_TRY(lks_list_definitions(&parts[part]));
        if (parts[part].first->kind != END && !(kernel->original[part] = strdup(parts[part].text)))
            return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for a copy of the source");
    }
    LKS_TRY(lks_parse_parameters(&parts[PARAMS], &kernel->parameters));
    LKS_TRY(check_parts(parts, kernel));
    for (enum part part = PREAMBLE; part < PARTS; part++) {
        LKS_TRY(lks_vet(&parts[part], &parts[PREAMBLE], kernel));
        LKS_TRY(lks_translate(&parts[part], kernel));
    }
    return LKS_OK;
}

static lks_status create(const lks_kernel_source *source, lks_kernel **created)
{
    if (!created)
        return LKS_REFUSE("kernel is NULL");
    *created = NULL;
    LKS_TRY(check_source(source));
    lks_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for a kernel");

    struct tokens parts[PARTS] = {0};
    const lks_status status = read_source(source, parts, kernel);
    for (enum part part = PARAMS; part < PARTS; part++) {
        free(parts[part].all);
        free(parts[part].definitions);
    }
    if (status == LKS_OK)
        *created = kernel;
    else
        lks_kernel_destroy(kernel);
    return status;
}

lks_status lks_kernel_create(const lks_kernel_source *source, lks_kernel **kernel)
{
    return lks_report(__func__, create(source, kernel));
}

void lks_kernel_destroy(lks_kernel *kernel)
{
    if (!kernel)
        return;
    for (struct program *program = kernel->programs, *next; program; program = next) {
        next = program->next;
        free(program);
    }
    for (enum part part = PARAMS; part < PARTS; part++) {
        free(kernel->original[part]);
        free(kernel->code[part].chars);
    }
    free(kernel);
}
