/* A yardstick for segments, axes and halos: lockstep's own flat call on as many elements. */
#include "problem.h"

static bool run(const struct problem *problem)
{
    struct row row = *problem->row;
    const bool has_real_peer = row.kind == SUM && row.form == SEGMENTS;
    const bool is_flat = has_keys(&row) ? row.form != ROWS : row.form == FLAT || row.form == SPREAD;
    if (is_flat || has_bins(&row) || has_real_peer || is_users_kernel(&row) || cross_checks(&row))
        return false;

    struct problem flat = *problem;
    row.form = FLAT;
    row.rank = 1;
    row.shape[0] = row.n;
    flat.row = &row;
    flat.operands[IN].shape[0] = row.n;
    if (row.kind == TOP_K)
        flat.operands[OUT].shape[0] = flat.operands[PAYLOAD].shape[0] = row.detail;
    else
        flat.operands[OUT].shape[0] = row.kind == SCAN || row.kind == SORT ? row.n : 1;
    return solve(&flat) == LKS_OK;
}

const struct peer peer_flat_cpu = {"lockstep, flat", CPU, run, NULL};
const struct peer peer_flat_gpu = {"lockstep, flat", GPU, run, NULL};
