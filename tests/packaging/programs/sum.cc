#include <lockstep/lockstep.h>

#include <iomanip>
#include <iostream>
#include <vector>

int main()
{
    std::vector<float> x(1000000);
    for (size_t i = 0; i < x.size(); i++)
        x[i] = 1.0f / float(i + 1);
    float sum;
    if (lks_reduce(nullptr, LKS_SUM, LKS_VECTOR(x.data(), x.size()), LKS_SCALAR(&sum)) != LKS_OK) {
        std::cerr << lks_last_error() << '\n';
        return 1;
    }
    std::cout << std::setprecision(9) << sum << '\n';
}
