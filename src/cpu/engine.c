#include "cpu/engine.h"

#include "cpu/cpu.h"
#include "cpu/isa.h"

#include <stdlib.h>

static void destroy(struct engine *engine)
{
    lks_scratch_destroy(&lks_cpu_of(engine)->scratch);
    free(engine);
}

static lks_status take(struct engine *engine, size_t bytes, void **scratch)
{
    return lks_scratch_take(&lks_cpu_of(engine)->scratch, bytes, scratch);
}

static void release(struct engine *engine)
{
    lks_scratch_release(&lks_cpu_of(engine)->scratch);
}

static const struct backend backend = {
    .on_device = false,
    .destroy = destroy,
    .take = take,
    .release = release,
    .copy = lks_cpu_copy,
    .reduce = lks_cpu_reduce,
    .reduce_axes = lks_cpu_reduce_axes,
    .reduce_segments = lks_cpu_reduce_segments,
    .reduce_nodes = lks_cpu_reduce_nodes,
    .dot = lks_cpu_dot,
    .scan = lks_cpu_scan,
    .scan_axis = lks_cpu_scan_axis,
    .scan_segments = lks_cpu_scan_segments,
    .round_partial = lks_cpu_round_partial,
    .select = lks_cpu_select,
    .gather = lks_cpu_gather,
    .histogram = lks_cpu_histogram,
    .split = lks_cpu_split,
    .sort = lks_cpu_sort,
    .top_k = lks_cpu_top_k,
    .matmul = lks_cpu_matmul,
    .kernel = lks_cpu_kernel,
    .digest = lks_cpu_digest,
    .compare = lks_cpu_compare,
    .increment = lks_cpu_increment,
};

lks_status lks_cpu_create(const char *isa, struct engine **engine)
{
    const struct kernels *kernels = NULL;
    LKS_TRY(lks_choose_kernels(isa, &kernels));
    struct cpu_engine *cpu = malloc(sizeof *cpu);
    if (!cpu)
        return LKS_FAIL(LKS_ERROR_MEMORY, "out of host memory for %zu bytes", sizeof *cpu);
    *cpu = (struct cpu_engine){.engine = {&backend, kernels->engine_name}, .kernels = kernels};
    *engine = &cpu->engine;
    return LKS_OK;
}

void lks_cpu_set_threads(struct engine *engine, int threads)
{
    lks_cpu_of(engine)->team.threads = threads;
}

int lks_cpu_threads(const struct engine *engine)
{
    return lks_team_size(&((const struct cpu_engine *)engine)->team);
}
