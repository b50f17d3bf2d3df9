#include "tests/tables.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "runtime/scramble.hpp"

namespace semiaxis::tests {
namespace {

using Vector = std::vector<Exact>;

Exact dot(const Vector& x, const Vector& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), Exact{0});
}

void subtract(Vector& values, Exact amount) {
  for (Exact& value : values) value -= amount;
}

// Returns whether the two needed it. A vector of a squared length below `floor` never does.
bool make_orthogonal(Vector& x, Vector& y, Exact floor) {
  const Exact xx = dot(x, x);
  const Exact yy = dot(y, y);
  const Exact xy = dot(x, y);
  if (std::min(xx, yy) <= floor) return false;
  if (std::abs(xy) <= 1e-15L * std::sqrt(xx) * std::sqrt(yy)) return false;
  const Exact angle = std::atan(2 * xy / (xx - yy)) / 2;
  const Exact cosine = std::cos(angle);
  const Exact sine = std::sin(angle);
  for (Index k = 0; k < std::ssize(x); ++k) {
    const Exact rotated = cosine * x[k] + sine * y[k];
    y[k] = cosine * y[k] - sine * x[k];
    x[k] = rotated;
  }
  return true;
}

}  // namespace

Table noise(Index rows, Index cols, Index seed) {
  Table table(rows, Vector(cols));
  Index position = seed * 10'000'000;
  for (Vector& row : table) {
    for (Exact& entry : row) entry = std::floor(scramble(position++) * 0x1p21) * 0x1p-20 - 1;
  }
  return table;
}

Table diagonal(const Vector& entries) {
  Table table(entries.size(), Vector(entries.size()));
  for (Index i = 0; i < std::ssize(entries); ++i) table[i][i] = entries[i];
  return table;
}

Table identity(Index size) { return diagonal(Vector(size, 1)); }

Table transposed(const Table& table) {
  Table result(table[0].size());
  for (const Vector& row : table) {
    for (Index j = 0; j < std::ssize(row); ++j) result[j].push_back(row[j]);
  }
  return result;
}

Table product(const Table& left, const Table& right) {
  const Table columns = transposed(right);
  Table result(left.size());
  for (Index i = 0; i < std::ssize(left); ++i) {
    for (const Vector& column : columns) result[i].push_back(dot(left[i], column));
  }
  return result;
}

Table affine(Table table, Exact factor, Exact offset) {
  for (Vector& row : table) {
    for (Exact& entry : row) entry = entry * factor + offset;
  }
  return table;
}

Table centred(const Table& table) {
  Table columns = transposed(table);
  for (Vector& column : columns) {
    subtract(column, column[0]);  // Exact, however large the mean is.
    subtract(column, std::reduce(column.begin(), column.end()) / static_cast<Exact>(table.size()));
  }
  return transposed(columns);
}

Vector singular_values(const Table& table) {
  Table lines = table.size() < table[0].size() ? table : transposed(table);
  const Exact floor = std::pow(kEps<Exact> * norm(table), 2);
  for (bool rotated = true; rotated;) {
    rotated = false;
    for (Index i = 0; i < std::ssize(lines); ++i) {
      for (Index j = 0; j < i; ++j) rotated = make_orthogonal(lines[i], lines[j], floor) || rotated;
    }
  }
  Vector values;
  for (const Vector& line : lines) values.push_back(std::sqrt(dot(line, line)));
  std::ranges::sort(values, std::greater{});
  return values;
}

Exact norm(const Table& table) {
  Exact squares = 0;
  for (const Vector& row : table) squares += dot(row, row);
  return std::sqrt(squares);
}

Exact distance(Table first, const Table& second) {
  if (first.size() != second.size() || first[0].size() != second[0].size()) return INFINITY;
  for (Index i = 0; i < std::ssize(first); ++i) {
    std::ranges::transform(first[i], second[i], first[i].begin(), std::minus{});
  }
  return norm(first);
}

}  // namespace semiaxis::tests
