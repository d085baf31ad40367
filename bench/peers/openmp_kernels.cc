// Users' kernels as the loops that an OpenMP programmer would write.
#include "kernels.h"
#include "peer.h"

#include <algorithm>
#include <cmath>
#include <vector>

template <class T>
static void axpy(T a, const T *x, const T *y, T *z, int64_t n)
{
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++)
        z[i] = a * x[i] + y[i];
}

template <class T>
static T squares(const T *x, int64_t n)
{
    T total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int64_t i = 0; i < n; i++)
        total += x[i] * x[i];
    return total;
}

// Vectors pay only on the longer rows.
template <class T>
static void squares_of_rows(const T *x, T *y, int64_t rows, int64_t columns)
{
#pragma omp parallel for
    for (int64_t i = 0; i < rows; i++) {
        const T *row = x + i * columns;
        T total = 0;
#pragma omp simd reduction(+ : total) if (columns >= 16)
        for (int64_t j = 0; j < columns; j++)
            total += row[j] * row[j];
        y[i] = total;
    }
}

template <class Sum, class T>
static void squares_of_columns(const T *x, T *y, int64_t rows, int64_t columns)
{
    std::vector<Sum> totals(columns);
    Sum *sums = totals.data();
#pragma omp parallel for reduction(+ : sums[:columns])
    for (int64_t i = 0; i < rows; i++)
#pragma omp simd
        for (int64_t j = 0; j < columns; j++)
            sums[j] += x[i * columns + j] * x[i * columns + j];
    std::copy_n(sums, columns, y);
}

template <class T>
static T jacobi(const T *grid, T *next, int64_t rows, int64_t columns)
{
    const int64_t pitch = columns + 2;
    T change = 0;
#pragma omp parallel for reduction(max : change)
    for (int64_t i = 0; i < rows; i++) {
        const T *c = grid + (i + 1) * pitch + 1;
#pragma omp simd reduction(max : change)
        for (int64_t j = 0; j < columns; j++) {
            const T mean = (c[j + 1] + c[j - 1] + c[j + pitch] + c[j - pitch]) / 4;
            const T step = std::abs(mean - c[j]);
            next[i * columns + j] = mean;
            change = step > change ? step : change;
        }
    }
    return change;
}

template <class T>
static void look_up(const T *table, const T *x, const int32_t *indices, T *y, int64_t n)
{
#pragma omp parallel for simd
    for (int64_t i = 0; i < n; i++)
        y[i] = x[i] * table[indices[i]];
}

template <class T>
static bool loop(const problem *p, const T *x, T *y)
{
    const int64_t n = p->row->n, rows = p->row->shape[0], columns = p->row->shape[1];
    if (is(p, AXPY))
        axpy<T>(AXPY_FACTOR, x, data<const T>(p, EXTRA), y, n);
    else if (is(p, SQUARES))
        *y = squares(x, n);
    else if (is(p, SQUARES, ROWS))
        squares_of_rows(x, y, rows, columns);
    else if (is(p, SQUARES, COLUMNS) && rows <= 1 << 20)
        squares_of_columns<T>(x, y, rows, columns);
    else if (is(p, SQUARES, COLUMNS)) // a sum of more floats in a row would lose too much
        squares_of_columns<double>(x, y, rows, columns);
    else if (is(p, STENCIL, HALO))
        y[n] = jacobi(x, y, rows, columns);
    else if (is(p, LOOK_UP))
        look_up(x, x, data<const int32_t>(p, EXTRA), y, n);
    return is_users_kernel(p->row);
}

static bool run(const problem *p)
{
    return with_floats(p, [&](auto *x, auto *y) { return loop(p, x, y); });
}

const peer peer_openmp_kernels = {"OpenMP by hand", CPU, run, compiler_version};
