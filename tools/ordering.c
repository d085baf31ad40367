#include "ordering.h"

#include "message.h"
#include "npy.h"

#include <inttypes.h>

struct option values_option = {
    .name = "values",
    .takes = TEXT,
    .placeholder = "FILE",
    .help = "give these values, in their keys' new order",
};
struct option positions_option = {
    .name = "positions",
    .help = "give each key's position in the input",
    .excludes = &values_option,
};
struct option keys_out_option = {
    .name = "keys-out",
    .takes = TEXT,
    .placeholder = "FILE",
    .help = "also write the keys, in their new order",
};

bool load_values(struct job *job)
{
    if (!values_option.given)
        return true;
    const struct array *keys = &job->inputs[KEYS];
    struct array *values = &job->inputs[VALUES];
    job->names[VALUES] = npy_name(values_option.text);
    return npy_load(values_option.text, values) &&
           (values->count == keys->count ||
            FAIL("%s holds %" PRId64 " keys, but %s holds %" PRId64 " values", job->names[KEYS],
                 keys->count, job->names[VALUES], values->count));
}

bool order_keys(struct job *job, int rank, const int64_t *shape,
                lks_status (*order)(const struct job *job, lks_array keys_out,
                                    lks_array values_out))
{
    const struct dtype *key = job->inputs[KEYS].dtype;
    const struct dtype *dtype = values_option.given      ? job->inputs[VALUES].dtype
                                : positions_option.given ? dtype_of(LKS_I64)
                                                         : key;
    struct array *ordered = &job->results[ORDERED].array, *keys = &job->results[KEYS_OUT].array;
    job->results[KEYS_OUT].path = keys_out_option.text;
    if (!array_create(ordered, dtype, rank, shape) ||
        (keys_out_option.given && !array_create(keys, key, rank, shape)))
        return false;

    if (values_option.given || positions_option.given)
        return succeeded(order(job, keys->view, ordered->view));
    return succeeded(order(job, ordered->view, LKS_NONE)) &&
           (!keys_out_option.given || succeeded(lks_copy(job->context, ordered->view, keys->view)));
}
