/* lockstep join */
#include "backends.h"
#include "command.h"
#include "message.h"
#include "npy.h"
#include "results.h"
#include "trace_ranks.h"

#include <stdlib.h>

static struct option ids_option = {
    .name = "ids-out",
    .takes = TEXT,
    .placeholder = "FILE",
    .help = "also write the ids, in their new order",
};
static struct option thread_option = {
    .name = "thread",
    .takes = INTEGER,
    .placeholder = "N",
    .help = "the thread that made the checkpoint; the default is 0",
    .most = INT_MAX,
};

/* One rank's dumps. */
struct piece {
    struct array in, ids;
};

/* A later run may have written the trace anew, and no dump. */
static bool load_piece(lks_context *context, const struct trace_file *file, const char *record,
                       struct piece *piece)
{
    const struct path in = path_of_dump(file->path.chars, file->thread, record, "in", false);
    const struct path ids = path_of_dump(file->path.chars, file->thread, record, "ids", false);
    uint64_t found, logged = 0;
    if (!npy_load(in.chars, &piece->in) || !npy_load(ids.chars, &piece->ids) ||
        !succeeded(lks_digest(context, piece->in.view, piece->ids.view, LKS_SCALAR(&found))))
        return false;
    const struct field *field = line_find(&file->record.call, ARRAY_MARK, "in");
    if (field)
        (void)field_digest(field, &logged);
    return found == logged || FAIL("%s is from another run than %s: repeat that with "
                                   "LOCKSTEP_DUMP=%s",
                                   in.chars, file->path.chars, record);
}

static bool concatenate(lks_context *context, const struct piece *pieces, int ranks,
                        struct array *values, struct array *ids)
{
    const struct dtype *dtype = pieces->in.dtype;
    int64_t count = 0;
    for (const struct piece *piece = pieces; piece < pieces + ranks; piece++) {
        dtype = piece->in.count > 0 ? piece->in.dtype : dtype;
        count += piece->in.count;
    }
    if (!array_create_vector(values, dtype, count) ||
        !array_create_vector(ids, dtype_of(LKS_I64), count))
        return false;

    int64_t *all_ids = ids->view.data, first = 0;
    for (const struct piece *piece = pieces; piece < pieces + ranks; piece++) {
        const int64_t size = piece->in.count;
        if (size > 0 && !succeeded(lks_copy(context, piece->in.view,
                                            lks_slice(values->view, 0, first, first + size, 1))))
            return false;
        for (int64_t i = 0; i < size; i++)
            all_ids[first++] = piece->ids.dtype->kind == SIGNED
                                   ? array_signed_at(&piece->ids, i)
                                   : (int64_t)array_unsigned_at(&piece->ids, i);
    }
    return true;
}

static void note_repeats(const struct array *ids)
{
    const int64_t *sorted = ids->view.data;
    for (int64_t i = 1; i < ids->count; i++)
        if (sorted[i] == sorted[i - 1]) {
            report("note: some ids occur more than once; the lowest is %" PRId64, sorted[i]);
            return;
        }
}

static bool join_pieces(lks_context *context, const struct piece *pieces, int ranks)
{
    struct result results[MAX_RESULTS] = {{.path = output_option.text}, {.path = ids_option.text}};
    struct array *values = &results[0].array, ids = {0};
    bool ok =
        concatenate(context, pieces, ranks, values, &ids) &&
        succeeded(lks_sort(context, LKS_ASCENDING, ids.view, values->view, ids.view, values->view));
    if (ok)
        note_repeats(&ids);
    if (ids_option.given)
        results[1].array = ids;
    ok = ok && deliver(results);
    array_free(values);
    array_free(&ids);
    return ok;
}

static bool join_trace(lks_context *context, const struct trace *trace, const char *record)
{
    struct piece *pieces = calloc((size_t)trace->ranks, sizeof *pieces);
    if (!pieces)
        return FAIL("not enough memory for %d ranks", trace->ranks);
    bool ok = true;
    for (int rank = 0; ok && rank < trace->ranks; rank++)
        ok = trace_file_find_checkpoint(&trace->files[rank], (int)thread_option.integer, record) &&
             load_piece(context, &trace->files[rank], record, &pieces[rank]);
    ok = ok && join_pieces(context, pieces, trace->ranks);
    for (int rank = 0; rank < trace->ranks; rank++) {
        array_free(&pieces[rank].in);
        array_free(&pieces[rank].ids);
    }
    free(pieces);
    return ok;
}

static int join(const char *const *operands)
{
    lks_context *context;
    const int code = open_chosen_backend(&context);
    if (code != EXIT_SUCCESS)
        return code;
    struct trace trace;
    const bool ok = trace_open(&trace, operands[0]) && join_trace(context, &trace, operands[1]);
    trace_close(&trace);
    lks_context_destroy(context);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command join_command = {
    .name = "join",
    .operands = "TRACE RECORD",
    .files = 2,
    .summary = "Put the ranks' dumps of a checkpoint together",
    .details = "RECORD is a checkpoint with ids, as LOCKSTEP_DUMP named it: global3, say. The\n"
               "result is a vector of the elements of all ranks, in rising order of their ids.",
    .options = OPTIONS(&output_option, &ids_option, &thread_option),
    .run = join,
    .untraced = true,
};
