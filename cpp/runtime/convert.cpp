#include "runtime/convert.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/floating_point.hpp"

namespace semiaxis {
namespace {

// NumPy reads any non-zero byte as true.
struct Boolean {
  std::uint8_t byte;
};

struct Half {
  std::uint16_t bits;
};

template <class Stored>
Stored value_of(Stored value) {
  return value;
}

int value_of(Boolean value) { return value.byte != 0 ? 1 : 0; }

// Written with masks so that it vectorizes on every instruction set.
float value_of(Half value) {
  const std::uint32_t magnitude = value.bits & 0x7fffU;
  const std::uint32_t is_subnormal = 0U - static_cast<std::uint32_t>(magnitude < 0x0400U);
  const std::uint32_t is_special = 0U - static_cast<std::uint32_t>(magnitude >= 0x7c00U);
  const std::uint32_t normal = ((magnitude << 13U) + (112U << 23U)) | (is_special & 0x7f800000U);
  const auto subnormal =
      std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
  const std::uint32_t sign = (value.bits & 0x8000U) << 16U;
  return std::bit_cast<float>(sign | (is_subnormal & subnormal) | (~is_subnormal & normal));
}

template <class Stored, bool kSwapped>
auto load(const std::byte* address) {
  Stored value;
  if constexpr (kSwapped) {
    std::array<std::byte, sizeof(Stored)> bytes;
    std::reverse_copy(address, address + sizeof(Stored), bytes.begin());
    std::memcpy(&value, bytes.data(), sizeof(Stored));
  } else {
    std::memcpy(&value, address, sizeof(Stored));
  }
  return value_of(value);
}

template <class Stored, class T>
void convert_from(View source, Rows<T> target) {
  constexpr auto kSize = static_cast<Index>(sizeof(Stored));
  if (source.row_stride == source.cols * source.col_stride && target.stride == source.cols) {
    source.cols *= source.rows;  // One long row vectorizes better than many short ones.
    source.rows = 1;
  }
  const Index count = source.cols;
  const Index step = source.col_stride;
  for (Index i = 0; i < source.rows; ++i) {
    const std::byte* from = source.data + i * source.row_stride;
    T* to = target[i];
    if (source.byte_swapped) {
      for (Index j = 0; j < count; ++j) to[j] = static_cast<T>(load<Stored, true>(from + j * step));
    } else if (step == kSize) {
      for (Index j = 0; j < count; ++j) {
        to[j] = static_cast<T>(load<Stored, false>(from + j * kSize));
      }
    } else {
      for (Index j = 0; j < count; ++j) {
        to[j] = static_cast<T>(load<Stored, false>(from + j * step));
      }
    }
  }
}

template <class T>
void convert_long_doubles(View source, Rows<T> target) {
  const DefaultEnvironment mode;
  convert_from<long double>(source, target);
}

template <class T>
auto converter_for(Element element) -> void (*)(View, Rows<T>) {
  switch (element) {
    case Element::kBool:
      return convert_from<Boolean, T>;
    case Element::kInt8:
      return convert_from<std::int8_t, T>;
    case Element::kInt16:
      return convert_from<std::int16_t, T>;
    case Element::kInt32:
      return convert_from<std::int32_t, T>;
    case Element::kInt64:
      return convert_from<std::int64_t, T>;
    case Element::kUInt8:
      return convert_from<std::uint8_t, T>;
    case Element::kUInt16:
      return convert_from<std::uint16_t, T>;
    case Element::kUInt32:
      return convert_from<std::uint32_t, T>;
    case Element::kUInt64:
      return convert_from<std::uint64_t, T>;
    case Element::kFloat16:
      return convert_from<Half, T>;
    case Element::kFloat32:
      return convert_from<float, T>;
    case Element::kLongDouble:
      return convert_long_doubles<T>;
    case Element::kFloat64:
      break;
  }
  return convert_from<double, T>;
}

}  // namespace

template <class T>
void convert(const View& source, Rows<T> target) {
  converter_for<T>(source.element)(source, target);
}

template void convert(const View&, Rows<float>);
template void convert(const View&, Rows<double>);

}  // namespace semiaxis
