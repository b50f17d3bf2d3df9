#include "solvers/row_gram.hpp"

#include "solvers/sweep.hpp"
#include "solvers/triangle.hpp"

namespace semiaxis {

template <class T>
double row_gram(const Operand<T>& operand, Rows<double> gram) {
  clear_lower(gram);
  const double rounding = sweep(operand.transposed(), nullptr, gram, nullptr);
  complete_gram(gram);
  return rounding;
}

template double row_gram(const Operand<float>&, Rows<double>);
template double row_gram(const Operand<double>&, Rows<double>);

}  // namespace semiaxis
