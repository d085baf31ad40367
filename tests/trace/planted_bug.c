/* The walk of docs/cross-checking.md, with the GPU's bug in a loop on the CPU. */
#include "heat.h"

TRACE_SUITE_ON_CPU(trace_planted_bug);

static void diffuse_in_tiles(const float *u, float *next)
{
    diffuse_on_host(u, next, TILE);
}

Test(trace_planted_bug, is_found_on_the_cpu)
{
    find_planted_bug(diffuse_in_tiles, "cpu", NULL);
}
