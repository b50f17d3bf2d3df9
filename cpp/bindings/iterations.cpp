#include "bindings/iterations.hpp"

#include "bindings/operators.hpp"
#include "bindings/released.hpp"
#include "kernels/pack.hpp"
#include "runtime/errors.hpp"
#include "solvers/block_power.hpp"
#include "solvers/lanczos.hpp"
#include "solvers/power_iteration.hpp"

namespace semiaxis::bindings {
namespace {

Contiguous<double> array_from(const std::vector<double>& values) {
  return Contiguous<double>(std::ssize(values), values.data());
}

// Runs `solve(operator, judge)`, and returns its vectors, or None for NaN or infinity.
template <class Solve>
py::object run_solver(const OperatorSource& source, const py::function& judge, int threads,
                      const Solve& solve) {
  const Judge ask = [&](const Progress& progress) {
    Verdict verdict;
    run_with_gil([&] {
      const py::tuple answer = judge(array_from(progress.values), array_from(progress.residuals),
                                     progress.norm, progress.steps);
      verdict = {answer[0].cast<Index>(), answer[1].cast<Index>()};
    });
    return verdict;
  };
  Matrix<double> vectors;
  try {
    run_released(threads, [&] { vectors = solve(*source.make(), ask); });
  } catch (const NotFinite&) {
    return py::none();
  }
  Contiguous<double> result({vectors.rows, vectors.cols});
  copy_matrix(vectors.view(), rows_of(result));
  return result;
}

Contiguous<double> bind_apply(const py::object& form, const py::array& array, int threads) {
  const OperatorSource source = operator_of(form, false);
  const View vectors = view_of(array);
  require(vectors.rows > 0 && vectors.cols == source.size, "the vectors do not fit");
  Contiguous<double> result({vectors.rows, vectors.cols});
  const Rows<double> target = rows_of(result);
  run_released(threads, [&] {
    const Matrix<double> rows(vectors.rows, vectors.cols);
    const Matrix<double> images(vectors.rows, vectors.cols);
    copy_matrix(vectors, Rows<double>(rows));
    source.make()->apply(rows, images);
    copy_matrix(images.view(), target);
  });
  return result;
}

py::object bind_lanczos(const py::object& form, const py::array& locked_array,
                        const py::tuple& parts, const py::function& judge, bool single,
                        int threads) {
  const OperatorSource source = operator_of(form, single);
  const View locked = view_of(locked_array);
  const LanczosSizes sizes{parts[0].cast<Index>(), parts[1].cast<Index>(), parts[2].cast<Index>(),
                           parts[3].cast<Index>()};
  require(locked.cols == source.size, "the locked vectors do not fit");
  require(sizes.block > 0 && sizes.block <= source.size && sizes.kept > 0 &&
              sizes.capacity <= source.size - locked.rows - sizes.block &&
              sizes.kept < sizes.capacity && sizes.block <= sizes.capacity - sizes.kept,
          "the sizes do not fit");
  return run_solver(source, judge, threads, [&](Operator& matrix, const Judge& ask) {
    return lanczos(matrix, locked, sizes, ask);
  });
}

py::object bind_block_power(const py::object& form, const py::array& locked_array,
                            const py::array& start_array, Index block, const py::function& judge,
                            bool single, int threads) {
  const OperatorSource source = operator_of(form, single);
  const View locked = view_of(locked_array);
  const View start = view_of(start_array);
  require(locked.cols == source.size && start.cols == source.size, "the vectors do not fit");
  require(block > 0 && start.rows <= block && block <= source.size - locked.rows,
          "the block does not fit");
  return run_solver(source, judge, threads, [&](Operator& matrix, const Judge& ask) {
    return block_power(matrix, locked, start, block, ask);
  });
}

py::tuple bind_power_iteration(const py::object& form, const Contiguous<double>& start,
                               double tolerance, Index most_iterations, bool history, int threads) {
  const OperatorSource source = operator_of(form, false);
  const Index n = source.size;
  require(start.size() == n, "the shapes do not match");
  Contiguous<double> vector(n, start.data());
  double* vector_data = vector.mutable_data();
  PowerResult result;
  run_released(threads, [&] {
    result = power_iteration(*source.make(), vector_data, {tolerance, most_iterations, history});
  });
  const Index kept = static_cast<Index>(result.history.size()) / (n + 2);
  return py::make_tuple(result.eigenvalue, vector, result.residual, result.iterations,
                        result.converged, Contiguous<double>({kept, n + 2}, result.history.data()));
}

}  // namespace

void define_iterations(py::module_& module) {
  module.def("apply", bind_apply);
  module.def("lanczos", bind_lanczos);
  module.def("block_power", bind_block_power);
  module.def("power_iteration", bind_power_iteration);
}

}  // namespace semiaxis::bindings
