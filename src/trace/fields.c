#include "trace/fields.h"

#include "core/digest.h"
#include "dispatch/operators.h"
#include "trace/format.h"

#include <locale.h>
#include <math.h>

void lks_note_integer(struct text *line, const char *name, int64_t value)
{
    lks_put(line, " %c%s=%" PRId64, ARGUMENT_MARK, name, value);
}

/* The program's locale may have a decimal comma, and the sign of a NaN depends on the machine. */
void lks_note_real(struct text *line, const char *name, double value)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* NOLINT(misc-misplaced-const) */
    if (!plain) {
        line->failed = true;
        return;
    }
    locale_t callers = uselocale(plain);
    lks_put(line, " %c%s=%.17g", ARGUMENT_MARK, name, isnan(value) ? fabs(value) : value);
    uselocale(callers);
    freelocale(plain);
}

void lks_note_text(struct text *line, const char *name, const char *value)
{
    lks_put(line, " %c%s=", ARGUMENT_MARK, name);
    for (const unsigned char *byte = (const unsigned char *)value; *byte; byte++)
        if (*byte > ' ' && *byte <= '~' && *byte != '%')
            lks_put_bytes(line, byte, 1);
        else
            lks_put(line, "%%%02X", *byte);
}

/* `enumerator` is NULL if the value has none. */
static void note_choice(struct text *line, const char *name, const char *enumerator, int value)
{
    if (enumerator)
        lks_note_text(line, name, enumerator + strlen("LKS_"));
    else
        lks_note_integer(line, name, value);
}

#define EITHER(value, A, B) ((value) == (A) ? #A : (value) == (B) ? #B : NULL)

void lks_note_op(struct text *line, lks_op op)
{
    note_choice(line, "op", lks_op_name(op), (int)op);
}

void lks_note_kind(struct text *line, lks_scan_kind kind)
{
    note_choice(line, "kind", EITHER(kind, LKS_INCLUSIVE, LKS_EXCLUSIVE), (int)kind);
}

void lks_note_order(struct text *line, lks_order order)
{
    note_choice(line, "order", EITHER(order, LKS_ASCENDING, LKS_DESCENDING), (int)order);
}

/* The digest of the texts end to end, each with its NUL. Unlike the kernel cache's key, that is the
 * same on every machine and in every release. */
void lks_note_source(struct text *line, const char *name, char *const *texts, int count)
{
    uint64_t digest = 0, id = 0;
    for (int i = 0; i < count; i++) {
        const char *byte = texts[i] ? texts[i] : "";
        do
            digest += lks_digest_term(lks_hash_id(id++), (unsigned char)*byte);
        while (*byte++);
    }
    lks_put(line, " %c%s=%016" PRIx64, ARGUMENT_MARK, name, digest);
}

void lks_note_array(struct text *line, const char *name, const lks_array *view)
{
    lks_put(line, " %c%s=%s[", ARRAY_MARK, name, lks_type_name(view->type));
    for (int axis = 0; axis < view->rank; axis++)
        lks_put(line, "%s%" PRId64, axis > 0 ? "," : "", view->shape[axis]);
    lks_put(line, "]");
}
