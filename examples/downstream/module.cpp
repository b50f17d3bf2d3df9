#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <tuple>

#include "plane.hpp"

namespace py = pybind11;

PYBIND11_MODULE(planefit, module, py::mod_gil_not_used()) {
  module.def(
      "fit_plane",
      [](const py::array_t<double, py::array::c_style | py::array::forcecast>& points) {
        if (points.ndim() != 2) throw py::value_error("expected a point in each row");
        const auto view = semiaxis::row_major(points.data(), points.shape(0), points.shape(1));
        const py::gil_scoped_release released;
        const Plane plane = fit_plane(view);
        return std::tuple(plane.centre, plane.normal, plane.thickness);
      },
      "The centre, the normal and the thickness of the plane nearest to some points.");
}
