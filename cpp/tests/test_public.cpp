// The public header against the accuracy contract.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <future>
#include <new>
#include <stdexcept>
#include <utility>

#include "tests/check.hpp"
#include "tests/tables.hpp"

namespace semiaxis::tests {
namespace {

template <class Error, class Action>
bool throws(const Action& action) {
  try {
    action();
  } catch (const Error&) {
    return true;
  }
  return false;
}

bool largest_entries_are_positive(const Table& rows) {
  return std::ranges::all_of(rows, [](const auto& row) {
    const auto [least, most] = std::ranges::minmax(row);
    return most >= -least * (1 - kRtol<float>);
  });
}

template <class T>
bool is_near(T found, Exact truth, Exact error) {
  using Limits = std::numeric_limits<T>;
  if (std::isinf(found)) return (found > 0 ? truth : -truth) + error > Limits::max();
  return std::abs(found - truth) <= error + Limits::denorm_min();
}

template <class T>
void check_covariance(MatrixView<T> data) {
  const Table z = centred(table_of(data));
  const Table truth = affine(product(transposed(z), z), 1 / static_cast<Exact>(data.rows - 1));
  const DenseMatrix<T> found = covariance(data, Threads{2});
  bool holds = true;
  for (Index i = 0; i < data.cols; ++i) {
    for (Index j = 0; j < data.cols; ++j) {
      const Exact size = std::sqrt(truth[i][i] * truth[j][j]);
      holds = holds && found(i, j) == found(j, i) &&
              is_near(found(i, j), truth[i][j], 50 * kEps<T> * size);
    }
  }
  check(holds);
}

template <class T>
void check_components(MatrixView<T> data, Index count) {
  const PrincipalComponents<T> found = principal_components(data, count, Threads{2});
  const Table z = centred(table_of(data));
  const std::vector<Exact> truth = singular_values(z);
  const Table directions = table_of(found.directions.view());
  const Table scores = product(z, transposed(directions));
  const Table images = product(transposed(scores), z);
  const auto freedom = static_cast<Exact>(data.rows - 1);
  const Exact total = std::max(norm(z) * norm(z), std::numeric_limits<Exact>::min());
  for (Index i = 0; i < count; ++i) {
    const Exact square = truth[i] * truth[i];
    const Exact error = kRtol<T> * truth[i] + 50 * kEps<T> * truth[0];
    const Exact square_error = error * (2 * truth[i] + error);
    check(is_near(found.singular_values[i], truth[i], error));
    check(is_near(found.variances[i], square / freedom, square_error / freedom));
    check(is_near(found.variance_ratios[i], square / total, square_error / total));
    check(distance({images[i]}, affine({directions[i]}, square)) <= kRtol<T> * truth[0] * truth[0]);
  }
  check(distance(product(directions, transposed(directions)), identity(count)) <= kRtol<T>);
  check(largest_entries_are_positive(directions));
  check(distance(table_of(project(data, found, Threads{2}).view()), scores) <=
        50 * kEps<T> * norm(z));
}

template <class T>
void check_data(const std::string& name, const Table& table) {
  const DenseMatrix<T> data = stored<T>(table);
  describe_case<T>(name, data.rows, data.cols);
  check_covariance(data.view());
  check_components(data.view(), std::min(data.rows, data.cols));
  check_components(data.view(), 1);
}

// Each singular value is about `ratio` times the one before, in no particular direction.
Table graded(Index rows, Index cols, Exact ratio) {
  std::vector<Exact> sizes{1};
  while (std::ssize(sizes) < std::min(rows, cols)) sizes.push_back(sizes.back() * ratio);
  const Index rank = std::ssize(sizes);
  return product(product(noise(rows, rank), diagonal(sizes)), noise(rank, cols, 1));
}

template <class T>
void test_hard_data(Index rows, Index cols) {
  using Limits = std::numeric_limits<T>;
  const Table plain = noise(rows, cols);
  const Exact huge = static_cast<Exact>(Limits::max()) / 64;
  const Exact tiny = Limits::min() / kEps<T>;
  check_data<T>("plain", plain);
  check_data<T>("graded", graded(rows, cols, 0.03));
  check_data<T>("rank one", graded(rows, cols, 0));
  check_data<T>("constant", affine(plain, 0, 0.1));
  check_data<T>("large means", affine(plain, 1, 0.01L / kEps<T>));
  check_data<T>("graded, large means", affine(graded(rows, cols, 0.1), 1, 1e4));
  check_data<T>("huge", affine(plain, huge));
  check_data<T>("huge means", affine(plain, huge * 1e-4L, huge * 63));
  check_data<T>("tiny", affine(plain, tiny));
  std::vector<Exact> units(cols, 1);
  units.back() = tiny;
  units.front() = huge;
  check_data<T>("mixed units", product(plain, diagonal(units)));
}

template <class T>
void test_strides() {
  const DenseMatrix<T> block = stored<T>(noise(40, 14));
  const T* first = block.values.data();
  for (const MatrixView<T> view :
       {column_major(first, 40, 14), column_major(first, 14, 40),
        MatrixView<T>{first, 20, 5, 28, 3}, MatrixView<T>{&block.values.back(), 40, 14, -14, -1},
        MatrixView<T>{first, 40, 3, 14, 0}}) {
    describe_case<T>("strided", view.rows, view.cols);
    check_covariance(view);
    check_components(view, 3);
  }
}

template <class T>
void test_eigh(Index n, Exact scale) {
  describe_case<T>("eigh", n, n);
  Table lower = affine(noise(n, n), scale);
  Table full = table_of(stored<T>(lower).view());
  for (Index i = 0; i < n; ++i) {
    for (Index j = i + 1; j < n; ++j) {
      full[i][j] = full[j][i];
      lower[i][j] = 7 * scale;
    }
  }
  const Eigenpairs<T> found = eigh(stored<T>(lower).view(), Threads{2});
  const Table vectors = table_of(found.vectors.view());
  const Table values = diagonal({found.values.begin(), found.values.end()});
  const Exact bound = 10 * static_cast<Exact>(n) * kEps<T>;
  check(distance(product(full, vectors), product(vectors, values)) <= bound * norm(full));
  check(distance(product(transposed(vectors), vectors), identity(n)) <= bound);
  check(std::ranges::is_sorted(found.values));
  check(largest_entries_are_positive(transposed(vectors)));
}

template <class T>
void test_bad_input() {
  describe_case<T>("bad input", 6, 6);
  using Invalid = std::invalid_argument;
  using Limits = std::numeric_limits<T>;
  const DenseMatrix<T> good = stored<T>(noise(6, 6));
  const T* first = good.values.data();
  const PrincipalComponents<T> fitted = principal_components(good.view(), 2);
  const auto check_all_refuse = [&](MatrixView<T> matrix, Threads threads = {}) {
    check(throws<Invalid>([&] { covariance(matrix, threads); }));
    check(throws<Invalid>([&] { eigh(matrix, threads); }));
    check(throws<Invalid>([&] { principal_components(matrix, 1, threads); }));
    check(throws<Invalid>([&] { project(matrix, fitted, threads); }));
  };
  for (const T poison : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
    DenseMatrix<T> bad = good;
    bad.values[6] = poison;
    check_all_refuse(bad.view());
    check_all_refuse(row_major(bad.values.data(), 2, 6));
  }
  check_all_refuse(row_major<T>(nullptr, 6, 6));
  check_all_refuse(row_major(first, 0, 6));
  check_all_refuse(row_major(first, 6, -6));
  check_all_refuse(row_major(first, 1, 5));
  check_all_refuse({first, 6, 6, std::numeric_limits<Index>::min(), 1});
  check_all_refuse(good.view(), Threads{0});
  check_all_refuse(good.view(), Threads{1025});
  for (const Index count : {-1, 0, 7}) {
    check(throws<Invalid>([&] { principal_components(good.view(), count); }));
  }
  check(throws<std::bad_alloc>(
      [&] { eigh(MatrixView<T>{first, 1'000'000'000, 1'000'000'000, 0, 0}); }));

  PrincipalComponents<T> damaged = fitted;
  damaged.mean[0] = Limits::quiet_NaN();
  check(throws<Invalid>([&] { project(good.view(), damaged); }));
  damaged.mean.pop_back();
  check(throws<Invalid>([&] { project(good.view(), damaged); }));
  check(throws<Invalid>([&] { project(good.view(), {}); }));
  const DenseMatrix<T> far =
      stored<T>({{Limits::max(), Limits::max()}, {-Limits::max(), -Limits::max()}});
  check(throws<std::overflow_error>(
      [&] { project(far.view(), principal_components(far.view(), 1)); }));
}

template <class T>
void test_same_bits(Index rows, Index cols) {
  describe_case<T>("threads and rounding modes", rows, cols);
  const DenseMatrix<T> data = stored<T>(noise(rows, cols));
  const auto scores = [&](int threads, int mode) {
    std::fesetround(mode);
    const auto fitted = principal_components(data.view(), 5, Threads{threads});
    return std::pair(project(data.view(), fitted, Threads{threads}).values, std::fegetround());
  };
  const std::vector<T> serial = scores(1, FE_TONEAREST).first;
  auto nearest = std::async(std::launch::async, scores, 3, FE_TONEAREST);
  auto upward = std::async(std::launch::async, scores, 4, FE_UPWARD);
  check(nearest.get() == std::pair(serial, FE_TONEAREST));
  check(upward.get() == std::pair(serial, FE_UPWARD));
}

template <class T>
void test_precision() {
  for (const auto& [rows, cols] : {std::pair{2, 1}, {2, 2}, {2, 3}, {9, 9}, {131, 17}, {7, 67}}) {
    test_hard_data<T>(rows, cols);
  }
  check_data<T>("many rows", affine(noise(5003, 5), 1, 1e3));
  test_strides<T>();
  for (const Index n : {1, 2, 3, 7, 17, 33, 65, 131}) test_eigh<T>(n, 1);
  for (const Index n : {3, 33}) {
    test_eigh<T>(n, std::numeric_limits<T>::max() / 64);
    test_eigh<T>(n, std::numeric_limits<T>::min() / kEps<T>);
  }
  test_bad_input<T>();
  test_same_bits<T>(9001, 33);
  test_same_bits<T>(33, 9001);
}

}  // namespace

void test_public_functions() {
  test_precision<float>();
  test_precision<double>();
}

}  // namespace semiaxis::tests
