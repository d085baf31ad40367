// The digest is a sum modulo 2^64, so warps add their shares in any order.
#include "core/digest.h"
#include "cuda/launch.cuh"
#include "cuda/memory.cuh"
#include "cuda/tree.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 512;

template <class T>
__global__ __launch_bounds__(kThreads) void digest_elements(digest_task task)
{
    uint64_t sum = 0;
    for_each_element(static_cast<const T *>(task.in), task.n, [&](T x, int64_t i) {
        const uint64_t id = task.ids ? lks_digest_id(task.ids, task.id_type, i) : i;
        sum += lks_digest_term(id, Element<T>::to_bits(Element<T>::canonical(x)));
    });
    const LaneTree<Operator<uint64_t, LKS_SUM>> warp(sum);
    if (lane_id() == 0)
        atomicAdd(reinterpret_cast<unsigned long long *>(task.out), warp.total);
}

} // namespace

lks_status lks_cuda_digest(engine *engine, const digest_task *task)
{
    const Queue queue(engine);
    LKS_TRY(queue.zero(task->out, 1));
    return with_type(task->type, [&](auto x) {
        using T = std::conditional_t<std::is_integral_v<decltype(x)>, Word<sizeof x>, decltype(x)>;
        const int64_t blocks = queue.resident_blocks(task->n, kThreads * Vector<T>::kSize, 4);
        return queue.launch(digest_elements<T>, {blocks, kThreads}, *task);
    });
}
