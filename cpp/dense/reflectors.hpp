// The back-transformation: multiplying eigenvectors by the Q of the tridiagonalization.
//
// A block of reflectors, with vectors V, is  I - V S V'  for a triangular S (Schreiber and Van
// Loan, 1989). A task takes one register tile's width of eigenvectors, one in each lane, through
// all the blocks, so its panel stays in the cache and threads never wait for each other.
#pragma once

#include <vector>

#include "dense/eigenvectors.hpp"

namespace semiaxis {

template <class T>
class Reflectors {
 public:
  // Copies what `tridiagonalize` left.
  Reflectors(Rows<T> lower, Index n, const T* taus);

  // Column j of `result` becomes Q times the j-th vector, with its largest entry positive.
  void apply(const Eigenvectors<T>& vectors, Rows<T> result) const;

  struct Block {
    Rows<T> vectors;  // In columns. Padded with zeros to whole register tiles.
    Rows<T> factor;
  };

 private:
  Index size_;
  Buffer<T> storage_;
  std::vector<Block> blocks_;  // In the order of application.
};

}  // namespace semiaxis
