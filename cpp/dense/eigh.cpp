#include "dense/eigh.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "dense/jacobi.hpp"
#include "dense/signs.hpp"
#include "runtime/convert.hpp"
#include "runtime/errors.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

#include <Eigen/Eigenvalues>

namespace semiaxis {
namespace {

template <class T>
bool solve_one(const View& input, EighMethod method, Range wanted, T* values, T* vectors) {
  const Index n = input.rows;
  const Matrix<double> matrix(n, n);
  convert<double>(input, matrix);
  mirror_lower<double>(matrix);
  double peak = 0;
  for (Index i = 0; i < n; ++i) {
    const double row_peak = peak_magnitude(matrix[i], n);
    if (std::isnan(row_peak)) return false;
    peak = std::max(peak, row_peak);
  }
  const int exponent = peak > 0 ? std::clamp(std::ilogb(peak), -1000, 1000) : 0;
  as_eigen<double>(matrix) *= std::ldexp(1.0, -exponent);
  Buffer<double> descending(n);
  if (method == EighMethod::kJacobi) {
    jacobi(matrix, descending.data());
  } else {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(as_eigen<double>(matrix));
    if (solver.info() != Eigen::Success) throw NoConvergence("the QR iteration did not converge");
    as_eigen(descending.data(), n) = solver.eigenvalues().reverse();
    as_eigen<double>(matrix) = solver.eigenvectors().transpose().colwise().reverse();
  }
  for (Index k = 0; k < wanted.size; ++k) {
    const Index row = n - 1 - wanted.start - k;
    values[k] = static_cast<T>(std::ldexp(descending[row], exponent));
    if (vectors == nullptr) continue;
    orient(matrix[row], n);
    for (Index i = 0; i < n; ++i) vectors[i * wanted.size + k] = static_cast<T>(matrix[row][i]);
  }
  return true;
}

}  // namespace

template <class T>
bool eigh(const Stack& stack, EighMethod method, Range wanted, T* values, T* vectors) {
  const Index n = stack.first.rows;
  std::atomic<bool> finite{true};
  parallel_for(stack.count, threads_for(stack.count, work_of(stack.count, n, n, n, 50)),
               [&](Index i, int /*seat*/) {
                 T* own_vectors = vectors != nullptr ? vectors + i * n * wanted.size : nullptr;
                 if (!solve_one(stack[i], method, wanted, values + i * wanted.size, own_vectors)) {
                   finite = false;
                 }
               });
  return finite;
}

template bool eigh(const Stack&, EighMethod, Range, float*, float*);
template bool eigh(const Stack&, EighMethod, Range, double*, double*);

}  // namespace semiaxis
