/* Bad offsets, parents, indices, edges and subscripts, which only a kernel can find. */
#ifndef LKS_CORE_FAULT_H
#define LKS_CORE_FAULT_H

#include "core/kernel_abi.h"
#include "core/types.h"

enum fault_kind {
    NO_FAULT,
    OFFSET_OUTSIDE, /* `bound` is the number of elements */
    OFFSET_FALLS,   /* `bound` is the offset in front of it */
    PARENT_OUTSIDE, /* `bound` is the number of segments */
    PARENT_FALLS,   /* `bound` is the parent in front of it */
    INDEX_OUTSIDE,  /* `bound` is the first extent */
    EDGE_FALLS,     /* `bound` is the edge in front of it; both are the bits of doubles */
};

/* A vector of 32- or 64-bit integers: offsets, parents or indices. */
struct positions {
    lks_type type;
    const void *data;
    int origin; /* the entry that stands for position 0 */
};

/* It counts from 0. An entry too large for an I64 is outside any range all the same. */
LKS_INLINE int64_t lks_position_at(struct positions positions, int64_t i)
{
    switch (positions.type) {
    case LKS_I32: return (int64_t)((const int32_t *)positions.data)[i] - positions.origin;
    case LKS_U32: return (int64_t)((const uint32_t *)positions.data)[i] - positions.origin;
    default: return (int64_t)(((const uint64_t *)positions.data)[i] - (uint64_t)positions.origin);
    }
}

/* Entry `at` of some positions of that `type` is bad. Only its message counts from `origin`. */
struct data_fault {
    enum fault_kind kind;
    lks_type type;
    int64_t at, value, bound;
    int origin;
};

/* What is wrong with segment i, from offsets[i] == begin to offsets[i + 1] == end, of n elements.
 */
LKS_INLINE struct data_fault lks_offsets_fault(struct positions offsets, int64_t i, int64_t begin,
                                               int64_t end, int64_t n)
{
    const bool early = begin < 0 || begin > n, outside = early || end < 0 || end > n;
    const struct data_fault fault = {outside       ? OFFSET_OUTSIDE
                                     : end < begin ? OFFSET_FALLS
                                                   : NO_FAULT,
                                     offsets.type,
                                     i + !early,
                                     early ? begin : end,
                                     outside ? n : begin,
                                     offsets.origin};
    return fault;
}

/* What is wrong with parents[i] == parent, which follows `previous`, or 0 if it is the first. */
LKS_INLINE struct data_fault lks_parent_fault(struct positions parents, int64_t i, int64_t previous,
                                              int64_t parent, int64_t segments)
{
    const bool outside = parent < 0 || parent >= segments;
    const struct data_fault fault = {outside             ? PARENT_OUTSIDE
                                     : parent < previous ? PARENT_FALLS
                                                         : NO_FAULT,
                                     parents.type,
                                     i,
                                     parent,
                                     outside ? segments : previous,
                                     parents.origin};
    return fault;
}

/* indices[i] == index is none of the `entries`. */
LKS_INLINE struct data_fault lks_index_fault(struct positions indices, int64_t i, int64_t index,
                                             int64_t entries)
{
    const struct data_fault fault = {INDEX_OUTSIDE, indices.type, i,
                                     index,         entries,      indices.origin};
    return fault;
}

LKS_BEGIN_C

/* LKS_OK for NO_FAULT. Any other sets this thread's message and gives LKS_ERROR_DATA. */
lks_status lks_report_fault(const struct data_fault *fault);

/* Likewise, for a bad subscript in a user's kernel. */
lks_status lks_report_stray(const struct lks_stray *stray);

LKS_END_C

#endif
