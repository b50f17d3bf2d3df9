#include "solvers/sparse_operators.hpp"

#include <utility>

#include "kernels/sparse_product.hpp"
#include "solvers/ordered_sum.hpp"
#include "solvers/side_by_side.hpp"

namespace semiaxis {
namespace {

int threads_of(const SparseBands& bands, Index width) {
  return threads_for(bands.count(), work_of(bands.matrix().entries(), width + tuning::kReadCost));
}

class SparseGram final : public FusedGram {
 public:
  SparseGram(SparseBands bands, OuterTerms terms)
      : FusedGram(std::move(terms), bands.count(), tuning::kSparseVectors),
        bands_(std::move(bands)) {}

 private:
  void multiply(Rows<double> vectors, Rows<double> images) override {
    const Index width = sparse_width(vectors.rows);
    const Rows<double> in = in_.load(vectors, width);
    const int threads = threads_of(bands_, width);
    scores_.resize(threads);
    sum_.run(bands_.count(), threads, out_.shaped(size(), width),
             [&](Index band, int seat, Rows<double> sums) {
               const Range rows = bands_.rows(band);
               const Rows<double> scores = scores_[seat].shaped(rows.size, width);
               fill(flattened(scores), 0.0);
               add_band_product(bands_, band, in, scores);
               adjust(band, rows, scores.block({0, rows.size}, {0, vectors.rows}));
               add_transposed_band_product(bands_, band, scores, sums);
             });
    out_.store(images);
  }

  SparseBands bands_;
  SideBySide<double> in_;
  SideBySide<double> out_;
  std::vector<SideBySide<double>> scores_;
  OrderedSum sum_;
};

// Either way the bands are of whole lines, which need no search.
class SparseSquare final : public Operator {
 public:
  explicit SparseSquare(const SparseView& matrix)
      : Operator(matrix.rows),
        by_rows_(matrix.lines_are_rows),
        bands_(by_rows_ ? SparseBands::for_rows(matrix)
                        : SparseBands::for_sums(matrix.transposed())) {}

  void apply(Rows<double> vectors, Rows<double> images) override {
    for_each_group(vectors, images, tuning::kSparseVectors, [&](Rows<double> in, Rows<double> out) {
      if (in.rows == 1) {  // It is its own column.
        multiply({in.data, size(), 1, 1}, {out.data, size(), 1, 1});
        return;
      }
      const Index width = sparse_width(in.rows);
      multiply(in_.load(in, width), out_.shaped(size(), width));
      out_.store(out);
    });
  }

 private:
  void multiply(Rows<double> in, Rows<double> out) {
    const int threads = threads_of(bands_, in.cols);
    if (by_rows_) {
      parallel_for(bands_.count(), threads, [&](Index band, int /*seat*/) {
        fill(flattened(out.slice(bands_.rows(band))), 0.0);
        add_band_product(bands_, band, in, out.slice(bands_.rows(band)));
      });
      return;
    }
    sum_.run(bands_.count(), threads, out, [&](Index band, int /*seat*/, Rows<double> sums) {
      add_transposed_band_product(bands_, band, in.slice(bands_.rows(band)), sums);
    });
  }

  bool by_rows_;
  SparseBands bands_;
  SideBySide<double> in_;
  SideBySide<double> out_;
  OrderedSum sum_;
};

}  // namespace

std::unique_ptr<Operator> gram_operator(const SparseView& matrix, OuterTerms terms) {
  return std::make_unique<SparseGram>(SparseBands::for_sums(matrix), std::move(terms));
}

std::unique_ptr<Operator> square_operator(const SparseView& matrix) {
  return std::make_unique<SparseSquare>(matrix);
}

}  // namespace semiaxis
