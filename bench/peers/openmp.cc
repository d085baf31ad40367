// The loops that an OpenMP programmer would write.
#include "peer.h"

template <class T>
static T sum(const T *x, int64_t n)
{
    T total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int64_t i = 0; i < n; i++)
        total += x[i];
    return total;
}

template <class T>
static T dot(const T *x, const T *y, int64_t n)
{
    T total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int64_t i = 0; i < n; i++)
        total += x[i] * y[i];
    return total;
}

template <class T>
static int64_t argmax(const T *x, int64_t n)
{
    int64_t best = 0;
#pragma omp parallel
    {
        int64_t mine = 0;
        T largest = x[0];
#pragma omp for nowait
        for (int64_t i = 0; i < n; i++)
            if (__builtin_expect(x[i] > largest, 0))
                largest = x[mine = i];
#pragma omp critical
        if (largest > x[best] || (largest == x[best] && mine < best))
            best = mine;
    }
    return best;
}

// Vectors pay only on the longer segments.
template <class T>
static void sum_segments(const T *x, const int32_t *offsets, T *y, int64_t count)
{
#pragma omp parallel for schedule(dynamic, count / 256 + 1)
    for (int64_t s = 0; s < count; s++) {
        const int32_t begin = offsets[s], end = offsets[s + 1];
        T total = 0;
        if (end - begin < 16) {
            for (int32_t i = begin; i < end; i++)
                total += x[i];
        } else {
#pragma omp simd reduction(+ : total)
            for (int32_t i = begin; i < end; i++)
                total += x[i];
        }
        y[s] = total;
    }
}

// Clang 14 crashes on a scan in a template, and outside one its code crashes on long arrays.
template <class T>
static bool scan([[maybe_unused]] const T *x, [[maybe_unused]] T *y, [[maybe_unused]] int64_t n)
{
#ifdef __clang__
    return false;
#else
    T total = 0;
#pragma omp parallel for simd reduction(inscan, + : total)
    for (int64_t i = 0; i < n; i++) {
        total += x[i];
#pragma omp scan inclusive(total)
        y[i] = total;
    }
    return true;
#endif
}

template <class T>
static bool fold(const problem *p, const T *x, T *y)
{
    const int64_t n = p->row->n;
    if (is(p, SUM))
        *y = sum(x, n);
    else if (is(p, DOT))
        *y = dot(x, data<const T>(p, EXTRA), n);
    else if (is(p, ARGMAX))
        *data<int64_t>(p, OUT) = argmax(x, n);
    else if (is(p, SUM, SEGMENTS))
        sum_segments(x, data<const int32_t>(p, EXTRA), y, p->operands[OUT].shape[0]);
    else
        return is(p, SCAN) && scan(x, y, n);
    return true;
}

static bool run(const problem *p)
{
    return with_floats(p, [&](auto *x, auto *y) { return fold(p, x, y); });
}

const peer peer_openmp = {"OpenMP", CPU, run, compiler_version};
