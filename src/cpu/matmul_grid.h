/* Cuts each C of a batch into a grid of blocks, which threads compute with nothing shared. */
#ifndef LKS_CPU_MATMUL_GRID_H
#define LKS_CPU_MATMUL_GRID_H

#include "cpu/engine.h"
#include "cpu/matmul_kernels.h"

/* A side of C, cut into `blocks` runs of whole tiles. */
struct side {
    int64_t extent, tile, blocks;
};

struct grid {
    const struct matmul_task *task; /* its data may change between runs, and its batch may shrink */
    double zero;                    /* see struct product */
    struct side rows, columns;
    struct matmul_plan plan;
    int parts;
    int64_t part_bytes; /* of scratch */
};

/* How many threads the task can keep busy, if it can be cut finely enough. */
int lks_matmul_parts(const struct cpu_engine *cpu, const struct matmul_task *task);

/* Completes a grid whose task and zero are set. Its parts need `most_bytes` at most, which must be
 * 100 MiB or more. */
void lks_grid_cut(const struct cpu_engine *cpu, struct grid *grid, int64_t most_bytes);

void lks_grid_multiply(const struct cpu_engine *cpu, const struct grid *grid, void *scratch);

LKS_INLINE int64_t lks_element_bytes(const struct matmul_task *task)
{
    return task->type == LKS_F32 ? sizeof(float) : sizeof(double);
}

/* The matrices from an element on. */
LKS_INLINE struct matrix lks_matrix_from(const struct matmul_task *task, struct matrix matrix,
                                         int64_t index, int64_t row, int64_t column)
{
    const int64_t offset =
        index * matrix.batch_stride + row * matrix.row_stride + column * matrix.column_stride;
    matrix.data = (char *)matrix.data + offset * lks_element_bytes(task);
    return matrix;
}

#endif
