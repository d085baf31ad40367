/* The caller's floating-point mode changes no result, and a call changes no thread's mode. */
#include "support/histograms.h"
#include "support/orderings.h"

#include <fenv.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

struct float_mode {
    int rounding, traps, flags;
    bool flushes;
};

enum {
    FLUSH_BITS = 0x8040, /* flush-to-zero and denormals-are-zero, in MXCSR */
    /* OpenMP's runtime may do inexact arithmetic of its own. */
    SERIOUS = FE_ALL_EXCEPT & ~FE_INEXACT,
};

static const struct float_mode standard = {.rounding = FE_TONEAREST};

static void set_mode(struct float_mode mode)
{
    fesetenv(FE_DFL_ENV);
    fesetround(mode.rounding);
    feraiseexcept(mode.flags);
    feenableexcept(mode.traps);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | (mode.flushes ? FLUSH_BITS : 0));
#endif
}

/* On x86, fenv.h reads the controls of the x87 unit alone. */
static unsigned controls(void)
{
#ifdef __x86_64__
    return _mm_getcsr() & ~_MM_EXCEPT_MASK;
#else
    return fegetround() | fegetexcept();
#endif
}

#ifdef _OPENMP
#define ON_BOTH_THREADS _Pragma("omp parallel num_threads(2)")
#else
#define ON_BOTH_THREADS
#endif

/* The library's second thread is the one that OpenMP keeps from the test's own regions. */
static void check_in_mode(struct float_mode mode, struct trial trial)
{
    ASSERT_OK(lks_context_set_threads(NULL, 2));
    solve(&trial);
    const struct trial loaded = load(&trial);

    ON_BOTH_THREADS
    set_mode(mode);
    set_mode(mode);
    const unsigned before = controls();
    const lks_status status = run(&loaded);
    const bool caller_kept = controls() == before && fetestexcept(FE_ALL_EXCEPT) == mode.flags;
    _Atomic bool all_kept = true;
    ON_BOTH_THREADS
    {
        if (controls() != before || fetestexcept(SERIOUS & ~mode.flags))
            all_kept = false;
        set_mode(standard);
    }
    set_mode(standard);

    ASSERT_OK(status);
    cr_assert(caller_kept, "%s changed the caller's mode", function_name(trial.primitive));
    cr_assert(all_kept, "%s changed a worker's mode", function_name(trial.primitive));
    assert_outputs(&trial);
    clear_arena();
}

static void scale_to_least_normal(const lks_array *view)
{
    for (int64_t i = 0, n = size_of(view); i < n; i++)
        set_real(view, i, get_real(view, i) * (view->type == LKS_F32 ? 0x1p-126 : 0x1p-1022));
}

/* Scales the input to either side of the least normal number. Unless it would hide all else, the
 * last element becomes a signalling NaN. */
static struct trial made_delicate(struct trial trial)
{
    const lks_array *in = &trial.operands[IN];
    const int64_t n = size_of(in);
    scale_to_least_normal(in);
    if (trial.primitive != REDUCE && trial.primitive != DOT)
        set_bits(in, n - 1, special_float(in->type, SIGNALLING_NAN));
    return trial;
}

static void check_other_folds_in(struct float_mode mode, lks_type type)
{
    enum { N = 150001 };
    const struct signature sum = {LKS_SUM, type, type}, exact = {LKS_SUM_EXACT, type, type};
    const struct shape shape = {2, {300, N / 300}};
    check_in_mode(mode, reduce_trial(exact, N));
    check_in_mode(mode, made_delicate(dot_trial(random_below(2) ? sum : exact, type, N)));
    check_in_mode(mode, round_trial(type, N / 100));
    check_in_mode(mode,
                  made_delicate(reduce_trial((struct signature){LKS_ARGMAX, type, LKS_I64}, N)));
    check_in_mode(mode, reduce_trial((struct signature){LKS_COUNT_NONZERO, type, LKS_I64}, N));
    check_in_mode(mode, made_delicate(nonzero_trial(type, LKS_I32, N, 0.5)));
    const enum primitive_id by_axes = type == LKS_F32 ? REDUCE_AXES : SCAN_AXIS;
    const enum primitive_id by_segments = type == LKS_F32 ? SCAN_SEGMENTS : REDUCE_SEGMENTS;
    check_in_mode(mode, made_delicate(axes_trial(by_axes, sum, shape, 1 + random_below(2))));
    check_in_mode(mode, made_delicate(segments_trial(by_segments, sum, random_segments(N, 5000))));

    struct trial tiny = reduce_trial(exact, N);
    fill_with_reals(tiny.operands[IN]);
    check_in_mode(mode, made_delicate(tiny));
}

static void check_weights_and_edges_in(struct float_mode mode, lks_type type)
{
    enum { N = 100001, BINS = 500 };
    struct trial trial = edges_trial(type, N, new_edges(type, SUBNORMAL, BINS));
    check_in_mode(mode, with_weighting(trial, NARROW_FLOATS));

    trial =
        with_weighting(edges_trial(LKS_I64, N, new_edges(LKS_I64, WHOLE_RANGE, BINS)), WIDE_FLOATS);
    sprinkle_special_floats(trial.operands[WEIGHTS], BINS / 2);
    check_in_mode(mode, trial);

    trial = with_weights(bincount_trial(LKS_I32, N, BINS),
                         (struct signature){LKS_SUM_EXACT, type, type});
    fill_with_reals(trial.operands[WEIGHTS]);
    scale_to_least_normal(&trial.operands[WEIGHTS]);
    check_in_mode(mode, trial);
}

/* A comparison of floats would take subnormals for zeros, or trap on a NaN. */
static void check_orderings_in(struct float_mode mode, lks_type type)
{
    static const struct shape shapes[] = {{1, {150001}}, {2, {2000, 30}}};
    FOR_EACH(shape, shapes) {
        const int64_t k = shape->rank == 1 ? 1000 : 20;
        check_in_mode(mode, made_delicate(sort_trial(with_anything(type), *shape, SOME_LIMITS)));
        check_in_mode(mode,
                      top_k_trial(type, *shape, k, shape->rank == 1 ? CLOSE_TO_ZERO : LIMITS));
    }
}

static void check_every_primitive_in(struct float_mode mode)
{
    enum { N = 600001 };
    FOR_EACH_FLOAT_TYPE(type) {
        const struct signature sum = {LKS_SUM, type, type}, max = {LKS_MAX, type, type};
        check_in_mode(mode, made_delicate(reduce_trial(sum, N)));
        check_in_mode(mode, made_delicate(scan_trial(sum, INCLUSIVE, N)));
        check_in_mode(mode, made_delicate(scan_trial(max, INCLUSIVE, N)));
        check_in_mode(mode, histogram_trial(type, N, -1e-41, 3e-41, 7));
        check_in_mode(mode, digest_trial(type, 0, N));
        struct trial matmul = matmul_trial(type, (struct matmul_shape){150, 140, 100, 0});
        matmul.beta = 0;
        check_in_mode(mode, made_delicate(matmul));
        check_other_folds_in(mode, type);
        check_weights_and_edges_in(mode, type);
        check_orderings_in(mode, type);
    }
    check_in_mode(mode, histogram_trial(LKS_I64, N, 0x1p60, 0x1p60 + 0x1p14, 7));
}

Test(float_modes, rounding)
{
    check_every_primitive_in((struct float_mode){.rounding = FE_UPWARD});
}

Test(float_modes, traps)
{
    check_every_primitive_in((struct float_mode){FE_TONEAREST, .traps = SERIOUS});
}

Test(float_modes, flush_to_zero_and_raised_flags)
{
    const struct float_mode mode = {FE_TONEAREST, .flags = FE_DIVBYZERO, .flushes = true};
    check_every_primitive_in(mode);

    const lks_array least = new_vector(LKS_F32, 1000000);
    fill_with(least, 1);
    uint32_t sum = 0;
    set_mode(mode);
    ASSERT_OK(lks_reduce(NULL, LKS_SUM, least, lks_scalar(&sum, LKS_F32)));
    cr_expect_eq(sum, 0x000f4240);
}
