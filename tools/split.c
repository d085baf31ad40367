/* lockstep split */
#include "command.h"
#include "message.h"
#include "npy.h"

#include <inttypes.h>

enum { ORDERED, KEYS, OFFSETS }; /* the results */

static struct option bits_option = {
    .name = "bits",
    .takes = INTEGER,
    .placeholder = "N",
    .help = "the digit's width, from 0 to 16; 8 by default",
    .most = 16,
    .integer = 8,
};
static struct option first_bit_option = {
    .name = "first-bit",
    .takes = INTEGER,
    .placeholder = "N",
    .help = "the digit's lowest bit; 0 by default",
    .most = 64,
};
static struct option values_option = {
    .name = "values",
    .takes = TEXT,
    .placeholder = "FILE",
    .help = "give these values, in their keys' new order",
};
static struct option positions_option = {
    .name = "positions",
    .help = "give each key's position in the input",
    .excludes = &values_option,
};
static struct option keys_out_option = {
    .name = "keys-out",
    .takes = TEXT,
    .placeholder = "FILE",
    .help = "also write the keys, in their new order",
};
static struct option offsets_out_option = {
    .name = "offsets-out",
    .takes = TEXT,
    .placeholder = "FILE",
    .help = "also write where each bucket starts, then the count",
};

static bool check_keys(const struct job *job)
{
    const struct dtype *dtype = job->inputs[0].dtype;
    if (dtype->kind == FLOATING)
        return FAIL("keys must be integers, but %s holds %s", job->names[0], dtype->name);
    const int64_t width = 8 * (int64_t)lks_type_size(job->inputs[0].view.type);
    return first_bit_option.integer + bits_option.integer <= width ||
           FAIL("--first-bit %" PRId64 " and --bits %" PRId64 " pass the %" PRId64
                " bits of the %s keys in %s",
                first_bit_option.integer, bits_option.integer, width, dtype->name, job->names[0]);
}

static bool load_values(struct job *job)
{
    const struct array *keys = &job->inputs[0];
    struct array *values = &job->inputs[1];
    return npy_load(values_option.text, values) &&
           (values->count == keys->count ||
            FAIL("%s holds %" PRId64 " keys, but %s holds %" PRId64 " values", job->names[0],
                 keys->count, npy_name(values_option.text), values->count));
}

/* Makes a further result, if its option names a file. */
static bool create_extra(struct result *result, const struct option *option,
                         const struct dtype *dtype, int64_t count)
{
    result->path = option->text;
    return !option->given || array_create_vector(&result->array, dtype, count);
}

static bool create_results(struct job *job)
{
    const struct array *keys = &job->inputs[0];
    const struct dtype *index = dtype_of(LKS_I64);
    const struct dtype *dtype = values_option.given      ? job->inputs[1].dtype
                                : positions_option.given ? index
                                                         : keys->dtype;
    return array_create_vector(&job->results[ORDERED].array, dtype, keys->count) &&
           create_extra(&job->results[KEYS], &keys_out_option, keys->dtype, keys->count) &&
           create_extra(&job->results[OFFSETS], &offsets_out_option, index,
                        ((int64_t)1 << bits_option.integer) + 1);
}

static bool split_into(const struct job *job, lks_array keys_out, lks_array values_out)
{
    return succeeded(lks_split(job->context, (int)first_bit_option.integer,
                               (int)bits_option.integer, job->inputs[0].view, job->inputs[1].view,
                               keys_out, values_out, job->results[OFFSETS].array.view));
}

static bool split(struct job *job)
{
    if (!check_keys(job) || (values_option.given && !load_values(job)) || !create_results(job))
        return false;

    const lks_array ordered = job->results[ORDERED].array.view,
                    keys = job->results[KEYS].array.view;
    if (values_option.given || positions_option.given)
        return split_into(job, keys, ordered);
    return split_into(job, ordered, LKS_NONE) &&
           (!keys_out_option.given || succeeded(lks_copy(job->context, ordered, keys)));
}

const struct command split_command = {
    .name = "split",
    .operands = "KEYS.npy",
    .files = 1,
    .summary = "Order integer keys by one digit, keeping ties in order",
    .details = "A key's digit is (key >> first-bit) & (2^bits - 1). The result is a vector: the\n"
               "keys in their new order, or what --values or --positions asks for.",
    .options = OPTIONS(&bits_option, &first_bit_option, &values_option, &positions_option,
                       &output_option, &keys_out_option, &offsets_out_option),
    .compute = split,
};
