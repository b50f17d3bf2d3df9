#pragma once

#include <array>
#include <cmath>
#include <semiaxis/semiaxis.hpp>
#include <stdexcept>

struct Plane {
  std::array<double, 3> centre;
  std::array<double, 3> normal;
  double thickness;  // The standard deviation of the points along the normal.
};

// The plane that is nearest to the points in the least-squares sense.
inline Plane fit_plane(semiaxis::MatrixView<double> points) {
  if (points.cols != 3) throw std::invalid_argument("a point has three coordinates");
  const auto pca = semiaxis::principal_components(points, 3);
  return {{pca.mean[0], pca.mean[1], pca.mean[2]},
          {pca.directions(2, 0), pca.directions(2, 1), pca.directions(2, 2)},
          std::sqrt(pca.variances[2])};
}
