// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tiles of values, and their loads and stores.

#include "Tiler.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace pumice;
using namespace pumice::tile;

//===----------------------------------------------------------------------===//
// Building blocks
//===----------------------------------------------------------------------===//

SmallVector<int64_t> Tiler::getTileShape(VariableSet dims) const {
  VariableSet varying = 0;
  for (const AxisState &axis : axes)
    for (int dim : {axis.sliceDim, axis.tileDim})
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

Value Tiler::like(Value tile, double value) {
  return rock::createConstant(builder, loc, tile.getType(), value);
}

Value Tiler::mask(Value tile, const Validity &validity, Value otherwise) {
  if (validity.isAlways())
    return tile;
  if (!otherwise)
    otherwise = like(tile, 0);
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

Value Tiler::getTile(Value original) {
  if (Value tile = tiles.lookup(original))
    return tile;
  Value tile = readKept(original);
  return tiles[original] = tile;
}

Value Tiler::emit(Value original) {
  for (Operation *op : rock::getSlice(original, [&](Value value) {
         return tiles.contains(value) || isKept(value);
       }))
    emitOp(op);
  return getTile(original);
}

Value Tiler::cloneOnTiles(Operation *op, ValueRange inputs) {
  Operation *clone = builder.clone(*op);
  clone->setOperands(inputs);
  clone->getResult(0).setType(getTileType(op->getResult(0)));
  return clone->getResult(0);
}

/// Of a `rock.load` or a `rock.gather`.
Value Tiler::emitRead(Operation *op, const Validity &also) {
  auto gather = dyn_cast<rock::GatherOp>(op);
  Value offsets = gather ? emit(gather.getOffsets()) : nullptr;
  const IndexMap &map = op->getAttrOfType<rock::MapAttr>("map").getValue();
  Coordinates coordinates = getCoordinates();
  RankedTensorType type = getTileType(op->getResult(0));
  // An edge that the address does not move along cannot take it out of bounds.
  VariableSet dims = map.getUsedVariables() |
                     (gather ? getVaryingDims(gather.getOffsets()) : 0);
  // Nor can the part of a tile that overlaps the one before.
  VariableSet ragged = dims;
  for (const AxisState &axis : axes)
    if (axis.overlaps)
      ragged &= ~axis.group.set;
  Validity validity =
      map.validity.substitute(coordinates) & getEdges(ragged) & also;
  if (gather && !gather.getBuffer() && getReadable)
    validity = validity & getReadable(dims);
  IndexValueMap bound =
      bind(type.getShape(), map.index.substitute(coordinates), validity);
  rock::MapAttr attr = bound.getAttr(builder.getContext());
  if (gather)
    return GatherOp::create(builder, op->getLoc(), type, gather.getBuffer(),
                            attr, bound.symbols, offsets);
  return LoadOp::create(builder, op->getLoc(), type, op->getOperand(0), attr,
                        bound.symbols);
}

void Tiler::emitOp(Operation *op) {
  // A loop on the way may have needed it first.
  auto isDone = [&] {
    return all_of(op->getResults(),
                  [&](Value result) { return tiles.contains(result); });
  };
  while (rock::isReduction(op) && !isDone())
    emitNextLoop();
  if (isDone())
    return;

  llvm::SaveAndRestore location(loc, op->getLoc());
  Value result = op->getResult(0), tile;
  RankedTensorType type = getTileType(result);
  if (isa<rock::LoadOp, rock::GatherOp>(op)) {
    tile = emitRead(op, {});
  } else if (isa<rock::BroadcastOp>(op)) {
    tile = broadcast(getTile(op->getOperand(0)), type.getShape());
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
    SmallVector<Value> inputs;
    for (OpOperand &operand : op->getOpOperands()) {
      inputs.push_back(getTile(operand.get()));
      if (schedule.accumulation &&
          schedule.accumulation->addends.contains(&operand))
        inputs.back() = mask(inputs.back(),
                             isFirstWorkgroup(schedule.accumulation->dims), {});
    }
    tile = cloneOnTiles(op, inputs);
  }
  remember(result, tile);
}

void Tiler::emitStore(rock::StoreOp store) {
  Value tile = emit(store.getValue());
  VariableSet dims = getVaryingDims(store.getValue());
  bool accumulates = schedule.accumulation &&
                     schedule.accumulation->partial.contains(store.getValue());
  const IndexMap &map = store.getMap().getValue();
  Coordinates coordinates = getCoordinates();
  Validity validity = map.validity.substitute(coordinates) & getEdges(dims);
  // Of the workgroups that all have the same value, one writes it. A partial
  // sum is the same only in those that did not share the sum.
  validity = validity &
             (accumulates ? isFirstTile(~dims & ~schedule.accumulation->dims)
                          : isFirstWorkgroup(~dims));
  IndexValueMap bound =
      bind(getShape(tile), map.index.substitute(coordinates), validity);
  StoreOp::create(builder, store.getLoc(), tile, store.getBuffer(),
                  bound.getAttr(builder.getContext()), bound.symbols,
                  accumulates);
}
