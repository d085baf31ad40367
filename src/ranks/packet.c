#include "ranks/packet.h"

#include "core/float_mode.h"
#include "core/nodes.h"
#include "cpu/cpu.h"
#include "ranks/ranks.h"

int64_t lks_count_packet_words(const struct packet *packet, int64_t total)
{
    const int64_t count = lks_min(packet->count, (int64_t)1 << 40); /* still far too many */
    const int64_t bytes = count * lks_width(packet->type);
    switch (packet->content) {
    case VALUES: return lks_divide_up(bytes, sizeof(uint64_t));
    case PARTIALS: return count * LKS_PARTIAL_WORDS;
    case PLACES: return 2 * count;
    default: return lks_divide_up(2 * bytes * lks_bit_length((uint64_t)total), sizeof(uint64_t));
    }
}

bool lks_adds_up(const struct packet *packet)
{
    return packet->content == PARTIALS ||
           (packet->content == VALUES && packet->op == LKS_SUM && lks_width(packet->type) == 8);
}

/* An empty part has the highest key, and its position of -1 loses every tie. */
static void merge_places(const uint64_t *earlier, uint64_t *later, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (earlier[i] < later[i] ||
            (earlier[i] == later[i] && earlier[count + i] < later[count + i])) {
            later[i] = earlier[i];
            later[count + i] = earlier[count + i];
        }
}

static int list_sizes(const struct packet *packet, int64_t *sizes)
{
    int count = 0;
    for (int64_t at = packet->begin; at < packet->end; at += sizes[count++])
        sizes[count] = lks_node_size(at, packet->end);
    return count;
}

/* Only the node at the seam is new. It grows from the later packet's first one, for as long as
 * either packet has its sibling. The operators commute. */
static void merge_nodes(const struct packet *earlier, struct packet *later)
{
    int64_t sizes_before[LKS_MOST_NODES], sizes[LKS_MOST_NODES];
    int before = list_sizes(earlier, sizes_before), next = 1;
    const int count = list_sizes(later, sizes);
    const size_t bytes = (size_t)(later->count * lks_width(later->type));
    if (count > 0) {
        for (int64_t size = sizes[0];; size *= 2) {
            const bool is_right = later->begin & size;
            if (is_right ? before == 0 || sizes_before[before - 1] != size
                         : next == count || sizes[next] != size)
                break;
            lks_cpu_combine(later->op, later->type, later->words,
                            is_right ? lks_values_at(earlier, --before)
                                     : lks_values_at(later, next++),
                            later->count);
        }
        memmove(lks_values_at(later, before + 1), lks_values_at(later, next),
                (size_t)(count - next) * bytes);
        memmove(lks_values_at(later, before), later->words, bytes);
    }
    memcpy(later->words, earlier->words, (size_t)before * bytes);
}

/* MPI may call it on a thread of its own. */
void lks_merge_packets_(const void *earlier_packet, void *later_packet)
{
    const struct packet *earlier = earlier_packet;
    struct packet *later = later_packet;
    lks_float_mode callers_mode;
    lks_float_mode_enter(&callers_mode);
    if (later->content == NODES)
        merge_nodes(earlier, later);
    else if (later->content == PLACES)
        merge_places(earlier->words, later->words, later->count);
    else
        lks_cpu_combine(later->op, later->type, later->words, earlier->words, later->count);
    later->begin = earlier->begin;
    later->failures += earlier->failures;
    lks_float_mode_leave(&callers_mode);
}
