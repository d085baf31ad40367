/* Stands between the binding and lks_copy, and notes the addresses that reach the core. */
#include <lockstep/lockstep.h>

extern void *spied[2]; /* sections.f90 */

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(lks_copy) __real_lks_copy, __wrap_lks_copy;

lks_status __wrap_lks_copy(lks_context *context, lks_array in, lks_array out)
{
    spied[0] = in.data;
    spied[1] = out.data;
    return __real_lks_copy(context, in, out);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
