/* Stops a compiler whose arithmetic is not IEEE's, as far as it tells. */
#ifndef LKS_FLAGS_IEEE_H
#define LKS_FLAGS_IEEE_H

#if defined __FAST_MATH__ || __FINITE_MATH_ONLY__ || (defined __GCC_IEC_559 && __GCC_IEC_559 == 0)
#error "lockstep needs IEEE arithmetic: take -ffast-math and its kind out of the compiler's flags"
#endif

/* 16 concerns only _Float16. */
#if __FLT_EVAL_METHOD__ != 0 && __FLT_EVAL_METHOD__ != 16
#error "lockstep needs IEEE arithmetic: this compiler keeps excess precision, as with -mfpmath=387"
#endif

/* Clang has no macro for most parts of -ffast-math, but refuses this under them. */
#if defined __clang__ && defined __x86_64__
#pragma float_control(except, on, push)
#pragma float_control(pop)
#endif

#endif
