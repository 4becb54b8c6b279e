// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the parts of a function that docs/numerics.md calls a softmax:
//
//   m = reduce_max(s)              or the max of that and something else
//   E = exp(s - m)                 Exponentials
//   S = reduce_sum(E)              an online sum
//   P = E / (S + sinks)            Quotient
//   y = dot(round(P * c), v)       SweptOperand, which may also come of E
//
// Views and conversions may stand between any two. The search looks only at
// ops, so it takes no time to speak of. Which elements really meet is checked
// when they are evaluated.

#ifndef PUMICE_LIB_VERIFY_REFERENCE_SOFTMAXFORMS_H
#define PUMICE_LIB_VERIFY_REFERENCE_SOFTMAXFORMS_H

#include "Trace.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "pumice/Verify/Reference/Interval.h"
#include "llvm/ADT/MapVector.h"

namespace pumice::reference {

/// What an `exp`, a quotient of exponentials or a `softmax` normalises. The
/// traces start at its result.
struct Probabilities {
  Trace scores;
  /// Leads to the number of an element's row.
  Trace row;
  int64_t numRows = 0, rowLength = 0;
  /// The `exp` of a written-out softmax.
  mlir::Operation *exp = nullptr;
  /// Spelled out, it rounds to fewer than 32 bits on the way.
  bool rounds = false;
};

/// `exp(scores - shift)`.
struct Exponentials {
  Trace shift;
};

/// `factor * terms / (sum + extras)`.
struct Quotient {
  Interval factor = {1, 1};
  Trace terms, sum;
  llvm::SmallVector<Trace, 1> extras;
};

/// An operand of a contraction that is `factor` times some probabilities.
struct SweptOperand {
  Trace trace;
  Interval factor = {1, 1};
};

/// How the rows of a softmax lie in an operand of a contraction.
enum class Coverage : uint8_t {
  /// A sum takes from several rows, so there is no sweep.
  Across,
  /// Each sum takes a part of one row.
  Partial,
  /// Each sum takes one row, but for its sink.
  Whole,
};

class SoftmaxForms {
public:
  explicit SoftmaxForms(mlir::func::FuncOp function);

  // Each of these gives null for anything else.
  const Probabilities *getProbabilities(mlir::Operation *op) const;
  const Exponentials *getExponentials(mlir::Operation *op) const;
  const Quotient *getQuotient(mlir::Operation *op) const;
  /// Leads from the input of a sum to the exponentials that it adds up.
  const Trace *getSummands(mlir::Operation *op) const;
  const SweptOperand *getSwept(mlir::OpOperand &operand) const;

  /// The operand by which `op` shifts a softmax's scores, if that comes from a
  /// reduction.
  std::optional<unsigned> getSkippableShift(mlir::Operation *op) const;
  /// The one value that all elements of `value` have.
  std::optional<Interval> getConstant(mlir::Value value) const;
  /// Whether `value` is made of reductions and constants alone.
  bool isStatistic(mlir::Value value) const {
    return statistics.contains(value);
  }
  /// The operand that `op` gives as its result, as in `x + 0` or `max(x, x)`.
  std::optional<unsigned> getUnchangedOperand(mlir::Operation *op) const;
  /// Goes through views, conversions and ops that a compiler may fold away.
  Trace throughIdentities(Trace trace) const;
  /// Also through positive constant factors, which it multiplies into `factor`.
  Trace throughFactors(Trace trace, Interval &factor) const;

  // These look at every element of an operand, once.
  Coverage getCoverage(mlir::OpOperand &operand) const;
  /// Whether a contraction takes whole rows that come of `exp`.
  bool isContractedWhole(mlir::Operation *exp) const;
  /// Whether nothing but a sweep reads the result of `op`.
  bool isOnlySwept(mlir::Operation *op) const;

private:
  void noteConstantOrStatistic(mlir::Operation *op);
  std::optional<Interval> getPositiveConstant(mlir::Value value) const;
  void matchExponentials(mlir::Operation *op);
  bool matchDivisor(const Trace &divisor, Quotient &quotient,
                    unsigned depth) const;
  void matchQuotient(mlir::Operation *op);
  void matchSwept(mlir::OpOperand &operand);
  void findShifts();

  llvm::DenseMap<mlir::Value, Interval> constants;
  llvm::DenseSet<mlir::Value> statistics;
  llvm::DenseMap<mlir::Operation *, Probabilities> probabilities;
  llvm::DenseMap<mlir::Operation *, Exponentials> exponentials;
  llvm::DenseMap<mlir::Operation *, Quotient> quotients;
  llvm::DenseMap<mlir::Operation *, Trace> summands;
  llvm::DenseMap<mlir::Operation *, unsigned> shifts;
  llvm::MapVector<mlir::OpOperand *, SweptOperand> swept;
  mutable llvm::DenseMap<mlir::OpOperand *, Coverage> coverages;
};

/// The axis of a dot's operand, or the channels of a convolution's.
int64_t getContractedAxis(mlir::OpOperand &operand);

} // namespace pumice::reference

#endif // PUMICE_LIB_VERIFY_REFERENCE_SOFTMAXFORMS_H
