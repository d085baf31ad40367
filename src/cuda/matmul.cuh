// What the ways to multiply matrices share.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/types.cuh"

#include <algorithm>
#include <cmath>

namespace lks
{

// A task, or a run of its panels. If those go side by side, each has a C of its own, which receives
// its bare sums.
struct Product : matmul_task {
    int64_t panel_stride; // between those, or 0

    __host__ __device__ int64_t outputs() const { return batch * m * n; }
    __host__ __device__ int64_t panels() const { return lks_divide_up(k, LKS_MATMUL_PANEL); }
    int64_t panels_abreast() const { return panel_stride ? panels() : 1; }
    int64_t k_of_a_block() const { return panel_stride ? lks_min(k, LKS_MATMUL_PANEL) : k; }
};

template <class T>
__device__ T *element(const matrix &operand, int64_t batch, int64_t row, int64_t column)
{
    return static_cast<T *>(operand.data) + batch * operand.batch_stride +
           row * operand.row_stride + column * operand.column_stride;
}

// The contract's steps on an entry of C.
template <class T>
class Update
{
public:
    // For the panel that holds `k`. Only -0 leaves a bare sum as it is.
    __device__ Update(const Product &product, int64_t k)
        : alpha(product.panel_stride ? 1 : product.alpha),
          beta(product.panel_stride   ? 0
               : k < LKS_MATMUL_PANEL ? product.beta
                                      : 1),
          blank(product.panel_stride ? -0.0 : 0.0)
    {
    }

    __device__ bool reads_c() const { return beta != 0; }
    __device__ T scaled(T c) const { return reads_c() ? beta * c : blank; }
    __device__ T start(const T *c) const { return scaled(reads_c() ? *c : 0); }
    __device__ T add(T sum, T c) const { return fma(alpha, sum, c); }
    static __device__ T finish(T c) { return Element<T>::canonical(c); }

private:
    T alpha, beta, blank;
};

// A block's time in cycles, measured on an H100. Only ratios matter, and those roughly hold on
// other GPUs.
struct Pace {
    struct Line {
        double fixed, per_k; // the first for each panel
    } alone, crowded;        // on a multiprocessor of its own, and its share of a full one
    int resident;            // blocks on a multiprocessor

    double cycles(const gpu &gpu, int64_t blocks, int64_t k) const
    {
        const int64_t each = lks_divide_up(blocks, gpu.multiprocessors);
        const double panels = std::max(1.0, double(k) / LKS_MATMUL_PANEL);
        return std::max(lks_divide_up(each, resident) * (panels * alone.fixed + k * alone.per_k),
                        each * (panels * crowded.fixed + k * crowded.per_k));
    }
};

// A way to compute a product, and how long it is expected to take.
struct Method {
    lks_status (*run)(const Queue &, const Product &);
    double cycles;

    bool operator<(const Method &other) const { return cycles < other.cycles; }
};

// Those that suit a product on a GPU, the fastest first.
struct Offers {
    const struct gpu &gpu;
    const Product &product;
    Method methods[MATMUL_METHODS];
    int count;

    void add(decltype(Method::run) run, double cycles)
    {
        int place = count++;
        for (; place > 0 && cycles < methods[place - 1].cycles; place--)
            methods[place] = methods[place - 1];
        methods[place] = {run, cycles};
    }
};

void offer_direct(Offers &);
void offer_vectors(Offers &);
void offer_fma_tiles(Offers &);
void offer_tensor_tiles(Offers &);

Method best_method(const gpu &, const Product &);

// The best method on several panels at a time. It takes forever if there are no two that fit.
Method abreast_method(const gpu &, const Product &);

} // namespace lks
