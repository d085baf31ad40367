/* A yardstick for histograms of skewed samples: lockstep's own call on uniform ones. */
#include "problem.h"

static bool run(const struct problem *problem)
{
    struct problem uniform = *problem;
    uniform.operands[IN] = problem->operands[UNIFORM];
    return has_skewed_samples(problem->row) && solve(&uniform) == LKS_OK;
}

const struct peer peer_uniform_cpu = {"lockstep, uniform", CPU, run, NULL};
const struct peer peer_uniform_gpu = {"lockstep, uniform", GPU, run, NULL};
