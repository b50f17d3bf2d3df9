// Tests of the core that need no Python, so that they also run under an emulator.
#include <exception>
#include <iostream>

#include "semiaxis/semiaxis.hpp"
#include "tests/check.hpp"

namespace semiaxis::tests {
namespace {

std::string current_case;
int passed = 0;
int failed = 0;

}  // namespace

void set_case(const std::string& name, Index rows, Index cols) {
  current_case = name + ", " + std::to_string(rows) + " x " + std::to_string(cols);
}

void check(bool holds, std::source_location where) {
  ++(holds ? passed : failed);
  if (!holds) std::cerr << where.file_name() << ':' << where.line() << ": " << current_case << '\n';
}

}  // namespace semiaxis::tests

int main() {
  namespace tests = semiaxis::tests;
  try {
    tests::test_public_functions();
    tests::test_kernels();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    tests::check(false);
  }
  std::cout << semiaxis::instruction_set() << ": " << tests::passed << " passed, " << tests::failed
            << " failed\n";
  return tests::failed == 0 ? 0 : 1;
}
