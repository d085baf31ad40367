/* "verify" can fail: here its CPU engine spoils one element. */
#include "support/inputs.h"
#include "support/spy.h"

#include <stdio.h>

static void expect_mismatch(const struct trial *trial, int output, int64_t element)
{
    const int width = width_of(trial->operands[output].type);
    spy.victim = output;
    spy.byte = element * width + random_below(width);
    const struct trial loaded = load(trial);
    const lks_status status = run(&loaded);

    lks_context_info info = {.size = sizeof info};
    ASSERT_OK(lks_context_describe(trial->context, &info));
    char name[64], place[64];
    (void)snprintf(name, sizeof name, "%s differs", operand_name(trial->primitive, output));
    (void)snprintf(place, sizeof place, "element %" PRId64, element);
    const char *const phrases[] = {name, place, info.compared[0], info.compared[1]};
    FOR_EACH(words, phrases)
        EXPECT_FAILURE(status, LKS_ERROR_MISMATCH, *words);
    assert_nothing_written(trial);
}

static void check_sabotaged(lks_context *context, struct trial trial)
{
    trial.context = context;
    for (int output = OUT; output < OPERANDS && trial.operands[output].type; output++) {
        const int64_t n = size_of(&trial.operands[output]);
        const int64_t elements[] = {0, random_below(n), n - 1};
        FOR_EACH(element, elements)
            expect_mismatch(&trial, output, *element);
    }
    spy.victim = 0;
    check(trial);
}

Test(verify, reports_the_element_that_differs_and_writes_nothing)
{
    lks_context *context = new_context("verify");
    spy_on(context->cpu);
    for (enum primitive_id primitive = REDUCE; primitive < PRIMITIVES; primitive++)
        FOR_EACH_LAYOUT(layout) {
            struct trial trial = random_trial(primitive, 1200);
            rearrange_all(&trial, 2, layout);
            check_sabotaged(context, trial);
        }
    check_sabotaged(context, in_place_trial(100));
    lks_context_destroy(context);
}

Test(verify, shows_both_values)
{
    lks_context *context = new_context("verify");
    spy_on(context->cpu);
    spy.victim = OUT;
    const int8_t x[] = {-3, -5};
    int8_t sum = 0;
    const lks_status status = lks_reduce(context, LKS_SUM, LKS_VECTOR(x, 2), LKS_SCALAR(&sum));
    EXPECT_FAILURE(status, LKS_ERROR_MISMATCH, "-8");
    EXPECT_FAILURE(status, LKS_ERROR_MISMATCH, "-7");
    lks_context_destroy(context);
}
