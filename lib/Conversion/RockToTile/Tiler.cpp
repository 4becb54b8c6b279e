// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tiles of values, contractions, reductions and stores.

#include "Tiler.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace pumice;
using namespace pumice::tile;

//===----------------------------------------------------------------------===//
// Building blocks
//===----------------------------------------------------------------------===//

SmallVector<int64_t> Tiler::getTileShape(VariableSet dims) const {
  VariableSet varying = 0;
  for (auto [axis, state] : zip(plan.axes, axes))
    for (int dim : {state.spreadDim, state.tileDim})
      if (dim >= 0 && (axis.group.set & dims))
        varying |= variableBit(dim);
  return rock::keepDims(tileExtents, varying);
}

RankedTensorType Tiler::getTileType(Value original, Type element) const {
  return RankedTensorType::get(getTileShape(getVaryingDims(original)),
                               element ? element
                                       : getElementTypeOrSelf(original));
}

Value Tiler::emitValidity(ArrayRef<int64_t> shape, const Validity &validity) {
  IndexValueMap bound = bind(shape, 0, validity);
  return ValidOp::create(builder, loc,
                         RankedTensorType::get(shape, builder.getI1Type()),
                         bound.getAttr(builder.getContext()), bound.symbols);
}

Value Tiler::mask(Value tile, const Validity &validity, Value otherwise) {
  if (validity.isAlways())
    return tile;
  if (!otherwise)
    otherwise = rock::createConstant(builder, loc, tile.getType(), 0);
  return arith::SelectOp::create(
      builder, loc, emitValidity(getShape(tile), validity), tile, otherwise);
}

Value Tiler::broadcast(Value tile, ArrayRef<int64_t> shape) {
  if (getShape(tile) == shape)
    return tile;
  return BroadcastOp::create(
      builder, loc, RankedTensorType::get(shape, getElementTypeOrSelf(tile)),
      tile);
}

Value Tiler::reduce(rock::Combiner combiner, Value tile,
                    ArrayRef<int64_t> shape) {
  if (getShape(tile) == shape)
    return tile;
  return ReduceOp::create(
      builder, loc, RankedTensorType::get(shape, getElementTypeOrSelf(tile)),
      combiner, tile);
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

void Tiler::remember(Value original, Value tile) {
  tiles[original] = tile;
  emitted.push_back(original);
}

void Tiler::forgetSince(size_t numEmitted) {
  while (emitted.size() > numEmitted)
    tiles.erase(emitted.pop_back_val());
}

Value Tiler::emit(Value original) {
  for (Operation *op : getOldSlice(
           original, [&](Value value) { return tiles.contains(value); }))
    emitOp(op);
  return tiles.at(original);
}

Value Tiler::cloneOnTiles(Operation *op, ValueRange operands) {
  Operation *clone = builder.clone(*op);
  clone->setOperands(operands);
  clone->getResult(0).setType(getTileType(op->getResult(0)));
  return clone->getResult(0);
}

Value Tiler::emitLoad(rock::LoadOp load, const Validity &also) {
  const IndexMap &map = load.getMap().getValue();
  SmallVector<IndexExpr> coordinates = getCoordinates();
  RankedTensorType type = getTileType(load);
  // An edge that the address does not move along cannot take it out of bounds.
  IndexValueMap bound = bind(type.getShape(), map.index.substitute(coordinates),
                             map.validity.substitute(coordinates) &
                                 getEdges(map.getUsedVariables()) & also);
  return LoadOp::create(builder, load.getLoc(), type, load.getBuffer(),
                        bound.getAttr(builder.getContext()), bound.symbols);
}

void Tiler::emitOp(Operation *op) {
  llvm::SaveAndRestore location(loc, op->getLoc());
  if (auto contract = dyn_cast<rock::ContractOp>(op))
    return emitContraction(contract);
  if (auto attention = dyn_cast<rock::AttentionOp>(op))
    return AttentionTiler(*this, attention).run();

  Value result = op->getResult(0), tile;
  RankedTensorType type = getTileType(result);
  if (auto load = dyn_cast<rock::LoadOp>(op)) {
    tile = emitLoad(load, {});
  } else if (auto valid = dyn_cast<rock::ValidOp>(op)) {
    tile = emitValidity(
        type.getShape(),
        valid.getMap().getValue().validity.substitute(getCoordinates()));
  } else if (auto index = dyn_cast<rock::IndexOp>(op)) {
    IndexValueMap bound =
        bind(type.getShape(),
             index.getMap().getValue().index.substitute(getCoordinates()), {});
    tile = IndexOp::create(builder, loc, type,
                           bound.getAttr(builder.getContext()), bound.symbols);
  } else if (auto splat = dyn_cast<arith::ConstantOp>(op)) {
    tile = arith::ConstantOp::create(
        builder, loc,
        cast<DenseElementsAttr>(splat.getValue()).resizeSplat(type));
  } else {
    SmallVector<Value> operands;
    for (OpOperand &operand : op->getOpOperands()) {
      operands.push_back(tiles.at(operand.get()));
      if (plan.accumulation && plan.accumulation->addends.contains(&operand))
        operands.back() = mask(
            operands.back(),
            isFirstTile(~getVaryingDims(result)) & Bound(depthShare, 0, 0), {});
    }
    tile = cloneOnTiles(op, operands);
  }
  remember(result, tile);
}

static bool isZero(Value value) {
  return matchPattern(value, m_Zero()) || matchPattern(value, m_PosZeroFloat());
}

Value Tiler::emitZeroed(Value original, const Validity &validity) {
  // A load gives the zeros for nothing, and conversions keep them.
  Operation *op = original.getDefiningOp();
  if (auto load = dyn_cast<rock::LoadOp>(op);
      load && !isa<Float8E8M0FNUType>(getElementTypeOrSelf(original)))
    return emitLoad(load, validity);
  if (isa<arith::ExtFOp, arith::TruncFOp, arith::ExtSIOp, arith::ExtUIOp,
          arith::TruncIOp>(op) &&
      isa<rock::LoadOp, arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(
          op->getOperand(0).getDefiningOp()))
    return cloneOnTiles(op, emitZeroed(op->getOperand(0), validity));
  if (auto select = dyn_cast<arith::SelectOp>(op);
      select && isZero(select.getFalseValue()))
    if (auto valid = select.getCondition().getDefiningOp<rock::ValidOp>())
      return emitZeroed(
          select.getTrueValue(),
          validity &
              valid.getMap().getValue().validity.substitute(getCoordinates()));
  return mask(emit(original), validity, {});
}

//===----------------------------------------------------------------------===//
// Contractions
//===----------------------------------------------------------------------===//

const DotPlan &Tiler::getDotPlan(Operation *op) const {
  const Contraction *contraction = find_if(
      problem.contractions, [&](const Contraction &c) { return c.op == op; });
  return plan.dots[contraction - problem.contractions.begin()];
}

Value Tiler::emitOperand(Value original, Type type, const Validity &validity) {
  Value tile = emitZeroed(original, validity);
  if (getElementTypeOrSelf(tile) == type)
    return tile;
  tile = builder.createOrFold<arith::ExtFOp>(
      loc, getTileType(original, builder.getF32Type()), tile);
  if (type.isF32())
    return tile;
  return arith::TruncFOp::create(builder, loc, getTileType(original, type),
                                 tile);
}

Value Tiler::emitDot(Operation *op, Value lhs, Value rhs, Value accumulator,
                     ValueRange scales) {
  const MatrixInstruction *instruction = getDotPlan(op).instruction;
  return DotOp::create(
      builder, op->getLoc(), accumulator.getType(), lhs, rhs, accumulator,
      scales, instruction ? builder.getStringAttr(instruction->name) : nullptr);
}

void Tiler::emitContraction(rock::ContractOp op) {
  const DotPlan &dot = getDotPlan(op);
  VariableSet depth = Contraction(op).getContracted();
  RankedTensorType type = getTileType(op);
  SmallVector<int64_t> partialShape(type.getShape());
  for (auto [axis, state] : zip(plan.axes, axes))
    if ((axis.group.set & depth) && state.spreadDim >= 0)
      partialShape[state.spreadDim] = axis.spread;

  bool isShared = op == problem.getMain()->op;
  int64_t trips = llvm::divideCeilSigned(plan.getNumTiles(depth),
                                         isShared ? plan.depthShares : 1);
  Value zero = rock::createConstant(builder, loc, type.clone(partialShape), 0);
  Value sum =
      emitLoop(trips, zero, [&](const IndexExpr &trip, ValueRange state) {
        setTileNumbers(depth, isShared ? depthShare * trips + trip : trip);
        // Both are zeroed, since 0 times an infinity is not 0.
        Validity edges = getEdges(depth);
        if (dot.instruction && dot.instruction->isScaled()) {
          SmallVector<Value, 2> values, scales;
          for (Value operand : op.getOperands()) {
            ScaledOperand scaled = *matchScaledOperand(operand, depth);
            values.push_back(emitZeroed(scaled.values, edges));
            scales.push_back(emitScaleExponents(scaled.scale));
          }
          return SmallVector<Value>{
              emitDot(op, values[0], values[1], state[0], scales)};
        }
        Value lhs = plan.patch ? emitPatch(op.getLhs(), dot.lhsType, edges)
                               : emitOperand(op.getLhs(), dot.lhsType, edges);
        Value rhs = emitOperand(op.getRhs(), dot.rhsType, edges);
        return SmallVector<Value>{emitDot(op, lhs, rhs, state[0])};
      })[0];
  remember(op, reduce(rock::Combiner::Sum, sum, type.getShape()));
}

//===----------------------------------------------------------------------===//
// Reductions and stores
//===----------------------------------------------------------------------===//

void Tiler::emitStore(rock::StoreOp store) {
  Value tile = emit(store.getValue());
  VariableSet dims = getVaryingDims(store.getValue());
  bool accumulates = plan.accumulation &&
                     plan.accumulation->partial.contains(store.getValue());
  const IndexMap &map = store.getMap().getValue();
  SmallVector<IndexExpr> coordinates = getCoordinates();
  Validity validity = map.validity.substitute(coordinates) & getEdges(dims);
  // Of the workgroups that all have the same value, one writes it.
  if (!accumulates)
    validity = validity & isFirstTile(~dims) & Bound(depthShare, 0, 0);
  IndexValueMap bound =
      bind(getShape(tile), map.index.substitute(coordinates), validity);
  StoreOp::create(builder, store.getLoc(), tile, store.getBuffer(),
                  bound.getAttr(builder.getContext()), bound.symbols,
                  accumulates);
}

/// The step of the chain of reductions that `value` comes after.
static unsigned getLevel(const Problem &problem, Value value) {
  unsigned level = 0;
  for (Operation *op : getOldSlice(value))
    if (isa<rock::ReduceOp>(op))
      level = std::max<unsigned>(
          level, find(problem.levels, getVaryingDims(op->getResult(0))) -
                     problem.levels.begin());
  return level;
}

void Tiler::emitLevel(unsigned level) {
  if (level > 0) {
    SmallVector<rock::ReduceOp> reductions;
    SmallVector<Value> identities;
    for (Operation *op : problem.ops) {
      auto reduction = dyn_cast<rock::ReduceOp>(op);
      if (!reduction ||
          getVaryingDims(reduction.getResult()) != problem.levels[level])
        continue;
      reductions.push_back(reduction);
      identities.push_back(rock::createIdentity(
          builder, loc, reduction.getCombiner(), getTileType(reduction)));
    }

    VariableSet reduced = problem.levels[level - 1] & ~problem.levels[level];
    VariableSet looped = reduced & ~plan.gridDims;
    int64_t trips = plan.getNumTiles(looped);
    SmallVector<Value> results = emitLoop(
        trips, identities, [&](const IndexExpr &trip, ValueRange state) {
          setTileNumbers(looped, trip);
          emitLevel(level - 1);
          SmallVector<Value> next;
          for (auto [reduction, before] : zip(reductions, state)) {
            rock::Combiner combiner = reduction.getCombiner();
            Value tile = emit(reduction.getSource());
            tile = mask(
                tile, getEdges(reduced),
                rock::createIdentity(builder, loc, combiner, tile.getType()));
            tile = reduce(combiner, tile, getShape(before));
            next.push_back(trips == 1
                               ? tile
                               : rock::createCombination(builder, loc, combiner,
                                                         before, tile));
          }
          return next;
        });
    for (auto [reduction, result] : zip(reductions, results))
      remember(reduction, result);
  }
  for (rock::StoreOp store : problem.stores)
    if (getLevel(problem, store.getValue()) == level)
      emitStore(store);
}

void Tiler::run(Value workgroup) {
  locateWorkgroup(workgroup);
  emitLevel(problem.levels.size() - 1);
}
