#include "elementary.h"

/* In the order of src/jit/meson.build. The prelude stands in for the system's headers. */
/* clang-format off */
#include "jit/embedded/prelude.h"
#include "jit/embedded/exact_math.h"
#include "jit/embedded/exact_f64.h"
#include "jit/embedded/exact_tmpl.h"
#include "jit/embedded/exact_f32.h"
#include "jit/embedded/exact_tmpl.h" /* NOLINT(readability-duplicate-include): once for each type */
#include "jit/embedded/sin_cos.h"
/* clang-format on */

struct elementary elementary_f32(float x, float y)
{
    return (struct elementary){
        {lks_exp_f32(x), lks_log_f32(x), lks_sin_f32(x), lks_cos_f32(x), lks_pow_f32(x, y)}};
}

struct elementary elementary_f64(double x, double y)
{
    return (struct elementary){
        {lks_exp_f64(x), lks_log_f64(x), lks_sin_f64(x), lks_cos_f64(x), lks_pow_f64(x, y)}};
}
