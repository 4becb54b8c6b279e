// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The reducer of a `rock.attention`: an online softmax. Each row keeps its
// greatest score so far, and its sum and output relative to that score.

#include "AttentionMasks.h"
#include "Reducers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cfloat>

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
    return masks.prepare(tiler.countTiles(loop.dims));
  }
  State init() override {
    Value zero = fill(0, op.getMax());
    Value max = fill(-INFINITY, op.getMax());
    return {max, zero, fill(0)};
  }
  State update(ValueRange state) override;
  State merge(ValueRange a, ValueRange b) override;
  State mergeStack(ValueRange stack) override;
  void finish(ValueRange state) override;

private:
  Value like(Value tile, double value) { return tiler.like(tile, value); }
  Value times(Value tile, double factor) {
    return emit<MulFOp>(tile, like(tile, factor));
  }
  double getBinaryScale() const {
    return masks.getScale() * llvm::numbers::log2e;
  }
  Value getBase(Value max);
  Value getShift(Value max, Value base);
  std::array<Value, 2> rescale(ValueRange state, Value max);
  bool movesMaximumLazily() const;
  State moveMaximum(Value scores, Value max, Value output);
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

/// What scores are relative to. A row with no kept score yet must not subtract
/// -inf from -inf.
Value AttentionEmitter::getBase(Value max) {
  // That of plain scores is multiplied by their scale, and must stay finite.
  double room = masks.arePlain() ? std::max(2 * getBinaryScale(), 1.0) : 1;
  return emit<arith::MaxNumFOp>(max, like(max, -FLT_MAX / room));
}

/// The power of two that takes sums from one reference to another. It rounds as
/// the exponents of their scores did.
Value AttentionEmitter::getShift(Value max, Value base) {
  if (!masks.arePlain())
    return times(emit<SubFOp>(max, base), getBinaryScale());
  Value offset = times(base, -getBinaryScale());
  return emit<SubFOp>(offset, times(max, -getBinaryScale()));
}

/// Whether it pays to ask in each trip if the maximum must move at all. Waves
/// that share rows would all have to agree.
bool AttentionEmitter::movesMaximumLazily() const {
  return loop.trips > 2 &&
         none_of(tiler.schedule.waveTiles, [&](const WaveTile &dot) {
           return dot.contraction->op == op &&
                  (dot.sharesRows || !dot.instruction);
         });
}

/// The maximum after `scores`, the factor that takes sums over to it, and the
/// output times that.
ReducerEmitter::State AttentionEmitter::moveMaximum(Value scores, Value max,
                                                    Value output) {
  // Any reference near the maximum will do, unless the maximum is wanted.
  bool mayLag = op.getMax().use_empty() && op.getSum().use_empty() && !raise;
  Value limit =
      mayLag ? emit<arith::AddFOp>(max, like(max, kLag / getBinaryScale()))
             : max;
  bool isLazy = movesMaximumLazily();
  auto move = [&]() -> State {
    Value greatest =
        tiler.reduce(rock::Combiner::MaxNumber, scores, getShape(max));
    Value moved =
        emit<SelectOp>(emit<arith::CmpFOp>(CmpFPredicate::OGT, greatest, limit),
                       greatest, max);
    Value decay = emit<math::Exp2Op>(getShift(max, getBase(moved)));
    // A lone trip starts from zeros.
    if (rock::getConstantFloat(output) == 0.0)
      return {moved, decay, output};
    Value scaled = emit<MulFOp>(output, spread(decay, output));
    if (!isLazy)
      scaled.getDefiningOp()->setAttr(kMostlyOneAttr, builder.getUnitAttr());
    return {moved, decay, scaled};
  };
  if (!isLazy)
    return move();
  Value exceeds = ExceedsOp::create(builder, loc, builder.getI1Type(), scores,
                                    spread(limit, scores));
  return scf::IfOp::create(
             builder, loc, exceeds,
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(builder, loc, move());
             },
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(builder, loc,
                                    ValueRange{max, like(max, 1), output});
             })
      .getResults();
}

ReducerEmitter::State AttentionEmitter::update(ValueRange state) {
  spareDeadPages();
  const DotPlan &dot = tiler.getDotPlan(step);
  auto loadValues = [&] {
    return tiler.emitOperand(op.getValues(), dot.rhsType,
                             tiler.getEdges(step.reduced) &
                                 masks.getLiveKeys());
  };
  Value scores = masks.emitScores();
  // One trip has no prefetch, and a load cannot pass the masks' branch.
  if (loop.splits > 1 && !loop.repeats() && dot.steps == 1)
    loadValues();
  scores = masks.applyMasks(scores);
  ArrayRef<int64_t> shape = getShape(scores);
  State moved = moveMaximum(scores, state[0], state[2]);
  Value newMax = moved[0], decay = moved[1], output = moved[2];
  double toBinary = getBinaryScale();
  Value base = getBase(newMax), exponents;
  if (masks.arePlain()) {
    Value offset = times(base, -toBinary);
    Value raised =
        raise ? emit<arith::AddFOp>(offset, like(offset, raise)) : offset;
    Value factor = like(scores, toBinary);
    exponents =
        emit<math::FmaOp>(scores, factor, tiler.broadcast(raised, shape));
  } else {
    exponents =
        times(emit<SubFOp>(scores, tiler.broadcast(base, shape)), toBinary);
    if (raise)
      exponents = emit<arith::AddFOp>(exponents, like(exponents, raise));
  }
  Value exponentials = emit<math::Exp2Op>(exponents);
  Value sum = emit<math::FmaOp>(
      state[1], decay,
      tiler.reduce(rock::Combiner::Sum, exponentials, getShape(newMax)));

  // The sum keeps any NaN.
  if (dot.lhsType.isBF16() && !tiler.schedule.getFamily().roundsToBf16)
    exponentials = tiler.roundToBf16(exponentials);
  else if (!dot.lhsType.isF32())
    exponentials = emit<arith::TruncFOp>(
        Type(RankedTensorType::get(shape, dot.lhsType)), exponentials);
  auto emitValues = [&] { return masks.hideDeadKeys(loadValues()); };
  return {newMax, sum,
          tiler.emitDotWith(step, 0, exponentials, emitValues, output)};
}

/// The sum and the output of `state`, relative to `max`.
std::array<Value, 2> AttentionEmitter::rescale(ValueRange state, Value max) {
  Value decay =
      emit<math::Exp2Op>(getShift(state[0], spread(getBase(max), state[0])));
  Value sum = emit<MulFOp>(state[1], decay);
  return {sum, emit<MulFOp>(state[2], spread(decay, state[2]))};
}

ReducerEmitter::State AttentionEmitter::merge(ValueRange a, ValueRange b) {
  Value max = emit<arith::MaxNumFOp>(a[0], b[0]);
  std::array<Value, 2> x = rescale(a, max), y = rescale(b, max);
  return {max, emit<arith::AddFOp>(x[0], y[0]),
          emit<arith::AddFOp>(x[1], y[1])};
}

ReducerEmitter::State AttentionEmitter::mergeStack(ValueRange stack) {
  Value max = reduceStack(rock::Combiner::MaxNumber, stack[0]);
  auto [sums, outputs] = rescale(stack, max);
  return {max, reduceStack(rock::Combiner::Sum, sums),
          reduceStack(rock::Combiner::Sum, outputs)};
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
