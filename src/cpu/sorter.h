/* Sorts rows in scratch that was taken beforehand, for sort and top-k. */
#ifndef LKS_CPU_SORTER_H
#define LKS_CPU_SORTER_H

#include "cpu/engine.h"
#include "cpu/pairs.h"
#include "cpu/sort_kernels.h"

enum {
    LEAF = 32 << 10, /* keys in a bucket that is never scattered again */
    SHORT_ROW = 128,
};

/* The parts that work on one row: a single one, or all of them from 0 on. */
struct crew {
    int first, parts;
};

struct sorter {
    struct cpu_engine *cpu;
    const struct sort_kernels *kernels;
    const struct sort_kernels *of_bits; /* for floats: the kernels of integers as wide */
    uint64_t flip;
    struct widths widths;

    /* Set by lks_sorter_share: */
    int parts;
    bool across;             /* each part takes whole rows */
    int64_t leaf, whole_row; /* a longer bucket or row is scattered */
    int64_t allowed;         /* bytes for the rooms */
    bool far;                /* the arrays do not fit the cache */

    /* Set by lks_sorter_take: */
    int64_t length;      /* of the longest row */
    struct pairs copies; /* a row for each crew, if rows are scattered */
    char *key_copies;    /* another, if keys have no output to pass through; or NULL */
    char *rooms;         /* one for each part */
    int64_t room_bytes, work_bytes;
    int64_t stand_in_keys; /* that lks_sort_row may take besides; a leaf or more */
};

struct sorter lks_sorter(struct cpu_engine *cpu, lks_type type, bool descending, int value_width);

/* Shares out `rows` rows of `length` keys among at most `most_crews`, or all parts on each row. */
void lks_sorter_share(struct sorter *sorter, int64_t rows, int64_t length, int64_t most_crews);

/* Takes the scratch for rows of up to `length` keys. It may lower the number of parts. */
lks_status lks_sorter_take(struct sorter *sorter, int64_t length, bool key_copies);

typedef void rows_function(const void *job, struct crew crew, struct range rows);

/* Calls `function` on stretches that together make up `rows` rows of `length` keys. */
void lks_sorter_run(const struct sorter *sorter, int64_t rows, int64_t length,
                    rows_function *function, const void *job);

/* Sorts each row from `from` to `to`, which may be the same. Rows above whole_row need `to.keys` or
 * key_copies. */
void lks_sort_rows(const struct sorter *sorter, struct crew crew, struct pairs from,
                   struct pairs to, int64_t rows, int64_t length);

/* The same for rows of up to SHORT_ROW, of which `to` receives only the first `kept` pairs. */
void lks_sort_short_rows(const struct sorter *sorter, struct crew crew, struct pairs from,
                         struct pairs to, int64_t rows, int length, int kept);

/* Sorts one row with all parts, and needs neither `to.keys` nor key_copies. Without the first, it
 * reads `from.keys` to the end, and takes what scratch the keys call for before it writes. */
lks_status lks_sort_row(const struct sorter *sorter, struct pairs from, struct pairs to, int64_t n);

#endif
