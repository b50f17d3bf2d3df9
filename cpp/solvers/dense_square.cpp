#include "solvers/dense_square.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/matvec.hpp"
#include "kernels/thin.hpp"
#include "runtime/convert.hpp"
#include "solvers/ordered_sum.hpp"

namespace semiaxis {
namespace {

// A panel of rows is read up to its end of the diagonal. The part left of the diagonal block serves
// as its own transpose too.
template <class T>
class DenseSymmetric final : public Operator {
 public:
  explicit DenseSymmetric(const View& matrix)
      : Operator(matrix.rows),
        matrix_(matrix.runs_along_rows() ? matrix : matrix.transposed()),
        tasks_(operator_tasks(size(), size() / 2, 2 * kLines)) {}

  void apply(Rows<double> vectors, Rows<double> images) override {
    for_each_group(vectors, images, tuning::kOperatorVectors,
                   [&](Rows<double> in, Rows<double> out) { multiply(in, out); });
  }

 private:
  static constexpr Index kLines = tuning::kPanelLines;

  struct Scratch {
    Buffer<T> converted;
    Matrix<double> dots{kLines, tuning::kOperatorVectors};
    Matrix<T> factors = Matrix<T>::zeros(kLines, tuning::kOperatorVectors);
  };

  // Tasks have equal areas of the triangle.
  [[nodiscard]] Index first_row(Index task) const {
    const double row = std::sqrt(work_of(task) / work_of(tasks_)) * work_of(size());
    return std::min(round_up(static_cast<Index>(row), kLines), size());
  }

  void multiply(Rows<double> vectors, Rows<double> images) {
    const Index stride = padded_stride<T>(size());
    const Rows<T> in{in_.reserve(vectors.rows * stride), vectors.rows, size(), stride};
    convert(vectors.view(), in);
    const int threads = threads_for(tasks_, work_of(size(), size(), vectors.rows));
    scratch_.resize(threads);
    sum_.run(tasks_, threads, images, [&](Index task, int seat, Rows<double> sums) {
      const Range span{first_row(task), first_row(task + 1) - first_row(task)};
      for (Index offset = 0; offset < span.size; offset += kLines) {
        check_interrupt();
        const Range rows = span.part(offset, kLines);
        add_panel(rows, in, scratch_[seat], sums);
      }
    });
  }

  void add_panel(Range rows, Rows<T> vectors, Scratch& scratch, Rows<double> sums) const {
    const Range own{0, rows.size};
    const Range all{0, vectors.rows};
    const Lines<T> lines{read_rows(matrix_.block(rows, {0, rows.end()}),
                                   scratch.converted.reserve(kLines * size()))};
    const Rows<double> dots = scratch.dots.block(own, all);
    fill(dots, 0.0);
    add_dots<T>(lines, vectors, dots);
    for (Index i = 0; i < rows.size; ++i) {
      for (Index c = 0; c < vectors.rows; ++c) {
        sums[c][rows.start + i] += dots[i][c];
        scratch.factors[i][c] = vectors[c][rows.start + i];
      }
    }
    add_combinations<T>(lines.block(own, {0, rows.start}), scratch.factors, sums);
  }

  View matrix_;
  Index tasks_;
  Buffer<T> in_;
  std::vector<Scratch> scratch_;
  OrderedSum sum_;
};

class DenseSquare final : public Operator {
 public:
  explicit DenseSquare(const View& matrix) : Operator(matrix.rows), matrix_(matrix) {}

  void apply(Rows<double> vectors, Rows<double> images) override {
    for (Index i = 0; i < vectors.rows; ++i) matvec(matrix_, vectors[i], images[i]);
  }

 private:
  View matrix_;
};

}  // namespace

template <class T>
std::unique_ptr<Operator> symmetric_operator(const View& matrix) {
  return std::make_unique<DenseSymmetric<T>>(matrix);
}

std::unique_ptr<Operator> square_operator(const View& matrix) {
  return std::make_unique<DenseSquare>(matrix);
}

template std::unique_ptr<Operator> symmetric_operator<float>(const View&);
template std::unique_ptr<Operator> symmetric_operator<double>(const View&);

}  // namespace semiaxis
