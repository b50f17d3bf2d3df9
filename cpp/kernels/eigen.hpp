// The one place that includes Eigen.
#pragma once

#include <Eigen/Core>
