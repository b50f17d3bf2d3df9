#include "solvers/projection.hpp"

#include <atomic>
#include <cmath>

#include "kernels/gemm.hpp"
#include "kernels/vector_ops.hpp"

namespace semiaxis {

template <class T>
bool project(const Operand<T>& operand, const View& matrix, const T* bias, Rows<T> result) {
  std::atomic<bool> finite{true};
  multiply<T>(operand, PackedRight<T>(matrix), result, Update::kAssign, [&](Rows<T> block) {
    for (Index i = 0; bias != nullptr && i < block.rows; ++i) {
      add_multiple(T{1}, bias, block[i], block.cols);
    }
    if (block.stride == block.cols) block = {block.data, 1, block.rows * block.cols, 0};
    for (Index i = 0; i < block.rows; ++i) {
      if (std::isnan(peak_magnitude(block[i], block.cols))) finite = false;
    }
  });
  return finite;
}

template bool project(const Operand<float>&, const View&, const float*, Rows<float>);
template bool project(const Operand<double>&, const View&, const double*, Rows<double>);

}  // namespace semiaxis
