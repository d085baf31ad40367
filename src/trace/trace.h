/* Logs a call as one record: a line before it runs, and a line after. */
#ifndef LKS_TRACE_TRACE_H
#define LKS_TRACE_TRACE_H

#include "dispatch/call.h"
#include "dispatch/context.h"

/* How a record relates to those of the other ranks. */
enum trace_scope {
    TRACE_LOCAL,      /* the outputs are this rank's own */
    TRACE_REPLICATED, /* every rank gets the same outputs, whatever their number */
    TRACE_SUMMED,     /* the second operand holds ids, under which the digests add up over ranks */
};

/* What lks_trace_begin leaves for lks_trace_end. */
struct trace_record {
    struct strand *strand; /* the thread's, or NULL if the record could not be started */
    enum trace_scope scope;
    const char *blind; /* why the operands cannot be looked at, or NULL */
    bool queued;       /* whether the call, untraced, would return without waiting */
    bool dumped;
    struct span spans[MAX_OPERANDS];
};

/* Gives a new context the trace that the environment asks for, if any. */
lks_status lks_trace_attach(lks_context *context);

LKS_INLINE bool lks_is_tracing(const lks_context *context)
{
    return context->journal != NULL;
}

/* These two come as a pair, whatever the first returns, and only if lks_is_tracing. `checked` is
 * the status of lks_check_call. Both may wait for the stream and release the engines' scratch. They
 * leave `detour` and errno alone, and the thread's message unless they fail by themselves.
 *
 * Returns `checked` if that is a failure, else whether the trace could be written. Unless this is
 * LKS_OK, the call must not write its outputs. */
lks_status lks_trace_begin(lks_context *context, struct call *call, lks_status checked,
                           enum trace_scope scope, struct trace_record *record);

/* Returns `status` if that is a failure, else whether the trace could be written. */
lks_status lks_trace_end(lks_context *context, struct call *call, struct trace_record *record,
                         lks_status status);

#endif
