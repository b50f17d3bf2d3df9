#include "solvers/shift.hpp"

#include <algorithm>
#include <array>

#include "kernels/tuning.hpp"
#include "runtime/convert.hpp"
#include "runtime/parallel.hpp"
#include "runtime/scramble.hpp"

namespace semiaxis {
namespace {

constexpr Index kBlock = tuning::kStagedRowLength;
using Block = std::array<double, kBlock>;

// One position in each of equal parts of [0, 1), irregular so as not to follow a period in the
// data.
double sample_position(Index number) {
  return (static_cast<double>(number) + scramble(number)) / tuning::kShiftSampleRows;
}

void guess_block(const View& data, const std::vector<Index>& rows, double* means) {
  const auto count = static_cast<Index>(rows.size());
  const bool trim = count < data.rows && count > 2;
  const Index cols = data.cols;
  constexpr double kShrink = 0.5 / tuning::kShiftSampleRows;  // Exact, and keeps the sum finite.
  Block staging;
  Block low;
  Block high;
  Block sum;
  for (Index s = 0; s < count; ++s) {
    const double* row = read_rows(data.block({rows[s], 1}, {0, cols}), staging.data()).data;
    if (s == 0) {
      std::copy_n(row, cols, low.begin());
      std::copy_n(row, cols, high.begin());
      std::fill_n(sum.begin(), cols, 0.0);
    }
    if (!trim) {
      for (Index j = 0; j < cols; ++j) sum[j] += kShrink * row[j];
    } else if (s >= 2) {
      // Of a new value and the two extremes so far, the middle one joins the sum.
      for (Index j = 0; j < cols; ++j) {
        sum[j] += kShrink * std::min(std::max(row[j], low[j]), high[j]);
      }
    }
    for (Index j = 0; j < cols; ++j) {
      low[j] = std::min(low[j], row[j]);
      high[j] = std::max(high[j], row[j]);
    }
  }
  const double divisor = kShrink * static_cast<double>(trim ? count - 2 : count);
  for (Index j = 0; j < cols; ++j) means[j] = std::min(std::max(sum[j] / divisor, low[j]), high[j]);
}

}  // namespace

std::vector<Index> sample_rows(Index rows) {
  std::vector<Index> sample(std::min(rows, tuning::kShiftSampleRows));
  const auto count = static_cast<Index>(sample.size());
  for (Index s = 0; s < count; ++s) {
    const auto spread = static_cast<Index>(sample_position(s) * static_cast<double>(rows));
    sample[s] = count == rows ? s : std::min(spread, rows - 1);
  }
  return sample;
}

std::vector<Index> sample_rows(const View& weights, double total) {
  std::vector<Index> sample;
  Index taken = 0;
  double next = sample_position(0) * total;
  double passed = 0;
  Block staging;
  for (Index first = 0; first < weights.rows && taken < tuning::kShiftSampleRows; first += kBlock) {
    const Range rows = Range{0, weights.rows}.part(first, kBlock);
    const double* block = read_rows(weights.block(rows, {0, 1}).transposed(), staging.data()).data;
    for (Index i = 0; i < rows.size; ++i) {
      passed += block[i];
      while (passed > next && taken < tuning::kShiftSampleRows) {
        sample.push_back(first + i);
        next = sample_position(++taken) * total;
      }
    }
  }
  if (sample.empty()) sample.push_back(0);
  return sample;
}

void guess_means(const View& data, const std::vector<Index>& rows, double* means) {
  const Index tasks = ceil_div(data.cols, kBlock);
  const int threads = threads_for(tasks, work_of(rows.size(), data.cols, tuning::kReadCost));
  parallel_for(tasks, threads, [&](Index task, int /*seat*/) {
    const Range cols = piece(data.cols, kBlock, task);
    guess_block(data.block({0, data.rows}, cols), rows, means + cols.start);
  });
}

}  // namespace semiaxis
