#include "solvers/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "kernels/short_gram.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/convert.hpp"
#include "runtime/in_order.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"
#include "solvers/dither.hpp"
#include "solvers/sweep_plan.hpp"

namespace semiaxis {
namespace {

void undither(double* row, double down, const double* across, Index length) {
  for_each_vector<double>({0, length}, [&](auto at) {
    at.store(row, at.load(row) * (Vec<double>::all(down) * at.load(across)));
  });
}

// What one thread needs to run tasks.
template <class T>
class Worker {
 public:
  Worker(const Operand<T>& operand, const SampleWeights* weights, const SweepPlan<T>& plan,
         bool with_gram, const Noisy* noisy)
      : operand_(operand),
        weights_(weights),
        noisy_(noisy),
        products_(plan.products),
        depth_(plan.depth),
        panel_size_(Strips<T>::contiguous_size(depth_, plan.block_cols)),
        panels_(panel_size_ * (plan.block_cols < operand.view.cols ? 2 : 1)),
        sums_(with_gram ? plan.block_cols : 0, plan.block_cols),
        rounded_(products_ != Products::kRounded ? 6 : 0, round_up(plan.block_cols, kLanes<float>)),
        totals_(0),
        left_dither_(plan.block_cols),
        right_dither_(plan.block_cols) {
    if (weights != nullptr) {
      factors_ = Buffer<T>(depth_ + kLanes<T>, T{0});
      block_weights_.reserve(depth_);
    }
  }

  // `next` is what this thread is likely to read afterwards.
  void sum_chunk(Range chunk, Range left_cols, Range right_cols, bool with_totals,
                 const View& next) {
    const bool diagonal = left_cols.start == right_cols.start;
    if (with_totals) totals_ = Totals(left_cols.size);
    for (Index i = 0; i < sums_.rows; ++i) {
      const Index length = diagonal ? round_up(i + 1, SweepPlan<T>::kColumnStep) : sums_.cols;
      std::fill_n(sums_[i], length, 0.0);
    }
    if (is_dithered()) {
      const Index first = chunk.start / depth_ * operand_.view.cols;
      left_dither_.draw(first + left_cols.start, left_cols.size);
      if (!diagonal) right_dither_.draw(first + right_cols.start, right_cols.size);
    }
    for (Index offset = 0; offset < chunk.size; offset += depth_) {
      const Range rows = chunk.part(offset, depth_);
      const T* factors = weights_ != nullptr ? read_factors(rows) : nullptr;
      const Panel<T> left = pack_panel(rows, left_cols, {factors, left_dither_.factors()}, 0);
      const View upcoming =
          rows.end() < chunk.end()
              ? operand_.view.block(chunk.part(offset + depth_, depth_), left_cols)
              : next;
      if (with_totals && noisy_ == nullptr) {
        add_column_totals(
            left, factors,
            {totals_.sums(), sums_.rows == 0 ? totals_.squares() : nullptr, totals_.peaks()},
            sums_.rows == 0 ? upcoming : View{});
      }
      if (sums_.rows == 0) continue;
      const Panel<T> right =
          diagonal ? left : pack_panel(rows, right_cols, {factors, right_dither_.factors()}, 1);
      add_products(left, right, rows.start, {left_cols.start, right_cols.start}, upcoming);
    }
  }

  // Adds the chunk's share to a block of the Gram matrix, or on the diagonal to its lower triangle.
  void move_sums_to(Rows<double> block, bool diagonal, Concentration* parts, Index first_col) {
    const double* across = (diagonal ? left_dither_ : right_dither_).inverses();
    for (Index i = 0; i < block.rows; ++i) {
      double* row = sums_[i];
      const Index length = diagonal ? i + 1 : block.cols;
      if (is_dithered()) undither(row, left_dither_.inverses()[i], across, length);
      add_multiple(1.0, row, block[i], length);
      if (parts != nullptr) parts->add_row(row, i, first_col);
    }
  }

  void add_totals_to(Totals& all, Range cols) {
    for (Index j = 0; j < cols.size; ++j) {
      const double inverse = left_dither_.inverses()[j];
      const Index col = cols.start + j;
      all.sums()[col] += totals_.sums()[j] * inverse;
      all.squares()[col] += totals_.squares()[j] * inverse * inverse;
      all.peaks()[col] = std::max(all.peaks()[col], totals_.peaks()[j] * inverse);
      all.steps()[col] = std::max(all.steps()[col], totals_.steps()[j] * inverse);
    }
  }

 private:
  // Noise already keeps equal columns from rounding alike, and bytes do not round.
  [[nodiscard]] bool is_dithered() const {
    return operand_.map != nullptr && operand_.view.rows > kLongestUndithered &&
           products_ == Products::kRounded;
  }

  void add_products(const Panel<T>& left, const Panel<T>& right, Index first_row,
                    std::pair<Index, Index> first_cols, const View& upcoming) {
    if constexpr (std::is_same_v<T, float> && kHasShortProducts) {
      if (products_ == Products::kNoisy) {
        const Index seed = (noisy_->first_row + first_row) * operand_.view.cols;
        add_noisy_gram(left, seed + first_cols.first, right, seed + first_cols.second, upcoming);
        return;
      }
      if (products_ == Products::kExact) {
        const ShortPanel shorts = narrow_to_shorts(left, rounded_[0]);
        const bool diagonal = first_cols.first == first_cols.second;
        add_short_gram(shorts, diagonal ? shorts : narrow_to_shorts(right, rounded_[3]), sums_,
                       upcoming);
        return;
      }
    }
    add_gram(left, right, sums_, upcoming);
  }

  // A column gets the same noise in every block of the result, since it has the same seed.
  void add_noisy_gram(const Panel<T>& left, Index left_seed, const Panel<T>& right,
                      Index right_seed, const View& upcoming) {
    const Rounded down{rounded_[0], rounded_[1], rounded_[2]};
    const Rounded across{rounded_[3], rounded_[4], rounded_[5]};
    const ShortPanel shorts = round_to_shorts(left, left_seed, down);
    const bool diagonal = left_seed == right_seed;
    add_short_gram(shorts, diagonal ? shorts : round_to_shorts(right, right_seed, across), sums_,
                   upcoming);
    for (Index j = 0; diagonal && j < left.cols; ++j) {
      totals_.peaks()[j] = std::max<double>(totals_.peaks()[j], down.peaks[j]);
      const double step = down.steps[j];
      sums_[j][j] -= static_cast<double>(left.rows) * step * step / 6;  // The noise's own squares.
      totals_.sums()[j] += down.sums[j];
      totals_.steps()[j] = std::max(totals_.steps()[j], step);
    }
  }

  Panel<T> pack_panel(Range rows, Range cols, Factors<T> factors, Index number) {
    const Panel<T> panel{Strips<T>::contiguous(panels_.data() + number * panel_size_, depth_),
                         rows.size, cols.size};
    pack(operand_, rows, cols, panel.strips, factors);
    return panel;
  }

  const T* read_factors(Range samples) {
    convert(weights_->values.block(samples, {0, 1}).transposed(),
            Rows<double>{block_weights_.data(), 1, samples.size, samples.size});
    for (Index i = 0; i < samples.size; ++i) {
      factors_[i] = static_cast<T>(std::sqrt(block_weights_[i] * weights_->unit));
    }
    return factors_.data();
  }

  const Operand<T>& operand_;
  const SampleWeights* weights_;
  const Noisy* noisy_;
  Products products_;
  Index depth_;
  Index panel_size_;
  Buffer<T> panels_;
  Buffer<T> factors_;
  Buffer<double> block_weights_;
  Matrix<double> sums_;
  Matrix<float> rounded_;
  Totals totals_;
  Dither<T> left_dither_;
  Dither<T> right_dither_;
};

// The roundings that a term meets in T shrink with the concentration; those between chunks do not.
template <class T>
double rounding_bound(const SweepPlan<T>& plan, double concentration) {
  constexpr double kDouble = std::numeric_limits<double>::epsilon() / 2;
  constexpr Index kInCentring = 8;  // Which exact sums still have to go through.
  if (plan.products == Products::kExact) return kInCentring * kDouble;
  const bool is_noisy = plan.products == Products::kNoisy;
  constexpr Index kInScaling = 8;  // Sums of integers are exact.
  const Index run = is_noisy ? tuning::kShortRun : tuning::kGramRun<T>;
  const Index in_registers = (is_noisy ? kInScaling : std::min(plan.depth, run)) + plan.depth / run;
  const double in_chunk =
      work_of(in_registers + kRoundingsInPacking) * (std::numeric_limits<T>::epsilon() / 2) +
      work_of(plan.chunk_rows / plan.depth) * kDouble;
  // The noise's squares may differ from their mean in the same way throughout.
  const double bias = is_noisy ? work_of(plan.depth) / 6 * 0x1p-30 : 0;
  return in_chunk * concentration + work_of(plan.chunks) * kDouble + bias;
}

}  // namespace

template <class T>
double sweep(const Operand<T>& operand, const SampleWeights* weights, Rows<double> gram,
             Totals* totals, const Noisy* noisy) {
  const View& view = operand.view;
  if (view.rows == 0 || view.cols == 0) return 0;
  const bool with_gram = gram.rows != 0;
  const bool is_exact = std::is_same_v<T, float> && weights == nullptr && operand.holds_bytes();
  const Products plain = is_exact ? Products::kExact : Products::kRounded;
  const SweepPlan<T> plan(view.rows, view.cols, with_gram,
                          noisy != nullptr ? Products::kNoisy : plain);
  const auto blocks = static_cast<Index>(plan.blocks.size());
  const int threads = threads_for(plan.chunks * blocks, plan.work);
  std::vector<std::unique_ptr<Worker<T>>> workers(Index{InOrder::kSlotsPerSeat} * threads);
  InOrder order(blocks, threads);
  const bool measured = with_gram && plan.chunks > 1 && operand.map != nullptr && !is_exact;
  Concentration parts(measured ? view.cols : 0);

  const auto first_panel = [&](Index task) {
    if (task >= plan.chunks * blocks) return View{};
    return view.block(piece(view.rows, plan.chunk_rows, task / blocks).part(0, plan.depth),
                      piece(view.cols, plan.block_cols, plan.blocks[task % blocks].first));
  };

  const auto cols_of = [&](Index task) {
    const auto [i, j] = plan.blocks[task % blocks];
    return std::pair{piece(view.cols, plan.block_cols, i), piece(view.cols, plan.block_cols, j)};
  };
  const auto add_result = [&](Index task, int slot) {
    const auto [left, right] = cols_of(task);
    const bool diagonal = left.start == right.start;
    Worker<T>& worker = *workers[slot];
    if (with_gram) {
      worker.move_sums_to(gram.block(left, right), diagonal,
                          measured && diagonal ? &parts : nullptr, left.start);
    }
    if (totals != nullptr && diagonal) worker.add_totals_to(*totals, left);
  };

  parallel_for(plan.chunks * blocks, threads, [&](Index task, int seat) {
    const auto [left, right] = cols_of(task);
    const int slot = order.free_slot(seat);
    if (!workers[slot]) {
      workers[slot] = std::make_unique<Worker<T>>(operand, weights, plan, with_gram, noisy);
    }
    workers[slot]->sum_chunk(piece(view.rows, plan.chunk_rows, task / blocks), left, right,
                             totals != nullptr && left.start == right.start,
                             first_panel(task + threads));
    order.hand_in(task, slot, add_result);
  });

  Concentration whole(measured ? view.cols : 0);
  for (Index i = 0; measured && i < view.cols; ++i) {
    const Index first = round_down(i, plan.block_cols);
    whole.add_row(gram[i] + first, i - first, first);
  }
  return rounding_bound(plan, parts.relative_to(whole));
}

template double sweep(const Operand<float>&, const SampleWeights*, Rows<double>, Totals*,
                      const Noisy*);
template double sweep(const Operand<double>&, const SampleWeights*, Rows<double>, Totals*,
                      const Noisy*);

}  // namespace semiaxis
