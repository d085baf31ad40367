/* The tables that threads add a histogram's samples to. A table has a record for each of its bins:
 * a 32-bit count, a 64-bit sum of integers, or a sum of floats as in core/fixed_point.h. */
#ifndef LKS_CPU_TALLY_H
#define LKS_CPU_TALLY_H

#include "core/fixed_point.h"
#include "cpu/binning.h"

/* For float weights. */
struct weights_kernels {
    struct weight_survey (*survey)(const void *weights, int64_t n);
    /* Adds each weight to the record of its entry. It may add zeros to the words that follow. */
    void (*add)(const struct fixed_point *format, const uint32_t *entries, const void *weights,
                int64_t n, int64_t *records);
};

/* What the tables of one call share. */
struct tally {
    const struct histogram_task *task;
    const struct weights_kernels *kernels; /* NULL unless the weights are floats */
    struct fixed_point format;
    int64_t record_bytes;
    int64_t bins; /* of a table. One more entry takes the samples that have none */
};

struct table {
    _Alignas(CACHE_LINE) char *records;
    int64_t first_bin; /* negative if the table holds nothing */
    int64_t terms;     /* since it was carried */
};

/* The most samples that tables may take between them, unless the weights are floats. */
enum { LARGEST_BATCH = 1 << 30 };

/* For tables of all the bins. It surveys float weights. */
struct tally lks_plan_tally(struct cpu_engine *cpu, const struct histogram_task *task);

int64_t lks_table_bytes(const struct tally *tally);
lks_status lks_take_tables(struct cpu_engine *cpu, const struct tally *tally, int count,
                           struct table **tables);

/* Empties a table, for the bins from `first_bin` on. */
void lks_open_table(const struct tally *tally, struct table *table, int64_t first_bin);

/* Adds n <= STRIP samples. Their entries count from the table's first bin, and are spoiled. */
void lks_add_to_table(const struct tally *tally, struct table *table, uint32_t *entries,
                      const void *weights, int64_t n);

/* Readies a table for the two functions below. */
void lks_close_table(const struct tally *tally, struct table *table);

/* Writes a table's bins to the output, or adds them to those of earlier batches if `again`. */
void lks_write_table(const struct tally *tally, const struct table *table, bool again);

/* Likewise for the sums of tables, on all threads. Those with the same bins follow each other, but
 * for any that hold nothing. */
void lks_write_tables(const struct team *team, const struct tally *tally,
                      const struct table *tables, int count, bool again);

/* The weights from `first` on, or NULL if there are none. */
LKS_INLINE const void *lks_weights_from(const struct histogram_task *task, int64_t first)
{
    return task->weight_type ? (const char *)task->weights + first * lks_width(task->weight_type)
                             : NULL;
}

#endif
