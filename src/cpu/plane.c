/* Rows that are contiguous on both sides are copied whole, and a transpose goes by squares of
 * 16-byte vectors, which every instruction set has. The last square of a side overlaps the one
 * before it. */
#include "cpu/plane.h"

#include "cpu/kernels.h"
#include "cpu/memory.h"

enum { SQUARE_BYTES = 16, SHORT_ROW = 8, LONG_ROW_BYTES = 128, ROWS_AHEAD = 2 };

typedef uint8_t bytes __attribute__((vector_size(SQUARE_BYTES)));
typedef uint16_t pairs __attribute__((vector_size(SQUARE_BYTES)));
typedef uint32_t quads __attribute__((vector_size(SQUARE_BYTES)));
typedef uint64_t halves __attribute__((vector_size(SQUARE_BYTES)));

#ifdef __clang__
#define PICK(type, ...) (bytes) __builtin_shufflevector((type)a, (type)b, __VA_ARGS__)
#else
#define PICK(type, ...) (bytes) __builtin_shuffle((type)a, (type)b, (type){__VA_ARGS__})
#endif
#define ZIP_1(i, lanes) (i), (i) + (lanes)
#define ZIP_2(i, lanes) ZIP_1(i, lanes), ZIP_1((i) + 1, lanes)
#define ZIP_4(i, lanes) ZIP_2(i, lanes), ZIP_2((i) + 2, lanes)
#define ZIP_8(i, lanes) ZIP_4(i, lanes), ZIP_4((i) + 4, lanes)

/* Interleaves the elements in the low or the high halves of a and b. */
LKS_INLINE bytes zip(bytes a, bytes b, int64_t width, bool high)
{
    switch (width) {
    case 1: return high ? PICK(bytes, ZIP_8(8, 16)) : PICK(bytes, ZIP_8(0, 16));
    case 2: return high ? PICK(pairs, ZIP_4(4, 8)) : PICK(pairs, ZIP_4(0, 8));
    case 4: return high ? PICK(quads, ZIP_2(2, 4)) : PICK(quads, ZIP_2(0, 4));
    default: return high ? PICK(halves, ZIP_1(1, 2)) : PICK(halves, ZIP_1(0, 2));
    }
}

/* The steps count bytes. */
LKS_INLINE void transpose_square(char *out, int64_t out_step, const char *in, int64_t in_step,
                                 int64_t width)
{
    const int64_t side = SQUARE_BYTES / width;
    bytes v[2][SQUARE_BYTES];
    UNROLL
    for (int64_t i = 0; i < side; i++)
        memcpy(&v[0][i], in + i * in_step, SQUARE_BYTES);
    const int rounds = __builtin_ctzll((uint64_t)side);
    UNROLL
    for (int round = 0; round < rounds; round++) {
        const bytes *from = v[round % 2];
        UNROLL
        for (int64_t i = 0; i < side; i++)
            v[(round + 1) % 2][i] = zip(from[i / 2], from[i / 2 + side / 2], width, i % 2);
    }
    UNROLL
    for (int64_t i = 0; i < side; i++)
        memcpy(out + i * out_step, &v[rounds % 2][i], SQUARE_BYTES);
}

/* One axis is contiguous in the input, and the other in the output. */
LKS_INLINE void transpose(char *out, const char *in, struct axis outer, struct axis inner,
                          int64_t width)
{
    const int64_t side = SQUARE_BYTES / width;
    const int64_t in_step = (outer.in_stride + inner.in_stride - 1) * width;
    const int64_t out_step = (outer.out_stride + inner.out_stride - 1) * width;
    for (int64_t next_i = 0; next_i < outer.extent; next_i += side) {
        const int64_t i = lks_min(next_i, outer.extent - side);
        for (int64_t next_j = 0; next_j < inner.extent; next_j += side) {
            const int64_t j = lks_min(next_j, inner.extent - side);
            transpose_square(out + (i * outer.out_stride + j * inner.out_stride) * width, out_step,
                             in + (i * outer.in_stride + j * inner.in_stride) * width, in_step,
                             width);
        }
    }
}

LKS_INLINE void copy_elements(char *out, const char *in, struct axis rows, struct axis columns,
                              int64_t width)
{
    if (lks_min(rows.extent, columns.extent) * width >= SQUARE_BYTES &&
        ((rows.in_stride == 1 && columns.out_stride == 1) ||
         (rows.out_stride == 1 && columns.in_stride == 1))) {
        transpose(out, in, rows, columns, width);
        return;
    }
    for (int64_t i = 0; i < rows.extent; i++)
#pragma GCC unroll 4
        for (int64_t j = 0; j < columns.extent; j++)
            memcpy(out + (i * rows.out_stride + j * columns.out_stride) * width,
                   in + (i * rows.in_stride + j * columns.in_stride) * width, (size_t)width);
}

/* Each row has `size` >= SQUARE_BYTES contiguous bytes. */
static void copy_rows(char *out, const char *in, struct axis rows, int64_t size, int64_t width)
{
    for (int64_t i = 0; i < rows.extent; i++) {
        char *to = out + i * rows.out_stride * width;
        const char *from = in + i * rows.in_stride * width;
        if (size >= LONG_ROW_BYTES) {
            lks_prefetch(from, ROWS_AHEAD * rows.in_stride * width, lks_min(size, PREFETCH_BYTES));
            memcpy(to, from, (size_t)size);
            continue;
        }
        for (int64_t next = 0; next < size; next += SQUARE_BYTES) {
            const int64_t j = lks_min(next, size - SQUARE_BYTES);
            memcpy(to + j, from + j, SQUARE_BYTES);
        }
    }
}

static bool is_contiguous(struct axis axis, int64_t width)
{
    return axis.in_stride == 1 && axis.out_stride == 1 && axis.extent * width >= SQUARE_BYTES;
}

void lks_copy_plane(void *out, const void *in, struct axis rows, struct axis columns, int64_t width)
{
    if (!is_contiguous(columns, width) &&
        (is_contiguous(rows, width) ||
         (columns.extent < SHORT_ROW && rows.extent > columns.extent))) {
        const struct axis better = rows;
        rows = columns;
        columns = better;
    }
    if (is_contiguous(columns, width)) {
        copy_rows(out, in, rows, columns.extent * width, width);
        return;
    }
    switch (width) {
    case 1: copy_elements(out, in, rows, columns, 1); break;
    case 2: copy_elements(out, in, rows, columns, 2); break;
    case 4: copy_elements(out, in, rows, columns, 4); break;
    default: copy_elements(out, in, rows, columns, 8); break;
    }
}
