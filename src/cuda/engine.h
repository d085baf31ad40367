/* The CUDA engine, as its kernels' launchers see it. */
#ifndef LKS_CUDA_ENGINE_H
#define LKS_CUDA_ENGINE_H

#include "core/backend.h"
#include "core/error.h"
#include "cuda/gpu.h"
#include "cuda/resident.h"

#include <cuda_runtime_api.h>

/* What an engine knows of a device, and keeps on it. */
struct gpu {
    void *primary_context;
    cudaMemPool_t pool; /* NULL until the device is first used */
    int multiprocessors;
    int capability;    /* of the device: 90 for 9.0 */
    int architecture;  /* that the code running on it was compiled for: 75 for compute_75 */
    int shared_bytes;  /* of dynamic shared memory for a block; STATIC_SHARED_BYTES come on top */
    bool tensor_cores; /* whether those for FP64 keep the contract's order */
    int matmul_rank;   /* 0. The tests raise it to reach the methods that are not the fastest */
    struct resident resident;
};

enum { MATMUL_METHODS = 6 };                               /* that can suit one product */
enum { MAX_SCRATCH_BLOCKS = 32 + 3 * LKS_MAX_PARAMETERS }; /* staging takes up to 3 for each */
enum { STATIC_SHARED_BYTES = 1 << 10, DEFAULT_SHARED_BYTES = 48 << 10 };

struct cuda_engine {
    struct engine base;

    /* Of the call in progress: */
    cudaStream_t stream;
    struct gpu *gpu;
    bool queued, pushed_context;
    struct arena borrowed; /* from the pool, in place of the resident one */
    int scratch_blocks;
    void *scratch[MAX_SCRATCH_BLOCKS];

    struct gpu gpus[LKS_MAX_DEVICES];
};

static inline struct cuda_engine *lks_cuda_of(struct engine *engine)
{
    return (struct cuda_engine *)engine;
}

LKS_BEGIN_C

/* Turns a CUDA call's own result into a status. The runtime's last error may be the caller's. */
lks_status lks_cuda_check(cudaError_t error, const char *action);
lks_status lks_cuda_check_allocation(cudaError_t error, size_t bytes);

/* Allows calls that touch none of the caller's streams, and that a graph capture in progress would
 * else forbid. Returns the mode for cudaThreadExchangeStreamCaptureMode to put back. */
enum cudaStreamCaptureMode lks_cuda_relax(void);

/* Lets a kernel have all of a block's shared memory on the current device. */
lks_status lks_cuda_allow_shared(const struct gpu *gpu, const void *kernel);

/* The architecture of the code that the current device would run. */
cudaError_t lks_cuda_probe(int *architecture);

/* How many trial outputs of the current device's FP64 tensor cores differ from a chain of fma. It
 * waits for the resident stream, and needs code for compute_80 or later. */
struct tensor_trial {
    unsigned from_rising, from_falling; /* k */
};
lks_status lks_cuda_try_tensor_cores(const struct resident *resident, struct tensor_trial *trial);

lks_status lks_cuda_copy(struct engine *, const lks_array *in, const lks_array *out);
lks_status lks_cuda_reduce(struct engine *, const struct reduce_task *);
lks_status lks_cuda_reduce_axes(struct engine *, const struct axes_task *);
lks_status lks_cuda_reduce_segments(struct engine *, const struct segments_task *);
lks_status lks_cuda_reduce_nodes(struct engine *, const struct nodes_task *);
lks_status lks_cuda_dot(struct engine *, const struct dot_task *);
lks_status lks_cuda_round_partial(struct engine *, const struct round_task *);
lks_status lks_cuda_scan(struct engine *, const struct scan_task *);
lks_status lks_cuda_scan_axis(struct engine *, const struct axes_task *);
lks_status lks_cuda_scan_segments(struct engine *, const struct segments_task *);
lks_status lks_cuda_select(struct engine *, const struct select_task *);
lks_status lks_cuda_gather(struct engine *, const struct gather_task *);
lks_status lks_cuda_histogram(struct engine *, const struct histogram_task *);
lks_status lks_cuda_split(struct engine *, const struct split_task *);
lks_status lks_cuda_sort(struct engine *, const struct sort_task *);
lks_status lks_cuda_top_k(struct engine *, const struct top_k_task *);
lks_status lks_cuda_matmul(struct engine *, const struct matmul_task *);
lks_status lks_cuda_kernel(struct engine *, struct kernel_task *);
lks_status lks_cuda_digest(struct engine *, const struct digest_task *);
lks_status lks_cuda_compare(struct engine *, const struct compare_task *);
lks_status lks_cuda_increment(struct engine *, const struct increment_task *);

LKS_END_C

#endif
