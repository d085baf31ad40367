/* A row is scattered into buckets that fit the cache, and each of those leaves is sorted on its way
 * to the output. A bucket that comes out too large is scattered again, back and forth between
 * scratch and output: by one part, or by all if it would keep the others waiting.
 *
 * The first two levels fit their buckets to a sample. Deeper ones cut the exact range of their keys
 * evenly, which takes seven bits or more from it and so bounds the depth on any input.
 *
 * Keys that have no output go back and forth with a small stand-in. A bucket too large for that
 * keeps its place: its keys are sifted from the input anew, and scattered over their old order. */
#include "cpu/digit_map.h"
#include "cpu/scatter.h"
#include "cpu/sorter_parts.h"

enum {
    SAMPLED_LEVELS = 2,
    EVEN_LEVELS = 10,
    EVEN_BUCKETS = 256,
    BUCKET = 15 << 10, /* keys; so that positions in it seldom need a 15th bit */
    FEWEST_BUCKETS = 32,
    WORTH_A_LOOK = 256, /* keys, to see whether they are in order already */
};
_Static_assert(LEAF / 3 >= FEWEST_BUCKETS * KEYS_PER_SAMPLE, "each bucket has a sample");

/* What a part's room ends with. */
struct tables {
    uint32_t curve[CELLS];
    int64_t sampled_offsets[SAMPLED_LEVELS][MOST_BUCKETS + 1];
    int64_t even_offsets[EVEN_LEVELS][EVEN_BUCKETS + 1];
};

/* For the output that a row's keys lack. */
struct stand_in {
    const char *row;
    int64_t length;
    int64_t most; /* keys that it may hold */
    char *keys;
    int64_t each; /* keys for each part, while they sort buckets of their own */
};

/* Keys that are next to each other in the output. */
struct piece {
    int64_t n;
    int level;
    struct pairs from, out;
    struct pairs next, after_next;   /* where this level and the next scatter to */
    const struct stand_in *stand_in; /* for want of after_next.keys; or NULL */
};

static struct tables *tables_of(const struct sorter *sorter, struct crew crew)
{
    return (struct tables *)(lks_work_of(sorter, crew) + sorter->work_bytes);
}

static int64_t buckets_for(int64_t n)
{
    return lks_min(lks_max(n / BUCKET, FEWEST_BUCKETS), MOST_BUCKETS);
}

int64_t lks_tables_bytes(void)
{
    return lks_whole_lines(sizeof(struct tables));
}

int64_t lks_level_work(struct widths widths, int64_t n, int parts)
{
    return lks_scatter_room(buckets_for(n), widths, n / parts);
}

struct survey {
    const struct sorter *sorter;
    const struct piece *piece;
    struct crew crew;
    atomic_bool falls;
};

static void check_order(void *data, int part, int parts)
{
    struct survey *survey = data;
    const struct sorter *sorter = survey->sorter;
    const struct range share = lks_share(survey->piece->n - 1, part, parts);
    if (!sorter->kernels->in_order(survey->piece->from.keys + share.begin * sorter->widths.key,
                                   share.end - share.begin + 1, sorter->flip))
        atomic_store_explicit(&survey->falls, true, memory_order_relaxed);
}

static bool is_in_order(const struct sorter *sorter, struct crew crew, const struct piece *piece)
{
    if (!sorter->kernels->in_order(piece->from.keys, lks_min(piece->n, WORTH_A_LOOK), sorter->flip))
        return false;
    struct survey survey = {sorter, piece, crew, false};
    lks_team_run(&sorter->cpu->team, crew.parts, check_order, &survey);
    return !atomic_load(&survey.falls);
}

static struct bounds *bounds_of(const struct survey *survey, int part)
{
    return (struct bounds *)lks_work_of(survey->sorter,
                                        (struct crew){survey->crew.first + part, 1});
}

static void find_bounds(void *data, int part, int parts)
{
    const struct survey *survey = data;
    const struct sorter *sorter = survey->sorter;
    const struct range share = lks_share(survey->piece->n, part, parts);
    *bounds_of(survey, part) =
        sorter->kernels->bounds(survey->piece->from.keys + share.begin * sorter->widths.key,
                                share.end - share.begin, sorter->flip);
}

static struct bounds exact_bounds(const struct sorter *sorter, struct crew crew,
                                  const struct piece *piece)
{
    struct survey survey = {sorter, piece, crew, false};
    lks_team_run(&sorter->cpu->team, crew.parts, find_bounds, &survey);
    struct bounds all = {UINT64_MAX, 0};
    for (int part = 0; part < crew.parts; part++) {
        const struct bounds some = *bounds_of(&survey, part);
        all.low = some.low < all.low ? some.low : all.low;
        all.high = some.high > all.high ? some.high : all.high;
    }
    return all;
}

static struct digit_map map_for(const struct sorter *sorter, struct crew crew,
                                const struct piece *piece)
{
    if (piece->level < SAMPLED_LEVELS)
        return lks_sampled_map(&(struct map_request){
            .kernels = sorter->kernels,
            .flip = sorter->flip,
            .floats = sorter->of_bits != NULL,
            .keys = piece->from.keys,
            .width = sorter->widths.key,
            .n = piece->n,
            .buckets = buckets_for(piece->n),
            .leaf = sorter->leaf,
            .curve = tables_of(sorter, crew)->curve,
            .room = lks_work_of(sorter, crew),
        });
    return lks_even_map(sorter->flip, exact_bounds(sorter, crew, piece), EVEN_BUCKETS);
}

/* A piece that has been scattered. */
struct level {
    const struct sorter *sorter;
    struct crew crew;
    struct piece piece;
    int64_t buckets;
    const int64_t *offsets;
    int64_t shared; /* a larger bucket is sorted by the whole crew */
    _Alignas(CACHE_LINE) _Atomic int64_t tickets;
};

/* A piece has all of the row's keys that lie within its bounds, and in the row's order. */
static void scatter_keys_anew(const struct level *level, struct scatter scatter)
{
    const struct sorter *sorter = level->sorter;
    const struct piece *piece = &level->piece;
    scatter.sieve = sorter->kernels->within;
    scatter.sieve_rule = &(struct digit_map){
        .flip = sorter->flip,
        .bounds = exact_bounds(sorter, level->crew, piece),
    };
    scatter.n = piece->stand_in->length;
    scatter.from = lks_pairs(piece->stand_in->row, NULL);
    scatter.to = lks_pairs(piece->next.keys, NULL);
    lks_scatter_count(&scatter);
    lks_scatter_move(&scatter);
}

static void scatter_piece(struct level *level)
{
    const struct sorter *sorter = level->sorter;
    const struct piece *piece = &level->piece;
    const struct digit_map map = map_for(sorter, level->crew, piece);
    const bool keys_stay = piece->stand_in && piece->next.keys == piece->from.keys;
    struct scatter scatter = {
        .team = &sorter->cpu->team,
        .kernels = sorter->cpu->kernels,
        .digits = sorter->kernels->digits,
        .rule = &map,
        .n = piece->n,
        .buckets = map.buckets,
        .widths = sorter->widths,
        .from = piece->from,
        .to = {keys_stay ? NULL : piece->next.keys, piece->next.values},
        .parts = level->crew.parts,
        .rooms = lks_work_of(sorter, level->crew),
        .room_bytes = sorter->work_bytes,
        .stride = sorter->room_bytes,
    };
    struct tables *tables = tables_of(sorter, level->crew);
    int64_t *offsets = piece->level < SAMPLED_LEVELS
                           ? tables->sampled_offsets[piece->level]
                           : tables->even_offsets[piece->level - SAMPLED_LEVELS];
    memcpy(offsets, lks_scatter_count(&scatter), map.buckets * sizeof *offsets);
    offsets[map.buckets] = piece->n;
    lks_scatter_move(&scatter);
    if (keys_stay)
        scatter_keys_anew(level, scatter);
    level->buckets = map.buckets;
    level->offsets = offsets;
    level->shared =
        scatter.parts > 1 ? lks_max(piece->n / (4 * scatter.parts), 4 * SORT_GRAIN) : INT64_MAX;
    if (piece->stand_in)
        level->shared =
            lks_min(level->shared, lks_max(piece->stand_in->most / sorter->parts, sorter->leaf));
}

static int64_t size_of(const struct level *level, int64_t bucket)
{
    return level->offsets[bucket + 1] - level->offsets[bucket];
}

static void sort_piece(const struct sorter *sorter, struct crew crew, const struct piece *piece);

static void sort_bucket(const struct level *level, struct crew crew, int64_t bucket)
{
    const struct widths widths = level->sorter->widths;
    const int64_t first = level->offsets[bucket];
    struct piece piece = {
        .n = size_of(level, bucket),
        .level = level->piece.level + 1,
        .from = lks_pairs_from(level->piece.next, widths, first),
        .out = lks_pairs_from(level->piece.out, widths, first),
        .next = lks_pairs_from(level->piece.after_next, widths, first),
    };
    piece.after_next = piece.from;
    const struct stand_in *stand_in = level->piece.stand_in;
    if (stand_in && piece.n > stand_in->most) {
        piece.next.keys = piece.from.keys;
        piece.after_next.keys = NULL;
        piece.stand_in = stand_in;
    } else if (stand_in && stand_in->keys) {
        piece.next.keys = stand_in->keys + crew.first * stand_in->each * widths.key;
    }
    if (piece.n > 0)
        sort_piece(level->sorter, crew, &piece);
}

static void sort_own_buckets(void *data, int part, int parts)
{
    struct level *level = data;
    const int64_t tickets = parts > 1 ? lks_min(level->buckets, TICKETS_PER_PART * parts) : 1;
    for (int64_t ticket = 0; (ticket = lks_take_ticket(&level->tickets, 0)) < tickets;) {
        const struct range buckets = lks_share(level->buckets, ticket, tickets);
        for (int64_t bucket = buckets.begin; bucket < buckets.end; bucket++)
            if (size_of(level, bucket) <= level->shared)
                sort_bucket(level, (struct crew){level->crew.first + part, 1}, bucket);
    }
}

static void sort_buckets(struct level *level)
{
    lks_team_run(&level->sorter->cpu->team, level->crew.parts, sort_own_buckets, level);
    for (int64_t bucket = 0; bucket < level->buckets; bucket++) {
        const int64_t n = size_of(level, bucket);
        if (n > level->shared)
            sort_bucket(level, (struct crew){0, (int)lks_min(level->crew.parts, n / SORT_GRAIN)},
                        bucket);
    }
}

/* Sorts a piece if that takes no scatter. */
static bool finish_piece(const struct sorter *sorter, struct crew crew, const struct piece *piece)
{
    if (piece->n == 1 || (piece->n >= WORTH_A_LOOK && is_in_order(sorter, crew, piece)))
        lks_copy_pairs(&sorter->cpu->team, crew.parts, sorter->widths, piece->from, piece->out,
                       piece->n);
    else if (piece->n <= (piece->level > 0 ? sorter->leaf : sorter->whole_row))
        lks_sort_leaf(sorter, crew, piece->from, piece->out, piece->n, piece->level > 0);
    else
        return false;
    return true;
}

static void sort_piece(const struct sorter *sorter, struct crew crew, const struct piece *piece)
{
    if (finish_piece(sorter, crew, piece))
        return;
    struct level level = {.sorter = sorter, .crew = crew, .piece = *piece};
    scatter_piece(&level);
    sort_buckets(&level);
}

static struct piece row_piece(const struct sorter *sorter, struct crew crew, struct pairs from,
                              struct pairs to, int64_t n)
{
    const int64_t first = crew.first * sorter->length;
    struct piece piece = {
        n, 0, from, to, lks_pairs_from(sorter->copies, sorter->widths, first), to, NULL,
    };
    if (!to.values)
        piece.next.values = NULL;
    if (sorter->key_copies)
        piece.after_next.keys = sorter->key_copies + first * sorter->widths.key;
    return piece;
}

void lks_sort_rows(const struct sorter *sorter, struct crew crew, struct pairs from,
                   struct pairs to, int64_t rows, int64_t length)
{
    if (length <= SHORT_ROW && rows > 2) {
        lks_sort_short_rows(sorter, crew, from, to, rows, (int)length, (int)length);
        return;
    }
    crew.parts = length > LEAF ? (int)lks_min(crew.parts, length / SORT_GRAIN) : 1;
    for (int64_t first = 0; first < rows * length; first += length) {
        const struct pairs in = lks_pairs_from(from, sorter->widths, first);
        const struct pairs out = lks_pairs_from(to, sorter->widths, first);
        if (length > 1 && length < WORTH_A_LOOK) {
            lks_sort_leaf(sorter, crew, in, out, length, false);
        } else {
            const struct piece piece = row_piece(sorter, crew, in, out, length);
            sort_piece(sorter, crew, &piece);
        }
    }
}

/* Finds room for the keys of the buckets that will be scattered again. */
static lks_status take_stand_in(const struct level *level, struct stand_in *stand_in)
{
    const struct sorter *sorter = level->sorter;
    int64_t longest_shared = 0;
    for (int64_t bucket = 0; bucket < level->buckets; bucket++) {
        const int64_t n = size_of(level, bucket);
        const struct piece piece = {
            .n = n,
            .from = lks_pairs_from(level->piece.next, sorter->widths, level->offsets[bucket]),
        };
        int64_t *longest = n > level->shared ? &longest_shared : &stand_in->each;
        if (n > lks_max(*longest, sorter->leaf) && !is_in_order(sorter, level->crew, &piece))
            *longest = n;
    }
    if (longest_shared > stand_in->most) /* its own buckets may have any size */
        stand_in->each = stand_in->most / sorter->parts;
    const int64_t keys =
        lks_min(lks_max(longest_shared, sorter->parts * stand_in->each), stand_in->most);
    return lks_take_array(&sorter->cpu->scratch, keys * sorter->widths.key, &stand_in->keys);
}

lks_status lks_sort_row(const struct sorter *sorter, struct pairs from, struct pairs to, int64_t n)
{
    const struct crew crew = {0, sorter->parts};
    struct level level = {
        .sorter = sorter,
        .crew = crew,
        .piece = row_piece(sorter, crew, from, to, n),
    };
    if (finish_piece(sorter, crew, &level.piece))
        return LKS_OK;
    struct stand_in stand_in = {.row = from.keys, .length = n, .most = sorter->stand_in_keys};
    level.piece.stand_in = to.keys ? NULL : &stand_in;
    scatter_piece(&level);
    if (!to.keys)
        LKS_TRY(take_stand_in(&level, &stand_in));
    sort_buckets(&level);
    return LKS_OK;
}
