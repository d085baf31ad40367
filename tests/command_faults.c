/* Linked with the command's own objects, under the linker's --wrap, this makes a copy of the
 * command that suffers the fault named in FAULT. */
#include <lockstep/lockstep.h>

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define WRAP(result, name, parameters)                                                             \
    result real_##name parameters __asm__("__real_" #name);                                        \
    result wrapped_##name parameters __asm__("__wrap_" #name)

WRAP(lks_status, lks_scan,
     (lks_context * context, lks_op op, lks_scan_kind kind, lks_array in, lks_array out));
WRAP(lks_status, lks_digest, (lks_context * context, lks_array in, lks_array ids, lks_array out));
WRAP(int, fsync, (int descriptor));
WRAP(int, rename, (const char *from, const char *to));

static bool fault_is(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

/* The first context to compute is the reference of `lockstep check`. */
static bool is_reference(const lks_context *context)
{
    static const lks_context *first;
    if (!first)
        first = context;
    return context == first;
}

static lks_status flip_last_bit(lks_context *context, lks_array floats)
{
    uint32_t bits = 0;
    const lks_array last = lks_slice(floats, 0, floats.shape[0] - 1, floats.shape[0], 1);
    const lks_array copy = lks_vector(&bits, LKS_F32, 1);
    const lks_status status = lks_copy(context, last, copy);
    bits ^= 1;
    return status == LKS_OK ? lks_copy(context, copy, last) : status;
}

lks_status wrapped_lks_scan(lks_context *context, lks_op op, lks_scan_kind kind, lks_array in,
                            lks_array out)
{
    const bool victim = !is_reference(context);
    if (fault_is("idle-everywhere") || (victim && fault_is("idle")))
        return LKS_OK;
    if (fault_is("refusal-everywhere") || (victim && fault_is("refusal")))
        in = LKS_NONE;
    const lks_status status = real_lks_scan(context, op, kind, in, out);
    const bool flips = fault_is("flip-everywhere") || (victim && fault_is("flip"));
    return status == LKS_OK && flips ? flip_last_bit(context, out) : status;
}

lks_status wrapped_lks_digest(lks_context *context, lks_array in, lks_array ids, lks_array out)
{
    const lks_status status = real_lks_digest(context, in, ids, out);
    if (!is_reference(context) && fault_is("digest"))
        ++*(uint64_t *)out.data;
    return status;
}

/* By now the temporary files are written, and none is in place. */
int wrapped_fsync(int descriptor)
{
    if (fault_is("signal"))
        (void)raise(SIGTERM);
    if (!fault_is("late-full-disk"))
        return real_fsync(descriptor);
    errno = ENOSPC;
    return -1;
}

int wrapped_rename(const char *from, const char *to)
{
    if (fault_is("late-signal"))
        (void)raise(SIGTERM);
    if (!fault_is("rename") || !strstr(to, "last.npy"))
        return real_rename(from, to);
    errno = EPERM;
    return -1;
}
