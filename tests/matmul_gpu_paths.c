/* Shapes that reach the parts of the GPU's matmul that small products do not. */
#include "support/products.h"
#include "support/streams.h"

static struct trial product(lks_type type, struct matmul_shape shape)
{
    struct trial trial = matmul_trial(type, shape);
    trial.beta *= (double)random_below(2);
    return against_cpu(trial);
}

/* Half of the extents are multiples of 4, which copies of vectors need. */
static void check_edges(lks_type type)
{
    require_gpu_backend();
    static const int64_t rests[] = {1, 4, 15, 16, 33, 60, 65, 124, 127, 128, 131, 192, 255, 256};
    static const int64_t depths[] = {4, 16, 19, 32, 36, 64, 100, 131};
    FOR_EACH(m, rests)
        FOR_EACH(n, rests) {
            const struct matmul_shape shape = {128 + *m % 129, 256 + *n, RANDOM_ENTRY(depths), 0};
            check_each_method(stored_anyhow(product(type, shape)));
        }
}

Test(matmul_gpu_paths, edges_of_large_tiles_f32)
{
    check_edges(LKS_F32);
}
Test(matmul_gpu_paths, edges_of_large_tiles_f64)
{
    check_edges(LKS_F64);
}

/* This runs every kernel, from its first stage round the ring. */
Test(matmul_gpu_paths, every_tile_in_every_storage)
{
    require_gpu_backend();
    const struct matmul_shape deep = {132, 260, 300, 2}, shallow = {132, 260, 28, 0};
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH_TURN(turns, TURN_BOTH)
    for (enum layout layout = DENSE; layout <= PADDED; layout++) {
        check_each_method(stored(product(type, deep), turns, layout));
        check_each_method(stored(with_special_floats(product(type, shallow)), turns, layout));
        check_each_method(stored(with_negative_zeros(product(type, shallow)), turns, layout));
    }
}

/* Five of the largest tiles. On 4 multiprocessors they run in equal legs, and on 3 with head
 * starts. Legs end inside panels and at their ends, and span them. */
static void check_relays(lks_type type)
{
    require_gpu_backend();
    static const int64_t depths[] = {1000, PANEL, PANEL + 3, 2 * PANEL, 3 * PANEL + 100};
    const int64_t n = type == LKS_F32 ? 252 : 124;
    FOR_EACH(k, depths)
        for (int multiprocessors = 3; multiprocessors <= 4; multiprocessors++) {
            const struct matmul_shape tall = {600, n, *k, 0}, batch = {20, 7, *k, 5};
            check_each_method_on(multiprocessors,
                                 stored(product(type, tall), (int)random_below(4), DENSE));
            check_each_method_on(multiprocessors, stored_anyhow(product(type, batch)));
            check_each_method_on(multiprocessors, with_negative_zeros(product(type, batch)));
        }
}

Test(matmul_gpu_paths, relays_f32)
{
    check_relays(LKS_F32);
}
Test(matmul_gpu_paths, relays_f64)
{
    check_relays(LKS_F64);
}

/* On one multiprocessor, panels never go side by side. On very many they always do. */
Test(matmul_gpu_paths, panels_in_turn_and_side_by_side)
{
    require_gpu_backend();
    static const int64_t depths[] = {PANEL + 1, 2 * PANEL - 1, 2 * PANEL, 2 * PANEL + 4,
                                     33 * PANEL + 1};
    FOR_EACH_FLOAT_TYPE(type)
        FOR_EACH(k, depths)
            for (int multiprocessors = 1; multiprocessors <= 10000; multiprocessors *= 10000) {
                const struct matmul_shape shape = {4 + random_below(37), 1 + random_below(36), *k,
                                                   *k < 3 * PANEL ? 3 : 0};
                check_each_method_on(multiprocessors, stored_anyhow(product(type, shape)));
                check_each_method_on(multiprocessors, with_negative_zeros(product(type, shape)));
            }
}

/* Scratch holds the sums of three of these panels. A and B slide over two short vectors. */
Test(matmul_gpu_paths, panels_side_by_side_in_rounds)
{
    require_gpu_backend();
    enum { SIDE = 2000, K = 4 * PANEL + 5 };
    struct trial trial = matmul_trial(LKS_F64, (struct matmul_shape){SIDE, SIDE, 1, 0});
    lks_array *x = trial.operands;
    const struct trial vectors = matmul_trial(LKS_F64, (struct matmul_shape){1, 1, K + SIDE, 0});
    x[A] = lks_matrix(vectors.operands[A].data, LKS_F64, SIDE, K);
    x[B] = lks_matrix(vectors.operands[B].data, LKS_F64, K, SIDE);
    x[A].stride[0] = x[B].stride[0] = 1;
    trial.context = context_on_own_stream("cuda", 1);
    gpu_of(trial.context)->multiprocessors = 1000000;
    check(against_cpu(trial));
    const uint64_t taken = pool_bytes(trial.context, cudaMemPoolAttrUsedMemHigh);
    cr_expect(taken >= sizeof(double) * 2 * SIDE * SIDE && taken <= 128 << 20, "%" PRIu64, taken);
    lks_context_destroy(trial.context);
}

/* The last wave of the largest tiles is nearly empty, or three quarters full. */
static struct trial large_relay(lks_type type, const struct gpu *gpu, bool head_starts)
{
    const int64_t tiles = head_starts ? 7 * gpu->multiprocessors / 4 : gpu->multiprocessors + 8;
    const int64_t n = (type == LKS_F32 ? 256 : 128) * 8 - 1;
    return against_cpu(
        matmul_trial(type, (struct matmul_shape){tiles / 8 * 128, n, PANEL + 37, 0}));
}

Test(matmul_gpu_paths, large_products_are_the_cpus_within_the_memory_limit)
{
    require_gpu_backend();
    lks_context *context = context_on_own_stream("cuda", 1);
    FOR_EACH_FLOAT_TYPE(type)
        for (int head_starts = 0; head_starts <= 1; head_starts++) {
            struct trial trial = large_relay(type, gpu_of(context), head_starts);
            trial.context = context;
            check(stored(trial, (int)random_below(4), head_starts ? PADDED : DENSE));
        }
    cr_expect_leq(pool_bytes(context, cudaMemPoolAttrUsedMemHigh), 128 << 20);
    lks_context_destroy(context);
}

Test(matmul_gpu_paths, relays_and_panels_replay_in_a_graph)
{
    static const struct matmul_shape shapes[] = {{640, 256, 3000, 0}, {9, 7, 5 * PANEL, 0}};
    lks_context *context = context_on_own_stream("cuda", 0);
    gpu_of(context)->multiprocessors = 4;
    FOR_EACH(shape, shapes)
        for (int rank = 0; rank < MATMUL_METHODS; rank++) {
            gpu_of(context)->matmul_rank = rank;
            const struct trial trial = solved_on_device(product(LKS_F32, *shape), context, DENSE);
            const struct trial loaded = load(&trial);
            ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
            ASSERT_OK(run(&loaded));
            cudaGraphExec_t graph = end_capture();
            for (int replay = 0; replay < 2; replay++) {
                load(&trial);
                ASSERT_CUDA(cudaGraphLaunch(graph, stream));
                ASSERT_CUDA(cudaStreamSynchronize(stream));
                assert_outputs(&trial);
            }
            ASSERT_CUDA(cudaGraphExecDestroy(graph));
            clear_arena();
        }
    lks_context_destroy(context);
}

Test(matmul_gpu_paths, the_trial_of_tensor_cores_tells_orders_apart)
{
    lks_context *context = context_on_own_stream("cuda", 1);
    const struct gpu *gpu = gpu_of(context);
    if (gpu->architecture < 80) {
        cr_assert_not(gpu->tensor_cores);
        cr_skip_test("this code has no instructions for FP64 tensor cores");
    }
    struct tensor_trial trial;
    ASSERT_OK(lks_cuda_try_tensor_cores(&gpu->resident, &trial));
    cr_expect_gt(trial.from_falling + trial.from_rising, 1000);
    cr_expect_eq(gpu->tensor_cores, trial.from_rising == 0);
    if (gpu->capability == 90)
        cr_expect_eq(trial.from_rising, 0);
    lks_context_destroy(context);
}
