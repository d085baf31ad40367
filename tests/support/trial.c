#include "trial.h"

#include "reference.h"

#include <stdarg.h>
#include <stdio.h>

static const int thread_counts[] = {1, 2, 3, 7};

static const struct {
    const char *function, *operands[OPERANDS];
} names[PRIMITIVES] = {
    [COPY] = {"lks_copy", {"in", NULL, "out"}},
    [REDUCE] = {"lks_reduce", {"in", NULL, "out"}},
    [SCAN] = {"lks_scan", {"in", NULL, "out"}},
    [BINCOUNT] = {"lks_bincount", {"in", "weights", "out"}},
    [HISTOGRAM] = {"lks_histogram", {"in", "weights", "out"}},
    [SPLIT] = {"lks_split", {"keys", "values", "keys_out", "values_out", "offsets"}},
    [MATMUL] = {"lks_matmul", {"a", "b", "c"}},
    [DIGEST] = {"lks_digest", {"in", "ids", "out"}},
};

const char *function_name(enum primitive_id primitive)
{
    return names[primitive].function;
}

const char *operand_name(enum primitive_id primitive, int operand)
{
    return names[primitive].operands[operand];
}

void place_all(struct trial *trial, enum memory memory)
{
    for (int i = 0; i < OPERANDS; i++)
        trial->memory[i] = memory;
}

static enum memory memory_of(const struct trial *trial, int operand)
{
    if (trial->memory[operand] != NATIVE)
        return trial->memory[operand];
    return uses_gpu() ? DEVICE : HOST;
}

static bool uses_memory(const struct trial *trial, enum memory memory)
{
    for (int i = 0; i < OPERANDS; i++)
        if (trial->operands[i].type && memory_of(trial, i) == memory)
            return true;
    return false;
}

static char description[2048];

__attribute__((format(printf, 1, 2))) static void append(const char *format, ...)
{
    const size_t length = strlen(description);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(description + length, sizeof description - length, format, arguments);
    va_end(arguments);
}

static void append_operand(const struct trial *trial, int operand)
{
    static const char *const memories[] = {"native", "host", "device", "managed", "pinned"};
    const lks_array *view = &trial->operands[operand];
    append("\n  %s: %s at byte %" PRId64 " in %s memory; extent (stride)",
           operand_name(trial->primitive, operand), lks_type_name(view->type), place_of(view),
           memories[memory_of(trial, operand)]);
    for (int axis = 0; axis < view->rank && axis < LKS_MAX_RANK; axis++)
        append(" %" PRId64 " (%" PRId64 ")", view->shape[axis], view->stride[axis]);
}

static const char *describe(const struct trial *trial)
{
    description[0] = '\0';
    lks_context_info info = {.size = sizeof info};
    lks_context_describe(trial->context, &info);
    append("\n%s with %d threads: ", names[trial->primitive].function, info.threads);
    switch (trial->primitive) {
    case REDUCE: append("op %d", trial->op); break;
    case SCAN: append("op %d, kind %d", trial->op, trial->kind); break;
    case HISTOGRAM: append("lo %.17g, hi %.17g", trial->lo, trial->hi); break;
    case SPLIT: append("first_bit %d, bits %d", trial->first_bit, trial->bits); break;
    case MATMUL: append("alpha %g, beta %g", trial->alpha, trial->beta); break;
    default: break;
    }
    for (int i = 0; i < OPERANDS; i++)
        if (lks_type_name(trial->operands[i].type))
            append_operand(trial, i);
    return description;
}

lks_status run(const struct trial *trial)
{
    lks_context *context = trial->context;
    const lks_array *x = trial->operands;
    switch (trial->primitive) {
    case COPY: return lks_copy(context, x[IN], x[OUT]);
    case REDUCE: return lks_reduce(context, trial->op, x[IN], x[OUT]);
    case SCAN: return lks_scan(context, trial->op, trial->kind, x[IN], x[OUT]);
    case BINCOUNT: return lks_bincount(context, x[IN], x[WEIGHTS], x[OUT]);
    case HISTOGRAM: return lks_histogram(context, x[IN], x[WEIGHTS], trial->lo, trial->hi, x[OUT]);
    case SPLIT:
        return lks_split(context, trial->first_bit, trial->bits, x[KEYS], x[VALUES], x[KEYS_OUT],
                         x[VALUES_OUT], x[OFFSETS]);
    case MATMUL: return lks_matmul(context, trial->alpha, x[A], x[B], trial->beta, x[C]);
    default: return lks_digest(context, x[IN], x[IDS], x[OUT]);
    }
}

static void run_reference(const struct trial *dense)
{
    const lks_array *x = dense->operands;
    switch (dense->primitive) {
    case COPY: copy_elements(&x[IN], &x[OUT]); break;
    case REDUCE: reference_reduce(dense->op, x[IN], x[OUT]); break;
    case SCAN: reference_scan(dense->op, dense->kind, x[IN], x[OUT]); break;
    case BINCOUNT: reference_bincount(x[IN], x[OUT]); break;
    case HISTOGRAM: reference_histogram(x[IN], dense->lo, dense->hi, x[OUT]); break;
    case SPLIT:
        reference_split(dense->first_bit, dense->bits, x[KEYS], x[VALUES], x[KEYS_OUT],
                        x[VALUES_OUT], x[OFFSETS]);
        break;
    case MATMUL: reference_matmul(dense->alpha, x[A], x[B], dense->beta, x[C]); break;
    default: set_bits(&x[OUT], 0, reference_digest(x[IN], x[IDS]));
    }
}

void solve(struct trial *trial)
{
    struct trial dense = *trial;
    for (int i = 0; i < OPERANDS; i++) {
        if (i >= OUT || !is_dense(&trial->operands[i]))
            dense.operands[i] = new_unmirrored_copy(trial->operands[i]);
        trial->expected[i] = dense.operands[i];
    }
    dense.context = trial->stand_in;
    if (trial->stand_in)
        ASSERT_OK(run(&dense));
    else
        run_reference(&dense);
}

struct trial load(const struct trial *trial)
{
    struct trial loaded = *trial;
    for (enum memory memory = HOST; memory < MEMORIES; memory++) {
        if (!uses_memory(trial, memory))
            continue;
        char *mirror = load_mirror(memory);
        for (int i = 0; i < OPERANDS; i++)
            if (memory_of(trial, i) == memory)
                loaded.operands[i] = in_mirror(mirror, trial->operands[i]);
    }
    return loaded;
}

/* Then puts the output's first contents back, which leaves only stray writes to find. */
static void assert_output(const struct trial *trial, int operand, char *mirror)
{
    const lks_array seen = in_mirror(mirror, trial->operands[operand]);
    const lks_array *expected = &trial->expected[operand];
    const int64_t i = first_difference(&seen, expected);
    if (i >= 0)
        cr_assert_fail("%s[%" PRId64 "] is %#" PRIx64 " instead of %#" PRIx64 "%s",
                       operand_name(trial->primitive, operand), i,
                       get_bits(&seen, offset_of(&seen, i)), get_bits(expected, i),
                       describe(trial));
    copy_elements(&trial->operands[operand], &seen);
}

static void assert_mirrors(const struct trial *trial, bool written)
{
    for (enum memory memory = HOST; memory < MEMORIES; memory++) {
        if (!uses_memory(trial, memory))
            continue;
        char *mirror = fetch_mirror(memory);
        for (int i = OUT; written && i < OPERANDS; i++)
            if (trial->operands[i].type && memory_of(trial, i) == memory)
                assert_output(trial, i, mirror);
        const int64_t byte = first_change(mirror);
        if (byte >= 0)
            cr_assert_fail("a stray write to byte %" PRId64 "%s", byte, describe(trial));
    }
}

void assert_outputs(const struct trial *trial)
{
    assert_mirrors(trial, true);
}

void assert_nothing_written(const struct trial *trial)
{
    assert_mirrors(trial, false);
}

static void check_on(struct trial *trial, const int *threads, int count)
{
    solve(trial);
    for (int i = 0; i < count; i++) {
        ASSERT_OK(lks_context_set_threads(trial->context, threads[i]));
        const struct trial loaded = load(trial);
        if (run(&loaded) != LKS_OK)
            cr_assert_fail("%s%s", lks_last_error(), describe(trial));
        assert_outputs(trial);
    }
    clear_arena();
}

void check(struct trial trial)
{
    check_on(&trial, &RANDOM_ENTRY(thread_counts), 1);
}

void check_on_all_threads(struct trial trial)
{
    if (uses_gpu())
        check(trial);
    else
        check_on(&trial, thread_counts, COUNT_OF(thread_counts));
}

void check_refusal(struct trial trial, const char *words, const char *file, int line)
{
    const struct trial loaded = load(&trial);
    const lks_status status = run(&loaded);
    expect_failure(status, LKS_ERROR_ARGUMENT, words, file, line);
    expect_failure(status, LKS_ERROR_ARGUMENT, names[trial.primitive].function, file, line);
    assert_nothing_written(&trial);
    clear_arena();
}
