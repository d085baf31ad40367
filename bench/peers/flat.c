/* A yardstick for segments, axes and halos: lockstep's own flat call on as many elements. */
#include "problem.h"

static bool run(const struct problem *problem)
{
    struct row row = *problem->row;
    const bool has_real_peer = row.kind == SUM && row.form == SEGMENTS;
    if (row.form == FLAT || row.form == SPREAD || has_bins(&row) || has_real_peer)
        return false;

    struct problem flat = *problem;
    row.form = FLAT;
    flat.row = &row;
    flat.operands[IN].shape[0] = row.n;
    flat.operands[OUT].shape[0] = row.kind == SCAN ? row.n : 1;
    return solve(&flat) == LKS_OK;
}

const struct peer peer_flat_cpu = {"lockstep, flat", CPU, run, NULL};
const struct peer peer_flat_gpu = {"lockstep, flat", GPU, run, NULL};
