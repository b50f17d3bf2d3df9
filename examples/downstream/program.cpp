// Reads points, three numbers each, and prints the normal of the plane nearest to them.
#include <exception>
#include <iostream>
#include <iterator>
#include <vector>

#include "plane.hpp"

int main() {
  try {
    const std::vector<double> numbers(std::istream_iterator<double>(std::cin), {});
    if (!std::cin.eof() || numbers.size() % 3 != 0) {
      throw std::invalid_argument("expected three numbers for each point");
    }
    const auto count = static_cast<std::ptrdiff_t>(numbers.size() / 3);
    const Plane plane = fit_plane(semiaxis::row_major(numbers.data(), count, 3));
    std::cout << plane.normal[0] << ' ' << plane.normal[1] << ' ' << plane.normal[2] << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
