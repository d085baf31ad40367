// Sort: by merging in shared memory if a block can hold a row, and else by radix passes.
#include "cuda/sort.cuh"

#include "cuda/radix.cuh"

using namespace lks;

// Merging takes a round for each doubling of a row, and the radix sort a pass for each byte of a
// key, and more launches.
static bool repays_passes(const sort_task &task)
{
    return task.length > 2048 * lks_width(task.key_type) * (task.values_out ? 2 : 1) &&
           task.rows * task.length >= 1 << 22;
}

lks_status lks_cuda_sort(engine *engine, const sort_task *task)
{
    const Queue queue(engine);
    if (is_short_row(queue.gpu(), task->key_type, task->length) && !repays_passes(*task))
        return sort_short_rows(queue, *task, task->length);
    if (lacks_room_for_keys(*task) && task->value_width < kNarrowestShedding)
        return sort_in_pieces(queue, *task);
    const RadixSort sort(queue.gpu(), *task);
    RadixScratch scratch;
    LKS_TRY(sort.take_scratch(queue, &scratch));
    return sort.run(queue, scratch);
}
