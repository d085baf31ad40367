/* An MPI communicator, as the core's struct ranks. */
#include "mpi/communicator.h"

#include <stdio.h>
#include <stdlib.h>

struct communicator {
    struct ranks ranks;
    MPI_Comm comm;
};

static MPI_Comm comm_of(const struct ranks *ranks)
{
    return ((const struct communicator *)ranks)->comm;
}

/* MPI returns an error only if the program has asked it not to abort. */
static const char *check(int code, const char *function)
{
    static _Thread_local char cause[64 + MPI_MAX_ERROR_STRING];
    if (code == MPI_SUCCESS)
        return NULL;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    (void)snprintf(cause, sizeof cause, "%s failed: %s", function, text);
    return cause;
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function)

static const char *gather_cards(const struct ranks *ranks, const struct card *own)
{
    return CALL(MPI_Allgather, own, sizeof *own, MPI_BYTE, ranks->cards, sizeof *own, MPI_BYTE,
                comm_of(ranks));
}

static const char *broadcast(const struct ranks *ranks, void *data, int bytes, int root)
{
    return CALL(MPI_Bcast, data, bytes, MPI_BYTE, root, comm_of(ranks));
}

static const char *add(const struct ranks *ranks, uint64_t *words, int count)
{
    return CALL(MPI_Allreduce, MPI_IN_PLACE, words, count, MPI_UINT64_T, MPI_SUM, comm_of(ranks));
}

/* A packet is one element of its datatype, so MPI never cuts it up. */
/* NOLINTNEXTLINE(readability-non-const-parameter): this is an MPI_User_function */
static void merge_one(void *earlier, void *later, int *count, MPI_Datatype *type)
{
    (void)type;
    if (*count > 0)
        lks_merge_packets_(earlier, later);
}

/* Making the handles anew costs little, and leaves nothing to free before MPI_Finalize. */
static const char *merge(const struct ranks *ranks, void *packet, int words, bool exclusive)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op op = MPI_OP_NULL;
    const char *cause = CALL(MPI_Type_contiguous, words, MPI_UINT64_T, &type);
    if (!cause)
        cause = CALL(MPI_Type_commit, &type);
    if (!cause)
        cause = CALL(MPI_Op_create, merge_one, false, &op);
    if (!cause)
        cause = exclusive ? CALL(MPI_Exscan, MPI_IN_PLACE, packet, 1, type, op, comm_of(ranks))
                          : CALL(MPI_Allreduce, MPI_IN_PLACE, packet, 1, type, op, comm_of(ranks));
    if (op != MPI_OP_NULL)
        MPI_Op_free(&op);
    if (type != MPI_DATATYPE_NULL)
        MPI_Type_free(&type);
    return cause;
}

/* NULL if there is none. */
static const char *objection_to(MPI_Comm comm)
{
    int initialized = 0, finalized = 0, is_inter = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (!initialized || finalized)
        return finalized ? "MPI_Finalize has been called" : "MPI_Init has not been called";
    if (comm == MPI_COMM_NULL)
        return "comm is MPI_COMM_NULL";
    const char *cause = CALL(MPI_Comm_test_inter, comm, &is_inter);
    return is_inter ? "comm is an intercommunicator, whose ranks have no one order" : cause;
}

enum { CARDS_ON_STACK = 1024 };

static lks_status join(struct ranks *ranks, MPI_Comm comm, struct card *on_stack)
{
    ranks->cause = objection_to(comm);
    if (ranks->cause)
        return LKS_ERROR_ARGUMENT;
    MPI_Comm_rank(comm, &ranks->rank);
    MPI_Comm_size(comm, &ranks->count);
    ranks->cards = ranks->count <= CARDS_ON_STACK
                       ? on_stack
                       : malloc((size_t)ranks->count * sizeof *ranks->cards);
    if (ranks->cards)
        return LKS_OK;
    /* This rank cannot even tell the others, so it does as MPI would. */
    MPI_Comm_call_errhandler(comm, MPI_ERR_NO_MEM);
    ranks->cause = "no host memory for 16 bytes from each rank";
    return LKS_ERROR_MEMORY;
}

lks_status lks_run_on(lks_context *context, MPI_Comm comm, const struct collective *collective)
{
    struct communicator communicator = {
        {.gather_cards = gather_cards, .broadcast = broadcast, .add = add, .merge = merge}, comm};
    struct ranks *ranks = &communicator.ranks;
    struct card on_stack[CARDS_ON_STACK];
    ranks->status = join(ranks, comm, on_stack);
    const lks_status status = lks_run_collective_(RANKS_PROTOCOL, context, ranks, collective);
    if (ranks->cards != on_stack)
        free(ranks->cards);
    return status;
}
