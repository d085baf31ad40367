/* The CUDA backend's devices, streams and memory.
 *
 * Scratch comes from a private stream-ordered pool, which shrinks only if memory runs out. So a
 * repeated call takes no memory from the system, and a captured call gets memory of the graph's
 * own. */
#include "cuda/engine.h"

#include "cuda/driver.h"

#include <stdio.h>
#include <stdlib.h>

static const char after_fork[] = "CUDA was started before this process was forked, and does not "
                                 "work in the child";

lks_status lks_cuda_check(cudaError_t error, const char *action)
{
    if (error == cudaSuccess)
        return LKS_OK;
    cudaGetLastError(); /* a program that shares our runtime must not take this for its own */
    return LKS_FAIL(error == cudaErrorMemoryAllocation ? LKS_ERROR_MEMORY : LKS_ERROR_DEVICE,
                    "CUDA failed to %s: %s", action, cudaGetErrorString(error));
}

lks_status lks_cuda_check_allocation(cudaError_t error, size_t bytes)
{
    const lks_status status = lks_cuda_check(error, "allocate memory");
    if (status != LKS_ERROR_MEMORY)
        return status;
    size_t unused = 0, total = 0;
    enum cudaStreamCaptureMode mode = lks_cuda_relax();
    cudaMemGetInfo(&unused, &total);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return LKS_FAIL(status, "no device memory for %zu bytes: %zu of the GPU's %zu are free", bytes,
                    unused, total);
}

enum cudaStreamCaptureMode lks_cuda_relax(void)
{
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

int lks_cuda_count(const char **why_none)
{
    *why_none = after_fork;
    if (lks_cuda_is_inherited())
        return 0;
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (!lks_cuda_driver()) {
        *why_none = "no CUDA driver is installed: libcuda.so.1 was not found";
        return 0;
    }
    *why_none = cudaGetErrorString(error == cudaSuccess ? cudaErrorNoDevice : error);
    return error == cudaSuccess ? (int)lks_min(count, LKS_MAX_DEVICES) : 0;
}

lks_status lks_cuda_describe(int device, lks_device_info *info)
{
    struct cudaDeviceProp properties;
    LKS_TRY(lks_cuda_check(cudaGetDeviceProperties(&properties, device), "describe the device"));
    (void)snprintf(info->name, sizeof info->name, "%s", properties.name);
    info->major = properties.major;
    info->minor = properties.minor;
    info->multiprocessors = properties.multiProcessorCount;
    info->memory = properties.totalGlobalMem;
    return LKS_OK;
}

static lks_status read_attribute(enum cudaDeviceAttr attribute, int device, int *value)
{
    return lks_cuda_check(cudaDeviceGetAttribute(value, attribute, device), "query the device");
}

static lks_status survey(struct gpu *gpu, int device)
{
    int major, minor, shared_bytes;
    LKS_TRY(read_attribute(cudaDevAttrComputeCapabilityMajor, device, &major));
    LKS_TRY(read_attribute(cudaDevAttrComputeCapabilityMinor, device, &minor));
    LKS_TRY(read_attribute(cudaDevAttrMultiProcessorCount, device, &gpu->multiprocessors));
    LKS_TRY(read_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device, &shared_bytes));
    gpu->capability = 10 * major + minor;

    const cudaError_t error = lks_cuda_probe(&gpu->architecture);
    const lks_status status = lks_cuda_check(error, "load the kernels");
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion)
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE,
                        "this build has no code for CUDA device %d: add %d to cuda-archs", device,
                        gpu->capability);
    /* Code for compute_75 keeps to that GPU's default limit, so that any GPU can test it. */
    gpu->shared_bytes =
        (gpu->architecture < 80 ? DEFAULT_SHARED_BYTES : shared_bytes) - STATIC_SHARED_BYTES;
    return status;
}

/* Through the driver, since cudaFuncSetAttribute clears an error that the caller has yet to read.
 */
lks_status lks_cuda_allow_shared(const struct gpu *gpu, const void *kernel)
{
    cudaFunction_t function;
    LKS_TRY(lks_cuda_check(cudaGetFuncBySymbol(&function, kernel), "load a kernel"));
    const int result = lks_cuda_driver()->set_function_attribute(
        function, cudaFuncAttributeMaxDynamicSharedMemorySize, gpu->shared_bytes);
    return lks_cuda_check((cudaError_t)result, "reserve shared memory");
}

static lks_status create_pool(struct gpu *gpu, int device)
{
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = device},
    };
    uint64_t keep = UINT64_MAX;
    LKS_TRY(lks_cuda_check(cudaMemPoolCreate(&gpu->pool, &properties), "create a memory pool"));
    return lks_cuda_check(
        cudaMemPoolSetAttribute(gpu->pool, cudaMemPoolAttrReleaseThreshold, &keep),
        "configure a memory pool");
}

/* Driver 580 can crash later if a pool is destroyed while several frees are still queued. So each
 * queued call that takes scratch joins the resident state, whose closing waits for it. */
static void close_device(struct gpu *gpu)
{
    enum cudaStreamCaptureMode mode = lks_cuda_relax();
    lks_resident_close(&gpu->resident);
    if (gpu->pool)
        cudaMemPoolDestroy(gpu->pool);
    gpu->pool = NULL;
    cudaThreadExchangeStreamCaptureMode(&mode);
}

/* A trial that cannot tell rising from falling k proves nothing. */
static lks_status vet_tensor_cores(struct gpu *gpu)
{
    struct tensor_trial trial = {0};
    if (gpu->architecture >= 80)
        LKS_TRY(lks_cuda_try_tensor_cores(&gpu->resident, &trial));
    gpu->tensor_cores = trial.from_rising == 0 && trial.from_falling > 0;
    return LKS_OK;
}

static lks_status open_device(struct gpu *gpu, int device)
{
    enum cudaStreamCaptureMode mode = lks_cuda_relax();
    lks_status status = survey(gpu, device);
    if (status == LKS_OK)
        status = create_pool(gpu, device);
    if (status == LKS_OK)
        status = lks_resident_open(&gpu->resident, gpu->pool);
    if (status == LKS_OK)
        status = vet_tensor_cores(gpu);
    if (status != LKS_OK)
        close_device(gpu);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return status;
}

/* The caller's device, or -1. Asking for it without a context is an error to compute-sanitizer. */
static int current_device(const struct driver *driver)
{
    void *context = NULL;
    int device = -1;
    driver->current_context(&context);
    return context && driver->current_device(&device) == 0 ? device : -1;
}

/* Pushes the device's context unless the caller is on that device already. Going there and back by
 * cudaSetDevice would create a context on GPU 0 in every process of a job. */
static lks_status make_current(struct cuda_engine *cuda, int *device)
{
    const struct driver *driver = lks_cuda_driver();
    const int current = current_device(driver);
    if (*device < 0)
        *device = current < 0 ? 0 : current;
    if (*device >= LKS_MAX_DEVICES)
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "CUDA device %d is past the first %d", *device,
                        LKS_MAX_DEVICES);

    cuda->pushed_context = *device != current;
    if (!cuda->pushed_context)
        return LKS_OK;
    /* The context is never released: memory from lks_alloc outlives the engine. */
    void **context = &cuda->gpus[*device].primary_context;
    int result = *context ? 0 : driver->retain_primary_context(context, *device);
    if (result == 0)
        result = driver->push_context(*context);
    return lks_cuda_check((cudaError_t)result, "open the device");
}

static lks_status refuse_capture(cudaStream_t stream)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    const cudaError_t error = cudaStreamIsCapturing(stream, &capture);
    const lks_status status = lks_cuda_check(error, "use the stream");
    if (capture != cudaStreamCaptureStatusNone || error == cudaErrorStreamCaptureImplicit)
        return LKS_REFUSE("the stream is under graph capture, which takes only GPU work on device "
                          "arrays, with wait == 0");
    return status;
}

static void leave(struct engine *engine)
{
    void *context;
    if (lks_cuda_of(engine)->pushed_context)
        lks_cuda_driver()->pop_context(&context);
}

static lks_status enter(struct engine *engine, int *device, void *stream, bool queued)
{
    struct cuda_engine *cuda = lks_cuda_of(engine);
    if (lks_cuda_is_inherited())
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE, after_fork);
    LKS_TRY(make_current(cuda, device));
    struct gpu *gpu = &cuda->gpus[*device];
    cuda->gpu = gpu;
    cuda->stream = stream;
    cuda->queued = queued;

    lks_status status = gpu->pool ? LKS_OK : open_device(gpu, *device);
    if (status == LKS_OK && !queued)
        status = refuse_capture(cuda->stream);
    if (status != LKS_OK)
        leave(engine);
    return status;
}

static lks_status wait_for_stream(struct engine *engine)
{
    return lks_cuda_check(cudaStreamSynchronize(lks_cuda_of(engine)->stream), "finish queued work");
}

static lks_status transfer(struct engine *engine, const void *from, void *to, size_t bytes)
{
    return lks_cuda_check(
        cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, lks_cuda_of(engine)->stream), "copy");
}

/* A pool keeps all that it gathered for a request that failed, which other processes may need. */
static void give_back_unused(cudaMemPool_t pool)
{
    enum cudaStreamCaptureMode mode = lks_cuda_relax();
    cudaMemPoolTrimTo(pool, 0);
    cudaThreadExchangeStreamCaptureMode(&mode);
}

static lks_status take(struct engine *engine, size_t bytes, void **scratch)
{
    struct cuda_engine *cuda = lks_cuda_of(engine);
    if (cuda->scratch_blocks == MAX_SCRATCH_BLOCKS)
        return LKS_FAIL(LKS_ERROR_MEMORY, "a call needs over %d blocks of scratch",
                        MAX_SCRATCH_BLOCKS);
    if (cuda->queued)
        LKS_TRY(lks_resident_join(engine));
    const cudaError_t error =
        cudaMallocFromPoolAsync(scratch, bytes > 0 ? bytes : 1, cuda->gpu->pool, cuda->stream);
    if (error == cudaErrorMemoryAllocation)
        give_back_unused(cuda->gpu->pool);
    LKS_TRY(lks_cuda_check_allocation(error, bytes));
    cuda->scratch[cuda->scratch_blocks++] = *scratch;
    return LKS_OK;
}

/* Only a fault of the device can fail this, and the next wait reports that. */
static void release(struct engine *engine)
{
    struct cuda_engine *cuda = lks_cuda_of(engine);
    while (cuda->scratch_blocks > 0)
        cudaFreeAsync(cuda->scratch[--cuda->scratch_blocks], cuda->stream);
    lks_resident_release(engine);
}

static lks_status allocate(struct engine *engine, size_t bytes, void **data)
{
    (void)engine;
    return lks_cuda_check_allocation(cudaMalloc(data, bytes), bytes);
}

static lks_status deallocate(struct engine *engine, void *data)
{
    (void)engine;
    const cudaError_t error = cudaFree(data);
    const lks_status status = lks_cuda_check(error, "free memory");
    if (error == cudaErrorInvalidValue)
        return LKS_REFUSE("data (%p) is not the start of an allocation", data);
    return status;
}

static void destroy(struct engine *engine)
{
    struct cuda_engine *cuda = lks_cuda_of(engine);
    for (int device = 0; device < LKS_MAX_DEVICES && !lks_cuda_is_inherited(); device++)
        if (cuda->gpus[device].pool && make_current(cuda, &(int){device}) == LKS_OK) {
            close_device(&cuda->gpus[device]);
            leave(engine);
        }
    free(cuda);
}

static const struct backend backend = {
    .on_device = true,
    .destroy = destroy,
    .take = take,
    .release = release,
    .copy = lks_cuda_copy,
    .reduce = lks_cuda_reduce,
    .reduce_axes = lks_cuda_reduce_axes,
    .reduce_segments = lks_cuda_reduce_segments,
    .reduce_nodes = lks_cuda_reduce_nodes,
    .dot = lks_cuda_dot,
    .round_partial = lks_cuda_round_partial,
    .scan = lks_cuda_scan,
    .scan_axis = lks_cuda_scan_axis,
    .scan_segments = lks_cuda_scan_segments,
    .select = lks_cuda_select,
    .gather = lks_cuda_gather,
    .histogram = lks_cuda_histogram,
    .split = lks_cuda_split,
    .sort = lks_cuda_sort,
    .top_k = lks_cuda_top_k,
    .matmul = lks_cuda_matmul,
    .kernel = lks_cuda_kernel,
    .digest = lks_cuda_digest,
    .compare = lks_cuda_compare,
    .increment = lks_cuda_increment,
    .enter = enter,
    .leave = leave,
    .wait = wait_for_stream,
    .take_fault = lks_cuda_take_fault,
    .transfer = transfer,
    .allocate = allocate,
    .deallocate = deallocate,
};

lks_status lks_cuda_create(struct engine **engine)
{
    struct cuda_engine *cuda = calloc(1, sizeof *cuda);
    if (!cuda)
        return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory for a CUDA engine");
    cuda->base = (struct engine){&backend, "cuda"};
    *engine = &cuda->base;
    return LKS_OK;
}
