#include "trial.h"

#include "reference.h"

static const int thread_counts[] = {1, 2, 3, 7};

void place_all(struct trial *trial, enum memory memory)
{
    for (int i = 0; i < OPERANDS; i++)
        trial->memory[i] = memory;
}

enum memory memory_of(const struct trial *trial, int operand)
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

lks_status run(const struct trial *trial)
{
    lks_context *context = trial->context;
    const lks_array *x = trial->operands;
    switch (trial->primitive) {
    case COPY: return lks_copy(context, x[IN], x[OUT]);
    case REDUCE: return lks_reduce(context, trial->op, x[IN], x[OUT]);
    case REDUCE_AXES: return lks_reduce_axes(context, trial->op, x[IN], trial->axes, x[OUT]);
    case REDUCE_SEGMENTS:
        return lks_reduce_segments(context, trial->op, x[IN], x[POSITIONS], x[OUT]);
    case REDUCE_PARENTS: return lks_reduce_parents(context, trial->op, x[IN], x[POSITIONS], x[OUT]);
    case DOT: return lks_dot(context, trial->op, x[X], x[Y], x[OUT]);
    case ROUND_PARTIAL: return lks_round_partial(context, x[IN], x[OUT]);
    case SCAN: return lks_scan(context, trial->op, trial->kind, x[IN], x[OUT]);
    case SCAN_AXIS:
        return lks_scan_axis(context, trial->op, trial->kind, x[IN], trial->axis, x[OUT]);
    case SCAN_SEGMENTS:
        return lks_scan_segments(context, trial->op, trial->kind, x[IN], x[POSITIONS], x[OUT]);
    case NONZERO: return lks_nonzero(context, x[IN], x[OUT], x[COUNT]);
    case SELECT: return lks_select(context, x[IN], x[MASK], x[OUT], x[COUNT]);
    case GATHER: return lks_gather(context, x[IN], x[POSITIONS], x[OUT]);
    case BINCOUNT: return lks_bincount(context, x[IN], x[WEIGHTS], x[OUT]);
    case HISTOGRAM: return lks_histogram(context, x[IN], x[WEIGHTS], trial->lo, trial->hi, x[OUT]);
    case HISTOGRAM_EDGES: return lks_histogram_edges(context, x[IN], x[WEIGHTS], x[EDGES], x[OUT]);
    case SPLIT:
        return lks_split(context, trial->first_bit, trial->bits, x[KEYS], x[VALUES], x[KEYS_OUT],
                         x[VALUES_OUT], x[OFFSETS]);
    case SORT:
        return lks_sort(context, trial->order, x[KEYS], x[VALUES], x[KEYS_OUT], x[VALUES_OUT]);
    case TOP_K: return lks_top_k(context, trial->order, x[IN], x[OUT], x[INDICES]);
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
    case REDUCE_AXES: reference_reduce_axes(dense->op, x[IN], dense->axes, x[OUT]); break;
    case REDUCE_SEGMENTS: reference_reduce_segments(dense->op, x[IN], x[POSITIONS], x[OUT]); break;
    case REDUCE_PARENTS: reference_reduce_parents(dense->op, x[IN], x[POSITIONS], x[OUT]); break;
    case DOT: reference_dot(dense->op, x[X], x[Y], x[OUT]); break;
    case ROUND_PARTIAL: reference_round_partial(x[IN], x[OUT]); break;
    case SCAN: reference_scan(dense->op, dense->kind, x[IN], x[OUT]); break;
    case SCAN_AXIS: reference_scan_axis(dense->op, dense->kind, x[IN], dense->axis, x[OUT]); break;
    case SCAN_SEGMENTS:
        reference_scan_segments(dense->op, dense->kind, x[IN], x[POSITIONS], x[OUT]);
        break;
    case NONZERO: reference_nonzero(x[IN], x[OUT], x[COUNT]); break;
    case SELECT: reference_select(x[IN], x[MASK], x[OUT], x[COUNT]); break;
    case GATHER: reference_gather(x[IN], x[POSITIONS], x[OUT]); break;
    case BINCOUNT: reference_bincount(x[IN], x[WEIGHTS], x[OUT]); break;
    case HISTOGRAM: reference_histogram(x[IN], x[WEIGHTS], dense->lo, dense->hi, x[OUT]); break;
    case HISTOGRAM_EDGES: reference_histogram_edges(x[IN], x[WEIGHTS], x[EDGES], x[OUT]); break;
    case SPLIT:
        reference_split(dense->first_bit, dense->bits, x[KEYS], x[VALUES], x[KEYS_OUT],
                        x[VALUES_OUT], x[OFFSETS]);
        break;
    case SORT: reference_sort(dense->order, x[KEYS], x[VALUES], x[KEYS_OUT], x[VALUES_OUT]); break;
    case TOP_K: reference_sort(dense->order, x[IN], LKS_NONE, x[OUT], x[INDICES]); break;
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

void load_all(const struct trial *trials, int count, struct trial *loaded)
{
    memcpy(loaded, trials, count * sizeof *trials);
    for (enum memory memory = HOST; memory < MEMORIES; memory++) {
        if (!uses_memory(trials, memory))
            continue;
        char *mirror = load_mirror(memory);
        for (struct trial *trial = loaded; trial < loaded + count; trial++)
            for (int i = 0; i < OPERANDS; i++)
                if (memory_of(trial, i) == memory)
                    trial->operands[i] = in_mirror(mirror, trial->operands[i]);
    }
}

struct trial load(const struct trial *trial)
{
    struct trial loaded;
    load_all(trial, 1, &loaded);
    return loaded;
}

static void report_difference(const struct trial *trial, int operand, const lks_array *seen,
                              int64_t first)
{
    const lks_array found = new_unmirrored_copy(*seen), *expected = &trial->expected[operand];
    int64_t wrong = 0, last = first;
    for (int64_t i = first; i < size_of(seen); i++)
        if (get_bits(&found, i) != get_bits(expected, i)) {
            wrong++;
            last = i;
        }
    cr_assert_fail("%s[%" PRId64 "] is %#" PRIx64 " (%.17g) instead of %#" PRIx64
                   " (%.17g); %" PRId64 " differ, up to [%" PRId64 "]%s",
                   operand_name(trial->primitive, operand), first, get_bits(&found, first),
                   get_real(&found, first), get_bits(expected, first), get_real(expected, first),
                   wrong, last,
                   operand == OUT ? describe_result(trial, first) : describe_trial(trial));
}

enum outputs { UNTOUCHED, ARBITRARY, AS_EXPECTED };

/* Then puts the output's first contents back, which leaves only stray writes to find. */
static void assert_output(const struct trial *trial, int operand, char *mirror,
                          enum outputs outputs)
{
    const lks_array seen = in_mirror(mirror, trial->operands[operand]);
    const int64_t i =
        outputs == AS_EXPECTED ? first_difference(&seen, &trial->expected[operand]) : -1;
    if (i >= 0)
        report_difference(trial, operand, &seen, i);
    copy_elements(&trial->operands[operand], &seen);
}

static void assert_mirrors(const struct trial *trials, int count, enum outputs outputs)
{
    for (enum memory memory = HOST; memory < MEMORIES; memory++) {
        if (!uses_memory(trials, memory))
            continue;
        char *mirror = fetch_mirror(memory);
        for (const struct trial *trial = trials; trial < trials + count; trial++)
            for (int i = OUT; outputs != UNTOUCHED && i < OPERANDS; i++)
                if (trial->operands[i].type && memory_of(trial, i) == memory)
                    assert_output(trial, i, mirror,
                                  count == 1 || trial->expected[OUT].type ? outputs : ARBITRARY);
        const int64_t byte = first_change(mirror);
        if (byte >= 0)
            cr_assert_fail("a stray write to byte %" PRId64 "%s", byte, describe_trial(trials));
    }
}

void assert_outputs(const struct trial *trial)
{
    assert_mirrors(trial, 1, AS_EXPECTED);
}

void assert_outputs_of_all(const struct trial *trials, int count)
{
    assert_mirrors(trials, count, AS_EXPECTED);
}

void assert_only_outputs_written(const struct trial *trial)
{
    assert_mirrors(trial, 1, ARBITRARY);
}

void assert_nothing_written(const struct trial *trial)
{
    assert_mirrors(trial, 1, UNTOUCHED);
}

void check_solved(const struct trial *trial)
{
    const struct trial loaded = load(trial);
    if (run(&loaded) != LKS_OK)
        cr_assert_fail("%s%s", lks_last_error(), describe_trial(trial));
    assert_outputs(trial);
}

static void check_on(struct trial *trial, const int *threads, int count)
{
    solve(trial);
    for (int i = 0; i < count; i++) {
        ASSERT_OK(lks_context_set_threads(trial->context, threads[i]));
        check_solved(trial);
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

void check_together(const struct trial *trials, int count)
{
    enum { MOST = 8 };
    struct trial loaded[MOST];
    cr_assert_leq(count, MOST);
    ASSERT_OK(lks_context_set_threads(trials->context, RANDOM_ENTRY(thread_counts)));
    load_all(trials, count, loaded);
    for (int i = 0; i < count; i++)
        if (run(&loaded[i]) != LKS_OK)
            cr_assert_fail("%s%s", lks_last_error(), describe_trial(&trials[i]));
    assert_outputs_of_all(trials, count);
    clear_arena();
}

void check_refusal(struct trial trial, const char *words, const char *file, int line)
{
    const struct trial loaded = load(&trial);
    const lks_status status = run(&loaded);
    expect_failure(status, LKS_ERROR_ARGUMENT, words, file, line);
    expect_failure(status, LKS_ERROR_ARGUMENT, function_name(trial.primitive), file, line);
    assert_nothing_written(&trial);
    clear_arena();
}
