// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What tiling needs to know about a `rock` kernel, whatever the config.

#ifndef PUMICE_TILING_PROBLEM_H
#define PUMICE_TILING_PROBLEM_H

#include "pumice/Dialect/Rock/IR/Rock.h"
#include "pumice/Tiling/Machine.h"

namespace pumice {

/// How an operand lies in memory, by its largest load.
struct OperandSource {
  /// The dimension along which elements are neighbours, if any, and how many
  /// are.
  VariableSet contiguous = 0;
  int64_t run = 1;
  unsigned elementBits = 32;
  /// The dimensions that its masks depend on.
  VariableSet masked = 0;
  int64_t numLoads = 0;
  /// Pairs of a stride and its dimension, the least first.
  SmallVector<std::pair<int64_t, unsigned>> strides = {};

  static OperandSource get(Value operand, ArrayRef<int64_t> extents);
  static OperandSource get(const IndexMap &map, unsigned elementBits,
                           ArrayRef<int64_t> extents);
};

/// A `rock.contract` or `rock.attention`.
struct Contraction {
  Operation *op;
  VariableSet lhs, rhs, result;

  /// Whether both operands are ScaledOperands.
  bool isScaled = false;
  std::array<OperandSource, 2> sources;

  explicit Contraction(Operation *op);
  VariableSet getContracted() const { return lhs & ~result; }
  VariableSet getBatch() const { return lhs & rhs & result; }
};

/// Dimensions that all tensors treat alike, so that they can be tiled as one.
struct DimGroup {
  /// From the greatest stride in memory to the least.
  SmallVector<unsigned, 4> dims;
  VariableSet set = 0;
  int64_t extent = 1;
};

/// How the stores follow from values of which each workgroup has only a part.
struct LinearChain {
  /// Those values, and all that is linear in them.
  DenseSet<Value> partial;
  /// Terms that are added on the way. Only one workgroup may add them.
  DenseSet<OpOperand *> addends;
};

/// Two dimensions that an operand depends on only through
/// `stride * output + dilation * tap`, as a convolution's image does.
struct Window {
  unsigned output, tap;
  /// One of the two is 1.
  int64_t stride, dilation;
  /// The value of that sum at which the image begins.
  int64_t padding;
  /// Whether the image's neighbours along it are neighbours in memory.
  bool isContiguous;
};

/// Ops that are connected, and so share their dimensions. A kernel is nearly
/// always one problem; otherwise each gets a share of the grid.
struct Problem {
  SmallVector<int64_t> extents;
  SmallVector<Operation *> ops;
  SmallVector<rock::StoreOp> stores;
  SmallVector<Contraction> contractions;

  /// The last contraction, and one that feeds it. Either may be null.
  const Contraction *getMain() const;
  const Contraction *getInner() const;

  /// The dimensions that no contraction sums over. Of those, `m` belong to just
  /// one operand of the main contraction, the one that the inner one feeds, and
  /// `n` to just the other.
  VariableSet parallel = 0, m = 0, n = 0;

  /// Outermost first.
  SmallVector<DimGroup> groups;

  /// Roughly how many instructions an element takes, for each shape of tensor.
  SmallVector<std::pair<VariableSet, int64_t>> arithmetic;

  /// How the largest result lies in memory.
  OperandSource output;

  /// Whether some rows of attention see fewer keys than others.
  bool hasUnequalRows = false;

  /// Of the main contraction's left operand, outermost first.
  SmallVector<Window, 3> windows;

  /// What is left of `parallel` after each step of a chain of reductions. It
  /// starts with `parallel` itself.
  SmallVector<VariableSet> levels;

  /// Present if workgroups may share the last reduction, or the depth of the
  /// main contraction, by adding to the outputs atomically.
  std::optional<LinearChain> sharedReduction, sharedDepth;

  int64_t getExtent(VariableSet dims) const;

  /// False for a batch of tiny matrix-vector products, such as a depthwise
  /// convolution. That reuses almost nothing, and its tiles must span the batch
  /// to read memory in order.
  bool suitsMatrixUnit() const;

  /// The distance in memory between neighbours along `dim`, in the load with
  /// the most dimensions behind `value`; 0 if none moves along it.
  static int64_t getLoadStride(Value value, unsigned dim);

  /// Reports a function that is not a well-formed `rock` kernel.
  static FailureOr<SmallVector<Problem, 1>> find(func::FuncOp kernel);

  std::optional<unsigned> innerIndex;
};

SmallVector<Window, 3> findWindows(const Problem &problem);

/// How many elements of the depth share a scale in a scaled matrix instruction.
inline constexpr int64_t kScaleRun = 32;

/// An operand that is fp4 values times a power of two for each run of `depth`.
struct ScaledOperand {
  Value values, scale;
};
std::optional<ScaledOperand> matchScaledOperand(Value operand,
                                                VariableSet depth);

/// The ops that `value` depends on, in order, short of those whose results
/// `isKnown` accepts. The search does not go on past a contraction.
SmallVector<Operation *> getOldSlice(Value value,
                                     function_ref<bool(Value)> isKnown = {});

} // namespace pumice

#endif // PUMICE_TILING_PROBLEM_H
