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

template <class T>
void read_row(const py::handle& object, Index size, T* row) {
  const View vector = view_of(array_of(object), 1);
  require(vector.rows == size, "a vector does not match its matrix");
  convert(vector.transposed(), Rows<T>{row, 1, size, size});
}

void read_terms(const py::handle& object, Index size, double neutral, double* terms) {
  if (object.is_none()) {
    std::fill_n(terms, size, neutral);
  } else {
    read_row(object, size, terms);
  }
}

}  // namespace

template <class T>
Buffer<T> optional_row(const py::handle& object, Index size) {
  Buffer<T> row;
  if (!object.is_none()) read_row(object, size, row.reserve(size));
  return row;
}

template Buffer<float> optional_row(const py::handle&, Index);
template Buffer<double> optional_row(const py::handle&, Index);

py::array array_of(const py::handle& object) {
  if (!py::isinstance<py::array>(object)) throw py::type_error("expected a NumPy array");
  return py::reinterpret_borrow<py::array>(object);
}

std::vector<double> terms_of(const py::handle& object, Index size, double neutral) {
  std::vector<double> terms(size);
  read_terms(object, size, neutral, terms.data());
  return terms;
}

SparseView sparse_view_of(const py::handle& object) {
  const py::array starts = array_of(object.attr("starts"));
  const py::array indices = array_of(object.attr("indices"));
  const py::tuple shape = object.attr("shape");
  const SparseView view{view_of(array_of(object.attr("values")), 1).transposed(),
                        static_cast<const std::int64_t*>(starts.data()),
                        indices.data(),
                        plain_rows<std::int64_t>(indices, 1).has_value(),
                        object.attr("by_rows").cast<bool>(),
                        shape[0].cast<Index>(),
                        shape[1].cast<Index>()};
  require(std::min(view.rows, view.cols) > 0 && std::max(view.rows, view.cols) <= kLargestSize,
          "the sparse matrix's shape is out of range");
  require(plain_rows<std::int64_t>(starts, 1).has_value() && starts.size() == view.lines() + 1 &&
              (view.long_indices || plain_rows<std::int32_t>(indices, 1).has_value()) &&
              indices.size() == view.entries() && view.values.cols == view.entries(),
          "the sparse matrix's arrays do not fit");
  return view;
}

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
  require(parts.size() == kTransposed + 1, "an operand has seven parts");
  this->view = view_of(array_of(parts[kData]));
  const Index features = this->view.cols;

  constexpr std::array kNeutral{1.0, 0.0, 0.0, 1.0};
  Buffer<double> storage(4 * features);
  const Rows<double> terms{storage.data(), 4, features, features};
  for (Index term = 0; term < 4; ++term) {
    read_terms(parts[kUnit + term], features, kNeutral.at(term), terms[term]);
  }
  owned_map_ = std::make_unique<FeatureMap<T>>(features);
  for (Index j = 0; j < features; ++j) {
    owned_map_->set(j, terms[0][j], terms[1][j], terms[2][j], terms[3][j]);
  }
  this->map = owned_map_.get();
  if (!parts[kRoots].is_none()) {
    const Index samples = this->view.rows;
    owned_factors_ = Buffer<T>(samples + kLanes<T>, T{0});
    std::ranges::transform(terms_of(parts[kRoots], samples, 1), owned_factors_.data(),
                           [](double root) { return static_cast<T>(root); });
    this->sample_factors = owned_factors_.data();
  }
  if (parts[kTransposed].cast<bool>()) static_cast<Operand<T>&>(*this) = this->transposed();
}

template class OwnedOperand<float>;
template class OwnedOperand<double>;

}  // namespace semiaxis::bindings
