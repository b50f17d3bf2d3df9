// The eigenproblem of  diag(poles) + z z',  through its secular equation
//     f(x) = 1 + sum_j z_j^2 / (pole_j - x) = 0.
//
// Each SIMD lane finds its own root, by the rational models of Li (LAPACK Working Note 89) inside a
// bracket. A root is held as its nearest pole plus an offset, so that its distance to every pole is
// accurate. Then z is replaced by the vector for which the computed roots are exact, which makes
// the eigenvectors orthogonal however close the roots are (Gu and Eisenstat, 1994).
#pragma once

#include "runtime/matrix.hpp"

namespace semiaxis {

class SecularProblem {
 public:
  SecularProblem() = default;

  // Makes room for up to `capacity` poles.
  explicit SecularProblem(Index capacity);

  // Poles come in ascending order, well apart, and no z is negligible.
  void add_pole(double pole, double z);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] double root(Index i) const { return origins()[i] + offsets()[i]; }

  // `epsilon` is that of the result.
  void find_roots(double epsilon);

  // Needed before any eigenvector is.
  void correct_z();

  // Each eigenvector's products with `a` and `b`. The results are padded to whole vectors.
  void project(const double* a, const double* b, double* onto_a, double* onto_b) const;

  // Makes pole `order[j]` the j-th. Afterwards only `eigenvector` may be used.
  void reorder_poles(const Index* order);

  // `scratch` and `vector` have room for `size()` entries.
  template <class T>
  void eigenvector(Index i, double* scratch, T* vector) const;

 private:
  [[nodiscard]] double* poles() const { return arrays_[0]; }
  [[nodiscard]] double* z() const { return arrays_[1]; }
  [[nodiscard]] double* weights() const { return arrays_[2]; }
  [[nodiscard]] double* origins() const { return arrays_[3]; }
  [[nodiscard]] double* offsets() const { return arrays_[4]; }

  template <class Body>
  void for_each_lane_group(Index cost, const Body& body) const;

  Matrix<double> arrays_;
  Index size_ = 0;
};

}  // namespace semiaxis
