/* The fixed text of compiled kernels, which embed.sh makes from the files that meson.build lists.
 */
#ifndef LKS_JIT_EMBEDDED_H
#define LKS_JIT_EMBEDDED_H

extern const unsigned char lks_text_prelude[];             /* what the user's code can call */
extern const unsigned char lks_text_operators[];           /* for each type that is used */
extern const unsigned char lks_text_cpu[], lks_text_gpu[]; /* the loops around the user's code */

#endif
