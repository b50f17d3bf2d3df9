// Between NumPy arrays and the core's views. Every shape and type is checked here, so that a
// mistake on the Python side is an exception and not a wild read.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/operand.hpp"
#include "kernels/sparse_bands.hpp"
#include "runtime/errors.hpp"
#include "runtime/view.hpp"

namespace semiaxis::bindings {

namespace py = pybind11;

// Nothing for None.
template <class T>
Buffer<T> optional_row(const py::handle& object, Index size);

// The last two axes of an array of `rank` axes. With rank 1, the array as one column.
View view_of(const py::array& array, Index rank = 2);

template <class T>
using Contiguous = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
Rows<T> rows_of(Contiguous<T>& matrix) {
  require(matrix.ndim() == 2, "expected a matrix");
  return {matrix.mutable_data(), matrix.shape(0), matrix.shape(1), matrix.shape(1)};
}

// An aligned, contiguous array of T with `rank` axes. With rank 1, as one row.
template <class T>
std::optional<Rows<const T>> plain_rows(py::handle object, Index rank) {
  if (!py::array_t<T, py::array::c_style>::check_(object)) return std::nullopt;
  const auto array = py::reinterpret_borrow<py::array>(object);
  if (array.ndim() != rank || reinterpret_cast<std::uintptr_t>(array.data()) % alignof(T) != 0) {
    return std::nullopt;
  }
  const Index cols = array.shape(rank - 1);
  return Rows<const T>{static_cast<const T*>(array.data()), rank == 1 ? 1 : array.shape(0), cols,
                       cols};
}

template <class Function>
auto in_precision(bool single, const Function& function) {
  return single ? function.template operator()<float>() : function.template operator()<double>();
}

py::array array_of(const py::handle& object);

// A vector of `size` numbers, or None for as many of `neutral`.
std::vector<double> terms_of(const py::handle& object, Index size, double neutral);

// From a CSR or CSC matrix in canonical form. Its indices are trusted: checking them costs a pass,
// which the Python side makes once.
SparseView sparse_view_of(const py::handle& object);

// The fields of an operand's Python form.
enum OperandPart : std::uint8_t { kData, kUnit, kMean, kMeanLow, kScale, kRoots, kTransposed };

// A dense operand from its Python form, which must outlive this.
template <class T>
class OwnedOperand : public Operand<T> {
 public:
  explicit OwnedOperand(const py::tuple& parts);

 private:
  std::unique_ptr<FeatureMap<T>> owned_map_;
  Buffer<T> owned_factors_;
};

}  // namespace semiaxis::bindings
