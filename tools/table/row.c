#include "row.h"

#include "fills.h"

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

enum { POISON = 0xa5, MAX_ELEMENTS = 1 << 26 };

#define NAME(name, signature) #name,
#define SIGNATURE(name, signature) signature,
static const char *const functions[] = {ROW_FUNCTIONS(NAME)};
static const char *const signatures[] = {ROW_FUNCTIONS(SIGNATURE)};

/* These are in the order of their enums, which start at 1. */
static const char *const types[] = {"i8",  "u8",  "i16", "u16", "i32",
                                    "u32", "i64", "u64", "f32", "f64"};
static const char *const operators[] = {
    "sum",    "sum_exact", "sum_partial", "prod",    "min",           "max", "argmin",
    "argmax", "bit_and",   "bit_or",      "bit_xor", "count_nonzero", "any", "all"};
static const char *const kinds[] = {"inclusive", "exclusive"};
static const char *const orders[] = {"ascending", "descending"};

/* Counts from 1, and gives 0 for a word that is not among the names. */
static int find(const char *word, const char *const *names, int count)
{
    while (count > 0 && strcmp(word, names[count - 1]) != 0)
        count--;
    return count;
}
#define FIND(word, names) find(word, names, COUNT_OF(names))

int64_t element_count(const lks_array *array)
{
    int64_t count = array->type != 0;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

size_t byte_count(const lks_array *array)
{
    return (size_t)(element_count(array) * type_bits(array->type) / 8);
}

static bool allocate(lks_array *array)
{
    int64_t stride = 1;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        array->stride[axis] = stride;
        stride *= array->shape[axis];
    }
    array->data = malloc(byte_count(array) > 0 ? byte_count(array) : 1);
    return array->data != NULL;
}

/* Reads as in "f32" or "f32[3,4]". Returns what follows, or NULL. */
static char *read_form(char *word, lks_array *array)
{
    char *next = word + strcspn(word, "[="), follower = *next;
    *next = 0;
    array->type = FIND(word, types);
    *next = follower;
    if (!array->type || follower != '[')
        return array->type ? next : NULL;

    int64_t room = MAX_ELEMENTS;
    do {
        const char *start = next + 1;
        const int64_t extent = strtoll(start, &next, 10);
        if (next == start || extent < 0 || extent > room || array->rank == LKS_MAX_RANK)
            return NULL;
        array->shape[array->rank++] = extent;
        room /= extent > 0 ? extent : 1;
    } while (*next == ',');
    return *next == ']' ? next + 1 : NULL;
}

static const char *read_array(struct row *row, char *word, bool written)
{
    const int index = row->array_count++;
    lks_array *array = &row->arrays[index];
    struct use *use = &row->uses[index];
    if (strcmp(word, "-") == 0)
        return NULL;
    use->written = written;
    use->in_place = written && row->arrays[0].data && strcmp(word, "same") == 0;

    const char *rest = "";
    if (use->in_place)
        *array = row->arrays[0];
    else if (!(rest = read_form(word, array)))
        return "an array has a bad type or shape";
    use->column_major = *rest == '\'';
    rest += use->column_major;
    if (!allocate(array))
        return "not enough memory";

    if (use->in_place)
        memcpy(array->data, row->arrays[0].data, byte_count(array));
    else if (*rest == 0 && (written || element_count(array) == 0))
        memset(array->data, POISON, byte_count(array));
    else if (*rest != '=' || !fill(array, element_count(array), rest + 1, index))
        return "an array has bad contents, or none";
    return NULL;
}

static const char *read_arguments(struct row *row, char **words)
{
    int *integer = row->integers;
    double *real = row->reals;
    for (const char *letter = signatures[row->function]; *letter; letter++) {
        char *word = strtok_r(NULL, " ", words), *end = NULL;
        if (!word)
            return "too few arguments";
        const char *fault = NULL;
        int found = 1;
        switch (*letter) {
        case 'o': row->op = found = FIND(word, operators); break;
        case 'k': row->kind = found = FIND(word, kinds); break;
        case 'd': row->order = found = FIND(word, orders); break;
        case 'n': *integer++ = (int)strtol(word, &end, 10); break;
        case 'x': *real++ = strtod(word, &end); break;
        default: fault = read_array(row, word, *letter == 'w');
        }
        if (fault || !found || (end && *end))
            return fault ? fault : "a bad name or number";
    }
    return strtok_r(NULL, " ", words) ? "too many arguments" : NULL;
}

const char *row_create(struct row *row, const char *line)
{
    char copy[512], *words;
    *row = (struct row){.digest = strtoull(line, NULL, 16)};
    if (strspn(line, "0123456789abcdef") != DIGEST_DIGITS || strlen(line) >= sizeof copy)
        return "it is too long, or starts with no digest";
    memcpy(copy, line, strlen(line) + 1);

    const char *name = strtok_r(copy + DIGEST_DIGITS, " ", &words);
    const int function = name ? FIND(name, functions) : 0;
    if (!function)
        return "an unknown function";
    row->function = function - 1;
    return read_arguments(row, &words);
}

void row_free(struct row *row)
{
    for (int i = 0; i < row->array_count; i++)
        free(row->arrays[i].data);
}
