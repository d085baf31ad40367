/* Makes exact_tmpl.h, which follows, define functions such as lks_sqrt_f32. */
#define LKS_FLOAT float
#define LKS_WORD uint32_t
#define LKS_FUNCTION(name) lks_##name##_f32
#define LKS_LIBM(name) LKS_NATIVE(name##f)
#define LKS_LIMIT(name) FLT_##name
#define LKS_BIAS 127
#define LKS_FAR_EXPONENT 300 /* it scales any number but 0 out of range */
#define LKS_QUIET_NAN 0x7fc00000u
