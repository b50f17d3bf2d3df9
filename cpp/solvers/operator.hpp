// All that an iterative solver knows of a square matrix.
#pragma once

#include "runtime/view.hpp"

namespace semiaxis {

class Operator {
 public:
  explicit Operator(Index size) : size_(size) {}
  virtual ~Operator() = default;
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;

  [[nodiscard]] Index size() const { return size_; }

  // Each row of `images` gets the product with that row of `vectors`.
  virtual void apply(Rows<double> vectors, Rows<double> images) = 0;

 private:
  Index size_;
};

// Calls `multiply(vectors, images)` on at most `most` rows of each at a time.
template <class Multiply>
void for_each_group(Rows<double> vectors, Rows<double> images, Index most,
                    const Multiply& multiply) {
  for (Index first = 0; first < vectors.rows; first += most) {
    const Range group = Range{0, vectors.rows}.part(first, most);
    multiply(vectors.slice(group), images.slice(group));
  }
}

}  // namespace semiaxis
