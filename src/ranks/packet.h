/* What a run of neighbouring ranks contributes to some results. It lies in host memory. */
#ifndef LKS_RANKS_PACKET_H
#define LKS_RANKS_PACKET_H

#include "core/types.h"

/* What the words hold. */
enum content {
    VALUES,   /* the results themselves, for an operator to which order is nothing */
    PARTIALS, /* of exact sums of floats */
    PLACES,   /* a key for each result, of which the lowest wins, and then their positions */
    NODES,    /* for each node of core/nodes.h, a value for each result */
};

struct packet {
    enum content content;
    lks_op op;          /* that combines values and nodes */
    lks_type type;      /* of those */
    int64_t count;      /* of results */
    int64_t begin, end; /* the positions that it covers */
    uint64_t failures;  /* the ranks that could not contribute. It is added along with the words */
    uint64_t words[];
};

enum { PACKET_HEAD_WORDS = sizeof(struct packet) / sizeof(uint64_t) };

/* How many words the packet needs at most, if all ranks together have `total` positions. */
int64_t lks_count_packet_words(const struct packet *packet, int64_t total);

/* Whether packets merge by adding their words. */
bool lks_adds_up(const struct packet *packet);

/* The values of a node; or for index 0, those of a packet of VALUES. */
LKS_INLINE void *lks_values_at(const struct packet *packet, int index)
{
    return (char *)packet->words + index * packet->count * lks_width(packet->type);
}

#endif
