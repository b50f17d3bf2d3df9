// A compressed sparse matrix, cut into bands of rows whichever way it is stored.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/tuning.hpp"
#include "runtime/buffer.hpp"
#include "runtime/convert.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {

// CSR if the lines are rows, else CSC. Within a line the indices rise strictly.
struct SparseView {
  View values;  // One row.
  const std::int64_t* starts = nullptr;
  const void* indices = nullptr;
  bool long_indices = false;  // 64 bits, or else 32.
  bool lines_are_rows = true;
  Index rows = 0;
  Index cols = 0;

  [[nodiscard]] Index lines() const { return lines_are_rows ? rows : cols; }
  [[nodiscard]] Index entries() const { return static_cast<Index>(starts[lines()]); }

  [[nodiscard]] SparseView transposed() const {
    return {values, starts, indices, long_indices, !lines_are_rows, cols, rows};
  }

  template <class Action>
  void with_indices(const Action& action) const {
    if (long_indices) {
      action(static_cast<const std::int64_t*>(indices));
    } else {
      action(static_cast<const std::int32_t*>(indices));
    }
  }
};

class SparseBands {
 public:
  // About `wanted` bands, but few enough that work on every column in every band stays cheap.
  static SparseBands for_sums(const SparseView& matrix, Index wanted = tuning::kSparseBands);

  // For work in which a band never touches every column unless the lines are columns.
  static SparseBands for_rows(const SparseView& matrix);

  [[nodiscard]] const SparseView& matrix() const { return matrix_; }
  [[nodiscard]] Index count() const { return std::ssize(first_rows_) - 1; }

  [[nodiscard]] Range rows(Index band) const {
    return {first_rows_[band], first_rows_[band + 1] - first_rows_[band]};
  }

  // Calls `visit(line, indices, values, count)` on the band's part of each line, in order. A long
  // part may come in several runs. The values are float or double.
  template <class Visit>
  SEMIAXIS_INLINE void for_each_run(Index band, const Visit& visit) const {
    matrix_.with_indices([&](const auto* indices) {
      if (matrix_.values.element == Element::kFloat32) return walk<float>(band, indices, visit);
      walk<double>(band, indices, visit);
    });
  }

  // Calls `visit(row, col, value)`. Within each row and each column, the entries come in order.
  template <class Visit>
  SEMIAXIS_INLINE void for_each_entry(Index band, const Visit& visit) const {
    const bool along = matrix_.lines_are_rows;
    for_each_run(band, [&](Index line, const auto* indices, const auto* values, Index count) {
      for (Index e = 0; e < count; ++e) {
        const auto index = static_cast<Index>(indices[e]);
        visit(along ? line : index, along ? index : line, static_cast<double>(values[e]));
      }
    });
  }

 private:
  SparseBands(const SparseView& matrix, Index count);

  template <class Value, class Integer, class Visit>
  SEMIAXIS_INLINE void walk(Index band, const Integer* indices, const Visit& visit) const {
    const bool along = matrix_.lines_are_rows;
    const Range lines = along ? rows(band) : Range{0, matrix_.cols};
    const std::int64_t* begins = along ? matrix_.starts : &cuts_[band * matrix_.cols];
    const std::int64_t* ends = begins + (along ? 1 : matrix_.cols);
    std::array<Value, tuning::kStagedEntries> staging;
    unsigned refills = 0;
    if (lines.size == 0) return;
    for (Index line = lines.start, entry = begins[line];;) {
      if (entry == ends[line]) {
        if (++line == lines.end()) return;
        entry = begins[line];
        continue;
      }
      if (++refills % 1024 == 0) check_interrupt();
      const Index limit = ends[along ? lines.end() - 1 : line];
      const Range staged = Range{0, limit}.part(entry, tuning::kStagedEntries);
      const Value* values = read_rows(matrix_.values.block({0, 1}, staged), staging.data()).data;
      if (!along) {  // The processor cannot foresee the jump to another line's part.
        const Index next = std::min(line + 2, lines.end() - 1);
        prefetch_entries(indices, {begins[next], ends[next] - begins[next]});
      }
      // Lines are often short, so this loop must do little else.
      do {
        const Index end = std::min<Index>(ends[line], staged.end());
        if (entry < end) visit(line, indices + entry, values + (entry - staged.start), end - entry);
        entry = end;
        if (end < ends[line]) break;
        if (++line == lines.end()) return;
        entry = begins[line];
      } while (along);
    }
  }

  template <class Integer>
  SEMIAXIS_INLINE void prefetch_entries(const Integer* indices, Range entries) const {
    const Index count = std::min(entries.size, tuning::kStagedEntries);
    prefetch_array(indices, {entries.start, count}, sizeof(Integer));
    prefetch_array(matrix_.values.data, {entries.start, count},
                   std::min<Index>(matrix_.values.col_stride, sizeof(double)));
  }

  static SEMIAXIS_INLINE void prefetch_array(const void* array, Range entries, Index size) {
    for (Index byte = 0; byte < entries.size * size + kCacheLine; byte += kCacheLine) {
      prefetch(array, entries.start * size + byte);
    }
  }

  SparseView matrix_;
  std::vector<Index> first_rows_;
  std::vector<std::int64_t> cuts_;  // If the lines are columns: where each band starts in each.
};

}  // namespace semiaxis
