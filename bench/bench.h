/* What the benchmark's harness and its peers share. */
#ifndef LKS_BENCH_H
#define LKS_BENCH_H

#include <lockstep/lockstep.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum side { CPU, GPU };

enum kind {
    SUM,
    EXACT,
    MAX,
    ARGMAX,
    DOT,
    SCAN,
    SELECT,
    NONZERO,
    GATHER,
    BINCOUNT,
    HISTOGRAM,
    SPLIT,
    SORT,
    TOP_K,
    MATMUL,
    DIGEST,
    COMPARE,
    /* Users' kernels: */
    AXPY,
    SQUARES,
    STENCIL, /* a Jacobi sweep, and its largest change behind the grid */
    LOOK_UP,
};

/* How a primitive meets its input. */
enum form {
    FLAT,
    SPREAD, /* flat, with exponents that are spread over 200: in a histogram, the weights' */
    SEGMENTS,
    PARENTS,
    HALO, /* the interior of an array that has one more cell at both ends of each axis */
    ROWS,
    COLUMNS,
    AXES_01,
    AXES_02,
    AXES_12,
    ONE_BIN,
    SORTED,
    ZIPF,
    EDGES, /* explicit and uneven */
    LOG_EDGES,
    REVERSED,
    EQUAL,
    FEW,    /* distinct keys */
    NARROW, /* keys below 2^16 */
    NORMAL,
    TN, /* in a matmul, A is transposed and B is not */
    NT,
    TT,
    SHARED, /* a batch with one B */
    IDS,
};

/* What a split or a sort writes beside the keys, or in the last case instead of them. */
enum payload { KEYS_ALONE, PAIRS, POSITIONS, POSITIONS_ALONE };

/* In place of a mean length: segments of mean length 4, beside one that holds half the data. */
enum { SKEWED = -1 };

struct row {
    enum side side;
    enum kind kind;
    enum form form;
    lks_type type;
    int32_t weight_type; /* of a histogram; 0 if it only counts */
    enum payload payload;
    int32_t payload_type;
    int rank;
    int64_t shape[3]; /* of a matmul: m, n and k */
    int64_t n;        /* the product of the shape */
    int detail;       /* bins, the bits of a split, k, the mean length of a segment, or a batch */
    char name[64];
};

static inline bool has_bins(const struct row *row)
{
    return row->kind == BINCOUNT || row->kind == HISTOGRAM;
}

static inline bool cross_checks(const struct row *row)
{
    return row->kind == DIGEST || row->kind == COMPARE;
}

static inline bool is_users_kernel(const struct row *row)
{
    return row->kind >= AXPY;
}

static inline bool has_edges(const struct row *row)
{
    return row->form == EDGES || row->form == LOG_EDGES;
}

static inline bool has_skewed_samples(const struct row *row)
{
    return has_bins(row) && (row->form == ONE_BIN || row->form == SORTED || row->form == ZIPF);
}

static inline bool has_keys(const struct row *row)
{
    return row->kind == SPLIT || row->kind == SORT || row->kind == TOP_K;
}

/* Keys are ordered in lines, along the last axis. */
static inline int64_t line_length(const struct row *row)
{
    return row->shape[row->rank - 1];
}

static inline int64_t line_count(const struct row *row)
{
    return row->n / line_length(row);
}

enum operand {
    IN,      /* with its halo; a matmul's A and then B */
    EXTRA,   /* a second array, a U8 mask, weights, F32 edges, I64 ids, or I32 positions */
    VALUES,  /* of pairs; or, for a peer that has to be given them, the keys' positions */
    UNIFORM, /* for a yardstick, beside skewed samples: as many uniform ones */
    OUT,
    PAYLOAD, /* the values or positions of the keys in OUT */
    COUNT,   /* of what select and nonzero keep */
    OPERANDS,
};

/* A row's operands as vectors, which are empty if it does not use them, in the context's memory. */
struct problem {
    const struct row *row;
    lks_context *context;
    lks_array operands[OPERANDS];
    void *scratch; /* for a peer: on the CPU, 8 bytes for each key */
    size_t scratch_bytes;
};

/* `run` does the row's job once, on the GPU without waiting, or returns false if it has no way to.
 * It writes a histogram's counts as 32-bit integers, which is what the peers are fastest with. */
struct peer {
    const char *name;
    enum side side;
    bool (*run)(const struct problem *);
    const char *(*version)(
        void); /* NULL for a yardstick, which does a simpler job than the row's */
};

extern const struct peer peer_cub, peer_cub_reproducible, peer_cublas, peer_atomic_global,
    peer_atomic_shared, peer_openmp, peer_openmp_reduction, peer_openmp_atomic, peer_read, peer_tbb,
    peer_thrust, peer_boost, peer_openblas, peer_flat_cpu, peer_flat_gpu, peer_uniform_cpu,
    peer_uniform_gpu, peer_cub_segmented_sort, peer_cub_segmented_radix, peer_vqsort,
    peer_vqsort_serial, peer_vqsort_packed, peer_heap, peer_counting_sort, peer_blis,
    peer_cublas_stacked, peer_openmp_kernels, peer_sum_cpu, peer_sum_gpu;

#ifdef __cplusplus
}
#endif

#endif
