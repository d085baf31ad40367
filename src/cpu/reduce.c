/* Each thread takes an even share of the bundles, laid end to end. Of a bundle that it has only in
 * part, it keeps subtotals: where order matters, one for each of the largest nodes of the tree that
 * make up that part. Merging them afterwards builds the top of the tree. */
#include "core/nodes.h"
#include "cpu/fold.h"

enum {
    GRANULES_PER_SHARE = 32, /* at least; a bundle is cut between granules */
    MOST_NODES = 3 * 64,     /* of a share: up and down the tree of one line, and down another */
};

struct node {
    int64_t bundle; /* -1 behind a part's last node */
    int64_t offset, n;
    char subtotals[];
};

struct reduce_job {
    const struct bundles *bundles;
    struct workspaces workspaces;
    int64_t granule;
};

static bool order_matters(const struct fold *fold)
{
    return lks_order_matters(fold->op, fold->in_type);
}

static int64_t node_bytes(const struct fold *fold)
{
    return (int64_t)sizeof(struct node) + fold->subtotal_bytes;
}

static struct node *first_node(const struct reduce_job *job, int part)
{
    return (void *)(lks_workspace(&job->workspaces, part) +
                    lks_workspace_bytes(&job->bundles->fold));
}

static struct node *next_node(const struct fold *fold, struct node *node)
{
    return (void *)((char *)node + node_bytes(fold));
}

static struct cut cut_at(const struct reduce_job *job, int part, int parts)
{
    struct cut cut = job->bundles->cut(job->bundles, part, parts);
    cut.offset &= -job->granule;
    return cut;
}

/* Fills nodes for the elements of a bundle from `from` up to `end`, and returns the next one. */
static struct node *reduce_part(const struct bundles *bundles, struct cut from, int64_t end,
                                char *workspace, struct node *node)
{
    const struct fold *fold = &bundles->fold;
    const struct patch all = bundles->at(bundles, from.bundle);
    end = lks_min(end, all.n);
    for (int64_t offset = from.offset, n = 0; offset < end; offset += n) {
        n = order_matters(fold) ? lks_node_size(offset, end) : end - offset;
        *node = (struct node){from.bundle, offset, n};
        const struct stretch stretch = {.patch = {all.line, all.lines, all.first + offset, n}};
        lks_take_subtotals(fold, &stretch, workspace, node->subtotals);
        node = next_node(fold, node);
    }
    return node;
}

static void reduce_share(void *data, int part, int parts)
{
    const struct reduce_job *job = data;
    const struct bundles *bundles = job->bundles;
    lks_prefetch_plan(bundles);
    char *workspace = lks_workspace(&job->workspaces, part);
    struct node *node = first_node(job, part);
    struct cut from = cut_at(job, part, parts);
    const struct cut to = cut_at(job, part + 1, parts);
    if (from.offset > 0 && from.bundle < to.bundle) {
        node = reduce_part(bundles, from, INT64_MAX, workspace, node);
        from = (struct cut){from.bundle + 1, 0};
    }
    if (from.bundle < to.bundle)
        bundles->fold_each(bundles, (struct range){from.bundle, to.bundle}, workspace);
    if (to.offset > 0)
        node =
            reduce_part(bundles, (struct cut){to.bundle, from.offset}, to.offset, workspace, node);
    node->bundle = -1;
}

static void absorb(const struct fold *fold, const struct patch *bundle, struct node *left,
                   const struct node *right)
{
    lks_merge_subtotals(fold, bundle, left->subtotals, right->subtotals, left->n);
    left->n += right->n;
}

/* A stack holds a node for each binary digit of the bundle's elements so far. */
static void merge_nodes(const struct reduce_job *job)
{
    const struct fold *fold = &job->bundles->fold;
    struct node *stack[65];
    struct patch bundle = {0};
    int depth = 0;
    for (int part = 0; part < job->workspaces.parts; part++)
        for (struct node *node = first_node(job, part); node->bundle >= 0;
             node = next_node(fold, node)) {
            if (depth == 0)
                bundle = job->bundles->at(job->bundles, node->bundle);
            const bool last = node->offset + node->n == bundle.n;
            stack[depth++] = node;
            for (;
                 depth > 1 && (!order_matters(fold) || stack[depth - 2]->n == stack[depth - 1]->n);
                 depth--)
                absorb(fold, &bundle, stack[depth - 2], stack[depth - 1]);
            if (!last)
                continue;
            for (int i = 1; i < depth; i++)
                absorb(fold, &bundle, stack[0], stack[i]);
            lks_finish_subtotals(fold, &bundle, stack[0]->subtotals, job->workspaces.memory);
            depth = 0;
        }
}

/* Where lengths are equal, a share has under 2^7 granules, and so 7 nodes on each slope but the one
 * down to a line's end. */
static int64_t most_nodes(const struct bundles *bundles)
{
    if (!order_matters(&bundles->fold))
        return 2;
    return bundles->equal ? 16 + __builtin_popcountll((uint64_t)bundles->fold.length) : MOST_NODES;
}

lks_status lks_reduce_bundles(struct cpu_engine *cpu, const struct bundles *bundles, int parts)
{
    const struct fold *fold = &bundles->fold;
    const int64_t nodes = most_nodes(bundles) * node_bytes(fold) + (int64_t)sizeof(struct node);
    struct reduce_job job = {.bundles = bundles};
    LKS_TRY(lks_take_workspaces(cpu, fold, parts, nodes, &job.workspaces));
    parts = job.workspaces.parts;
    job.granule = lks_top_bit(lks_max(fold->total_length / parts / GRANULES_PER_SHARE,
                                      fold->by_columns ? COLUMN_GRANULE : ROW_GRANULE));
    lks_team_run(&cpu->team, parts, reduce_share, &job);
    merge_nodes(&job);
    return LKS_OK;
}
