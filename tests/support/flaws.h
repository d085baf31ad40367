/* Views that no call may accept. */
#ifndef TESTS_FLAWS_H
#define TESTS_FLAWS_H

#include "trial.h"

enum flaw {
    UNKNOWN_TYPE,
    FAILED_VIEW,
    NEGATIVE_RANK,
    HIGH_RANK,
    NEGATIVE_EXTENT,
    HUGE_SIZE,
    HUGE_SPAN,
    NULL_DATA,
    MISALIGNED_DATA,
    LEFT_OUT,
    SELF_OVERLAP,
    FLAWS,
};

bool is_optional(enum primitive_id primitive, int operand);

/* Returns false if that is no flaw in this operand, which has elements. */
bool spoil(struct trial *trial, int operand, enum flaw flaw);

/* The call must be refused in the name of that operand. */
void check_spoilt(struct trial trial, int operand);

#endif
