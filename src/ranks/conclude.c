/* The merger of all ranks' packets becomes the results. */
#include "core/exact.h"
#include "core/layout.h"
#include "cpu/cpu.h"
#include "dispatch/context.h"
#include "ranks/job.h"

/* The nodes of a whole sequence are its binary blocks. */
static void fold_nodes(struct packet *packet)
{
    for (int node = 1; node < __builtin_popcountll((uint64_t)packet->end); node++)
        lks_cpu_combine(packet->op, packet->type, packet->words, lks_values_at(packet, node),
                        packet->count);
}

static void carry_partials(struct packet *packet)
{
    for (int64_t i = 0; i < packet->count; i++)
        lks_exact_carry((int64_t *)packet->words + i * LKS_PARTIAL_WORDS, 1, 0, LKS_DIGITS - 1);
}

/* On the CPU, whatever the backend: that is where the words are. */
static lks_status round_partials(const struct job *job, void *results)
{
    const struct packet *packet = job->packet;
    const struct round_task task = {packet->type, packet->count, (const int64_t *)packet->words,
                                    results};
    struct engine *cpu = job->context->cpu;
    return cpu->backend->round_partial(cpu, &task);
}

lks_status lks_conclude(const struct job *job)
{
    struct packet *packet = job->packet;
    const lks_array *out = &job->call->out;
    uint64_t *results = packet->words;
    if (packet->content == NODES) {
        fold_nodes(packet);
    } else if (packet->content == PLACES) {
        results += packet->count;
        for (int64_t i = 0; i < packet->count; i++)
            results[i] += (uint64_t)job->context->origin;
    } else if (packet->content == PARTIALS && out->type == LKS_I64) {
        carry_partials(packet);
    } else if (packet->content == PARTIALS) {
        results += packet->count * LKS_PARTIAL_WORDS;
        LKS_TRY(round_partials(job, results));
    }
    return lks_copy(job->context, lks_vector(results, out->type, lks_size(out)), *out);
}
