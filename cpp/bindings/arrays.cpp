#include "bindings/arrays.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/convert.hpp"

namespace semiaxis::bindings {
namespace {

Element element_of(const py::dtype& type) {
  constexpr std::array kSigned{Element::kInt8, Element::kInt16, Element::kInt32, Element::kInt64};
  constexpr std::array kUnsigned{Element::kUInt8, Element::kUInt16, Element::kUInt32,
                                 Element::kUInt64};
  const auto size = static_cast<std::size_t>(type.itemsize());
  const char kind = type.kind();
  if (kind == 'b') return Element::kBool;
  if (kind == 'i') return kSigned.at(std::countr_zero(size));
  if (kind == 'u') return kUnsigned.at(std::countr_zero(size));
  if (kind == 'f' && size == 2) return Element::kFloat16;
  if (kind == 'f' && size == 4) return Element::kFloat32;
  if (kind == 'f' && size == 8) return Element::kFloat64;
  if (kind == 'f' && size == sizeof(long double)) return Element::kLongDouble;
  throw py::type_error("expected an array of real numbers");
}

py::array array_of(const py::handle& object) {
  if (!py::isinstance<py::array>(object)) throw py::type_error("expected a NumPy array");
  return py::reinterpret_borrow<py::array>(object);
}

}  // namespace

View view_of(const py::array& array, Index rank) {
  require(array.ndim() == rank, "the array has the wrong number of axes");
  const py::dtype type = array.dtype();
  View view;
  view.data = static_cast<const std::byte*>(array.data());
  view.element = element_of(type);
  view.byte_swapped = type.byteorder() == (std::endian::native == std::endian::little ? '>' : '<');
  const Index row_axis = std::max<Index>(rank - 2, 0);
  view.rows = array.shape(row_axis);
  view.row_stride = array.strides(row_axis);
  view.cols = rank > 1 ? array.shape(rank - 1) : 1;
  view.col_stride = rank > 1 ? array.strides(rank - 1) : type.itemsize();
  require(view.rows <= kLargestSize && view.cols <= kLargestSize, "the array is too large");
  return view;
}

template <class T>
OwnedOperand<T>::OwnedOperand(const py::tuple& parts) {
  require(parts.size() == 6, "an operand has six parts");
  this->view = view_of(array_of(parts[0]));
  const Index features = this->view.cols;

  constexpr std::array kNeutral{1.0, 0.0, 0.0, 1.0};
  Buffer<double> storage(4 * features);
  const Rows<double> terms{storage.data(), 4, features, features};
  for (Index term = 0; term < 4; ++term) {
    const py::object given = parts[term + 1];
    if (given.is_none()) {
      std::fill_n(terms[term], features, kNeutral.at(term));
    } else {
      const View vector = view_of(array_of(given), 1);
      require(vector.rows == features, "an operand needs one term for each feature");
      convert(vector.transposed(), terms.slice({term, 1}));
    }
  }
  owned_map_ = std::make_unique<FeatureMap<T>>(features);
  for (Index j = 0; j < features; ++j) {
    owned_map_->set(j, terms[0][j], terms[1][j], terms[2][j], terms[3][j]);
  }
  this->map = owned_map_.get();
  if (parts[5].cast<bool>()) static_cast<Operand<T>&>(*this) = this->transposed();
}

template class OwnedOperand<float>;
template class OwnedOperand<double>;

}  // namespace semiaxis::bindings
