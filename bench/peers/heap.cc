// Top-k by the standard library's heap of the best keys so far, as in std::partial_sort_copy.
#include "packed.h"

// It would take long on a large k, and on rising keys, each of which enters the heap.
static bool run(const problem *p)
{
    const int64_t k = p->row->detail;
    if (p->row->kind != TOP_K || k > 1024 || p->row->form == SORTED)
        return false;
    const Packing packing(p);
    const auto keep = [=](int64_t start, int64_t first, int64_t last, uint64_t *heap) {
        const float *line = data<const float>(p, IN) + start;
        packing.pack(start, first, first + k, heap);
        std::make_heap(heap, heap + k);
        float worst = line[uint32_t(heap[0])];
        for (int64_t i = first + k; i < last; i++)
            if (__builtin_expect(line[i] > worst, 0)) {
                std::pop_heap(heap, heap + k);
                heap[k - 1] = packing.word(start, i);
                std::push_heap(heap, heap + k);
                worst = line[uint32_t(heap[0])];
            }
    };
    return order_lines(p, k, keep, [](uint64_t *words, int64_t n) { std::sort(words, words + n); });
}

const peer peer_heap = {"std heap", CPU, run, compiler_version};
