/* Only calls that are ordered behind all earlier users get the resident workspace. Others, and
 * those under capture, take theirs from the pool and clear it. */
#include "cuda/engine.h"

enum {
    COUNTER_BYTES = 256, /* cache lines of its own */
    REPORT_BYTES = 256,
    TAGGED_BYTES = 640 << 10,
    PLAIN_BYTES = 384 << 10,
};

static struct arena arena_at(void *memory, size_t tagged_bytes, size_t plain_bytes)
{
    char *tagged = (char *)memory + COUNTER_BYTES;
    return (struct arena){
        {memory, (uint64_t *)tagged, tagged + tagged_bytes, 0}, tagged_bytes, plain_bytes};
}

static lks_status clear(void *memory, size_t bytes, cudaStream_t stream)
{
    return lks_cuda_check(cudaMemsetAsync(memory, 0, bytes, stream), "clear memory");
}

static lks_status clear_now(void *memory, size_t bytes, cudaStream_t stream)
{
    LKS_TRY(clear(memory, bytes, stream));
    return lks_cuda_check(cudaStreamSynchronize(stream), "clear memory");
}

lks_status lks_resident_open(struct resident *resident, cudaMemPool_t pool)
{
    const size_t bytes = 2 * REPORT_BYTES + COUNTER_BYTES + TAGGED_BYTES + PLAIN_BYTES;
    LKS_TRY(lks_cuda_check(cudaStreamCreateWithFlags(&resident->own_stream, cudaStreamNonBlocking),
                           "create a stream"));
    LKS_TRY(lks_cuda_check(cudaEventCreateWithFlags(&resident->last_use, cudaEventDisableTiming),
                           "create an event"));
    LKS_TRY(lks_cuda_check_allocation(
        cudaMallocFromPoolAsync(&resident->memory, bytes, pool, resident->own_stream), bytes));
    char *next = resident->memory;
    for (int report = WAITED_REPORT; report <= QUEUED_REPORT; report++, next += REPORT_BYTES)
        resident->reports[report] = (struct data_fault *)next;
    resident->arena = arena_at(next, TAGGED_BYTES, PLAIN_BYTES);
    return clear_now(resident->memory, bytes - PLAIN_BYTES, resident->own_stream);
}

/* The captured report stays, since a graph that writes it may outlive the context. */
void lks_resident_close(struct resident *resident)
{
    if (resident->memory) {
        cudaStreamWaitEvent(resident->own_stream, resident->last_use, 0);
        cudaFreeAsync(resident->memory, resident->own_stream);
        cudaStreamSynchronize(resident->own_stream);
    }
    if (resident->last_use)
        cudaEventDestroy(resident->last_use);
    if (resident->own_stream)
        cudaStreamDestroy(resident->own_stream);
    *resident = (struct resident){0};
}

/* Only a fault of the device can fail this, and the next wait reports that. */
void lks_resident_release(struct engine *engine)
{
    struct cuda_engine *cuda = lks_cuda_of(engine);
    struct resident *resident = &cuda->gpu->resident;
    if (resident->in_use && cuda->queued)
        cudaEventRecord(resident->last_use, cuda->stream);
    resident->in_use = false;
    cuda->borrowed = (struct arena){0};
}

lks_status lks_resident_join(struct engine *engine)
{
    struct cuda_engine *cuda = lks_cuda_of(engine);
    struct resident *resident = &cuda->gpu->resident;
    if (resident->in_use)
        return LKS_OK;
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (cuda->queued)
        LKS_TRY(lks_cuda_check(cudaStreamIsCapturing(cuda->stream, &capture), "use the stream"));
    if (capture != cudaStreamCaptureStatusNone)
        return LKS_OK;

    unsigned long long id;
    LKS_TRY(lks_cuda_check(cudaStreamGetId(cuda->stream, &id), "use the stream"));
    if (id != resident->stream_id || resident->contended) {
        enum cudaStreamCaptureMode mode = lks_cuda_relax();
        if (id != resident->stream_id)
            cudaStreamWaitEvent(resident->own_stream, resident->last_use, 0);
        resident->contended = cudaStreamQuery(resident->own_stream) != cudaSuccess;
        cudaThreadExchangeStreamCaptureMode(&mode);
    }
    resident->stream_id = id;
    resident->in_use = true;
    return LKS_OK;
}

static bool holds(const struct arena *arena, size_t tagged_bytes, size_t plain_bytes)
{
    return arena->latest.counter && tagged_bytes <= arena->tagged_bytes &&
           plain_bytes <= arena->plain_bytes;
}

lks_status lks_cuda_workspace(struct engine *engine, size_t tagged_bytes, size_t plain_bytes,
                              struct workspace *workspace)
{
    struct cuda_engine *cuda = lks_cuda_of(engine);
    struct resident *resident = &cuda->gpu->resident;
    struct arena *arena = &resident->arena;
    LKS_TRY(lks_resident_join(engine));
    if (!resident->in_use || resident->contended || !holds(arena, tagged_bytes, plain_bytes))
        arena = &cuda->borrowed;
    if (!holds(arena, tagged_bytes, plain_bytes)) {
        void *memory;
        LKS_TRY(engine->backend->take(engine, COUNTER_BYTES + tagged_bytes + plain_bytes, &memory));
        *arena = arena_at(memory, tagged_bytes, plain_bytes);
        arena->latest.tag = UINT32_MAX;
    }
    if (arena->latest.tag == UINT32_MAX) {
        LKS_TRY(clear(arena->latest.counter, COUNTER_BYTES + arena->tagged_bytes, cuda->stream));
        arena->latest.tag = 0;
    }
    arena->latest.tag++;
    *workspace = arena->latest;
    return LKS_OK;
}

static lks_status make_captured_report(struct resident *resident)
{
    void *memory;
    LKS_TRY(lks_cuda_check_allocation(cudaMalloc(&memory, REPORT_BYTES), REPORT_BYTES));
    resident->reports[CAPTURED_REPORT] = memory;
    return clear_now(memory, REPORT_BYTES, resident->own_stream);
}

lks_status lks_cuda_report(struct engine *engine, struct data_fault **report)
{
    struct cuda_engine *cuda = lks_cuda_of(engine);
    struct resident *resident = &cuda->gpu->resident;
    LKS_TRY(lks_resident_join(engine));
    const enum report which = !resident->in_use ? CAPTURED_REPORT
                              : cuda->queued    ? QUEUED_REPORT
                                                : WAITED_REPORT;
    if (!resident->reports[which]) {
        enum cudaStreamCaptureMode mode = lks_cuda_relax();
        const lks_status status = make_captured_report(resident);
        cudaThreadExchangeStreamCaptureMode(&mode);
        LKS_TRY(status);
    }
    resident->armed[which] = true;
    *report = resident->reports[which];
    return LKS_OK;
}

/* Once the stream is idle: a graph may be replayed at any time, and work that was queued on another
 * stream may be running. */
static bool may_yet_be_written(const struct cuda_engine *cuda, enum report which)
{
    const struct resident *resident = &cuda->gpu->resident;
    unsigned long long id;
    if (which != QUEUED_REPORT)
        return which == CAPTURED_REPORT;
    return resident->contended || cudaStreamGetId(cuda->stream, &id) != cudaSuccess ||
           id != resident->stream_id;
}

/* Both start with their kind, and no kind of one is that of the other. */
union finding {
    struct data_fault fault;
    struct lks_stray stray;
};

/* Empties a report into *first, unless that holds a fault already. */
static lks_status collect(struct cuda_engine *cuda, enum report which, union finding *first)
{
    struct resident *resident = &cuda->gpu->resident;
    if (!resident->armed[which])
        return LKS_OK;
    resident->armed[which] = may_yet_be_written(cuda, which);

    union finding found;
    const struct backend *backend = cuda->base.backend;
    LKS_TRY(backend->transfer(&cuda->base, resident->reports[which], &found, sizeof found));
    LKS_TRY(backend->wait(&cuda->base));
    if (found.fault.kind == NO_FAULT)
        return LKS_OK;
    if (first->fault.kind == NO_FAULT)
        *first = found;
    return clear_now(resident->reports[which], sizeof found, cuda->stream);
}

lks_status lks_cuda_take_fault(struct engine *engine, bool queued)
{
    union finding first = {.fault.kind = NO_FAULT};
    LKS_TRY(collect(lks_cuda_of(engine), queued ? QUEUED_REPORT : WAITED_REPORT, &first));
    if (queued)
        LKS_TRY(collect(lks_cuda_of(engine), CAPTURED_REPORT, &first));
    return first.stray.kind >= LKS_STRAY_SUBSCRIPT ? lks_report_stray(&first.stray)
                                                   : lks_report_fault(&first.fault);
}
