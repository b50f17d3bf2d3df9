// Threaded passes over the lower triangle of a Gram matrix, before and after a sweep.
#pragma once

#include "runtime/view.hpp"

namespace semiaxis {

void clear_lower(Rows<double> gram);

// Makes the full matrix  (gram - sums sums' / count) * scale.  `sums` may be null.
void complete_gram(Rows<double> gram, const double* sums = nullptr, double count = 1,
                   double scale = 1);

}  // namespace semiaxis
