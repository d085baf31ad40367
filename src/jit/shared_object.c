/* A shared object is loaded from a file in memory. So the cache may lie where nothing may be
 * executed, and its entries may be cut short or deleted while a program runs. */
#include "jit/modules.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The loader takes a path that it has seen for the object that it loaded then, and descriptors are
 * reused. So a serial number is spelled into the path, in steps that lead nowhere. A debugger
 * would take "self" for itself. */
static void spell_path(struct text *path, int file)
{
    static _Atomic uint64_t serial = 1;
    char process[32] = "";
    const bool known = readlink("/proc/self", process, sizeof process - 1) > 0;
    lks_put(path, "/proc/%s/fd/", known ? process : "self");
    for (uint64_t rest = serial++; rest > 0; rest /= 2)
        lks_put(path, rest % 2 ? "./" : "/");
    lks_put(path, "%d", file);
}

/* Another copy of lockstep in the process has serial numbers of its own. It cannot take a path
 * after this has found it free, since the descriptor stays open. */
static bool is_taken(const struct text *path)
{
    void *library = path->failed ? NULL : dlopen(path->chars, RTLD_NOW | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library != NULL;
}

static lks_status open_file(int file, void **library)
{
    struct text path = {0};
    do {
        path.length = 0;
        spell_path(&path, file);
    } while (is_taken(&path));
    *library = path.failed ? NULL : dlopen(path.chars, RTLD_NOW);
    free(path.chars);
    LKS_TRY(lks_check_text(&path));
    return *library ? LKS_OK
                    : LKS_FAIL(LKS_ERROR_UNAVAILABLE, "cannot load a compiled kernel: %.300s",
                               dlerror());
}

lks_status lks_open_shared_object(const struct text *binary, void **library)
{
    const int file = memfd_create("lockstep-kernel", MFD_CLOEXEC);
    const lks_status status =
        file >= 0 && lks_write_all(file, binary->chars, binary->length)
            ? open_file(file, library)
            : LKS_FAIL(LKS_ERROR_UNAVAILABLE, "cannot put a compiled kernel in memory: %s",
                       strerror(errno));
    if (file >= 0)
        close(file);
    return status;
}
