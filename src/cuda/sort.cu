// Sort: by merging in shared memory if a block can hold a row, and else by radix passes.
#include "cuda/sort.cuh"

#include "cuda/radix.cuh"

using namespace lks;

lks_status lks_cuda_sort(engine *engine, const sort_task *task)
{
    const Queue queue(engine);
    if (is_short_row(queue.gpu(), task->key_type, task->length))
        return sort_short_rows(queue, *task, task->length);
    RadixSort sort(*task, KeyOrder::of(task->key_type, task->descending), 0,
                   8 * lks_width(task->key_type));
    LKS_TRY(sort.take_scratch(queue));
    return sort.run(queue);
}
