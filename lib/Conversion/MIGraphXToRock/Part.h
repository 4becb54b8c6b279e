// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A part of a kernel: the results that can be computed together in the
// coordinates of one *anchor*, which is normally the last contraction. Nearly
// every module is a single part.
//
// Values that depend on the anchor are pushed forward from it, each to one
// placement. All others are pulled backward to where they are used.

#ifndef PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_PART_H
#define PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_PART_H

#include "Scope.h"

namespace pumice::migraphx {

class Part {
public:
  /// A result of the function, and its buffer.
  struct Output {
    Value value, buffer;
    MIXRShapedType type;
  };

  Part(Source &source, Block &body, ArrayRef<Output> outputs)
      : source(source), body(body), outputs(outputs) {}

  /// Returns why the outputs cannot be computed together, if they cannot.
  std::optional<Refusal> plan();
  void build(OpBuilder &builder);

  ArrayRef<Output> getOutputs() const { return outputs; }

private:
  /// Where each point of the space lands in a value.
  struct Placement {
    Coordinates coordinates;
    Validity validity;
    /// The dimensions that it varies in.
    VariableSet dims = 0;
    /// How many copies broadcasts have made of each element of the anchor.
    int64_t copies = 1;
    /// Of a reduction: which elements of its operand take part.
    Validity included;
    /// Of an elementwise op: the operands that were pulled.
    SmallVector<Scope::Node *, 3> pulled;
    Value value;
  };

  SmallVector<Operation *> findNeededOps(ArrayRef<Value> limits) const;
  Value findAttentionOfStatistics() const;
  bool chooseAnchors(bool atReductions);
  void planSpace();
  void placeAnchors();
  void placeStatistics(Scope::Node &attention);
  void place(Operation *op);
  void placeView(Operation *op, Placement &placement);
  void placeElementwise(Operation *op, Placement &placement);
  void placeReduction(Operation *op, Placement &placement);
  Scope &getScope(VariableSet dims, const Validity &validity);
  void buildOp(OpBuilder &builder, Operation *op);
  void buildStore(OpBuilder &builder, const Output &output);

  Source &source;
  Block &body;
  SmallVector<Output> outputs;
  /// What the outputs depend on, in order.
  SmallVector<Operation *> needed;

  /// Values of equal lengths. Each axis is split into the listed dimensions;
  /// a last entry numbers the copies that broadcasts make.
  SmallVector<Value> anchors;
  SmallVector<SmallVector<int64_t>> digits;

  // The current attempt.
  Space space;
  IndexExpr copy;
  int64_t copiesNeeded = 1;
  bool hasTangledReduction = false;
  std::deque<std::pair<VariableSet, Scope>> scopes;
  SmallVector<Scope::Node *> anchorNodes;
  DenseMap<Value, std::unique_ptr<Placement>> placements;
  SmallVector<Operation *> placed;
  DenseSet<Operation *> reachesOutput;
  /// What is left of the dimensions after each reduction of a chain.
  SmallVector<VariableSet> levels;
};

} // namespace pumice::migraphx

#endif // PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_PART_H
