// A panel of rows is multiplied by the vectors, and then, while it is in cache, by the result.
//
// The panel's lines are whichever of its rows and columns are contiguous, so nothing is transposed.
// Data of the working type is read where it lies: the kernels subtract the bulk of the means, and
// the outer terms do the rest. Other data is packed, which applies the whole feature map.
#include "solvers/dense_gram.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/thin.hpp"
#include "runtime/convert.hpp"
#include "solvers/fused_gram.hpp"
#include "solvers/ordered_sum.hpp"
#include "solvers/side_by_side.hpp"

namespace semiaxis {
namespace {

template <class T>
struct Layout {
  bool lines_are_rows;
  bool in_place;
  Index panel_rows;
  Index task_rows;
  Index tasks;

  explicit Layout(const Operand<T>& operand) : lines_are_rows(operand.view.runs_along_rows()) {
    const View& view = operand.view;
    in_place = is_readable_in_place<T>(lines_are_rows ? view : view.transposed()) &&
               !operand.map->has_units();
    const Index limit = lines_are_rows ? tuning::kPanelLines : tuning::kPanelLength<T>;
    task_rows =
        round_up(ceil_div(view.rows, operator_tasks(view.rows, view.cols, limit)), kLanes<T>);
    tasks = ceil_div(view.rows, task_rows);
    panel_rows = lines_are_rows ? limit : even_piece(task_rows, limit, kLanes<T>);
  }
};

template <class T>
OuterTerms outer_terms(const Operand<T>& operand, bool in_place) {
  const View data = operand.features_are_rows ? operand.view.transposed() : operand.view;
  OuterTerms::Side samples{std::vector(data.rows, 1.0), std::vector(data.rows, 1.0)};
  OuterTerms::Side features{std::vector(data.cols, 0.0), std::vector(data.cols, 1.0)};
  if (in_place) {
    if (operand.sample_factors != nullptr) {
      std::copy_n(operand.sample_factors, data.rows, samples.scale.begin());
    }
    for (Index j = 0; j < data.cols; ++j) {
      features.shift[j] = operand.map->remainder(j);
      features.scale[j] = operand.map->scale(j);
    }
  }
  if (operand.features_are_rows) std::swap(samples, features);
  return {std::move(samples), std::move(features)};
}

template <class T>
class DenseGram final : public FusedGram {
 public:
  DenseGram(const Operand<T>& operand, const Layout<T>& layout)
      : FusedGram(outer_terms(operand, layout.in_place), layout.tasks, tuning::kOperatorVectors),
        operand_(operand),
        layout_(layout) {}

 private:
  struct Scratch {
    Buffer<T> packed;
    Matrix<double> scores;  // A row for each row of the panel.
    Matrix<double> transposed_scores;
    Matrix<T> factors;

    explicit Scratch(const Layout<T>& layout)
        : scores(layout.panel_rows, tuning::kOperatorVectors),
          transposed_scores(tuning::kOperatorVectors, layout.panel_rows),
          factors(layout.lines_are_rows ? Matrix<T>::zeros(scores.rows, scores.cols)
                                        : Matrix<T>::zeros(scores.cols, scores.rows)) {}
  };

  void multiply(Rows<double> vectors, Rows<double> images) override {
    const Index count = vectors.rows;
    const int threads =
        threads_for(layout_.tasks, work_of(operand_.view.rows, size(), count + tuning::kReadCost));
    while (std::ssize(scratch_) < threads) scratch_.emplace_back(layout_);
    const auto sum_panels = [&](Rows<double> total, const auto& add_panel) {
      sum_.run(layout_.tasks, threads, total, [&](Index task, int seat, Rows<double> sums) {
        const Range span = piece(operand_.view.rows, layout_.task_rows, task);
        for (Index offset = 0; offset < span.size; offset += layout_.panel_rows) {
          check_interrupt();
          const Range rows = span.part(offset, layout_.panel_rows);
          const Lines<T> lines = read(rows, scratch_[seat].packed);
          add_panel(task, rows, lines, scratch_[seat], sums);
        }
      });
    };

    if (layout_.lines_are_rows) {
      const Rows<T> in = in_.shaped(count, padded_stride<T>(size())).block({0, count}, {0, size()});
      convert(vectors.view(), in);
      sum_panels(images, [&](Index task, Range rows, const Lines<T>& lines, Scratch& scratch,
                             Rows<double> sums) {
        const Rows<double> scores = scratch.scores.block({0, rows.size}, {0, count});
        const Rows<T> factors = scratch.factors.block({0, rows.size}, {0, count});
        fill(scores, 0.0);
        add_dots<T>(lines, in, scores);
        adjust(task, rows, scores);
        convert(scores.view(), factors);
        add_combinations<T>(lines, factors, sums);
      });
      return;
    }
    const Rows<T> in = in_.load(vectors, round_up(count, tuning::kTileRows));
    sum_panels(out_.shaped(size(), count), [&](Index task, Range rows, const Lines<T>& lines,
                                               Scratch& scratch, Rows<double> sums) {
      const Rows<double> transposed = scratch.transposed_scores.block({0, count}, {0, rows.size});
      const Rows<double> scores = scratch.scores.block({0, rows.size}, {0, count});
      const Rows<T> factors = scratch.factors.block({0, count}, {0, rows.size});
      fill(transposed, 0.0);
      add_combinations<T>(lines, in, transposed);
      copy_matrix(transposed.view().transposed(), scores);
      adjust(task, rows, scores);
      copy_matrix(scores.view().transposed(), factors);
      add_dots<T>(lines, factors, sums);
    });
    out_.store(images);
  }

  Lines<T> read(Range rows, Buffer<T>& packed) const {
    const Operand<T> band = operand_.slice(rows);
    const Operand<T> panel = layout_.lines_are_rows ? band : band.transposed();
    const View& view = panel.view;
    if (layout_.in_place) {
      return {read_rows<T>(view, nullptr), panel.map->minus_shifts() + panel.first_feature,
              panel.features_are_rows};
    }
    const Index stride = padded_stride<T>(view.cols);
    T* memory = packed.reserve(view.rows * stride);
    pack(panel, {0, view.rows}, {0, view.cols}, Strips<T>::row_major(memory, stride));
    return {{memory, view.rows, view.cols, stride}};
  }

  Operand<T> operand_;
  Layout<T> layout_;
  SideBySide<T> in_;
  SideBySide<double> out_;
  std::vector<Scratch> scratch_;
  OrderedSum sum_;
};

}  // namespace

template <class T>
std::unique_ptr<Operator> gram_operator(const Operand<T>& operand) {
  return std::make_unique<DenseGram<T>>(operand, Layout<T>(operand));
}

template std::unique_ptr<Operator> gram_operator(const Operand<float>&);
template std::unique_ptr<Operator> gram_operator(const Operand<double>&);

}  // namespace semiaxis
