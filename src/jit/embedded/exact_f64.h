/* Makes exact_tmpl.h, which follows, define functions such as lks_sqrt_f64. */
#define LKS_FLOAT double
#define LKS_WORD uint64_t
#define LKS_FUNCTION(name) lks_##name##_f64
#define LKS_LIBM(name) LKS_NATIVE(name)
#define LKS_LIMIT(name) DBL_##name
#define LKS_BIAS 1023
#define LKS_FAR_EXPONENT 2200 /* it scales any number but 0 out of range */
#define LKS_QUIET_NAN 0x7ff8000000000000ul
