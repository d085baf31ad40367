/* The order of the steps in a call across ranks. Whatever fails on one rank, it takes part in the
 * next collective, and so tells the others. */
#include "core/layout.h"
#include "core/nodes.h"
#include "dispatch/lines.h"
#include "ranks/job.h"

#include <inttypes.h>
#include <stdlib.h>

/* Nodes that may need more than this get their memory only once the total length is known. */
enum { MOST_WORDS_IN_RESERVE = 128 << 10 };

static bool has_bins(const struct collective *call)
{
    return call->kind >= ACROSS_BINCOUNT;
}

static lks_status measure(struct job *job)
{
    const struct collective *call = job->call;
    job->axes = call->kind == ACROSS_REDUCE_AXES ? call->axes : UINT32_MAX;
    const lks_array kept = lks_pick_axes(&call->in, ~job->axes);
    job->results = has_bins(call) ? call->out.shape[0] : lks_size(&kept);
    job->length = lks_size(&call->in) / lks_max(lks_size(&kept), 1);
    if (call->kind != ACROSS_HISTOGRAM_EDGES)
        return LKS_OK;
    return lks_digest(job->context, call->edges, LKS_NONE, LKS_SCALAR(&job->edges_digest));
}

static void describe_packet(const struct job *job, struct packet *head)
{
    const struct collective *call = job->call;
    const lks_op op = has_bins(call) ? LKS_SUM_EXACT : call->op;
    const int32_t term_type = has_bins(call) ? call->second.type : call->in.type;
    *head = (struct packet){VALUES, op, call->out.type, .count = job->results};
    if (lks_is_exact(op) && lks_is_float(term_type)) {
        head->content = PARTIALS;
        head->type = head->type == LKS_F32 ? LKS_F32 : LKS_F64;
    } else if (lks_is_locating(op)) {
        head->content = PLACES;
    } else if (lks_order_matters(op, term_type)) {
        head->content = NODES;
    } else if (op == LKS_SUM_EXACT || op == LKS_COUNT_NONZERO) {
        head->op = LKS_SUM;
    } else if (op == LKS_ANY || op == LKS_ALL) {
        head->op = op == LKS_ANY ? LKS_BIT_OR : LKS_BIT_AND;
    }
}

static lks_status allocate(struct job *job, const struct packet *head, int64_t words)
{
    if (words > INT_MAX - PACKET_HEAD_WORDS)
        return LKS_REFUSE("out has %" PRId64 " results, whose packet would pass MPI's 2^31 words",
                          job->results);
    const int64_t results = head->content == PARTIALS ? head->count : 0;
    const size_t bytes = sizeof *head + (size_t)(words + results) * sizeof(uint64_t);
    job->packet = malloc(bytes);
    return job->packet
               ? LKS_OK
               : LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for a packet of %zu bytes", bytes);
}

static lks_status merge(const struct job *job, struct packet *packet, int words, bool exclusive)
{
    const struct ranks *ranks = job->ranks;
    return lks_check_transport(
        !exclusive && lks_adds_up(packet)
            ? ranks->add(ranks, &packet->failures, 1 + words)
            : ranks->merge(ranks, packet, PACKET_HEAD_WORDS + words, exclusive));
}

/* A merger of the earlier ranks could not tell those of a failure further on. */
static lks_status finish_scan(struct job *job, int words, lks_status status)
{
    LKS_TRY(lks_meet(job, status));
    union {
        struct packet packet;
        uint64_t room[PACKET_HEAD_WORDS + LKS_MOST_NODES];
    } earlier;
    memcpy(&earlier, job->packet, sizeof(struct packet) + (size_t)words * sizeof(uint64_t));
    LKS_TRY(merge(job, &earlier.packet, words, true));
    return lks_continue_scan(job, &earlier.packet);
}

static lks_status finish_reduction(struct job *job, int words, lks_status status)
{
    job->packet->failures = status != LKS_OK;
    LKS_TRY(merge(job, job->packet, words, false));
    return job->packet->failures ? lks_meet(job, status) : lks_conclude(job);
}

static lks_status exchange(struct job *job, lks_status status)
{
    if (status == LKS_OK)
        status = measure(job);
    if (status != LKS_OK)
        return lks_meet(job, status);

    struct packet head;
    describe_packet(job, &head);
    const int64_t most_words = lks_count_packet_words(&head, INT64_MAX);
    const bool waits = head.content == NODES && most_words > MOST_WORDS_IN_RESERVE;
    LKS_TRY(lks_meet(job, waits ? LKS_OK : allocate(job, &head, most_words)));
    if (job->results == 0)
        return LKS_OK;
    if (head.content == NODES && job->total == 0)
        return lks_call_locally(job->context, job->call);
    const int64_t words = lks_count_packet_words(&head, job->total);
    if (waits)
        LKS_TRY(lks_meet(job, allocate(job, &head, words)));

    head.begin = job->position;
    head.end = job->position + job->length;
    *job->packet = head;
    memset(job->packet->words, 0, (size_t)words * sizeof(uint64_t));
    status = lks_contribute(job);
    return (job->call->kind == ACROSS_SCAN ? finish_scan : finish_reduction)(job, (int)words,
                                                                             status);
}

lks_status lks_exchange(struct job *job, lks_status status)
{
    status = exchange(job, status);
    free(job->packet);
    return status;
}
