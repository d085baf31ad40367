/* The floating-point mode that the contract needs: round to nearest, subnormals kept, no traps.
 * Each thread enters it before it computes, and leaves it with the caller's mode and flags back. */
#ifndef LKS_CORE_FLOAT_MODE_H
#define LKS_CORE_FLOAT_MODE_H

#include "core/common.h"

#ifdef __x86_64__

/* Only SSE's register matters, and saving the x87's as well would cost more than a small call. */
#include <xmmintrin.h>

typedef unsigned lks_float_mode;

LKS_INLINE void lks_float_mode_enter(lks_float_mode *saved)
{
    const unsigned flags = 0x3f, standard = _MM_MASK_MASK;
    *saved = _mm_getcsr();
    if ((*saved & ~flags) != standard)
        _mm_setcsr(standard);
}

LKS_INLINE void lks_float_mode_leave(const lks_float_mode *saved)
{
    _mm_setcsr(*saved);
}

#else

#include <fenv.h>

typedef fenv_t lks_float_mode;

LKS_INLINE void lks_float_mode_enter(lks_float_mode *saved)
{
    fegetenv(saved);
    fesetenv(FE_DFL_ENV);
}

LKS_INLINE void lks_float_mode_leave(const lks_float_mode *saved)
{
    fesetenv(saved);
}

#endif

#endif
