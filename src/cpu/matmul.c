/* Threads share the blocks of C. Where C is small and k is long, they share the contract's panels
 * too: the whole panels of a matrix are then a batch of products of their own, whose sums go to
 * scratch and are added to C in rising order. */
#include "cpu/matmul_grid.h"

enum {
    ALL_SCRATCH = 120 << 20,
    SUMS_SCRATCH = 16 << 20, /* a part of it */
    AMPLE_OUTPUTS = 1 << 17, /* for a thread: packing then takes little of its time */
    SUMS_GRAIN = 1 << 15,
};

static lks_status multiply_by_blocks(struct cpu_engine *cpu, const struct matmul_task *task)
{
    struct grid grid;
    grid.task = task;
    grid.zero = 0;
    lks_grid_cut(cpu, &grid, ALL_SCRATCH);
    void *scratch = NULL;
    if (grid.part_bytes > 0)
        LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)(grid.parts * grid.part_bytes), &scratch));
    lks_grid_multiply(cpu, &grid, scratch);
    return LKS_OK;
}

/* One matrix of the batch, from `k` on. */
static struct matmul_task task_from(const struct matmul_task *task, int64_t index, int64_t k)
{
    struct matmul_task one = *task;
    one.batch = 1;
    one.k -= k;
    one.c = lks_matrix_from(task, task->c, index, 0, 0);
    if (one.k > 0) {
        one.a = lks_matrix_from(task, task->a, index, 0, k);
        one.b = lks_matrix_from(task, task->b, index, k, 0);
    }
    if (k > 0)
        one.beta = 1;
    return one;
}

/* The first `count` panels of one matrix, as a batch that writes their sums. */
static struct matmul_task panels_of(struct matmul_task task, int64_t count, void *sums)
{
    task.batch = count;
    task.k = LKS_MATMUL_PANEL;
    task.alpha = 1;
    task.beta = 0;
    task.a.batch_stride = LKS_MATMUL_PANEL * task.a.column_stride;
    task.b.batch_stride = LKS_MATMUL_PANEL * task.b.row_stride;
    task.c = (struct matrix){sums, task.m * task.n, task.n, 1};
    return task;
}

struct sums_job {
    const struct matmul_kernels *kernels;
    const struct matmul_task *task, *panels;
};

static void add_sums(void *data, int part, int parts)
{
    const struct sums_job *job = data;
    const struct matmul_task *task = job->task, *panels = job->panels;
    const struct range rows = lks_share(task->m, part, parts);
    struct product product = {
        .c = lks_matrix_from(task, task->c, 0, rows.begin, 0).data,
        .c_stride = task->c.row_stride,
        .rows = rows.end - rows.begin,
        .columns = task->n,
        .alpha = task->alpha,
        .beta = task->beta,
    };
    for (int64_t i = 0; i < panels->batch; i++) {
        job->kernels->add_sums(&product, lks_matrix_from(task, panels->c, i, rows.begin, 0).data);
        product.beta = 1;
    }
}

static lks_status multiply_by_panels(struct cpu_engine *cpu, const struct matmul_task *task,
                                     int64_t at_once)
{
    const int64_t whole = task->k / LKS_MATMUL_PANEL, outputs = task->m * task->n;
    struct matmul_task round = panels_of(*task, at_once, NULL);
    struct matmul_task last = task_from(task, 0, whole * LKS_MATMUL_PANEL);
    /* Unlike +0, a start from -0 leaves every sum as it is. */
    struct grid panels = {.task = &round, .zero = -0.0}, rest = {.task = &last};
    lks_grid_cut(cpu, &panels, ALL_SCRATCH - SUMS_SCRATCH);
    lks_grid_cut(cpu, &rest, ALL_SCRATCH - SUMS_SCRATCH);

    const int64_t sums_bytes = lks_whole_lines(at_once * outputs * lks_element_bytes(task));
    const int64_t bytes = lks_max(panels.parts * panels.part_bytes, rest.parts * rest.part_bytes);
    void *sums = NULL;
    LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)(sums_bytes + bytes), &sums));
    void *scratch = (char *)sums + sums_bytes;

    for (int64_t index = 0; index < task->batch; index++) {
        for (int64_t first = 0; first < whole; first += at_once) {
            const struct matmul_task one = task_from(task, index, first * LKS_MATMUL_PANEL);
            round = panels_of(one, lks_min(at_once, whole - first), sums);
            lks_grid_multiply(cpu, &panels, scratch);
            const int parts = lks_team_parts(&cpu->team, round.batch * outputs, SUMS_GRAIN);
            lks_team_run(&cpu->team, (int)lks_min(parts, task->m), add_sums,
                         &(struct sums_job){cpu->kernels->matmul[task->type], &one, &round});
        }
        last = task_from(task, index, whole * LKS_MATMUL_PANEL);
        if (last.k > 0)
            lks_grid_multiply(cpu, &rest, scratch);
    }
    return LKS_OK;
}

/* How many panels to compute side by side. */
static int64_t panels_at_once(const struct cpu_engine *cpu, const struct matmul_task *task)
{
    const int64_t whole = task->k / LKS_MATMUL_PANEL, outputs = task->m * task->n;
    if (whole <= task->batch)
        return 1;
    const int parts = lks_matmul_parts(cpu, task);
    if (parts == 1 || task->batch * outputs >= (int64_t)parts * AMPLE_OUTPUTS)
        return 1;
    const int64_t most = lks_min(whole, SUMS_SCRATCH / lks_element_bytes(task) / outputs);
    return most < whole && most > parts ? most - most % parts : most;
}

lks_status lks_cpu_matmul(struct engine *engine, const struct matmul_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const int64_t at_once = panels_at_once(cpu, task);
    return at_once > 1 ? multiply_by_panels(cpu, task, at_once) : multiply_by_blocks(cpu, task);
}
