#include "dispatch/ordering.h"
#include "trace/fields.h"

enum { OFFSETS = VALUES_OUT + 1 };
enum { MAX_BITS = 16 };

struct digit {
    int first_bit, bits;
};

static lks_status check_digit(const struct digit *digit, int32_t key_type)
{
    const int key_bits = 8 * lks_width(key_type);
    if (digit->bits < 0 || digit->bits > MAX_BITS)
        return LKS_REFUSE("bits is %d, outside 0 to %d", digit->bits, MAX_BITS);
    if (digit->first_bit < 0 || digit->first_bit > key_bits - digit->bits)
        return LKS_REFUSE("first_bit %d and bits %d put the digit outside the %d bits of keys",
                          digit->first_bit, digit->bits, key_bits);
    return LKS_OK;
}

static lks_status check(struct call *call)
{
    const struct digit *digit = call->arguments;
    struct operand *operands = call->operands;
    const int64_t n = operands[KEYS].size;
    LKS_TRY(lks_check_integer(&operands[KEYS]));
    LKS_TRY(check_digit(digit, operands[KEYS].view->type));

    for (int i = VALUES; i <= VALUES_OUT; i++)
        LKS_TRY(lks_check_size(&operands[i], n, "as many as keys"));
    LKS_TRY(lks_check_keys_and_values(call, n));
    LKS_TRY(lks_check_size(&operands[OFFSETS], (1 << digit->bits) + 1, "2^bits + 1"));
    return lks_check_positions(call, &operands[OFFSETS], n);
}

static lks_status launch(struct engine *engine, const struct call *call,
                         const lks_array *const *views)
{
    const struct digit *digit = call->arguments;
    const struct split_task task = {
        .first_bit = digit->bits > 0 ? digit->first_bit : 0,
        .bits = digit->bits,
        .key_width = lks_width(views[KEYS]->type),
        .value_width = lks_width_if_used(call, VALUES_OUT),
        .offset_width = lks_width_if_used(call, OFFSETS),
        .n = call->operands[KEYS].size,
        .keys = views[KEYS]->data,
        .values = lks_data_if_used(call, views, VALUES),
        .keys_out = lks_data_if_used(call, views, KEYS_OUT),
        .values_out = lks_data_if_used(call, views, VALUES_OUT),
        .offsets = lks_data_if_used(call, views, OFFSETS),
    };
    return engine->backend->split(engine, &task);
}

static void note(const struct call *call, struct text *line)
{
    const struct digit *digit = call->arguments;
    lks_note_integer(line, "first_bit", digit->first_bit);
    lks_note_integer(line, "bits", digit->bits);
}

static const struct primitive split = {"lks_split", check, .launch = launch, .note = note};

lks_status lks_split(lks_context *context, int first_bit, int bits, lks_array keys,
                     lks_array values, lks_array keys_out, lks_array values_out, lks_array offsets)
{
    struct call call = {
        .primitive = &split,
        .arguments = &(struct digit){first_bit, bits},
        OPERANDS({"keys", &keys, .use = READ}, {"values", &values, .use = READ | OPTIONAL},
                 {"keys_out", &keys_out, .use = WRITE | OPTIONAL | IN_PLACE},
                 {"values_out", &values_out, .use = WRITE | OPTIONAL | OVER_SECOND},
                 {"offsets", &offsets, .use = WRITE | OPTIONAL}),
    };
    return lks_run(context, &call);
}
