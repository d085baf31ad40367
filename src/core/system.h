/* What the library takes from the process around it. */
#ifndef LKS_CORE_SYSTEM_H
#define LKS_CORE_SYSTEM_H

#include "core/common.h"

#include <dlfcn.h>
#include <stdlib.h>

/* An environment variable, or NULL. An empty one counts as unset, and so does any in a set-user-ID
 * program, since some name code to run. */
LKS_INLINE const char *lks_setting(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value && *value ? value : NULL;
}

/* Sets the function pointer at `function`, and tells whether the library has that name. */
LKS_INLINE bool lks_look_up(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

#endif
