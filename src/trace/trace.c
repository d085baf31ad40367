#include "trace/trace.h"

#include "core/system.h"
#include "dispatch/check.h"
#include "dispatch/route.h"
#include "trace/dump.h"
#include "trace/fields.h"
#include "trace/format.h"
#include "trace/journal.h"
#include "trace/pieces.h"

#include <errno.h>

/* A record in the making, between one of the two public steps and its return. */
struct entry {
    /* The caller's engines and stream, for calls of our own. They leave no record, run once where
     * the data lies, and wait. */
    lks_context quiet;
    struct call *call;
    struct trace_record *record;
    struct text line;
};

static lks_context quiet_twin(const lks_context *context)
{
    lks_context twin = *context;
    twin.detour = NULL;
    twin.mode = MODE_AUTO;
    twin.wait = true;
    return twin;
}

static lks_status walk_route(lks_context *context, struct call *call, bool *queued)
{
    struct route route;
    LKS_TRY(lks_open_route(context, call, &route));
    *queued |= route.queued;
    return lks_close_route(&route, LKS_OK);
}

/* Takes the call's own route with no work, and so waits for just what the call would come after.
 * Returns why the operands cannot be looked at, or NULL. */
static const char *catch_up(lks_context *context, struct call *call, bool *queued)
{
    lks_status status = walk_route(context, call, queued);
    if (status == LKS_OK && *queued) {
        lks_context waiting = *context;
        waiting.wait = true;
        status = walk_route(&waiting, call, queued);
    }
    /* A graph capture refuses whatever would wait. */
    return status == LKS_OK ? NULL : status == LKS_ERROR_ARGUMENT ? TRACE_CAPTURED : TRACE_FAILED;
}

static void survey(lks_context *context, struct call *call, struct trace_record *record)
{
    for (int i = 0; i < call->count; i++)
        record->spans[i] = (struct span){0, call->operands[i].size};
    if (!lks_has_work(call))
        return;
    record->blind = catch_up(context, call, &record->queued);
    lks_context quiet = quiet_twin(context);
    if (!record->blind && call->primitive->confine &&
        call->primitive->confine(&quiet, call, record->spans) != LKS_OK)
        record->blind = TRACE_FAILED;
}

/* A digest that cannot be had, say for want of memory, is no reason for the call to fail. */
static void put_digest(struct entry *entry, int i)
{
    const struct trace_record *record = entry->record;
    const struct operand *operands = entry->call->operands;
    const struct operand *ids = record->scope == TRACE_SUMMED ? &operands[1] : NULL;
    const char *why_none = operands[i].use & SPARSE ? TRACE_SPARSE : record->blind;
    uint64_t digest;
    if (!why_none &&
        lks_digest_span(&entry->quiet, &operands[i], ids, record->spans[i], &digest) == LKS_OK)
        lks_put(&entry->line, ":%016" PRIx64, digest);
    else
        lks_put(&entry->line, ":%s", why_none ? why_none : TRACE_FAILED);
}

/* `side` is READ before the call, and WRITE after. The first line names even the operands that are
 * not read, since their types and shapes are arguments too. */
static lks_status put_operands(struct entry *entry, enum use side)
{
    const struct trace_record *record = entry->record;
    for (int i = 0; i < entry->call->count; i++) {
        const struct operand *operand = &entry->call->operands[i];
        const bool used = operand->use & side && lks_has_work(entry->call);
        if (!lks_is_given(operand) || (side == WRITE && !used))
            continue;
        const lks_array part = used ? lks_shape_of_span(operand, record->spans[i]) : *operand->view;
        lks_note_array(&entry->line, operand->name, &part);
        if (used)
            put_digest(entry, i);
        if (record->dumped && (operand->size == 0 || (used && !record->blind)))
            LKS_TRY(lks_dump(&entry->quiet, record->strand, operand, record->spans[i],
                             side == WRITE && operand->use & READ));
    }
    return LKS_OK;
}

static void put_start(struct text *line, const char *kind, const struct strand *strand,
                      const char *word)
{
    lks_put(line, "%s %" PRId64 " %s", kind, strand->records, word);
    if (strand->thread > 0)
        lks_put(line, " thread=%d", strand->thread);
}

/* A dump that fails still leaves its line. */
static lks_status put_rest(struct entry *entry, enum use side, bool has_operands)
{
    const lks_status dumped = has_operands ? put_operands(entry, side) : LKS_OK;
    const lks_status written = lks_journal_write(entry->quiet.journal, &entry->line);
    free(entry->line.chars);
    return written != LKS_OK ? written : dumped;
}

static lks_status begin(lks_context *context, struct call *call, bool valid,
                        struct trace_record *record)
{
    LKS_TRY(lks_journal_strand(context->journal, &record->strand));
    struct strand *strand = record->strand;
    const bool global = record->scope != TRACE_LOCAL;
    strand->records++;
    strand->globals += global;
    record->dumped = strand->chosen.global ? global && strand->globals == strand->chosen.number
                                           : strand->records == strand->chosen.number;
    if (valid)
        survey(context, call, record);

    struct entry entry = {quiet_twin(context), call, record, {0}};
    put_start(&entry.line, "call", strand, call->primitive->name);
    if (global)
        lks_put(&entry.line, " global=%" PRId64 " scope=%s", strand->globals,
                record->scope == TRACE_SUMMED ? "summed" : "replicated");
    if (call->primitive->note)
        call->primitive->note(call, &entry.line);
    return put_rest(&entry, READ, valid);
}

/* A switch, so that the compiler points out a new status. */
static const char *name_of(lks_status status)
{
    switch (status) {
    case LKS_OK: break;
    case LKS_ERROR_ARGUMENT: return "ARGUMENT";
    case LKS_ERROR_DATA: return "DATA";
    case LKS_ERROR_UNAVAILABLE: return "UNAVAILABLE";
    case LKS_ERROR_MEMORY: return "MEMORY";
    case LKS_ERROR_DEVICE: return "DEVICE";
    case LKS_ERROR_COMPILE: return "COMPILE";
    case LKS_ERROR_MISMATCH: return "MISMATCH";
    case LKS_ERROR_MPI: return "MPI";
    }
    return "OK";
}

static lks_status end(lks_context *context, struct call *call, struct trace_record *record,
                      lks_status status)
{
    if (!record->strand)
        return LKS_OK;
    struct entry entry = {quiet_twin(context), call, record, {0}};
    put_start(&entry.line, "done", record->strand, name_of(status));
    return put_rest(&entry, WRITE, status == LKS_OK);
}

/* What the caller would see if we had not been here. */
struct footing {
    int error_number;
    struct message message;
};

static struct footing remember(void)
{
    return (struct footing){errno, lks_keep_message()};
}

/* The call's own failure counts for more than that of the trace. */
static lks_status restore(const struct footing *footing, lks_status of_call, lks_status of_trace)
{
    const bool trace_speaks = of_call == LKS_OK && of_trace != LKS_OK;
    if (!trace_speaks)
        lks_set_error("%s", footing->message.chars);
    errno = footing->error_number;
    return trace_speaks ? of_trace : of_call;
}

lks_status lks_trace_begin(lks_context *context, struct call *call, lks_status checked,
                           enum trace_scope scope, struct trace_record *record)
{
    const struct footing footing = remember();
    *record = (struct trace_record){.scope = scope};
    return restore(&footing, checked, begin(context, call, checked == LKS_OK, record));
}

lks_status lks_trace_end(lks_context *context, struct call *call, struct trace_record *record,
                         lks_status status)
{
    const struct footing footing = remember();
    return restore(&footing, status, end(context, call, record, status));
}

/* A call that would be queued is waited for, so that its record tells of bad data as a CPU's does.
 * The program still learns of that from lks_synchronize. */
static lks_status run_in_place_of_queuing(lks_context *context, struct call *call,
                                          struct trace_record *record)
{
    const struct footing footing = remember();
    context->wait = true;
    const lks_status status = lks_run_checked(context, call);
    context->wait = false;
    if (status != LKS_ERROR_DATA)
        return lks_trace_end(context, call, record, status);
    if (!context->bad_data.chars[0])
        context->bad_data = lks_keep_message();
    return restore(&footing, LKS_OK, end(context, call, record, status));
}

static lks_status run_traced(lks_context *context, struct call *call)
{
    struct trace_record record;
    lks_status status = lks_trace_begin(context, call, lks_check_call(call), TRACE_LOCAL, &record);
    if (status == LKS_OK && record.queued && !record.blind)
        return run_in_place_of_queuing(context, call, &record);
    if (status == LKS_OK)
        status = lks_run_checked(context, call);
    return lks_trace_end(context, call, &record, status);
}

lks_status lks_trace_attach(lks_context *context)
{
    const char *name = lks_setting("LOCKSTEP_TRACE");
    if (!name)
        return lks_setting("LOCKSTEP_DUMP")
                   ? LKS_REFUSE("LOCKSTEP_DUMP is set, and needs LOCKSTEP_TRACE too")
                   : LKS_OK;
    const struct footing footing = remember();
    context->detour = run_traced;
    return restore(&footing, LKS_OK, lks_journal_find(name, &context->journal));
}
