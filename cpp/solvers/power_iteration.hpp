// Power iteration on any square operator: x <- A x / |A x|, with the eigenvalue x'A x.
#pragma once

#include <vector>

#include "solvers/operator.hpp"

namespace semiaxis {

struct PowerOptions {
  double tolerance = 0;
  Index most_iterations = 0;
  bool keep_history = false;
};

struct PowerResult {
  double eigenvalue = 0;
  double residual = 0;  // |A x - eigenvalue x| / |A x|
  Index iterations = 0;
  bool converged = false;
  std::vector<double> history;  // For each iterate: its eigenvalue, its residual, its entries.
};

// `vector` holds a non-zero start, and receives the iterate that converged or else the one with
// the least residual. The eigenvalue is NaN if a product was not finite.
PowerResult power_iteration(Operator& matrix, double* vector, const PowerOptions& options);

}  // namespace semiaxis
