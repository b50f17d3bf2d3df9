// Kaiser's varimax, by plane rotations. The best angle for a pair of factors has a closed form, so
// unlike a gradient method it also leaves a start that is a minimum.
#pragma once

#include "runtime/view.hpp"

namespace semiaxis {

// Rotates each pair of rows once. Their first `variables` entries are loadings, and the others only
// follow. Each angle is `stretch` times the best one. Returns whether any was above `least_angle`.
bool varimax_sweep(Rows<double> factors, Index variables, double stretch, double least_angle);

}  // namespace semiaxis
