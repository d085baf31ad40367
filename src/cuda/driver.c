/* Finds the CUDA driver, and asks it where a pointer lies, without ever loading or starting it.
 * This file needs no CUDA header, so a build without CUDA still recognises a device pointer. */
#include "cuda/driver.h"

#include "core/error.h"
#include "core/system.h"
#include "cuda/gpu.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

/* Values of the driver's ABI. */
enum { MEMORY_TYPE_DEVICE = 2 };
enum { ATTRIBUTE_MEMORY_TYPE = 2, ATTRIBUTE_IS_MANAGED = 8, ATTRIBUTE_DEVICE_ORDINAL = 9 };

static const char library_name[] = "libcuda.so.1";
static struct driver driver;
static atomic_bool found;
static _Atomic unsigned long long loads_when_absent;
static _Atomic(struct link_map *) loader; /* set once the driver is known not to precede it */
static bool started_before_fork, inherited;

static void bind_driver(void)
{
    void *library = dlopen(library_name, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    lks_look_up(library, "cuLibraryLoadData", &driver.load_library);
    lks_look_up(library, "cuLibraryGetKernel", &driver.find_kernel);
    lks_look_up(library, "cuLaunchKernel", &driver.launch);
    if (lks_look_up(library, "cuPointerGetAttributes", &driver.pointer_attributes) &&
        lks_look_up(library, "cuDeviceGetCount", &driver.device_count) &&
        lks_look_up(library, "cuCtxGetCurrent", &driver.current_context) &&
        lks_look_up(library, "cuCtxGetDevice", &driver.current_device) &&
        lks_look_up(library, "cuDevicePrimaryCtxRetain", &driver.retain_primary_context) &&
        lks_look_up(library, "cuCtxPushCurrent_v2", &driver.push_context) &&
        lks_look_up(library, "cuCtxPopCurrent_v2", &driver.pop_context) &&
        lks_look_up(library, "cuFuncSetAttribute", &driver.set_function_attribute))
        atomic_store(&found, true);
}

static int read_load_count(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = info->dlpi_adds;
    return 1;
}

/* The dynamic loader's own entry in its list of libraries, which is never freed; or NULL. */
static struct link_map *find_loader(void)
{
    Dl_info info;
    struct link_map *entry = NULL;
    const void *base = (const void *)getauxval(AT_BASE); /* NOLINT(performance-no-int-to-ptr) */
    void *handle = dladdr(base, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return handle && dlinfo(handle, RTLD_DI_LINKMAP, &entry) == 0 ? entry : NULL;
}

__attribute__((noinline)) static bool search(unsigned long long loads)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *library = dlopen(library_name, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) {
        if (atomic_exchange(&loads_when_absent, loads) == 0)
            atomic_store(&loader, find_loader());
        dlerror(); /* the caller's own dlerror() must not see this one */
        return false;
    }
    pthread_once(&once, bind_driver);
    dlclose(library);
    return atomic_load(&found);
}

bool lks_cuda_is_loaded(void)
{
    if (atomic_load(&found))
        return true;
    /* New libraries join the end of the list. While the loader ends it, no lock is needed. */
    const struct link_map *entry = atomic_load(&loader);
    if (entry && !__atomic_load_n(&entry->l_next, __ATOMIC_RELAXED))
        return false;
    /* A dlopen that fails searches the disk, so ask again only once the process has loaded more. */
    unsigned long long loads = 0;
    dl_iterate_phdr(read_load_count, &loads);
    return loads != atomic_load(&loads_when_absent) && search(loads);
}

const struct driver *lks_cuda_driver(void)
{
    return lks_cuda_is_loaded() ? &driver : NULL;
}

static void before_fork(void)
{
    int count;
    started_before_fork = inherited || (lks_cuda_is_loaded() && driver.device_count(&count) == 0);
}

static void in_child(void)
{
    inherited = started_before_fork;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, NULL, in_child);
}

bool lks_cuda_is_inherited(void)
{
    return inherited;
}

/* After a fork the driver cannot be asked, but the kernel can: it refuses to read device memory. */
static lks_status check_readable(const char *name, const void *data)
{
    char byte;
    const struct iovec to = {&byte, 1}, from = {(void *)data, 1};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT)
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE,
                        "%s (%p) cannot be read: CUDA's memory does not survive a fork", name,
                        data);
    return LKS_OK;
}

lks_status lks_cuda_locate(const char *name, const void *data, enum memory_kind *memory,
                           int *device)
{
    *memory = HOST_MEMORY;
    if (inherited)
        return check_readable(name, data);

    static const int attributes[] = {ATTRIBUTE_MEMORY_TYPE, ATTRIBUTE_IS_MANAGED,
                                     ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0, managed = 0;
    void *values[] = {&type, &managed, device};
    const int result =
        driver.pointer_attributes(LKS_COUNT_OF(attributes), attributes, values, (uintptr_t)data);
    /* A driver that is not running, or that has no GPU to run, owns no memory. */
    int count;
    if (result != 0 && driver.device_count(&count) == 0)
        return LKS_FAIL(LKS_ERROR_DEVICE, "CUDA cannot tell where %s (%p) lies: driver error %d",
                        name, data, result);
    if (result == 0 && (managed || type == MEMORY_TYPE_DEVICE))
        *memory = managed ? MANAGED_MEMORY : DEVICE_MEMORY;
    return LKS_OK;
}
