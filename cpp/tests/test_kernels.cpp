// The kernels that the public header does not reach: stacks, operators, sparse sums, iterations.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "api/boundary.hpp"
#include "dense/eigh.hpp"
#include "solvers/block_power.hpp"
#include "solvers/dense_gram.hpp"
#include "solvers/dense_square.hpp"
#include "solvers/lanczos.hpp"
#include "solvers/power_iteration.hpp"
#include "solvers/sparse_operators.hpp"
#include "solvers/sparse_sums.hpp"
#include "tests/check.hpp"
#include "tests/tables.hpp"

namespace semiaxis::tests {
namespace {

Table table_of_rows(Rows<double> rows) {
  return table_of(MatrixView<double>{rows.data, rows.rows, rows.cols, rows.stride, 1});
}

Table gram_of(const Table& table) { return product(transposed(table), table); }

template <class T>
void test_stack(Index n, EighMethod method) {
  describe_case<T>("stack, method " + std::to_string(static_cast<int>(method)), n, n);
  constexpr Index kCount = 19;
  Table stack;
  for (Index number = 0; number < kCount; ++number) {
    const Table matrix = affine(gram_of(noise(n, n, number)), 1, -1);
    stack.insert(stack.end(), matrix.begin(), matrix.end());
  }
  const DenseMatrix<T> input = stored<T>(stack);
  std::vector<T> values(kCount * n);
  std::vector<T> vectors(kCount * n * n);
  const View first = api::view_of(row_major(input.values.data(), n, n));
  check(eigh(EighProblem<T>{
      first, kCount, n * first.row_stride, method, {0, n}, values.data(), vectors.data()}));
  const Exact bound = 10 * static_cast<Exact>(n) * kEps<T>;
  for (Index row = 0; row < kCount * n; row += n) {
    const Table matrix = table_of(row_major(&input(row, 0), n, n));
    const Table columns = table_of(row_major(&vectors[row * n], n, n));
    const Table scaled = product(columns, diagonal({&values[row], &values[row] + n}));
    check(distance(product(matrix, columns), scaled) <= bound * norm(matrix));
    check(distance(gram_of(columns), identity(n)) <= bound);
  }
}

// T is the type of the operator's products.
template <class T>
void check_products(Operator& matrix, const Table& truth) {
  for (const Index count : {1, 3, 8, 13}) {
    const Table vectors = noise(count, matrix.size(), 1);
    DenseMatrix<double> input = stored<double>(vectors);
    auto images = api::dense_matrix<double>(count, matrix.size());
    matrix.apply(api::rows_of(input), api::rows_of(images));
    const Table expected = product(vectors, transposed(truth));
    check(distance(table_of(images.view()), expected) <= 50 * kEps<T> * norm(expected));
  }
}

template <class T>
void test_dense_operators(Index rows, Index cols) {
  describe_case<T>("dense operators", rows, cols);
  const Table table = noise(rows, cols);
  const Table gram = gram_of(affine(table, 2, -0.5));
  FeatureMap<T> map(cols);
  for (Index j = 0; j < cols; ++j) map.set(j, 1, 0.25, 0, 2);
  const DenseMatrix<T> by_rows = stored<T>(table);
  const DenseMatrix<T> by_columns = stored<T>(transposed(table));
  for (const View& view :
       {api::view_of(by_rows.view()), api::view_of(by_columns.view()).transposed()}) {
    const Operand<T> operand{view, &map};
    check_products<T>(*gram_operator(operand), gram);
  }
  const DenseMatrix<T> symmetric = stored<T>(gram);
  check_products<T>(*symmetric_operator<T>(api::view_of(symmetric.view())), gram);
  const DenseMatrix<T> square = stored<T>(noise(cols, cols));
  check_products<double>(*square_operator(api::view_of(square.view())), table_of(square.view()));
}

template <class T, class Integer>
struct Compressed {
  explicit Compressed(const Table& table) : cols(std::ssize(table[0])) {
    for (const auto& row : table) {
      for (Index j = 0; j < cols; ++j) {
        if (row[j] == 0) continue;
        indices.push_back(static_cast<Integer>(j));
        values.push_back(static_cast<T>(row[j]));
      }
      starts.push_back(std::ssize(values));
    }
  }

  [[nodiscard]] SparseView view() const {
    const View entries = api::view_of(row_major(values.data(), 1, std::ssize(values)));
    const bool is_long = sizeof(Integer) == sizeof(std::int64_t);
    return {entries, starts.data(), indices.data(), is_long, true, std::ssize(starts) - 1, cols};
  }

  Index cols;
  std::vector<std::int64_t> starts{0};
  std::vector<Integer> indices;
  std::vector<T> values;
};

template <class T>
void test_sparse(Index rows, Index cols) {
  describe_case<T>("sparse", rows, cols);
  Table table = noise(rows, cols);
  for (auto& row : table) {
    std::ranges::replace_if(row, [](Exact x) { return std::abs(x) < 0.7; }, 0);
  }
  table[0][0] = 1;
  const Compressed<T, std::int32_t> by_rows(table);
  const Compressed<T, std::int64_t> by_columns(transposed(table));
  const std::vector<double> ones(rows, 1);
  const OuterTerms terms{{ones, ones}, {std::vector(cols, 0.25), std::vector(cols, 2.0)}};
  const Table gram = gram_of(table);
  const Table mapped_gram = gram_of(affine(table, 2, -0.5));
  for (const SparseView& view : {by_rows.view(), by_columns.view().transposed()}) {
    check_products<double>(*gram_operator(view, terms), mapped_gram);
    if (rows == cols) check_products<double>(*square_operator(view), table);
    const Matrix<double> found(cols, cols);
    sparse_gram(view, ones.data(), found);
    check(distance(table_of_rows(found), gram) <= 50 * kEps<double> * norm(gram));
  }
}

template <class T>
void test_iterations(Index n) {
  describe_case<T>("iterations", n, n);
  std::vector<Exact> sizes{1};
  while (std::ssize(sizes) < n) sizes.push_back(sizes.back() * 0.8);
  const DenseMatrix<T> matrix = stored<T>(gram_of(product(noise(n, n), diagonal(sizes))));
  const Table table = table_of(matrix.view());
  const std::vector<Exact> truth = singular_values(table);
  const View view = api::view_of(matrix.view());
  const auto check_leading = [&](const Table& vectors) {
    const Table images = product(vectors, table);
    for (Index i = 0; i < std::ssize(vectors); ++i) {
      check(distance({images[i]}, affine({vectors[i]}, truth[i])) <= kRtol<T> * truth[0]);
    }
    check(distance(gram_of(transposed(vectors)), identity(std::ssize(vectors))) <= kRtol<T>);
  };

  constexpr Index kWanted = 3;
  const auto goal = static_cast<double>(kRtol<T> / 10);
  const Judge judge = [&](const Progress& progress) {
    const auto residuals = progress.residuals.begin();
    const double worst = *std::max_element(residuals, residuals + kWanted);
    return Verdict{worst > goal * progress.values[0] && progress.steps < 200 ? 1 : 0, kWanted};
  };
  const View none = view.block({0, 0}, {0, n});
  const auto products = symmetric_operator<T>(view);
  check_leading(table_of_rows(lanczos(*products, none, {3, 6, 15, 2}, judge)));
  check_leading(table_of_rows(block_power(*products, none, none, 7, judge)));

  std::vector<double> vector(n, 1);
  check(power_iteration(*square_operator(view), vector.data(), {goal, 1000, false}).converged);
  check_leading({{vector.begin(), vector.end()}});
}

template <class T>
void test_precision() {
  for (const EighMethod method : {EighMethod::kJacobi, EighMethod::kQr, EighMethod::kDivide}) {
    for (const Index n : {2, 3, 5, 27}) test_stack<T>(n, method);
  }
  for (const auto& [rows, cols] : {std::pair{1, 1}, {3, 5}, {33, 33}, {17, 131}, {2051, 19}}) {
    test_dense_operators<T>(rows, cols);
    test_sparse<T>(rows, cols);
  }
  for (const Index n : {19, 41}) test_iterations<T>(n);
}

}  // namespace

void test_kernels() {
  const api::Call call(Threads{2});
  test_precision<float>();
  test_precision<double>();
}

}  // namespace semiaxis::tests
