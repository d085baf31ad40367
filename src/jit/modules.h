/* Compiled code: from this process's memory, else from the cache on disk, else from a compiler.
 *
 * A module is never unloaded, since a captured graph may run it at any time. */
#ifndef LKS_JIT_MODULES_H
#define LKS_JIT_MODULES_H

#include "jit/program.h"
#include "jit/toolchain.h"

enum { MAX_ENTRIES = 10 };

struct module {
    struct module *next;
    struct hash key;
    int capability; /* of a GPU, else 0 */
    void *entries[MAX_ENTRIES];
};

/* Fills in the entries of what a compiler made, and keeps no pointer to it. */
typedef lks_status module_loader(const struct text *binary, bool reduces, void **entries);

lks_status lks_load_module(struct program *program, enum target target, int capability,
                           module_loader *load, const struct module **module);

/* Likewise, but quick if the program has it already. */
LKS_INLINE lks_status lks_get_module(struct program *program, enum target target, int capability,
                                     module_loader *load, const struct module **module)
{
    *module = atomic_load_explicit(&program->loaded[target], memory_order_acquire);
    return *module && (*module)->capability == capability
               ? LKS_OK
               : lks_load_module(program, target, capability, load, module);
}

/* The target of an instruction set's name, or a GPU's first for any other. */
enum target lks_target_of(const char *name);

/* Loads a shared object that is in memory. */
lks_status lks_open_shared_object(const struct text *binary, void **library);

#endif
