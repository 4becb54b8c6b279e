// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Composes the views between two values, so that a pattern is recognised by
// which elements meet and not by how that is spelled.

#ifndef PUMICE_LIB_VERIFY_REFERENCE_TRACE_H
#define PUMICE_LIB_VERIFY_REFERENCE_TRACE_H

#include "mlir/IR/Operation.h"

namespace pumice::reference {

/// For each element of the value that it starts at, the element of an earlier
/// value that it comes from. Elements are numbered in row-major order.
class Trace {
public:
  Trace() = default;
  explicit Trace(mlir::Value start) : source(start) {}

  mlir::Value getSource() const { return source; }
  /// Null for an argument.
  mlir::Operation *getOp() const { return source.getDefiningOp(); }
  int64_t locate(int64_t element) const;

  /// Whether an op on the way may round to fewer than 32 bits.
  bool rounds() const { return mayRound; }
  /// Whether anything else reads a value on the way, or the source.
  bool isShared() const { return hasOtherUses || !source.hasOneUse(); }

  /// One op further, which is a view, an elementwise op or a concat. The
  /// elements of a concat's other operands are located wrongly.
  Trace through(unsigned operand) const;
  Trace throughViews() const;
  /// Also through conversions between floats, to 16 bits or more.
  Trace throughConverts() const;
  /// Further by `rest`, which starts at this trace's source.
  Trace then(const Trace &rest) const;
  /// To the number of each element's line along `axis` of the source.
  Trace toLines(int64_t axis) const;

private:
  struct Stage {
    llvm::SmallVector<int64_t, 4> lengths, strides;
    int64_t offset = 0;
  };

  void step(unsigned operand);
  void addStage(llvm::ArrayRef<int64_t> strides, int64_t offset);

  mlir::Value source;
  std::vector<Stage> stages;
  bool mayRound = false, hasOtherUses = false;
};

} // namespace pumice::reference

#endif // PUMICE_LIB_VERIFY_REFERENCE_TRACE_H
