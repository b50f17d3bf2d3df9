// Long vectors in rows, and the block operations that keep them orthonormal.
#pragma once

#include <vector>

#include "runtime/matrix.hpp"

namespace semiaxis {

class Basis {
 public:
  // Works in place, on vectors whose squares are in range.
  explicit Basis(Rows<double> vectors);

  // Copies the rows of `source` to those from `first` on.
  void load(Index first, const View& source);

  // Fills rows with fixed numbers that have no pattern. Each call draws new ones.
  void draw(Range rows);

  // result[i][c] = (row i of `lines`) . (row c of `others`)
  void dots(Range lines, Range others, Rows<double> result);

  // Removes from the rows `others` their components along the orthonormal rows `lines`.
  void project_out(Range lines, Range others);

  // Makes the rows `fresh` orthonormal to all before them, as Gram-Schmidt would. A dependent row
  // gets an arbitrary direction. Only rounding error may lie along the rows `distant`, which saves
  // a pass over them.
  //
  // If `factors` is not empty, it gets the old rows in terms of the new: its column c holds the
  // factors of rows 0 to fresh.end() - 1 in the old row c.
  void orthonormalize(Range fresh, Range distant = {}, Rows<double> factors = {});

  // Row c of `lines` becomes the sum of factors[i][c] times row i.
  void combine(Range lines, Rows<double> factors);

 private:
  template <class Body>
  void for_each_span(double work_per_column, const Body& body);

  void orthonormalize_group(Range group, Range distant, Rows<double> factors);

  // Subtracts the combinations `along` of the rows before `group`, and then solves with `triangle`.
  void reduce(Range group, const std::vector<Range>& earlier, Rows<double> along,
              Rows<double> triangle);

  Rows<double> vectors_;
  Index span_;  // Columns in a task.
  Buffer<double> partial_dots_;
  Index draws_ = 0;
};

}  // namespace semiaxis
