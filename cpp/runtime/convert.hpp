// Reading a view of any element type as float or double.
#pragma once

#include <cstdint>

#include "runtime/view.hpp"

namespace semiaxis {

// Converts all of `source` into `target`, walking along rows.
template <class T>
void convert(const View& source, Rows<T> target);

// Whether the rows of `source` are already aligned, contiguous arrays of T.
template <class T>
bool is_readable_in_place(const View& source) {
  constexpr auto kSize = static_cast<Index>(sizeof(T));
  return source.element == kElementOf<T> && !source.byte_swapped && source.col_stride == kSize &&
         source.row_stride % kSize == 0 &&
         reinterpret_cast<std::uintptr_t>(source.data) % alignof(T) == 0;
}

// The rows of `source` where they lie, or else converted into `scratch` (rows x cols elements).
template <class T>
Rows<const T> read_rows(const View& source, T* scratch) {
  if (is_readable_in_place<T>(source)) {
    return {reinterpret_cast<const T*>(source.data), source.rows, source.cols,
            source.row_stride / static_cast<Index>(sizeof(T))};
  }
  convert(source, Rows<T>{scratch, source.rows, source.cols, source.cols});
  return {scratch, source.rows, source.cols, source.cols};
}

}  // namespace semiaxis
