/* lockstep split */
#include "message.h"
#include "ordering.h"

#include <inttypes.h>

enum { OFFSETS = FIRST_OWN_RESULT };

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
static struct option offsets_out_option = {
    .name = "offsets-out",
    .takes = TEXT,
    .placeholder = "FILE",
    .help = "also write where each bucket starts, then the count",
};

static bool check_keys(const struct job *job)
{
    const struct dtype *dtype = job->inputs[KEYS].dtype;
    if (dtype->kind == FLOATING)
        return FAIL("keys must be integers, but %s holds %s", job->names[KEYS], dtype->name);
    const int64_t width = 8 * (int64_t)lks_type_size(job->inputs[KEYS].view.type);
    return first_bit_option.integer + bits_option.integer <= width ||
           FAIL("--first-bit %" PRId64 " and --bits %" PRId64 " pass the %" PRId64
                " bits of the %s keys in %s",
                first_bit_option.integer, bits_option.integer, width, dtype->name,
                job->names[KEYS]);
}

static lks_status split_into(const struct job *job, lks_array keys_out, lks_array values_out)
{
    return lks_split(job->context, (int)first_bit_option.integer, (int)bits_option.integer,
                     job->inputs[KEYS].view, job->inputs[VALUES].view, keys_out, values_out,
                     job->results[OFFSETS].array.view);
}

static bool split(struct job *job)
{
    struct result *offsets = &job->results[OFFSETS];
    const int64_t buckets = (int64_t)1 << bits_option.integer;
    offsets->path = offsets_out_option.text;
    return check_keys(job) && load_values(job) &&
           (!offsets->path ||
            array_create_vector(&offsets->array, dtype_of(LKS_I64), buckets + 1)) &&
           order_keys(job, 1, &job->inputs[KEYS].count, split_into);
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
