/* Sorts what fits the cache. A kernel finds the order, and keys and values are then gathered. */
#include "cpu/sorter_parts.h"

/* What follows the words of a batch of short rows. */
struct batch_room {
    uint8_t columns[SHORT_BATCH];
    int64_t positions[SHORT_BATCH];
};

static int64_t words_bytes(int64_t n)
{
    return lks_whole_lines((n + WORD_SLACK) * (int64_t)sizeof(uint32_t));
}

int64_t lks_leaf_work(int64_t n)
{
    return lks_max(3 * words_bytes(n),
                   3 * words_bytes(SHORT_BATCH) + lks_whole_lines(sizeof(struct batch_room)));
}

int64_t lks_leaf_within(int64_t bytes)
{
    return (bytes / 3 - CACHE_LINE) / (int64_t)sizeof(uint32_t) - WORD_SLACK;
}

/* The words and their spare, which lie together, are free for a copy. */
static void permute_pairs(const struct sorter *sorter, const struct word_room *room, uint32_t mask,
                          int64_t n, struct pairs from, struct pairs to)
{
    const struct widths widths = sorter->widths;
    if (to.keys)
        lks_permute(room->sorted, mask, n, widths.key, from.keys, to.keys, room->words);
    if (to.values)
        lks_permute(room->sorted, mask, n, widths.value, from.values, to.values, room->words);
}

struct order {
    const struct sort_kernels *kernels;
    uint64_t flip;
    struct bounds bounds;
};

/* Floats of one sign, with no NaN among them, are in the order of their bits or its reverse. */
static struct order order_of(const struct sorter *sorter, const char *keys, int64_t n, bool bucket)
{
    if (sorter->of_bits && bucket) {
        const int shift = 64 - 8 * sorter->widths.key;
        const uint64_t all = UINT64_MAX >> shift, sign = all - all / 2;
        const uint64_t infinity = shift > 0 ? 0x7f800000 : 0x7ff0000000000000;
        const struct bounds bits = sorter->of_bits->bounds(keys, n, 0);
        const bool negative = bits.low >= sign;
        if (bits.high <= (negative ? sign : 0) + infinity)
            return negative == (sorter->flip != 0)
                       ? (struct order){sorter->of_bits, 0, bits}
                       : (struct order){sorter->of_bits, all, {all - bits.high, all - bits.low}};
    }
    return (struct order){sorter->kernels, sorter->flip,
                          sorter->kernels->bounds(keys, n, sorter->flip)};
}

static struct word_room word_room_for(char *work, int64_t n)
{
    return (struct word_room){
        .words = (uint32_t *)work,
        .spare = (uint32_t *)(work + words_bytes(n)),
        .sorted = (uint32_t *)(work + 2 * words_bytes(n)),
    };
}

/* Returns the mask of the sources in room->sorted, or 0 if it wrote `keys_out` instead. */
static uint32_t sort_by_words(const struct sorter *sorter, const struct word_room *room,
                              const char *keys, int64_t n, int64_t length, bool bucket,
                              char *keys_out)
{
    const struct order order = order_of(sorter, keys, n, bucket);
    return order.kernels->leaf(keys, n, length, order.flip, order.bounds, keys_out, room);
}

/* The part's next n keys most likely follow these. */
static const struct hint *hints_for(const struct sorter *sorter, struct pairs from, struct pairs to,
                                    int64_t n, struct hint *hints)
{
    const struct widths widths = sorter->widths;
    hints[0] = (struct hint){from.keys + n * widths.key, widths.key};
    hints[1] = (struct hint){from.values, from.values && to.values ? widths.value : 0};
    hints[2] = (struct hint){to.keys, to.keys ? widths.key : 0};
    hints[3] = (struct hint){to.values, to.values ? widths.value : 0};
    return sorter->far ? hints : NULL;
}

void lks_sort_leaf(const struct sorter *sorter, struct crew crew, struct pairs from,
                   struct pairs to, int64_t n, bool bucket)
{
    struct hint hints[HINTS];
    struct word_room room = word_room_for(lks_work_of(sorter, crew), n);
    room.hints = hints_for(sorter, from, to, n, hints);
    const uint32_t mask =
        sort_by_words(sorter, &room, from.keys, n, n, bucket, to.values ? NULL : to.keys);
    if (mask)
        permute_pairs(sorter, &room, mask, n, from, to);
}

/* Closes up the first `kept` sources of each row. */
static void keep_first(uint32_t *sources, int64_t rows, int length, int kept)
{
    for (int64_t row = 1; kept < length && row < rows; row++)
        for (int i = 0; i < kept; i++)
            sources[row * kept + i] = sources[row * length + i];
}

/* Each step takes a batch of rows at once, so that it need not wait for the step before. */
void lks_sort_short_rows(const struct sorter *sorter, struct crew crew, struct pairs from,
                         struct pairs to, int64_t rows, int length, int kept)
{
    char *work = lks_work_of(sorter, crew);
    struct hint hints[HINTS];
    struct word_room words = word_room_for(work, SHORT_BATCH);
    struct batch_room *room = (struct batch_room *)(work + 3 * words_bytes(SHORT_BATCH));
    const int64_t batch = lks_min(SHORT_BATCH / length, rows);
    memset(room->columns, 0, sizeof room->columns);
    for (int64_t i = 0, column = 0; i < batch * length;
         i++, column = column + 1 < length ? column + 1 : 0) {
        room->columns[i] = (uint8_t)column;
        if (to.values && !from.values)
            lks_put_position(room->positions, sorter->widths.value, i, column);
    }
    for (int64_t row = 0; row < rows; row += batch) {
        const int64_t count = lks_min(batch, rows - row), n = count * length;
        struct pairs in = lks_pairs_from(from, sorter->widths, row * length);
        const struct pairs out = lks_pairs_from(to, sorter->widths, row * kept);
        words.hints = hints_for(sorter, in, kept == length ? out : (struct pairs){0}, n, hints);
        in.values = in.values ? in.values : (char *)room->positions;
        uint32_t mask = UINT32_MAX;
        if (length <= sorter->kernels->tiny_length)
            sorter->kernels->tiny_rows(in.keys, n, length, sorter->flip, room->columns,
                                       words.sorted);
        else
            mask = sort_by_words(sorter, &words, in.keys, n, length, false,
                                 out.values || kept < length ? NULL : out.keys);
        if (mask) {
            keep_first(words.sorted, count, length, kept);
            permute_pairs(sorter, &words, mask, count * kept, in, out);
        }
    }
}
