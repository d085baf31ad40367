/* Each block packs its own operands, so blocks are as large and as square as threads and scratch
 * allow. */
#include "cpu/matmul_grid.h"

enum {
    GRAIN = 1 << 19,   /* in multiply-adds */
    ELEMENT_COST = 16, /* of fetching an element, in multiply-adds */
    PART_SCRATCH = 12 << 20,
    MOST_PARTS = 512, /* leaves each enough scratch for a tile */
};

static int64_t tiles_of(const struct side *side)
{
    return lks_divide_up(side->extent, side->tile);
}

static struct range run_of(const struct side *side, int64_t block)
{
    if (side->blocks == 1)
        return (struct range){0, side->extent};
    const struct range tiles = lks_share(tiles_of(side), block, side->blocks);
    return (struct range){tiles.begin * side->tile, lks_min(tiles.end * side->tile, side->extent)};
}

static int64_t longest_run(const struct side *side)
{
    return run_of(side, 0).end;
}

static int64_t count_blocks(const struct grid *grid)
{
    return grid->task->batch * grid->rows.blocks * grid->columns.blocks;
}

/* In multiply-adds. It is a double because it could overflow. */
static double cost_of(int64_t m, int64_t n, int64_t k)
{
    const double outputs = (double)m * (double)n;
    return outputs * (double)k + ELEMENT_COST * (outputs + (double)(m + n) * (double)k);
}

int lks_matmul_parts(const struct cpu_engine *cpu, const struct matmul_task *task)
{
    const double grains = (double)task->batch * cost_of(task->m, task->n, task->k) / GRAIN;
    return lks_team_parts(&cpu->team, grains < MOST_PARTS ? (int64_t)grains : MOST_PARTS, 1);
}

/* The first panel of a block of that size, but for where it lies. */
LKS_INLINE struct product product_of(const struct grid *grid, int64_t rows, int64_t columns)
{
    const struct matmul_task *task = grid->task;
    return (struct product){
        .a = {NULL, task->a.row_stride, task->a.column_stride},
        .b = {NULL, task->b.column_stride, task->b.row_stride},
        .c_stride = task->c.row_stride,
        .rows = rows,
        .columns = columns,
        .depth = lks_min(task->k, LKS_MATMUL_PANEL),
        .alpha = task->alpha,
        .beta = task->beta,
        .zero = grid->zero,
    };
}

/* Plans the blocks as they are cut now. Returns whether they need no more than `bytes` each. */
static bool plan_within(const struct matmul_kernels *kernels, struct grid *grid, int64_t bytes)
{
    const struct product largest =
        product_of(grid, longest_run(&grid->rows), longest_run(&grid->columns));
    kernels->plan(&largest, &grid->plan);
    grid->part_bytes = lks_whole_lines(grid->plan.scratch_bytes);
    return grid->part_bytes <= bytes;
}

/* Cuts the longer side of the blocks once more, unless they are single tiles. */
static bool cut(struct grid *grid)
{
    struct side *rows = &grid->rows, *columns = &grid->columns;
    const bool can_cut_rows = rows->blocks < tiles_of(rows);
    const bool can_cut_columns = columns->blocks < tiles_of(columns);
    if (can_cut_rows && (!can_cut_columns || longest_run(rows) >= longest_run(columns)))
        rows->blocks++;
    else if (can_cut_columns)
        columns->blocks++;
    return can_cut_rows || can_cut_columns;
}

/* That of the busiest thread. */
static double time_of(const struct grid *grid)
{
    return (double)lks_divide_up(count_blocks(grid), grid->parts) *
           cost_of(longest_run(&grid->rows), longest_run(&grid->columns),
                   lks_max(grid->task->k, 1));
}

/* Tries finer grids. Each has more cuts on one side, and on the other as many as the threads that
 * would idle can take. */
static void balance(const struct matmul_kernels *kernels, struct grid *grid, int64_t bytes)
{
    const struct grid coarsest = *grid;
    double best = time_of(grid);
    for (int i = 0; i < 2 * coarsest.parts; i++) {
        /* Of a grid that has a block for each thread, one side has no more than the square root. */
        if (i / 2 * (i / 2) >= grid->parts && count_blocks(grid) == grid->parts)
            return;
        struct grid finer = coarsest;
        struct side *one = i % 2 ? &finer.columns : &finer.rows;
        struct side *other = i % 2 ? &finer.rows : &finer.columns;
        one->blocks = lks_min(one->blocks + i / 2, tiles_of(one));
        const int64_t room = lks_divide_up(count_blocks(&finer), finer.parts) * finer.parts;
        other->blocks = lks_min(room / (finer.task->batch * one->blocks), tiles_of(other));
        const double time = time_of(&finer);
        if (time < best && plan_within(kernels, &finer, bytes)) {
            best = time;
            *grid = finer;
        }
    }
}

void lks_grid_cut(const struct cpu_engine *cpu, struct grid *grid, int64_t most_bytes)
{
    const struct matmul_task *task = grid->task;
    const struct matmul_kernels *kernels = cpu->kernels->matmul[task->type];
    /* The vectors of a single column run down its rows. */
    grid->rows =
        (struct side){task->m, task->n == 1 ? kernels->tile_columns : kernels->tile_rows, 1};
    grid->columns = (struct side){task->n, kernels->tile_columns, 1};
    grid->parts = lks_matmul_parts(cpu, task);

    const int64_t bytes =
        grid->parts == 1 ? PART_SCRATCH : lks_min(PART_SCRATCH, most_bytes / grid->parts);
    while (!plan_within(kernels, grid, bytes) && cut(grid))
        continue;
    if (grid->parts > 1)
        balance(kernels, grid, bytes);
    grid->parts = (int)lks_min(grid->parts, count_blocks(grid));
}

static void multiply_block(const struct grid *grid, int64_t index, struct range rows,
                           struct range columns, void *scratch)
{
    const struct matmul_task *task = grid->task;
    struct product product = product_of(grid, rows.end - rows.begin, columns.end - columns.begin);
    product.c = lks_matrix_from(task, task->c, index, rows.begin, columns.begin).data;
    if (task->k == 0)
        grid->plan.multiply(&product, &grid->plan, scratch);
    for (int64_t k = 0; k < task->k; k += LKS_MATMUL_PANEL) {
        product.a.data = lks_matrix_from(task, task->a, index, rows.begin, k).data;
        product.b.data = lks_matrix_from(task, task->b, index, k, columns.begin).data;
        product.depth = lks_min(task->k - k, LKS_MATMUL_PANEL);
        grid->plan.multiply(&product, &grid->plan, scratch);
        product.beta = 1;
    }
}

struct grid_job {
    const struct grid *grid;
    char *scratch;
};

static void multiply_blocks(void *data, int part, int parts)
{
    const struct grid_job *job = data;
    const struct grid *grid = job->grid;
    const int64_t down = grid->rows.blocks, across = grid->columns.blocks;
    const struct range share = lks_share(count_blocks(grid), part, parts);
    void *scratch = job->scratch ? job->scratch + part * grid->part_bytes : NULL;
    for (int64_t i = share.begin; i < share.end; i++)
        if (down * across == 1) /* a small matrix takes less time than the divisions */
            multiply_block(grid, i, run_of(&grid->rows, 0), run_of(&grid->columns, 0), scratch);
        else
            multiply_block(grid, i / across / down, run_of(&grid->rows, i / across % down),
                           run_of(&grid->columns, i % across), scratch);
}

void lks_grid_multiply(const struct cpu_engine *cpu, const struct grid *grid, void *scratch)
{
    lks_team_run(&cpu->team, grid->parts, multiply_blocks, &(struct grid_job){grid, scratch});
}
