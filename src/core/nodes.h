/* The largest nodes of the contract's tree that make up a range of positions. Their sizes first
 * rise, each being a right child, and then fall. */
#ifndef LKS_CORE_NODES_H
#define LKS_CORE_NODES_H

#include "core/common.h"

/* No size occurs more than twice. */
enum { LKS_MOST_NODES = 2 * 63 };

/* Of the first of them in [begin, end), which is not empty. */
LKS_INLINE int64_t lks_node_size(int64_t begin, int64_t end)
{
    const int64_t bits = begin | lks_top_bit(end - begin);
    return bits & -bits;
}

LKS_INLINE int lks_count_nodes(int64_t begin, int64_t end)
{
    int count = 0;
    for (; begin < end; begin += lks_node_size(begin, end))
        count++;
    return count;
}

#endif
