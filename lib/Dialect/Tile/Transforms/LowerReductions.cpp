// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

namespace pumice::tile {
#define GEN_PASS_DEF_LOWERREDUCTIONS
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

/// The layout after reducing `source` to `result` in all but the thread bits in
/// `apart`. What those keep apart lies along the reduced dimensions, in the low
/// bits of the extent that is left.
static LinearLayout getPartialLayout(const LinearLayout &source,
                                     const TileShape &result, Bits apart) {
  Bases threads = source.getThreadBases();
  SmallVector<int64_t> extents(result.getExtents());
  SmallVector<SmallVector<int64_t>> bases;
  for (auto [bit, basis] : enumerate(threads)) {
    SmallVector<int64_t> &at =
        bases.emplace_back(source.shape.getCoordinates(basis));
    for (auto [coordinate, extent, kept] :
         zip(at, extents, result.getExtents())) {
      if (coordinate && kept == 1) {
        coordinate = apart >> bit & 1 ? extent : 0;
        extent += coordinate;
      }
    }
  }
  TileShape shape(extents);
  for (auto [basis, at] : zip(threads, bases))
    basis = shape.getElement(at);
  return LinearLayout::deal(shape, threads, source.lanes.size(),
                            source.waves.size());
}

static Value createPartial(OpBuilder &builder, Location loc,
                           rock::Combiner combiner, Value tile,
                           const LinearLayout &layout) {
  return PartialReduceOp::create(
      builder, loc, getTileType(layout, getElementTypeOrSelf(tile)), combiner,
      tile);
}

static void lower(ReduceOp op) {
  OpBuilder builder(op);
  const LinearLayout &source = *getLayout(op.getSource()),
                     &result = *getLayout(op);
  LinearLayout perWave =
      getPartialLayout(source, result.shape, ~Bits(0) << source.lanes.size());
  Value tile = op.getSource();
  if (perWave.shape != result.shape) {
    tile = createPartial(builder, op.getLoc(), op.getCombiner(), tile, perWave);
    auto widen = [&](ArrayRef<Bits> bases) {
      return map_to_vector<8>(bases, [&](Bits basis) {
        return result.shape.rescale(basis, perWave.shape);
      });
    };
    tile = convertLayout(builder, tile,
                         LinearLayout::get(perWave.shape, widen(result.lanes),
                                           widen(result.waves)));
  }
  op.replaceAllUsesWith(
      createPartial(builder, op.getLoc(), op.getCombiner(), tile, result));
  op.erase();
}

/// In `carried = carried * factor + reduce(x)`, each thread can keep a sum of
/// its own elements, as long as nothing else in the loop looks at it.
static void deferSum(ReduceOp op) {
  auto loop = dyn_cast<scf::ForOp>(op->getParentOp());
  if (!loop || op.getCombiner() != rock::Combiner::Sum || !op->hasOneUse())
    return;
  Operation *update = *op->user_begin();
  if (!isa<math::FmaOp, arith::AddFOp>(update) || !update->hasOneUse() ||
      update->getOperands().back() != op ||
      *update->user_begin() != loop.getBody()->getTerminator())
    return;
  unsigned slot = update->use_begin()->getOperandNumber();
  Value carried = loop.getRegionIterArg(slot), result = loop.getResult(slot);
  OpOperand &init = loop.getInitArgsMutable()[slot];
  if (update->getOperand(0) != carried || !carried.hasOneUse() ||
      rock::getConstantFloat(stripConversions(init.get())) != 0.0)
    return;

  LinearLayout reduced = *getLayout(op);
  LinearLayout perThread =
      getPartialLayout(*getLayout(op.getSource()), reduced.shape, ~Bits(0));
  RankedTensorType type = getTileType(perThread, op.getType().getElementType());
  OpBuilder builder(loop);
  Location loc = op.getLoc();
  init.set(rock::createConstant(builder, loc, type, 0));
  builder.setInsertionPoint(update);
  update->setOperand(
      update->getNumOperands() - 1,
      createPartial(builder, loc, op.getCombiner(), op.getSource(), perThread));
  if (isa<math::FmaOp>(update))
    update->setOperand(
        1, BroadcastOp::create(builder, loc, type, update->getOperand(1)));
  for (Value value : {carried, result, Value(update->getResult(0))})
    value.setType(type);
  op->moveAfter(loop);
  result.replaceAllUsesWith(op);
  op.getSourceMutable().set(result);
}

namespace {
struct LowerReductionsPass
    : tile::impl::LowerReductionsBase<LowerReductionsPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    FailureOr<Workgroup> workgroup = Workgroup::get(kernel);
    if (failed(workgroup) || failed(verifyLayouts(kernel, *workgroup)))
      return signalPassFailure();
    SmallVector<ReduceOp> reductions;
    kernel.walk([&](ReduceOp op) { reductions.push_back(op); });
    for_each(reductions, deferSum);
    for_each(reductions, lower);
  }
};
} // namespace
