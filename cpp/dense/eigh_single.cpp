// One matrix through the stages: scale, reduce, solve the tridiagonal problem, transform back.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "dense/divide.hpp"
#include "dense/eigh.hpp"
#include "dense/jacobi.hpp"
#include "dense/reflectors.hpp"
#include "dense/signs.hpp"
#include "dense/tridiagonal_qr.hpp"
#include "kernels/pack.hpp"
#include "kernels/vector_ops.hpp"

namespace semiaxis {
namespace {

template <class T>
void scale_by_power_of_two(T* values, Index size, int exponent) {
  constexpr int kLargestStep = std::numeric_limits<T>::max_exponent - 2;
  while (exponent != 0) {
    const int step = std::clamp(exponent, -kLargestStep, kLargestStep);
    rescale(values, std::ldexp(T{1}, step), size);
    exponent -= step;
  }
}

// Copies the lower triangle, scaled so that its largest entry is near 2^`target`, and completes the
// diagonal squares. Returns the exponent that undoes the scaling, or nothing for NaN or infinity.
template <class T>
std::optional<int> load_lower(const View& input, int target, Rows<T> lower) {
  constexpr Index kBand = tuning::kBandRows;
  const Index n = input.rows;
  const Index bands = ceil_div(n, kBand);
  const int threads = threads_for(bands, work_of(n, n, tuning::kReadCost / 2));
  Buffer<T> peaks(bands);
  parallel_for(bands, threads, [&](Index band, int /*seat*/) {
    const Range rows = piece(n, kBand, band);
    copy_matrix(input.block(rows, {0, rows.end()}), lower.block(rows, {0, rows.end()}));
    std::array<T, kBand> row_peaks;
    for (Index i = rows.start; i < rows.end(); ++i) {
      row_peaks[i - rows.start] = peak_magnitude(lower[i], i + 1);
    }
    peaks[band] = peak_magnitude(row_peaks.data(), rows.size);
  });
  const T peak = peak_magnitude(peaks.data(), bands);
  if (std::isnan(peak)) return std::nullopt;

  const int exponent = peak > 0 ? std::ilogb(peak) - target : 0;
  parallel_for(bands, threads, [&](Index band, int /*seat*/) {
    const Range rows = piece(lower.rows, kBand, band);
    for (Index i = rows.start; i < rows.end(); ++i) {
      const Index square_end = std::min(round_up(i + 1, kLanes<T>), lower.cols);
      if (i < n) scale_by_power_of_two(lower[i], i + 1, -exponent);
      std::fill(lower[i] + (i < n ? i + 1 : 0), lower[i] + square_end, T{0});
      for (Index j = round_down(i, kLanes<T>); j < i; ++j) lower[j][i] = lower[i][j];
    }
  });
  return exponent;
}

template <class T>
void store_values(std::vector<double>& values, int exponent, T* target) {
  scale_by_power_of_two(values.data(), std::ssize(values), exponent);
  std::transform(values.begin(), values.end(), target,
                 [](double value) { return static_cast<T>(value); });
}

template <class T>
bool solve_by_jacobi(const EighProblem<T>& problem, Index number) {
  const Index n = problem.size();
  const Matrix<double> matrix(n, n);
  std::optional<int> exponent;
  const auto load = [&] {
    exponent = load_lower<double>(problem.matrix(number), kJacobiExponent, matrix);
    mirror_lower<double>(matrix);
  };
  load();
  if (!exponent) return false;
  std::vector<double> descending(n);
  jacobi(matrix, descending.data(), load);

  const Range wanted = problem.wanted;
  std::vector<double> values(descending.rbegin() + wanted.start,
                             descending.rbegin() + wanted.end());
  store_values(values, exponent.value_or(0), problem.values_of(number));
  if (problem.vectors == nullptr) return true;
  const Rows<double> ascending{matrix[n - 1 - wanted.start], wanted.size, n, -matrix.stride};
  for (Index j = 0; j < wanted.size; ++j) orient<double, T>(ascending[j], n);
  copy_matrix(ascending.view().transposed(), problem.vectors_of(number));
  return true;
}

template <class T>
std::vector<double> solve_tridiagonal(const Tridiagonal& matrix, const EighProblem<T>& problem,
                                      Eigenvectors<T>* vectors) {
  const Range wanted = problem.wanted;
  if (problem.method == EighMethod::kQr) return tridiagonal_qr(matrix, wanted, vectors);
  const MergeTree tree =
      divide_and_conquer(matrix, std::numeric_limits<T>::epsilon(), vectors != nullptr);
  if (vectors != nullptr) *vectors = eigenvectors_of<T>(tree, wanted);
  std::vector<double> values(wanted.size);
  for (Index j = 0; j < wanted.size; ++j) {
    values[j] = tree.slots.values[tree.slots.ascending[wanted.start + j]];
  }
  return values;
}

}  // namespace

template <class T>
bool eigh_single(const EighProblem<T>& problem, Index number) {
  if (problem.method == EighMethod::kJacobi) return solve_by_jacobi(problem, number);
  const Index n = problem.size();
  Matrix<T> lower(round_up(n, kLanes<T>), round_up(n, kLanes<T>));
  const std::optional<int> exponent = load_lower<T>(problem.matrix(number), 0, lower);
  if (!exponent) return false;
  Buffer<T> taus(n);
  const Tridiagonal tridiagonal = tridiagonalize<T>(lower, n, taus.data());

  std::optional<Reflectors<T>> reflectors;
  if (problem.vectors != nullptr) reflectors.emplace(lower, n, taus.data());
  lower = {};  // The eigenvectors take its place in memory.
  Eigenvectors<T> vectors;
  std::vector<double> values =
      solve_tridiagonal(tridiagonal, problem, reflectors ? &vectors : nullptr);
  store_values(values, *exponent, problem.values_of(number));
  if (reflectors) reflectors->apply(vectors, problem.vectors_of(number));
  return true;
}

template bool eigh_single(const EighProblem<float>&, Index);
template bool eigh_single(const EighProblem<double>&, Index);

}  // namespace semiaxis
