// Prints the most float64 multiply-adds a second that this instruction set gives on so many
// threads.
#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>
#include <string>

#include "kernels/tuning.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

constexpr Index kChains = tuning::kTileRows * tuning::kTileVectors;
constexpr Index kSteps = 1000000;
constexpr int kRounds = 200;

SEMIAXIS_FLATTEN double multiply_and_add(double seed) {
  std::array<Vec<double>, kChains> sums;
  unrolled<kChains>([&](auto i) { sums[i] = Vec<double>::all(seed + static_cast<double>(i)); });
  const auto factor = Vec<double>::all(1 / (seed + 3));
  for (Index step = 0; step < kSteps; ++step) {
    unrolled<kChains>([&](auto i) { sums[i] = mul_add(sums[i], factor, factor); });
  }
  double total = 0;
  unrolled<kChains>([&](auto i) { total += sums[i].sum(); });
  return total;
}

double peak_rate(int threads) {
  const ExecutionScope scope(threads, nullptr);
  std::chrono::duration<double> least{1e9};
  for (int round = 0; round < kRounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    parallel_for(threads, threads, [](Index task, int /*seat*/) {
      [[maybe_unused]] const volatile double used = multiply_and_add(static_cast<double>(task));
    });
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  return work_of(threads, kSteps, kChains, kLanes<double>) / least.count();
}

}  // namespace
}  // namespace semiaxis

// NOLINTNEXTLINE(bugprone-exception-escape, misc-const-correctness)
int main(int count, char** arguments) {
  std::cout << semiaxis::peak_rate(count > 1 ? std::stoi(arguments[1]) : 1) << '\n';
}
