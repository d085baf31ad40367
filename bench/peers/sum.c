/* A yardstick for digests and comparisons: lockstep's sum of each input, at the speed of memory. */
#include "problem.h"

static bool run(const struct problem *problem)
{
    if (!cross_checks(problem->row))
        return false;
    for (int i = IN; i <= EXTRA; i++) {
        const lks_array in = problem->operands[i];
        const lks_array out = lks_scalar(problem->operands[OUT].data, in.type);
        if (in.shape[0] > 0 && lks_reduce(problem->context, LKS_SUM, in, out) != LKS_OK)
            return false;
    }
    return true;
}

const struct peer peer_sum_cpu = {"lockstep, sum", CPU, run, NULL};
const struct peer peer_sum_gpu = {"lockstep, sum", GPU, run, NULL};
