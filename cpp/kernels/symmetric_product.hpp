// The inner step of tridiagonalization: one pass over a triangle that applies the waiting rank-2
// updates and multiplies by the next reflector. Each entry is read once and serves both its places.
#pragma once

#include "kernels/tuning.hpp"
#include "runtime/view.hpp"

namespace semiaxis {

// The triangle includes the whole of each diagonal square of kLanes<T> rows, and is padded with
// zeros to such squares. All vectors are zero from the end of the part in use to the end of its
// last square.
template <class T>
struct SymmetricPass {
  Rows<T> lower;
  const T* const* updates;  // A -= v w' + w v', for vectors v, w in turn.
  Index pairs;              // None, one, or kDelayedUpdates.
  const T* x;
};

// For `rows`, which start and end on tiles: applies the updates, and adds their share of A x to y.
// The tiles are visited from the last if `backwards`.
template <class T>
void update_and_multiply(const SymmetricPass<T>& pass, Range rows, bool backwards, T* y);

}  // namespace semiaxis
