// Checks explicit edges, and builds the guide to them.
#include "cuda/binning.cuh"
#include "cuda/fault.cuh"

using namespace lks;

namespace
{

constexpr int kThreads = 256;
constexpr int kKeptBytes = 32 << 10; // of shared memory, which any method can make do with

__global__ __launch_bounds__(kThreads) void write_even_edges(even_bins bins, double *edges)
{
    if (const int64_t i = int64_t(blockIdx.x) * kThreads + threadIdx.x; i <= bins.count)
        edges[i] = i < bins.count ? lks_bin_edge(&bins, i) : bins.hi;
}

// Blocks copy the table in vectors, and so the gaps behind its three parts too.
__device__ void clear_gaps(const EdgeTable &table, int64_t bins)
{
    char *const end_of_grid = reinterpret_cast<char *>(&table.grid->logarithmic + 1);
    for (char *gap = end_of_grid; gap < reinterpret_cast<char *>(table.guide()); gap++)
        *gap = 0;
    uint32_t *const end_of_guide = table.guide() + lks_grid_cells(bins) + 1;
    for (uint32_t *gap = end_of_guide; gap < reinterpret_cast<uint32_t *>(table.edges); gap++)
        *gap = 0;
    if (bins % 2 == 0)
        table.edges[bins + 1] = 0;
}

// A thread takes an edge and a cell.
__global__ __launch_bounds__(kThreads) void fill_table(struct edges given, int64_t bins,
                                                       EdgeTable table, data_fault *report)
{
    const int64_t i = int64_t(blockIdx.x) * kThreads + threadIdx.x;
    if (i <= bins) {
        if (given.data != table.edges)
            table.edges[i] = lks_edge_at(given, i);
        if (i > 0)
            if (const data_fault fault = lks_edge_fault(given, i); fault.kind != NO_FAULT)
                report_fault(report, fault);
    }
    if (i <= lks_grid_cells(bins)) {
        const edge_grid grid = lks_edge_grid(given, bins);
        table.guide()[i] = lks_guide_entry(&grid, given, bins, i);
        if (i == 0) {
            *table.grid = grid;
            clear_gaps(table, bins);
        }
    }
}

} // namespace

lks_status lks::make_edge_table(const Queue &queue, const histogram_task &task, EdgeTable *table)
{
    const int64_t edges = task.bins + 1, entries = lks_grid_cells(task.bins) + 1;
    const int64_t front = lks_divide_up(sizeof(edge_grid) + entries * sizeof(uint32_t), 16) * 16;
    const int64_t all = front + lks_divide_up(edges * sizeof(double), 16) * 16;
    const int room = (queue.gpu().shared_bytes - kKeptBytes) * 2 / 3;
    char *memory;
    data_fault *report;
    LKS_TRY(queue.take(all, &memory));
    LKS_TRY(lks_cuda_report(queue.engine(), &report));
    *table = {reinterpret_cast<edge_grid *>(memory), reinterpret_cast<double *>(memory + front),
              int(all <= room     ? all
                  : front <= room ? front
                                  : 0)};

    if (task.even)
        LKS_TRY(queue.launch(write_even_edges, {lks_divide_up(edges, kThreads), kThreads},
                             *task.even, table->edges));
    return queue.launch(fill_table, {lks_divide_up(lks_max(edges, entries), kThreads), kThreads},
                        task.even ? (struct edges){LKS_F64, table->edges, 0} : task.edges,
                        task.bins, *table, report);
}
