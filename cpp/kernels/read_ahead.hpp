#pragma once

#include <algorithm>
#include <cstdlib>

#include "kernels/simd.hpp"
#include "runtime/buffer.hpp"
#include "runtime/view.hpp"

namespace semiaxis {

// Fetches the next block of the input a segment at a time while the current one is multiplied, so
// that memory and arithmetic overlap. Fetching it all at once would stall as long as the loads do.
class ReadAhead {
 public:
  // Microkernel steps between two calls of `tick`, and cache lines in a segment.
  static constexpr Index kStepsPerTick = 8;

  ReadAhead() = default;

  // Spreads `block` over about `steps` microkernel steps.
  ReadAhead(const View& block, Index steps) {
    const View lines = block.runs_along_rows() ? block : block.transposed();
    const bool is_dense = lines.col_stride != 0 && std::abs(lines.col_stride) <= kCacheLine;
    if (lines.rows == 0 || lines.cols == 0 || !is_dense) return;
    line_ = lines.data + std::min<Index>(0, (lines.cols - 1) * lines.col_stride);
    line_bytes_ = lines.cols * std::abs(lines.col_stride);
    line_stride_ = lines.row_stride;
    lines_left_ = lines.rows;
    if (line_stride_ == line_bytes_) {
      line_bytes_ *= lines_left_;
      lines_left_ = 1;
    }
    const Index segments = lines_left_ * ceil_div(line_bytes_, kSegmentBytes);
    period_ = std::max<Index>(1, steps / kStepsPerTick / segments);
    countdown_ = 1;
  }

  SEMIAXIS_INLINE void tick() {
    if (--countdown_ != 0) return;
    SEMIAXIS_UNROLL
    for (Index i = 0; i < kStepsPerTick; ++i) prefetch(line_ + offset_ + i * kCacheLine);
    offset_ += kSegmentBytes;
    if (offset_ >= line_bytes_) {
      if (--lines_left_ == 0) return;
      offset_ = 0;
      line_ += line_stride_;
    }
    countdown_ = period_;
  }

 private:
  static constexpr Index kSegmentBytes = kStepsPerTick * kCacheLine;

  const std::byte* line_ = nullptr;
  Index offset_ = 0;
  Index line_bytes_ = 0;
  Index line_stride_ = 0;
  Index lines_left_ = 0;
  Index period_ = 0;
  Index countdown_ = 0;  // Zero or less when nothing is left.
};

}  // namespace semiaxis
