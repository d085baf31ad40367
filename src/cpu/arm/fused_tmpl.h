/* The part of fused_tmpl.h for NEON, which multiplies by any lane of a register. That is named in
 * assembly because gcc would first copy the lane to a whole vector, with the units that fma needs.
 */
#ifndef LKS_CPU_ARM_FUSED_TMPL_H
#define LKS_CPU_ARM_FUSED_TMPL_H

#include <arm_neon.h>

LKS_INLINE vector fused(vector a, vector b, vector c)
{
    return sizeof(elem) == 4 ? (vector)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b)
                             : (vector)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
}

#if LANES == 4
#define FMLA(a, lane, b, c) __asm__("fmla %0.4s, %1.4s, %2.s[" #lane "]" : "+w"(c) : "w"(b), "w"(a))
#else
#define FMLA(a, lane, b, c) __asm__("fmla %0.2d, %1.2d, %2.d[" #lane "]" : "+w"(c) : "w"(b), "w"(a))
#endif

LKS_INLINE vector fused_scalar(elem a, vector b, vector c)
{
    FMLA(a, 0, b, c);
    return c;
}

LKS_INLINE vector fused_entry(const elem *entries, int i, vector b, vector c)
{
    const vector a = load(entries + i / LANES * LANES);
    switch (i % LANES) {
#if LANES == 4
    case 3: FMLA(a, 3, b, c); break;
    case 2: FMLA(a, 2, b, c); break;
#endif
    case 1: FMLA(a, 1, b, c); break;
    default: FMLA(a, 0, b, c); break;
    }
    return c;
}

#endif
