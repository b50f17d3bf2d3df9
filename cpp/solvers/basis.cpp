// Orthonormalization is Cholesky QR on a few rows at a time, repeated until it changes little.
// Each round is a backward-stable change of basis, however poorly it orthogonalizes.
#include "solvers/basis.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/pack.hpp"
#include "kernels/thin.hpp"
#include "kernels/tuning.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"
#include "runtime/scramble.hpp"

namespace semiaxis {
namespace {

constexpr Index kGroup = tuning::kBasisGroup;
constexpr int kMostRounds = 40;

// A row is weak if less of its squared length than this is new: too little to measure.
constexpr double kLeastNewShare = 1e-11;
constexpr double kLeastSquaredLength = 1e-250;

// After so many weak rounds, less than eps of the row is left.
constexpr int kMostWeakRounds = 3;

// Continues the Cholesky factor of a Gram matrix. `dots` has a row for each earlier orthonormal row
// and then for each row of the group; the latter become the upper triangular factor.
// Returns the share of each row's squared length that is new.
std::array<double, kGroup> factor_group(Rows<double> dots, const std::vector<Range>& earlier) {
  const Index size = dots.cols;
  const Rows<double> triangle = dots.slice({dots.rows - size, size});
  std::array<double, kGroup> lengths{};
  std::array<double, kGroup> shares{};
  const auto remove = [&](const double* along, Index first) {
    for (Index c = first; c < size; ++c) add_multiple(-along[c], along, triangle[c], size);
  };
  for (Index c = 0; c < size; ++c) lengths[c] = triangle[c][c];
  for (const Range lines : earlier) {
    for (Index i = lines.start; i < lines.end(); ++i) remove(dots[i], 0);
  }
  for (Index c = 0; c < size; ++c) {
    double* row = triangle[c];
    shares[c] = lengths[c] > kLeastSquaredLength ? row[c] / lengths[c] : 0;
    std::fill_n(row, c, 0.0);
    if (shares[c] > kLeastNewShare) {
      rescale(row, 1 / std::sqrt(row[c]), size);
      remove(row, c + 1);
    } else {
      std::fill_n(row, size, 0.0);
      row[c] = std::sqrt(std::max(lengths[c], kLeastSquaredLength) * kLeastNewShare);
    }
  }
  return shares;
}

// The group was  factors' * [earlier; group]  and has become  step' * [earlier; new group].
void compose(Rows<double> step, Rows<double> factors) {
  const Index size = factors.cols;
  const Index first = factors.rows - size;
  std::array<double, kGroup * kGroup> old{};
  for (Index c = 0; c < size; ++c) {
    std::copy_n(factors[first + c], size, &old[c * kGroup]);
    std::fill_n(factors[first + c], size, 0.0);
  }
  for (Index i = 0; i < factors.rows; ++i) {
    for (Index c = 0; c < size; ++c) add_multiple(step[i][c], &old[c * kGroup], factors[i], size);
  }
}

Matrix<double> negated(Rows<double> factors) {
  auto result = Matrix<double>::zeros(factors.rows, factors.cols);
  for (Index i = 0; i < factors.rows; ++i) add_multiple(-1.0, factors[i], result[i], factors.cols);
  return result;
}

}  // namespace

Basis::Basis(Rows<double> vectors)
    : vectors_(vectors),
      span_(even_piece(vectors.cols,
                       std::max(tuning::kBasisColumns, vectors.cols / tuning::kBasisTasks),
                       kLanes<double>)) {}

template <class Body>
void Basis::for_each_span(double work_per_column, const Body& body) {
  const Index spans = ceil_div(vectors_.cols, span_);
  const int threads = threads_for(spans, work_per_column * work_of(vectors_.cols));
  parallel_shares(spans, threads, [&](Range share) {
    for (Index number = share.start; number < share.end(); ++number) {
      check_interrupt();
      body(number, piece(vectors_.cols, span_, number));
    }
  });
}

void Basis::load(Index first, const View& source) {
  for_each_span(work_of(source.rows, tuning::kReadCost), [&](Index /*number*/, Range span) {
    copy_matrix(source.block({0, source.rows}, span), vectors_.block({first, source.rows}, span));
  });
}

void Basis::draw(Range rows) {
  // Offset by the row, so that a basis behind other locked vectors starts elsewhere.
  const Index first = (draws_ + rows.start * 65536) * vectors_.cols;
  draws_ += rows.size;
  for_each_span(work_of(rows.size, 32), [&](Index /*number*/, Range span) {
    for (Index i = 0; i < rows.size; ++i) {
      for (Index j = span.start; j < span.end(); ++j) {
        vectors_[rows.start + i][j] = scramble(first + i * vectors_.cols + j) - 0.5;
      }
    }
  });
}

void Basis::dots(Range lines, Range others, Rows<double> result) {
  const Index spans = ceil_div(vectors_.cols, span_);
  const Index step = tuning::kOperatorVectors;
  for (Index first = 0; first < others.size; first += step) {
    const Range group = others.part(first, step);
    const Rows<double> partial{partial_dots_.reserve(spans * lines.size * group.size),
                               spans * lines.size, group.size, group.size};
    for_each_span(
        work_of(lines.size, group.size + tuning::kReadCost), [&](Index number, Range span) {
          const Rows<double> own = partial.slice({number * lines.size, lines.size});
          fill(flattened(own), 0.0);
          add_dots<double>({vectors_.block(lines, span)}, vectors_.block(group, span), own);
        });
    const Index size = lines.size * group.size;
    for (Index number = 1; number < spans; ++number) {
      add_multiple(1.0, partial.data + number * size, partial.data, size);
    }
    for (Index i = 0; i < lines.size; ++i) std::copy_n(partial[i], group.size, result[i] + first);
  }
}

void Basis::project_out(Range lines, Range others) {
  if (lines.size == 0) return;
  const Matrix<double> along(lines.end(), others.size);
  fill<double>(along, 0.0);
  dots(lines, others, along.slice(lines));
  reduce(others, {lines}, along, {});
}

void Basis::reduce(Range group, const std::vector<Range>& earlier, Rows<double> along,
                   Rows<double> triangle) {
  const Matrix<double> factors = negated(along);
  Index lines = group.size;
  for (const Range part : earlier) lines += part.size;
  for_each_span(work_of(lines, group.size + tuning::kReadCost), [&](Index /*number*/, Range span) {
    const Rows<double> own = vectors_.block(group, span);
    for (const Range part : earlier) {
      add_combinations<double>({vectors_.block(part, span)}, factors.slice(part), own);
    }
    for (Index c = 0; c < triangle.rows; ++c) {
      const Vec<double> inverse = Vec<double>::all(1 / triangle[c][c]);
      for_each_vector<double>({0, span.size}, [&](auto at) {
        Vec<double> rest = at.load(own[c]);
        for (Index i = 0; i < c; ++i) {
          rest = mul_add(Vec<double>::all(-triangle[i][c]), at.load(own[i]), rest);
        }
        at.store(own[c], rest * inverse);
      });
    }
  });
}

void Basis::orthonormalize_group(Range group, Range distant, Rows<double> factors) {
  const Matrix<double> step(group.end(), group.size);
  std::array<int, kGroup> weak_rounds{};
  for (int round = 0; round < kMostRounds; ++round) {
    const Range before{0, distant.start};
    const Range after{distant.end(), group.start - distant.end()};
    const Range with_group{after.start, after.size + group.size};
    fill<double>(step, 0.0);
    if (before.size > 0) dots(before, group, step.slice(before));
    dots(with_group, group, step.slice(with_group));
    if (!std::isfinite(peak_magnitude(step[group.start], group.size))) throw NotFinite();
    const auto shares = factor_group(step, {before, after});
    reduce(group, {before, after}, step.slice({0, group.start}), step.slice(group));
    if (factors.rows > 0) compose(step, factors);

    double overlap = 0;
    for (Index c = 0; c < group.size; ++c) {
      overlap += 1 - shares[c];
      if (shares[c] > kLeastNewShare || ++weak_rounds[c] < kMostWeakRounds) continue;
      weak_rounds[c] = 0;
      draw({group.start + c, 1});
      if (factors.rows > 0) std::fill_n(factors[group.start + c], group.size, 0.0);
    }
    // Rows that overlap this little are well conditioned, so the round was accurate.
    if (overlap < 0.25 && distant.size == 0) return;
    distant = {};
  }
  throw NoConvergence("orthonormalization did not converge");
}

void Basis::orthonormalize(Range fresh, Range distant, Rows<double> factors) {
  fill(factors, 0.0);
  for (Index first = 0; first < fresh.size; first += kGroup) {
    const Range group = fresh.part(first, kGroup);
    Rows<double> own;
    if (factors.rows > 0) {
      own = factors.block({0, group.end()}, {first, group.size});
      for (Index c = 0; c < group.size; ++c) own[group.start + c][c] = 1;
    }
    orthonormalize_group(group, distant, own);
  }
}

void Basis::combine(Range lines, Rows<double> factors) {
  constexpr Index kWidth = 4 * tuning::kTileVectors * kLanes<double>;
  auto padded = Matrix<double>::zeros(factors.rows, factors.cols);
  for (Index i = 0; i < factors.rows; ++i) std::copy_n(factors[i], factors.cols, padded[i]);
  for_each_span(work_of(lines.size, factors.cols), [&](Index /*number*/, Range span) {
    const Matrix<double> sums(factors.cols, kWidth);
    for (Index offset = 0; offset < span.size; offset += kWidth) {
      check_interrupt();
      const Rows<double> part = vectors_.block(lines, span.part(offset, kWidth));
      fill<double>(sums, 0.0);
      add_combinations<double>({part}, padded, sums);
      for (Index c = 0; c < sums.rows; ++c) std::copy_n(sums[c], part.cols, part[c]);
    }
  });
}

}  // namespace semiaxis
