#include "support/inputs.h"

Test(digest, boundary_sizes)
{
    FOR_EACH_TYPE(type)
        FOR_EACH_SIZE(n, 17) {
            struct trial trial = digest_trial(type, random_below(2) ? random_index_type() : 0, n);
            rearrange_all(&trial, 1, random_below(2) ? DENSE : MISALIGNED);
            check(trial);
        }
}

Test(digest, ids_of_every_type)
{
    FOR_EACH_TYPE(type)
        FOR_EACH_INDEX_TYPE(id_type)
            check(digest_trial(type, id_type, ragged_size(12)));
}

Test(digest, large_ragged_sizes)
{
    const int exponent = uses_gpu() ? 24 : 21;
    check_on_all_threads(digest_trial(LKS_U8, 0, ragged_size(exponent + 1)));
    check_on_all_threads(digest_trial(LKS_F64, LKS_I32, ragged_size(exponent)));
}

Test(digest, special_floats)
{
    FOR_EACH_FLOAT_TYPE(type) {
        const struct trial trial = digest_trial(type, 0, 1001);
        sprinkle_special_floats(trial.operands[IN], 500);
        check(trial);
    }
}

static uint64_t digest_of(lks_array in, lks_array ids)
{
    uint64_t digest = 0;
    ASSERT_OK(lks_digest(NULL, in, ids, LKS_SCALAR(&digest)));
    return digest;
}

Test(digest, parts_add_up_to_the_whole)
{
    enum { N = 10000, PARTS = 3 };
    const lks_array whole = new_vector(LKS_F32, N), ids = new_vector(LKS_I64, N);
    fill_with_bits(whole);
    for (int i = 0; i < N; i++)
        set_bits(&ids, i, i);
    uint64_t sum = 0;
    for (int part = 0; part < PARTS; part++)
        sum += digest_of(lks_slice(whole, 0, part, N, PARTS), lks_slice(ids, 0, part, N, PARTS));
    cr_expect_eq(sum, digest_of(whole, LKS_NONE));
}

/* Positions from 2^30 - 1 on take another loop, and given ids a third. */
Test(digest_heavy, positions_past_the_short_cut_and_past_32_bits)
{
    require_heavy();
    enum { TAIL = 5000 };
    const uint8_t byte = 7;
    const lks_array ids = new_vector(LKS_I64, TAIL);
    for (int bits = 30; bits <= 32; bits += 2) {
        const int64_t head = ((int64_t)1 << bits) - 1000;
        for (int i = 0; i < TAIL; i++)
            set_bits(&ids, i, head + i);
        lks_array all = LKS_VECTOR(&byte, head + TAIL);
        all.stride[0] = 0;
        cr_expect_eq(digest_of(all, LKS_NONE), digest_of(lks_slice(all, 0, 0, head, 1), LKS_NONE) +
                                                   digest_of(lks_slice(all, 0, 0, TAIL, 1), ids));
    }
}
