#include "faults.h"

#include "reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const enum primitive_id checking_primitives[] = {REDUCE_SEGMENTS, REDUCE_PARENTS, SCAN_SEGMENTS,
                                                 GATHER, HISTOGRAM_EDGES};

static bool has_edges(const struct trial *trial)
{
    return trial->primitive == HISTOGRAM_EDGES;
}

const lks_array *checked_operand(const struct trial *trial)
{
    return &trial->operands[has_edges(trial) ? EDGES : POSITIONS];
}

int64_t limit_of(const struct trial *trial)
{
    switch (trial->primitive) {
    case REDUCE_PARENTS: return size_of(&trial->operands[OUT]) / result_size(trial->op);
    case GATHER: return trial->operands[IN].shape[0];
    default: return size_of(&trial->operands[IN]) + 1;
    }
}

uint64_t bad_bits(const struct trial *trial, int64_t i)
{
    return has_edges(trial) ? get_bits(checked_operand(trial), i > 0 ? i - 1 : 1)
                            : (uint64_t)limit_of(trial);
}

static uint64_t position_at(const struct trial *trial, int64_t i)
{
    return get_integer(checked_operand(trial), offset_of(checked_operand(trial), i));
}

static double edge_at(const struct trial *trial, int64_t i)
{
    return get_real(checked_operand(trial), offset_of(checked_operand(trial), i));
}

static bool is_bad(const struct trial *trial, int64_t i)
{
    if (has_edges(trial))
        return i > 0 && !(edge_at(trial, i - 1) < edge_at(trial, i));
    const uint64_t position = position_at(trial, i);
    if (position >= (uint64_t)limit_of(trial))
        return true;
    return trial->primitive != GATHER && i > 0 &&
           (int64_t)position < (int64_t)position_at(trial, i - 1);
}

bool has_fault(const struct trial *trial)
{
    for (int64_t i = 0; i < size_of(checked_operand(trial)); i++)
        if (is_bad(trial, i))
            return true;
    return false;
}

struct trial faulty_trial(enum primitive_id primitive, int64_t n)
{
    const struct trial trial = random_trial(primitive, n);
    const int64_t i = random_below(size_of(checked_operand(&trial)));
    set_bits(checked_operand(&trial), i,
             bad_bits(&trial, i) + (has_edges(&trial) ? 0 : random_below(1000000)));
    return trial;
}

static bool names_a_bad_entry(const char *message, const struct trial *trial)
{
    const lks_array *entries = checked_operand(trial);
    const char *bracket = strchr(message, '[');
    const int64_t i = bracket ? strtoll(bracket + 1, NULL, 10) : -1;
    if (i < 0 || i >= size_of(entries) || !is_bad(trial, i))
        return false;
    const uint64_t value = position_at(trial, i);
    const bool negative = is_signed_integer(entries->type) && (int64_t)value < 0;
    char words[96];
    if (has_edges(trial))
        (void)snprintf(words, sizeof words, "edges[%" PRId64 "] is %.17g", i, edge_at(trial, i));
    else
        (void)snprintf(words, sizeof words, "%s[%" PRId64 "] is %s%" PRIu64,
                       operand_name(trial->primitive, POSITIONS), i, negative ? "-" : "",
                       negative ? -value : value);
    return mentions(message, words);
}

void assert_fault_reported(lks_status status, const struct trial *trial)
{
    const char *message = status == LKS_OK ? "" : lks_last_error();
    if (status == LKS_ERROR_DATA && names_a_bad_entry(message, trial))
        return;
    int64_t first = 0;
    while (first + 1 < size_of(checked_operand(trial)) && !is_bad(trial, first))
        first++;
    cr_assert_fail("status %d, \"%s\"; the first bad entry is [%" PRId64 "] = %#" PRIx64 "%s",
                   status, message, first, position_at(trial, first), describe_trial(trial));
}

void assert_fault(const struct trial *trial)
{
    ASSERT_OK(lks_context_set_threads(NULL, 1 + (int)random_below(3)));
    const struct trial loaded = load(trial);
    assert_fault_reported(run(&loaded), trial);
    cr_assert(mentions(lks_last_error(), function_name(trial->primitive)));
    assert_only_outputs_written(trial);
}

void check_fault(struct trial trial)
{
    assert_fault(&trial);
    clear_arena();
}

void end_a_hang(void)
{
    alarm(120);
}
