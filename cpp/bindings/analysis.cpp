#include "bindings/analysis.hpp"

#include <algorithm>
#include <utility>

#include "analysis/posteriors.hpp"
#include "analysis/split.hpp"
#include "analysis/stationary.hpp"
#include "analysis/varimax.hpp"
#include "analysis/walk.hpp"
#include "bindings/operators.hpp"
#include "bindings/released.hpp"
#include "kernels/tuning.hpp"
#include "runtime/floating_point.hpp"

namespace semiaxis::bindings {
namespace {

// For a matrix that is changed in place.
Rows<double> own_rows(const py::array& array) {
  require(py::isinstance<py::array_t<double, py::array::c_style>>(array),
          "expected a contiguous float64 array");
  auto matrix = py::reinterpret_borrow<Contiguous<double>>(array);
  return rows_of(matrix);
}

py::tuple bind_split_squares(const py::tuple& parts, const py::array& matrix_array,
                             const py::object& back_object, bool keeps_residuals, int threads) {
  const OwnedOperand<double> operand(parts);
  const Index rows = operand.view.rows;
  const Index features = operand.view.cols;
  const View matrix = view_of(matrix_array);
  const bool has_back = !back_object.is_none();
  const View back = has_back ? view_of(array_of(back_object)) : matrix.transposed();
  require(rows > 0 && features > 0 && matrix.rows == features && back.rows == matrix.cols &&
              back.cols == features && (has_back || !keeps_residuals),
          "the shapes do not match");
  Contiguous<double> squares({Index{2}, rows});
  Contiguous<double> residuals({keeps_residuals ? rows : 0, features});
  const Rows<double> square_rows = rows_of(squares);
  const Rows<double> residual_rows = rows_of(residuals);
  run_released(threads, [&] {
    split_squares(operand, matrix, has_back ? &back : nullptr, square_rows, residual_rows);
  });
  return py::make_tuple(squares, residuals);
}

py::array bind_posteriors(const py::array& array, Index size, double noise, bool with_moments,
                          int threads) {
  const Rows<double> systems = own_rows(array);
  require(size >= 0 && size < systems.cols && systems.cols == (size + 1) * (size + 2) / 2,
          "the size does not fit");
  Contiguous<double> log_determinants(with_moments ? systems.rows : 0);
  double* target = with_moments ? log_determinants.mutable_data() : nullptr;
  run_released(threads, [&] { posteriors(systems, size, noise, target); });
  return log_determinants;
}

bool bind_varimax_sweep(const py::array& array, Index variables, double stretch, double least_angle,
                        int threads) {
  const Rows<double> factors = own_rows(array);
  require(variables > 0 && variables <= factors.cols, "the shapes do not match");
  bool rotated = false;
  run_released(threads, [&] { rotated = varimax_sweep(factors, variables, stretch, least_angle); });
  return rotated;
}

View chain_of(const py::array& array) {
  const View matrix = view_of(array);
  require(matrix.rows > 0 && matrix.rows == matrix.cols, "expected a square matrix");
  return matrix;
}

py::tuple bind_margins(const py::array& array) {
  const View matrix = chain_of(array);
  Margins margins;
  run_released(1, [&] { margins = margins_of(matrix); });
  return py::make_tuple(margins.row_error, margins.col_error, margins.least);
}

py::object bind_stationary(const py::array& array, int threads) {
  const View transitions = chain_of(array);
  Contiguous<double> distribution(transitions.rows);
  double* target = distribution.mutable_data();
  Index stuck = 0;
  run_released(threads, [&] { stuck = stationary(transitions, target); });
  return stuck < 0 ? py::object(distribution) : py::int_(stuck);
}

// The GIL is held, since releasing it would take much of the time.
py::object bind_small_stationary(py::handle object) {
  const auto chain = plain_rows<double>(object, 2);
  if (!chain || chain->rows != chain->cols || chain->rows == 0 ||
      chain->rows > tuning::kChainUnblocked) {
    return py::none();
  }
  const DefaultFloatingPoint mode;
  const Margins margins = margins_of(chain->view());
  const bool is_chain = margins.least >= 0 && margins.row_error <= 0x1p-51;
  if (!is_chain) return py::none();
  Contiguous<double> distribution(chain->rows);
  const bool solved = stationary(chain->view(), distribution.mutable_data()) < 0;
  return solved ? py::object(std::move(distribution)) : py::none();
}

Contiguous<double> bind_advance(const py::object& form, const Contiguous<double>& start,
                                Index steps, bool history, int threads) {
  const OperatorSource source = operator_of(form, false);
  const Index n = source.size;
  require(start.size() == n && steps >= 0 && steps < kLargestSize, "the sizes do not fit");
  Contiguous<double> path({history ? steps + 1 : 1, n});
  const Rows<double> rows = rows_of(path);
  std::copy_n(start.data(), n, rows.data);
  run_released(threads, [&] { advance(*source.make(), steps, rows); });
  return path;
}

}  // namespace

void define_analysis(py::module_& module) {
  module.def("split_squares", bind_split_squares);
  module.def("posteriors", bind_posteriors);
  module.def("varimax_sweep", bind_varimax_sweep);
  module.def("margins", bind_margins);
  module.def("stationary", bind_stationary);
  module.def("small_stationary", bind_small_stationary);
  module.def("advance", bind_advance);
}

}  // namespace semiaxis::bindings
