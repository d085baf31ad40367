/* A rank's part of a scan continues that of the earlier ranks. Each of its rising nodes completes a
 * larger one, and so is a piece with a start of its own. The falling ones make the last piece. */
#include "cpu/cpu.h"
#include "ranks/job.h"

enum { IN, OUT };

/* The binary blocks of the elements so far, largest first. */
struct blocks {
    const struct packet *like;
    int64_t length;
    int count;
    uint64_t totals[64];
};

static void combine(const struct packet *like, void *into, const void *other)
{
    lks_cpu_combine(like->op, like->type, into, other, 1);
}

static void append(struct blocks *blocks, const void *node, int64_t size)
{
    const struct packet *like = blocks->like;
    const size_t width = (size_t)lks_width(like->type);
    void *total = (char *)blocks->totals + (size_t)blocks->count++ * width;
    memcpy(total, node, width);
    for (int64_t carry = size; blocks->length & carry; carry *= 2, blocks->count--) {
        void *sibling = (char *)total - width;
        combine(like, sibling, total);
        total = sibling;
    }
    blocks->length += size;
}

static void fold(const struct blocks *blocks, void *prefix)
{
    const size_t width = (size_t)lks_width(blocks->like->type);
    memcpy(prefix, blocks->totals, width);
    for (int i = 1; i < blocks->count; i++)
        combine(blocks->like, prefix, (const char *)blocks->totals + (size_t)i * width);
}

static void cut_pieces(const struct packet *own, const struct packet *earlier,
                       struct scan_pieces *pieces)
{
    const bool in_order = own->content == NODES;
    struct blocks blocks = {
        own, own->begin, in_order ? __builtin_popcountll((uint64_t)own->begin) : 1, {0}};
    memcpy(blocks.totals, earlier->words, (size_t)blocks.count * (size_t)lks_width(own->type));
    for (pieces->count = 0;;) {
        const int piece = pieces->count++;
        pieces->begin[piece] = blocks.length - own->begin;
        fold(&blocks, &pieces->start[piece]);
        const int64_t size = blocks.length & -blocks.length;
        if (!in_order || size > own->end - blocks.length)
            break;
        append(&blocks, lks_values_at(own, piece), size);
    }
    pieces->begin[pieces->count] = own->end - own->begin;
}

struct arguments {
    const struct collective *call;
    struct scan_pieces pieces;
};

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct arguments *arguments = call->arguments;
    const struct scan_task task = {
        .op = arguments->call->op,
        .in_type = views[IN]->type,
        .out_type = views[OUT]->type,
        .exclusive = arguments->call->scan_kind == LKS_EXCLUSIVE,
        .n = call->operands[IN].size,
        .outputs = call->operands[OUT].size,
        .in = views[IN]->data,
        .out = views[OUT]->data,
        .pieces = &arguments->pieces,
    };
    return engine->backend->scan(engine, &task);
}

lks_status lks_continue_scan(const struct job *job, const struct packet *earlier)
{
    static const struct primitive scan = {"lks_scan", lks_trust, .launch = launch};
    if (job->position == 0)
        return lks_call_locally(job->context, job->call);
    struct arguments arguments = {.call = job->call};
    cut_pieces(job->packet, earlier, &arguments.pieces);
    struct call call = {
        .primitive = &scan,
        .arguments = &arguments,
        OPERANDS({"in", &job->call->in, .use = READ},
                 {"out", &job->call->out, .use = WRITE | IN_PLACE}),
    };
    return lks_run(job->context, &call);
}
