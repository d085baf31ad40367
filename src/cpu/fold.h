/* What reductions and scans of any layout share: the plan of a fold, and one thread's walk through
 * a stretch of it.
 *
 * Lines are taken in bundles, each of which fills the width of a tile. A tile lies in the operand
 * if its strides suit the kernel, and is packed into a buffer that fits the cache if not. */
#ifndef LKS_CPU_FOLD_H
#define LKS_CPU_FOLD_H

#include "cpu/engine.h"
#include "cpu/memory.h"
#include "cpu/pack.h"

enum {
    REDUCE_GRAIN_BYTES = 128 << 10,
    SCAN_CHUNK_BYTES = 128 << 10, /* of output; a power of two, and whole tiles */
};

struct fold {
    lks_op op;
    lks_type in_type, out_type; /* in a dot product, in_type is that of the products */
    bool scans, exclusive;
    bool total;  /* whether a scan's one line ends with its total */
    bool stream; /* whether a scan's rows are too large for the cache; columns would tear its lines
                  */
    int64_t count, length;
    int64_t first;                /* in a reduction, how many elements of each line to pass over */
    const void *start;            /* what a scan's one line continues, or NULL */
    const struct lines *in, *out; /* a result is a line of its own, of one element or a partial */
    const struct lines *factor;   /* of `in`, or NULL */

    /* The rest is planned. */
    const struct kernels *table;
    const struct fold_kernels *reduce, *scan;
    bool by_columns;
    int lanes;             /* a kernel takes at least this many lines */
    int64_t span;          /* no bundle crosses a multiple of this many lines */
    int64_t bundle_lines;  /* the most in a bundle */
    int64_t bundles;       /* in all */
    int64_t total_length;  /* of them all, laid end to end */
    int64_t size;          /* of the input */
    int64_t packed_length; /* the most elements of each line in a buffer */
    int64_t buffer_bytes, state_bytes;
    int64_t subtotal_bytes; /* of a bundle */
};

/* The kernels that reduce by `op`. */
LKS_INLINE const struct fold_kernels *lks_reduce_kernels(const struct kernels *table, lks_op op,
                                                         lks_type in_type, lks_type out_type)
{
    if (lks_is_exact(op))
        return table->exact_fold[in_type];
    if (lks_is_locating(op))
        return table->locate[in_type];
    const lks_type shared = lks_kernel_type(op, in_type);
    if (lks_is_counting(op))
        return table->count[shared];
    const bool widens = in_type != out_type && lks_width(in_type) < lks_width(out_type);
    return table->reduce[widens][widens ? in_type : shared];
}

/* The same for a scan. */
LKS_INLINE const struct fold_kernels *lks_scan_kernels(const struct kernels *table, lks_op op,
                                                       lks_type in_type, lks_type out_type)
{
    const bool widens = lks_width(in_type) < lks_width(out_type);
    return table->scan[widens][widens ? in_type : lks_kernel_type(op, in_type)];
}

/* The elements in one result. */
LKS_INLINE int64_t lks_result_size(lks_op op)
{
    return op == LKS_SUM_PARTIAL ? LKS_PARTIAL_WORDS : 1;
}

/* `count` contiguous lines that start `stride` elements apart. */
struct lines lks_rows(const void *data, lks_type type, int64_t count, int64_t stride,
                      int64_t length);

/* Plans for `parts` threads. */
void lks_plan_fold(const struct cpu_engine *cpu, struct fold *fold, int parts);

/* Plans for `count` segments of one contiguous line of `length`, each a bundle of its own. */
void lks_plan_segments(const struct cpu_engine *cpu, struct fold *fold);

/* The whole lines of a bundle. */
struct patch lks_bundle(const struct fold *fold, int64_t index);

/* The fewest elements that are worth a thread. */
int64_t lks_fold_grain(const struct fold *fold);

/* Each part's scratch: a workspace, and then `extra` bytes. */
struct workspaces {
    char *memory;
    int64_t bytes; /* of each */
    int parts;
};

/* Takes them for as many of `parts` as the bound on scratch allows. */
lks_status lks_take_workspaces(struct cpu_engine *cpu, const struct fold *fold, int parts,
                               int64_t extra, struct workspaces *workspaces);

LKS_INLINE char *lks_workspace(const struct workspaces *workspaces, int part)
{
    return workspaces->memory + part * workspaces->bytes;
}

LKS_INLINE int64_t lks_granule_of(const struct fold *fold)
{
    return fold->by_columns ? COLUMN_GRANULE : ROW_GRANULE;
}

enum { FOLD_BUFFERS = 3 };

LKS_INLINE int64_t lks_workspace_bytes(const struct fold *fold)
{
    return FOLD_BUFFERS * fold->buffer_bytes + fold->state_bytes;
}

/* stretch.c ---------------------------------------------------------------------------------- */

/* A patch of a bundle, with the bounds that struct fold_tile sets for a stretch. */
struct stretch {
    struct patch patch;
    const void *start, *end;  /* as in struct fold_tile */
    void *notes, *next_notes; /* likewise */
    const struct patch *next; /* what the thread reads afterwards, if not what follows */
};

/* Reduces or scans it into the output. */
void lks_fold_stretch(const struct fold *fold, const struct stretch *stretch, char *workspace);

/* Reduces it to subtotals, in a scan too. */
void lks_take_subtotals(const struct fold *fold, const struct stretch *stretch, char *workspace,
                        void *subtotals);

/* Takes into `left` the subtotals of a stretch that starts `shift` elements later. */
void lks_merge_subtotals(const struct fold *fold, const struct patch *bundle, void *left,
                         const void *right, int64_t shift);

/* Writes the results of a bundle, from the subtotals of its whole lines. */
void lks_finish_subtotals(const struct fold *fold, const struct patch *bundle, void *subtotals,
                          char *workspace);

/* reduce.c and scan.c ------------------------------------------------------------------------ */

/* Where a part begins: after this many elements of each line of a bundle. */
struct cut {
    int64_t bundle, offset;
};

/* Bundles of any lengths, which start a struct that knows them. */
struct bundles {
    struct fold fold;
    bool equal; /* whether all have fold.length */
    struct patch (*at)(const struct bundles *, int64_t index);
    /* Parts of even cost; for part == parts, the end of the last. */
    struct cut (*cut)(const struct bundles *, int64_t part, int64_t parts);
    /* Folds each of some bundles whole. */
    void (*fold_each)(const struct bundles *, struct range indices, char *workspace);
};

/* A plan comes from another core's cache. Asking for it all at once spares a wait for each line. */
LKS_INLINE void lks_prefetch_plan(const struct bundles *bundles)
{
    lks_prefetch(bundles, 0, sizeof *bundles + CACHE_LINE);
    lks_prefetch(bundles->fold.in, 0, sizeof(struct lines) + CACHE_LINE);
    lks_prefetch(bundles->fold.out, 0, sizeof(struct lines) + CACHE_LINE);
}

lks_status lks_reduce_bundles(struct cpu_engine *cpu, const struct bundles *bundles, int parts);
lks_status lks_scan_bundles(struct cpu_engine *cpu, const struct bundles *bundles, int parts);

/* lines.c ------------------------------------------------------------------------------------ */

/* The backend's functions, with the `first` or the `start` of struct fold. They take no pieces. */
lks_status lks_reduce_lines_from(struct engine *engine, const struct axes_task *task,
                                 int64_t first);
lks_status lks_dot_from(struct engine *engine, const struct dot_task *task, int64_t first);
lks_status lks_scan_from(struct engine *engine, const struct scan_task *task, const void *start);

/* reduce_flat.c ------------------------------------------------------------------------------ */

/* For an operator whose kernels have no `finish`, and parts of at least a grain. */
lks_status lks_reduce_flat(struct cpu_engine *cpu, const struct reduce_task *task, int parts);

#endif
