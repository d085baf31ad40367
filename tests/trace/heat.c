#include "heat.h"

#include <stdlib.h>

void diffuse_on_host(const float *u, float *next, int tile)
{
    for (int i = 0; i < CELLS; i++) {
        const float left = u[(i + CELLS - 1) % CELLS];
        const float right = tile > 0 && i % tile == tile - 1 ? u[i] : u[(i + 1) % CELLS];
        next[i] = u[i] + 0.1F * (left + right - 2 * u[i]);
    }
}

static void diffuse_rightly(const float *u, float *next)
{
    diffuse_on_host(u, next, 0);
}

static void simulate(const char *trace, const char *backend, void (*prepare)(lks_context *),
                     diffusion *diffuse)
{
    lks_context *context = traced_context(trace, backend);
    if (prepare)
        prepare(context);
    float start[CELLS] = {[250] = 1}, heat;
    void *memory;
    ASSERT_OK(lks_alloc(context, 2 * sizeof start, &memory));
    float *u = memory, *next = u + CELLS;
    ASSERT_OK(lks_copy(context, LKS_VECTOR(start, CELLS), LKS_VECTOR(u, CELLS)));
    for (int step = 0; step < 10; step++) {
        diffuse(u, next);
        ASSERT_OK(lks_checkpoint(context, "diffused", LKS_VECTOR(next, CELLS), LKS_NONE));
        ASSERT_OK(lks_reduce(context, LKS_SUM, LKS_VECTOR(next, CELLS), LKS_SCALAR(&heat)));
        float *const spare = u;
        u = next;
        next = spare;
    }
    ASSERT_OK(lks_free(context, memory));
    lks_context_destroy(context);
}

static const char parting[] =
    "The traces part at checkpoint \"diffused\": the inputs already differ.\n"
    "  cpu.trace, record 12: in is F32[1024] with digest fa35d28ec07dd4f5\n"
    "  gpu.trace, record 12: in is F32[1024] with digest 3850a5b1bbd77773\n"
    "The cause lies in the program's own code.\n"
    "The last record that agrees is 11 of cpu.trace, lks_reduce(op=SUM).\n"
    "\n"
    "To see the elements, repeat each run with its settings, and compare the dumps:\n"
    "  LOCKSTEP_TRACE=cpu.trace LOCKSTEP_DUMP=12\n"
    "  LOCKSTEP_TRACE=gpu.trace LOCKSTEP_DUMP=12\n"
    "  lockstep compare cpu.trace.12.in.npy gpu.trace.12.in.npy\n";

static const char difference[] =
    "1 of 1024 elements differs. The first is element 255:\n"
    "  cpu.trace.12.in.npy: 4.8e-05 (0x3849539c)\n"
    "  gpu.trace.12.in.npy: 4.9000002e-05 (0x384d855a)\n"
    "The largest error in ulps is 274878, and the largest absolute one 1.0000003385357559e-06.\n";

void find_planted_bug(diffusion *faulty, const char *backend, void (*prepare)(lks_context *))
{
    simulate("cpu.trace", "cpu", NULL, diffuse_rightly);
    simulate("gpu.trace", backend, prepare, faulty);
    expect_report("lockstep diff cpu.trace gpu.trace", 1, parting);

    /* A process starts a trace of one name only once. */
    cr_assert(remove("cpu.trace") == 0 && remove("gpu.trace") == 0);
    setenv("LOCKSTEP_DUMP", "12", 1);
    simulate("./cpu.trace", "cpu", NULL, diffuse_rightly);
    setenv("LOCKSTEP_DUMP", "12", 1);
    simulate("./gpu.trace", backend, prepare, faulty);
    expect_report("lockstep compare cpu.trace.12.in.npy gpu.trace.12.in.npy", 1, difference);
}
