/* A meeting is one exchange of cards, whatever the call, so even ranks that disagree on it get
 * through. Only a failure takes more: broadcasts, to give every rank the same message. */
#include "core/digest.h"
#include "dispatch/context.h"
#include "dispatch/operators.h"
#include "ranks/job.h"

#include <inttypes.h>
#include <stdio.h>

/* What the ranks' calls must share. */
enum term {
    PROTOCOL,
    FUNCTION,
    OPERATOR,
    SCAN_KIND,
    IN_TYPE,
    SECOND_TYPE,
    OUT_TYPE,
    RESULTS,
    LO,
    HI,
    EDGES,
    TERMS,
};

struct terms {
    uint64_t at[TERMS];
};

static struct terms terms_of(const struct job *job)
{
    const struct collective *call = job->call;
    return (struct terms){{
        [PROTOCOL] = RANKS_PROTOCOL,
        [FUNCTION] = call->kind,
        [OPERATOR] = call->op,
        [SCAN_KIND] = call->scan_kind,
        [IN_TYPE] = (uint64_t)call->in.type,
        [SECOND_TYPE] = (uint64_t)call->second.type,
        [OUT_TYPE] = (uint64_t)call->out.type,
        [RESULTS] = (uint64_t)job->results,
        [LO] = lks_bits_of(call->lo + 0.0), /* the zeros give the same bins */
        [HI] = lks_bits_of(call->hi + 0.0),
        [EDGES] = job->edges_digest,
    }};
}

static uint64_t signature_of(struct terms terms)
{
    uint64_t signature = 0;
    for (int term = 0; term < TERMS; term++)
        signature += lks_digest_term(lks_hash_id((uint64_t)term), terms.at[term]);
    return signature;
}

static const char *name_of(enum term term, enum collective_kind kind)
{
    static const char *const names[TERMS] = {
        [PROTOCOL] = "the version of lockstep's protocol",
        [FUNCTION] = "the function",
        [OPERATOR] = "op",
        [SCAN_KIND] = "kind",
        [IN_TYPE] = "the type of in",
        [SECOND_TYPE] = "the type of weights",
        [OUT_TYPE] = "the type of out",
        [RESULTS] = "the number of results",
        [LO] = "lo",
        [HI] = "hi",
        [EDGES] = "the digest of edges",
    };
    if (kind == ACROSS_DOT && (term == IN_TYPE || term == SECOND_TYPE))
        return term == IN_TYPE ? "the type of x" : "the type of y";
    return names[term];
}

enum { NUMBER_CHARS = 32 };

static const char *show(enum term term, uint64_t value, char number[NUMBER_CHARS])
{
    switch (term) {
    case FUNCTION: return lks_collective_name((enum collective_kind)value);
    case OPERATOR: return lks_op_name((lks_op)value);
    case SCAN_KIND: return value == LKS_INCLUSIVE ? "LKS_INCLUSIVE" : "LKS_EXCLUSIVE";
    case IN_TYPE:
    case SECOND_TYPE:
    case OUT_TYPE: return value ? lks_type_name((int32_t)value) : "LKS_NONE";
    case LO:
    case HI: (void)snprintf(number, NUMBER_CHARS, "%.17g", lks_double_of(value)); break;
    case EDGES: (void)snprintf(number, NUMBER_CHARS, "0x%016" PRIx64, value); break;
    default: (void)snprintf(number, NUMBER_CHARS, "%" PRIu64, value);
    }
    return number;
}

static lks_status broadcast(const struct job *job, void *data, size_t bytes, int root)
{
    return lks_check_transport(job->ranks->broadcast(job->ranks, data, (int)bytes, root));
}

static lks_status refuse_mismatch(const struct job *job, int rank)
{
    struct terms first = terms_of(job), other = first;
    LKS_TRY(broadcast(job, &first, sizeof first, 0));
    LKS_TRY(broadcast(job, &other, sizeof other, rank));
    enum term term = PROTOCOL;
    while (term + 1 < TERMS && first.at[term] == other.at[term])
        term++;
    char numbers[2][NUMBER_CHARS];
    return LKS_REFUSE("%s is %s on rank 0, and %s on rank %d", name_of(term, job->call->kind),
                      show(term, first.at[term], numbers[0]),
                      show(term, other.at[term], numbers[1]), rank);
}

static lks_status spread_failure(const struct job *job, int rank, lks_status status)
{
    struct message cause = lks_keep_message();
    LKS_TRY(broadcast(job, &cause, sizeof cause, rank));
    return LKS_FAIL(status, "rank %d: %s", rank, cause.chars);
}

lks_status lks_meet(struct job *job, lks_status status)
{
    const struct ranks *ranks = job->ranks;
    const struct card own = {status == LKS_OK ? job->length : -(int64_t)status,
                             signature_of(terms_of(job))};
    LKS_TRY(lks_check_transport(ranks->gather_cards(ranks, &own)));
    const struct card *cards = ranks->cards;
    for (int rank = 0; rank < ranks->count; rank++)
        if (cards[rank].length < 0)
            return spread_failure(job, rank, (lks_status)-cards[rank].length);

    job->total = 0;
    for (int rank = 0; rank < ranks->count; rank++) {
        if (cards[rank].signature != cards[0].signature)
            return refuse_mismatch(job, rank);
        if (rank == ranks->rank)
            job->position = job->total;
        if (__builtin_add_overflow(job->total, cards[rank].length, &job->total))
            return LKS_REFUSE("ranks 0 to %d have 2^63 elements or more", rank);
    }
    return LKS_OK;
}
