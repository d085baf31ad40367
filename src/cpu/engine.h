/* The CPU backend's state, and its drivers. A driver knows no element type: it cuts a task into
 * parts, takes their scratch, and has the team run a kernel on each. */
#ifndef LKS_CPU_ENGINE_H
#define LKS_CPU_ENGINE_H

#include "core/backend.h"
#include "core/error.h"
#include "cpu/kernels.h"
#include "cpu/scratch.h"
#include "cpu/team.h"

struct cpu_engine {
    struct engine engine;
    const struct kernels *kernels;
    struct team team;
    struct scratch_pool scratch;
};

LKS_INLINE struct cpu_engine *lks_cpu_of(struct engine *engine)
{
    return (struct cpu_engine *)engine;
}

/* Copies the n elements from logical position `first` on to `out`, on the calling thread. The view
 * is merged as by lks_merge_axes. */
void lks_pack(const lks_array *view, int64_t first, int64_t n, void *out);

lks_status lks_cpu_copy(struct engine *engine, const lks_array *in, const lks_array *out);
lks_status lks_cpu_reduce(struct engine *engine, const struct reduce_task *task);
lks_status lks_cpu_reduce_axes(struct engine *engine, const struct axes_task *task);
lks_status lks_cpu_reduce_segments(struct engine *engine, const struct segments_task *task);
lks_status lks_cpu_reduce_nodes(struct engine *engine, const struct nodes_task *task);
lks_status lks_cpu_dot(struct engine *engine, const struct dot_task *task);
lks_status lks_cpu_scan(struct engine *engine, const struct scan_task *task);
lks_status lks_cpu_scan_axis(struct engine *engine, const struct axes_task *task);
lks_status lks_cpu_scan_segments(struct engine *engine, const struct segments_task *task);
lks_status lks_cpu_round_partial(struct engine *engine, const struct round_task *task);
lks_status lks_cpu_select(struct engine *engine, const struct select_task *task);
lks_status lks_cpu_gather(struct engine *engine, const struct gather_task *task);
lks_status lks_cpu_histogram(struct engine *engine, const struct histogram_task *task);
lks_status lks_cpu_split(struct engine *engine, const struct split_task *task);
lks_status lks_cpu_sort(struct engine *engine, const struct sort_task *task);
lks_status lks_cpu_top_k(struct engine *engine, const struct top_k_task *task);
lks_status lks_cpu_matmul(struct engine *engine, const struct matmul_task *task);
lks_status lks_cpu_kernel(struct engine *engine, struct kernel_task *task);
lks_status lks_cpu_digest(struct engine *engine, const struct digest_task *task);
lks_status lks_cpu_compare(struct engine *engine, const struct compare_task *task);
lks_status lks_cpu_increment(struct engine *engine, const struct increment_task *task);

#endif
