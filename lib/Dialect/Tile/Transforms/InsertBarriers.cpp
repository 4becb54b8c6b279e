// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A forward walk keeps the accesses since the last barrier, and puts a new one
// before the first access that conflicts with one of them. Control flow is the
// same in all threads, so a barrier is safe anywhere. While half of the waves
// lag, an access stays pending for two barriers.

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace pumice::tile {
#define GEN_PASS_DEF_INSERTBARRIERS
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

namespace {
struct Access {
  LdsAllocOp alloc;
  bool isWrite;
  /// The stage is `trip + stage`, where a null `trip` is 0, unless it has been
  /// lost track of.
  Value trip;
  std::optional<int64_t> stage;
  /// A store that writes other elements in each trip, while its loop runs.
  Operation *advancing = nullptr;
  /// How many barriers must still pass before all waves are done with it.
  unsigned barriers = 1;

  bool operator==(const Access &) const = default;
};

using Pending = SmallVector<Access>;
} // namespace

/// Whether no two trips of the loop around `store` write the same element. That
/// is so if the index is a number in mixed radix, with the trip as one digit.
static bool advancesWithTrip(LdsStoreOp store) {
  auto loop = dyn_cast<scf::ForOp>(store->getParentOp());
  if (!loop)
    return false;
  const IndexMap &map = store.getMap().getValue();
  SmallVector<std::pair<int64_t, int64_t>> digits;
  bool hasTrip = false;
  for (const auto &[atom, coefficient] : map.index.getTerms()) {
    digits.emplace_back(std::abs(coefficient), atom->range.hi - atom->range.lo);
    hasTrip |= atom->isVariable() && atom->parameter >= map.numDims &&
               store.getSymbols()[atom->parameter - map.numDims] ==
                   loop.getInductionVar();
  }
  sort(digits);
  int64_t reach = 0;
  return hasTrip && all_of(digits, [&](std::pair<int64_t, int64_t> digit) {
           return std::exchange(reach, reach + digit.first * digit.second) <
                  digit.first;
         });
}

template <typename Op>
static Access getAccess(Op op, bool isWrite) {
  return {op.getBuffer().template getDefiningOp<LdsAllocOp>(), isWrite,
          op.getTrip(), static_cast<int64_t>(op.getStage())};
}

/// A view is read by its dot, until that is awaited.
static Pending getAccesses(Operation *op) {
  Pending accesses;
  TypeSwitch<Operation *>(op)
      .Case([&](LdsLoadOp load) { accesses = {getAccess(load, false)}; })
      .Case([&](CopyOp copy) { accesses = {getAccess(copy, true)}; })
      .Case([&](LdsStoreOp store) {
        accesses = {getAccess(store, true)};
        accesses[0].advancing = advancesWithTrip(store) ? op : nullptr;
      })
      .Case([&](DotOp dot) {
        for (Value operand : dot.getOperands())
          if (auto view = operand.getDefiningOp<LdsViewOp>())
            accesses.push_back(getAccess(view, false));
      })
      .Case([&](AwaitDotsOp await) {
        for (Value tile : await.getTiles())
          if (auto dot = tile.getDefiningOp<DotOp>())
            accesses.append(getAccesses(dot));
      });
  return accesses;
}

static bool conflict(Access a, Access b) {
  if ((!a.isWrite && !b.isWrite) || (a.advancing && a.advancing == b.advancing))
    return false;
  if (a.alloc == b.alloc)
    return a.trip != b.trip || !a.stage || !b.stage ||
           (*a.stage - *b.stage) % a.alloc.getType().getStages() == 0;
  auto endsBefore = [](LdsAllocOp first, LdsAllocOp second) {
    return first.getOffset().value_or(0) + first.getType().getBytes() <=
           second.getOffset().value_or(0);
  };
  return !endsBefore(a.alloc, b.alloc) && !endsBefore(b.alloc, a.alloc);
}

/// Returns whether `into` grew.
static bool merge(Pending &into, const Pending &other) {
  size_t size = into.size();
  for (const Access &access : other)
    if (!is_contained(into, access))
      into.push_back(access);
  return into.size() > size;
}

static void passBarrier(Pending &pending) {
  for (Access &access : pending)
    --access.barriers;
  erase_if(pending, [](const Access &access) { return !access.barriers; });
}

/// Puts barriers before `op` until no pending access is in its way.
static void separate(Operation *op, Pending &pending,
                     function_ref<bool(Access)> isInWay) {
  OpBuilder builder(op);
  for (; any_of(pending, isInWay); passBarrier(pending))
    BarrierOp::create(builder, op->getLoc());
}

static void visitBlock(Block &block, Pending &pending, bool lags);

/// Whether `loop` only reads LDS, some of it after a pending write. One barrier
/// before it then does for all its trips.
static bool needsBarrierBefore(scf::ForOp loop, const Pending &pending) {
  bool conflicts = false;
  WalkResult result = loop.walk([&](Operation *op) {
    Pending accesses = getAccesses(op);
    for (Access access : accesses)
      conflicts |= any_of(
          pending, [&](Access other) { return conflict(access, other); });
    return WalkResult(
        failure(any_of(accesses, std::mem_fn(&Access::isWrite)) ||
                isa<BarrierOp, PhaseOp, ArriveOp, AwaitCopiesOp>(op)));
  });
  return conflicts && !result.wasInterrupted();
}

static void visitLoop(scf::ForOp loop, Pending &pending, bool lags) {
  if (needsBarrierBefore(loop, pending))
    separate(loop, pending, [](Access) { return true; });
  Value trip = loop.getInductionVar();
  bool startsAtZero = matchPattern(loop.getLowerBound(), m_Zero());
  Pending atTop = pending;
  for (Access &access : atTop)
    if (access.trip ? access.trip == loop.getLowerBound() : startsAtZero)
      access.trip = trip;

  // There are finitely many different accesses, so this ends.
  Pending atEnd;
  do {
    atEnd = atTop;
    visitBlock(*loop.getBody(), atEnd, lags);
    for (Access &access : atEnd) {
      if (access.trip == trip && access.stage &&
          matchPattern(loop.getStep(), m_One()))
        access.stage =
            llvm::mod(*access.stage - 1, access.alloc.getType().getStages());
      else if (access.trip && !loop.isDefinedOutsideOfLoop(access.trip))
        access.stage.reset();
    }
  } while (merge(atTop, atEnd));

  for (Access &access : atEnd) {
    access.stage.reset();
    access.advancing = nullptr;
  }
  merge(pending, atEnd);
}

static void visitBlock(Block &block, Pending &pending, bool lags) {
  for (Operation &op : block) {
    unsigned barriers = lags ? 2 : 1;
    if (isa<BarrierOp, PhaseOp, CatchUpOp>(op)) {
      passBarrier(pending);
      lags &= !isa<CatchUpOp>(op);
    } else if (isa<LagOp>(op)) {
      // One barrier here is cheaper than one in every trip.
      separate(&op, pending, std::mem_fn(&Access::isWrite));
      lags = true;
    } else if (auto arrive = dyn_cast<ArriveOp>(op)) {
      // It has barriers of its own, and then reads the ticket.
      pending = {
          {arrive.getTicket().getDefiningOp<LdsAllocOp>(), false, {}, 0}};
    } else if (auto await = dyn_cast<AwaitCopiesOp>(op)) {
      // A copy counts as a write both where it starts, against earlier
      // accesses, and here, against later ones.
      for (Value buffer : await.getBuffers())
        merge(pending, {{buffer.getDefiningOp<LdsAllocOp>(),
                         true,
                         {},
                         std::nullopt,
                         nullptr,
                         barriers}});
    } else if (Pending accesses = getAccesses(&op); !accesses.empty()) {
      for (Access &access : accesses) {
        separate(&op, pending,
                 [&](Access other) { return conflict(access, other); });
        access.barriers = barriers;
      }
      merge(pending, accesses);
    } else if (auto roles = dyn_cast<RolesOp>(op)) {
      // Channels order all that the producer does.
      visitBlock(roles.getConsumer().front(), pending, lags);
    } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
      visitLoop(loop, pending, lags);
    } else if (isa<scf::IfOp>(op)) {
      Pending after;
      for (Region &region : op.getRegions()) {
        Pending inside = pending;
        if (!region.empty())
          visitBlock(region.front(), inside, lags);
        merge(after, inside);
      }
      pending = after;
    }
  }
}

static bool isUnderDivergentBranch(Operation *op) {
  if (getAccesses(op).empty() && !isa<BarrierOp, PhaseOp, LagOp, ArriveOp>(op))
    return false;
  while ((op = op->getParentOfType<scf::IfOp>()))
    if (op->getOperand(0).getDefiningOp<ExceedsOp>())
      return true;
  return false;
}

namespace {
struct InsertBarriersPass : tile::impl::InsertBarriersBase<InsertBarriersPass> {
  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    WalkResult result = kernel.walk([&](Operation *op) -> WalkResult {
      if (auto alloc = dyn_cast<LdsAllocOp>(op); alloc && !alloc.getOffset())
        return op->emitOpError("has no offset; run tile-plan-lds first");
      if (op->getNumSuccessors() ||
          (op->getNumRegions() &&
           !isa<func::FuncOp, scf::ForOp, scf::IfOp, RolesOp>(op)))
        return op->emitOpError(
            "is not scf.for or scf.if, the control flow of tiles");
      if (isa<ExceedsOp>(op) &&
          !all_of(op->getUsers(), llvm::IsaPred<scf::IfOp>))
        return op->emitOpError("differs between waves, so only an scf.if may "
                               "use it; branch on it directly");
      if (isUnderDivergentBranch(op))
        return op->emitOpError("is under a branch on a tile.exceeds, which not "
                               "all waves take; move it out");
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      return signalPassFailure();
    Pending pending;
    for (Block &block : kernel.getBody())
      visitBlock(block, pending, /*lags=*/false);
  }
};
} // namespace
