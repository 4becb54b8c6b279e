// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Recognises the softmax in front of a dot, which makes it attention.

#ifndef PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_SOFTMAX_H
#define PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_SOFTMAX_H

#include "Views.h"

namespace pumice::migraphx {

struct Softmax {
  /// What is exponentiated, and the result; they have the same lengths.
  Value scores, probabilities;
  unsigned axis;
  /// The two reductions, where the softmax is written out. Each has one element
  /// for each row, in the rows' order.
  Value max, sum;
};

/// Follows `element` up through views and float conversions. If that ends at a
/// softmax, returns it, and moves `element` to its scores.
std::optional<Softmax> matchSoftmax(Element &element);

/// The softmax that feeds `operand` in the same way, if any.
std::optional<Softmax> matchSoftmax(Value operand);

} // namespace pumice::migraphx

#endif // PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_SOFTMAX_H
