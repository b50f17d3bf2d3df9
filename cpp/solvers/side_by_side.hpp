// Vectors as the columns of a narrow matrix, for kernels that want one entry of each together.
#pragma once

#include "kernels/pack.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {

template <class T>
class SideBySide {
 public:
  // Uninitialized, with no gaps between the rows.
  Rows<T> shaped(Index length, Index width) {
    columns_ = {storage_.reserve(length * width), length, width, width};
    return columns_;
  }

  // Columns beyond the vectors are zero.
  Rows<T> load(Rows<double> vectors, Index width) {
    shaped(vectors.cols, width);
    for_each_span([&](Range span) {
      if (width > vectors.rows) fill(flattened(columns_.slice(span)), T{0});
      copy_matrix(vectors.block({0, vectors.rows}, span).view().transposed(),
                  columns_.block(span, {0, vectors.rows}));
    });
    return columns_;
  }

  void store(Rows<double> vectors) const {
    for_each_span([&](Range span) {
      copy_matrix(columns_.block(span, {0, vectors.rows}).view().transposed(),
                  vectors.block({0, vectors.rows}, span));
    });
  }

 private:
  template <class Body>
  void for_each_span(const Body& body) const {
    const Index spans = ceil_div(columns_.rows, tuning::kBasisColumns);
    const double work = work_of(columns_.rows, columns_.cols, tuning::kReadCost / 2);
    parallel_for(spans, threads_for(spans, work), [&](Index task, int /*seat*/) {
      body(piece(columns_.rows, tuning::kBasisColumns, task));
    });
  }

  Buffer<T> storage_;
  Rows<T> columns_;
};

}  // namespace semiaxis
