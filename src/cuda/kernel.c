/* Plans and launches the passes of a user's kernel, whose code is in jit/embedded. */
#include "cuda/driver.h"
#include "cuda/engine.h"
#include "jit/modules.h"

#include <stdlib.h>

enum { ELEMENTS_ENTRY, NODES_ENTRY };
enum { WARP = 32, MOST_PASSES = 16 };

_Static_assert(sizeof(struct lks_call) + sizeof(struct lks_pass) <= 4096, "a launch takes no more");

/* A library belongs to no context, so one serves every device of its capability. */
static lks_status load(const struct text *binary, bool reduces, void **entries)
{
    static const char *const names[] = {"lks_elements", "lks_nodes"};
    const struct driver *driver = lks_cuda_driver();
    enum cudaStreamCaptureMode mode = lks_cuda_relax();
    void *library;
    int result = driver->load_library(&library, binary->chars, NULL, NULL, 0, NULL, NULL, 0);
    for (int i = 0; i <= (reduces ? NODES_ENTRY : ELEMENTS_ENTRY) && result == 0; i++)
        result = driver->find_kernel(&entries[i], library, names[i]);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return lks_cuda_check((cudaError_t)result, "load a compiled kernel");
}

/* The least k with 2^k >= n. */
static int level_of(int64_t n)
{
    return n <= 1 ? 0 : lks_bit_length((uint64_t)n - 1);
}

static struct lks_divisor divisor_of(int64_t value)
{
    __extension__ typedef unsigned __int128 wide;
    const int shift = level_of(value);
    return (struct lks_divisor){value, (uint64_t)(((wide)1 << (63 + shift)) / (uint64_t)value) + 1,
                                shift};
}

/* Whether the offsets between elements of a line up to `span` positions apart fit in 32 bits. */
static bool is_near(const struct kernel_task *task, int64_t span)
{
    span = lks_min(span, lks_max(task->length - 1, 0));
    const double columns = (double)lks_min(span, task->shape[0] - 1);
    const double rows =
        task->along > 1 ? (double)lks_min(lks_divide_up(span, task->shape[0]), task->shape[1] - 1)
                        : 0;
    for (int i = 0; i < task->program->slot_count; i++) {
        if (!lks_is_stream(task->program->slots[i].role))
            continue;
        const int64_t *stride = task->call.slots[i].stride;
        const double back = rows > 0 ? (double)task->shape[0] : columns;
        if (back * (double)llabs(stride[0]) + rows * (double)llabs(stride[1]) > INT32_MAX)
            return false;
    }
    return true;
}

struct launcher {
    struct cuda_engine *cuda;
    struct kernel_task *task;
    const struct module *module;
    int lanes; /* the threads that share a piece of elements */
    int tile;  /* how many they map at a time */
    struct lks_pass pass;
};

static lks_status launch(struct launcher *launcher, int entry, int64_t threads)
{
    const int block = launcher->task->program->tiling.threads;
    const int64_t blocks = lks_divide_up(threads, block);
    if (blocks > INT32_MAX)
        return LKS_REFUSE("the operands need %lld blocks, more than a GPU launch has",
                          (long long)blocks);
    void *arguments[] = {&launcher->task->call, &launcher->pass};
    const int result = lks_cuda_driver()->launch(launcher->module->entries[entry], (unsigned)blocks,
                                                 1, 1, (unsigned)block, 1, 1, 0,
                                                 launcher->cuda->stream, arguments, NULL);
    return lks_cuda_check((cudaError_t)result, "launch a kernel");
}

static int64_t resident_threads(const struct cuda_engine *cuda, const struct tiling *tiling)
{
    return (int64_t)cuda->gpu->multiprocessors * tiling->blocks * tiling->threads;
}

/* Columns and tiny rows get a thread each. Rows that would leave a warp's tiles ragged get four
 * threads, if there are enough of them. */
static enum target choose_form(const struct cuda_engine *cuda, const struct kernel_task *task)
{
    enum { LEAST_COLUMNS = 16, TINY_ROW = 16 };
    const struct tiling *tiling = &task->program->tiling;
    if (!task->program->kernel->reduces)
        return TARGET_WARPS;
    if (task->lines >= LEAST_COLUMNS &&
        (task->length <= TINY_ROW ||
         (task->side_by_side && task->shape[task->along] >= LEAST_COLUMNS)))
        return TARGET_THREADS;
    const bool plenty = task->lines * WARP > resident_threads(cuda, tiling);
    return plenty && task->length < WARP * tiling->elements ? TARGET_QUADS : TARGET_WARPS;
}

static int64_t partial_bytes(const struct kernel_task *task)
{
    return task->lines * task->program->exact_sums * LKS_PARTIAL_WORDS * (int64_t)sizeof(int64_t);
}

static int64_t nodes_bytes(const struct kernel_task *task, int64_t per_line)
{
    return lks_divide_up(task->lines * per_line * task->program->tiling.node_bytes, 8) * 8;
}

static int64_t block_bytes(const struct kernel_task *task)
{
    return nodes_bytes(task,
                       task->program->ordered ? __builtin_popcountll((uint64_t)task->length) : 0);
}

/* One tile of light work does not repay a warp's start. Longer pieces must still occupy a quarter
 * of the resident warps, and leave no second wave that is partly empty. */
static int lengthen_light_pieces(const struct kernel_task *task, int64_t warps, int least, int most)
{
    for (int level = most; level > least; level--) {
        const int64_t pieces = task->lines * lks_divide_up(task->length, (int64_t)1 << level);
        if (pieces >= 2 * warps || (pieces >= warps / 4 && pieces <= warps))
            return level;
    }
    return least;
}

/* The level of the first pass's pieces. They make many waves, as far as scratch allows: the last is
 * then short, and neighbouring warps read neighbouring memory. Fewer suit a kernel of many arrays,
 * which is slow to find its place in them, and an exact sum, whose pieces end in atomic additions.
 */
static int cut_elements(const struct launcher *launcher)
{
    const struct kernel_task *task = launcher->task;
    const struct program *program = task->program;
    const int tile_level = level_of(launcher->tile), whole = level_of(task->length);
    const int waves = program->exact_sums ? 2 : 2 * program->tiling.blocks * program->tiling.blocks;
    const int64_t groups = resident_threads(launcher->cuda, &program->tiling) / launcher->lanes;
    const int64_t pieces =
        task->lines >= 3 * groups ? 1 : lks_divide_up(waves * groups, task->lines);
    const int64_t spare =
        (2 << 20) + task->lines * task->length / 32 - partial_bytes(task) - block_bytes(task);
    int level = (int)lks_max(level_of(lks_divide_up(task->length, pieces)), lks_max(tile_level, 5));
    if (launcher->lanes == WARP && program->plain && program->tiling.blocks == 4)
        level = lengthen_light_pieces(task, groups, level, tile_level + 3);
    while (level < whole && nodes_bytes(task, (task->length >> level) + 1) > spare)
        level++;
    return whole <= tile_level + 2 ? whole : level;
}

/* Another launch takes longer than a few more tiles. */
static int cut_nodes(const struct kernel_task *task, int64_t count)
{
    const int tile_level = level_of(WARP * task->program->tiling.nodes);
    return level_of(count) <= tile_level + 2 ? level_of(count) : tile_level;
}

static int64_t next_count(const struct kernel_task *task, int64_t count, int level)
{
    return task->program->ordered ? count >> level : lks_divide_up(count, (int64_t)1 << level);
}

/* The resident workspace spares a small call an allocation. */
static lks_status take_scratch(struct launcher *launcher, int64_t node_bytes, char **nodes)
{
    const struct kernel_task *task = launcher->task;
    struct cuda_engine *cuda = launcher->cuda;
    const size_t word_bytes = (size_t)partial_bytes(task),
                 bytes = word_bytes + (size_t)(block_bytes(task) + node_bytes);
    struct workspace scratch;
    LKS_TRY(bytes <= cuda->gpu->resident.arena.plain_bytes
                ? lks_cuda_workspace(&cuda->base, 0, bytes, &scratch)
                : cuda->base.backend->take(&cuda->base, bytes, &scratch.plain));
    launcher->pass.words = scratch.plain;
    launcher->pass.blocks = (char *)scratch.plain + word_bytes;
    *nodes = (char *)launcher->pass.blocks + block_bytes(task);
    return word_bytes == 0
               ? LKS_OK
               : lks_cuda_check(cudaMemsetAsync(scratch.plain, 0, word_bytes, cuda->stream),
                                "clear memory");
}

static lks_status reduce(struct launcher *launcher)
{
    const struct kernel_task *task = launcher->task;
    int levels[MOST_PASSES] = {(int)lks_min(cut_elements(launcher), LKS_MAX_PIECE_LEVEL)}, last = 0;
    int64_t bytes = 0;
    for (int64_t count = task->length; count > (int64_t)1 << levels[last];) {
        count = next_count(task, count, levels[last]);
        bytes += nodes_bytes(task, count);
        levels[++last] = cut_nodes(task, count);
    }
    char *nodes = NULL;
    if (last > 0)
        LKS_TRY(take_scratch(launcher, bytes, &nodes));

    struct lks_pass *pass = &launcher->pass;
    pass->count = task->length;
    for (int i = 0;; i++) {
        pass->piece_level = levels[i];
        pass->pieces = lks_max(lks_divide_up(pass->count, (int64_t)1 << levels[i]), 1);
        pass->in = pass->out;
        pass->out = i < last ? nodes : NULL;
        LKS_TRY(launch(launcher, i == 0 ? ELEMENTS_ENTRY : NODES_ENTRY,
                       task->lines * pass->pieces * (i == 0 ? launcher->lanes : WARP)));
        if (i == last)
            return LKS_OK;
        pass->count = next_count(task, pass->count, levels[i]);
        nodes += nodes_bytes(task, pass->count);
    }
}

lks_status lks_cuda_kernel(struct engine *engine, struct kernel_task *task)
{
    struct cuda_engine *cuda = lks_cuda_of(engine);
    const struct program *program = task->program;
    const enum target form = choose_form(cuda, task);
    struct launcher launcher = {cuda, task, .lanes = lks_lanes_of(form)};
    launcher.tile = launcher.lanes * lks_elements_of(program, form);
    LKS_TRY(lks_get_module(task->program, form, cuda->gpu->capability, load, &launcher.module));
    if (program->has_raw) {
        struct data_fault *report;
        LKS_TRY(lks_cuda_report(engine, &report));
        task->call.report = (struct lks_stray *)report;
    }

    launcher.pass = (struct lks_pass){
        .lines = divisor_of(task->lines),
        .row = divisor_of(lks_min(task->shape[0], LKS_MAX_ROW)),
        .length = task->length,
        .rank = task->rank,
        .along = task->along,
        .near = is_near(task, launcher.tile),
    };
    for (int axis = 0; axis < task->rank; axis++)
        launcher.pass.axes[axis] = divisor_of(task->shape[axis]);
    return program->kernel->reduces ? reduce(&launcher)
                                    : launch(&launcher, ELEMENTS_ENTRY,
                                             lks_divide_up(task->length, launcher.tile) * WARP);
}
