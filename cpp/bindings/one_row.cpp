#include "bindings/one_row.hpp"

#include <cmath>

#include "bindings/arrays.hpp"
#include "kernels/gemm.hpp"
#include "kernels/tuning.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/floating_point.hpp"

namespace semiaxis::bindings {
namespace {

template <class T>
py::object scores_of(Rows<const T> row, py::handle matrix_object, py::handle mean_object,
                     py::handle low_object) {
  const auto matrix = plain_rows<T>(matrix_object, 2);
  const auto mean = plain_rows<T>(mean_object, 1);
  const auto low = plain_rows<double>(low_object, 1);
  const Index d = row.cols;
  if (row.rows != 1 || !matrix || !mean || !low) return py::none();
  const Index count = matrix->cols;
  if (matrix->rows != d || mean->cols != d || low->cols != d || count * d == 0 ||
      count * d > tuning::kOneRowElements) {
    return py::none();
  }
  Contiguous<T> result({Index{1}, count});
  T* scores = result.mutable_data();
  const DefaultFloatingPoint mode;
  FeatureMap<T> centring(d);
  for (Index j = 0; j < d; ++j) centring.set(j, 1, mean->data[j], low->data[j], 1);
  multiply_row<T>(row.view(), centring, *matrix, scores);
  return std::isnan(peak_magnitude(scores, count)) ? py::none() : py::object(std::move(result));
}

py::object bind_project_row(py::handle row, py::handle matrix, py::handle mean, py::handle low) {
  if (const auto values = plain_rows<float>(row, 2)) return scores_of(*values, matrix, mean, low);
  if (const auto values = plain_rows<double>(row, 2)) return scores_of(*values, matrix, mean, low);
  return py::none();
}

}  // namespace

void define_one_row(py::module_& module) { module.def("project_row", bind_project_row); }

}  // namespace semiaxis::bindings
