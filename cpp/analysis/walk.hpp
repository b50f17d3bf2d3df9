// One step of a random walk that may also stay or jump.
#pragma once

#include <memory>
#include <vector>

#include "solvers/operator.hpp"

namespace semiaxis {

struct WalkTerms {
  std::vector<double> shares;
  std::vector<double> jumps;
  std::vector<double> targets;
  double stay = 0;
};

// x -> links (shares * x) + stay x + (jumps . x) targets
std::unique_ptr<Operator> walk_operator(std::unique_ptr<Operator> links, WalkTerms terms);

// Applies `step` so many times to the first row of `path`. If there is a row for each result, they
// are kept. Otherwise there is one row, which gets the last.
void advance(Operator& step, Index steps, Rows<double> path);

}  // namespace semiaxis
