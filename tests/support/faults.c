#include "faults.h"

#include "reference.h"

#include <stdio.h>
#include <stdlib.h>

const enum primitive_id checking_primitives[] = {REDUCE_SEGMENTS, REDUCE_PARENTS, SCAN_SEGMENTS,
                                                 GATHER};

int64_t limit_of(const struct trial *trial)
{
    switch (trial->primitive) {
    case REDUCE_PARENTS: return size_of(&trial->operands[OUT]) / result_size(trial->op);
    case GATHER: return trial->operands[IN].shape[0];
    default: return size_of(&trial->operands[IN]) + 1;
    }
}

static uint64_t position_at(const struct trial *trial, int64_t i)
{
    return get_integer(&trial->operands[POSITIONS], offset_of(&trial->operands[POSITIONS], i));
}

static bool is_bad(const struct trial *trial, int64_t i)
{
    const uint64_t position = position_at(trial, i);
    if (position >= (uint64_t)limit_of(trial))
        return true;
    return trial->primitive != GATHER && i > 0 &&
           (int64_t)position < (int64_t)position_at(trial, i - 1);
}

bool has_fault(const struct trial *trial)
{
    for (int64_t i = 0; i < size_of(&trial->operands[POSITIONS]); i++)
        if (is_bad(trial, i))
            return true;
    return false;
}

struct trial faulty_trial(enum primitive_id primitive, int64_t n)
{
    const struct trial trial = random_trial(primitive, n);
    const lks_array *positions = &trial.operands[POSITIONS];
    set_bits(positions, random_below(size_of(positions)), limit_of(&trial) + random_below(1000000));
    return trial;
}

static bool names_a_bad_entry(const char *message, const struct trial *trial)
{
    const lks_array *positions = &trial->operands[POSITIONS];
    const char *bracket = strchr(message, '[');
    const int64_t i = bracket ? strtoll(bracket + 1, NULL, 10) : -1;
    if (i < 0 || i >= size_of(positions) || !is_bad(trial, i))
        return false;
    const uint64_t value = position_at(trial, i);
    const bool negative = is_signed_integer(positions->type) && (int64_t)value < 0;
    char words[96];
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
    while (first + 1 < size_of(&trial->operands[POSITIONS]) && !is_bad(trial, first))
        first++;
    cr_assert_fail("status %d, \"%s\"; the first bad entry is [%" PRId64 "] = %#" PRIx64 "%s",
                   status, message, first, position_at(trial, first), describe_trial(trial));
}
