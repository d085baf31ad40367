/* Tracing. */
#ifndef LOCKSTEP_TRACE_H
#define LOCKSTEP_TRACE_H

#include "array.h"
#include "context.h"

#endif
