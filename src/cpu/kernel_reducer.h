/* What the halves of a user's reduction share: kernel_rows.c and kernel_columns.c turn elements
 * into nodes, and kernel_reduce.c shares out the work and turns nodes into results.
 *
 * Lines go in bundles, which are cut into granules. A thread counts a bundle's nodes in binary, on
 * a stack. Exact sums stay out of the tree: their terms go to a partial for each line. */
#ifndef LKS_CPU_KERNEL_REDUCER_H
#define LKS_CPU_KERNEL_REDUCER_H

#include "cpu/kernel_feed.h"

enum bundling {
    LONG_ROWS,  /* one, or the few that are interleaved in memory */
    POOLED_ROW, /* one, whose order cannot matter */

    /* A bundle is one granule, and has only built-in operators. */
    SHORT_ROWS,
    SUMMED_ROWS, /* those that the loop sum_rows can take */

    /* The loops run across the lines. */
    COLUMNS,
    NARROW_COLUMNS, /* one bundle has all lines, so a granule is one run of the feed */
    BANDED_COLUMNS, /* those that the loop fold_bands can take */
};

/* Where each field's array lies, in memory for some number of nodes. */
struct shelves {
    int count;
    int64_t bytes;
    struct shelf {
        int32_t offset, width;
    } at[MAX_FIELDS];
};

struct reducer {
    const struct kernel_job *job;
    const struct kernel_task *task;
    const struct program *program;
    enum bundling bundling;
    int64_t width, bundles;    /* the lines of a bundle, and how many there are */
    int64_t granule, granules; /* its elements in each line, and how many a bundle has */
    int64_t block;             /* of the feeds */
    int64_t word_count;        /* of a bundle's partials; 0 if its terms are rounded at once */
    int64_t depth, part_bytes;
    char *memory;
    struct shelves nodes, elements; /* for a bundle, and for a granule */
};

/* A node for each line of a bundle, over n elements from `position` on. */
struct entry {
    int64_t bundle, position, n;
    int64_t *words; /* the partials of the thread's whole share of that bundle */
    char *nodes;
};

/* What a part keeps in its memory, in front of the arrays. */
struct worker {
    const struct reducer *reducer;
    struct feed elements, results;
    char *block[2];    /* the fields of a granule, and room to halve them */
    char *nodes;       /* for each place on the stack */
    int64_t *words[2]; /* for a bundle that another part has begun, and for the others */
    int count;
    struct entry stack[];
};

LKS_INLINE char *lks_shelved(const struct shelves *shelves, char *memory, int field,
                             int64_t element)
{
    return memory + shelves->at[field].offset + element * shelves->at[field].width;
}

/* Points at element `first` of each field. */
LKS_INLINE void lks_point_at(const struct shelves *shelves, char *memory, int64_t first,
                             void **fields)
{
    for (int i = 0; i < shelves->count; i++)
        fields[i] = lks_shelved(shelves, memory, i, first);
}

LKS_INLINE bool lks_takes_lines_in_turn(const struct reducer *r)
{
    return r->bundling <= POOLED_ROW;
}

LKS_INLINE bool lks_takes_columns(const struct reducer *r)
{
    return r->bundling >= COLUMNS;
}

LKS_INLINE int64_t lks_lines_in(const struct reducer *r, int64_t bundle)
{
    return lks_min(r->width, r->task->lines - bundle * r->width);
}

/* Where order cannot matter, any neighbours will do. */
LKS_INLINE bool lks_are_siblings(const struct reducer *r, const struct entry *left,
                                 const struct entry *right)
{
    return left->bundle == right->bundle &&
           (!r->program->ordered || (left->n == right->n && right->position & right->n));
}

/* Takes `right` into `left`. */
void lks_join_entries(const struct reducer *r, struct entry *left, const struct entry *right);

/* Returns the stack's height after siblings at its top have become their parent. */
int lks_merge_siblings(const struct reducer *r, struct entry *stack, int count);

/* Readies the place on top of the stack, for the caller to fill its nodes and then push it. */
LKS_INLINE const struct entry *lks_open_entry(struct worker *w, struct entry entry)
{
    entry.nodes = w->nodes + w->count * w->reducer->nodes.bytes;
    w->stack[w->count] = entry;
    return &w->stack[w->count];
}

LKS_INLINE void lks_push_entry(struct worker *w)
{
    w->count = lks_merge_siblings(w->reducer, w->stack, w->count + 1);
}

/* Runs a loop over n elements of the feed, and moves `fields` on. */
void lks_map_elements(struct worker *w, lks_loop *loop, int64_t position, int64_t n, void **fields);

/* Adds the terms in the block, n for each line, to the stretch's partials. Where there are none, it
 * rounds their sums to its nodes. */
void lks_add_terms(const struct worker *w, const struct entry *stretch, int64_t n);

/* Each puts on the stack the nodes over a stretch of a bundle, which starts at a granule and is not
 * empty. There is one for each bundling. */
typedef void stretch_taker(struct worker *w, struct entry stretch);
stretch_taker lks_take_long_rows, lks_take_pooled_row, lks_take_short_rows, lks_take_summed_rows,
    lks_take_columns, lks_take_narrow_columns, lks_take_banded_columns;

#endif
