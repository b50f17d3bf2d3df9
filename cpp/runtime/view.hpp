// Matrices that someone else owns: `View` for input of any type and strides, `Rows` for work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <type_traits>

#include "runtime/index.hpp"

namespace semiaxis {

enum class Element : std::uint8_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat16,
  kFloat32,
  kFloat64,
  kLongDouble,
};

template <class T>
inline constexpr Element kElementOf =
    std::is_same_v<std::remove_const_t<T>, float> ? Element::kFloat32 : Element::kFloat64;

// Strides are in bytes, and may be negative, zero or unaligned.
struct View {
  const std::byte* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 0;
  Element element = Element::kFloat64;
  bool byte_swapped = false;

  [[nodiscard]] View transposed() const {
    return {data, cols, rows, col_stride, row_stride, element, byte_swapped};
  }

  [[nodiscard]] View block(Range row_range, Range col_range) const {
    View part = *this;
    part.data += row_range.start * row_stride + col_range.start * col_stride;
    part.rows = row_range.size;
    part.cols = col_range.size;
    return part;
  }

  [[nodiscard]] bool holds_bytes() const {
    return element == Element::kBool || element == Element::kInt8 || element == Element::kUInt8;
  }

  // Whether walking along a row is the cheaper way through memory.
  [[nodiscard]] bool runs_along_rows() const {
    if (rows == 1 || cols == 1) return rows == 1;
    return row_stride == 0 || (col_stride != 0 && std::abs(col_stride) <= std::abs(row_stride));
  }
};

// A row-major matrix. The stride is in elements.
template <class T>
struct Rows {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;

  T* operator[](Index row) const { return data + row * stride; }

  // NOLINTNEXTLINE(misc-explicit-constructor): as T* converts to const T*.
  operator Rows<const T>() const { return {data, rows, cols, stride}; }

  [[nodiscard]] Rows block(Range row_range, Range col_range) const {
    return {(*this)[row_range.start] + col_range.start, row_range.size, col_range.size, stride};
  }

  [[nodiscard]] Rows slice(Range row_range) const { return block(row_range, {0, cols}); }

  [[nodiscard]] View view() const {
    constexpr auto kSize = static_cast<Index>(sizeof(T));
    return {
        reinterpret_cast<const std::byte*>(data), rows, cols, stride * kSize, kSize, kElementOf<T>};
  }
};

}  // namespace semiaxis
