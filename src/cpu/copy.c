/* Copies between any two layouts.
 *
 * The two views are cut into common axes, whose order is then free. The output's densest axis
 * gives the columns of a tile and the input's its rows, so a transpose uses every cache line that
 * it touches. Shapes with no common axes, such as strided 2 x 3 and 3 x 2, go run by run. */
#include "core/layout.h"
#include "cpu/engine.h"
#include "cpu/plane.h"

#include <stdlib.h>

enum {
    GRAIN_BYTES = 256 << 10,
    TILE_BYTES = 16 << 10,
    TRANSPOSED_COLUMNS = 32, /* few enough that the input's lines stay cached for the next row */
};

struct copy_job {
    lks_array in, out;
    int64_t width;
    int rank;
    struct axis axes[2 * LKS_MAX_RANK]; /* columns, rows, then the others */
    int64_t tile_columns, tile_rows, tiles;
};

/* The offsets count elements. */
static void copy_tile(const struct copy_job *job, int64_t out_offset, int64_t in_offset,
                      struct axis rows, struct axis columns)
{
    lks_copy_plane((char *)job->out.data + out_offset * job->width,
                   (const char *)job->in.data + in_offset * job->width, rows, columns, job->width);
}

static bool is_transposed(struct axis rows, struct axis columns)
{
    return rows.in_stride != 0 && llabs(rows.in_stride) < llabs(columns.in_stride);
}

/* A tile's extent along an axis. */
static int64_t step_along(const struct copy_job *job, int axis)
{
    return axis == 0 ? job->tile_columns : axis == 1 ? job->tile_rows : 1;
}

static void copy_tiles(void *data, int part, int parts)
{
    const struct copy_job *job = data;
    const struct range share = lks_share(job->tiles, part, parts);
    for (int64_t tile = share.begin; tile < share.end; tile++) {
        struct axis sides[2] = {job->axes[0], job->axes[1]};
        int64_t rest = tile, in = 0, out = 0;
        for (int i = 0; i < job->rank; i++) {
            const struct axis *axis = &job->axes[i];
            const int64_t step = step_along(job, i);
            const int64_t steps = lks_divide_up(axis->extent, step), index = rest % steps * step;
            rest /= steps;
            in += index * axis->in_stride;
            out += index * axis->out_stride;
            if (i < 2)
                sides[i].extent = lks_min(step, axis->extent - index);
        }
        copy_tile(job, out, in, sides[1], sides[0]);
    }
}

static void copy_runs(void *data, int part, int parts)
{
    const struct copy_job *job = data;
    const lks_array *in = &job->in, *out = &job->out;
    const int64_t in_row = in->shape[in->rank - 1], out_row = out->shape[out->rank - 1];
    struct axis run = {0, in->stride[in->rank - 1], out->stride[out->rank - 1]};
    const struct range share = lks_share(lks_size(in), part, parts);
    for (int64_t i = share.begin; i < share.end; i += run.extent) {
        run.extent = lks_min(share.end - i, lks_min(in_row - i % in_row, out_row - i % out_row));
        copy_tile(job, lks_offset_of(out, i), lks_offset_of(in, i), (struct axis){1, 0, 0}, run);
    }
}

/* Takes `extent` entries off the last axis of a view, as an axis of their own. */
static void peel(lks_array *view, int64_t extent)
{
    const int last = view->rank - 1;
    view->shape[last] /= extent;
    if (view->shape[last] == 1)
        view->rank--;
    else
        view->stride[last] *= extent;
}

static bool find_common_axes(struct copy_job *job)
{
    lks_array in = job->in, out = job->out;
    while (in.rank > 0) {
        const int64_t in_extent = in.shape[in.rank - 1], out_extent = out.shape[out.rank - 1];
        const int64_t extent = lks_min(in_extent, out_extent);
        if (lks_max(in_extent, out_extent) % extent != 0)
            return false;
        job->axes[job->rank++] =
            (struct axis){extent, in.stride[in.rank - 1], out.stride[out.rank - 1]};
        peel(&in, extent);
        peel(&out, extent);
    }
    return true;
}

/* Moves to `place` the axis from there on that has the smallest stride in the output or input. */
static void bring_densest(struct copy_job *job, int place, bool in_output)
{
    for (int i = place + 1; i < job->rank; i++) {
        const struct axis best = job->axes[place], other = job->axes[i];
        if (in_output ? llabs(other.out_stride) < llabs(best.out_stride)
                      : llabs(other.in_stride) < llabs(best.in_stride)) {
            job->axes[place] = other;
            job->axes[i] = best;
        }
    }
}

static void plan_tiles(struct copy_job *job)
{
    bring_densest(job, 0, true);
    bring_densest(job, 1, false);
    if (job->rank == 1)
        job->axes[job->rank++] = (struct axis){1, 0, 0};

    const struct axis columns = job->axes[0], rows = job->axes[1];
    const bool transposed = is_transposed(rows, columns);
    const int64_t area = TILE_BYTES / job->width;
    const int64_t longest = transposed ? lks_max(TRANSPOSED_COLUMNS, area / rows.extent) : area;
    job->tile_columns = lks_min(columns.extent, longest);
    job->tile_rows = area / lks_max(job->tile_columns, 1);
    job->tiles = 1;
    for (int i = 0; i < job->rank; i++)
        job->tiles *= lks_divide_up(job->axes[i].extent, step_along(job, i));
}

lks_status lks_cpu_copy(struct engine *engine, const lks_array *in, const lks_array *out)
{
    const struct team *team = &lks_cpu_of(engine)->team;
    struct copy_job job = {
        .in = lks_merge_axes(in),
        .out = lks_merge_axes(out),
        .width = lks_width(in->type),
    };
    const bool tiled = find_common_axes(&job);
    if (tiled)
        plan_tiles(&job);
    lks_team_run(team, lks_team_parts(team, lks_size(in), GRAIN_BYTES / job.width),
                 tiled ? copy_tiles : copy_runs, &job);
    return LKS_OK;
}

void lks_pack(const lks_array *view, int64_t first, int64_t n, void *out)
{
    const int last = view->rank - 1;
    const int64_t width = lks_width(view->type), length = view->shape[last];
    for (int64_t done = 0; done < n;) {
        const int64_t at = first + done;
        struct axis columns = {lks_min(n - done, length - at % length), view->stride[last], 1};
        struct axis rows = {1, 0, length};
        if (last > 0 && columns.extent == length) {
            const int64_t height = view->shape[last - 1];
            rows.extent = lks_min((n - done) / length, height - at / length % height);
            rows.in_stride = view->stride[last - 1];
        }
        const char *from = (const char *)view->data + lks_offset_of(view, at) * width;
        const int64_t total = columns.extent;
        const int64_t step = is_transposed(rows, columns) ? TRANSPOSED_COLUMNS : total;
        for (int64_t j = 0; j < total; j += step) {
            columns.extent = lks_min(step, total - j);
            lks_copy_plane((char *)out + (done + j) * width, from + j * columns.in_stride * width,
                           rows, columns, width);
        }
        done += rows.extent * total;
    }
}
