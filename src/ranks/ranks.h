/* Calls across ranks, as liblockstep-mpi sees them. The core does all but move the messages, and so
 * stays free of MPI. This interface is private: both libraries come from one release. */
#ifndef LKS_RANKS_RANKS_H
#define LKS_RANKS_RANKS_H

#include <lockstep/lockstep.h>

#include <stdbool.h>

/* It rises with any change to this file, or to what ranks send each other. */
enum { RANKS_PROTOCOL = 1 };

enum collective_kind {
    ACROSS_REDUCE,
    ACROSS_REDUCE_AXES,
    ACROSS_DOT,
    ACROSS_SCAN,
    ACROSS_BINCOUNT,
    ACROSS_HISTOGRAM,
    ACROSS_HISTOGRAM_EDGES,
};

/* The arguments of an lks_mpi_ function. Those that it lacks are zero. */
struct collective {
    enum collective_kind kind;
    lks_op op;
    lks_scan_kind scan_kind;
    uint32_t axes;
    double lo, hi;
    lks_array in, second, edges, out; /* second: the other factor, or the weights */
};

/* What each rank tells all others before they compute. */
struct card {
    int64_t length;     /* of its part, or its failed status negated */
    uint64_t signature; /* of the arguments that they must share */
};

/* A communicator. Its functions are collective, and return NULL or else the cause of a failure. */
struct ranks {
    int rank, count;
    struct card *cards; /* room for one from each */

    const char *(*gather_cards)(const struct ranks *, const struct card *own);
    const char *(*broadcast)(const struct ranks *, void *data, int bytes, int root);
    /* Replaces each word by its sum over all ranks. */
    const char *(*add)(const struct ranks *, uint64_t *words, int count);
    /* Replaces a packet of so many words by the merger of all, in rank order. If `exclusive`, it
     * merges those of the earlier ranks, and leaves that of rank 0 undefined. */
    const char *(*merge)(const struct ranks *, void *packet, int words, bool exclusive);

    lks_status status; /* a failure if the communicator is unusable, and `cause` says why */
    const char *cause;
};

/* `protocol` is the caller's RANKS_PROTOCOL. */
LKS_API lks_status lks_run_collective_(int protocol, lks_context *context,
                                       const struct ranks *ranks,
                                       const struct collective *collective);

/* Takes into a packet that of the ranks just before it. It is associative. */
LKS_API void lks_merge_packets_(const void *earlier, void *later);

#endif
