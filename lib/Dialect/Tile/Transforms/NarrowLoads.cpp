// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each coordinate d is written as `run * q + r`. If the index then has no r,
// the address is the same along each run, and q is the narrow coordinate.

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "pumice/Dialect/Tile/Transforms/Remarks.h"

namespace pumice::tile {
#define GEN_PASS_DEF_NARROWREDUNDANTLOADS
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

namespace {
/// A map in which q has the number of d, and the r follow the symbols.
struct SplitMap {
  IndexMap map;
  unsigned firstRest;

  SplitMap(const IndexMap &original, ArrayRef<int64_t> runs)
      : firstRest(original.extents.size()) {
    SmallVector<IndexExpr> values = getVariables(original.extents);
    SmallVector<int64_t> extents = original.extents;
    for (auto [dim, run] : enumerate(runs)) {
      extents[dim] /= run;
      values[dim] = IndexExpr::variable(dim, extents[dim]) * run +
                    IndexExpr::variable(firstRest + dim, run);
    }
    map = original.substitute(values);
    map.extents = extents;
  }

  /// The dimensions whose r is among `variables`.
  VariableSet getRests(VariableSet variables) const {
    return variables >> firstRest;
  }
};
} // namespace

static int64_t findRun(const IndexMap &map, unsigned dim) {
  int64_t extent = map.extents[dim];
  if (!(map.index.getVariables() & variableBit(dim)))
    return extent;
  SmallVector<int64_t> runs(map.numDims, 1);
  // A linear term moves at every step, and spares the search.
  for (runs[dim] = map.index.getCoefficient(dim) && map.getTypicalStride(dim)
                       ? 1
                       : extent & -extent;
       runs[dim] > 1; runs[dim] /= 2)
    if (SplitMap split(map, runs);
        !split.getRests(split.map.index.getVariables()))
      break;
  return runs[dim];
}

/// The condition that `bound` holds for some r, if that is a bound again.
static std::optional<Bound> eliminateRests(const Bound &bound,
                                           const SplitMap &split) {
  IndexExpr rests = bound.getExpr().filter([&](const IndexExpr::Term &term) {
    return split.getRests(term.atom->variables);
  });
  if (!all_of(rests.getTerms(), [](const IndexExpr::Term &term) {
        return term.atom->isVariable();
      }))
    return std::nullopt;
  // Between two limits, the steps of r must not be able to jump over both.
  if (bound.limitsBelow() && bound.limitsAbove() &&
      any_of(rests.getTerms(), [&](const IndexExpr::Term &term) {
        return std::abs(term.coefficient) > bound.getHi() - bound.getLo() + 1;
      }))
    return std::nullopt;
  IndexRange range = rests.getRange();
  return Bound(bound.getExpr() - rests, bound.getLo() - range.hi,
               bound.getHi() - range.lo);
}

namespace {
struct Narrowing {
  IndexMap map;
  /// Some element of the broadcast may be invalid although its source is valid.
  bool needsMask = false;
};
} // namespace

static std::optional<Narrowing> narrow(const IndexMap &map,
                                       SmallVector<int64_t> runs) {
  if (!getVaryingDims(runs))
    return std::nullopt;
  SplitMap split(map, runs);
  Narrowing narrowing{split.map};
  narrowing.map.validity = {};
  VariableSet seen = 0,
              blocked = split.getRests(split.map.index.getVariables());
  for (const Bound &bound : split.map.validity) {
    VariableSet rests = split.getRests(bound.getVariables());
    std::optional<Bound> kept = rests ? eliminateRests(bound, split) : bound;
    // A mask that cuts across both kinds of dimension costs a full tile anyway.
    bool isDiagonal = rests && (bound.getVariables() & map.getDims() & ~rests);
    if (!kept || isDiagonal || (rests & seen))
      blocked |= rests;
    else
      narrowing.map.validity.add(*kept);
    seen |= rests;
  }
  narrowing.needsMask = seen;
  return blocked ? narrow(map, rock::keepDims(runs, ~blocked)) : narrowing;
}

static void narrowLoad(LoadOp load) {
  auto type = dyn_cast<RankedTensorType>(load.getType());
  const IndexMap &map = load.getMap().getValue();
  if (!type || type.getEncoding() ||
      map.extents.size() + map.numDims > kMaxVariables)
    return;
  SmallVector<int64_t> runs;
  for (unsigned dim = 0; dim < map.numDims; ++dim)
    runs.push_back(findRun(map, dim));
  std::optional<Narrowing> narrowing = narrow(map, runs);
  // E8M0 has no zero to select.
  if (!narrowing ||
      (narrowing->needsMask && isa<Float8E8M0FNUType>(type.getElementType()))) {
    if (getVaryingDims(runs) && hasListener(load))
      report(load.getLoc(), kNarrowingRemarks, "NotNarrowed",
             "a tile of " + describeTile(load) +
                 " repeats its elements, but its mask keeps it whole");
    return;
  }

  OpBuilder builder(load);
  Location loc = load.getLoc();
  IndexValueMap bound =
      IndexValueMap{narrowing->map, load.getSymbols()}.compact();
  Value tile = LoadOp::create(builder, loc, type.clone(bound.map.getShape()),
                              load.getBuffer(),
                              bound.getAttr(type.getContext()), bound.symbols);
  if (hasListener(load))
    report(loc, kNarrowingRemarks, "Narrowed",
           "a tile of " + describeTile(load) +
               " repeats its elements, so it is loaded as " +
               describeTile(tile) +
               (narrowing->needsMask ? ", and masked afterwards" : ""));
  tile = BroadcastOp::create(builder, loc, type, tile);
  if (narrowing->needsMask) {
    IndexValueMap mask = IndexValueMap::get(load);
    mask.map.index = 0;
    mask = mask.compact();
    Value valid =
        ValidOp::create(builder, loc, type.clone(builder.getI1Type()),
                        mask.getAttr(type.getContext()), mask.symbols);
    tile = arith::SelectOp::create(builder, loc, valid, tile,
                                   rock::createConstant(builder, loc, type, 0));
  }
  load.replaceAllUsesWith(tile);
  load.erase();
}

/// op(broadcast(a), constant)  ->  broadcast(op(a, constant))
static void hoistAboveBroadcasts(Operation *op) {
  if (!op->hasTrait<OpTrait::Elementwise>() || op->getNumResults() != 1 ||
      !isTile(op->getResult(0)) || getLayout(op->getResult(0)))
    return;
  // A hint, such as to skip the op where it can, pays only on the whole tile.
  if (!op->getDiscardableAttrs().empty())
    return;
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  SmallVector<int64_t> shape(type.getRank(), 1);
  for (Value operand : op->getOperands()) {
    auto broadcast = operand.getDefiningOp<BroadcastOp>();
    SplatElementsAttr splat;
    if (broadcast && isTile(broadcast.getSource())) {
      for (auto [extent, own] : zip(shape, getShape(broadcast.getSource())))
        extent = std::max(extent, own);
    } else if (!matchPattern(operand, m_Constant(&splat))) {
      return;
    }
  }
  if (ArrayRef(shape) == type.getShape())
    return;

  OpBuilder builder(op);
  for (OpOperand &use : op->getOpOperands()) {
    auto narrowType = cast<RankedTensorType>(use.get().getType()).clone(shape);
    if (SplatElementsAttr splat; matchPattern(use.get(), m_Constant(&splat))) {
      use.set(arith::ConstantOp::create(builder, op->getLoc(),
                                        splat.resizeSplat(narrowType)));
      continue;
    }
    use.set(use.get().getDefiningOp<BroadcastOp>().getSource());
    if (use.get().getType() != narrowType)
      use.set(
          BroadcastOp::create(builder, op->getLoc(), narrowType, use.get()));
  }
  Value result = op->getResult(0);
  result.setType(type.clone(shape));
  builder.setInsertionPointAfter(op);
  auto broadcast = BroadcastOp::create(builder, op->getLoc(), type, result);
  result.replaceAllUsesExcept(broadcast, broadcast);
}

namespace {
struct NarrowLoadsPass : tile::impl::NarrowRedundantLoadsBase<NarrowLoadsPass> {
  void runOnOperation() override {
    getOperation().walk(narrowLoad);
    getOperation().walk(hoistAboveBroadcasts);
    rock::eraseDeadOps(getOperation());
  }
};
} // namespace
