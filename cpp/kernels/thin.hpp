// Products of a panel of long lines with a few vectors of the same length, read where they lie.
//
// Both run along the lines, so they need no packing and suit any small number of vectors.
#pragma once

#include "runtime/view.hpp"

namespace semiaxis {

// Rows that get a shift added as they are read: one for each place along them, or for each line.
template <class T>
struct Lines {
  Rows<const T> values;
  const T* shifts = nullptr;
  bool shifts_by_line = false;

  [[nodiscard]] Lines block(Range lines, Range places) const {
    const T* own = shifts == nullptr ? nullptr : shifts + (shifts_by_line ? lines : places).start;
    return {values.block(lines, places), own, shifts_by_line};
  }
};

// dots[i][c] += lines[i] . vectors[c],  for at most `tuning::kOperatorVectors` vectors.
template <class T>
void add_dots(const Lines<T>& lines, Rows<const T> vectors, Rows<double> dots);

// sums[c] += the sum over i of factors[i][c] * lines[i].  Each row of `factors` must be readable
// up to a multiple of the register tile's rows.
template <class T>
void add_combinations(const Lines<T>& lines, Rows<const T> factors, Rows<double> sums);

}  // namespace semiaxis
