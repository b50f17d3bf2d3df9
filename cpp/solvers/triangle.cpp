#include "solvers/triangle.hpp"

#include "kernels/pack.hpp"
#include "kernels/vector_ops.hpp"
#include "runtime/matrix.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

// Bands of rows of a lower triangle, the longest first.
template <class Body>
void for_each_band(Index size, const Body& body) {
  const Index bands = ceil_div(size, tuning::kBandRows);
  parallel_for(
      bands, threads_for(bands, work_of(size, size, tuning::kReadCost)),
      [&](Index task, int /*seat*/) { body(piece(size, tuning::kBandRows, bands - 1 - task)); });
}

}  // namespace

void clear_lower(Rows<double> gram) {
  for_each_band(gram.rows, [&](Range band) { fill(gram.block(band, {0, band.end()}), 0.0); });
}

void complete_gram(Rows<double> gram, const double* sums, double count, double scale) {
  for_each_band(gram.rows, [&](Range band) {
    for (Index i = band.start; i < band.end(); ++i) {
      if (sums != nullptr) add_multiple(-sums[i] / count, sums, gram[i], i + 1);
      if (scale != 1) rescale(gram[i], scale, i + 1);
    }
    const Range before{0, band.start};
    copy_matrix(gram.block(band, before).view().transposed(), gram.block(before, band));
    mirror_lower(gram.block(band, band));
  });
}

}  // namespace semiaxis
