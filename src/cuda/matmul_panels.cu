// Panels side by side, for a C too small to fill the GPU. Their sums go to scratch, and a second
// kernel adds them to C in order.
#include "cuda/matmul.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 64;
constexpr int64_t kScratchBytes = 96 << 20;

// `sums` is dense, a whole batch for each panel.
template <class T>
__global__ void add_panels(const Product product, const T *sums, int64_t panels)
{
    const int64_t outputs = product.outputs();
    const unsigned index = blockIdx.x * kThreads + threadIdx.x, m = product.m, n = product.n;
    if (index >= outputs)
        return;
    T *const c = element<T>(product.c, index / n / m, index / n % m, index % n);
    const Update<T> update(product, 0);
    T value = update.start(c);
    constexpr int kInFlight = 32;
    for (int64_t first = 0; first < panels; first += kInFlight) {
        T sum[kInFlight];
#pragma unroll
        for (int i = 0; i < kInFlight; i++)
            sum[i] = sums[lks_min(first + i, panels - 1) * outputs + index];
#pragma unroll
        for (int i = 0; i < kInFlight; i++)
            value = first + i < panels ? update.add(sum[i], value) : value;
    }
    *c = update.finish(value);
}

// As many of the first panels as scratch has room for.
Product first_round(Product product)
{
    const int64_t fit = kScratchBytes / lks_width(product.type) / product.outputs();
    product.k = lks_min(product.k, fit * LKS_MATMUL_PANEL);
    product.c = {nullptr, product.m * product.n, product.n, 1};
    product.panel_stride = product.outputs();
    return product;
}

template <class T>
lks_status multiply(const Queue &queue, const Product &product)
{
    const Grid grid = {lks_divide_up(product.outputs(), kThreads), kThreads};
    T *sums;
    LKS_TRY(queue.take(first_round(product).panels() * product.outputs(), &sums));
    for (Product rest = product; rest.k > 0; rest.beta = 1) {
        Product round = first_round(rest);
        round.c.data = sums;
        LKS_TRY(best_method(queue.gpu(), round).run(queue, round));
        LKS_TRY(queue.launch(add_panels<T>, grid, rest, sums, round.panels()));
        rest.a.data = static_cast<T *>(rest.a.data) + round.k * rest.a.column_stride;
        rest.b.data = static_cast<T *>(rest.b.data) + round.k * rest.b.row_stride;
        rest.k -= round.k;
    }
    return LKS_OK;
}

} // namespace

Method lks::abreast_method(const gpu &gpu, const Product &product)
{
    const Product round = first_round(product);
    if (round.panels() < 2)
        return {nullptr, INFINITY};
    constexpr Pace kAdding = {{8000, 40}, {100, 30}, 16}; // by panels, and with the launch
    const double cycles =
        best_method(gpu, round).cycles +
        kAdding.cycles(gpu, lks_divide_up(product.outputs(), kThreads), round.panels());
    return {product.type == LKS_F32 ? multiply<float> : multiply<double>,
            cycles * product.k / round.k};
}
