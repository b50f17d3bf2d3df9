// One step of divide and conquer: the eigenvalues of a block from those of its two halves.
//
// The block is  diag(T1, T2) + rho u u',  where u joins the last row of T1 to the first of T2. In
// the halves' eigenvectors that is a diagonal plus a rank-one matrix. An eigenpair lives in a slot,
// one of the block's indices. Those that the rank-one part hardly moves are deflated: they keep
// their vectors. The others are mixed, and the results fill the block's first slots.
#pragma once

#include <utility>
#include <vector>

#include "dense/secular.hpp"

namespace semiaxis {

// For each slot of the whole matrix. A merge needs only the two end entries of each eigenvector.
struct Slots {
  std::vector<double> values;
  std::vector<double> first_entries;
  std::vector<double> last_entries;
  std::vector<Index> ascending;  // Each block's slots, by value.
};

// The record from which the eigenvectors can be made later. Slots count from the block's start.
struct Merge {
  // Vectors x and y of two slots become  c x - s y  and  s x + c y.
  struct Rotation {
    Index x;
    Index y;
    double cosine;
    double sine;
  };

  Range block;
  Index split = 0;  // The size of the first half.

  std::vector<Rotation> rotations;  // Applied first.
  std::vector<Index> mixed;         // The slot of each pole of `secular`.
  Index first_half_only = 0;        // So many poles come first whose vectors lie in that half,
  Index second_half_only = 0;       // and so many last.
  std::vector<std::pair<Index, Index>> moves;  // Deflated vectors that make room: from, to.
  SecularProblem secular;
};

struct MergeNeeds {
  double epsilon;    // Of the result.
  bool end_entries;  // For a later merge.
  bool vectors;
};

// `merge.block` and `merge.split` are given. `coupling` is the entry that joins the halves.
void merge_halves(Merge& merge, double coupling, Slots& slots, const MergeNeeds& needs);

}  // namespace semiaxis
