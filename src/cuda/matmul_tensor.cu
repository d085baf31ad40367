// Matmul by tiles on the FP64 tensor cores.
#include "cuda/matmul_kernel.cuh"

using namespace lks;

namespace
{

struct Tensor128x128 : TensorTile<TileShape<4, 2, 32, 64, 32, 3, 3, 1>, 8> {
    static constexpr Pace kPace = {{17000, 133}, {17000, 133}, kResident};
};

struct Tensor64x64 : TensorTile<TileShape<2, 2, 32, 32, 16, 3, 3, 4>, 4> {
    static constexpr Pace kPace = {{5500, 38}, {1500, 36}, kResident};
};

struct Tensor32x32 : TensorTile<TileShape<2, 2, 16, 16, 32, 3, 7, 4>, 4> {
    static constexpr Pace kPace = {{3500, 14.5}, {700, 12.3}, kResident};
};

struct Tensor16x16 : TensorTile<TileShape<1, 1, 16, 16, 16, 3, 3, 16>, 4> {
    static constexpr Pace kPace = {{3500, 45}, {400, 6}, kResident};
};

} // namespace

void lks::offer_tensor_tiles(Offers &offers)
{
    offer<Tensor128x128>(offers);
    offer<Tensor64x64>(offers);
    offer<Tensor32x32>(offers);
    offer<Tensor16x16>(offers);
}
