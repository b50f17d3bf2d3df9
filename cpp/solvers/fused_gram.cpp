#include "solvers/fused_gram.hpp"

#include <algorithm>
#include <utility>

#include "kernels/tuning.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

bool all_equal(const std::vector<double>& values, double value) {
  return std::ranges::all_of(values, [=](double x) { return x == value; });
}

// A sample of no weight may hold values whose products overflow.
Vec<double> scaled(Vec<double> values, Vec<double> scale) {
  return (values * scale) & (Vec<double>::zero() < scale);
}

}  // namespace

FusedGram::FusedGram(OuterTerms terms, Index tasks, Index most_vectors)
    : Operator(std::ssize(terms.cols.scale)),
      terms_(std::move(terms)),
      is_plain_(all_equal(terms_.rows.scale, 1) && all_equal(terms_.cols.scale, 1) &&
                (all_equal(terms_.rows.shift, 0) || all_equal(terms_.cols.shift, 0))),
      tasks_(tasks),
      most_vectors_(most_vectors),
      along_col_shift_(most_vectors),
      along_row_shift_(tasks * most_vectors) {}

void FusedGram::apply(Rows<double> vectors, Rows<double> images) {
  const double* shift = terms_.cols.shift.data();
  const double* scale = terms_.cols.scale.data();
  for_each_group(vectors, images, most_vectors_, [&](Rows<double> in, Rows<double> out) {
    if (is_plain_) {
      multiply(in, out);
      return;
    }
    const int threads = threads_for(in.rows, work_of(in.rows, size(), tuning::kReadCost));
    const Index stride = padded_stride<double>(size());
    const Rows<double> staged{scaled_.reserve(in.rows * stride), in.rows, size(), stride};
    parallel_for(in.rows, threads, [&](Index c, int /*seat*/) {
      for_each_vector<double>(
          {0, size()}, [&](auto at) { at.store(staged[c], at.load(in[c]) * at.load(scale)); });
      along_col_shift_[c] = dot(staged[c], shift, size());
    });
    std::fill_n(along_row_shift_.data(), tasks_ * most_vectors_, 0.0);
    multiply(staged, out);
    parallel_for(in.rows, threads, [&](Index c, int /*seat*/) {
      double along = 0;
      for (Index task = 0; task < tasks_; ++task) {
        along += along_row_shift_[task * most_vectors_ + c];
      }
      for_each_vector<double>({0, size()}, [&](auto at) {
        const auto centred = mul_add(Vec<double>::all(-along), at.load(shift), at.load(out[c]));
        at.store(out[c], scaled(centred, at.load(scale)));
      });
    });
  });
}

void FusedGram::adjust(Index task, Range rows, Rows<double> scores) {
  if (is_plain_) return;
  double* along_rows = &along_row_shift_[task * most_vectors_];
  for_each_vector<double>({0, scores.cols}, [&](auto at) {
    const Vec<double> along_cols = at.load(along_col_shift_.data());
    Vec<double> total = Vec<double>::zero();
    for (Index i = 0; i < rows.size; ++i) {
      const auto shift = Vec<double>::all(terms_.rows.shift[rows.start + i]);
      const auto scale = Vec<double>::all(terms_.rows.scale[rows.start + i]);
      const Vec<double> score = scaled(at.load(scores[i]) - shift * along_cols, scale) * scale;
      at.store(scores[i], score);
      total = mul_add(shift, score, total);
    }
    at.store(along_rows, at.load(along_rows) + total);
  });
}

}  // namespace semiaxis
