// The choice of the axis that strands follow, of their number, and of the threads' seats.
#include "cuda/strands.cuh"

#include "core/layout.h"

using namespace lks;

namespace
{

constexpr int kShortStrand = 32; // no axis is cut into shorter ones
constexpr int kLongStrand = 512; // it repays all that a thread costs besides
constexpr int kSector = 32;
constexpr int kFewestLanes = 4, kLaneShare = 24; // of a row, and the elements that each should have

// The axes of a line's strands: its own, with one of them shortened to the number of phases.
struct Cut {
    lks_array starts;
    bool are_columns;
    int axis = 0;
    int64_t extent, others; // of the axis, and of all the rest together

    // It takes the axis that gives the longest strands.
    explicit Cut(const lines &in)
        : starts(in.along), are_columns(lks_lie_side_by_side(&in.across, &in.along))
    {
        for (int i = 1; i < starts.rank; i++)
            axis = starts.shape[i] / lanes_on(i) > starts.shape[axis] ? i : axis;
        extent = starts.shape[axis];
        others = lks_size(&starts) / extent;
    }

    // How many lanes should share an axis, for a warp to read neighbouring elements.
    int lanes_on(int i) const { return !are_columns && i == starts.rank - 1 ? kLanes : 1; }

    int64_t &phases() { return starts.shape[axis]; }
    int64_t most_phases() const { return lks_max(1, extent / kShortStrand); }
};

// A row takes neighbouring lanes, or whole warps. A column takes a lane of some warps, and then
// more lanes, as long as a band fills a sector.
Seating seat_in_blocks(Cut &cut, int64_t wanted, int warps)
{
    Seating seating;
    if (cut.are_columns) {
        const int most = warps * kLanes * lks_width(cut.starts.type) / kSector;
        seating.outer = lks_min(lks_top_bit(lks_max(wanted, 1)), most);
        seating.team = lks_min(seating.outer, warps);
        seating.band = seating.team * kLanes / seating.outer;
    } else {
        const int64_t least =
            lks_max(kFewestLanes, lks_min(cut.extent * cut.others / kLaneShare, kLanes));
        seating.inner = lks_min(lks_top_bit(lks_max(wanted, least)), warps * kLanes);
        seating.team = lks_divide_up(seating.inner, kLanes);
    }
    const int64_t one_each = lks_min(lks_divide_up(seating.per_line(), cut.others), cut.extent);
    cut.phases() = lks_max(one_each, lks_min(seating.per_line(), lks_top_bit(cut.most_phases())));
    return seating;
}

// Threads follow the strands of all lines in the order of memory. If strands are short and many,
// each takes several.
Seating seat_in_grid(Cut &cut, int64_t wanted, const lks_array &across)
{
    // Warps that share sectors of a row would drift apart over long strands, and fetch them twice.
    wanted *= cut.are_columns ? 1 : 4;
    const int64_t phases = lks_max(lks_min(wanted / cut.others, cut.most_phases()),
                                   lks_min(cut.lanes_on(cut.axis), cut.most_phases()));
    cut.phases() = phases < 8 * kLanes ? phases : phases & -kLanes; // which keeps warps aligned
    const int64_t strands = cut.others * cut.phases();
    const int64_t turns = lks_min(lks_divide_up(strands, wanted),
                                  lks_divide_up(kLongStrand, cut.extent / cut.phases()));

    const int64_t count = lks_size(&across), apart = count > 1 ? lks_last_step(&across) : 0;
    int64_t inner = 1;
    for (int i = cut.starts.rank - 1; i >= 0 && (apart == 0 || llabs(cut.starts.stride[i]) < apart);
         i--)
        inner *= cut.starts.shape[i];
    if (strands / inner < turns)
        return {lks_divide_up(strands, turns), count, 1, 1, true};
    return {inner, count, lks_divide_up(strands / inner, turns), 1, true};
}

} // namespace

Strands::Strands(const lines &in, Crew crew)
    : count(lks_size(&in.across)), data(static_cast<const char *>(in.across.data)),
      across(in.across)
{
    Cut cut(in);
    const int64_t elements = lks_size(&in.along);
    int64_t wanted = lks_max(1, lks_min(crew.resident / count, elements / kShortStrand));
    // Long columns that take several waves are cut too, so that the last wave is short.
    if (cut.are_columns && elements >= kTileSize && 4 * count > 3 * crew.resident)
        wanted = crew.warps;
    const bool fits_block = wanted <= crew.warps * (cut.are_columns ? 1 : kLanes);
    seating = fits_block || !crew.may_span_blocks ? seat_in_blocks(cut, wanted, crew.warps)
                                                  : seat_in_grid(cut, wanted, in.across);

    starts = Layout(cut.starts);
    phases = cut.phases();
    per_line = cut.others * phases;
    step = phases * cut.starts.stride[cut.axis] * lks_width(cut.starts.type);
    per_phase = 1;
    for (int i = cut.axis + 1; i < cut.starts.rank; i++)
        per_phase *= cut.starts.shape[i];
    length = cut.extent / phases;
    longer = cut.extent % phases;
}

bool Strands::are_long(const lines &in)
{
    const int64_t length = lks_size(&in.along);
    if (length == 0)
        return false;
    const Cut cut(in);
    return cut.are_columns ? cut.extent >= kBatch
                           : length >= kFewestLanes * kBatch && cut.extent >= kShortStrand;
}
