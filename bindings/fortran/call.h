/* What every shim does around its call of the C API.
 *
 * An argument that the binding refuses becomes a value that the core refuses in turn. So a shim can
 * make its call regardless, and the ranks of a collective stay in step.
 *
 * Names that end in an underscore are private to the two Fortran libraries. */
#ifndef LKS_FORTRAN_CALL_H
#define LKS_FORTRAN_CALL_H

#include <lockstep/lockstep.h>

#include <ISO_Fortran_binding.h>
#include <stdbool.h>

typedef const CFI_cdesc_t descriptor; /* NULL for an optional argument that is absent */

struct call {
    const char *name;
    int *stat;
    descriptor *errmsg;

    lks_context *context;
    bool has_origin; /* whether the context is owed its `origin` back */
    int origin;

    descriptor *logicals; /* an output of which the core writes only the lowest bytes */

    lks_status status; /* of the binding's own refusal, if there was one */
    char cause[256];
};

/* Starts a call whose positions count from 1. `context` points to a type(lks_context). */
LKS_API struct call lks_begin_(const char *name, lks_context *const *context, int *stat,
                               descriptor *errmsg);

/* Starts a call that has no context. */
struct call lks_begin_plain(const char *name, int *stat, descriptor *errmsg);

/* Keeps the first cause that it is given. */
LKS_API void lks_refuse_(struct call *call, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

/* Takes the status of the C function, and sets stat and errmsg, or else stops on a failure. */
LKS_API void lks_end_(struct call *call, lks_status status);

/* A CHARACTER argument without its trailing blanks, from malloc. NULL if it is absent, or else if
 * the call has failed. */
char *lks_string(struct call *call, descriptor *text);

/* Cuts or pads `string` as Fortran's assignment does. */
void lks_assign(descriptor *text, const char *string);

#endif
