// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The reducer of a `rock.attention`: an online softmax. Each row keeps its
// greatest score so far, and its sum and output relative to that score.

#include "AttentionMasks.h"
#include "Reducers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace pumice;
using namespace pumice::tile;
using arith::CmpFPredicate;
using arith::MulFOp;
using arith::SelectOp;
using arith::SubFOp;

/// The power of two by which the maximum may lag, so that it seldom moves.
static constexpr double kLag = 8;
/// An 8-bit float has no room for that. Its exponentials are raised by this
/// power of two instead, so that fewer of them underflow.
static constexpr double kRaise = 7;

namespace {
class AttentionEmitter : public ReducerEmitter {
public:
  using ReducerEmitter::ReducerEmitter;

  std::pair<Value, Value> getTripRange() override {
    return masks.prepare(loop.trips);
  }
  State init() override {
    Value zero = fill(0, op.getMax());
    Value max = fill(-INFINITY, op.getMax());
    return {max, zero, fill(0)};
  }
  State update(ValueRange state) override;
  void finish(ValueRange state) override;

private:
  Value like(Value tile, double value) { return tiler.like(tile, value); }
  Value times(Value tile, double factor) {
    return emit<MulFOp>(tile, like(tile, factor));
  }
  void spareDeadPages();

  rock::AttentionOp op = cast<rock::AttentionOp>(step.op);
  AttentionMasks masks{tiler, op};
  double raise =
      op.getValues().getType().getElementTypeBitWidth() < 16 ? kRaise : 0;
};
} // namespace

/// A page past a cache's length may have any address. Unless another reduction
/// goes along the keys, nothing needs what it holds.
void AttentionEmitter::spareDeadPages() {
  if (any_of(tiler.graph.steps, [&](const Step &other) {
        return &other != &step && (other.reduced & step.reduced);
      }))
    return;
  tiler.getReadable = [this](VariableSet dims) {
    // A lone key has no dimension to tell its pages by.
    bool hasKeys = (dims & step.reduced) || !step.reduced;
    return hasKeys ? masks.getLiveKeys() : Validity();
  };
}

ReducerEmitter::State AttentionEmitter::update(ValueRange state) {
  Value max = state[0], sum = state[1], output = state[2];
  ArrayRef<int64_t> rows = getShape(max);
  spareDeadPages();
  Value scores = masks.emitScores();
  ArrayRef<int64_t> shape = getShape(scores);
  Value newMax = emit<arith::MaxNumFOp>(
      max, tiler.reduce(rock::Combiner::MaxNumber, scores, rows));
  double toBinary = masks.getScale() * llvm::numbers::log2e;
  // Any reference near the maximum will do, unless the maximum is wanted.
  if (op.getMax().use_empty() && op.getSum().use_empty() && !raise) {
    Value gain = emit<SubFOp>(newMax, max);
    newMax = emit<SelectOp>(emit<arith::CmpFOp>(CmpFPredicate::OLT, gain,
                                                like(max, kLag / toBinary)),
                            max, newMax);
  }
  // A row with no kept score yet must not subtract -inf from -inf.
  Value isEmpty =
      emit<arith::CmpFOp>(CmpFPredicate::OEQ, newMax, like(max, -INFINITY));
  Value base = emit<SelectOp>(isEmpty, like(max, 0), newMax);
  Value exponents, shift;
  if (masks.arePlain()) {
    Value offset = times(base, -toBinary);
    Value raised =
        raise ? emit<arith::AddFOp>(offset, like(offset, raise)) : offset;
    Value factor = like(scores, toBinary);
    exponents =
        emit<math::FmaOp>(scores, factor, tiler.broadcast(raised, shape));
    shift = emit<SubFOp>(offset, times(max, -toBinary));
  } else {
    exponents =
        times(emit<SubFOp>(scores, tiler.broadcast(base, shape)), toBinary);
    if (raise)
      exponents = emit<arith::AddFOp>(exponents, like(exponents, raise));
    shift = times(emit<SubFOp>(max, base), toBinary);
  }
  Value exponentials = emit<math::Exp2Op>(exponents);
  Value decay = emit<math::Exp2Op>(shift);
  sum = emit<math::FmaOp>(
      sum, decay, tiler.reduce(rock::Combiner::Sum, exponentials, rows));
  output = emit<MulFOp>(output, tiler.broadcast(decay, getShape(output)));
  output.getDefiningOp()->setAttr(kMostlyOneAttr, builder.getUnitAttr());

  const DotPlan &dot = tiler.getDotPlan(step);
  if (!dot.lhsType.isF32())
    exponentials = emit<arith::TruncFOp>(
        Type(RankedTensorType::get(shape, dot.lhsType)), exponentials);
  Value values = masks.hideDeadKeys(
      tiler.emitOperand(op.getValues(), dot.rhsType,
                        tiler.getEdges(step.reduced) & masks.getLiveKeys()));
  return {newMax, sum, tiler.emitDot(step, exponentials, values, output)};
}

void AttentionEmitter::finish(ValueRange state) {
  Value sum = state[1], output = state[2], zero = like(sum, 0);
  Value isEmpty = emit<arith::CmpFOp>(CmpFPredicate::OEQ, sum, zero);
  Value inverse = emit<SelectOp>(
      isEmpty, zero,
      emit<arith::DivFOp>(like(sum, 1), sum, arith::FastMathFlags::arcp));
  tiler.remember(
      op.getOutput(),
      emit<MulFOp>(output, tiler.broadcast(inverse, getShape(output))));
  tiler.remember(op.getMax(), times(state[0], masks.getScale()));
  tiler.remember(op.getSum(), raise ? times(sum, std::exp2(-raise)) : sum);
}

std::unique_ptr<ReducerEmitter>
tile::createAttentionEmitter(Tiler &tiler, const Step &step, const Loop &loop) {
  return std::make_unique<AttentionEmitter>(tiler, step, loop);
}
