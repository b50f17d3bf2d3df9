#include "solvers/row_gram.hpp"

#include <limits>

#include "kernels/gemm.hpp"
#include "runtime/matrix.hpp"
#include "solvers/sweep.hpp"
#include "solvers/triangle.hpp"

namespace semiaxis {

template <class T>
double row_gram(const Operand<T>& operand, Rows<double> gram) {
  if constexpr (std::is_same_v<T, double>) {
    const Index depth = operand.view.cols;
    if (depth <= tuning::kShallowGram && gram.rows > tuning::kWideProduct<T>) {
      const Matrix<T> rows(gram.rows, round_up(depth, kLanes<T>));
      pack(operand, {0, gram.rows}, {0, depth}, Strips<T>::row_major(rows.data, rows.stride));
      const View values = rows.block({0, gram.rows}, {0, depth}).view();
      multiply(Operand<T>{values}, PackedRight<T>(values.transposed()), gram);
      return work_of(depth + kRoundingsInPacking) * std::numeric_limits<T>::epsilon() / 2;
    }
  }
  clear_lower(gram);
  const double rounding = sweep(operand.transposed(), nullptr, gram, nullptr);
  complete_gram(gram);
  return rounding;
}

template double row_gram(const Operand<float>&, Rows<double>);
template double row_gram(const Operand<double>&, Rows<double>);

}  // namespace semiaxis
