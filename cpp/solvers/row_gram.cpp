#include "solvers/row_gram.hpp"

#include "solvers/sweep.hpp"

namespace semiaxis {

template <class T>
void row_gram(const Operand<T>& operand, Rows<double> gram) {
  const Index samples = operand.view.rows;
  const Index features = operand.view.cols;
  Buffer<double> squared_dither(samples);
  for (Index i = 0; i < samples; ++i) squared_dither[i] = dither(i, features) * dither(i, features);
  const SampleWeights weights{Rows<double>{squared_dither.data(), samples, 1, 1}.view()};

  clear_gram(gram);
  sweep(operand.transposed(), &weights, gram, nullptr);
  finish_gram(gram, features);
}

template void row_gram(const Operand<float>&, Rows<double>);
template void row_gram(const Operand<double>&, Rows<double>);

}  // namespace semiaxis
