// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The reducers that have no dot. Each says how to summarize one tile, and how
// to merge two summaries.

#include "Reducers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cfloat>

using namespace pumice;
using namespace pumice::tile;
using arith::AddFOp;
using arith::MulFOp;
using arith::SubFOp;
using rock::Combiner;

namespace {
class MergingEmitter : public ReducerEmitter {
public:
  using ReducerEmitter::ReducerEmitter;

  State update(ValueRange state) final {
    State summary = summarize();
    return loop.repeats() ? merge(state, summary) : summary;
  }

protected:
  /// The state that the current tile alone would give.
  virtual State summarize() = 0;

  /// Reduces the rows of `tile`, short of their ragged ends.
  Value reduceRows(Combiner combiner, Value tile) {
    tile = tiler.mask(
        tile, tiler.getEdges(step.reduced),
        rock::createIdentity(builder, loc, combiner, tile.getType()));
    return tiler.reduce(combiner, tile,
                        tiler.getTileType(step.value).getShape());
  }
  /// `tile` less a value for each of its rows.
  Value subtractRows(Value tile, Value rows) {
    return emit<SubFOp>(tile, spread(rows, tile));
  }
  bool mayBeEmpty() const { return step.reduced & tiler.graph.dynamicDims; }
  /// Gives the step's fold its result. With no elements the shift may be NaN or
  /// infinite, and the sum is 0 all the same.
  void finishFold(Value sum) {
    IndexExpr count = tiler.graph.getLength(step.reduced);
    tiler.remember(step.value,
                   tiler.mask(sum, Bound::notNegative(count - 1), {}));
  }
  /// That of the step's fold.
  Value emitShift() {
    return tiler.broadcast(tiler.emit(step.fold->shift),
                           tiler.getTileType(step.value).getShape());
  }
};

class CombineEmitter : public MergingEmitter {
public:
  using MergingEmitter::MergingEmitter;

  State init() override {
    return {rock::createIdentity(builder, loc, op.getCombiner(),
                                 tiler.getTileType(op))};
  }
  State summarize() override {
    return {reduceRows(op.getCombiner(), tiler.emit(op.getSource()))};
  }
  State merge(ValueRange a, ValueRange b) override {
    return {
        rock::createCombination(builder, loc, op.getCombiner(), a[0], b[0])};
  }
  State mergeStack(ValueRange stack) override {
    return {reduceStack(op.getCombiner(), stack[0])};
  }
  void finish(ValueRange state) override { tiler.remember(op, state[0]); }

private:
  rock::ReduceOp op = cast<rock::ReduceOp>(step.op);
};

/// The state is a maximum, and the sum of exp(x - maximum). The maximum is
/// never -inf, which could not be subtracted from itself.
class ExpSumEmitter : public MergingEmitter {
public:
  using MergingEmitter::MergingEmitter;

  State init() override { return {fill(-FLT_MAX), fill(0)}; }
  State summarize() override {
    Value x = tiler.emit(step.fold->element);
    Value max = reduceRows(Combiner::MaxNumber, x);
    max = emit<arith::MaxNumFOp>(max, fill(-FLT_MAX));
    return {max,
            reduceRows(Combiner::Sum, emit<math::ExpOp>(subtractRows(x, max)))};
  }
  State merge(ValueRange a, ValueRange b) override {
    Value max = emit<arith::MaxNumFOp>(a[0], b[0]), first = rescale(a, max);
    return {max, emit<AddFOp>(first, rescale(b, max))};
  }
  State mergeStack(ValueRange stack) override {
    Value max = reduceStack(Combiner::MaxNumber, stack[0]);
    return {max,
            reduceStack(Combiner::Sum, rescale(stack, spread(max, stack[0])))};
  }
  void finish(ValueRange state) override {
    finishFold(rescale(state, emitShift()));
  }

private:
  Value rescale(ValueRange state, Value max) {
    return emit<MulFOp>(state[1],
                        emit<math::ExpOp>(emit<SubFOp>(state[0], max)));
  }
};

/// The state is a count, a mean, and the sum of squared deviations from that
/// mean. They merge by the formula of Chan, Golub and LeVeque. Each element
/// counts as the fold's scale, lest a sum overflow that the module has scaled.
class MomentsEmitter : public MergingEmitter {
public:
  using MergingEmitter::MergingEmitter;

  State init() override { return {fill(0), fill(0), fill(0)}; }
  State summarize() override {
    Value x = tiler.emit(step.fold->element);
    Value count = tiler.getEdges(step.reduced).isAlways()
                      ? fill(static_cast<double>(
                            tiler.schedule.getTileSize(step.reduced, loop)))
                      : reduceRows(Combiner::Sum, tiler.like(x, 1));
    Value mean = divide(reduceRows(Combiner::Sum, x), count);
    Value deviation = subtractRows(x, mean);
    Value squares = emit<MulFOp>(deviation, weigh(deviation));
    return {weigh(count), mean, reduceRows(Combiner::Sum, squares)};
  }
  State merge(ValueRange a, ValueRange b) override {
    Value count = emit<AddFOp>(a[0], b[0]), gap = emit<SubFOp>(b[1], a[1]);
    Value move = emit<MulFOp>(gap, divide(b[0], count));
    Value mean = emit<AddFOp>(a[1], move), both = emit<AddFOp>(a[2], b[2]);
    return {count, mean,
            emit<math::FmaOp>(emit<MulFOp>(gap, a[0]), move, both)};
  }
  State mergeStack(ValueRange stack) override {
    Value count = reduceStack(Combiner::Sum, stack[0]);
    Value weights = divide(stack[0], spread(count, stack[0]));
    Value mean = reduceStack(Combiner::Sum, emit<MulFOp>(weights, stack[1]));
    Value gap = subtractRows(stack[1], mean);
    Value squares =
        emit<math::FmaOp>(emit<MulFOp>(gap, stack[0]), gap, stack[2]);
    return {count, mean, reduceStack(Combiner::Sum, squares)};
  }
  void finish(ValueRange state) override {
    Value gap = emit<SubFOp>(state[1], emitShift());
    finishFold(emit<math::FmaOp>(emit<MulFOp>(gap, state[0]), gap, state[2]));
  }

private:
  Value weigh(Value tile) {
    double scale = step.fold->scale;
    return scale == 1 ? tile : emit<MulFOp>(tile, tiler.like(tile, scale));
  }
  /// A short launch may leave a share of a split with no elements.
  Value divide(Value a, Value count) {
    if (mayBeEmpty()) {
      Value isEmpty = emit<arith::CmpFOp>(arith::CmpFPredicate::OEQ, count,
                                          tiler.like(count, 0));
      count = emit<arith::SelectOp>(isEmpty, tiler.like(count, 1), count);
    }
    return emit<arith::DivFOp>(
        a, count, arith::FastMathFlags::arcp | arith::FastMathFlags::afn);
  }
};
} // namespace

SmallVector<Value> tile::flatten(ArrayRef<ReducerEmitter::State> states) {
  SmallVector<Value> values;
  for (const ReducerEmitter::State &state : states)
    values.append(state);
  return values;
}

void tile::unflatten(ValueRange values,
                     MutableArrayRef<ReducerEmitter::State> states) {
  for (ReducerEmitter::State &state : states) {
    state = ReducerEmitter::State(values.take_front(state.size()));
    values = values.drop_front(state.size());
  }
}

std::unique_ptr<ReducerEmitter>
ReducerEmitter::create(Tiler &tiler, const Reducer &reducer, const Loop &loop) {
  const Step &step = *reducer.step;
  switch (reducer.kind) {
  case ReducerKind::Combine:
    return std::make_unique<CombineEmitter>(tiler, step, loop);
  case ReducerKind::Contraction:
    return createContractionEmitter(tiler, step, loop);
  case ReducerKind::Attention:
    return createAttentionEmitter(tiler, step, loop);
  case ReducerKind::ExpSum:
    return std::make_unique<ExpSumEmitter>(tiler, step, loop);
  case ReducerKind::Moments:
    return std::make_unique<MomentsEmitter>(tiler, step, loop);
  }
  llvm_unreachable("every kind of reducer has an emitter");
}
