// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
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

/// Whether `op` is what rock::createCombination makes for `combiner`.
static bool combinesBy(Operation *op, rock::Combiner combiner) {
  switch (combiner) {
  case rock::Combiner::Sum:
    return isa<arith::AddFOp, arith::AddIOp>(op);
  case rock::Combiner::Max:
    return isa<arith::MaximumFOp, arith::MaxSIOp>(op);
  case rock::Combiner::MaxNumber:
    return isa<arith::MaxNumFOp, arith::MaxSIOp>(op);
  case rock::Combiner::UnsignedMax:
    return isa<arith::MaxUIOp>(op);
  }
  llvm_unreachable("unknown combiner");
}

static bool isIdentity(Value value, rock::Combiner combiner) {
  bool isZero = combiner == rock::Combiner::Sum ||
                combiner == rock::Combiner::UnsignedMax;
  if (APInt bits; matchPattern(value, m_ConstantInt(&bits)))
    return isZero ? bits.isZero() : bits.isMinSignedValue();
  return rock::getConstantFloat(value) == (isZero ? 0.0 : -INFINITY);
}

/// In `carried = combine(carried, reduce(x))`, and in a sum's
/// `carried = carried * factor + reduce(x)`, each thread can keep the result
/// for its own elements, as long as nothing else in the loop looks at it.
static void deferPastLoop(ReduceOp op) {
  auto loop = dyn_cast<scf::ForOp>(op->getParentOp());
  if (!loop || !op->hasOneUse())
    return;
  rock::Combiner combiner = op.getCombiner();
  OpOperand &term = *op->use_begin();
  Operation *update = term.getOwner();
  bool rescales = isa<math::FmaOp>(update) && combiner == rock::Combiner::Sum &&
                  term.getOperandNumber() == 2;
  if (!(rescales || combinesBy(update, combiner)) || !update->hasOneUse() ||
      *update->user_begin() != loop.getBody()->getTerminator())
    return;
  unsigned slot = update->use_begin()->getOperandNumber();
  Value carried = loop.getRegionIterArg(slot), result = loop.getResult(slot);
  OpOperand &init = loop.getInitArgsMutable()[slot];
  if (update->getOperand(term.getOperandNumber() == 0) != carried ||
      !carried.hasOneUse() ||
      !isIdentity(stripConversions(init.get()), combiner))
    return;

  LinearLayout reduced = *getLayout(op);
  LinearLayout perThread =
      getPartialLayout(*getLayout(op.getSource()), reduced.shape, ~Bits(0));
  RankedTensorType type = getTileType(perThread, op.getType().getElementType());
  OpBuilder builder(loop);
  Location loc = op.getLoc();
  init.set(rock::createIdentity(builder, loc, combiner, type));
  builder.setInsertionPoint(update);
  term.set(createPartial(builder, loc, combiner, op.getSource(), perThread));
  if (rescales)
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
    for_each(reductions, deferPastLoop);
    for_each(reductions, lower);
  }
};
} // namespace
