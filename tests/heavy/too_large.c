/* Host data that does not fit in the GPU's memory. */
#include "copies.h"
#include "support/streams.h"

#include <sys/mman.h>

Test(too_large_heavy, host_data_is_refused_and_the_context_works_on)
{
    require_gpu_backend();
    start_in_turn();
    lks_device_info device = {.size = sizeof device};
    ASSERT_OK(lks_device_describe(0, &device));
    const int64_t bytes = (int64_t)device.memory;
    void *zeros = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    cr_assert(zeros != MAP_FAILED);

    int64_t sum = 7;
    lks_context *context = new_context("cuda");
    const lks_status status =
        lks_reduce(context, LKS_SUM, lks_vector(zeros, LKS_U8, bytes), LKS_SCALAR(&sum));
    char words[100] = "";
    APPEND(words, "a copy of in for cuda: no device memory for %" PRId64 " bytes", bytes);
    EXPECT_FAILURE(status, LKS_ERROR_MEMORY, words);
    EXPECT_FAILURE(status, LKS_ERROR_MEMORY, "free");
    cr_expect_eq(sum, 7);
    cr_expect_lt(pool_bytes(context, cudaMemPoolAttrReservedMemCurrent), device.memory / 16);
    struct trial next = random_trial(SORT, 100000);
    next.context = context;
    check(next);
    lks_context_destroy(context);
    munmap(zeros, bytes);
}
