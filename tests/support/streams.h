/* Streams, graphs and pools, for the tests of a build with CUDA. */
#ifndef TESTS_STREAMS_H
#define TESTS_STREAMS_H

#include "inputs.h"

#include "cuda/engine.h"

#define ASSERT_CUDA(call) assert_cuda(call, #call)
void assert_cuda(cudaError_t error, const char *call);

/* It does not wait for the legacy stream, nor that for it, so work on the wrong one shows. */
extern cudaStream_t stream;

/* Skips the test if there is no GPU. */
lks_context *context_on_own_stream(const char *backend, int wait);

struct trial solved_on_device(struct trial trial, lks_context *context, enum layout layout);

/* The first holds up the stream until the second is called, or for five seconds. The second tells
 * whether it came in time. */
void close_gate(void);
bool open_gate(void);

/* Holds up the stream for a moment. */
void dawdle_on_stream(void);

cudaGraphExec_t end_capture(void);

/* What a context knows of the current device, which this opens. */
struct gpu *gpu_of(lks_context *context);

/* A figure of the pool that the context takes its scratch from, on the device that it used last. */
uint64_t pool_bytes(const lks_context *context, enum cudaMemPoolAttr attribute);

#endif
