// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AsyncDots.h"

#include "AnchorLayouts.h"
#include "Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Algebra/LayoutConversion.h"
#include "pumice/Algebra/LdsOperand.h"

using namespace pumice;
using namespace pumice::tile;

/// Whether `value` comes of `source` by ops of that block.
static bool dependsOn(Value value, Operation *source) {
  DenseSet<Operation *> reached = {source};
  for (Operation *op = source->getNextNode(); op; op = op->getNextNode())
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (reached.contains(operand.getDefiningOp()))
          reached.insert(op);
    });
  return reached.contains(value.getDefiningOp());
}

//===----------------------------------------------------------------------===//
// Operands in LDS
//===----------------------------------------------------------------------===//

/// Whether threads hold vectors of `source` that run across K. An instruction
/// can transpose only 16-bit elements.
static bool runsAlongRows(const LinearLayout &source, const OperandBits &bits,
                          unsigned elementBits) {
  return elementBits == 16 && ArrayRef(source.registers).take_front(2) ==
                                  ArrayRef(bits.rows).take_front(2);
}

/// Rows of panels run the way that `source` has its vectors, for as long as
/// they stay in one dimension. Then no copy has to transpose.
static Bases choosePanels(const LinearLayout &source, const OperandBits &bits,
                          Bits contracted, unsigned elementBits) {
  const TileShape &shape = source.shape;
  auto complete = [](Bases first, Bits all) {
    first.append(splitBits(all & ~getSupport(first)));
    return first;
  };
  Bases along = complete(bits.contracted, contracted);
  Bases across = complete(bits.rows, shape.getAllBits() & ~contracted);
  size_t least = bits.contracted.size();
  if (runsAlongRows(source, bits, elementBits)) {
    std::swap(along, across);
    least = llvm::Log2_64(8 * Panels::kVectorBytes / elementBits);
  }
  unsigned dim = 0;
  while (!(shape.getMask(dim) & along[0]))
    ++dim;
  size_t length = least;
  while (length < along.size() && (along[length] & shape.getMask(dim)) &&
         elementBits << length < 8 * Panels::kMostRowBytes)
    ++length;
  along.insert(along.begin() + length, across.begin(), across.end());
  return Panels::getSwizzle(along, (elementBits << length) / 8, elementBits);
}

namespace {
class Stager {
public:
  Stager(DotOp dot, const Workgroup &workgroup)
      : dot(dot), instruction(*workgroup.getAsyncInstruction(dot)),
        workgroup(workgroup), builder(dot) {}

  void run();

private:
  Value viewInPlace(unsigned side);
  bool mayStayInRegisters(Value operand);
  Value stage(unsigned side);

  DotOp dot;
  const MatrixInstruction &instruction;
  const Workgroup &workgroup;
  OpBuilder builder;
};
} // namespace

/// For an operand that is read from LDS anyway, such as a window of a patch.
Value Stager::viewInPlace(unsigned side) {
  Value operand = dot.getOperand(side);
  auto load = stripConversions(operand).getDefiningOp<LdsLoadOp>();
  if (!load || load->getBlock() != dot->getBlock() ||
      any_of(load.getBuffer().getUsers(),
             [&](Operation *user) {
               Operation *here = dot->getBlock()->findAncestorOpInBlock(*user);
               return !isa<LdsLoadOp, LdsViewOp>(user) && here &&
                      load->isBeforeInBlock(here);
             }) ||
      !LdsOperand::get(
          load.getMap().getValue(), *getLayout(operand),
          load.getBuffer().getDefiningOp<LdsAllocOp>().getSwizzleBases(),
          instruction, side))
    return {};
  return LdsViewOp::create(builder, load.getLoc(), operand.getType(),
                           load.getBuffer(), load.getMap(), load.getSymbols(),
                           load.getTrip(), load.getStage());
}

/// Only what another dot has just given does. Anything else could turn out to
/// be the same in each trip, and ptxas 12.9 and 13.0 overwrite the registers of
/// such an operand once the first trip has multiplied it.
bool Stager::mayStayInRegisters(Value operand) {
  return planConversion(*getLayout(stripConversions(operand)),
                        *getLayout(operand), getElementBits(operand))
                 .kind != ConversionPlan::Kind::Lds &&
         any_of(dot->getBlock()->getOps<AwaitDotsOp>(),
                [&](AwaitDotsOp await) { return dependsOn(operand, await); });
}

Value Stager::stage(unsigned side) {
  Value operand = dot.getOperand(side), source = stripConversions(operand);
  const LinearLayout &layout = *getLayout(operand);
  unsigned elementBits = getElementBits(operand);
  OperandBits bits = OperandBits::get(layout, instruction, side);
  // The solver may have had it loaded as fragments, to spare a conversion.
  if (auto load = operand.getDefiningOp<LoadOp>(); load && load->hasOneUse()) {
    auto coalesce = [&](ArrayRef<Bits> wanted) {
      return getCoalescedLayout(load.getMap().getValue(), elementBits, wanted,
                                workgroup);
    };
    LinearLayout plain = coalesce({});
    setLayout(source, runsAlongRows(plain, bits, elementBits)
                          ? plain
                          : coalesce(ArrayRef(bits.contracted).drop_back()));
  }

  const TileShape &shape = layout.shape;
  Bits contracted = 0;
  for (auto [dim, extent] : enumerate(getShape(dot)))
    contracted |= extent == 1 ? shape.getMask(dim) : 0;
  auto swizzle = builder.getDenseI32ArrayAttr(llvm::to_vector_of<int32_t>(
      choosePanels(*getLayout(source), bits, contracted, elementBits)));
  rock::MapAttr map =
      IndexValueMap::getIdentity(shape).getAttr(builder.getContext());
  Type element = getElementTypeOrSelf(source);

  // Another dot may have the same operand.
  Value buffer;
  for (Operation *user : source.getUsers())
    if (auto store = dyn_cast<LdsStoreOp>(user);
        store && store.getMap() == map &&
        store->getPrevNode() == store.getBuffer().getDefiningOp() &&
        store->getBlock() == source.getParentBlock() &&
        cast<LdsAllocOp>(store->getPrevNode()).getSwizzleAttr() == swizzle)
      buffer = store.getBuffer();
  if (!buffer) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(source);
    buffer = LdsAllocOp::create(
        builder, source.getLoc(),
        builder.getType<LdsType>(1, shape.getNumElements(), element), swizzle,
        nullptr);
    LdsStoreOp::create(builder, source.getLoc(), source, buffer, map, {},
                       nullptr);
  }
  return LdsViewOp::create(builder, source.getLoc(),
                           getTileType(layout, element), buffer, map, {},
                           nullptr);
}

void Stager::run() {
  for (unsigned side : {0, 1}) {
    Value operand = dot.getOperand(side);
    if (operand.getDefiningOp<LdsViewOp>())
      continue;
    Value view = viewInPlace(side);
    if (!view && side == 1 && mayStayInRegisters(operand))
      continue;
    dot->setOperand(side, view ? view : stage(side));
    for (Operation *op = operand.getDefiningOp();
         isa_and_nonnull<ConvertLayoutOp, LdsLoadOp>(op) && op->use_empty();)
      std::exchange(op, op->getOperand(0).getDefiningOp())->erase();
  }
  if (any_of(dot->getUsers(), llvm::IsaPred<AwaitDotsOp>))
    return;
  builder.setInsertionPointAfter(dot);
  auto await = AwaitDotsOp::create(builder, dot.getLoc(), dot.getType(),
                                   dot.getResult(), 0);
  dot.getResult().replaceAllUsesExcept(await.getResult(0), await);
}

void tile::stageAsyncDots(func::FuncOp kernel, const Workgroup &workgroup) {
  SmallVector<DotOp> dots;
  kernel.walk([&](DotOp dot) {
    if (workgroup.getAsyncInstruction(dot))
      dots.push_back(dot);
  });
  for (DotOp dot : dots)
    Stager(dot, workgroup).run();
}

//===----------------------------------------------------------------------===//
// Dots that outlast their trip
//===----------------------------------------------------------------------===//

/// Whether the dot of `await` may run until the next trip gets to `first`, the
/// await that it begins with. Null stands for one at the end of that trip.
static bool mayOutlastTrip(scf::ForOp loop, AwaitDotsOp await,
                           AwaitDotsOp first) {
  auto dot = await.getTiles().size() == 1
                 ? await.getTiles()[0].getDefiningOp<DotOp>()
                 : nullptr;
  if (!dot || !await->hasOneUse() ||
      *await->user_begin() != loop.getBody()->getTerminator())
    return false;
  // What the dot reads must not be written before then.
  auto isSafe = [&](Value operand) {
    auto view = operand.getDefiningOp<LdsViewOp>();
    if (!view)
      return first && dependsOn(operand, first);
    return none_of(view.getBuffer().getUsers(), [&](Operation *user) {
      return isa<LdsStoreOp>(user) && loop->isAncestor(user);
    });
  };
  Value carried = loop.getRegionIterArg(await->use_begin()->getOperandNumber());
  return isSafe(dot.getLhs()) && isSafe(dot.getRhs()) &&
         all_of(carried.getUsers(), [&](Operation *user) {
           return first ? first->isBeforeInBlock(
                              loop.getBody()->findAncestorOpInBlock(*user))
                        : user == dot;
         });
}

void tile::deferAwaits(scf::ForOp loop) {
  auto awaits = to_vector(loop.getOps<AwaitDotsOp>());
  AwaitDotsOp first;
  ArrayRef<AwaitDotsOp> deferred = awaits;
  auto mayOutlast = [&](AwaitDotsOp await) {
    return await != first && mayOutlastTrip(loop, await, first);
  };
  if (!all_of(awaits, mayOutlast)) {
    first = awaits.front();
    deferred = deferred.take_back(find_if_not(reverse(awaits), mayOutlast) -
                                  awaits.rbegin());
  }
  constexpr size_t kMostInFlight = 7;
  if (deferred.empty() || deferred.size() > kMostInFlight)
    return;

  Location loc = loop.getLoc();
  OpBuilder builder(loop.getContext());
  builder.setInsertionPointAfter(first ? first : deferred.back());
  SmallVector<Value> carried, results;
  for (AwaitDotsOp await : deferred) {
    unsigned slot = await->use_begin()->getOperandNumber();
    results.push_back(loop.getResult(slot));
    if (first)
      carried.push_back(loop.getRegionIterArg(slot));
  }
  auto createAwait = [&](ValueRange tiles, size_t leaving) {
    auto await =
        AwaitDotsOp::create(builder, loc, tiles.getTypes(), tiles, leaving);
    for (auto [tile, result] : zip(tiles, await.getResults()))
      Value(tile).replaceAllUsesExcept(result, await);
  };
  createAwait(carried, first ? 0 : deferred.size());

  SmallVector<ReleaseOp> late;
  for (ReleaseOp release : loop.getOps<ReleaseOp>())
    if (deferred.front()->isBeforeInBlock(release))
      late.push_back(release);
  // A position is the trip's number plus something that the loop leaves alone.
  auto releaseTripBefore = [&](Value trip) {
    Value isLater = arith::CmpIOp::create(
        builder, loc, arith::CmpIPredicate::sgt, trip, loop.getLowerBound());
    IRMapping mapping;
    mapping.map(loop.getInductionVar(),
                arith::SubIOp::create(builder, loc, trip, loop.getStep()));
    for (ReleaseOp release : late)
      ReleaseOp::create(
          builder, loc, release.getChannel(),
          builder.clone(*release.getPosition().getDefiningOp(), mapping)
              ->getResult(0),
          isLater);
  };
  releaseTripBefore(loop.getInductionVar());
  builder.setInsertionPointAfter(loop);
  createAwait(results, 0);
  releaseTripBefore(loop.getUpperBound());

  for (ReleaseOp release : late)
    release.erase();
  for (AwaitDotsOp await : deferred) {
    await.replaceAllUsesWith(await.getTiles());
    await.erase();
  }
}
