/* Bins between explicit edges, and which one a sample falls in.
 *
 * A grid of cells lies over the inner edges, and a guide tells for each cell how many of them lie
 * in earlier cells. A sample's cell never falls as the sample rises, so only the edges in its own
 * cell need searching: none or one if the edges are about even, on a linear or a logarithmic scale.
 */
#ifndef LKS_CORE_EDGES_H
#define LKS_CORE_EDGES_H

#include "core/fault.h"

/* The caller's edges, one more than the bins. `type` is 0 if there are none. */
struct edges {
    lks_type type;
    const void *data;
    int origin; /* from which a message counts them */
};

LKS_INLINE double lks_edge_at(struct edges edges, int64_t i)
{
#define CASE(TYPE, suffix, T)                                                                      \
    case LKS_##TYPE: return (double)((const T *)edges.data)[i];
    switch (edges.type) {
        LKS_TYPES(CASE)
    }
#undef CASE
    return 0;
}

/* What is wrong with edge i, which is not the first. */
LKS_INLINE struct data_fault lks_edge_fault(struct edges edges, int64_t i)
{
    const double previous = lks_edge_at(edges, i - 1), edge = lks_edge_at(edges, i);
    const struct data_fault fault = {
        previous < edge ? NO_FAULT : EDGE_FALLS, LKS_F64,     i, (int64_t)lks_bits_of(edge),
        (int64_t)lks_bits_of(previous),          edges.origin};
    return fault;
}

struct edge_grid {
    double lo, hi; /* the outer edges */
    double origin, scale;
    int32_t cells;
    bool logarithmic;
};

/* Several cells for a bin leave most of them without an edge. A guide has one entry more. */
LKS_INLINE int32_t lks_grid_cells(int64_t bins)
{
    return (int32_t)lks_min(bins <= 4096 ? 4 * bins : 2 * bins, 1 << 22);
}

/* The upper half of a positive double grows like its logarithm, and that of any other is less. */
LKS_INLINE double lks_grid_coordinate(bool logarithmic, double x)
{
    return logarithmic ? (double)(int32_t)(lks_bits_of(x) >> 32) : x;
}

/* Whatever the edges and x are, it is below `cells`. */
LKS_INLINE int32_t lks_cell_of(const struct edge_grid *grid, double x)
{
    const double place = (lks_grid_coordinate(grid->logarithmic, x) - grid->origin) * grid->scale;
#ifdef __CUDA_ARCH__
    return max(0, min(__double2int_rz(place), grid->cells - 1));
#else
    const double last = grid->cells - 1, above = place > 0 ? place : 0;
    return (int32_t)(above < last ? above : last);
#endif
}

LKS_INLINE struct edge_grid lks_grid_on_scale(struct edges edges, int64_t bins, bool logarithmic)
{
    const int32_t cells = lks_grid_cells(bins);
    const double origin = lks_grid_coordinate(logarithmic, lks_edge_at(edges, 1));
    const double end = lks_grid_coordinate(logarithmic, lks_edge_at(edges, bins - 1));
    const struct edge_grid grid = {lks_edge_at(edges, 0),
                                   lks_edge_at(edges, bins),
                                   origin,
                                   end > origin ? cells / (end - origin) : 0,
                                   cells,
                                   logarithmic};
    return grid;
}

/* Takes the scale that puts the middle edge nearer to the middle cell. */
LKS_INLINE struct edge_grid lks_edge_grid(struct edges edges, int64_t bins)
{
    const struct edge_grid linear = lks_grid_on_scale(edges, bins, false);
    if (!(lks_edge_at(edges, 1) > 0))
        return linear;
    const struct edge_grid logarithmic = lks_grid_on_scale(edges, bins, true);
    const double middle = lks_edge_at(edges, bins / 2);
    const int64_t off_linear = lks_cell_of(&linear, middle) - linear.cells / 2;
    const int64_t off_logarithmic = lks_cell_of(&logarithmic, middle) - linear.cells / 2;
    return off_logarithmic * off_logarithmic < off_linear * off_linear ? logarithmic : linear;
}

/* The guide's entry for a cell <= grid->cells. It is below `bins` even if the edges are bad. */
LKS_INLINE uint32_t lks_guide_entry(const struct edge_grid *grid, struct edges edges, int64_t bins,
                                    int32_t cell)
{
    uint32_t first = 0, last = (uint32_t)bins - 1;
    while (first < last) {
        const uint32_t middle = (first + last + 1) / 2;
        if (lks_cell_of(grid, lks_edge_at(edges, middle)) < cell)
            first = middle;
        else
            last = middle - 1;
    }
    return first;
}

/* The bin of an x from lo to hi, which lies in this cell. */
LKS_INLINE uint32_t lks_search_cell(const uint32_t *guide, const double *edges, int32_t cell,
                                    double x)
{
    uint32_t first = guide[cell], last = guide[cell + 1];
    while (first < last) {
        const uint32_t middle = (first + last + 1) / 2;
        if (edges[middle] <= x)
            first = middle;
        else
            last = middle - 1;
    }
    return first;
}

#endif
