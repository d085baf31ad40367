/* Frequent itemsets by the Apriori method.
 *
 *     apriori FILE FRACTION
 *
 * Each line of FILE that is not blank is a transaction: the numbers of its items. A set's support
 * is the number of transactions that hold all of it, and the set is frequent if that is at least
 * FRACTION of them. Every part of a frequent set is frequent, so the candidates of each size come
 * from joining the frequent sets of the size before. The empty set is not counted.
 *
 * Beyond the input, memory holds a bit for each frequent item and transaction, the frequent sets of
 * two sizes, and one batch of candidates. Every candidate is counted over all transactions, which
 * suits dense data best.
 *
 * It shows kernels with `raw` arrays and loops, between sorts, scans, bincounts and gathers. */
#include "fimi.h"
#include "load.h"

const char program[] = "apriori";

enum { ITEM, TRANSACTION };
enum { BATCH = 1 << 16 };

/* An item's rank is its place among the frequent ones. A level is a matrix with a row for each
 * frequent set of one size, in rising order: the ranks of its items, rising, and then its support.
 */
static int64_t minimum;  /* the least support of a frequent set */
static lks_array names;  /* for each rank, the item's number */
static lks_array owners; /* for each rank, a row with a bit for each transaction */

/* In sorted entries, finds the last of each item, and the last of its repeats in a transaction. */
static const lks_kernel_source mark = {
    .params = "raw uint64_t items, raw uint64_t transactions, out int64_t last, out int64_t counts",
    .map = "int64_t i = lks_index(0);\n"
           "last = i + 1 == lks_size(items) || items[i + 1] != items[i];\n"
           "counts = last || transactions[i + 1] != transactions[i];",
};

static const lks_kernel_source judge = {
    .params = "int64_t support, int64_t minimum, out int64_t frequent",
    .map = "frequent = support >= minimum;",
};

/* Gives each entry's bit and its word of `owners`. A bincount leaves out the word -1. */
static const lks_kernel_source place = {
    .params = "int64_t id, uint64_t transaction, int64_t counts, raw int64_t frequent,"
              "raw int64_t ranks, int64_t words, out int64_t word, out uint64_t bit",
    .map = "word = counts && frequent[id] ? ranks[id] * words + (int64_t)(transaction / 64) : -1;\n"
           "bit = 1ULL << transaction % 64;",
};

/* A set's partners are the later ones that differ from it only in their last item. They follow it
 * directly, so a binary search finds their end. */
static const lks_kernel_source count_partners = {
    .params = "raw int64_t level, out int64_t partners",
    .preamble = "bool share_prefix(raw int64_t level, int64_t a, int64_t b)\n"
                "{\n"
                "    for (int64_t i = lks_shape(level, 1) - 3; i >= 0; i--)\n"
                "        if (level[a][i] != level[b][i])\n"
                "            return false;\n"
                "    return true;\n"
                "}",
    .map = "int64_t set = lks_index(0), low = set, high = lks_shape(level, 0);\n"
           "while (high - low > 1) {\n"
           "    int64_t middle = (low + high) / 2;\n"
           "    if (share_prefix(level, set, middle)) low = middle; else high = middle;\n"
           "}\n"
           "partners = low - set;",
};

/* The candidates from offsets[s] up to offsets[s + 1] join set s with each of its partners. */
static const lks_kernel_source join = {
    .params = "raw int64_t offsets, int64_t first, out int64_t set, out int64_t partner",
    .map = "int64_t candidate = first + lks_index(0), high = lks_size(offsets) - 1;\n"
           "while (high - set > 1) {\n"
           "    int64_t middle = (set + high) / 2;\n"
           "    if (offsets[middle] <= candidate) set = middle; else high = middle;\n"
           "}\n"
           "partner = set + 1 + candidate - offsets[set];",
};

/* Runs over a column of candidates and a row of words, so an element is 64 transactions. */
static const lks_kernel_source count_support = {
    .params = "raw uint64_t owners, raw int64_t level, int64_t set, int64_t partner, int64_t word,"
              "sum int64_t support",
    .map = "int64_t last = lks_shape(level, 1) - 2;\n"
           "uint64_t common = owners[level[partner][last]][word];\n"
           "for (int64_t i = last; i >= 0 && common; i--)\n"
           "    common &= owners[level[set][i]][word];\n"
           "support = lks_popcount(common);",
};

static const lks_kernel_source count_up = {.params = "out int64_t i", .map = "i = lks_index(0);"};

static int64_t reduce(lks_op op, lks_array integers)
{
    int64_t result;
    must(lks_reduce(NULL, op, integers, LKS_SCALAR(&result)));
    return result;
}

/* Sets the mask, and returns the number of frequent supports. */
static int64_t find_frequent(lks_array supports, lks_array frequent)
{
    RUN_ONCE(judge, 0, supports, LKS_SCALAR(&minimum), frequent);
    return reduce(LKS_SUM, frequent);
}

/* Sets `names` and `owners`, and returns the first level. */
static lks_array count_items(lks_array entries, int64_t words)
{
    /* The sort is stable, so each item's transactions still rise, and repeats are neighbours. */
    const int64_t n = entries.shape[0];
    const lks_array items = lks_reshape(columns_of(entries, ITEM, 1), 1, &n);
    const lks_array transactions = lks_reshape(columns_of(entries, TRANSACTION, 1), 1, &n);
    const lks_array last = new_vector(LKS_I64, n), counts = new_vector(LKS_I64, n);
    must(lks_sort(NULL, LKS_ASCENDING, items, transactions, items, transactions));
    RUN_ONCE(mark, 0, items, transactions, last, counts);

    /* Ids number the items without gaps, however large their own numbers are. */
    const int64_t distinct = reduce(LKS_SUM, last);
    const lks_array ids = new_vector(LKS_I64, n), numbers = new_vector(LKS_U64, distinct);
    const lks_array supports = new_vector(LKS_I64, distinct);
    const lks_array frequent = new_vector(LKS_I64, distinct), ranks = new_vector(LKS_I64, distinct);
    must(lks_scan(NULL, LKS_SUM, LKS_EXCLUSIVE, last, ids));
    must(lks_select(NULL, items, last, numbers, LKS_NONE));
    must(lks_bincount(NULL, ids, counts, supports));

    const int64_t kept = find_frequent(supports, frequent);
    const lks_array level = new_matrix(LKS_I64, kept, 2);
    names = new_vector(LKS_U64, kept);
    owners = new_matrix(LKS_U64, kept, words);
    RUN_ONCE(count_up, 0, columns_of(level, 0, 1));
    must(lks_select(NULL, supports, frequent, columns_of(level, 1, 1), LKS_NONE));
    must(lks_select(NULL, numbers, frequent, names, LKS_NONE));

    /* No bit comes twice, so adding bits up sets them. */
    const lks_array bins = new_vector(LKS_I64, n), bits = new_vector(LKS_U64, n);
    must(lks_scan(NULL, LKS_SUM, LKS_EXCLUSIVE, frequent, ranks));
    RUN_ONCE(place, 0, ids, transactions, counts, frequent, ranks, LKS_SCALAR(&words), bins, bits);
    if (kept > 0)
        must(lks_bincount(NULL, bins, bits, lks_vector(owners.data, LKS_U64, kept * words)));
    RELEASE(last, counts, ids, numbers, supports, frequent, ranks, bins, bits);
    return level;
}

/* Returns a view of the new rows. */
static lks_array add_rows(lks_array *level, int64_t count)
{
    const lks_array old = *level;
    if (count > 0) {
        *level = new_matrix(LKS_I64, old.shape[0] + count, old.shape[1]);
        must(lks_copy(NULL, old, rows_of(*level, 0, old.shape[0])));
        RELEASE(old);
    }
    return rows_of(*level, old.shape[0], count);
}

/* Adds to `next` the frequent ones among n candidates, from `first` on. */
static void try_batch(lks_array level, lks_array offsets, int64_t first, int64_t n, lks_array *next)
{
    const lks_array sets = new_matrix(LKS_I64, n, 1), partners = new_matrix(LKS_I64, n, 1);
    const lks_array supports = new_vector(LKS_I64, n), frequent = new_vector(LKS_I64, n);
    const lks_array words = new_vector(LKS_I64, owners.shape[1]);
    RUN_ONCE(join, 0, offsets, LKS_SCALAR(&first), sets, partners);
    RUN_ONCE(count_up, 0, words);
    RUN_ONCE(count_support, 1 << 1, owners, level, sets, partners, words, supports);

    /* A new row is the set's items, the partner's last item, and the support. */
    const int64_t kept = find_frequent(supports, frequent), size = level.shape[1] - 1;
    const lks_array rows = add_rows(next, kept), picked = new_vector(LKS_I64, kept);
    must(lks_select(NULL, sets, frequent, picked, LKS_NONE));
    must(lks_gather(NULL, columns_of(level, 0, size), picked, columns_of(rows, 0, size)));
    must(lks_select(NULL, partners, frequent, picked, LKS_NONE));
    must(lks_gather(NULL, columns_of(level, size - 1, 1), picked, columns_of(rows, size, 1)));
    must(lks_select(NULL, supports, frequent, columns_of(rows, size + 1, 1), LKS_NONE));
    RELEASE(sets, partners, supports, frequent, words, picked);
}

static lks_array next_level(lks_array level)
{
    const int64_t sets = level.shape[0];
    const lks_array partners = new_vector(LKS_I64, sets), offsets = new_vector(LKS_I64, sets + 1);
    RUN_ONCE(count_partners, 0, level, partners);
    must(lks_scan(NULL, LKS_SUM, LKS_EXCLUSIVE, partners, offsets));

    lks_array next = new_matrix(LKS_I64, 0, level.shape[1] + 1);
    const int64_t candidates = reduce(LKS_SUM, partners);
    for (int64_t first = 0, left = candidates; left > 0; first += BATCH, left -= BATCH)
        try_batch(level, offsets, first, left < BATCH ? left : BATCH, &next);
    RELEASE(partners, offsets);
    return next;
}

/* Prints a line on a level, and returns a digest of its sets and their supports. */
static uint64_t report(lks_array level)
{
    const int64_t count = level.shape[0], size = level.shape[1] - 1;
    const lks_array sets = new_matrix(LKS_U64, count, size), supports = columns_of(level, size, 1);
    must(lks_gather(NULL, names, columns_of(level, 0, size), sets));

    const lks_array commonest = rows_of(sets, reduce(LKS_ARGMAX, supports), 1);
    printf("%" PRId64 " of size %" PRId64 ", the commonest in %" PRId64 ":", count, size,
           reduce(LKS_MAX, supports));
    for (int64_t i = 0; i < size; i++) {
        uint64_t item;
        must(lks_copy(NULL, columns_of(commonest, i, 1), LKS_SCALAR(&item)));
        printf(" %" PRIu64, item);
    }
    putchar('\n');

    const uint64_t parts[] = {digest_of(sets), digest_of(supports)};
    RELEASE(sets);
    return digest_of(LKS_VECTOR(parts, 2));
}

/* ceil(0.07 * 100) is 8 in floating point, but 7 / 100.0 rounds to the same double as 0.07 does. */
static int64_t least_support(double fraction, int64_t transactions)
{
    int64_t support = (int64_t)(fraction * (double)transactions);
    while ((double)support / (double)transactions < fraction)
        support++;
    return support;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    const double fraction = argc == 3 ? strtod(argv[2], &end) : 0;
    if (!(fraction > 0 && fraction <= 1) || *end)
        usage("FILE FRACTION\nFRACTION, above 0 and at most 1, is the least support, as in 0.25.");

    struct reader reader = open_reader(argv[1]);
    read_fimi(&reader);
    const lks_array entries = upload_records(&reader, argv[1], LKS_U64, 2);
    uint64_t last;
    must(lks_reduce(NULL, LKS_MAX, columns_of(entries, TRANSACTION, 1), LKS_SCALAR(&last)));
    const int64_t transactions = (int64_t)last + 1;
    minimum = least_support(fraction, transactions);
    printf("sets in at least %" PRId64 " of %" PRId64 " transactions:\n", minimum, transactions);

    int64_t total = 0;
    uint64_t digest = 0;
    lks_array level = count_items(entries, (transactions + 63) / 64);
    RELEASE(entries);
    while (level.shape[0] > 0) {
        total += level.shape[0];
        digest += report(level);
        const lks_array next = next_level(level);
        RELEASE(level);
        level = next;
    }
    RELEASE(level, names, owners);
    printf("%" PRId64 " in all\n", total);
    print_digest(digest);
    return finish();
}
