// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the length of every axis of every value.
//
// Axes that must be equal form a class. A relation gives the length of one
// class once those of others are known. When none applies, the first unknown
// class becomes a size that the launch gives: of an argument if there is one,
// and preferably one that no relation could give later.

#ifndef PUMICE_LIB_DIALECT_MIGRAPHX_ANALYSIS_SOLVER_H
#define PUMICE_LIB_DIALECT_MIGRAPHX_ANALYSIS_SOLVER_H

#include "Hints.h"

namespace pumice::migraphx {

/// A condition's reason before there are values to put in its braces.
std::string withFormulas(std::string reason);

class Solver {
public:
  Solver(func::FuncOp function, Hints &hints, Sizes &sizes)
      : function(function), hints(hints), sizes(sizes) {}

  /// Fills in the lengths of `sizes`, with their given sizes and conditions.
  LogicalResult run();

private:
  /// The number of an axis of a value.
  using Axis = unsigned;
  using Axes = SmallVector<Axis>;
  struct Class {
    Axis parent;
    std::optional<Length> length;
    /// The axis that a launch would name it by.
    std::string key;
    Hint hint = {};
    /// What it is taken to be if no hint says.
    int64_t typical = INT64_MAX;
    bool isDerivable = false;
    /// Of `key`, among all: the arguments' come first.
    size_t place = SIZE_MAX;
    /// Whether it is the output of a formula, which cannot be solved backward.
    bool isComputed = false;
  };
  struct Relation {
    Operation *op;
    Axes inputs, outputs;
    /// Gives the one output. Without this, the two have equal products.
    std::function<IndexExpr(const Lengths &)> formula;
  };

  // Equations.cpp
  void addEquations(Operation *op);
  void addElementwise(Operation *op);
  void addBroadcast(Operation *op, ArrayRef<int64_t> aligned);
  /// Needs the names of the hints.
  void addReshape(ReshapeOp op);
  void addSlice(SliceOp op);
  void addConcat(ConcatOp op);
  void addGather(GatherOp op);
  void addDot(Operation *op);
  void addConvolution(Operation *op, const ConvGeometry &geometry);

  // Solver.cpp
  void addAxes(Value value);
  Class &find(Axis axis);
  void reportNames(StringRef a, StringRef b, Operation *op);
  void equate(Axis a, Axis b, Operation *op);
  void equate(ArrayRef<Axis> a, ArrayRef<Axis> b, Operation *op);
  void relate(Relation relation);
  /// Gives `axis` this length, or requires that it has it.
  void settle(Axis axis, const IndexExpr &length, Operation *op);
  void require(const IndexExpr &value, IndexRange allowed, Operation *op,
               const Twine &reason);
  bool apply(const Relation &relation);
  bool applyProducts(const Relation &relation);
  void propagate();
  std::array<Axes, 3> takeHints();
  int64_t findDivisor(const Class &unknown);
  void markProducts();
  void give(Axis axis);
  void checkHints(Class &derived);
  void finish();

  func::FuncOp function;
  Hints &hints;
  Sizes &sizes;
  llvm::MapVector<Value, Axes> axes;
  SmallVector<Class, 0> classes;
  SmallVector<Relation, 0> pending;
  bool hasFailed = false;
};

/// Where a slice that is bounded by `bound` starts or ends on an axis of this
/// length.
Length locateSliceBound(int64_t bound, const Length &length);

/// Whether a convolution's `padding_mode` takes the place of its `padding`.
bool hasAutoPadding(Operation *conv);

/// Typical lengths that suit the function better than those of `sizes` may.
/// Empty if those have no fault.
SmallVector<int64_t> improveGuesses(const Sizes &sizes, const Hints &hints);

/// Adds the buffers to `sizes`, which has all lengths.
LogicalResult addBuffers(func::FuncOp function, Hints &hints, Sizes &sizes);

} // namespace pumice::migraphx

#endif // PUMICE_LIB_DIALECT_MIGRAPHX_ANALYSIS_SOLVER_H
