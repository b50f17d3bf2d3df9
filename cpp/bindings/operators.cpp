#include "bindings/operators.hpp"

#include <utility>

#include "analysis/walk.hpp"
#include "bindings/released.hpp"
#include "kernels/pack.hpp"
#include "solvers/dense_gram.hpp"
#include "solvers/dense_square.hpp"
#include "solvers/sparse_operators.hpp"

namespace semiaxis::bindings {
namespace {

class CallbackOperator final : public Operator {
 public:
  CallbackOperator(Index size, py::handle function) : Operator(size), function_(function) {}

  void apply(Rows<double> vectors, Rows<double> images) override {
    run_with_gil([&] {
      Contiguous<double> columns({size(), vectors.rows});
      copy_matrix(vectors.view().transposed(), rows_of(columns));
      const py::object result = function_(columns);
      const View product = view_of(array_of(result));
      require(product.rows == size() && product.cols == vectors.rows, "the product does not fit");
      copy_matrix(product.transposed(), images);
    });
  }

 private:
  py::handle function_;
};

OperatorSource sparse_gram_of(const py::tuple& parts) {
  SparseView matrix = sparse_view_of(parts[kData]);
  require(parts[kUnit].is_none() && parts[kMeanLow].is_none(), "sparse data has a plain mean");
  const auto terms = std::make_shared<OuterTerms>();
  terms->rows = {std::vector(matrix.rows, 1.0), terms_of(parts[kRoots], matrix.rows, 1)};
  terms->cols = {terms_of(parts[kMean], matrix.cols, 0), terms_of(parts[kScale], matrix.cols, 1)};
  if (parts[kTransposed].cast<bool>()) {
    matrix = matrix.transposed();
    std::swap(terms->rows, terms->cols);
  }
  return {matrix.cols, [=] { return gram_operator(matrix, std::move(*terms)); }};
}

OperatorSource gram_of(const py::tuple& parts, bool single) {
  if (!py::isinstance<py::array>(parts[kData])) return sparse_gram_of(parts);
  return in_precision(single, [&]<class T>() -> OperatorSource {
    const auto operand = std::make_shared<OwnedOperand<T>>(parts);
    require(operand->view.rows > 0 && operand->view.cols > 0, "the matrix is empty");
    return {operand->view.cols, [=] { return gram_operator<T>(*operand); }};
  });
}

OperatorSource square_of(const py::object& data, bool symmetric, bool single) {
  if (!py::isinstance<py::array>(data)) {
    const SparseView stored = sparse_view_of(data);
    require(stored.rows == stored.cols, "expected a square matrix");
    const SparseView matrix = symmetric && !stored.lines_are_rows ? stored.transposed() : stored;
    return {matrix.rows, [=] { return square_operator(matrix); }};
  }
  const View matrix = view_of(array_of(data));
  require(matrix.rows == matrix.cols, "expected a square matrix");
  return {matrix.rows, [=] {
            if (!symmetric) return square_operator(matrix);
            return single ? symmetric_operator<float>(matrix) : symmetric_operator<double>(matrix);
          }};
}

OperatorSource walk_of(const py::object& form) {
  const OperatorSource links = square_of(form.attr("links"), false, false);
  const auto terms = std::make_shared<WalkTerms>();
  terms->shares = terms_of(form.attr("shares"), links.size, 1);
  terms->stay = form.attr("stay").cast<double>();
  if (!form.attr("jumps").is_none()) {
    terms->jumps = terms_of(form.attr("jumps"), links.size, 0);
    terms->targets = terms_of(form.attr("targets"), links.size, 0);
  }
  return {links.size, [=] { return walk_operator(links.make(), std::move(*terms)); }};
}

}  // namespace

OperatorSource operator_of(const py::object& form, bool single) {
  if (py::hasattr(form, "links")) return walk_of(form);
  if (py::hasattr(form, "operand")) return gram_of(form.attr("operand"), single);
  if (py::hasattr(form, "matrix")) {
    return square_of(form.attr("matrix"), form.attr("symmetric").cast<bool>(), single);
  }
  const auto size = form.attr("size").cast<Index>();
  require(size > 0 && size <= kLargestSize, "the operator's size is out of range");
  const py::handle function = py::object(form.attr("multiply"));
  return {size, [=] { return std::make_unique<CallbackOperator>(size, function); }};
}

}  // namespace semiaxis::bindings
