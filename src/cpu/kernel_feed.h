/* Gives a kernel's loops contiguous arrays: the operands themselves where they are, else copies. */
#ifndef LKS_CPU_KERNEL_FEED_H
#define LKS_CPU_KERNEL_FEED_H

#include "cpu/kernel.h"

enum feed_kind {
    BY_ROWS,    /* the elements, line after line */
    BY_COLUMNS, /* the first element of each line, then the second ... */
    RESULTS,    /* one for each line */
};

struct stream {
    int slot, width;
    bool reads, writes;
    bool copied; /* whatever its strides */
    char *data;  /* NULL for an index */
    int64_t stride[LKS_KERNEL_AXES];

    char *buffer;
    int64_t offset;                 /* of the present piece */
    int64_t held_offset, held_size; /* the piece of a single row that an input's buffer holds */
};

/* One thread's. Its axes are listed innermost first. */
struct feed {
    int rank, count;
    int64_t shape[LKS_KERNEL_AXES], block;
    bool direct;   /* no row needs a copy */
    bool seamless; /* nor do several together */
    struct stream streams[LKS_MAX_SLOTS];

    int64_t position, index[LKS_KERNEL_AXES]; /* behind the present piece */
    int64_t rows, columns;
    void *slots[LKS_MAX_SLOTS];
    int64_t pitches[LKS_MAX_SLOTS];
};

/* Whether each line of each array is contiguous, and can be used where it lies. */
bool lks_has_direct_lines(const struct kernel_task *task);

/* Likewise for each row of a matrix whose columns are the lines. */
bool lks_has_direct_columns(const struct kernel_task *task);

/* How many elements to work on at a time: a power of two, whose fields and copies stay in the
 * first-level cache. */
int64_t lks_choose_block(const struct kernel_task *task, enum feed_kind kind);

/* The memory that a feed's buffers take. */
int64_t lks_feed_bytes(const struct kernel_task *task, enum feed_kind kind, int64_t block);

void lks_feed_start(struct feed *feed, const struct kernel_task *task, enum feed_kind kind,
                    int64_t block, char *memory);

/* Points `slots` at 1 to `most` elements from `position` on, and returns their number. */
int64_t lks_feed_open(struct feed *feed, int64_t position, int64_t most);

/* Opens 1 to `rows` rows of a direct feed, of `columns` elements each from `position` on. */
struct lks_plane lks_feed_rows(struct feed *feed, int64_t position, int64_t rows, int64_t columns);

/* Like lks_feed_open, but a piece may be many rows that need no copy. */
struct lks_plane lks_feed_open_plane(struct feed *feed, int64_t position, int64_t most);

/* Asks for n elements of the next piece, from `first` on, as if that followed in memory. */
void lks_feed_prefetch(const struct feed *feed, int64_t first, int64_t n);

/* Delivers the piece's outputs. */
void lks_feed_close(struct feed *feed);

#endif
