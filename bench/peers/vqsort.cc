// Highway's vectorized quicksort, which works in place on one thread, and is not stable.
#include "packed.h"
#include "stopwatch.h"

#include <hwy/contrib/sort/vqsort.h>

static constexpr hwy::SortAscending rising;

template <class T>
static void halve_and_sort(T *keys, size_t n, int threads)
{
    if (threads == 1)
        return hwy::VQSort(keys, n, rising);
    const size_t left = n * (threads / 2) / threads;
    hwy::VQSelect(keys, n, left, rising);
#pragma omp task
    halve_and_sort(keys, left, threads / 2);
    halve_and_sort(keys + left, n - left, threads - threads / 2);
}

template <class T>
static void sort(T *keys, size_t n, int threads)
{
#pragma omp parallel if (threads > 1)
#pragma omp master
    halve_and_sort(keys, n, threads);
}

// Copying the keys to where they are sorted is not timed.
template <class T>
static bool sort_keys(const problem *p, int threads)
{
    const int64_t length = line_length(p->row), lines = line_count(p->row);
    T *keys = data<T>(p, OUT);
    stopwatch_pause();
    std::copy_n(data<const T>(p, IN), p->row->n, keys);
    stopwatch_resume();
    if (lines == 1) {
        sort(keys, length, threads);
        return true;
    }
#pragma omp parallel for
    for (int64_t line = 0; line < lines; line++)
        hwy::VQSort(keys + line * length, length, rising);
    return true;
}

static bool sort_keys(const problem *p, int threads)
{
    switch (p->row->type) {
    case LKS_U32: return sort_keys<uint32_t>(p, threads);
    case LKS_U64: return sort_keys<uint64_t>(p, threads);
    case LKS_F32: return sort_keys<float>(p, threads);
    default: return false;
    }
}

// Calls f(first, last) on each thread's share of the keys.
template <class F>
static void in_shares(const problem *p, F f)
{
#pragma omp parallel
    f(p->row->n * omp_get_thread_num() / omp_get_num_threads(),
      p->row->n * (omp_get_thread_num() + 1) / omp_get_num_threads());
}

static uint64_t *pack_all(const problem *p)
{
    uint64_t *words = static_cast<uint64_t *>(p->scratch);
    in_shares(p,
              [=](int64_t first, int64_t last) { Packing(p).pack(0, first, last, words + first); });
    return words;
}

static bool sort_pairs(const problem *p)
{
    uint64_t *words = pack_all(p);
    sort(words, p->row->n, omp_get_max_threads());
    in_shares(p, [=](int64_t first, int64_t last) {
        Packing(p).unpack(words + first, last - first, first);
    });
    return true;
}

static bool first_of_each_line(const problem *p, int64_t k)
{
    const Packing packing(p);
    const auto select = [k](uint64_t *words, int64_t n) {
        if (k < n)
            hwy::VQSelect(words, n, k, rising);
    };
    const auto keep = [=](int64_t start, int64_t first, int64_t last, uint64_t *words) {
        packing.pack(start, first, last, words);
        select(words, last - first);
    };
    const auto finish = [=](uint64_t *words, int64_t n) {
        select(words, n);
        hwy::VQSort(words, k, rising);
    };
    return order_lines(p, k, keep, finish);
}

static bool run(const problem *p)
{
    const row &r = *p->row;
    if (r.kind == TOP_K)
        return first_of_each_line(p, r.detail);
    if (r.kind != SORT)
        return false;
    if (r.payload == KEYS_ALONE)
        return sort_keys(p, omp_get_max_threads());
    return r.form == ROWS ? first_of_each_line(p, line_length(&r)) : sort_pairs(p);
}

// On few keys, or few distinct ones, halving can cost more than it saves.
static bool run_serial(const problem *p)
{
    const row &r = *p->row;
    return r.kind == SORT && r.form != ROWS && r.payload == KEYS_ALONE &&
           omp_get_max_threads() > 1 && sort_keys(p, 1);
}

// A yardstick for pairs: the sort alone, of words that are already packed and stay so.
static bool run_packed(const problem *p)
{
    if (!is(p, SORT) || p->row->payload == KEYS_ALONE)
        return false;
    stopwatch_pause();
    uint64_t *words = pack_all(p);
    stopwatch_resume();
    sort(words, p->row->n, omp_get_max_threads());
    return true;
}

static const char *version()
{
    return "Highway " STRING_OF(HWY_MAJOR) "." STRING_OF(HWY_MINOR) "." STRING_OF(HWY_PATCH);
}

const peer peer_vqsort = {"vqsort", CPU, run, version};
const peer peer_vqsort_serial = {"vqsort, 1 thread", CPU, run_serial, version};
const peer peer_vqsort_packed = {"vqsort, prepacked", CPU, run_packed, nullptr};
