#include "call.h"

#include "views.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void lks_error_stop_(const char *text, size_t length); /* error_stop.f90 */

static _Thread_local char message[1024];

/* The core words its messages for C. Each phrase that could mislead here gets a note. */
static const struct {
    const char *phrase, *note;
} notes[] = {
    {" I8", "I8 is INTEGER(int8)"},
    {" I16", "I16 is INTEGER(int16)"},
    {" I32", "I32 is INTEGER(int32)"},
    {" I64", "I64 is INTEGER(int64)"},
    {" F32", "F32 is REAL(real32)"},
    {" F64", "F64 is REAL(real64)"},
    {" U8", "U8 is LOGICAL(1)"},
    {" U16", "U16 is LOGICAL(2)"},
    {" U32", "U32 is LOGICAL(4)"},
    {"type U64", "U64 is LOGICAL(8)"},
    {"shape (", "shapes are in C's order, with the last dimension first"},
    {"first axis", "C's first axis is the last dimension"},
    {"last axis", "C's last axis is the first dimension"},
    {"last extent", "C's last extent is that of the first dimension, or of dim"},
};

static void append(const char *before, const char *text, const char *after)
{
    const size_t used = strlen(message);
    (void)snprintf(message + used, sizeof message - used, "%s%s%s", before, text, after);
}

/* Without the name of the C function, which the caller may never have heard of. */
static const char *cause_in_core(void)
{
    const char *text = lks_last_error(), *colon = strstr(text, ": ");
    return colon ? colon + 2 : text;
}

static void compose(const struct call *call)
{
    const char *cause = call->status != LKS_OK ? call->cause : cause_in_core();
    message[0] = '\0';
    append(call->name, ": ", cause);
    for (size_t i = 0; call->status == LKS_OK && i < sizeof notes / sizeof *notes; i++)
        if (strstr(cause, notes[i].phrase))
            append(" [", notes[i].note, "]");
}

const char *lks_fortran_last_error(void)
{
    return message;
}

void lks_refuse_(struct call *call, const char *format, ...)
{
    if (call->status != LKS_OK)
        return;
    call->status = LKS_ERROR_ARGUMENT;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(call->cause, sizeof call->cause, format, arguments);
    va_end(arguments);
}

struct call lks_begin_plain(const char *name, int *stat, descriptor *errmsg)
{
    struct call call = {.name = name, .errmsg = errmsg};
    call.stat = stat;
    return call;
}

struct call lks_begin_(const char *name, lks_context *const *context, int *stat, descriptor *errmsg)
{
    struct call call = lks_begin_plain(name, stat, errmsg);
    call.context = context ? *context : NULL;
    const lks_status status = lks_context_set_origin(call.context, 1, &call.origin);
    call.has_origin = status == LKS_OK;
    if (status != LKS_OK) { /* there is no default context */
        lks_refuse_(&call, "%s", cause_in_core());
        call.status = status;
    }
    return call;
}

void lks_end_(struct call *call, lks_status status)
{
    descriptor *errmsg = call->errmsg;
    if (errmsg && (errmsg->type != CFI_type_char || errmsg->rank != 0)) {
        lks_refuse_(call, "errmsg needs to be a CHARACTER scalar");
        call->stat = NULL;
    }
    if (call->status != LKS_OK)
        status = call->status;
    if (status == LKS_OK && call->logicals)
        status = lks_clear_high_bytes(call, call->logicals);
    if (status != LKS_OK)
        compose(call);
    if (call->has_origin)
        (void)lks_context_set_origin(call->context, call->origin, NULL);

    if (call->stat)
        *call->stat = (int)status;
    if (status == LKS_OK)
        return;
    if (!call->stat)
        lks_error_stop_(message, strlen(message));
    lks_assign(errmsg, message);
}

char *lks_string(struct call *call, descriptor *text)
{
    if (!text || call->status != LKS_OK)
        return NULL;
    const char *chars = text->base_addr;
    size_t length = chars ? text->elem_len : 0;
    while (length > 0 && chars[length - 1] == ' ')
        length--;
    char *string = strndup(length > 0 ? chars : "", length);
    if (!string) {
        lks_refuse_(call, "no host memory for a string of %zu characters", length);
        call->status = LKS_ERROR_MEMORY;
    }
    return string;
}

void lks_assign(descriptor *text, const char *string)
{
    if (!text || !text->base_addr)
        return;
    memset(text->base_addr, ' ', text->elem_len);
    memcpy(text->base_addr, string, strnlen(string, text->elem_len));
}
