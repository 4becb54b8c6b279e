// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds softmaxes in a fused kernel. Views are gone by then, so this is algebra
// on a DAG: products, quotients and sums in any order, through any rounding
// that the numerical contract lets a softmax skip.

#ifndef PUMICE_FUSION_SOFTMAX_H
#define PUMICE_FUSION_SOFTMAX_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "pumice/Dialect/Rock/IR/Rock.h"

namespace pumice::fusion {

/// `exp(scores - shift)`, where the shift is at least each row's maximum.
struct Exponential {
  arith::SubFOp difference;
  rock::ReduceOp max;
  /// Null if it is that maximum.
  Value shift;

  static std::optional<Exponential> match(Value value);

  /// Over whole rows, even if they are the same all along a row.
  Value getScores() const;
  /// The dimensions along a row.
  VariableSet getKeys() const { return rock::getReducedDims(max); }
  /// Whether `op` sums its rows.
  bool isSummedBy(Operation *op) const;
};

/// `exponential * factor / divisor`, where the divisor is at least the sum of
/// the exponential's row. So it is at most `factor`.
struct Probability {
  Exponential exponential;
  double factor = 1;
  /// Null if there is none.
  Value divisor = {};
  bool dividesBySum = false;
  /// The op that divides, and what it divides.
  Value quotient = {}, dividend = {};

  /// Fails if the value, or one on the way to it, could pass `limit`.
  static std::optional<Probability> match(Value value, double limit);
};

/// Looks through broadcasts, and the roundings that a softmax may skip.
Value skipRoundings(Value value);

} // namespace pumice::fusion

#endif // PUMICE_FUSION_SOFTMAX_H
