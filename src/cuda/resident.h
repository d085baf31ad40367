/* What an engine keeps on a device between calls: a workspace, which spares a small call an
 * allocation and a memset, and the reports in which kernels leave bad data. */
#ifndef LKS_CUDA_RESIDENT_H
#define LKS_CUDA_RESIDENT_H

#include "core/backend.h"

#include <cuda_runtime_api.h>

/* Scratch for one launch, or for a few that follow each other. Nobody clears it in between. */
struct workspace {
    unsigned *counter; /* 0, and the kernel leaves it so */
    uint64_t *tagged;  /* words whose upper half is below `tag`; the kernel may raise it to `tag` */
    void *plain;
    uint32_t tag;
};

/* Memory that workspaces are handed out from. */
struct arena {
    struct workspace latest;
    size_t tagged_bytes, plain_bytes;
};

enum report { WAITED_REPORT, QUEUED_REPORT, CAPTURED_REPORT, REPORT_COUNT };

struct resident {
    void *memory;
    struct arena arena;
    struct data_fault *reports[REPORT_COUNT];
    bool armed[REPORT_COUNT]; /* a kernel may have written it */

    /* A caller's stream may be gone by the next call, so an event stands for the work on it. */
    unsigned long long stream_id; /* of the latest call that has joined */
    cudaEvent_t last_use;         /* on that stream */
    cudaStream_t own_stream;      /* waits for the uses on all earlier ones */
    bool contended;               /* those may not be over */
    bool in_use;                  /* by the call in progress */
};

LKS_BEGIN_C

/* These two need the capture mode to be relaxed. Closing waits for the calls that it knows of. */
lks_status lks_resident_open(struct resident *resident, cudaMemPool_t pool);
void lks_resident_close(struct resident *resident);

/* Makes the call known, unless it is being captured. Only then may it use the resident memory. */
lks_status lks_resident_join(struct engine *engine);

/* Ends a call, after all of its work is queued. */
void lks_resident_release(struct engine *engine);

/* `tagged_bytes` is a multiple of 16. */
lks_status lks_cuda_workspace(struct engine *engine, size_t tagged_bytes, size_t plain_bytes,
                              struct workspace *workspace);

/* Where the call in progress reports bad data. */
lks_status lks_cuda_report(struct engine *engine, struct data_fault **report);

lks_status lks_cuda_take_fault(struct engine *engine, bool queued);

LKS_END_C

#endif
