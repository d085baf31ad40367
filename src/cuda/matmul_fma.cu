// Matmul by tiles on the FMA units.
#include "cuda/matmul_kernel.cuh"

using namespace lks;

namespace
{

struct Singles128x256 : FmaTile<float, TileShape<2, 4, 64, 64, 16, 3, 12, 1>> {
    static constexpr Pace kPace = {{12000, 310}, {12000, 310}, kResident};
};

struct Singles64x128 : FmaTile<float, TileShape<2, 2, 32, 64, 16, 3, 8, 3>> {
    static constexpr Pace kPace = {{5400, 92}, {2000, 82}, kResident};
};

struct Singles64x64 : FmaTile<float, TileShape<2, 2, 32, 32, 16, 3, 10, 4>> {
    static constexpr Pace kPace = {{3600, 58}, {820, 49}, kResident};
};

struct Singles32x32 : FmaTile<float, TileShape<2, 1, 16, 32, 16, 3, 5, 12>> {
    static constexpr Pace kPace = {{2800, 30}, {260, 16.6}, kResident};
};

struct Doubles64x64 : FmaTile<double, TileShape<2, 2, 32, 32, 8, 3, 4, 3>> {
    static constexpr Pace kPace = {{4500, 101}, {2700, 101}, kResident};
};

struct Doubles32x32 : FmaTile<double, TileShape<2, 2, 16, 16, 8, 3, 2, 8>> {
    static constexpr Pace kPace = {{3400, 48}, {930, 48}, kResident};
};

} // namespace

void lks::offer_fma_tiles(Offers &offers)
{
    if (offers.product.type == LKS_F32) {
        offer<Singles128x256>(offers);
        offer<Singles64x128>(offers);
        offer<Singles64x64>(offers);
        offer<Singles32x32>(offers);
    } else {
        offer<Doubles64x64>(offers);
        offer<Doubles32x32>(offers);
    }
}
