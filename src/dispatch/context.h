/* What a context holds. */
#ifndef LKS_DISPATCH_CONTEXT_H
#define LKS_DISPATCH_CONTEXT_H

#include "core/backend.h"

#include <stdio.h>

enum mode { MODE_CPU, MODE_CUDA, MODE_AUTO, MODE_VERIFY, MODE_COUNT };

extern const char *const lks_mode_names[MODE_COUNT];

struct call;

/* A copy of the thread's error message. */
struct message {
    char chars[512];
};

static inline struct message lks_keep_message(void)
{
    struct message message;
    (void)snprintf(message.chars, sizeof message.chars, "%s", lks_last_error());
    return message;
}

struct lks_context {
    /* If set, lks_run hands each call to this, unchecked, and does no more than report its status.
     * Only then does a call get the context's origin, so that others pay nothing for it. */
    lks_status (*detour)(lks_context *, struct call *);

    enum mode mode;
    struct engine *cpu;
    struct engine *portable; /* only in "verify" without a GPU */
    struct engine *gpu;      /* NULL until it is needed */
    int device;              /* -1 unless the backend's name has one */
    void *stream;
    bool wait;
    int origin;
    uint64_t queued_on; /* a bit for each device that may have work that nobody has waited for */

    struct journal *journal; /* NULL without a trace */
    struct message bad_data; /* that a trace has found early, for lks_synchronize; or empty */
};

/* Replaces NULL by the thread's default context. */
lks_status lks_resolve_context(lks_context **context);

/* Gives a context the detour that its origin needs, in place of any other. */
void lks_bypass_trace(lks_context *context);

/* The pair that "verify" compares. The first one's results are delivered. */
LKS_INLINE struct engine *lks_first_verified(const lks_context *context)
{
    return context->portable ? context->cpu : context->gpu;
}

LKS_INLINE struct engine *lks_second_verified(const lks_context *context)
{
    return context->portable ? context->portable : context->cpu;
}

/* LKS_ERROR_UNAVAILABLE, with the reason, unless that GPU exists; any will do for -1. */
lks_status lks_need_device(int device);

/* Creates the GPU engine if the context has none yet. */
lks_status lks_need_gpu(lks_context *context);

/* Enters the GPU engine on the context's stream. A negative *device becomes the context's, else
 * the caller's current one. After success, the caller leaves the engine. */
lks_status lks_enter_gpu(lks_context *context, int *device, bool queued);

/* Waits for an entered GPU engine, and reports any bad data that the `queued` work met, or else the
 * other work. */
lks_status lks_finish(struct engine *gpu, bool queued);

#endif
