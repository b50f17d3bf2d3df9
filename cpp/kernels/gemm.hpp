// General matrix products, with a left operand that is read once, block by block.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "kernels/pack.hpp"

namespace semiaxis {

enum class Update : std::uint8_t { kAssign, kAdd };

// A right operand, packed once for any number of products.
template <class T>
class PackedRight {
 public:
  explicit PackedRight(const View& matrix);

  // Only the given rows of `matrix`, in that order.
  PackedRight(Rows<T> matrix, std::span<const Index> rows);

  [[nodiscard]] const Strips<T>& strips() const { return strips_; }

 private:
  Buffer<T> storage_;
  Strips<T> strips_;
};

// result (= or +=) left * right, in parallel. `finish`, if given, is called on each finished
// block of rows while that is still in cache.
template <class T>
void multiply(const Operand<T>& left, const PackedRight<T>& right, Rows<T> result,
              Update update = Update::kAssign, const std::function<void(Rows<T>)>& finish = {});

// The same product, to the bit, for a single sample, which would not repay packing the
// right one. That is read where it lies.
template <class T>
void multiply_row(const View& left, const FeatureMap<T>& map, Rows<const T> right, T* result);

// matrix = matrix * right, for a square right operand, through a buffer of a few rows.
template <class T>
void multiply_in_place(Rows<T> matrix, const PackedRight<T>& right);

}  // namespace semiaxis
