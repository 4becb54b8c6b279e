// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What each `?` of a function stands for.
//
// Lengths that an op makes equal share one size, and those that follow from
// others are derived. The launch gives the rest, and each dynamic stride of an
// argument or a result. What cannot be shown to hold becomes a condition on the
// launch.

#ifndef PUMICE_DIALECT_MIGRAPHX_ANALYSIS_SIZES_H
#define PUMICE_DIALECT_MIGRAPHX_ANALYSIS_SIZES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "pumice/Algebra/Size.h"
#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Support/MLIR.h"

namespace pumice::migraphx {

inline constexpr StringLiteral kSizeHintsAttr = "rock.size_hints";

struct Sizes {
  /// An argument or a result.
  struct Buffer {
    Lengths lengths, strides;
    /// What each stride would be with no gap inside its axis.
    Lengths packed;

    /// Whether every element of its span is sure to be used exactly once.
    bool isPacked() const;
  };
  /// `value` must be within `allowed`.
  struct Condition {
    IndexExpr value;
    IndexRange allowed;
    std::string reason;
    /// Whether other values are valid, but unsupported.
    bool isLimit = false;

    bool holdsTypically() const;
  };

  /// For a function that verifies, and has only `!migraphx.shaped` values.
  /// Reports lengths that no sizes could reconcile, and faulty hints.
  /// `typical`, unless empty, has values for the first given sizes in place of
  /// those of their hints.
  static FailureOr<Sizes> infer(func::FuncOp function,
                                ArrayRef<int64_t> typical = {});

  Lengths getLengths(Value value) const;
  /// As the ops' own methods, with lengths for their `?`.
  Lengths getAlignedLengths(Operation *broadcast) const;
  SmallVector<IndexExpr> getOffsets(SliceOp op) const;
  /// Of a convolution: before and after each spatial axis.
  SmallVector<std::array<IndexExpr, 2>, 0>
  getPadding(Operation *conv, const ConvGeometry &geometry) const;

  /// The lengths, and then the strides.
  SmallVector<SizeRef> given;
  size_t numLengths = 0;
  /// The arguments, and then the results.
  SmallVector<Buffer, 0> buffers;
  SmallVector<Condition, 0> conditions;
  /// Of the values whose types have a `?` among their lengths.
  DenseMap<Value, Lengths> dynamicLengths;
};

/// A module with the static function that `function` is at these values of its
/// sizes, which must satisfy its conditions. Its arguments and results may have
/// lengths of 0, but no op takes one of those.
FailureOr<OwningOpRef<ModuleOp>> specialize(func::FuncOp function,
                                            ArrayRef<int64_t> values);

} // namespace pumice::migraphx

#endif // PUMICE_DIALECT_MIGRAPHX_ANALYSIS_SIZES_H
