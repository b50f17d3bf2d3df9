// Products and sums of the columns of packed blocks, added up in double.
#pragma once

#include "kernels/pack.hpp"

namespace semiaxis {

// A block in contiguous strips.
template <class T>
struct Panel {
  Strips<T> strips;
  Index rows = 0;
  Index cols = 0;
};

// sums += left' right. If the two are one panel, only the lower triangle is sure to be added.
// `sums` must be padded to whole register tiles. `upcoming` is fetched into the cache meanwhile.
template <class T>
void add_gram(const Panel<T>& left, const Panel<T>& right, Rows<double> sums, const View& upcoming);

// One entry per column, padded to whole vectors.
struct ColumnTotals {
  double* sums;     // Of factor * value, with the rows' factors.
  double* squares;  // May be null.
  double* peaks;    // Largest magnitudes.
};

// `row_factors` may be null. `upcoming` is fetched into the cache meanwhile.
template <class T>
void add_column_totals(const Panel<T>& panel, const T* row_factors, const ColumnTotals& totals,
                       const View& upcoming);

}  // namespace semiaxis
