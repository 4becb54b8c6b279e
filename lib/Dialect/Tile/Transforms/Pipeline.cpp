// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Before, and after with two stages:
//
//     for t:                      store(load(0)); next = load(1)
//       store(load(t))            for t:
//       dot(read())                 dot(read())
//                                   store(next); next = load(t + 2)
//
// An op is moved to another trip by substituting in its index map.

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SetVector.h"

namespace pumice::tile {
#define GEN_PASS_DEF_PIPELINE
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

namespace {
/// A store to LDS that depends on the trip number alone, and all that the loop
/// does for it.
struct Feed {
  LdsStoreOp store;
  SmallVector<LoadOp> loads;
  /// In order, without the loads, and ending with the store.
  SmallVector<Operation *> rest;
};

class Pipeliner {
public:
  Pipeliner(scf::ForOp loop, int64_t buffers)
      : loop(loop), buffers(buffers), rewriter(loop) {}

  void run();

private:
  bool canMove(Operation *op);
  std::optional<Feed> findFeed(LdsStoreOp store);
  Operation *cloneAt(Operation *op, Value trip, int64_t ahead,
                     IRMapping &mapping);
  Value carry(Value initial);
  Operation *getLastConsumer(const Feed &feed);
  void pipeline(ArrayRef<Feed> feeds);
  void prefetch(LoadOp load);
  void readAhead(DotOp dot, unsigned side);

  scf::ForOp loop;
  int64_t buffers;
  IRRewriter rewriter;
  /// The buffers that are filled a trip ahead.
  DenseSet<Value> fed;
};
} // namespace

bool Pipeliner::canMove(Operation *op) {
  if (auto load = dyn_cast<LoadOp>(op))
    return readsConstantMemory(load) &&
           all_of(op->getOperands(), [&](Value operand) {
             return operand == loop.getInductionVar() ||
                    loop.isDefinedOutsideOfLoop(operand);
           });
  return (isPure(op) || isa<LdsStoreOp>(op)) && op->getNumRegions() == 0 &&
         all_of(op->getOperands(), [&](Value operand) {
           return operand.getDefiningOp() ||
                  loop.isDefinedOutsideOfLoop(operand) ||
                  (operand == loop.getInductionVar() &&
                   isa<MappedOpInterface>(op));
         });
}

std::optional<Feed> Pipeliner::findFeed(LdsStoreOp store) {
  Value buffer = store.getBuffer();
  if (loop.isDefinedOutsideOfLoop(buffer) || store.getTrip() ||
      store.getBuffer().getType().getStages() != 1 ||
      !all_of(buffer.getUsers(), [&](Operation *user) {
        return user == store ||
               (isa<LdsLoadOp>(user) && user->getParentOp() == loop &&
                store->isBeforeInBlock(user));
      }))
    return std::nullopt;
  llvm::SetVector<Operation *> slice;
  slice.insert(store);
  for (size_t i = 0; i < slice.size(); ++i) {
    if (!canMove(slice[i]))
      return std::nullopt;
    for (Value operand : slice[i]->getOperands())
      if (operand != buffer && operand.getDefiningOp() &&
          !loop.isDefinedOutsideOfLoop(operand))
        slice.insert(operand.getDefiningOp());
  }
  Feed feed{store, {}, {}};
  for (Operation &op : *loop.getBody()) {
    if (!slice.contains(&op))
      continue;
    if (auto load = dyn_cast<LoadOp>(op))
      feed.loads.push_back(load);
    else
      feed.rest.push_back(&op);
  }
  return feed;
}

/// Clones `op` as it would run in trip `trip + ahead`. Past the last trip a
/// load reads nothing.
Operation *Pipeliner::cloneAt(Operation *op, Value trip, int64_t ahead,
                              IRMapping &mapping) {
  Operation *clone = rewriter.clone(*op, mapping);
  auto mapped = dyn_cast<MappedOpInterface>(clone);
  if (!mapped || !is_contained(mapped.getSymbols(), loop.getInductionVar()))
    return clone;

  BoundMap bound = BoundMap::get(mapped);
  Value *symbol = find(bound.symbols, loop.getInductionVar());
  unsigned id = bound.map.numDims + (symbol - bound.symbols.begin());
  int64_t trips = bound.map.extents[id];
  // The first trip of an empty loop may be one past the last.
  bound.map.extents[id] += trip != loop.getInductionVar();
  *symbol = trip;
  SmallVector<IndexExpr> values = getVariables(bound.map.extents);
  if (std::optional<int64_t> constant = getConstantIntValue(trip))
    values[id] = *constant;
  values[id] = values[id] + ahead;
  bound.map = bound.map.substitute(values);

  if (isa<LoadOp>(clone)) {
    IndexExpr end = getConstantIntValue(loop.getUpperBound()).value_or(0);
    if (!getConstantIntValue(loop.getUpperBound())) {
      Value upper = loop.getUpperBound();
      end = IndexExpr::variable(bound.map.extents.size(), trips + 1);
      bound.map.extents.push_back(trips + 1);
      bound.symbols.push_back(upper);
    }
    bound.map.validity.add(Bound::notNegative(end - values[id] - 1));
  }
  bound.assignTo(mapped);
  return clone;
}

/// Adds a carried value to the loop, which yields it unchanged for now. The
/// loop is made anew, so its other arguments change too.
Value Pipeliner::carry(Value initial) {
  loop = cast<scf::ForOp>(*loop.replaceWithAdditionalYields(
      rewriter, initial, /*replaceInitOperandUsesInLoop=*/false,
      [](OpBuilder &, Location, ArrayRef<BlockArgument> arguments) {
        return SmallVector<Value>(arguments);
      }));
  return loop.getRegionIterArgs().back();
}

/// The last op that uses what is read from the feed's buffer.
Operation *Pipeliner::getLastConsumer(const Feed &feed) {
  Operation *last = feed.store;
  auto extendTo = [&](Operation *op) {
    op = loop.getBody()->findAncestorOpInBlock(*op);
    if (last->isBeforeInBlock(op) && op != loop.getBody()->getTerminator())
      last = op;
  };
  for (Operation *read : feed.store->getOperand(1).getUsers()) {
    extendTo(read);
    for_each(read->getUsers(), extendTo);
  }
  return last;
}

void Pipeliner::pipeline(ArrayRef<Feed> feeds) {
  // All first loads are in flight before anything waits for one.
  IRMapping first;
  rewriter.setInsertionPoint(loop);
  for (const Feed &feed : feeds)
    for (LoadOp load : feed.loads)
      cloneAt(load, loop.getLowerBound(), 0, first);

  // Each feed goes in before the op that follows its place now.
  SmallVector<Operation *> places;
  for (const Feed &feed : feeds)
    places.push_back(buffers > 1 ? &loop.getBody()->front()
                                 : getLastConsumer(feed)->getNextNode());

  for (auto [feed, place] : zip(feeds, places)) {
    LdsStoreOp store = feed.store;
    auto alloc = store.getBuffer().getDefiningOp<LdsAllocOp>();
    LdsType type = alloc.getType();
    alloc.getResult().setType(rewriter.getType<LdsType>(buffers, type.getSize(),
                                                        type.getElementType()));
    rewriter.setInsertionPoint(loop);
    auto hoisted = cast<LdsAllocOp>(rewriter.clone(*alloc));
    alloc.replaceAllUsesWith(hoisted.getResult());
    fed.insert(hoisted);
    auto setStage = [&](auto access, Value trip, int64_t ahead) {
      if (buffers == 1)
        return;
      access.getTripMutable().assign(trip);
      access.setStage(ahead);
    };
    for (Operation *user : hoisted->getUsers())
      if (auto read = dyn_cast<LdsLoadOp>(user))
        setStage(read, loop.getInductionVar(), 0);

    Operation *last = nullptr;
    for (Operation *op : feed.rest)
      last = cloneAt(op, loop.getLowerBound(), 0, first);
    setStage(cast<LdsStoreOp>(last), loop.getLowerBound(), 0);

    IRMapping next, none;
    SmallVector<unsigned> slots;
    for (LoadOp load : feed.loads) {
      rewriter.setInsertionPoint(loop);
      slots.push_back(loop.getNumResults());
      carry(cloneAt(load, loop.getLowerBound(), 1, none)->getResult(0));
    }
    for (auto [load, slot] : zip(feed.loads, slots))
      next.map(load->getResult(0), loop.getRegionIterArg(slot));
    rewriter.setInsertionPoint(place);
    for (Operation *op : feed.rest)
      last = cloneAt(op, loop.getInductionVar(), 1, next);
    setStage(cast<LdsStoreOp>(last), loop.getInductionVar(), 1);
    for (auto [load, slot] : zip(feed.loads, slots))
      loop.getBody()->getTerminator()->setOperand(
          slot, cloneAt(load, loop.getInductionVar(), 2, none)->getResult(0));
  }
  for (const Feed &feed : feeds)
    feed.store->erase();
}

/// A load that goes straight to its users runs one trip ahead.
void Pipeliner::prefetch(LoadOp load) {
  IRMapping none;
  rewriter.setInsertionPoint(loop);
  Value current =
      carry(cloneAt(load, loop.getLowerBound(), 0, none)->getResult(0));
  rewriter.setInsertionPoint(loop.getBody()->getTerminator());
  loop.getBody()->getTerminator()->setOperand(
      loop.getNumResults() - 1,
      cloneAt(load, loop.getInductionVar(), 1, none)->getResult(0));
  rewriter.replaceOp(load, current);
}

/// The elements of an operand that the dot starts with: the first vector of the
/// depth, and of the larger operand only two fragments.
static Bound getFirstFragments(DotOp dot, unsigned side) {
  const LinearLayout &layout = *getLayout(dot.getOperand(side));
  const TileShape &shape = layout.shape;
  unsigned other = getLayout(dot.getOperand(1 - side))->getNumRegisters();
  bool isLarger = layout.getNumRegisters() + (side == 0) > other;
  unsigned depthBits =
      llvm::Log2_32(128 / getElementBits(dot.getOperand(side)));
  unsigned rowBits = isLarger ? 1 : 32;

  IndexExpr later;
  SmallVector<IndexExpr> coordinates = getVariables(shape.getExtents());
  auto isDepth = [&](unsigned dim) { return getShape(dot)[dim] == 1; };
  for (Bits bit : layout.registers) {
    for (auto [dim, step] : enumerate(shape.getCoordinates(bit))) {
      unsigned &left = isDepth(dim) ? depthBits : rowBits;
      if (step && left)
        --left;
      else if (step)
        later = later + coordinates[dim].floorDiv(step).mod(2);
    }
  }
  for (auto [dim, coordinate] : enumerate(coordinates))
    if (isDepth(dim) || isLarger)
      later = later + coordinate.floorDiv(int64_t(1) << shape.getNumBits(dim))
                          .floorDiv(isDepth(dim) || !rowBits ? 1 : 2);
  return {later, 0, 0};
}

/// Reads the first fragments at the end of the trip before, so that a trip
/// starts by multiplying. The unused registers of both reads are dead code.
void Pipeliner::readAhead(DotOp dot, unsigned side) {
  auto read = dot.getOperand(side).getDefiningOp<LdsLoadOp>();
  if (!read || !read.getSymbols().empty() || !getLayout(read) ||
      !fed.contains(read.getBuffer()))
    return;
  auto cloneRead = [&](Value trip, int64_t ahead) {
    auto clone = cast<LdsLoadOp>(rewriter.clone(*read));
    if (clone.getTrip()) {
      clone.getTripMutable().assign(trip);
      clone.setStage(ahead);
    }
    return clone.getResult();
  };
  rewriter.setInsertionPoint(loop);
  Value early = carry(cloneRead(loop.getLowerBound(), 0));
  Operation *yield = loop.getBody()->getTerminator();
  rewriter.setInsertionPoint(yield);
  yield->setOperand(loop.getNumResults() - 1,
                    cloneRead(loop.getInductionVar(), 1));

  rewriter.setInsertionPoint(dot);
  ArrayRef<int64_t> shape = getShape(read);
  Value isFirst =
      ValidOp::create(rewriter, read.getLoc(),
                      getTileType(*getLayout(read), rewriter.getI1Type()),
                      rewriter.getAttr<rock::MapAttr>(
                          IndexMap{to_vector(shape), unsigned(shape.size()), 0,
                                   getFirstFragments(dot, side)}),
                      {});
  dot->setOperand(side, arith::SelectOp::create(rewriter, read.getLoc(),
                                                isFirst, early, read));
}

void Pipeliner::run() {
  SmallVector<Feed> feeds;
  for (LdsStoreOp store : loop.getOps<LdsStoreOp>())
    if (std::optional<Feed> feed = findFeed(store))
      feeds.push_back(*feed);
  DenseSet<Operation *> staged;
  for (const Feed &feed : feeds)
    staged.insert_range(feed.loads);
  SmallVector<LoadOp> direct;
  for (LoadOp load : loop.getOps<LoadOp>())
    if (!staged.contains(load) && isTile(load) && canMove(load))
      direct.push_back(load);

  pipeline(feeds);
  for (LoadOp load : direct)
    prefetch(load);
  DotOp first = *loop.getOps<DotOp>().begin();
  // Fragments that are copied across lanes are too large to hold on to.
  if (first.getInstruction() && getLayout(first.getLhs()) &&
      getLayout(first.getLhs())->lanes.back())
    for (unsigned side : {0, 1})
      readAhead(first, side);
}

namespace {
struct PipelinePass : tile::impl::PipelineBase<PipelinePass> {
  void runOnOperation() override {
    SmallVector<scf::ForOp> loops;
    getOperation().walk([&](scf::ForOp loop) { loops.push_back(loop); });
    for (scf::ForOp loop : loops) {
      auto stages =
          dyn_cast_or_null<IntegerAttr>(loop->removeAttr(kStagesAttr));
      if (stages && stages.getValue().sge(2) && !loop.getOps<DotOp>().empty() &&
          loop.getOps<scf::ForOp>().empty() &&
          getConstantIntValue(loop.getStep()) == 1 &&
          loop.getInductionVar().getType().isInteger(32))
        Pipeliner(loop, stages.getValue().sge(3) ? 2 : 1).run();
    }
    rock::eraseDeadOps(getOperation());
  }
};
} // namespace
