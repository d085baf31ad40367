/* The table of one instruction set's kernels. Its lists match those in meson.build. */
#include "cpu/matmul_kernels.h"
#include "cpu/memory.h"
#include "cpu/sort_kernels.h"

/* X(enumerator without LKS_, variant, C type of the input) */
#define UNSIGNED_TYPES(X)                                                                          \
    X(U8, u8, uint8_t) X(U16, u16, uint16_t) X(U32, u32, uint32_t) X(U64, u64, uint64_t)
#define WIDENINGS(X)                                                                               \
    X(I8, i8_to_u64, int8_t)                                                                       \
    X(U8, u8_to_u64, uint8_t)                                                                      \
    X(I16, i16_to_u64, int16_t)                                                                    \
    X(U16, u16_to_u64, uint16_t)                                                                   \
    X(I32, i32_to_u64, int32_t)                                                                    \
    X(U32, u32_to_u64, uint32_t)                                                                   \
    X(F32, f32_to_f64, float)

#define DECLARE(TYPE, variant, type)                                                               \
    extern const struct fold_kernels KERNEL_NAME(reduce, variant), KERNEL_NAME(scan, variant),     \
        KERNEL_NAME(locate, variant), KERNEL_NAME(count, variant),                                 \
        KERNEL_NAME(exact_fold, variant);                                                          \
    extern tile_kernel KERNEL_NAME(stubs, variant);                                                \
    extern const struct exact_kernels KERNEL_NAME(exact, variant);                                 \
    extern const struct select_kernels KERNEL_NAME(select, variant);                               \
    extern binning_kernel KERNEL_NAME(binning, variant);                                           \
    extern const struct weights_kernels KERNEL_NAME(weights, variant);                             \
    extern digits_kernel KERNEL_NAME(split, variant);                                              \
    extern const struct sort_kernels KERNEL_NAME(sort, variant);                                   \
    extern const struct top_k_kernels KERNEL_NAME(top_k, variant);                                 \
    extern const struct matmul_kernels KERNEL_NAME(matmul, variant);                               \
    extern digest_kernel KERNEL_NAME(digest, variant);                                             \
    extern compare_kernel KERNEL_NAME(compare, variant);
LKS_TYPES(DECLARE)
WIDENINGS(DECLARE)

#define REDUCE(TYPE, variant, type) [LKS_##TYPE] = &KERNEL_NAME(reduce, variant),
#define SCAN(TYPE, variant, type) [LKS_##TYPE] = &KERNEL_NAME(scan, variant),
#define LOCATE(TYPE, variant, type) [LKS_##TYPE] = &KERNEL_NAME(locate, variant),
#define COUNT(TYPE, variant, type) [LKS_##TYPE] = &KERNEL_NAME(count, variant),
#define EXACT_FOLD(TYPE, variant, type) [LKS_##TYPE] = &KERNEL_NAME(exact_fold, variant),
#define STUBS(TYPE, variant, type) [LKS_##TYPE] = KERNEL_NAME(stubs, variant),
#define EXACT(TYPE, variant, type) [LKS_##TYPE] = &KERNEL_NAME(exact, variant),
#define SELECT(TYPE, variant, type) [sizeof(type)] = &KERNEL_NAME(select, variant),
#define BINNING(TYPE, variant, type) [LKS_##TYPE] = KERNEL_NAME(binning, variant),
#define WEIGHTS(TYPE, variant, type) [LKS_##TYPE] = &KERNEL_NAME(weights, variant),
#define SPLIT(TYPE, variant, type) [sizeof(type)] = KERNEL_NAME(split, variant),
#define SORT(TYPE, variant, type) [LKS_##TYPE] = &KERNEL_NAME(sort, variant),
#define TOP_K(TYPE, variant, type) [LKS_##TYPE] = &KERNEL_NAME(top_k, variant),
#define MATMUL(TYPE, variant, type) [LKS_##TYPE] = &KERNEL_NAME(matmul, variant),
#define DIGEST(TYPE, variant, type) [LKS_##TYPE] = KERNEL_NAME(digest, variant),
#define COMPARE(TYPE, variant, type) [LKS_##TYPE] = KERNEL_NAME(compare, variant),

#ifdef NARROWER
extern const struct kernels NARROWER;
#endif

const struct kernels TABLE = {
    .engine_name = ENGINE_NAME,
#ifdef NARROWER
    .narrower = &NARROWER,
#endif
    .lookahead = lks_helpful_lookahead,
    .reduce = {{LKS_TYPES(REDUCE)}, {WIDENINGS(REDUCE)}},
    .scan = {{LKS_TYPES(SCAN)}, {WIDENINGS(SCAN)}},
    .locate = {LKS_TYPES(LOCATE)},
    .count = {UNSIGNED_TYPES(COUNT) LKS_FLOAT_TYPES(COUNT)},
    .exact_fold = {LKS_FLOAT_TYPES(EXACT_FOLD)},
    .stubs = {LKS_FLOAT_TYPES(STUBS)},
    .exact = {LKS_FLOAT_TYPES(EXACT)},
    .select = {UNSIGNED_TYPES(SELECT)},
    .binning = {LKS_TYPES(BINNING)},
    .weights = {LKS_FLOAT_TYPES(WEIGHTS)},
    .split = {UNSIGNED_TYPES(SPLIT)},
    .sort = {UNSIGNED_TYPES(SORT) LKS_FLOAT_TYPES(SORT)},
    .top_k = {UNSIGNED_TYPES(TOP_K) LKS_FLOAT_TYPES(TOP_K)},
    .matmul = {LKS_FLOAT_TYPES(MATMUL)},
    .digest = {UNSIGNED_TYPES(DIGEST) LKS_FLOAT_TYPES(DIGEST)},
    .compare = {LKS_TYPES(COMPARE)},
};
