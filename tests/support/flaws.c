#include "flaws.h"

#include "histograms.h"
#include "orderings.h"

bool is_optional(enum primitive_id primitive, int operand)
{
    return is_ordering(primitive) ? operand != KEYS
           : primitive == DIGEST  ? operand == IDS
           : is_rule(primitive)   ? operand == WEIGHTS
                                  : operand == COUNT;
}

bool spoil(struct trial *trial, int operand, enum flaw flaw)
{
    lks_array *view = &trial->operands[operand];
    const int last = view->rank > 0 ? view->rank - 1 : 0;
    switch (flaw) {
    case UNKNOWN_TYPE: view->type = LKS_F64 + 1; return true;
    case FAILED_VIEW: *view = lks_transpose(*view, 0, LKS_MAX_RANK); return true;
    case NEGATIVE_RANK: view->rank = -1; return true;
    case HIGH_RANK: view->rank = LKS_MAX_RANK + 1; return true;
    case NEGATIVE_EXTENT: *view = lks_vector(view->data, view->type, -1); return true;
    case HUGE_SIZE: *view = lks_matrix(view->data, view->type, 1L << 32, 1L << 32); return true;
    case HUGE_SPAN: view->stride[last] = INT64_MIN; return view->shape[last] > 1;
    case NULL_DATA: view->data = NULL; return true;
    case MISALIGNED_DATA: view->data = (char *)view->data + 1; return width_of(view->type) > 1;
    case LEFT_OUT: *view = LKS_NONE; return !is_optional(trial->primitive, operand);
    default: view->stride[last] = 0; return operand >= OUT && view->shape[last] > 1;
    }
}

void check_spoilt(struct trial trial, int operand)
{
    char words[64] = "";
    APPEND(words, "%s: %s", function_name(trial.primitive), operand_name(trial.primitive, operand));
    CHECK_REFUSAL(trial, words);
}
