/* Cuts C into blocks, which threads compute with nothing shared. Each block packs its own operands,
 * so blocks are as large and as square as threads and scratch allow. */
#include "cpu/engine.h"

enum {
    DIRECT_WORK = 512, /* multiply-adds in one matrix, up to which packing does not pay */
    GRAIN = 1 << 20,   /* in multiply-adds */
    PART_SCRATCH = 12 << 20,
    ALL_SCRATCH = 120 << 20,
    MOST_PARTS = 512, /* leaves each enough scratch for a tile */
};

/* A side of C, cut into `blocks` runs of whole tiles. */
struct side {
    int64_t extent, tile, blocks;
};

struct matmul_job {
    const struct matmul_task *task;
    const struct matmul_kernels *kernels;
    struct side rows, columns;
    char *scratch; /* NULL for the direct kernel */
    int64_t part_bytes;
};

static int64_t tiles_of(const struct side *side)
{
    return lks_divide_up(side->extent, side->tile);
}

static int64_t longest_run(const struct side *side)
{
    return lks_divide_up(tiles_of(side), side->blocks) * side->tile;
}

static struct range run_of(const struct side *side, int64_t block)
{
    const struct range tiles = lks_share(tiles_of(side), block, side->blocks);
    return (struct range){tiles.begin * side->tile, lks_min(tiles.end * side->tile, side->extent)};
}

static int64_t count_blocks(const struct matmul_job *job)
{
    return job->task->batch * job->rows.blocks * job->columns.blocks;
}

static int64_t block_bytes(const struct matmul_job *job)
{
    return lks_whole_lines(job->kernels->scratch_bytes(longest_run(&job->rows),
                                                       longest_run(&job->columns), job->task->k));
}

/* Cuts the longer side of the blocks once more, unless they are single tiles. */
static bool cut(struct matmul_job *job)
{
    struct side *rows = &job->rows, *columns = &job->columns;
    const bool can_cut_rows = rows->blocks < tiles_of(rows);
    const bool can_cut_columns = columns->blocks < tiles_of(columns);
    if (can_cut_rows && (!can_cut_columns || longest_run(rows) >= longest_run(columns)))
        rows->blocks++;
    else if (can_cut_columns)
        columns->blocks++;
    return can_cut_rows || can_cut_columns;
}

/* Whether threads would idle for more than an eighth of the time. */
static bool is_uneven(int64_t blocks, int parts)
{
    return 8 * blocks < 7 * lks_divide_up(blocks, parts) * parts;
}

static void multiply_blocks(void *data, int part, int parts)
{
    const struct matmul_job *job = data;
    const int64_t down = job->rows.blocks, across = job->columns.blocks;
    const struct range share = lks_share(count_blocks(job), part, parts);
    for (int64_t i = share.begin; i < share.end; i++) {
        const struct range rows = run_of(&job->rows, i / across % down);
        const struct range columns = run_of(&job->columns, i % across);
        const struct matmul_block block = {i / across / down, rows.begin, columns.begin,
                                           rows.end - rows.begin, columns.end - columns.begin};
        if (job->scratch)
            job->kernels->packed(job->task, &block, job->scratch + part * job->part_bytes);
        else
            job->kernels->direct(job->task, &block);
    }
}

lks_status lks_cpu_matmul(struct engine *engine, const struct matmul_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const struct matmul_kernels *kernels = cpu->kernels->matmul[task->type];
    struct matmul_job job = {
        .task = task,
        .kernels = kernels,
        .rows = {task->m, kernels->tile_rows, 1},
        .columns = {task->n, kernels->tile_columns, 1},
    };
    /* Work is counted in outputs, since their product with k could overflow. */
    const int64_t outputs = task->m * task->n, depth = lks_max(task->k, 1);
    const bool packed = task->k > 0 && outputs > DIRECT_WORK / depth;
    int parts = lks_team_parts(&cpu->team, task->batch * outputs, lks_divide_up(GRAIN, depth));
    parts = (int)lks_min(parts, MOST_PARTS);

    const int64_t budget = lks_min(PART_SCRATCH, ALL_SCRATCH / parts);
    while ((packed && block_bytes(&job) > budget) || is_uneven(count_blocks(&job), parts))
        if (!cut(&job))
            break;
    parts = (int)lks_min(parts, count_blocks(&job));
    if (packed) {
        void *scratch = NULL;
        job.part_bytes = block_bytes(&job);
        LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)(parts * job.part_bytes), &scratch));
        job.scratch = scratch;
    }
    lks_team_run(&cpu->team, parts, multiply_blocks, &job);
    return LKS_OK;
}
