// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What scheduling needs to know about a fused kernel, whatever the config. It
// is worked out once, so that a schedule is cheap enough to build for each of
// thousands of candidate configs.

#ifndef PUMICE_SCHEDULE_GRAPH_H
#define PUMICE_SCHEDULE_GRAPH_H

#include "pumice/Dialect/Rock/IR/Rock.h"

namespace pumice {

/// How a tensor lies in memory.
struct Access {
  /// The dimension along which elements are neighbours, if any, and how many
  /// are; or what that is a multiple of, if it is dynamic.
  VariableSet contiguous = 0;
  int64_t run = 1;
  unsigned elementBits = 32;
  /// The dimensions that its masks depend on.
  VariableSet masked = 0;
  int64_t numLoads = 0;
  /// Pairs of a stride and its dimension, the least first.
  SmallVector<std::pair<int64_t, unsigned>> strides = {};

  /// Of a load, a gather or a store.
  static Access get(Operation *op);
  /// Of the largest load that `value` is computed from.
  static Access getLargest(Value value);

  VariableSet getDims() const;
};

/// A `rock.contract` or `rock.attention`.
struct Contraction {
  Operation *op;
  VariableSet lhs, rhs, result;
  std::array<Access, 2> sources = {};
  /// For each operand: the last contraction that it is computed from, element
  /// by element, as an index into the graph's.
  std::array<std::optional<unsigned>, 2> producers = {};
  /// Whether it is a producer itself.
  bool hasConsumer = false;
  /// Whether both operands are ScaledOperands.
  bool isScaled = false;

  VariableSet getContracted() const { return lhs & ~result; }
  VariableSet getBatch() const { return lhs & rhs & result; }
  std::optional<unsigned> getProducer() const {
    return producers[0] ? producers[0] : producers[1];
  }
};

/// Dimensions that all tensors treat alike, so that they can be tiled as one.
struct DimGroup {
  /// From the greatest stride in memory to the least.
  SmallVector<unsigned, 4> dims;
  VariableSet set = 0;
  /// Typical, and at most. They differ only if it is dynamic.
  int64_t extent = 1, maxExtent = 1;
};

/// How a loop accumulates a reduction.
enum class ReducerKind : uint8_t {
  /// By the combiner of a `rock.reduce`.
  Combine,
  /// In the accumulator of a dot.
  Contraction,
  /// A maximum, and a sum and a dot that are relative to it.
  Attention,
  /// A maximum, and a sum of exponentials that is relative to it.
  ExpSum,
  /// A count, a mean, and the squared deviations from it.
  Moments,
};

/// A sum of `scale * f(element - shift)`, whose shift comes of another
/// reduction along the same row. A reducer of this kind needs the shift only
/// when it finishes, so the two can share one sweep.
struct Fold {
  ReducerKind kind;
  Value element, shift;
  double scale = 1;

  static std::optional<Fold> find(rock::ReduceOp op);
};

/// The unit that a schedule places: a store, a reduction, or a value that
/// several of those need, with the elementwise ops that only it needs.
struct Step {
  enum class Kind : uint8_t { Store, Reduction, Value };

  Kind kind;
  Operation *op;
  /// What it stores or gives.
  Value value;
  VariableSet dims = 0;
  /// Indices of the steps that it needs, which are all greater than its own.
  SmallVector<unsigned, 3> inputs = {};
  /// Roughly how many instructions an element takes, for each shape of tensor.
  SmallVector<std::pair<VariableSet, int64_t>, 2> arithmetic = {};
  SmallVector<Access, 0> loads = {};
  /// Its dimensions along which the reductions that it needs vary too. Going
  /// along one of them twice would repeat a reduction.
  VariableSet costlyDims = 0;
  bool followsContraction = false;

  // Of a reduction.
  VariableSet reduced = 0;
  std::optional<unsigned> contraction = std::nullopt;
  std::optional<Fold> fold = std::nullopt;
  /// The steps of the fold's element and shift.
  std::array<unsigned, 2> foldInputs = {};
};

/// How the stores follow from values of which each workgroup has only a part,
/// such that workgroups can add to the outputs atomically.
struct Accumulation {
  /// Those values, and all that is linear in them.
  DenseSet<Value> partial;
  /// Terms that are added on the way. Only one workgroup may add them.
  DenseSet<OpOperand *> addends;
  /// What workgroups then share.
  VariableSet dims = 0;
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
/// always one graph; otherwise each gets a share of the grid.
struct Graph {
  Lengths lengths;
  /// Their nominal values, which estimates go by.
  SmallVector<int64_t> extents;
  VariableSet dynamicDims = 0;
  SmallVector<Operation *> ops;
  SmallVector<rock::StoreOp> stores;
  SmallVector<Contraction, 2> contractions;
  /// Users before what they need.
  SmallVector<Step, 0> steps;

  /// The contraction that a config's tile and a tuning key speak of: of those
  /// that no other needs, the one with the most results.
  std::optional<unsigned> leading;

  /// The dimensions of the stores and of the leading contraction's result.
  /// Without a contraction, all. Of those, `m` belong to just one of its
  /// operands, the one with a producer, and `n` to just the other.
  VariableSet parallel = 0, m = 0, n = 0;
  /// Those that workgroups can share out without repeating much work.
  VariableSet gridDims = 0;

  /// Outermost first.
  SmallVector<DimGroup> groups;
  /// The dimensions of each tensor, each set once.
  SmallVector<VariableSet> shapes;

  /// How the largest result lies in memory.
  Access output;
  /// Whether some rows of attention see fewer keys than others.
  bool hasUnequalRows = false;
  /// Whether a contraction's result could be needed by several sweeps.
  bool hasSweeps = false;
  /// Of the leading contraction's left operand, outermost first.
  SmallVector<Window, 3> windows;

  /// Present if workgroups may share the last sums, or else the contracted
  /// dimensions of the leading contraction.
  std::optional<Accumulation> splitSums, splitK;
  /// Its share of the kernel's workspace, in bytes; 0 if there may be none.
  int64_t workspaceLimit = 0;
  /// What the kernel's buffers typically span.
  double bufferBytes = 0;
  /// Whether the leading contraction can take what its producer gives in steps.
  bool allowsSteps = false;

  /// Reports a function that is not a fused `rock` kernel.
  static FailureOr<SmallVector<Graph, 1>> find(func::FuncOp kernel);

  const Contraction *getLeading() const {
    return leading ? &contractions[*leading] : nullptr;
  }
  /// That of the leading contraction. With one, the graph is a chain.
  const Contraction *getProducer() const;
  rock::StoreOp getWidestStore() const;
  int64_t getExtent(VariableSet dims) const;
  Length getLength(VariableSet dims) const;
  DimGroup getGroup(ArrayRef<unsigned> dims) const;
  /// The innermost windows that are small enough to be staged as a patch.
  ArrayRef<Window> getPatchWindows() const;

  /// False for a batch of tiny matrix-vector products, such as a depthwise
  /// convolution. That reuses almost nothing, and its tiles must span the batch
  /// to read memory in order.
  bool suitsMatrixUnit() const;
};

/// The distance in memory between neighbours along `dim`, in the load with the
/// most dimensions behind `value`; 0 if none moves along it.
int64_t getLoadStride(Value value, unsigned dim);

/// How many contracted elements share a scale in a scaled matrix instruction.
inline constexpr int64_t kScaleRun = 32;

/// An operand that is fp4 values times a power of two for each run along `k`.
struct ScaledOperand {
  Value values, scale;
};
std::optional<ScaledOperand> matchScaledOperand(Value operand, VariableSet k);

} // namespace pumice

#endif // PUMICE_SCHEDULE_GRAPH_H
