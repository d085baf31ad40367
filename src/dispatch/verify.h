/* The "verify" backend. */
#ifndef LKS_DISPATCH_VERIFY_H
#define LKS_DISPATCH_VERIFY_H

#include "dispatch/route.h"

/* Runs a call on both of the route's engines, and writes the outputs only if they agree. */
lks_status lks_verify(const struct route *route, const struct call *call);

#endif
