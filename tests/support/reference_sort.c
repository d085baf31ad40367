/* A stable merge sort that compares the keys' values. */
#include "reference.h"

#include "elements.h"

#include <math.h>
#include <stdlib.h>

struct entry {
    union {
        double real;
        int64_t integer;
        uint64_t natural;
    } key;
    int64_t position;
};

struct ordering {
    lks_type type;
    bool descending;
    int64_t kept; /* an entry with this many in front of it is dropped */
    struct entry *spare;
};

static bool is_below(lks_type type, const struct entry *a, const struct entry *b)
{
    if (is_float(type))
        return a->key.real < b->key.real;
    return type == LKS_U64 ? a->key.natural < b->key.natural : a->key.integer < b->key.integer;
}

static bool precedes(struct ordering ordering, const struct entry *a, const struct entry *b)
{
    if (is_float(ordering.type) && isnan(b->key.real))
        return !isnan(a->key.real);
    return ordering.descending ? is_below(ordering.type, b, a) : is_below(ordering.type, a, b);
}

/* Returns how many entries it kept. */
static int64_t merge_sort(const struct ordering *ordering, struct entry *entries, int64_t n)
{
    if (n < 2)
        return n;
    struct entry *left = entries, *right = entries + n / 2;
    const struct entry *left_end = left + merge_sort(ordering, left, n / 2);
    const struct entry *right_end = right + merge_sort(ordering, right, n - n / 2);
    const struct ordering rule = *ordering;
    const int64_t kept = n < rule.kept ? n : rule.kept;
    for (int64_t i = 0; i < kept; i++) {
        const bool overtakes =
            left == left_end || (right < right_end && precedes(rule, right, left));
        rule.spare[i] = *(overtakes ? right : left);
        right += overtakes;
        left += !overtakes;
    }
    memcpy(entries, rule.spare, kept * sizeof *entries);
    return kept;
}

void reference_sort(lks_order order, lks_array keys, lks_array values, lks_array keys_out,
                    lks_array values_out)
{
    const int64_t outputs = size_of(keys_out.type ? &keys_out : &values_out);
    const int last = keys.rank - 1;
    const int64_t length = keys.shape[last], rows = size_along(&keys, ~(1U << last));
    if (outputs == 0 || rows == 0)
        return;
    const int64_t kept = outputs / rows;
    struct entry *entries = calloc(length + kept, sizeof *entries);
    if (!entries)
        abort();
    const struct ordering ordering = {keys.type, order == LKS_DESCENDING, kept, entries + length};

    for (int64_t row = 0; row < rows; row++) {
        for (int64_t i = 0; i < length; i++) {
            entries[i].position = i;
            if (is_float(keys.type))
                entries[i].key.real = get_real(&keys, row * length + i);
            else
                entries[i].key.natural = get_integer(&keys, row * length + i);
        }
        merge_sort(&ordering, entries, length);
        for (int64_t i = 0; i < kept; i++) {
            const int64_t position = entries[i].position, from = row * length + position;
            if (keys_out.type)
                set_bits(&keys_out, row * kept + i, get_bits(&keys, from));
            if (values_out.type)
                set_bits(&values_out, row * kept + i,
                         values.type ? get_bits(&values, from) : (uint64_t)position);
        }
    }
    free(entries);
}
