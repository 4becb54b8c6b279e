// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The reducer of a `rock.contract`. Its state is the accumulator of a dot.

#include "Reducers.h"

using namespace pumice;
using namespace pumice::tile;

namespace {
class ContractionEmitter : public ReducerEmitter {
public:
  using ReducerEmitter::ReducerEmitter;

  State init() override {
    return {rock::createConstant(
        builder, loc, tiler.getTileType(op).clone(tiler.getSlicedShape(step)),
        0)};
  }

  State update(ValueRange state) override {
    const DotPlan &dot = tiler.getDotPlan(step);
    // Both are zeroed, since 0 times an infinity is not 0.
    if (dot.instruction && dot.instruction->isScaled()) {
      Validity edges = tiler.getEdges(step.reduced);
      SmallVector<Value, 2> values, scales;
      for (Value operand : op.getOperands()) {
        ScaledOperand scaled = *matchScaledOperand(operand, step.reduced);
        values.push_back(tiler.emitZeroed(scaled.values, edges));
        scales.push_back(tiler.emitScaleExponents(scaled.scale, step.reduced));
      }
      return {tiler.emitDot(step, values[0], values[1], state[0], scales)};
    }
    auto emitSide = [&](unsigned side) {
      Validity edges = tiler.getEdges(step.reduced);
      return tiler.schedule.patch && !side
                 ? tiler.emitPatch(op.getLhs(), dot.lhsType, edges)
                 : tiler.emitOperand(op.getOperand(side),
                                     side ? dot.rhsType : dot.lhsType, edges);
    };
    // What comes of a producer is at hand before the steps.
    unsigned side = dot.steps > 1 &&
                    !tiler.graph.contractions[*step.contraction].producers[0];
    return {tiler.emitDotWith(
        step, side, emitSide(side), [&] { return emitSide(1 - side); },
        state[0])};
  }

  /// Adds up the slices.
  State condense(ValueRange state) override {
    return {tiler.reduce(rock::Combiner::Sum, state[0],
                         tiler.getTileType(op).getShape())};
  }
  State merge(ValueRange a, ValueRange b) override {
    return {
        rock::createCombination(builder, loc, rock::Combiner::Sum, a[0], b[0])};
  }
  State mergeStack(ValueRange stack) override {
    return {reduceStack(rock::Combiner::Sum, stack[0])};
  }
  void finish(ValueRange state) override {
    tiler.remember(op, condense(state)[0]);
  }

private:
  rock::ContractOp op = cast<rock::ContractOp>(step.op);
};
} // namespace

std::unique_ptr<ReducerEmitter>
tile::createContractionEmitter(Tiler &tiler, const Step &step,
                               const Loop &loop) {
  return std::make_unique<ContractionEmitter>(tiler, step, loop);
}
