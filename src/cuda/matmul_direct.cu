// Products too small to share anything: a thread computes an output, straight from memory.
#include "cuda/layout.cuh"
#include "cuda/matmul.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 256;
constexpr int kLongest = 16; // k; with a longer one, threads wait for one load after another

template <class T>
__global__ void matmul_direct(const Product product)
{
    int64_t batch = int64_t(blockIdx.x) * kThreads + threadIdx.x;
    const int64_t column = peel(&batch, product.n), row = peel(&batch, product.m);
    if (batch >= product.batch)
        return;
    const T *a = element<T>(product.a, batch, row, 0), *b = element<T>(product.b, batch, 0, column);
    T *const c = element<T>(product.c, batch, row, column);

    const Update<T> update(product, 0);
    const T start = update.start(c);
    T sum = 0;
#pragma unroll 8
    for (int k = 0; k < int(product.k); k++)
        sum = fma(__ldg(a + k * product.a.column_stride), __ldg(b + k * product.b.row_stride), sum);
    *c = update.finish(product.k > 0 ? update.add(sum, start) : start);
}

int64_t blocks_for(const Product &product)
{
    return lks_divide_up(product.outputs(), kThreads);
}

lks_status multiply(const Queue &queue, const Product &product)
{
    return queue.launch(product.type == LKS_F32 ? matmul_direct<float> : matmul_direct<double>,
                        {blocks_for(product), kThreads}, product);
}

} // namespace

void lks::offer_direct(Offers &offers)
{
    constexpr Pace kSingles = {{2000, 85}, {400, 22}, 8}, kDoubles = {{2000, 200}, {500, 50}, 8};
    const Product &product = offers.product;
    const Pace pace = product.type == LKS_F32 ? kSingles : kDoubles;
    if (product.k <= kLongest)
        offers.add(multiply, pace.cycles(offers.gpu, blocks_for(product), product.k));
}
