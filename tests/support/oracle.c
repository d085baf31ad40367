#include "oracle.h"

#include "elements.h"
#include "harness.h"
#include "reference.h"

#if HAVE_MPFR
#include <math.h>
#include <mpfr.h>

enum { DIGITS = 68, NANS = 68, PRECISION = 32 * DIGITS + 64 }; /* at which no sum is rounded */

void require_mpfr(void) {}

static void add_digits(mpfr_t sum, const int64_t *words)
{
    MPFR_DECL_INIT(term, 64);
    for (int i = 0; i < DIGITS; i++) {
        mpfr_set_si_2exp(term, words[i], 32 * i - 1074, MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
    }
}

static const double specials[] = {NAN, INFINITY, -INFINITY};

void assert_mpfr_agrees_on_rounding(const int64_t *words)
{
    MPFR_DECL_INIT(sum, PRECISION);
    mpfr_set_zero(sum, 1);
    add_digits(sum, words);
    for (int i = 0; i < COUNT_OF(specials); i++)
        mpfr_add_d(sum, sum, words[NANS + i] ? specials[i] : 0, MPFR_RNDN);

    FOR_EACH_FLOAT_TYPE(type) {
        double room;
        const lks_array out = lks_scalar(&room, type);
        reference_round_partial(LKS_VECTOR(words, LKS_PARTIAL_WORDS), out);
        const double ours = get_real(&out, 0);
        const double theirs =
            type == LKS_F32 ? mpfr_get_flt(sum, MPFR_RNDN) : mpfr_get_d(sum, MPFR_RNDN);
        if (isnan(theirs) ? !isnan(ours) : memcmp(&ours, &theirs, sizeof ours) != 0)
            cr_assert_fail("the reference rounds to %a, and MPFR to %a", ours, theirs);
    }
}

/* Digits in their range that have the right value are the only ones that have it. */
void assert_mpfr_agrees_on_sum(lks_array terms)
{
    int64_t words[LKS_PARTIAL_WORDS], counts[LKS_PARTIAL_WORDS - NANS] = {0};
    reference_partial(terms, words);
    MPFR_DECL_INIT(excess, PRECISION);
    mpfr_set_zero(excess, 1);
    add_digits(excess, words);
    for (int64_t i = 0, n = size_of(&terms); i < n; i++) {
        const double x = get_real(&terms, i);
        if (isfinite(x))
            mpfr_sub_d(excess, excess, x, MPFR_RNDN);
        else
            counts[isnan(x) ? 0 : x == specials[1] ? 1 : 2]++;
    }
    bool right = mpfr_zero_p(excess) && memcmp(words + NANS, counts, sizeof counts) == 0;
    for (int i = 0; i < DIGITS - 1; i++)
        right &= words[i] >= 0 && words[i] <= UINT32_MAX;
    if (!right)
        cr_assert_fail("MPFR disputes the reference's partial of %" PRId64 " terms",
                       size_of(&terms));
    assert_mpfr_agrees_on_rounding(words);
}
#else
void require_mpfr(void)
{
    cr_skip_test("built without MPFR, so exact sums are compared with the reference alone");
}

void assert_mpfr_agrees_on_sum(lks_array terms)
{
    (void)terms;
}

void assert_mpfr_agrees_on_rounding(const int64_t *words)
{
    (void)words;
}
#endif
