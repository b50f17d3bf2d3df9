#pragma once

#include <source_location>
#include <string>

#include "runtime/index.hpp"

namespace semiaxis::tests {

void test_public_functions();
void test_kernels();

// Names the input in the report of each failure that follows.
void set_case(const std::string& name, Index rows, Index cols);

template <class T>
void describe_case(const std::string& name, Index rows, Index cols) {
  set_case(name + (sizeof(T) == sizeof(float) ? ", float" : ", double"), rows, cols);
}

void check(bool holds, std::source_location where = std::source_location::current());

}  // namespace semiaxis::tests
