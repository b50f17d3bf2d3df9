#pragma once

#include <algorithm>
#include <cstdlib>

#include "kernels/simd.hpp"
#include "runtime/buffer.hpp"
#include "runtime/view.hpp"

namespace semiaxis {

// Fetches the next block of the input a little at a time while the current one is multiplied,
// so that waiting for memory and arithmetic overlap.
class ReadAhead {
 public:
  ReadAhead() = default;

  // Spreads `block` over about `steps` calls of `step`.
  ReadAhead(const View& block, Index steps) {
    const View lines = block.runs_along_rows() ? block : block.transposed();
    if (lines.rows == 0 || lines.cols == 0 || std::abs(lines.col_stride) > kCacheLine) return;
    line_ = lines.data + std::min<Index>(0, (lines.cols - 1) * lines.col_stride);
    line_bytes_ = lines.cols * std::abs(lines.col_stride);
    line_stride_ = lines.row_stride;
    lines_left_ = lines.rows;
    if (line_stride_ == line_bytes_) {
      line_bytes_ *= lines_left_;
      lines_left_ = 1;
    }
    per_step_ =
        ceil_div(lines_left_ * ceil_div(line_bytes_, kCacheLine), std::max<Index>(steps, 1));
  }

  SEMIAXIS_INLINE void step() {
    for (Index budget = per_step_; budget > 0 && lines_left_ > 0; --budget) {
      prefetch(line_ + offset_);
      offset_ += kCacheLine;
      if (offset_ >= line_bytes_) {
        offset_ = 0;
        if (--lines_left_ > 0) line_ += line_stride_;
      }
    }
  }

 private:
  const std::byte* line_ = nullptr;
  Index offset_ = 0;
  Index line_bytes_ = 0;
  Index line_stride_ = 0;
  Index lines_left_ = 0;
  Index per_step_ = 0;
};

}  // namespace semiaxis
