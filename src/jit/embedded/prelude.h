/* The start of the text that precedes every user's kernel. It is compiled as C11 by the system's
 * compiler and as C++17 by NVRTC, with no system header, so it supplies the types and constants
 * that users expect from <stdint.h>, <stdbool.h>, <limits.h>, <float.h> and <math.h>. */
#ifndef LKS_PRELUDE_H
#define LKS_PRELUDE_H

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t;
typedef unsigned long size_t;
typedef long ptrdiff_t;

#ifdef __cplusplus
#define restrict __restrict__
#define _Bool bool
#define _Static_assert static_assert
#else
#define bool _Bool
#define true 1
#define false 0
#endif

_Static_assert(sizeof(long) == 8 && (char)-1 < 0, "long must have 64 bits, and char a sign");

#ifdef __CUDACC_RTC__
#define LKS_INLINE static __device__ __forceinline__ __attribute__((unused))
#define LKS_OUTLINE static __device__ __noinline__ __attribute__((unused))
#define lks_memcpy(to, from, bytes) memcpy(to, from, bytes)
#else
#define LKS_INLINE static inline __attribute__((always_inline, unused))
#define LKS_OUTLINE static __attribute__((noinline, unused))
#define lks_memcpy(to, from, bytes) __builtin_memcpy(to, from, bytes)
#endif

#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295u
#define INT64_MIN (-9223372036854775807l - 1)
#define INT64_MAX 9223372036854775807l
#define UINT64_MAX 18446744073709551615ul
#define SIZE_MAX UINT64_MAX

#define INT32_C(value) value
#define UINT32_C(value) value##u
#define INT64_C(value) value##l
#define UINT64_C(value) value##ul

#define CHAR_BIT 8
#define CHAR_MIN INT8_MIN
#define CHAR_MAX INT8_MAX
#define SCHAR_MIN INT8_MIN
#define SCHAR_MAX INT8_MAX
#define UCHAR_MAX UINT8_MAX
#define SHRT_MIN INT16_MIN
#define SHRT_MAX INT16_MAX
#define USHRT_MAX UINT16_MAX
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define UINT_MAX UINT32_MAX
#define LONG_MIN INT64_MIN
#define LONG_MAX INT64_MAX
#define ULONG_MAX UINT64_MAX
#define LLONG_MIN (-9223372036854775807ll - 1)
#define LLONG_MAX 9223372036854775807ll
#define ULLONG_MAX 18446744073709551615ull

#define FLT_MANT_DIG 24
#define FLT_TRUE_MIN 0x1p-149f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define FLT_EPSILON 0x1p-23f
#define DBL_MANT_DIG 53
#define DBL_TRUE_MIN 0x1p-1074
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_EPSILON 0x1p-52

/* Constant expressions, so that they may stand in a table. */
#ifdef __CUDACC_RTC__
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
#else
#define INFINITY __builtin_huge_valf()
#define NAN __builtin_nanf("")
#endif
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401

#ifndef NULL
#define NULL 0
#endif

#endif
