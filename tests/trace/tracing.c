#include "tracing.h"

#include <stdlib.h>

static void leave_launcher(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK",     "PMIX_RANK",
                                            "SLURM_PROCID",         "SLURM_JOB_ID", "SLURM_STEP_ID",
                                            "PMIX_NAMESPACE",       "PMI_JOBID"};
    FOR_EACH(variable, variables)
        unsetenv(*variable);
}

void enter_unlaunched(void)
{
    leave_launcher();
    enter_scratch();
}

void enter_unlaunched_on_cpu(void)
{
    leave_launcher();
    enter_scratch_on_cpu();
}

static lks_status create(const char *trace, const char *backend, lks_context **context)
{
    setenv("LOCKSTEP_TRACE", trace, 1);
    const lks_status status = lks_context_create(backend, context);
    unsetenv("LOCKSTEP_TRACE");
    unsetenv("LOCKSTEP_DUMP");
    unsetenv("LOCKSTEP_RANK");
    return status;
}

lks_context *traced_context(const char *trace, const char *backend)
{
    lks_context *context;
    ASSERT_OK(create(trace, backend, &context));
    return context;
}

lks_context *rank_context(const char *trace, int rank, int ranks)
{
    char place[32] = "";
    APPEND(place, "%d/%d", rank, ranks);
    setenv("LOCKSTEP_RANK", place, 1);
    return traced_context(trace, NULL);
}

lks_status try_tracing(const char *trace)
{
    lks_context *context;
    const lks_status status = create(trace, "cpu", &context);
    lks_context_destroy(context);
    return status;
}

char *read_text(const char *path)
{
    FILE *file = fopen(path, "r");
    cr_assert(file, "%s was not written", path);
    char *text = NULL;
    if (getdelim(&text, &(size_t){0}, 0, file) < 0)
        text[0] = 0;
    (void)fclose(file);
    return text;
}

void save_text(const char *path, const char *text)
{
    save_bytes(path, text, strlen(text));
}

void expect_text(const char *path, const char *text)
{
    char *found = read_text(path);
    size_t line = 0;
    for (size_t i = 0; found[i] && found[i] == text[i]; i++)
        line = found[i] == '\n' ? i + 1 : line;
    cr_expect(strcmp(found, text) == 0, "%s has\n%.600s\nin place of\n%.600s", path, found + line,
              text + line);
    free(found);
}

void expect_in_text(const char *path, const char *part)
{
    char *found = read_text(path);
    cr_expect(strstr(found, part), "%s lacks \"%s\":\n%.2000s", path, part, found);
    free(found);
}

void expect_same_texts(const char *path, const char *other)
{
    char *text = read_text(other);
    expect_text(path, text);
    free(text);
}

void expect_report(const char *line, int code, const char *part)
{
    const struct outcome *got = shell(line);
    cr_expect(got->code == code && strstr(got->out, part) && !got->err[0],
              "%s\nexpected exit code %d and \"%s\"\ngot exit code %d, \"%s\" and message \"%s\"",
              line, code, part, got->code, got->out, got->err);
}
