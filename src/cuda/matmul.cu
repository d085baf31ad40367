// Matmul. Every method gives the same bits, so the one that is expected to end first runs.
#include "cuda/matmul.cuh"

using namespace lks;

Method lks::best_method(const gpu &gpu, const Product &product)
{
    Offers offers = {gpu, product, {}, 0};
    offer_direct(offers);
    if (product.k > 0) {
        offer_vectors(offers);
        (product.type == LKS_F64 && gpu.tensor_cores ? offer_tensor_tiles
                                                     : offer_fma_tiles)(offers);
    }
    return offers.methods[gpu.matmul_rank % offers.count];
}

lks_status lks_cuda_matmul(engine *engine, const matmul_task *task)
{
    const Queue queue(engine);
    const Product product = {*task, 0};
    return std::min(best_method(queue.gpu(), product), abreast_method(queue.gpu(), product))
        .run(queue, product);
}
