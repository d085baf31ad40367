/* The functions that users' kernels may call: their accuracy, corners, types and frozen bits. */
#include "support/kernels.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#if HAVE_MPFR
#include <mpfr.h>
#endif

enum { ROWS = 8192, FROZEN_SEED = 1 };

/* A column for each parameter of a kernel, and a row for each element. */
static uint64_t cells[LKS_MAX_PARAMETERS][ROWS];

static lks_array column(int index, lks_type type, int rows)
{
    return lks_vector(cells[index], type, rows);
}

static void run_map(const char *params, const char *preamble, const char *map, int count,
                    const lks_array *arguments)
{
    ASSERT_OK(lks_kernel_run(NULL, KERNEL(params, preamble, .map = map), 0, count, arguments));
}

static uint64_t digest_of(lks_array array)
{
    uint64_t digest;
    ASSERT_OK(lks_digest(NULL, array, LKS_NONE, LKS_SCALAR(&digest)));
    return digest;
}

static bool same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

typedef struct {
    const char *name;
    int digits;
    int least, most; /* the exponents of the smallest subnormal and of the first overflow */
    double smallest_normal, largest;
} format;

static format format_of(lks_type type)
{
    return type == LKS_F32 ? (format){"float", 24, -149, 128, FLT_MIN, FLT_MAX}
                           : (format){"double", 53, -1074, 1024, DBL_MIN, DBL_MAX};
}

static double rounded(lks_type type, double x)
{
    return type == LKS_F32 ? (float)x : x;
}

/* Inputs. The frozen digests depend on them, so they have a generator of their own, use no inexact
 * function, and never draw twice in one expression, whose order would be the compiler's choice. */

static uint64_t state;

static uint64_t draw(void)
{
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static double draw_between(double low, double high)
{
    return fma((double)(draw() >> 11) * 0x1p-53, high - low, low);
}

/* Of either sign, with an exponent in [least, most). */
static double draw_scaled(int least, int most)
{
    const double fraction = draw_between(1, 2);
    const uint64_t bits = draw();
    return ldexp(bits >> 63 ? -fraction : fraction, least + (int)(bits % (uint64_t)(most - least)));
}

/* An exponent of 2 anywhere in range, or near either end of it. */
static double draw_exponent(format f)
{
    switch (draw() % 4) {
    case 0: return draw_between(f.least - 2, f.least + f.digits + 2);
    case 1: return draw_between(f.most - 8, f.most + 0.5);
    default: return draw_between(f.least, f.most);
    }
}

static double draw_positive(format f)
{
    switch (draw() % 4) {
    case 0: return fabs(draw_scaled(f.least, f.most));
    case 1: return 1 + draw_scaled(-f.digits, -1);
    case 2: return draw_between(0.68, 1.44);
    default: return draw_between(0, 20);
    }
}

static double draw_angle(format f)
{
    switch (draw() % 5) {
    case 0: return draw_scaled(f.least, f.most);
    case 1: return draw_scaled(-8, f.digits);
    case 2: return rint(draw_scaled(0, f.digits)) * 0x1.921fb54442d18p-1; /* pi/4 */
    default: return draw_between(-7, 7);
    }
}

static double rough_log2(double x)
{
    const double e = logb(x * 1.4), m = ldexp(x, -(int)fmin(e, 1024));
    return fma(2.9, (m - 1) / (m + 1), e);
}

enum { EXP, LOG, SIN, COS, POW, ELEMENTARY };
static const char *const elementary_names[] = {"exp", "log", "sin", "cos", "pow"};

typedef struct {
    lks_array x, y, results[ELEMENTARY];
} elementary;

static elementary elementary_table(lks_type type, int rows)
{
    elementary table = {.x = column(0, type, rows), .y = column(1, type, rows)};
    for (int function = 0; function < ELEMENTARY; function++)
        table.results[function] = column(2 + function, type, rows);
    return table;
}

static void run_elementary(const elementary *table)
{
    const lks_array *out = table->results;
    const lks_array arguments[] = {table->x, table->y, out[EXP], out[LOG],
                                   out[SIN], out[COS], out[POW]};
    run_map("T x, T y, out T e, out T l, out T s, out T c, out T p", NULL,
            "e = exp(x); l = log(x); s = sin(x); c = cos(x); p = pow(x, y);", COUNT_OF(arguments),
            arguments);
}

/* Runs the kernel on inputs that are hard for one of the functions. */
static elementary run_on_drawn_inputs(lks_type type, int function)
{
    const format f = format_of(type);
    const elementary table = elementary_table(type, ROWS);
    for (int i = 0; i < ROWS; i++) {
        double x, y = 0;
        switch (function) {
        case EXP:
            x = i % 4 ? draw_exponent(f) * 0x1.62e42fefa39efp-1 : draw_scaled(-f.digits - 2, 3);
            break;
        case SIN:
        case COS: x = draw_angle(f); break;
        default: x = rounded(type, draw_positive(f));
        }
        if (function == POW) {
            y = i % 4 ? draw_exponent(f) / rough_log2(x) : draw_between(-4, 4);
            if (i % 7 == 0)
                x = -x, y = rint(y);
        }
        set_real(&table.x, i, x);
        set_real(&table.y, i, y);
    }
    run_elementary(&table);
    return table;
}

/* Fills two columns with every pair of notable values, and returns how many rows that takes. */
static int fill_with_corners(const lks_array *x, const lks_array *y)
{
    const format f = format_of(x->type);
    const double tiny = ldexp(1, f.least), epsilon = ldexp(1, 1 - f.digits), whole = 1 / epsilon;
    const double sizes[] = {0,
                            tiny,
                            3 * tiny,
                            f.smallest_normal - tiny,
                            f.smallest_normal,
                            0.5 - epsilon / 4,
                            0.5,
                            1 - epsilon / 2,
                            1,
                            1 + epsilon,
                            1.5,
                            2,
                            2.5,
                            3,
                            4,
                            2000,
                            whole - 0.5,
                            whole,
                            whole + 1,
                            2 * whole - 1,
                            2 * whole,
                            0x1p31,
                            0x1p63 - 0x1p62 * epsilon,
                            0x1p63,
                            f.largest,
                            INFINITY,
                            NAN};
    const int count = 2 * COUNT_OF(sizes);
    for (int i = 0; i < count * count; i++) {
        const int a = i / count, b = i % count;
        set_real(x, i, a % 2 ? -sizes[a / 2] : sizes[a / 2]);
        set_real(y, i, b % 2 ? -sizes[b / 2] : sizes[b / 2]);
    }
    return count * count;
}

#if HAVE_MPFR
static void expect_accuracy(const elementary *table, int function)
{
    const lks_type type = table->x.type;
    const format f = format_of(type);
    MPFR_DECL_INIT(x, 53);
    MPFR_DECL_INIT(y, 53);
    MPFR_DECL_INIT(truth, 96);
    for (int64_t i = 0; i < table->x.shape[0]; i++) {
        mpfr_set_d(x, get_real(&table->x, i), MPFR_RNDN);
        mpfr_set_d(y, get_real(&table->y, i), MPFR_RNDN);
        switch (function) {
        case EXP: mpfr_exp(truth, x, MPFR_RNDN); break;
        case LOG: mpfr_log(truth, x, MPFR_RNDN); break;
        case SIN: mpfr_sin(truth, x, MPFR_RNDN); break;
        case COS: mpfr_cos(truth, x, MPFR_RNDN); break;
        default: mpfr_pow(truth, x, y, MPFR_RNDN);
        }
        const double ours = get_real(&table->results[function], i);
        const double best =
            type == LKS_F32 ? mpfr_get_flt(truth, MPFR_RNDN) : mpfr_get_d(truth, MPFR_RNDN);
        if (same(ours, best))
            continue;
        double ulps = INFINITY, allowed = 0.8;
        if (mpfr_regular_p(truth) && !signbit(ours) == !signbit(best)) {
            long unit = mpfr_get_exp(truth) - f.digits;
            if (unit < f.least)
                unit = f.least, allowed = 0.9; /* a subnormal is rounded twice */
            mpfr_sub_d(truth, truth, ours, MPFR_RNDN);
            mpfr_mul_2si(truth, truth, -unit, MPFR_RNDN);
            ulps = fabs(mpfr_get_d(truth, MPFR_RNDN));
        }
        if (!(ulps <= allowed))
            cr_assert_fail("%s %s at x = %a, y = %a is %a, %g ulps off; the nearest is %a", f.name,
                           elementary_names[function], get_real(&table->x, i),
                           get_real(&table->y, i), ours, ulps, best);
    }
}

/* The m 2^e, with m below 2^digits, that is nearest to a multiple of pi/2. Such an m is the
 * denominator of a convergent of the continued fraction of 2^e / (pi/2). */
static double hardest_angle(int digits, int e)
{
    MPFR_DECL_INIT(rest, 1400);
    mpfr_const_pi(rest, MPFR_RNDN);
    mpfr_d_div(rest, ldexp(2, e), rest, MPFR_RNDN);
    for (double m = 1, previous = 0;;) {
        mpfr_frac(rest, rest, MPFR_RNDN);
        mpfr_ui_div(rest, 1, rest, MPFR_RNDN);
        const double next = fma(floor(mpfr_get_d(rest, MPFR_RNDZ)), m, previous);
        if (next >= ldexp(1, digits))
            return ldexp(m, e);
        previous = m;
        m = next;
    }
}

Test(kernel_math, elementary_functions_are_within_an_ulp)
{
    state = test_seed();
    FOR_EACH_FLOAT_TYPE(type) {
        for (int function = 0; function < ELEMENTARY; function++) {
            const elementary table = run_on_drawn_inputs(type, function);
            expect_accuracy(&table, function);
        }
    }
}

/* MPFR's zeros, infinities and NaNs are those of C's Annex F. */
Test(kernel_math, elementary_functions_are_accurate_in_corners)
{
    FOR_EACH_FLOAT_TYPE(type) {
        elementary table = elementary_table(type, ROWS);
        table = elementary_table(type, fill_with_corners(&table.x, &table.y));
        run_elementary(&table);
        for (int function = 0; function < ELEMENTARY; function++)
            expect_accuracy(&table, function);
    }
}

Test(kernel_math, angles_nearest_to_a_quarter_turn_keep_their_accuracy)
{
    FOR_EACH_FLOAT_TYPE(type) {
        const format f = format_of(type);
        const elementary table = elementary_table(type, f.most);
        for (int i = 0; i < f.most; i++)
            set_real(&table.x, i, hardest_angle(f.digits, i + 1 - f.digits));
        run_elementary(&table);
        expect_accuracy(&table, SIN);
        expect_accuracy(&table, COS);
    }
}
#else
Test(kernel_math, elementary_functions_are_within_an_ulp)
{
    cr_skip_test(
        "built without MPFR, so kernels' exp, log, sin, cos and pow are checked by digests alone");
}
#endif

Test(kernel_math, representable_powers_are_exact)
{
    static double powers[ROWS];
    FOR_EACH_FLOAT_TYPE(type) {
        const format f = format_of(type);
        elementary table = elementary_table(type, ROWS);
        int rows = 0;
        for (int n = f.least; n < f.most; n++, rows++) {
            set_real(&table.x, rows, 2);
            set_real(&table.y, rows, n);
            powers[rows] = ldexp(1, n);
        }
        for (int base = -200; base <= 200; base++) {
            double power = base;
            for (int n = 1; n < f.digits && fabs(power) < ldexp(1, f.digits); n++, rows++) {
                const bool by_root = base > 0 && base % 3 == 0;
                set_real(&table.x, rows, by_root ? base * base : base);
                set_real(&table.y, rows, by_root ? n / 2.0 : n);
                powers[rows] = power;
                power *= base;
            }
        }
        table = elementary_table(type, rows);
        run_elementary(&table);
        for (int i = 0; i < rows; i++)
            if (get_real(&table.results[POW], i) != powers[i])
                cr_assert_fail("%s pow(%g, %g) is %a", f.name, get_real(&table.x, i),
                               get_real(&table.y, i), get_real(&table.results[POW], i));
    }
}

/* These values can never change: users' results depend on the same bits. */
Test(kernel_math, elementary_functions_have_frozen_bits)
{
    static const uint64_t digests[][ELEMENTARY] = {
        [LKS_F32] = {0x92c2ed636eec9228, 0xb592594d3a079505, 0x7de66d4df99a28cb, 0xc0040fe34663acf2,
                     0x4e0183efcd7dcce7},
        [LKS_F64] = {0x2f251151a205cca0, 0xb0afbc7ff0bc9cb8, 0x6a2970d1af40c115, 0x25af2f80f95aaab1,
                     0x6dd7206dad3d9f8d},
    };
    FOR_EACH_FLOAT_TYPE(type) {
        for (int function = 0; function < ELEMENTARY; function++) {
            state = FROZEN_SEED;
            elementary table = run_on_drawn_inputs(type, function);
            uint64_t digest = digest_of(table.results[function]);
            table = elementary_table(type, fill_with_corners(&table.x, &table.y));
            run_elementary(&table);
            digest += digest_of(table.results[function]);
            cr_expect(digest == digests[type][function], "%s %s has the digest 0x%016" PRIx64,
                      format_of(type).name, elementary_names[function], digest);
        }
    }
}

/* The exact functions: each expression in a kernel, and what it must equal here, given doubles.
 * Only fma and nextafter need to know that those were floats: the others may be rounded afterwards.
 */
#define EXACT_REALS(X)                                                                             \
    X(sqrt(x), sqrt(x))                                                                            \
    X(fabs(x), fabs(x))                                                                            \
    X(fma(x, y, z), type == LKS_F32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z))           \
    X(floor(x), floor(x))                                                                          \
    X(ceil(x), ceil(x))                                                                            \
    X(trunc(x), trunc(x))                                                                          \
    X(round(x), round(x))                                                                          \
    X(rint(x), rint(x))                                                                            \
    X(fmod(x, y), fmod(x, y))                                                                      \
    X(remainder(x, y), remainder(x, y))                                                            \
    X(copysign(x, y), copysign(x, isnan(y) ? 1 : y))                                               \
    X(fmin(x, y), isnan(y) || x < y || (x == y && signbit(x)) ? x : y)                             \
    X(fmax(x, y), isnan(y) || x > y || (x == y && signbit(y)) ? x : y)                             \
    X(fdim(x, y), fdim(x, y))                                                                      \
    X(ldexp(x, n), ldexp(x, n))                                                                    \
    X(frexp(x, &exponent), frexp(x, &exponent))                                                    \
    X(modf(x, &whole), modf(x, &whole))                                                            \
    X(whole, whole)                                                                                \
    X(nextafter(x, y), type == LKS_F32 ? nextafterf((float)x, (float)y) : nextafter(x, y))         \
    X(logb(x), logb(x))

#define EXACT_INTEGERS(X)                                                                          \
    X(exponent, isfinite(x) ? exponent : 0)                                                        \
    X(lround(x), saturated(round(x)))                                                              \
    X(lrint(x), saturated(rint(x)))                                                                \
    X(ilogb(x), x == 0 || isnan(x) ? INT_MIN : ilogb(x))                                           \
    X(isnan(x) + 2 * isinf(x) + 4 * isfinite(x), isnan(x) ? 1 : isinf(x) ? 2 : 4)                  \
    X(isnormal(x), isfinite(x) && fabs(x) >= format_of(type).smallest_normal)                      \
    X(signbit(x), !isnan(x) && signbit(x))                                                         \
    X(lks_to_bits(x), (int64_t)canonical_bits(type, x))

#define AS_TEXT(in_kernel, here) #in_kernel,
static const char *const exact_texts[] = {EXACT_REALS(AS_TEXT) EXACT_INTEGERS(AS_TEXT)};

enum {
    EXACT_INPUTS = 4,
    EXACT_OUTPUTS = COUNT_OF(exact_texts),
    REAL_OUTPUTS = COUNT_OF(((const char *[]){EXACT_REALS(AS_TEXT)})),
};

static int64_t saturated(double x)
{
    return isnan(x) ? 0 : x >= 0x1p63 ? INT64_MAX : x < -0x1p63 ? INT64_MIN : (int64_t)x;
}

static uint64_t canonical_bits(lks_type type, double x)
{
    if (isnan(x))
        return type == LKS_F32 ? 0x7fc00000 : 0x7ff8000000000000;
    double room;
    const lks_array view = lks_scalar(&room, type);
    set_real(&view, 0, x);
    return get_bits(&view, 0);
}

static void fill_exact_inputs(const lks_array *in)
{
    const lks_type type = in[0].type;
    const format f = format_of(type);
    const int corners = fill_with_corners(&in[0], &in[1]), span = f.most - f.least;
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < 2; j++) {
            const double old = get_real(&in[j], i);
            if (i >= corners && draw() % 4 == 0)
                set_real(&in[j], i, rint(draw_between(-40, 40)) / 2);
            else if (i >= corners)
                set_real(&in[j], i, i % 2 ? draw_scaled(f.least, f.most) : draw_scaled(-3, 66));
            else if (isnan(old) && draw() % 2) /* a signalling one, with the same sign */
                set_bits(&in[j], i, get_bits(&in[j], i) ^ (1ull << (f.digits - 2) | 1));
        }
        const double x = get_real(&in[0], i), y = get_real(&in[1], i);
        set_real(&in[2], i, i % 3 ? -x * y : draw_scaled(f.least, f.most));

        /* Half of the exponents aim at a subnormal result, which must be rounded only once. */
        int64_t n = (int64_t)draw_between(-span - 9, span + 9);
        if (i % 2 && isfinite(x) && x != 0)
            n = f.least - ilogb(x) + (int64_t)draw_between(-3, f.digits);
        set_bits(&in[3], i, (uint64_t)(i % 61 == 0 ? INT_MIN : i % 67 == 0 ? INT_MAX : n));
    }
}

static void run_exact(lks_type type, lks_array *arguments)
{
    char params[1024] = "T x, T y, T z, int n", map[2048] = "int exponent; T whole;";
    for (int i = 0; i < EXACT_INPUTS; i++)
        arguments[i] = column(i, i == 3 ? LKS_I32 : type, ROWS);
    for (int i = 0; i < EXACT_OUTPUTS; i++) {
        APPEND(params, ", out %s out%d", i < REAL_OUTPUTS ? "T" : "int64_t", i);
        APPEND(map, "\nout%d = %s;", i, exact_texts[i]);
        arguments[EXACT_INPUTS + i] =
            column(EXACT_INPUTS + i, i < REAL_OUTPUTS ? type : LKS_I64, ROWS);
    }
    fill_exact_inputs(arguments);
    run_map(params, NULL, map, EXACT_INPUTS + EXACT_OUTPUTS, arguments);
}

static void check_exact_row(const lks_array *arguments, int row)
{
    const lks_type type = arguments[0].type;
    const double x = get_real(&arguments[0], row), y = get_real(&arguments[1], row),
                 z = get_real(&arguments[2], row);
    const int n = (int)get_index(&arguments[3], row);
    int exponent, count = 0;
    double whole;
    uint64_t expected[EXACT_OUTPUTS];
#define REAL(in_kernel, here) expected[count++] = canonical_bits(type, here);
#define INTEGER(in_kernel, here) expected[count++] = (uint64_t)(int64_t)(here);
    EXACT_REALS(REAL)
    EXACT_INTEGERS(INTEGER)
#undef REAL
#undef INTEGER
    for (int i = 0; i < count; i++) {
        const uint64_t ours = get_bits(&arguments[EXACT_INPUTS + i], row);
        if (ours != expected[i])
            cr_assert_fail("%s at %s x = %a, y = %a, z = %a, n = %d has the bits %" PRIx64
                           ", not %" PRIx64,
                           exact_texts[i], format_of(type).name, x, y, z, n, ours, expected[i]);
    }
}

Test(kernel_math, exact_functions_agree_with_the_c_library)
{
    state = test_seed();
    FOR_EACH_FLOAT_TYPE(type) {
        lks_array arguments[EXACT_INPUTS + EXACT_OUTPUTS];
        run_exact(type, arguments);
        for (int row = 0; row < ROWS; row++)
            check_exact_row(arguments, row);
    }
}

Test(kernel_math, exact_functions_have_frozen_bits)
{
    static const uint64_t digests[] = {
        [LKS_F32] = 0x11a34bb905eea6ee, [LKS_F64] = 0x460631173e32dc0e};
    FOR_EACH_FLOAT_TYPE(type) {
        lks_array arguments[EXACT_INPUTS + EXACT_OUTPUTS];
        state = FROZEN_SEED;
        run_exact(type, arguments);
        uint64_t digest = 0;
        for (int i = 0; i < EXACT_OUTPUTS; i++)
            digest = 3 * digest + digest_of(arguments[EXACT_INPUTS + i]);
        cr_expect(digest == digests[type],
                  "the exact functions of a %s have the digest 0x%016" PRIx64, format_of(type).name,
                  digest);
    }
}

/* The numbers of ones, leading zeros and trailing zeros, a byte each. */
static uint64_t count_bits(uint64_t bits, int width)
{
    int ones = 0, leading = width, trailing = width;
    for (int i = 0; i < width; i++) {
        if (bits >> i & 1) {
            trailing = ones++ ? trailing : i;
            leading = width - 1 - i;
        }
    }
    return (uint64_t)(ones << 16 | leading << 8 | trailing);
}

Test(kernel_math, integer_functions_count_and_multiply)
{
    enum { LEFT, RIGHT, NARROW, WIDE, HIGH, COLUMNS };
    lks_array arguments[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        arguments[i] = column(i, LKS_U64, ROWS);
    for (int i = 0; i < ROWS; i++) {
        cells[LEFT][i] = (i % 2 ? random_bits() : UINT64_MAX) >> i / 2 % 64 << i / 128 % 64 &
                         (i % 99 ? UINT64_MAX : 0);
        cells[RIGHT][i] = i % 5 ? random_bits() : UINT64_MAX;
    }
    run_map("uint64_t a, uint64_t b, out uint64_t narrow, out uint64_t wide, out uint64_t high",
            "#define COUNTS(n) (lks_popcount(n) << 16 | lks_clz(n) << 8 | lks_ctz(n))",
            "narrow = COUNTS((int32_t)a); wide = COUNTS(a); high = lks_mulhi(a, b);", COLUMNS,
            arguments);
    for (int i = 0; i < ROWS; i++) {
        const uint64_t a = cells[LEFT][i], b = cells[RIGHT][i];
        if (cells[NARROW][i] != count_bits(a, 32) || cells[WIDE][i] != count_bits(a, 64) ||
            cells[HIGH][i] != (uint64_t)((__uint128_t)a * b >> 64))
            cr_assert_fail("wrong at a = %" PRIx64 ", b = %" PRIx64, a, b);
    }
}

/* Each holds in a kernel where f, d, i, u, l and c are 2, as a float, a double, an int, an
 * unsigned, an int64_t and an int8_t. */
static const char *const facts[] = {
    "sizeof sqrt(f) == 4 && sizeof sqrt(d) == 8 && sizeof sqrt(i) == 8 && sizeof exp(c) == 8",
    "sizeof exp(f) + sizeof log(f) + sizeof sin(f) + sizeof cos(f) + sizeof floor(f) == 20",
    "sizeof fmax(f, f) == 4 && sizeof fmax(f, d) == 8 && sizeof fmax(f, i) == 8",
    "sizeof fma(f, f, f) == 4 && sizeof fma(f, f, d) == 8 && sizeof fma(i, f, f) == 8",
    "sizeof pow(f, f) == 4 && sizeof pow(f, l) == 4 && sizeof pow(f, d) == 8",
    "sizeof pow(i, f) == 8 && sizeof pow(i, i) == 8 && pow(i, 10) == 1024",
    "sizeof ldexp(f, l) == 4 && sizeof scalbn(i, i) == 8 && scalbn(f, l << 40) == INFINITY",
    "sizeof sqrtf(d) == 4 && sqrtf(d) == sqrt(f) && sqrt(f) != sqrt(d) && sqrt(i) == M_SQRT2",
    "expf(d) == exp(f) && logf(i) == log(f) && sinf(d) == sin(f) && cosf(d) == cos(f)",
    "sizeof powf(d, d) + sizeof fmaf(d, i, d) + sizeof ldexpf(d, i) + sizeof fminf(i, d) == 16",
    "sizeof isnan(d) == 4 && sizeof ilogb(d) == 4 && sizeof lround(f) == 8 && !isnan(i)",
    "llround(d + 0.5) == 3 && llrint(d + 0.5) == 2 && nearbyint(f + 1.5f) == 4",
    "exp(d - 2) == 1 && exp(f - 2) == 1 && cos(d - 2) == 1 && lks_to_bits(log(f - 1)) == 0",
    "pow(d / 3, 2) == (d / 3) * (d / 3) && pow(f / 3, i) == (f / 3) * (f / 3)",
    "pow(d / 3, i - 1) == d / 3 && pow(NAN, i - 2) == 1 && pow(d - 1, NAN) == 1",
    "sizeof min(c, c) == 4 && sizeof min(i, l) == 8 && sizeof max(f, l) == 4",
    "min(-i, 1) == -2 && min(-i, u) == 2 && max(-l, u) == 2 && max(f, 2.5) == 2.5",
    "min(INT64_MAX, INT64_MAX - l) == INT64_MAX - 2 && max(UINT64_MAX, l) == UINT64_MAX",
    "min(f, NAN) == 2 && max(NAN, d) == 2 && signbit(min(d - 2, -0.0)) && !signbit(max(-0.0f, 0))",
    "abs(-f / 4) == 0.5 && labs(-d / 4) == 0.5 && sizeof abs(f) == 4 && !signbit(abs(-0.0))",
    "abs(-i) == 2 && abs(-u) == UINT_MAX - 1 && abs(-(l << 40)) == l << 40 && sizeof abs(c) == 4",
    "abs(INT_MIN + (i - 2)) == INT_MIN && labs(INT_MIN) == 1l << 31 && sizeof llabs(i) == 8",
    "lks_clz(c) == 30 && lks_clz(l) == 62 && lks_popcount(-c) == 31 && lks_ctz(l - 2) == 64",
    "sizeof lks_to_bits(f) == 4 && lks_to_bits(-f) == 0xc0000000 && lks_to_bits(d) == 1ul << 62",
    "lks_from_bits(u << 29) == 2 && lks_from_bits(l << 61) == 2 && sizeof lks_from_bits(i) == 4",
    "lks_to_bits(-NAN) == 0x7fc00000 && !signbit((d - 2) / (d - 2)) && !signbit(-sqrt(-f))",
    "(count = 0, min(count++, 9), abs(count++), pow(count++, 2), sqrt(count++), count == 4)",
    "(modf(d + 0.25, &part) == 0.25 && part == 2 && sizeof modf(d, &part) == 4)",
    "NEST(NEST(NEST(NEST(NEST(NEST(NEST(NEST(NEST(NEST(NEST(NEST(-d)))))))))))) == 2",
    "exp == 3 && min == 4 && min(exp, min) == 3",
    "limits[i - 2] == -INFINITY && isnan(limits[i - 1]) && limits[i] == DBL_TRUE_MIN",
    "nextafter(f / 2, f) == 1 + FLT_EPSILON && nextafter(d / 2, d) == 1 + DBL_EPSILON",
    "nextafter(INFINITY, f) == FLT_MAX && nextafter(INFINITY, d) == DBL_MAX",
    "ilogb(FLT_MIN) == -126 && ilogb(DBL_MIN) == -1022 && ilogb(d - 2) == FP_ILOGB0",
    "INT64_MIN < 0 && sizeof INT32_MIN == 4 && UINT32_MAX + 1 == 0 && UINT16_MAX + 1 == 65536",
    "sin(M_PI_2) == 1 && M_PI == 4 * M_PI_4 && log(M_E) == 1 && log(d) == M_LN2",
};

Test(kernel_math, calls_have_the_same_types_everywhere)
{
    _Static_assert(COUNT_OF(facts) <= 64, "a fact takes a bit");
    char map[8192] = "const float f = i; const double d = i; const unsigned u = i;\n"
                     "const int64_t l = i; const int8_t c = i;\n"
                     "int count, exp = 3, min = 4; float part;";
    for (int i = 0; i < COUNT_OF(facts); i++)
        APPEND(map, "\nif (%s) holding |= 1ul << %d;", facts[i], i);
    int32_t two = 2;
    uint64_t holding = 0;
    const lks_array arguments[] = {LKS_VECTOR(&two, 1), LKS_VECTOR(&holding, 1)};
    run_map("int i, out uint64_t holding",
            "#define NEST(x) fmin(max(abs(x), 1), 9)\n"
            "static const double limits[] = {-INFINITY, NAN, DBL_TRUE_MIN};",
            map, COUNT_OF(arguments), arguments);
    for (int i = 0; i < COUNT_OF(facts); i++)
        cr_expect(holding >> i & 1, "false in a kernel: %s", facts[i]);
}
