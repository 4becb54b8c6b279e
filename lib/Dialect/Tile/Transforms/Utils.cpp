// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Utils.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace pumice;
using namespace pumice::tile;

bool tile::isGenerator(Operation *op) {
  if (auto constant = dyn_cast_or_null<arith::ConstantOp>(op))
    return isa<SplatElementsAttr>(constant.getValue());
  return isa_and_nonnull<IndexOp, ValidOp, BroadcastOp>(op) &&
         isTile(op->getResult(0)) && none_of(op->getOperands(), isTile);
}

bool tile::readsConstantMemory(Operation *op) {
  if (!isGlobalRead(op))
    return false;
  auto gather = dyn_cast<GatherOp>(op);
  Value buffer =
      gather ? Value(gather.getBuffer()) : cast<LoadOp>(op).getBuffer();
  return !buffer ||
         (isa<MemRefType>(buffer.getType()) && isNeverWritten(buffer));
}

IndexMap tile::getAccessPattern(Operation *op) {
  IndexMap map = cast<MappedOpInterface>(op).getMapAttr().getValue();
  auto gather = dyn_cast<GatherOp>(op);
  if (!gather)
    return map;
  constexpr int64_t kFarApart = int64_t(1) << 24;
  ArrayRef<int64_t> offsets = getShape(gather.getOffsets());
  map.index = map.index + linearize(getVariables(offsets), offsets) * kFarApart;
  return map;
}

Value tile::stripConversions(Value tile) {
  while (auto conversion = tile.getDefiningOp<ConvertLayoutOp>())
    tile = conversion.getSource();
  return tile;
}

int64_t tile::getTripWeight(Block *block) {
  constexpr int64_t kMaxWeight = 1 << 16;
  int64_t weight = 1;
  for (Operation *op = block->getParentOp(); op; op = op->getParentOp())
    weight = std::min(
        weight * std::clamp<int64_t>(estimateTripCount(op), 1, kMaxWeight),
        kMaxWeight);
  return weight;
}

Value tile::convertLayout(OpBuilder &builder, Value tile,
                          const LinearLayout &layout) {
  if (*getLayout(tile) == layout)
    return tile;
  return ConvertLayoutOp::create(
      builder, tile.getLoc(), getTileType(layout, getElementTypeOrSelf(tile)),
      tile);
}

void tile::setLayout(Value tile, const LinearLayout &layout) {
  RankedTensorType type = getTileType(layout, getElementTypeOrSelf(tile));
  tile.setType(type);
  if (auto constant = tile.getDefiningOp<arith::ConstantOp>())
    constant.setValueAttr(
        cast<DenseElementsAttr>(constant.getValue()).reshape(type));
}

Value tile::getAccessedTile(Operation *op) {
  if (isa<StoreOp, LdsStoreOp>(op))
    return op->getOperand(0);
  if (isa<LoadOp, GatherOp, LdsLoadOp>(op) && isTile(op->getResult(0)))
    return op->getResult(0);
  return {};
}
