#include "kernels/symmetric_product.hpp"

#include <array>

namespace semiaxis {
namespace {

constexpr Index kRows = tuning::kSymmetricTileRows;

template <class T, Index kPairs>
SEMIAXIS_INLINE void pass_over_tile(const SymmetricPass<T>& pass, Index first_row, T* y) {
  T* const rows = pass.lower[first_row];
  const Index stride = pass.lower.stride;
  const T* const x = pass.x;

  // Local copies, which the stores to the matrix cannot change.
  std::array<const T*, 2 * kPairs> updates;
  unrolled<2 * kPairs>([&](auto u) { updates[u] = pass.updates[u]; });
  std::array<T, 2 * kPairs * kRows> row_updates;
  std::array<T, kRows> row_x;
  std::array<Vec<T>, kRows> dots;
  unrolled<kRows>([&](auto r) {
    unrolled<2 * kPairs>([&](auto u) { row_updates[u * kRows + r] = -updates[u][first_row + r]; });
    row_x[r] = x[first_row + r];
    dots[r] = Vec<T>::zero();
  });

  const auto visit = [&](Index col, auto below_diagonal) {
    std::array<Vec<T>, kRows> entries;
    unrolled<kRows>([&](auto r) { entries[r] = Vec<T>::load(rows + r * stride + col); });
    unrolled<2 * kPairs>([&](auto u) {
      const Index partner = u + 1 - 2 * (u % 2);
      const Vec<T> across = Vec<T>::load(updates[partner] + col);
      unrolled<kRows>([&](auto r) {
        entries[r] = mul_add(Vec<T>::all(row_updates[u * kRows + r]), across, entries[r]);
      });
    });
    const Vec<T> col_x = Vec<T>::load(x + col);
    Vec<T> col_y = Vec<T>::load(y + col);
    unrolled<kRows>([&](auto r) {
      if constexpr (kPairs > 0) entries[r].store(rows + r * stride + col);
      dots[r] = mul_add(entries[r], col_x, dots[r]);
      col_y = mul_add(entries[r], Vec<T>::all(row_x[r]), col_y);
    });
    if (below_diagonal) col_y.store(y + col);
  };
  const Index diagonal = round_down(first_row, kLanes<T>);
  for (Index col = 0; col < diagonal; col += kLanes<T>) visit(col, std::true_type{});
  visit(diagonal, std::false_type{});
  unrolled<kRows>([&](auto r) { y[first_row + r] += dots[r].sum(); });
}

template <class T, Index kPairs>
SEMIAXIS_FLATTEN void pass_over_rows(const SymmetricPass<T>& pass, Range rows, bool backwards,
                                     T* y) {
  for (Index offset = 0; offset < rows.size; offset += kRows) {
    pass_over_tile<T, kPairs>(pass, backwards ? rows.end() - kRows - offset : rows.start + offset,
                              y);
  }
}

}  // namespace

template <class T>
void update_and_multiply(const SymmetricPass<T>& pass, Range rows, bool backwards, T* y) {
  if (pass.pairs == 0) {
    pass_over_rows<T, 0>(pass, rows, backwards, y);
  } else if (pass.pairs == 1) {
    pass_over_rows<T, 1>(pass, rows, backwards, y);
  } else {
    pass_over_rows<T, tuning::kDelayedUpdates>(pass, rows, backwards, y);
  }
}

template void update_and_multiply(const SymmetricPass<float>&, Range, bool, float*);
template void update_and_multiply(const SymmetricPass<double>&, Range, bool, double*);

}  // namespace semiaxis
