// The native backend. python/semiaxis/_backend/protocol.py specifies each function.
#include <algorithm>
#include <string>

#include "bindings/analysis.hpp"
#include "bindings/arrays.hpp"
#include "bindings/iterations.hpp"
#include "bindings/one_row.hpp"
#include "bindings/released.hpp"
#include "dense/eigh.hpp"
#include "dense/signs.hpp"
#include "kernels/matvec.hpp"
#include "kernels/pack.hpp"
#include "runtime/convert.hpp"
#include "runtime/errors.hpp"
#include "solvers/basis.hpp"
#include "solvers/moments.hpp"
#include "solvers/projection.hpp"
#include "solvers/row_gram.hpp"
#include "solvers/sparse_sums.hpp"
#include "solvers/svd.hpp"

namespace semiaxis::bindings {
namespace {

// `measure` fills the arrays, and returns their rounding if it can.
template <class Measure>
py::object measured(const View& data, bool cross, int threads, const Measure& measure) {
  require(data.rows > 0 && data.cols > 0, "the matrix is empty");
  const Index d = data.cols;
  Contiguous<double> scatter = cross ? Contiguous<double>({d, d}) : Contiguous<double>(d);
  Contiguous<double> mean(d);
  Contiguous<double> mean_low(d);
  Buffer<int> exponents(d);
  const Moments result{mean.mutable_data(),
                       mean_low.mutable_data(),
                       exponents.data(),
                       {scatter.mutable_data(), cross ? d : 1, d, d}};
  std::optional<double> rounding;
  run_released(threads, [&] { rounding = measure(result); });
  if (!rounding) return py::none();

  const bool rescaled =
      std::any_of(exponents.data(), exponents.data() + d, [](int e) { return e != 0; });
  return py::make_tuple(mean, mean_low,
                        rescaled ? py::object(Contiguous<int>(d, exponents.data())) : py::none(),
                        scatter, *rounding);
}

py::object bind_moments(const py::array& array, const py::object& weighting, bool cross,
                        bool single, int threads) {
  const View data = view_of(array);
  Weights weights;
  py::array weight_values;
  if (!weighting.is_none()) {
    weight_values = weighting.attr("values");
    weights = {view_of(weight_values, 1), weighting.attr("total").cast<double>(),
               weighting.attr("largest").cast<double>()};
    require(weights.values.rows == data.rows && weights.largest > 0, "the weights do not fit");
  }
  const Weights* given = weighting.is_none() ? nullptr : &weights;
  return measured(data, cross, threads, [&](const Moments& result) {
    return (single ? moments<float> : moments<double>)(data, given, result);
  });
}

py::object bind_noisy_moments(const py::array& array, std::uint32_t first_row, int threads) {
  const View data = view_of(array);
  Contiguous<double> steps(data.cols);
  double* target = steps.mutable_data();
  const py::object parts = measured(data, true, threads, [&](const Moments& result) {
    return noisy_moments(data, first_row, result, target);
  });
  return parts.is_none() ? parts : py::object(py::make_tuple(parts, steps));
}

py::tuple bind_row_gram(const py::tuple& parts, bool single, int threads) {
  return in_precision(single, [&]<class T>() -> py::tuple {
    const OwnedOperand<T> operand(parts);
    const Index n = operand.view.rows;
    require(n > 0 && operand.view.cols > 0 && !operand.features_are_rows,
            "expected samples in rows");
    Contiguous<double> gram({n, n});
    const Rows<double> target = rows_of(gram);
    double rounding = 0;
    run_released(threads, [&] { rounding = row_gram<T>(operand, target); });
    return py::make_tuple(gram, rounding);
  });
}

EighMethod method_named(const std::string& name) {
  if (name == "jacobi") return EighMethod::kJacobi;
  if (name == "qr") return EighMethod::kQr;
  if (name == "divide") return EighMethod::kDivide;
  require(name == "auto", "unknown method");
  return EighMethod::kAuto;
}

py::object bind_eigh(const py::array& array, const std::string& method_name, Index first,
                     Index count, bool with_vectors, bool single, int threads) {
  const bool stacked = array.ndim() == 3;
  const View matrix = view_of(array, stacked ? 3 : 2);
  const Index n = matrix.rows;
  const Index matrices = stacked ? array.shape(0) : 1;
  require(n > 0 && matrix.cols == n, "expected square matrices");
  require(first >= 0 && count > 0 && count <= n - first, "the subset is out of range");
  return in_precision(single, [&]<class T>() -> py::object {
    EighProblem<T> problem{
        matrix, matrices, array.strides(0), method_named(method_name), {first, count}};
    auto values = stacked ? Contiguous<T>({matrices, count}) : Contiguous<T>(count);
    problem.values = values.mutable_data();
    py::object vectors = py::none();
    if (with_vectors) {
      auto columns = stacked ? Contiguous<T>({matrices, n, count}) : Contiguous<T>({n, count});
      problem.vectors = columns.mutable_data();
      vectors = std::move(columns);
    }
    bool finite = false;
    run_released(threads, [&] { finite = eigh(problem); });
    return finite ? py::object(py::make_tuple(values, vectors)) : py::none();
  });
}

py::tuple bind_svd(const py::tuple& parts, const py::array& basis_array, bool centred,
                   double plain_norm, int threads) {
  const OwnedOperand<double> operand(parts);
  const View basis = view_of(basis_array);
  const Index d = operand.view.cols;
  require(operand.view.rows > 0 && basis.rows == d && basis.cols > 0 && basis.cols <= d,
          "the basis does not fit");
  Contiguous<double> values(basis.cols);
  Contiguous<double> vectors({basis.cols, d});
  double* value_data = values.mutable_data();
  const Rows<double> vector_rows = rows_of(vectors);
  run_released(threads,
               [&] { refined_svd(operand, basis, centred, value_data, vector_rows, plain_norm); });
  return py::make_tuple(values, vectors);
}

py::object bind_project(const py::tuple& parts, const py::array& matrix_array,
                        const py::object& factors_object, const py::object& bias_object,
                        bool single, int threads) {
  return in_precision(single, [&]<class T>() -> py::object {
    const OwnedOperand<T> operand(parts);
    const View matrix = view_of(matrix_array);
    require(matrix.rows == operand.view.cols, "the shapes do not match");
    Contiguous<T> result({operand.view.rows, matrix.cols});
    const Buffer<T> factors = optional_row<T>(factors_object, matrix.cols);
    const Buffer<T> bias = optional_row<T>(bias_object, matrix.cols);
    const Rows<T> target = rows_of(result);
    bool finite = false;
    run_released(threads, [&] {
      finite = project<T>(operand, matrix, bias.data(), target, factors.data());
    });
    return finite ? py::object(result) : py::none();
  });
}

Contiguous<double> bind_matvec(const py::array& array, const py::array& vector, int threads) {
  const View matrix = view_of(array);
  const Buffer<double> terms = optional_row<double>(vector, matrix.cols);
  Contiguous<double> result(matrix.rows);
  double* target = result.mutable_data();
  run_released(threads, [&] { matvec(matrix, terms.data(), target); });
  return result;
}

Contiguous<double> bind_orthonormalize(const py::array& array, int threads) {
  const View columns = view_of(array);
  require(columns.cols <= columns.rows, "too many columns");
  Contiguous<double> result({columns.cols, columns.rows});
  const Rows<double> rows = rows_of(result);
  run_released(threads, [&] {
    Basis basis(rows);
    basis.load(0, columns.transposed());
    basis.orthonormalize({0, rows.rows});
  });
  return result;
}

py::array bind_oriented(const py::array& array, bool single) {
  const View source = view_of(array);
  return in_precision(single, [&]<class T>() -> py::array {
    Contiguous<T> result({source.rows, source.cols});
    const Rows<T> rows = rows_of(result);
    copy_matrix(source, rows);
    for (Index i = 0; i < rows.rows; ++i) orient(rows[i], rows.cols);
    return result;
  });
}

Contiguous<double> bind_sparse_totals(const py::object& sparse, const py::object& weighting,
                                      int threads) {
  const SparseView matrix = sparse_view_of(sparse);
  const std::vector<double> weights = terms_of(weighting, matrix.rows, 1);
  Contiguous<double> totals({matrix.cols, Index{3}});
  const Rows<double> target = rows_of(totals);
  run_released(threads, [&] { sparse_totals(matrix, weights.data(), target); });
  return totals;
}

py::tuple bind_sparse_gram(const py::object& sparse, const py::object& weighting, int threads) {
  const SparseView matrix = sparse_view_of(sparse);
  const std::vector<double> weights = terms_of(weighting, matrix.rows, 1);
  Contiguous<double> gram({matrix.cols, matrix.cols});
  const Rows<double> target = rows_of(gram);
  double rounding = 0;
  run_released(threads, [&] { rounding = sparse_gram(matrix, weights.data(), target); });
  return py::make_tuple(gram, rounding);
}

py::object bind_sparse_project(const py::object& sparse, const py::array& matrix_array,
                               const py::object& bias_object, bool single, int threads) {
  const SparseView left = sparse_view_of(sparse);
  const View matrix = view_of(matrix_array);
  require(matrix.rows == left.cols, "the shapes do not match");
  const std::vector<double> bias = terms_of(bias_object, matrix.cols, 0);
  return in_precision(single, [&]<class T>() -> py::object {
    Contiguous<T> result({left.rows, matrix.cols});
    const Rows<T> target = rows_of(result);
    bool finite = false;
    run_released(threads, [&] { finite = project<T>(left, matrix, bias.data(), target); });
    return finite ? py::object(result) : py::none();
  });
}

void translate_errors(std::exception_ptr failure) {
  try {
    if (failure) std::rethrow_exception(std::move(failure));
  } catch (const NoConvergence& error) {
    py::set_error(py::module_::import("semiaxis._errors").attr("ConvergenceError"), error.what());
  }
}

std::string build_description() {
#ifdef EIGEN_VERSION_STRING
  const std::string eigen = EIGEN_VERSION_STRING;
#else
  const std::string eigen =
      "3." + std::to_string(EIGEN_MAJOR_VERSION) + "." + std::to_string(EIGEN_MINOR_VERSION);
#endif
  return SEMIAXIS_COMPILER ", Eigen " + eigen + ", " + std::to_string(kLanes<float> * 32) +
         "-bit vectors";
}

}  // namespace

PYBIND11_MODULE(SEMIAXIS_MODULE, module, py::mod_gil_not_used()) {
  track_main_thread();
  py::register_local_exception_translator(translate_errors);
  module.def("describe", build_description);
  module.def("moments", bind_moments);
  module.def("noisy_moments", bind_noisy_moments);
  module.def("row_gram", bind_row_gram);
  module.def("eigh", bind_eigh);
  module.def("svd", bind_svd);
  module.def("project", bind_project);
  module.def("matvec", bind_matvec);
  module.def("orthonormalize", bind_orthonormalize);
  module.def("oriented", bind_oriented);
  module.def("sparse_totals", bind_sparse_totals);
  module.def("sparse_gram", bind_sparse_gram);
  module.def("sparse_project", bind_sparse_project);
  define_analysis(module);
  define_iterations(module);
  define_one_row(module);
}

}  // namespace semiaxis::bindings
