/* What the drivers ask of an instruction set. A kernel runs on one thread, allocates nothing and
 * cannot fail. Each comes from the *_tmpl.c file of its primitive. */
#ifndef LKS_CPU_KERNELS_H
#define LKS_CPU_KERNELS_H

#include "core/backend.h"
#include "cpu/fold_kernels.h"

/* Exact sums of floats. `words` are partials, carried before and after; zeros make an empty one.
 * `type` is that of the results: the input's or LKS_F64, or LKS_I64 for partials. Column c has the
 * elements in[r * stride + c] for r < rows, and the columns' results or partials are contiguous. */
struct exact_kernels {
    void (*add)(const void *in, int64_t n, int64_t *words);
    void (*add_columns)(const void *in, int64_t rows, int64_t stride, int64_t columns,
                        int64_t *words);
    void (*sum)(const void *in, int64_t n, lks_type type, void *out);
    void (*sum_columns)(const void *in, int64_t rows, int64_t stride, int64_t columns,
                        lks_type type, void *out);
    /* Rounds to the kernel's own type. These partials need not be carried. */
    void (*round)(const int64_t *words, int64_t count, void *out);
};

/* Marks are a bit for each element, in whole words. */
struct select_kernels {
    /* Marks the nonzero elements of mask[0..n), and counts them. */
    int64_t (*mark)(const void *mask, int64_t n, bool floats, uint64_t *marks);
    /* Writes the marked elements of in[0..n), and counts them. With `in` NULL, it writes their
     * positions, which start at `first`. `out` has room for n elements. */
    int64_t (*keep)(const uint64_t *marks, int64_t n, const void *in, int64_t first, void *out);
};
enum { MARKS_PER_WORD = 64 };

struct binning;         /* in binning.h */
struct weights_kernels; /* in tally.h */

/* Writes the bin of each sample in[0..n), or the number of bins if it has none. */
typedef void binning_kernel(const struct binning *binning, const void *in, int64_t n,
                            uint32_t *bins);

struct sort_kernels; /* these two are in sort_kernels.h */
struct top_k_kernels;

/* Writes the bucket of each of keys[0..n). `rule` is a split_task, or for a sort a digit_map. */
typedef void digits_kernel(const void *rule, const void *keys, int64_t n, uint16_t *digits);
enum { DIGITS_AT_ONCE = 512 }; /* n at most */

struct matmul_kernels; /* in matmul_kernels.h */

/* The digest of the elements in [begin, end). */
typedef uint64_t digest_kernel(const struct digest_task *task, int64_t begin, int64_t end);

/* Their difference. */
typedef lks_difference compare_kernel(const struct compare_task *task, int64_t begin, int64_t end);

enum { TYPE_SLOTS = LKS_F64 + 1 };

struct kernels {
    const char *engine_name;
    const struct kernels *narrower; /* with shorter vectors, or NULL */
    int64_t (*lookahead)(void);     /* how many bytes ahead to prefetch a long line, or 0 */
    /* By whether they widen, then by the input's type if so, or else by lks_kernel_type. */
    const struct fold_kernels *reduce[2][TYPE_SLOTS], *scan[2][TYPE_SLOTS];
    const struct fold_kernels *locate[TYPE_SLOTS], *count[TYPE_SLOTS], *exact_fold[TYPE_SLOTS];
    /* Folds float rows of fewer elements than lanes onto `start`, if that is not NULL. It reads a
     * whole vector of each row, and whole squares of rows. A NaN is left as it comes. */
    tile_kernel *stubs[TYPE_SLOTS];
    const struct exact_kernels *exact[TYPE_SLOTS];
    const struct select_kernels *select[sizeof(uint64_t) + 1]; /* by width */
    binning_kernel *binning[TYPE_SLOTS];
    const struct weights_kernels *weights[TYPE_SLOTS];
    digits_kernel *split[sizeof(uint64_t) + 1]; /* by the keys' width */
    const struct sort_kernels *sort[TYPE_SLOTS];
    const struct top_k_kernels *top_k[TYPE_SLOTS];
    const struct matmul_kernels *matmul[TYPE_SLOTS];
    digest_kernel *digest[TYPE_SLOTS]; /* signed types use the unsigned ones */
    compare_kernel *compare[TYPE_SLOTS];
};

#ifdef __clang__
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#elif defined __SANITIZE_ADDRESS__
#define SANITIZED
#endif

/* UNROLL unrolls a short loop of constant length, so that its arrays can live in registers, and a
 * SPECIALISED function is inlined to give its loops such lengths. Under AddressSanitizer no array
 * lives in registers, and the copies would only take long to compile. */
#ifdef SANITIZED
#define UNROLL
#define SPECIALISED __attribute__((noinline)) static
#elif defined __clang__
#define UNROLL _Pragma("clang loop unroll(full)")
#define SPECIALISED LKS_INLINE
#else
#define UNROLL _Pragma("GCC unroll 64")
#define SPECIALISED LKS_INLINE
#endif

/* lks_primitive_variant_isa, in a file that is compiled per instruction set. */
#define KERNEL_NAME(primitive, variant) KERNEL_NAME_EXPANDED(primitive, variant, ISA)
#define KERNEL_NAME_EXPANDED(primitive, variant, isa) KERNEL_NAME_PASTED(primitive, variant, isa)
#define KERNEL_NAME_PASTED(primitive, variant, isa) lks_##primitive##_##variant##_##isa

#endif
