#include "analysis/walk.hpp"

#include <algorithm>
#include <utility>

#include "kernels/vector_ops.hpp"
#include "runtime/buffer.hpp"
#include "runtime/parallel.hpp"

namespace semiaxis {
namespace {

constexpr Index kStepsBetweenChecks = 8;

class Walk final : public Operator {
 public:
  Walk(std::unique_ptr<Operator> links, WalkTerms terms)
      : Operator(links->size()),
        links_(std::move(links)),
        terms_(std::move(terms)),
        sent_(size()) {}

  void apply(Rows<double> vectors, Rows<double> images) override {
    for_each_group(vectors, images, 1, [&](Rows<double> in, Rows<double> out) {
      for_each_vector<double>({0, size()}, [&](auto at) {
        at.store(sent_.data(), at.load(in.data) * at.load(terms_.shares.data()));
      });
      links_->apply({sent_.data(), 1, size(), size()}, out);
      if (terms_.stay != 0) add_multiple(terms_.stay, in.data, out.data, size());
      if (terms_.jumps.empty()) return;
      add_multiple(dot(terms_.jumps.data(), in.data, size()), terms_.targets.data(), out.data,
                   size());
    });
  }

 private:
  std::unique_ptr<Operator> links_;
  WalkTerms terms_;
  Buffer<double> sent_;
};

}  // namespace

std::unique_ptr<Operator> walk_operator(std::unique_ptr<Operator> links, WalkTerms terms) {
  return std::make_unique<Walk>(std::move(links), std::move(terms));
}

void advance(Operator& step, Index steps, Rows<double> path) {
  Buffer<double> spare(path.cols);
  for (Index done = 0; done < steps; ++done) {
    if (done % kStepsBetweenChecks == 0) check_interrupt();
    const Index from = path.rows > 1 ? done : 0;
    step.apply(path.slice({from, 1}), {spare.data(), 1, path.cols, path.cols});
    std::copy_n(spare.data(), path.cols, path[path.rows > 1 ? done + 1 : 0]);
  }
}

}  // namespace semiaxis
