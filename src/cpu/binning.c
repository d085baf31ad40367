#include "cpu/binning.h"

#include <float.h>
#include <math.h>

enum { GRAIN = 16 << 10 }; /* in edges or cells */

/* The floats from `span` to 2 span are evenly spaced, so their bits are fixed-point numbers. With
 * u = FLT_EPSILON / 2, rounding the scale and the product moves a place by u reach each, the offset
 * by u (span + reach), and the sum by u span. The offset adds as much, so that no place is low. */
static struct coarse_bins coarse_bins_of(const struct even_bins *even)
{
    const int64_t span = lks_top_bit(2 * even->count - 1);
    const double reach = fmax(fabs(even->lo), fabs(even->hi)) * even->scale;
    const double error = 0.51 * FLT_EPSILON * (3 * reach + 2 * (double)span) + even->margin;
    /* A doubt costs a strip, so most strips must have none. */
    if (!(2 * error * STRIP < 0.5 && even->scale >= FLT_MIN && even->scale <= FLT_MAX))
        return (struct coarse_bins){0};
    const int span_bits = lks_trailing_zeros((uint64_t)span);
    const int fraction_bits = FLT_MANT_DIG - 1 - span_bits;
    return (struct coarse_bins){
        .scale = (float)even->scale,
        .offset = (float)((double)span - even->lo * even->scale + error),
        .origin = (uint32_t)(FLT_MAX_EXP - 1 + span_bits) << (FLT_MANT_DIG - 1),
        .doubt = (uint32_t)(2 * error * (1 << fraction_bits)) + 1,
        .fraction_bits = fraction_bits,
    };
}

struct edges_job {
    const struct binning *binning;
    double *converted; /* NULL if the edges are doubles */
    uint32_t *guide;
    int64_t first_bad[LKS_MAX_THREADS]; /* for each part; 0 if it has none */
};

static void check_part(void *data, int part, int parts)
{
    struct edges_job *job = data;
    const struct edges edges = job->binning->task->edges;
    const struct range share = lks_share(job->binning->task->bins + 1, part, parts);
    int64_t first_bad = 0;
    for (int64_t i = share.begin; i < share.end && !first_bad; i++) {
        if (job->converted)
            job->converted[i] = lks_edge_at(edges, i);
        if (i > 0 && lks_edge_fault(edges, i).kind != NO_FAULT)
            first_bad = i;
    }
    job->first_bad[part] = first_bad;
}

/* A part searches for its first entry, and walks along the edges for the others. */
static void guide_part(void *data, int part, int parts)
{
    const struct edges_job *job = data;
    const struct histogram_task *task = job->binning->task;
    const struct edge_grid grid = job->binning->grid;
    const struct range share = lks_share(grid.cells + 1, part, parts);
    uint32_t entry = lks_guide_entry(&grid, task->edges, task->bins, (int32_t)share.begin);
    for (int64_t cell = share.begin; cell < share.end; entry++) {
        const int64_t last = entry + 1 < task->bins
                                 ? lks_cell_of(&grid, job->binning->edges[entry + 1])
                                 : grid.cells;
        for (; cell <= last && cell < share.end; cell++)
            job->guide[cell] = entry;
    }
}

static lks_status plan_edges(struct cpu_engine *cpu, struct binning *binning)
{
    const struct histogram_task *task = binning->task;
    struct edge_grid *grid = &binning->grid;
    *grid = lks_edge_grid(task->edges, task->bins);
    if (grid->cells > task->n) { /* more cells than samples would not repay their guide */
        grid->scale *= (double)(task->n + 1) / grid->cells;
        grid->cells = (int32_t)task->n + 1;
    }
    const int64_t doubles = task->edges.type == LKS_F64 ? 0 : task->bins + 1;
    void *scratch = NULL;
    LKS_TRY(lks_scratch_take(
        &cpu->scratch, doubles * sizeof(double) + (grid->cells + 1) * sizeof(uint32_t), &scratch));
    struct edges_job job;
    job.binning = binning;
    job.converted = doubles ? scratch : NULL;
    job.guide = (uint32_t *)((double *)scratch + doubles);
    binning->edges = doubles ? scratch : task->edges.data;
    binning->guide = job.guide;

    const int parts = lks_team_parts(&cpu->team, task->bins, GRAIN);
    lks_team_run(&cpu->team, parts, check_part, &job);
    for (int part = 0; part < parts; part++) {
        if (job.first_bad[part]) {
            const struct data_fault fault = lks_edge_fault(task->edges, job.first_bad[part]);
            return lks_report_fault(&fault);
        }
    }
    lks_team_run(&cpu->team, lks_team_parts(&cpu->team, grid->cells, GRAIN), guide_part, &job);
    return LKS_OK;
}

lks_status lks_plan_binning(struct cpu_engine *cpu, const struct histogram_task *task,
                            struct binning *binning)
{
    *binning = (struct binning){.task = task, .kernel = cpu->kernels->binning[task->type]};
    if (task->even && task->type == LKS_F32)
        binning->coarse = coarse_bins_of(task->even);
    return task->edges.type ? plan_edges(cpu, binning) : LKS_OK;
}
