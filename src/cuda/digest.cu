// The digest is a sum modulo 2^64, so threads add their shares in any order.
#include "core/digest.h"
#include "cuda/grid_total.cuh"

using namespace lks;

namespace
{

constexpr int kWarps = 16, kThreads = kWarps * kLanes, kResident = 2;
using Total = GridTotal<Operator<uint64_t, LKS_SUM>, kWarps>;

// Each kind of ids gives the hash of an element's id.
template <class Id>
struct GivenIds {
    const Id *ids;
    uint64_t origin;

    explicit GivenIds(positions given)
        : ids(static_cast<const Id *>(given.data)), origin(given.origin)
    {
    }
    __device__ uint64_t operator()(int64_t i) const { return lks_hash_id(__ldg(ids + i) - origin); }
};

struct Positions {
    __device__ uint64_t operator()(int64_t i) const { return lks_hash_id(i); }
};

struct LowPositions {
    __device__ uint64_t operator()(int64_t i) const { return lks_mix_on(lks_product_of_low_id(i)); }
};

template <class T, class Ids>
__global__ __launch_bounds__(kThreads, kResident) void digest_elements(const T *in, int64_t n,
                                                                       Ids hash_of, Total grid,
                                                                       uint64_t *out)
{
    uint64_t sum = 0;
    for_each_element(in, n, [&](T x, int64_t i) {
        sum += lks_digest_term(hash_of(i), Element<T>::to_bits(Element<T>::canonical(x)));
    });
    grid.fold(sum, [&](uint64_t total) { *out = total; });
}

template <class F>
lks_status with_ids(const digest_task &task, F f)
{
    if (!task.ids.data)
        return task.n < LKS_LOW_IDS ? f(LowPositions()) : f(Positions());
    switch (task.ids.type) {
    case LKS_I32: return f(GivenIds<int32_t>(task.ids));
    case LKS_U32: return f(GivenIds<uint32_t>(task.ids));
    default: return f(GivenIds<uint64_t>(task.ids));
    }
}

} // namespace

lks_status lks_cuda_digest(engine *engine, const digest_task *task)
{
    const Queue queue(engine);
    return with_type(task->type, [&](auto x) {
        using T = std::conditional_t<std::is_integral_v<decltype(x)>, Word<sizeof x>, decltype(x)>;
        const int64_t blocks =
            queue.resident_blocks(task->n, kThreads * Vector<T>::kSize, kResident);
        Total grid;
        LKS_TRY(grid.prepare(queue, blocks));
        return with_ids(*task, [&](auto ids) {
            return queue.launch(digest_elements<T, decltype(ids)>, {blocks, kThreads},
                                static_cast<const T *>(task->in), task->n, ids, grid, task->out);
        });
    });
}
