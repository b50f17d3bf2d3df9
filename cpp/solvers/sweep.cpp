#include "solvers/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/vector_ops.hpp"
#include "runtime/convert.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"
#include "runtime/scramble.hpp"

namespace semiaxis {
namespace {

// Sums this short round too little to need dither, and small examples stay exact.
constexpr Index kLongestUndithered = 16;

template <class T>
struct Plan {
  static constexpr Index kColumnStep = std::max(kLanes<T>, tuning::kTileRows);

  Index block_cols = 0;
  Index chunk_rows = 0;
  Index chunks = 0;
  Index depth = 0;                              // Rows packed at a time.
  std::vector<std::pair<Index, Index>> blocks;  // Of the lower triangle.
  double work = 0;

  Plan(Index rows, Index cols, bool with_gram) {
    work = work_of(rows, cols, (with_gram ? cols / 2 : 0) + tuning::kReadCost);
    const auto tasks = static_cast<Index>(
        std::clamp(work / tuning::kGramTaskMinWork, 1.0, static_cast<double>(tuning::kGramTasks)));
    const Index most_chunks = std::max<Index>(1, rows / tuning::kGramTaskMinRows);
    const auto count_blocks = [&] {
      const Index across = ceil_div(cols, block_cols);
      return with_gram ? across * (across + 1) / 2 : across;
    };
    // Narrower blocks pack each column more often, so they serve only when rows are too few.
    Index limit = tuning::kGramColumns;
    do {
      block_cols = even_piece(cols, limit, kColumnStep);
      limit /= 2;
    } while (limit >= tuning::kGramMinColumns && most_chunks * count_blocks() * 8 < tasks);

    const Index wanted = std::min(most_chunks, ceil_div(tasks, count_blocks()));
    chunk_rows =
        even_piece(rows, std::min(ceil_div(rows, wanted), tuning::kGramTaskMaxRows), kLanes<T>);
    chunks = ceil_div(rows, chunk_rows);
    depth = std::min(chunk_rows, tuning::kGramDepth<T> * (cols <= tuning::kGramNarrow<T> ? 2 : 1));
    for (Index i = 0; i * block_cols < cols; ++i) {
      for (Index j = with_gram ? 0 : i; j <= i; ++j) blocks.emplace_back(i, j);
    }
  }
};

// What one thread needs to run tasks.
template <class T>
class Worker {
 public:
  Worker(const Operand<T>& operand, const SampleWeights* weights, const Plan<T>& plan,
         bool with_gram)
      : operand_(operand),
        weights_(weights),
        depth_(plan.depth),
        panel_size_(Strips<T>::contiguous_size(depth_, plan.block_cols)),
        panels_(panel_size_ * (plan.block_cols < operand.view.cols ? 2 : 1)),
        sums_(with_gram ? plan.block_cols : 0, plan.block_cols),
        totals_(0) {
    if (weights != nullptr) {
      const Index samples = std::max(depth_, plan.block_cols) + kLanes<T>;
      factors_ = Buffer<T>(samples, T{0});
      block_weights_.reserve(samples);
    }
  }

  void sum_chunk(Range chunk, Range left_cols, Range right_cols, bool with_totals) {
    const bool diagonal = left_cols.start == right_cols.start;
    for (Index i = 0; i < sums_.rows; ++i) {
      std::fill_n(sums_[i], diagonal ? round_up(i + 1, Plan<T>::kColumnStep) : sums_.cols, 0.0);
    }
    if (with_totals) totals_ = Totals(left_cols.size);
    for (Index offset = 0; offset < chunk.size; offset += depth_) {
      const Range rows = chunk.part(offset, depth_);
      const Panel<T> left = pack_panel(rows, left_cols, panels_.data());
      if (with_totals) {
        add_column_totals(
            left, weights_ != nullptr ? factors_.data() : nullptr,
            {totals_.sums(), sums_.rows == 0 ? totals_.squares() : nullptr, totals_.peaks()});
      }
      if (sums_.rows == 0) continue;
      const Panel<T> right =
          diagonal ? left : pack_panel(rows, right_cols, panels_.data() + panel_size_);
      const View upcoming =
          rows.end() < chunk.end()
              ? operand_.view.block(chunk.part(offset + depth_, depth_), left_cols)
              : View{};
      add_gram(left, right, sums_, upcoming);
    }
  }

  void add_gram_to(Rows<double> block, bool diagonal) const {
    for (Index i = 0; i < block.rows; ++i) {
      add_multiple(1.0, sums_[i], block[i], diagonal ? i + 1 : block.cols);
    }
  }

  void add_totals_to(Totals& all, Range cols) {
    for (Index j = 0; j < cols.size; ++j) {
      all.sums()[cols.start + j] += totals_.sums()[j];
      all.squares()[cols.start + j] += totals_.squares()[j];
      all.peaks()[cols.start + j] = std::max(all.peaks()[cols.start + j], totals_.peaks()[j]);
    }
  }

 private:
  Panel<T> pack_panel(Range rows, Range cols, T* memory) {
    const Panel<T> panel{Strips<T>::contiguous(memory, depth_), rows.size, cols.size};
    pack(operand_, rows, cols, panel.strips,
         weights_ != nullptr ? read_factors(operand_.features_are_rows ? cols : rows) : nullptr);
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
  Index depth_;
  Index panel_size_;
  Buffer<T> panels_;
  Buffer<T> factors_;
  Buffer<double> block_weights_;
  Matrix<double> sums_;
  Totals totals_;
};

// Bands of rows of a lower triangle, the longest first.
template <class Body>
void for_each_band(Index size, const Body& body) {
  const Index bands = ceil_div(size, tuning::kBandRows);
  parallel_for(
      bands, threads_for(bands, work_of(size, size, tuning::kReadCost)),
      [&](Index task, int /*seat*/) { body(piece(size, tuning::kBandRows, bands - 1 - task)); });
}

}  // namespace

template <class T>
void sweep(const Operand<T>& operand, const SampleWeights* weights, Rows<double> gram,
           Totals* totals) {
  const View& view = operand.view;
  if (view.rows == 0 || view.cols == 0) return;
  const bool with_gram = gram.rows != 0;
  const Plan<T> plan(view.rows, view.cols, with_gram);
  const auto blocks = static_cast<Index>(plan.blocks.size());
  const int threads = threads_for(plan.chunks * blocks, plan.work);
  std::vector<std::optional<Worker<T>>> workers(threads);
  std::vector<Turnstile> turnstiles(blocks);

  parallel_for(plan.chunks * blocks, threads, [&](Index task, int seat) {
    const Index chunk = task / blocks;
    const auto [i, j] = plan.blocks[task % blocks];
    const Range left_cols = piece(view.cols, plan.block_cols, i);
    const Range right_cols = piece(view.cols, plan.block_cols, j);
    const bool with_totals = totals != nullptr && i == j;
    auto& slot = workers[seat];
    Worker<T>& worker = slot ? *slot : slot.emplace(operand, weights, plan, with_gram);
    worker.sum_chunk(piece(view.rows, plan.chunk_rows, chunk), left_cols, right_cols, with_totals);

    Turnstile& turnstile = turnstiles[task % blocks];
    turnstile.wait_for_turn(chunk);
    if (with_gram) worker.add_gram_to(gram.block(left_cols, right_cols), i == j);
    if (with_totals) worker.add_totals_to(*totals, left_cols);
    turnstile.pass();
  });
}

template <class T>
double sweep_rounding(Index rows, Index cols) {
  constexpr Index kPackingRoundings = 6;
  const Plan<T> plan(rows, cols, true);
  const Index in_working_type =
      std::min(rows, tuning::kGramRun<T>) + plan.depth / tuning::kGramRun<T> + kPackingRoundings;
  const Index in_double = plan.chunk_rows / plan.depth + plan.chunks;
  return (static_cast<double>(in_working_type) * std::numeric_limits<T>::epsilon() +
          static_cast<double>(in_double) * std::numeric_limits<double>::epsilon()) /
         2;
}

double dither(Index column, Index rows) {
  constexpr double kSteps = 2048;
  return rows <= kLongestUndithered ? 1 : 1 + std::floor(scramble(column) * kSteps) / kSteps;
}

void clear_gram(Rows<double> gram) {
  for_each_band(gram.rows, [&](Range band) { fill(gram.block(band, {0, band.end()}), 0.0); });
}

void finish_gram(Rows<double> gram, Index rows, const double* sums, double count, double scale) {
  Buffer<double> factors(gram.rows);
  for (Index i = 0; i < gram.rows; ++i) factors[i] = dither(i, rows);
  for_each_band(gram.rows, [&](Range band) {
    for (Index i = band.start; i < band.end(); ++i) {
      double* row = gram[i];
      const double factor = factors[i] / scale;
      for (Index j = 0; j <= i; ++j) row[j] /= factor * factors[j];
      if (sums != nullptr) add_multiple(-sums[i] / count * scale, sums, row, i + 1);
    }
    const Range before{0, band.start};
    copy_matrix(gram.block(band, before).view().transposed(), gram.block(before, band));
    mirror_lower(gram.block(band, band));
  });
}

template void sweep(const Operand<float>&, const SampleWeights*, Rows<double>, Totals*);
template void sweep(const Operand<double>&, const SampleWeights*, Rows<double>, Totals*);
template double sweep_rounding<float>(Index, Index);
template double sweep_rounding<double>(Index, Index);

}  // namespace semiaxis
