/* Float sums of over 2^32 elements. A short array is a head of 2^16 elements and a shorter tail.
 * In the long one, 2^16 copies of the head, each scaled by 2^-16, take its place. Every node above
 * a copy is then an exact doubling, so from the tail on both arrays have the same sums. */
#include "copies.h"
#include "support/reference.h"

enum { HEAD = 1 << 16, COPIES = 1 << 16, TAIL = 50003 };

static const int64_t long_head = (int64_t)HEAD * COPIES;

static lks_array new_short(void)
{
    const lks_array view = new_vector(LKS_F32, HEAD + TAIL);
    fill_with_reals(view);
    return view;
}

static lks_array new_long(lks_array model)
{
    const lks_array head = new_unmirrored(LKS_F32, HEAD);
    for (int64_t i = 0; i < HEAD; i++)
        set_real(&head, i, get_real(&model, i) / COPIES);
    require_room(5 * long_head);
    const lks_array view = new_native(LKS_F32, 1, long_head + TAIL);
    fill_with_copies(&view, head);
    ASSERT_OK(lks_copy(NULL, part_of(&model, HEAD, TAIL), part_of(&view, long_head, TAIL)));
    return view;
}

Test(trees_heavy, reduce_and_dot)
{
    static const struct signature signatures[] = {{LKS_SUM, LKS_F32, LKS_F32},
                                                  {LKS_SUM, LKS_F32, LKS_F64},
                                                  {LKS_SUM_EXACT, LKS_F32, LKS_F32},
                                                  {LKS_SUM_PARTIAL, LKS_F32, LKS_I64}};
    start_in_turn();
    const lks_array x = new_short(), long_x = new_long(x);
    const lks_array y = new_unmirrored_copy(x); /* x with a head as small as that of long_x */
    for (int64_t i = 0; i < HEAD; i++)
        set_real(&y, i, get_real(&x, i) / COPIES);
    FOR_EACH(signature, signatures) {
        const lks_array found = new_results(*signature, (struct shape){0});
        const lks_array expected = new_unmirrored_copy(found);
        reference_reduce(signature->op, x, expected);
        ASSERT_OK(lks_reduce(NULL, signature->op, long_x, found));
        assert_shifted(found, expected, 0, "the sum");
        reference_dot(signature->op, x, y, expected);
        ASSERT_OK(lks_dot(NULL, signature->op, long_x, long_x, found));
        assert_shifted(found, expected, 0, "the dot product");
    }
    ASSERT_OK(lks_free(NULL, long_x.data));
}

Test(trees_heavy, scan)
{
    start_in_turn();
    const lks_array x = new_short(), long_x = new_long(x);
    const lks_array sums = new_vector(LKS_F32, HEAD + TAIL);
    reference_scan(LKS_SUM, LKS_INCLUSIVE, x, sums);
    ASSERT_OK(lks_scan(NULL, LKS_SUM, LKS_INCLUSIVE, long_x, long_x));
    assert_shifted(part_of(&long_x, long_head, TAIL), part_of(&sums, HEAD, TAIL), 0, "the tail");

    const lks_array totals = new_vector(LKS_F32, COPIES), ends = new_vector(LKS_F32, COPIES);
    for (int64_t i = 0; i < COPIES; i++)
        set_real(&totals, i, get_real(&sums, HEAD - 1) / COPIES);
    reference_scan(LKS_SUM, LKS_INCLUSIVE, totals, ends);
    assert_shifted(lks_slice(long_x, 1, HEAD - 1, long_head, HEAD), ends, 0, "the copies' ends");
    ASSERT_OK(lks_free(NULL, long_x.data));
}
