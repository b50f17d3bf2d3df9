// The implicit QR iteration with Wilkinson's shift, on one tridiagonal matrix in each SIMD lane.
//
// It runs in the QL direction: each sweep chases a bulge up a lane's first unreduced block, whose
// top converges. Outside that block a lane gets identity rotations, so its result never depends on
// its neighbours, and no lane waits for another to finish an eigenvalue.
#pragma once

#include <limits>

#include "kernels/simd.hpp"
#include "runtime/errors.hpp"

namespace semiaxis {

template <class V>
class QrIteration {
  using T = typename V::Scalar;

 public:
  // Each array has n entries, and `beside[i]` joins i and i + 1. The matrices are parts of one
  // whose norm is near 1.
  QrIteration(V* diagonal, V* beside, V* scratch, Index n)
      : d_(diagonal), e_(beside), active_(scratch), n_(n) {
    V largest_d = V::zero();
    V largest_e = V::zero();
    for (Index i = 0; i < n; ++i) largest_d = max(largest_d, abs(d_[i]));
    for (Index i = 0; i + 1 < n; ++i) largest_e = max(largest_e, abs(e_[i]));
    negligible_ =
        V::all(kEpsilon) * max(mul_add(V::all(0.5), largest_d, largest_e), V::all(kEpsilon));
  }

  // Leaves the eigenvalues on the diagonal, unsorted. `rotate(i, c, s)` must replace vectors i and
  // i + 1, x and y, by  c x - s y  and  s x + c y.
  template <class Rotate>
  void run(const Rotate& rotate) {
    Index first = 0;
    for (Index sweeps = 0; sweeps <= kMostSweepsPerValue * n_; ++sweeps) {
      while (first + 1 < n_ && !any(negligible_ < abs(e_[first]))) ++first;
      if (first + 1 >= n_) return;
      V shift;
      const Index last = find_blocks(first, shift);
      sweep(first, last, shift, rotate);
    }
    throw NoConvergence("the QR iteration did not converge");
  }

 private:
  static constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  static constexpr Index kMostSweepsPerValue = 30;

  // Marks each lane's first unreduced block and picks its shift. Returns the last index marked.
  Index find_blocks(Index first, V& shift) {
    V started = V::zero();
    V ended = V::zero();
    V last = V::zero();
    V top = V::zero();
    V next = V::zero();
    V between = V::all(1);
    for (Index i = first; i + 1 < n_; ++i) {
      const V joined = negligible_ < abs(e_[i]);
      const V begins = and_not(joined, started);
      top = select(begins, d_[i], top);
      next = select(begins, d_[i + 1], next);
      between = select(begins, e_[i], between);
      ended = ended | and_not(started, joined);
      started = started | joined;
      active_[i] = and_not(joined, ended);
      last = select(active_[i], V::all(static_cast<T>(i)), last);
    }
    const V half_gap = (next - top) * V::all(0.5);
    const V square = between * between;
    shift =
        top - square / (half_gap + times_sign(sqrt(mul_add(half_gap, half_gap, square)), half_gap));
    return static_cast<Index>(last.largest());
  }

  template <class Rotate>
  void sweep(Index first, Index last, V shift, const Rotate& rotate) {
    const V one = V::all(1);
    const V least_square = V::all(std::numeric_limits<T>::min() / kEpsilon);
    V chasing = V::zero();
    V sine = one;
    V cosine = one;
    V carried = one;
    for (Index i = last; i >= first; --i) {
      const V active = active_[i];
      const V bulge = active & (select(chasing, sine, one) * e_[i]);
      const V rest = select(chasing, cosine, one) * e_[i];
      const V pivot = select(chasing, carried, d_[i + 1] - shift);
      const V square = mul_add(pivot, pivot, bulge * bulge);
      const V turns = active & (least_square < square);
      const V length = sqrt(square);
      sine = turns & (bulge / length);
      cosine = select(turns, pivot / length, one);
      e_[i + 1] = select(chasing & active, length, e_[i + 1]);

      const V mixed = mul_add(d_[i] - d_[i + 1], sine, (cosine + cosine) * rest);
      const V moved = sine * mixed;
      carried = cosine * mixed - rest;
      d_[i + 1] = d_[i + 1] + moved;
      d_[i] = d_[i] - moved;
      e_[i] = select(active, carried, e_[i]);
      chasing = active;
      rotate(i, cosine, sine);
    }
  }

  V* d_;
  V* e_;
  V* active_;
  Index n_;
  V negligible_;
};

// (x, y) = (c x - s y, s x + c y), for vectors that hold one matrix in each lane.
template <class V>
SEMIAXIS_INLINE void rotate_lanes(V* x, V* y, V cosine, V sine, Index size) {
  for (Index k = 0; k < size; ++k) {
    const V old_x = x[k];
    const V old_y = y[k];
    x[k] = cosine * old_x - sine * old_y;
    y[k] = mul_add(sine, old_x, cosine * old_y);
  }
}

template <class V>
void set_identity_lanes(Rows<V> matrix) {
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index j = 0; j < matrix.cols; ++j) matrix[i][j] = V::all(i == j ? 1 : 0);
  }
}

}  // namespace semiaxis
