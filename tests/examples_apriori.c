/* The apriori example, against published counts and a depth-first search. */
#include "examples.h"
#include "support/reference.h"

COMMAND_SUITE(examples_apriori);
COMMAND_SUITE_ON_CPU(examples_apriori_input);

enum { MOST_ITEMS = 450, MOST_TRANSACTIONS = 200, MOST_SIZE = 12, MOST_SETS = 4096 };

static int items, transactions;
static bool holds[MOST_TRANSACTIONS][MOST_ITEMS];

/* The frequent sets of each size, in rising order. */
static struct {
    int64_t count, supports[MOST_SETS];
    uint64_t sets[MOST_SETS * MOST_SIZE];
} found[MOST_SIZE + 1];

/* Rises from 0 to the largest number that an item may have. */
static uint64_t number_of(int item)
{
    return item == items - 1 ? UINT64_MAX : (uint64_t)item * item * item * 100000000003U;
}

/* Tries each item from `first` on behind a set, which these transactions hold. */
static void search(int minimum, uint64_t *set, int size, int first, const int *owners, int count)
{
    for (int item = first; item < items; item++) {
        int left[MOST_TRANSACTIONS], support = 0;
        for (int i = 0; i < count; i++)
            if (holds[owners[i]][item])
                left[support++] = owners[i];
        if (support < minimum)
            continue;
        cr_assert(size < MOST_SIZE && found[size + 1].count < MOST_SETS);
        const int64_t row = found[size + 1].count++;
        set[size] = number_of(item);
        memcpy(&found[size + 1].sets[row * (size + 1)], set, (size + 1) * sizeof *set);
        found[size + 1].supports[row] = support;
        search(minimum, set, size + 1, item + 1, left, support);
    }
}

/* With items in falling order and repeated, and every kind of space and line end. */
static void save_untidily(void)
{
    static const char *const spaces[] = {" ", "\t", "  "};
    static const char *const ends[] = {"\n", "\r\n", "\r", " \r\n\r\n", "\n \t\n"};
    FILE *file = fopen("baskets", "wb");
    cr_assert(file);
    (void)fputs("\xef\xbb\xbf", file);
    for (int t = 0; t < transactions; t++) {
        const char *gap = t ? RANDOM_ENTRY(ends) : "";
        for (int i = 2 * items - 1; i >= 0; i--)
            if (holds[t][i % items] && (i >= items || random_below(4) == 0)) {
                (void)fprintf(file, "%s%" PRIu64, gap, number_of(i % items));
                gap = RANDOM_ENTRY(spaces);
            }
    }
    cr_assert(fclose(file) == 0);
}

static void expect_the_search(const char *line, int minimum)
{
    int everyone[MOST_TRANSACTIONS];
    uint64_t set[MOST_SIZE], digest = 0;
    for (int t = 0; t < transactions; t++)
        everyone[t] = t;
    memset(found, 0, sizeof found);
    search(minimum, set, 0, 0, everyone, transactions);

    char wanted[4096] = "";
    int64_t total = 0;
    APPEND(wanted, "sets in at least %d of %d transactions:\n", minimum, transactions);
    for (int size = 1; size <= MOST_SIZE && found[size].count; size++) {
        const int64_t count = found[size].count, *supports = found[size].supports;
        int best = 0;
        for (int i = 0; i < count; i++)
            best = supports[i] > supports[best] ? i : best;
        APPEND(wanted, "%" PRId64 " of size %d, the commonest in %" PRId64 ":", count, size,
               supports[best]);
        for (int i = 0; i < size; i++)
            APPEND(wanted, " %" PRIu64 "%s", found[size].sets[best * size + i],
                   i == size - 1 ? "\n" : "");
        const uint64_t parts[] = {
            reference_digest(LKS_VECTOR(found[size].sets, count * size), LKS_NONE),
            reference_digest(LKS_VECTOR(supports, count), LKS_NONE)};
        digest += reference_digest(LKS_VECTOR(parts, 2), LKS_NONE);
        total += count;
    }
    APPEND(wanted, "%" PRId64 " in all\ndigest %016" PRIx64 "\n", total, digest);
    save_untidily();
    expect_output(line, wanted);
}

/* 0.07 * 200 comes out above 14. Rare items lie between the common ones. */
Test(examples_apriori, finds_long_sets_in_an_untidy_file)
{
    require_examples();
    items = 21, transactions = 200;
    for (int t = 0; t < transactions; t++) {
        for (int item = 0; item < items; item++)
            holds[t][item] = random_below(100) < (item % 2 ? 6 : 65);
        holds[t][2 * random_below(11)] = true;
    }
    expect_the_search(EXAMPLE("apriori baskets 0.07"), 14);
}

/* Over 100,000 pairs make two batches, and the transactions end just past a word. */
Test(examples_apriori, finds_few_pairs_among_many_candidates)
{
    require_examples();
    items = MOST_ITEMS, transactions = 129;
    for (int item = 0; item < items; item++) {
        holds[item % transactions][item] = true;
        for (int i = 0; i < 8; i++)
            holds[random_below(transactions)][item] = true;
    }
    expect_the_search(EXAMPLE("apriori baskets 0.03"), 4);
}

Test(examples_apriori, finds_one_set_or_none)
{
    require_examples();
    items = 2, transactions = 2;
    holds[0][0] = holds[1][1] = true;
    expect_the_search(EXAMPLE("apriori baskets 0.51"), 2);
    holds[0][1] = true;
    expect_the_search(EXAMPLE("apriori baskets 1"), 2);
}

#define TOTAL_OF(arguments) EXAMPLE("apriori " arguments " | tail -n 2")

Test(examples_apriori, gives_the_known_counts_for_chess)
{
    require_examples();
    enter_data("fimi");
    expect_output(TOTAL_OF("chess.dat 0.9"), "622 in all\ndigest 1baa1872f7c7e235\n");
    expect_output(TOTAL_OF("chess.dat 0.6"), "254944 in all\ndigest bc764bdb24e7ba56\n");
}

Test(examples_apriori, gives_the_known_counts_for_mushroom)
{
    require_examples();
    enter_data("fimi");
    expect_output(TOTAL_OF("mushroom.dat 0.5"), "153 in all\ndigest ab0e841317285dc8\n");
    expect_output(TOTAL_OF("mushroom.dat 0.1"), "574431 in all\ndigest dca342a03b78d4e6\n");
}

#define EXPECT_BAD_ITEM(text, line, word)                                                          \
    (SAVE_TEXT("baskets", text),                                                                   \
     expect_error(EXAMPLE("apriori baskets 0.5"), 1,                                               \
                  "apriori: baskets: line " #line                                                  \
                  ": expected an item number from 0 to 2^64 - 1, found \"" word "\"\n"))

#define TEN_ZEROS "0000000000"
#define SIXTY_ZEROS TEN_ZEROS TEN_ZEROS TEN_ZEROS TEN_ZEROS TEN_ZEROS TEN_ZEROS

Test(examples_apriori_input, a_bad_item_is_named_with_its_line)
{
    require_examples();
    EXPECT_BAD_ITEM("1 2\r\n\r\n3 milk eggs\r\n", 3, "milk");
    EXPECT_BAD_ITEM("1\r2\r-3", 3, "-3");
    EXPECT_BAD_ITEM("\n1,2,3\n", 2, "1,2,3");
    EXPECT_BAD_ITEM("1 2.0\n", 1, "2.0");
    EXPECT_BAD_ITEM("18446744073709551616\n", 1, "18446744073709551616");
    EXPECT_BAD_ITEM("1\0002\033\377\n", 1, "1?2??");
    EXPECT_BAD_ITEM(SIXTY_ZEROS "0001\n", 1, SIXTY_ZEROS "...");
}

Test(examples_apriori_input, a_missing_or_empty_file_and_a_bad_fraction_are_refused)
{
    static const char *const fractions[] = {"", "0", "-0.5", "1.5", "nan", "0,5", "0.5%", "1 1"};
    require_examples();
    expect_error(EXAMPLE("apriori baskets 0.5"), 1, "cannot read baskets");
    SAVE_TEXT("baskets", "\r\n");
    expect_error(EXAMPLE("apriori baskets 0.5"), 1, "baskets: no data");
    FOR_EACH(fraction, fractions) {
        char line[80] = "";
        APPEND(line, EXAMPLE("apriori baskets %s"), *fraction);
        expect_error(line, 2, "Usage: apriori FILE FRACTION");
    }
}
