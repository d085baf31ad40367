/* NVRTC, which is opened on first use. This file needs no CUDA header, driver or GPU. */
#include "core/system.h"
#include "jit/config.h"
#include "jit/toolchain.h"

#include <stdio.h>

enum { NVRTC_OUT_OF_MEMORY = 1, NVRTC_COMPILATION_FAILED = 6, MOST_ARCHITECTURES = 256 };

/* NVRTC gives each of its products by a pair of calls. */
struct product {
    int (*size)(void *program, size_t *bytes);
    int (*get)(void *program, char *bytes);
};

struct nvrtc {
    int (*create)(void **program, const char *code, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(void *program, int count, const char *const *options);
    int (*destroy)(void **program);
    const char *(*explain)(int result);
    int (*count_architectures)(int *count);
    int (*list_architectures)(int *architectures);
    struct product log, cubin, ptx;
};

static void list_options(const char *target, const char **options)
{
    static const char *const all[] = {"--std=c++17",
                                      "--fmad=false",
                                      "--ftz=false",
                                      "--prec-div=true",
                                      "--prec-sqrt=true",
                                      "--device-as-default-execution-space",
                                      NULL};
    (void)target;
    memcpy(options, all, sizeof all);
}

/* The release of the build comes first, since the driver is known to run that one's code. */
static lks_status open_library(void **library)
{
    static const char *const usual[] = {
        "libnvrtc.so." LKS_CUDA_MAJOR, LKS_CUDA_LIBRARIES "/libnvrtc.so." LKS_CUDA_MAJOR,
        "/usr/local/cuda/lib64/libnvrtc.so." LKS_CUDA_MAJOR, "libnvrtc.so.12", "libnvrtc.so"};
    const char *named = lks_setting("LOCKSTEP_NVRTC");
    *library = named ? dlopen(named, RTLD_NOW) : NULL;
    if (named && !*library)
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "cannot open the NVRTC of LOCKSTEP_NVRTC: %.300s",
                        dlerror());
    for (size_t i = 0; i < LKS_COUNT_OF(usual) && !*library; i++)
        *library = dlopen(usual[i], RTLD_NOW);
    dlerror(); /* the caller's own dlerror() must not see ours */
    return *library
               ? LKS_OK
               : LKS_FAIL(LKS_ERROR_UNAVAILABLE,
                          "NVRTC (%s) was not found; name its file in LOCKSTEP_NVRTC", usual[0]);
}

/* The library stays open: it is large, and slow to load. */
static lks_status open_nvrtc(struct nvrtc *nvrtc)
{
    void *library;
    LKS_TRY(open_library(&library));
    const struct {
        const char *name;
        void *function;
    } wanted[] = {
        {"nvrtcCreateProgram", &nvrtc->create},
        {"nvrtcCompileProgram", &nvrtc->compile},
        {"nvrtcDestroyProgram", &nvrtc->destroy},
        {"nvrtcGetErrorString", &nvrtc->explain},
        {"nvrtcGetNumSupportedArchs", &nvrtc->count_architectures},
        {"nvrtcGetSupportedArchs", &nvrtc->list_architectures},
        {"nvrtcGetProgramLogSize", &nvrtc->log.size},
        {"nvrtcGetProgramLog", &nvrtc->log.get},
        {"nvrtcGetCUBINSize", &nvrtc->cubin.size},
        {"nvrtcGetCUBIN", &nvrtc->cubin.get},
        {"nvrtcGetPTXSize", &nvrtc->ptx.size},
        {"nvrtcGetPTX", &nvrtc->ptx.get},
    };
    for (size_t i = 0; i < LKS_COUNT_OF(wanted); i++)
        if (!lks_look_up(library, wanted[i].name, wanted[i].function))
            return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "this is no NVRTC of CUDA 12 or later: %.300s",
                            dlerror());
    return LKS_OK;
}

/* The newest that NVRTC knows and that is not past the GPU's, or 0. */
static int nearest_architecture(const struct nvrtc *nvrtc, int wanted)
{
    int count = 0, known[MOST_ARCHITECTURES], nearest = 0;
    if (nvrtc->count_architectures(&count) != 0 || count > MOST_ARCHITECTURES ||
        nvrtc->list_architectures(known) != 0)
        return 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= wanted && known[i] > nearest)
            nearest = known[i];
    return nearest;
}

static int fetch(const struct product *product, void *program, struct text *text)
{
    size_t bytes = 0;
    const int result = product->size(program, &bytes);
    char *room = result == 0 ? lks_extend(text, bytes) : NULL;
    return room ? product->get(program, room) : result ? result : NVRTC_OUT_OF_MEMORY;
}

/* A GPU that is newer than NVRTC gets PTX, which its driver finishes. */
static lks_status compile(const char *target, const struct text *code, struct text *binary,
                          struct text *log)
{
    struct nvrtc nvrtc;
    LKS_TRY(open_nvrtc(&nvrtc));
    const int wanted = (int)strtol(target + strlen("sm_"), NULL, 10),
              nearest = nearest_architecture(&nvrtc, wanted);
    if (nearest == 0)
        return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "this NVRTC cannot compile for %s", target);
    char architecture[48];
    (void)snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d",
                   nearest == wanted ? "sm" : "compute", nearest);
    const char *options[MAX_OPTIONS] = {architecture};
    list_options(target, options + 1);
    int count = 0;
    while (options[count])
        count++;

    void *program = NULL;
    int result = nvrtc.create(&program, code->chars, "kernel.cu", 0, NULL, NULL);
    if (result == 0)
        result = nvrtc.compile(program, count, options);
    if (result == 0)
        result = fetch(nearest == wanted ? &nvrtc.cubin : &nvrtc.ptx, program, binary);
    if (program) {
        fetch(&nvrtc.log, program, log);
        nvrtc.destroy(&program);
    }
    if (result == 0 || result == NVRTC_COMPILATION_FAILED)
        return result == 0 ? LKS_OK : LKS_ERROR_COMPILE;
    if (result == NVRTC_OUT_OF_MEMORY)
        return LKS_FAIL(LKS_ERROR_MEMORY, "no host memory to compile a kernel with NVRTC");
    return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "NVRTC failed with %s: %.300s", nvrtc.explain(result),
                    log->chars ? log->chars : "");
}

const struct compiler lks_nvrtc = {list_options, compile};
