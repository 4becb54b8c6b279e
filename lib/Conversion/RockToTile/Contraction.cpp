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
    Validity edges = tiler.getEdges(step.reduced);
    if (dot.instruction && dot.instruction->isScaled()) {
      SmallVector<Value, 2> values, scales;
      for (Value operand : op.getOperands()) {
        ScaledOperand scaled = *matchScaledOperand(operand, step.reduced);
        values.push_back(tiler.emitZeroed(scaled.values, edges));
        scales.push_back(tiler.emitScaleExponents(scaled.scale, step.reduced));
      }
      return {tiler.emitDot(step, values[0], values[1], state[0], scales)};
    }
    Value lhs = tiler.schedule.patch
                    ? tiler.emitPatch(op.getLhs(), dot.lhsType, edges)
                    : tiler.emitOperand(op.getLhs(), dot.lhsType, edges);
    Value rhs = tiler.emitOperand(op.getRhs(), dot.rhsType, edges);
    return {tiler.emitDot(step, lhs, rhs, state[0])};
  }

  void finish(ValueRange state) override {
    tiler.remember(op, tiler.reduce(rock::Combiner::Sum, state[0],
                                    tiler.getTileType(op).getShape()));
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
