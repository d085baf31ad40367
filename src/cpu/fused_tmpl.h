/* What float kernels need of vectors beyond vector_tmpl.h, and each processor spells in its own
 * way:
 *
 * fused(a, b, c)                 a * b + c in each lane, rounded once
 * fused_scalar(a, b, c)          the same with one a for all lanes
 * fused_entry(entries, i, b, c)  the same with entries[i], of an array of whole vectors
 * load_first(from, count)        the first `count` lanes, at least one, and zeros in the others
 * store_first(to, v, count)      like the load, it touches no memory beyond those lanes */
#ifndef LKS_CPU_FUSED_TMPL_H
#define LKS_CPU_FUSED_TMPL_H

#include "cpu/vector_tmpl.h"

#if defined __AVX2__ && VECTOR_BYTES > 16
#include "cpu/x86/fused_tmpl.h"
#else
LKS_INLINE vector load_first(const elem *from, int64_t count)
{
    if (count == LANES)
        return load(from);
    vector v = {from[0]};
    UNROLL
    for (int i = 1; i < LANES - 1; i++)
        if (i < count)
            v[i] = from[i];
    return v;
}

LKS_INLINE void store_first(elem *to, vector v, int64_t count)
{
    UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < count)
            to[i] = v[i];
}

/* Without the instruction, the C library does this. */
LKS_INLINE vector fused_by_lanes(vector a, vector b, vector c)
{
    UNROLL
    for (int i = 0; i < LANES; i++)
        c[i] = sizeof(elem) == 4 ? (elem)__builtin_fmaf((float)a[i], (float)b[i], (float)c[i])
                                 : (elem)__builtin_fma((double)a[i], (double)b[i], (double)c[i]);
    return c;
}

#if defined __x86_64__ && !defined __FMA__
#include "cpu/x86/emulated_fma_tmpl.h"
#elif !defined __aarch64__
LKS_INLINE vector fused(vector a, vector b, vector c)
{
    return fused_by_lanes(a, b, c);
}
#endif
#endif

#ifdef __aarch64__
#include "cpu/arm/fused_tmpl.h"
#else
LKS_INLINE vector fused_scalar(elem a, vector b, vector c)
{
    return fused(splat(a), b, c);
}

LKS_INLINE vector fused_entry(const elem *entries, int i, vector b, vector c)
{
    return fused_scalar(entries[i], b, c);
}
#endif

/* These two are plain moves where `count` is the constant LANES. */
LKS_INLINE vector load_some(const elem *from, int64_t count)
{
    return __builtin_constant_p(count) && count == LANES ? load(from) : load_first(from, count);
}

LKS_INLINE void store_some(elem *to, vector v, int64_t count)
{
    if (__builtin_constant_p(count) && count == LANES)
        store(to, v);
    else
        store_first(to, v, count);
}

#endif
