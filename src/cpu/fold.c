/* Plans a fold: which way its vectors run, and the shape of its bundles and buffers. */
#include "cpu/fold.h"

#include "core/layout.h"
#include "cpu/memory.h"

enum {
    BUFFER_BYTES = 8 << 10,
    STRIP_BYTES = 2 << 10,    /* of a row of a bundle of columns, at most */
    NARROW_STRIP_BYTES = 512, /* it is not made narrower than this for the sake of threads */
    MOST_PARTIALS = 64,       /* in a bundle */
    MOST_ROWS = 512,
    SHORT_ROW = 16,          /* shorter ones are turned into columns */
    SMALL_SPAN = 512,        /* with fewer elements, it does not repay a bundle of its own */
    SCRATCH_BYTES = 3 << 20, /* for all workspaces, with 1/256 of the input */
};

struct lines lks_rows(const void *data, lks_type type, int64_t count, int64_t stride,
                      int64_t length)
{
    struct lines rows = {lks_vector(data, type, count), lks_vector(data, type, length)};
    rows.across.stride[0] = stride;
    return rows;
}

/* Of the values that a kernel computes with. */
static int64_t working_width(const struct fold *fold)
{
    return lks_is_arithmetic(fold->op) ? lks_width(fold->out_type) : lks_width(fold->in_type);
}

static int64_t round_up(int64_t n, int64_t unit)
{
    return lks_divide_up(n, unit) * unit;
}

static bool suits_columns(const struct fold *fold)
{
    if (fold->count == 1 || fold->length == 0)
        return false;
    const bool is_short = fold->length < lks_max(SHORT_ROW, CACHE_LINE / working_width(fold));
    return lks_lie_side_by_side(&fold->in->across, &fold->in->along) ||
           (is_short && fold->count > fold->length);
}

/* Columns take the widest vectors that they fill. */
static void choose_kernels(struct fold *fold, const struct kernels *table)
{
    for (;; table = table->narrower) {
        fold->reduce = lks_reduce_kernels(table, fold->op, fold->in_type, fold->out_type);
        fold->lanes = fold->by_columns ? fold->reduce->lanes : 1;
        if (fold->lanes <= fold->bundle_lines || !table->narrower)
            break;
    }
    fold->table = table;
    if (fold->scans)
        fold->scan = lks_scan_kernels(table, fold->op, fold->in_type, fold->out_type);
}

static void plan_buffers(const struct cpu_engine *cpu, struct fold *fold)
{
    choose_kernels(fold, cpu->kernels);
    const int64_t width = working_width(fold), lines = lks_max(fold->bundle_lines, fold->lanes);
    const int64_t granule = lks_granule_of(fold);
    const int64_t fits = BUFFER_BYTES / width / lines;
    const bool whole = fold->length <= lks_max(fits, fold->by_columns ? SHORT_ROW : 0) ||
                       (!fold->by_columns && lines > 1);
    fold->packed_length = whole ? fold->length : lks_max(fits - fits % granule, granule);

    const int64_t result = lks_result_size(fold->op) * lks_width(fold->out_type);
    const int64_t subtotal = lks_is_exact(fold->op)      ? LKS_PARTIAL_WORDS * 8
                             : lks_is_locating(fold->op) ? 8 + width
                             : lks_is_counting(fold->op) ? 8
                                                         : width;
    const int64_t levels = 1 + lks_bit_length((uint64_t)fold->length | COLUMN_GRANULE);
    fold->buffer_bytes = lks_whole_lines(lines * lks_max(fold->packed_length * width, result));
    fold->subtotal_bytes = round_up(lines * subtotal, 8);
    fold->state_bytes =
        lks_whole_lines(fold->reduce->finish ? fold->subtotal_bytes
                        : fold->by_columns   ? 2 * levels * lks_column_pitch(lines * width)
                                             : ROW_STATE_BYTES);
    fold->stream = fold->scans && !fold->by_columns &&
                   fold->out->across.data != fold->in->across.data &&
                   fold->size >= STREAM_BYTES / width;
}

void lks_plan_segments(const struct cpu_engine *cpu, struct fold *fold)
{
    fold->span = fold->bundles = fold->count;
    fold->bundle_lines = 1;
    fold->total_length = fold->size = fold->length;
    plan_buffers(cpu, fold);
}

/* The most lines that a bundle should have. */
static int64_t most_lines(const struct fold *fold)
{
    const int64_t width = working_width(fold);
    const int64_t fits = BUFFER_BYTES / width / lks_max(fold->length, 1);
    int64_t most = lks_max(1, lks_min(fits, MOST_ROWS));
    if (fold->by_columns) {
        const bool transposed = lks_last_step(&fold->in->across) != 1 && fold->length < SHORT_ROW;
        most = transposed ? lks_min(fits, STRIP_BYTES / width) : STRIP_BYTES / width;
    }
    return lks_is_exact(fold->op) ? lks_min(most, MOST_PARTIALS) : most;
}

void lks_plan_fold(const struct cpu_engine *cpu, struct fold *fold, int parts)
{
    const lks_array *across = &fold->in->across;
    const int64_t run = across->shape[across->rank - 1], width = working_width(fold);
    fold->by_columns = suits_columns(fold);
    fold->span = run * fold->length >= SMALL_SPAN ? run : fold->count;

    const int64_t spans = fold->count / fold->span;
    int64_t per_span = lks_divide_up(fold->span, most_lines(fold));
    /* Threads that share a scan's lines read them twice, so each is better off with its own. */
    if (fold->scans && fold->by_columns && spans * per_span % parts != 0)
        per_span =
            lks_max(per_span, lks_min(round_up(per_span, parts),
                                      lks_divide_up(fold->span * width, NARROW_STRIP_BYTES)));
    const int64_t unit = fold->by_columns ? CACHE_LINE / width : 1;
    fold->bundle_lines = lks_min(round_up(lks_divide_up(fold->span, per_span), unit), fold->span);
    fold->bundles = spans * lks_divide_up(fold->span, fold->bundle_lines);
    fold->total_length = fold->bundles * fold->length;
    fold->size = fold->count * fold->length;
    plan_buffers(cpu, fold);
}

struct patch lks_bundle(const struct fold *fold, int64_t index)
{
    const int64_t per_span = lks_divide_up(fold->span, fold->bundle_lines);
    const int64_t first = index % per_span * fold->bundle_lines;
    return (struct patch){index / per_span * fold->span + first,
                          lks_min(fold->bundle_lines, fold->span - first), fold->first,
                          fold->length};
}

int64_t lks_fold_grain(const struct fold *fold)
{
    return (fold->scans ? SCAN_CHUNK_BYTES : REDUCE_GRAIN_BYTES) / working_width(fold);
}

lks_status lks_take_workspaces(struct cpu_engine *cpu, const struct fold *fold, int parts,
                               int64_t extra, struct workspaces *workspaces)
{
    const int64_t bytes = lks_whole_lines(lks_workspace_bytes(fold) + extra);
    const int64_t bound = SCRATCH_BYTES + fold->size / 256 * lks_width(fold->in->across.type);
    parts = (int)lks_max(1, lks_min(parts, bound / bytes));
    void *memory = NULL;
    LKS_TRY(lks_scratch_take(&cpu->scratch, (size_t)(parts * bytes), &memory));
    *workspaces = (struct workspaces){memory, bytes, parts};
    return LKS_OK;
}
