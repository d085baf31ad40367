// BLIS, by its typed interface, whose names no other BLAS has. Its version names its kernels.
#include "blas.h"

#include <blis.h>
#include <omp.h>

#include <string>

// BLIS starts all the threads that it is given, however small the product is.
constexpr int64_t least_threaded_work = 1 << 21;

// Its gemv has no threads, so each of OpenMP's takes a share of the outputs.
template <class T>
static void multiply_vector(const matrix_vector &v, const T *in, T *out)
{
#pragma omp parallel
    {
        const int64_t part = omp_get_thread_num(), parts = omp_get_num_threads();
        const int64_t begin = v.outputs * part / parts, end = v.outputs * (part + 1) / parts;
        T one = 1, zero = 0, *all = const_cast<T *>(in); // before 1.0, BLIS has no const
        routine_for(out, bli_sgemv, bli_dgemv)(
            BLIS_NO_TRANSPOSE, BLIS_NO_CONJUGATE, end - begin, v.depth, &one,
            all + v.matrix.first + begin * row_stride(v.matrix), row_stride(v.matrix),
            column_stride(v.matrix), all + v.x_first, 1, &zero, out + begin, 1);
    }
}

template <class T>
static void multiply(const product &p, const T *in, T *out)
{
    const bool threaded = p.batch == 1 && p.m * p.n * p.k >= least_threaded_work;
    for_each_matrix(p, in, out, [&](const T *a, const T *b, T *c) {
        rntm_t runtime = BLIS_RNTM_INITIALIZER;
        if (threaded)
            bli_rntm_init_from_global(&runtime);
        T one = 1, zero = 0;
        routine_for(c, bli_sgemm_ex, bli_dgemm_ex)(
            BLIS_NO_TRANSPOSE, BLIS_NO_TRANSPOSE, p.m, p.n, p.k, &one, const_cast<T *>(a),
            row_stride(p.a), column_stride(p.a), const_cast<T *>(b), row_stride(p.b),
            column_stride(p.b), &zero, c, p.n, 1, nullptr, &runtime);
    });
}

// Left to itself, BLIS uses one thread unless the environment names a number.
static void start()
{
    static const bool started =
        (bli_init(), bli_thread_set_num_threads(omp_get_max_threads()), true);
    (void)started;
}

static bool run(const problem *p)
{
    start();
    return multiply_by(
        p, [](auto... all) { multiply_vector(all...); }, [](auto... all) { multiply(all...); });
}

static const char *version()
{
    start();
    static const std::string text = std::string(bli_info_get_version_str()) + " " +
                                    bli_arch_string(bli_arch_query_id()) + ", " +
                                    std::to_string(bli_thread_get_num_threads()) + " threads";
    return text.c_str();
}

const peer peer_blis = {"BLIS", CPU, run, version};
