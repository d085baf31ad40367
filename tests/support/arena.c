#include "arena.h"

#include "harness.h"

#include <stdlib.h>
#include <sys/mman.h>

#if HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

enum {
    ALIGNMENT = 256, /* and the least size of a guard */
    POISON = 0x7b,   /* as a float, it swamps any sum that takes it in */
    MOST_ARRAYS = 2048,
};

/* Address space, which takes memory only as it is touched. */
static const int64_t capacity = (int64_t)2 << 30;

static struct region {
    char *base;
    int64_t used;
} arena, unmirrored;

static struct {
    int64_t start, bytes;
} arrays[MOST_ARRAYS];
static int array_count;

static struct mirror {
    char *base;
    int64_t capacity;
} mirrors[MEMORIES];

static int64_t round_up(int64_t n, int64_t step)
{
    return (n + step - 1) / step * step;
}

static char *take(struct region *region, int64_t bytes)
{
    if (!region->base)
        region->base = mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    char *start = region->base + region->used;
    region->used += round_up(bytes, ALIGNMENT);
    cr_assert(region->base != MAP_FAILED && region->used <= capacity, "the arena is full");
    return start;
}

static char *take_guarded(int64_t bytes, int64_t misalignment)
{
    const int64_t total = round_up(ALIGNMENT + misalignment + bytes + ALIGNMENT, ALIGNMENT);
    char *start = (char *)memset(take(&arena, total), POISON, total) + ALIGNMENT + misalignment;
    cr_assert(array_count < MOST_ARRAYS);
    arrays[array_count].start = start - arena.base;
    arrays[array_count++].bytes = bytes;
    return start;
}

/* The axes from the one of the shortest stride to that of the longest. */
static void order_axes(enum layout layout, int rank, int *order)
{
    for (int i = 0; i < rank; i++) {
        const int other = layout == SCRAMBLED ? (int)random_below(i + 1) : i;
        order[i] = order[other];
        order[other] = layout == COLUMN_MAJOR ? i : rank - 1 - i;
    }
}

static void choose_strides(lks_array *view, enum layout layout)
{
    int order[LKS_MAX_RANK] = {0};
    order_axes(layout, view->rank, order);
    int64_t step = layout == SPACED ? 3 : 1;
    for (int i = 0; i < view->rank; i++) {
        if (layout == PADDED && i == 1)
            step = round_up(step + 1, 16);
        if (layout == SCRAMBLED && random_below(3) == 0)
            step++;
        const bool negative = layout == REVERSED || (layout == SCRAMBLED && random_below(3) == 0);
        view->stride[order[i]] = negative ? -step : step;
        step *= view->shape[order[i]] + (layout == INTERIOR && i < 2 ? 2 + 2 * random_below(2) : 0);
    }
}

lks_array new_array(lks_type type, int rank, const int64_t *shape, enum layout layout)
{
    lks_array view = {.type = type, .rank = rank};
    memcpy(view.shape, shape, rank * sizeof *shape);
    choose_strides(&view, layout);

    int64_t behind = 0, ahead = 0;
    for (int axis = 0; axis < rank && size_of(&view) > 0; axis++) {
        const int64_t reach = (shape[axis] - 1) * view.stride[axis];
        behind += reach < 0 ? -reach : 0;
        ahead += reach > 0 ? reach : 0;
    }
    const int64_t width = width_of(type), span = behind + ahead + (size_of(&view) > 0);
    const int64_t shift = layout == MISALIGNED || layout == INTERIOR ? 2 * random_below(8) + 1
                          : layout == SCRAMBLED                      ? random_below(16)
                                                                     : 0;
    view.data = take_guarded(span * width, shift * width) + behind * width;
    return view;
}

lks_array new_vector(lks_type type, int64_t n)
{
    return new_array(type, 1, &n, DENSE);
}

lks_array new_copy(lks_array view, enum layout layout)
{
    if (!view.type)
        return view;
    const lks_array copy = new_array(view.type, view.rank, view.shape, layout);
    copy_elements(&view, &copy);
    return copy;
}

lks_array new_unmirrored(lks_type type, int64_t n)
{
    return lks_vector(take(&unmirrored, n * width_of(type)), type, n);
}

lks_array new_unmirrored_copy(lks_array view)
{
    if (!view.type)
        return view;
    lks_array copy = view;
    choose_strides(&copy, DENSE);
    copy.data = new_unmirrored(view.type, size_of(&view)).data;
    copy_elements(&view, &copy);
    return copy;
}

void clear_arena(void)
{
    arena.used = unmirrored.used = array_count = 0;
}

static lks_context *gpu(void)
{
    static lks_context *context;
    if (!context)
        context = new_context("cuda");
    return context;
}

static void *reallocate(enum memory memory, void *data, size_t bytes)
{
    switch (memory) {
    case DEVICE:
        ASSERT_OK(lks_free(gpu(), data));
        ASSERT_OK(lks_alloc(gpu(), bytes, &data));
        return data;
#if HAVE_CUDA
    case MANAGED:
        cr_assert(cudaFree(data) == cudaSuccess);
        cr_assert(cudaMallocManaged(&data, bytes, cudaMemAttachGlobal) == cudaSuccess);
        return data;
    case PINNED:
        cr_assert(!data || cudaFreeHost(data) == cudaSuccess);
        cr_assert(cudaMallocHost(&data, bytes) == cudaSuccess);
        return data;
#endif
    default: free(data); return aligned_alloc(ALIGNMENT, bytes);
    }
}

static char *reserve(struct mirror *mirror, enum memory memory)
{
    if (mirror->capacity < arena.used) {
        mirror->capacity = round_up(arena.used + arena.used / 2, 1 << 20);
        mirror->base = reallocate(memory, mirror->base, mirror->capacity);
    }
    cr_assert(mirror->base);
    return mirror->base;
}

static lks_array arena_bytes_at(const char *base)
{
    return lks_vector(base, LKS_U8, arena.used);
}

char *load_mirror(enum memory memory)
{
    char *mirror = reserve(&mirrors[memory], memory);
    if (memory == DEVICE) {
        ASSERT_OK(lks_copy(gpu(), arena_bytes_at(arena.base), arena_bytes_at(mirror)));
        return mirror;
    }
    ASAN_UNPOISON_MEMORY_REGION(mirror, arena.used);
    memcpy(mirror, arena.base, arena.used);
    /* Under AddressSanitizer the guards catch reads as well. */
    if (memory == HOST) {
        ASAN_POISON_MEMORY_REGION(mirror, arena.used);
        for (int i = 0; i < array_count; i++)
            ASAN_UNPOISON_MEMORY_REGION(mirror + arrays[i].start, arrays[i].bytes);
    }
    return mirror;
}

char *fetch_mirror(enum memory memory)
{
    char *mirror = mirrors[memory].base;
    if (memory != DEVICE) {
        ASAN_UNPOISON_MEMORY_REGION(mirror, arena.used);
        return mirror;
    }
    static struct mirror download;
    reserve(&download, HOST);
    ASSERT_OK(lks_copy(gpu(), arena_bytes_at(mirror), arena_bytes_at(download.base)));
    return download.base;
}

int64_t place_of(const lks_array *view)
{
    return (int64_t)((uintptr_t)view->data - (uintptr_t)arena.base);
}

lks_array in_mirror(char *mirror, lks_array view)
{
    if (place_of(&view) >= 0 && place_of(&view) < arena.used)
        view.data = mirror + place_of(&view);
    return view;
}

int64_t first_change(const char *mirror)
{
    if (memcmp(mirror, arena.base, arena.used) == 0)
        return -1;
    int64_t offset = 0;
    while (mirror[offset] == arena.base[offset])
        offset++;
    return offset;
}
