#include "dense/lane_solvers.hpp"

#include <limits>

#include "dense/householder.hpp"
#include "dense/qr_iteration.hpp"
#include "kernels/twin.hpp"
#include "kernels/vector_ops.hpp"

namespace semiaxis {
namespace {

constexpr int kMostJacobiSweeps = 100;

// A = H A H on the leading block, whose reflector is in the row below it.
template <class V>
void reflect_block(Rows<V> matrix, Index size, V tau, V* w) {
  const V* v = matrix[size];
  for (Index i = 0; i < size; ++i) {
    const V* row = matrix[i];
    const V factor = v[i];
    for (Index j = 0; j < i; ++j) w[j] = mul_add(row[j], factor, w[j]);
    w[i] = dot_lanes(row, v, i + 1);
  }
  const V correction = V::all(-0.5) * tau * dot_lanes(w, v, size);
  for (Index i = 0; i < size; ++i) w[i] = tau * mul_add(correction, v[i], w[i]);
  for (Index i = 0; i < size; ++i) {
    V* row = matrix[i];
    const V v_i = v[i];
    const V w_i = w[i];
    for (Index j = 0; j <= i; ++j) row[j] = row[j] - v_i * w[j] - w_i * v[j];
  }
}

template <class V>
void accumulate_reflectors(Rows<V> reflectors, const V* taus, Rows<V> vectors) {
  set_identity_lanes(vectors);
  for (Index size = 2; size < vectors.rows; ++size) {
    const V* v = reflectors[size];
    for (Index i = 0; i < size; ++i) {
      V* row = vectors[i];
      const V along = taus[size] * dot_lanes(row, v, size);
      for (Index j = 0; j < size; ++j) row[j] = row[j] - along * v[j];
    }
  }
}

// Zeroes entry (q, p), for p < q, in the lanes where it matters. Returns whether there were any.
bool jacobi_rotation(Rows<Vec<double>> matrix, Index p, Index q, Rows<Vec<double>> vectors) {
  using V = Vec<double>;
  using Limits = std::numeric_limits<double>;
  const V one = V::all(1);
  const V a = matrix[p][p];
  const V b = matrix[q][q];
  const V off = matrix[q][p];
  const V negligible =
      mul_add(V::all(Limits::epsilon()) * sqrt(abs(a)), sqrt(abs(b)), V::all(Limits::min()));
  const V turns = negligible < abs(off);
  if (!any(turns)) return false;

  const V ratio = (b - a) / (off + off);
  const V size = abs(ratio);
  const V tangent =
      turns &
      times_sign(one / (size + select(size < V::all(1e9), sqrt(mul_add(size, size, one)), size)),
                 ratio);
  const V cosine = one / sqrt(mul_add(tangent, tangent, one));
  const V sine = cosine * tangent;
  rotate_lanes(matrix[p], matrix[q], cosine, sine, p);
  for (Index k = p + 1; k < matrix.rows; ++k) {
    if (k != q) rotate_lanes(&matrix[k][p], k < q ? &matrix[q][k] : &matrix[k][q], cosine, sine, 1);
  }
  matrix[p][p] = a - tangent * off;
  matrix[q][q] = mul_add(tangent, off, b);
  matrix[q][p] = and_not(off, turns);
  if (vectors.rows != 0) rotate_lanes(vectors[p], vectors[q], cosine, sine, vectors.cols);
  return true;
}

}  // namespace

template <class V>
void qr_in_lanes(Rows<V> matrix, V* values, Rows<V> vectors, V* scratch) {
  const Index n = matrix.rows;
  V* beside = scratch;
  V* taus = scratch + n;
  V* work = scratch + 2 * n;
  for (Index size = n - 1; size >= 2; --size) {
    V* v = matrix[size];
    const Householder<V> reflector(v[size - 1], dot_lanes(v, v, size - 1));
    beside[size - 1] = reflector.image;
    taus[size] = reflector.tau;
    for (Index j = 0; j + 1 < size; ++j) v[j] = v[j] * reflector.scale;
    v[size - 1] = V::all(1);
    reflect_block(matrix, size, reflector.tau, work);
  }
  beside[n - 1] = V::zero();
  if (n > 1) beside[0] = matrix[1][0];
  for (Index i = 0; i < n; ++i) values[i] = matrix[i][i];

  accumulate_reflectors(matrix, taus, vectors);
  QrIteration<V>(values, beside, work, n).run([&](Index i, V cosine, V sine) {
    if (vectors.rows != 0) rotate_lanes(vectors[i], vectors[i + 1], cosine, sine, n);
  });
}

void jacobi_in_lanes(Rows<Vec<double>> matrix, Vec<double>* values, Rows<Vec<double>> vectors) {
  set_identity_lanes(vectors);
  for (int sweep = 0; sweep < kMostJacobiSweeps; ++sweep) {
    bool rotated = false;
    for (Index p = 0; p < matrix.rows; ++p) {
      for (Index q = p + 1; q < matrix.rows; ++q) {
        rotated = jacobi_rotation(matrix, p, q, vectors) || rotated;
      }
    }
    if (rotated) continue;
    for (Index i = 0; i < matrix.rows; ++i) values[i] = matrix[i][i];
    return;
  }
  throw NoConvergence("Jacobi's method did not converge");
}

template void qr_in_lanes(Rows<Vec<float>>, Vec<float>*, Rows<Vec<float>>, Vec<float>*);
template void qr_in_lanes(Rows<Vec<double>>, Vec<double>*, Rows<Vec<double>>, Vec<double>*);
template void qr_in_lanes(Rows<Twin<float>>, Twin<float>*, Rows<Twin<float>>, Twin<float>*);
template void qr_in_lanes(Rows<Twin<double>>, Twin<double>*, Rows<Twin<double>>, Twin<double>*);

}  // namespace semiaxis
