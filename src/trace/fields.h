/* The fields of a trace's line. Each function appends one. */
#ifndef LKS_TRACE_FIELDS_H
#define LKS_TRACE_FIELDS_H

#include "jit/text.h"

/* A call's scalar arguments. It may yet be refused for them, so any value will do. */
void lks_note_integer(struct text *line, const char *name, int64_t value);
void lks_note_real(struct text *line, const char *name, double value);
void lks_note_text(struct text *line, const char *name, const char *value);
void lks_note_op(struct text *line, lks_op op);
void lks_note_kind(struct text *line, lks_scan_kind kind);
void lks_note_order(struct text *line, lks_order order);

/* A fingerprint of `count` texts, of which any may be NULL. */
void lks_note_source(struct text *line, const char *name, char *const *texts, int count);

/* The type and shape of a valid view. */
void lks_note_array(struct text *line, const char *name, const lks_array *view);

#endif
