/* The compilers, and the cache of what they made. */
#ifndef LKS_JIT_TOOLCHAIN_H
#define LKS_JIT_TOOLCHAIN_H

#include "jit/text.h"

/* A target is "portable", "avx2", "avx512", or a GPU as in "sm_90". */
struct compiler {
    /* Each option that shapes the code, with NULL behind the last. */
    void (*options)(const char *target, const char **options);
    /* After LKS_ERROR_COMPILE, `log` has the compiler's messages. */
    lks_status (*compile)(const char *target, const struct text *code, struct text *binary,
                          struct text *log);
};

enum { MAX_OPTIONS = 48 };

extern const struct compiler lks_system_cc, lks_nvrtc;

/* Turns a compiler's log into this thread's message, which quotes the user's line. It is
 * LKS_ERROR_UNAVAILABLE if the log finds no fault in the code. */
lks_status lks_diagnose(const lks_kernel *kernel, const char *log);

/* It guards against accidents alone: the cache's permissions keep others out. */
struct hash {
    uint64_t words[2];
};

struct hash lks_hash(struct hash so_far, const void *bytes, size_t count);

/* The cache on disk, as it concerns one entry. */
struct cache {
    int folder, lock; /* -1 if there is none */
    struct hash key;
    char path[PATH_MAX], name[64];
};

/* Fails only if the folder is not to be trusted, or is `needed` or named by LOCKSTEP_CACHE_DIR and
 * cannot be opened. After success, the caller closes it. */
lks_status lks_cache_open(struct cache *cache, const char *target, struct hash key, bool needed);
void lks_cache_close(struct cache *cache);

/* Leaves `binary` empty if the entry is absent or damaged. */
lks_status lks_cache_read(const struct cache *cache, struct text *binary);

/* Waits, within reason, until no other thread or process is making the entry. */
void lks_cache_lock(struct cache *cache);

/* A reader sees the entry whole or not at all. On failure it sets errno. */
bool lks_cache_write(const struct cache *cache, const struct text *binary);

#endif
