/* What the benchmark's harness and its peers share. */
#ifndef LKS_BENCH_H
#define LKS_BENCH_H

#include <lockstep/lockstep.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

enum side { CPU, GPU };
enum kind { SUM, MAX, SCAN, BINCOUNT, HISTOGRAM, SPLIT, MATMUL };

/* Floats are uniform in [-1, 1), which is also a histogram's range. Integers are uniform over the
 * bins of a bincount, else over their type. */
struct row {
    const char *name;
    enum side side;
    enum kind kind;
    lks_type type;
    int64_t n;  /* elements, or the side of the square matrices */
    int detail; /* bins, or the bits of a split */
};

/* A row's arrays, in the memory of the side that runs it. A matmul's `in` holds A and then B. */
struct problem {
    const struct row *row;
    void *in, *out;
    void *scratch; /* for a peer on the GPU */
    size_t scratch_bytes;
};

/* `run` does the row's job once, on the GPU without waiting, or returns false if it has no way to.
 * It writes counts as 32-bit integers, which is what the peers are fastest with. */
struct peer {
    const char *name;
    enum side side;
    bool (*run)(const struct problem *);
    const char *(*version)(void);
};

extern const struct peer peer_cub, peer_cublas, peer_openmp, peer_tbb, peer_boost, peer_openblas;

#ifdef __cplusplus
}
#endif

#endif
