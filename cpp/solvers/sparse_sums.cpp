#include "solvers/sparse_sums.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "runtime/in_order.hpp"
#include "solvers/ordered_sum.hpp"
#include "solvers/triangle.hpp"

namespace semiaxis {
namespace {

// A band copied so that it can be walked both ways, as in Gustavson's product (1978). One row of
// the Gram matrix is then summed at a time, in the first-level cache.
class CrossedBand {
 public:
  void load(const SparseBands& bands, Index band, const double* weights) {
    const Range rows = bands.rows(band);
    row_starts_.assign(rows.size + 1, 0);
    col_starts_.assign(bands.matrix().cols + 1, 0);
    bands.for_each_entry(band, [&](Index row, Index col, double /*value*/) {
      ++row_starts_[row - rows.start + 1];
      ++col_starts_[col + 1];
    });
    longest_column_ = std::ranges::max(col_starts_);
    std::partial_sum(row_starts_.begin(), row_starts_.end(), row_starts_.begin());
    std::partial_sum(col_starts_.begin(), col_starts_.end(), col_starts_.begin());
    cols_.reserve(row_starts_.back());
    values_.reserve(row_starts_.back());
    heads_.reserve(row_starts_.back());
    next_in_row_ = row_starts_;
    next_in_col_ = col_starts_;
    bands.for_each_entry(band, [&](Index row, Index col, double value) {
      const Index place = next_in_row_[row - rows.start]++;
      cols_[place] = static_cast<std::uint32_t>(col);
      values_[place] = value;
      heads_[next_in_col_[col]++] = {row_starts_[row - rows.start], place, value * weights[row]};
    });
  }

  [[nodiscard]] Index longest_column() const { return longest_column_; }

  // Adds the products of column `col` with itself and the columns before it.
  SEMIAXIS_FLATTEN void add_products(Index col, double* __restrict sums) const {
    constexpr Index kStep = 4;
    const std::uint32_t* cols = cols_.data();
    const double* values = values_.data();
    const Index last = col_starts_[col + 1] - 1;
    for (Index number = col_starts_[col]; number <= last; ++number) {
      const Index next = heads_[std::min(number + 2, last)].first;
      prefetch(cols + next);
      prefetch(values + next);
      const Head head = heads_[number];
      Index e = head.first;
      for (; e + kStep <= head.last + 1; e += kStep) {
        unrolled<kStep>([&](auto i) { sums[cols[e + i]] += head.factor * values[e + i]; });
      }
      for (; e <= head.last; ++e) sums[cols[e]] += head.factor * values[e];
    }
  }

 private:
  // A row as far as one of its entries, and that entry times the row's weight.
  struct Head {
    Index first;
    Index last;
    double factor;
  };

  std::vector<Index> row_starts_, col_starts_, next_in_row_, next_in_col_;
  Buffer<std::uint32_t> cols_;  // A Gram matrix with more columns could not be held.
  Buffer<double> values_;
  Buffer<Head> heads_;
  Index longest_column_ = 0;
};

}  // namespace

void sparse_totals(const SparseView& matrix, const double* weights, Rows<double> totals) {
  const SparseBands bands = SparseBands::for_sums(matrix);
  const int threads = threads_for(bands.count(), work_of(matrix.entries(), 4, tuning::kReadCost));
  OrderedSum().run(bands.count(), threads, totals,
                   [&](Index band, int /*seat*/, Rows<double> sums) {
                     bands.for_each_entry(band, [=](Index row, Index col, double value) {
                       const double weighted = value * weights[row];
                       sums[col][0] += weighted;
                       sums[col][1] += weighted * value;
                       sums[col][2] += std::abs(weighted);
                     });
                   });
}

double sparse_gram(const SparseView& matrix, const double* weights, Rows<double> gram) {
  const Index cols = matrix.cols;
  // Each band passes over the whole triangle, so it needs several times as many products.
  const double products = work_of(matrix.entries(), matrix.entries()) / work_of(2, matrix.rows);
  const auto by_work = static_cast<Index>(products / work_of(cols, cols) / 4);
  const SparseBands bands = SparseBands::for_sums(
      matrix, std::max({Index{2}, matrix.entries() / tuning::kCrossedBandLargest,
                        std::min(by_work, matrix.entries() / tuning::kCrossedBandEntries)}));
  const Index blocks = ceil_div(cols, tuning::kSparseGramRows);
  const int threads = threads_for(bands.count() * blocks, products * tuning::kReadCost);
  // Spare threads share a band's copy, and take turns at the rows. That changes no sum.
  const Index sharers = ceil_div(threads, bands.count());
  std::vector<Turnstile> turnstiles(blocks);
  std::vector<CrossedBand> copies(threads);
  std::vector<Index> longest(bands.count());
  clear_lower(gram);

  const auto load = [&](Index band, Index place) {
    copies[place].load(bands, band, weights);
    longest[band] = copies[place].longest_column();
  };
  if (sharers > 1) {
    parallel_for(bands.count(), threads, [&](Index band, int /*seat*/) { load(band, band); });
  }
  parallel_for(bands.count() * sharers, threads, [&](Index task, int seat) {
    const Index band = task / sharers;
    if (sharers == 1) load(band, seat);
    const CrossedBand& copy = copies[sharers > 1 ? band : seat];
    Buffer<double> sums(cols, 0.0);
    for (Index block = task % sharers; block < blocks; block += sharers) {
      check_interrupt();
      turnstiles[block].wait_for_turn(band);
      const Range rows = piece(cols, tuning::kSparseGramRows, block);
      for (Index row = rows.start; row < rows.end(); ++row) {
        copy.add_products(row, sums.data());
        add_multiple(1.0, sums.data(), gram[row], row + 1);
        std::fill_n(sums.data(), row + 1, 0.0);
      }
      turnstiles[block].pass();
    }
  });
  complete_gram(gram);
  // A partial sum is on average half of the whole.
  return work_of(std::ranges::max(longest) + bands.count() + 8) *
         std::numeric_limits<double>::epsilon() / 4;
}

}  // namespace semiaxis
