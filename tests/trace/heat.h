/* The program and the steps of docs/cross-checking.md, with the output that the page shows. */
#ifndef TESTS_HEAT_H
#define TESTS_HEAT_H

#include "tracing.h"

enum { CELLS = 1024, TILE = 256 };

/* One step of diffusion on a ring of CELLS. */
typedef void diffusion(const float *u, float *next);

/* The last cell of each tile takes itself for its right neighbour in `faulty`, which works on the
 * memory of `backend`. `prepare` is given each context of that backend, and may be NULL. */
void find_planted_bug(diffusion *faulty, const char *backend, void (*prepare)(lks_context *));

/* With a tile of 0, there is no such bug. */
void diffuse_on_host(const float *u, float *next, int tile);

#endif
