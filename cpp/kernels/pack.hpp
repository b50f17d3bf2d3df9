// Copies a block of an operand into the layout that the kernels read, and on the way converts,
// centres, scales and weights it. This is the only time that the input is read.
#pragma once

#include "kernels/operand.hpp"
#include "kernels/tuning.hpp"

namespace semiaxis {

// Columns cut into strips one vector wide. Row `i` of strip `s` is the vector at `at(i, s)`.
template <class T>
struct Strips {
  T* data = nullptr;
  Index row_stride = kLanes<T>;
  Index strip_stride = 0;

  // Each strip contiguous, one vector apart so that strips do not share cache sets.
  static Strips contiguous(T* memory, Index rows) {
    return {memory, kLanes<T>, (rows + 1) * kLanes<T>};
  }

  // Elements that `contiguous` needs. A whole register tile can be read at the last columns.
  static Index contiguous_size(Index rows, Index cols) {
    return (rows + 1) * round_up(cols, std::max(kLanes<T>, tuning::kTileRows));
  }

  static Strips row_major(T* memory, Index stride) { return {memory, stride, kLanes<T>}; }

  [[nodiscard]] T* at(Index row, Index strip) const {
    return data + row * row_stride + strip * strip_stride;
  }
};

// Multipliers for the samples and the columns of a block, padded to whole vectors. Either may be
// null. They need a feature map. The operand's own sample factors take the place of these.
template <class T>
struct Factors {
  const T* samples = nullptr;
  const T* cols = nullptr;
};

// Lanes past the last column get values of no meaning.
template <class T>
void pack(const Operand<T>& operand, Range rows, Range cols, Strips<T> target,
          Factors<T> factors = {});

// A plain converting copy that is fast for either order of `source`, so it also transposes.
template <class T>
void copy_matrix(const View& source, Rows<T> target);

}  // namespace semiaxis
