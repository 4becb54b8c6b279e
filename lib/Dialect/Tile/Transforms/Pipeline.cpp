// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Before, and after with two stages:
//
//     for t:                      store(load(0)); next = load(1)
//       store(load(t))            for t:
//       dot(read())                 dot(read())
//                                   store(next); next = load(t + 2)
//
// With direct copies into three buffers:
//
//     copy(0); copy(1); await(leaving 1)
//     for t:
//       copy(t + 2); dot(read(t)); await(leaving 1)
//     await(leaving 0)
//
// The first fragments that a trip reads move to the end of the trip before. An
// op is moved to another trip by substituting in its index map.
//
// A gather counts as a load. The table that its offsets come from is read a
// trip before it, and carried:
//
//     next = gather(offsets(entry)); entry = load(table, t + 3)

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "DirectCopies.h"
#include "NarrowRows.h"
#include "PingPong.h"
#include "Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

#include <map>

namespace pumice::tile {
#define GEN_PASS_DEF_PIPELINE
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

/// Stages 1 to 3 pass through registers. Each further one is an LDS buffer.
static constexpr int64_t kStagesBeforeCopies = 2, kMaxCopyBuffers = 6;

namespace {
/// A store to LDS that depends on the trip number alone, and all that the loop
/// does for it.
struct StagedLoad {
  LdsStoreOp store;
  /// Loads and gathers.
  SmallVector<Operation *> loads;
  /// In order, without the loads, and ending with the store.
  SmallVector<Operation *> rest;
  /// The layout of the direct copy that does all of that, if one does.
  std::optional<LinearLayout> copied = std::nullopt;
};

class Pipeliner {
public:
  Pipeliner(scf::ForOp loop, int64_t stages, bool isPingPong,
            const Workgroup &workgroup)
      : loop(loop), stages(stages),
        isPingPong(isPingPong && stages > 2 && workgroup.waveBits),
        workgroup(workgroup), rewriter(loop) {}

  void run();

private:
  llvm::SetVector<Operation *> getOffsetSlice(Operation *op);
  bool canMove(Operation *op);
  std::optional<StagedLoad> findStagedLoad(LdsStoreOp store);
  Operation *cloneAt(Operation *op, Value trip, int64_t ahead,
                     IRMapping &mapping);
  Value cloneOffsetsAt(Value value, Value trip, int64_t ahead,
                       IRMapping &mapping);
  Value carry(Value initial);
  void carryTables(Operation *load, int64_t ahead);
  void reloadTables();
  SmallVector<Operation *>
  findLoadsToRegisters(ArrayRef<StagedLoad> stagedLoads);
  Operation *getLastConsumer(const StagedLoad &staged);
  void hoistBuffer(LdsStoreOp store, int64_t count);
  void pipeline(ArrayRef<StagedLoad> stagedLoads);
  Value getMisalignment(Operation *load);
  void startCopy(const StagedLoad &staged, Value trip, int64_t ahead);
  void awaitCopies(ArrayRef<StagedLoad> stagedLoads, int64_t leaving,
                   Value trip, int64_t ahead);
  unsigned prefetch(Operation *load);
  void readAhead(DotOp dot, unsigned side);

  scf::ForOp loop;
  int64_t stages;
  bool isPingPong;
  const Workgroup &workgroup;
  IRRewriter rewriter;
  DenseMap<Value, Value> misalignments;
  /// The buffers that are filled a trip ahead.
  DenseSet<Value> filledAhead;
  /// For a read of a table and a number of trips ahead, which of the loop's
  /// values carries its result.
  llvm::MapVector<std::pair<Operation *, int64_t>, unsigned> tableSlots;
  /// The offsets that have been made before the loop, for each trip.
  std::map<int64_t, IRMapping> firstOffsets;
};
} // namespace

/// The ops of the loop that make the offsets of `op`, back to the reads that
/// they start from. None unless it is a gather.
llvm::SetVector<Operation *> Pipeliner::getOffsetSlice(Operation *op) {
  llvm::SetVector<Operation *> slice;
  auto add = [&](Value value) {
    if (value.getDefiningOp() && !loop.isDefinedOutsideOfLoop(value))
      slice.insert(value.getDefiningOp());
  };
  if (auto gather = dyn_cast<GatherOp>(op))
    add(gather.getOffsets());
  for (size_t i = 0; i < slice.size(); ++i)
    if (!isGlobalRead(slice[i]))
      for_each(slice[i]->getOperands(), add);
  return slice;
}

bool Pipeliner::canMove(Operation *op) {
  if (isGlobalRead(op))
    return readsConstantMemory(op) &&
           all_of(op->getOperands(),
                  [&](Value operand) {
                    return operand == loop.getInductionVar() ||
                           loop.isDefinedOutsideOfLoop(operand) ||
                           (isTile(operand) && operand.getDefiningOp());
                  }) &&
           all_of(getOffsetSlice(op),
                  [&](Operation *part) { return canMove(part); });
  return (isPure(op) || isa<LdsStoreOp>(op)) && op->getNumRegions() == 0 &&
         all_of(op->getOperands(), [&](Value operand) {
           return operand.getDefiningOp() ||
                  loop.isDefinedOutsideOfLoop(operand) ||
                  (operand == loop.getInductionVar() &&
                   isa<MappedOpInterface>(op));
         });
}

std::optional<StagedLoad> Pipeliner::findStagedLoad(LdsStoreOp store) {
  Value buffer = store.getBuffer();
  if (loop.isDefinedOutsideOfLoop(buffer) || store.getTrip() ||
      store.getBuffer().getType().getStages() != 1 ||
      !all_of(buffer.getUsers(), [&](Operation *user) {
        return user == store ||
               (isa<LdsLoadOp, LdsViewOp>(user) &&
                user->getParentOp() == loop && store->isBeforeInBlock(user));
      }))
    return std::nullopt;
  llvm::SetVector<Operation *> slice;
  slice.insert(store);
  for (size_t i = 0; i < slice.size(); ++i) {
    if (!canMove(slice[i]))
      return std::nullopt;
    if (isGlobalRead(slice[i]))
      continue;
    for (Value operand : slice[i]->getOperands())
      if (operand != buffer && operand.getDefiningOp() &&
          !loop.isDefinedOutsideOfLoop(operand))
        slice.insert(operand.getDefiningOp());
  }
  StagedLoad staged{store, {}, {}};
  for (Operation &op : *loop.getBody()) {
    if (!slice.contains(&op))
      continue;
    if (isGlobalRead(&op))
      staged.loads.push_back(&op);
    else
      staged.rest.push_back(&op);
  }
  return staged;
}

/// Clones `op` as it would run in trip `trip + ahead`. Past the last trip a
/// load reads nothing.
Operation *Pipeliner::cloneAt(Operation *op, Value trip, int64_t ahead,
                              IRMapping &mapping) {
  Value offsets;
  if (auto gather = dyn_cast<GatherOp>(op)) {
    IRMapping own;
    offsets = cloneOffsetsAt(
        gather.getOffsets(), trip, ahead,
        trip == loop.getInductionVar() ? own : firstOffsets[ahead]);
  }
  Operation *clone = rewriter.clone(*op, mapping);
  auto mapped = dyn_cast<MappedOpInterface>(clone);
  bool hasTrip =
      mapped && is_contained(mapped.getSymbols(), loop.getInductionVar());
  if (!hasTrip && !offsets)
    return clone;

  IndexValueMap bound = IndexValueMap::get(mapped);
  if (offsets)
    cast<GatherOp>(clone).getOffsetsMutable().set(offsets);
  // Offsets past the last trip lead anywhere, so each gather needs the mask.
  if (!hasTrip) {
    constexpr int64_t kAnyTrips = 1 << 30;
    bound.map.extents.push_back(std::max<int64_t>(
        getConstantIntValue(loop.getUpperBound()).value_or(kAnyTrips), 1));
    bound.symbols.push_back(loop.getInductionVar());
  }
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

  if (isGlobalRead(clone)) {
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

/// `value`, a part of a gather's offsets, as it is in trip `trip + ahead`.
/// Within the loop, tables have been read by the trip before.
Value Pipeliner::cloneOffsetsAt(Value value, Value trip, int64_t ahead,
                                IRMapping &mapping) {
  Operation *op = value.getDefiningOp();
  if (!op || loop.isDefinedOutsideOfLoop(value) || mapping.contains(value))
    return mapping.lookupOrDefault(value);
  if (isGlobalRead(op) && trip == loop.getInductionVar()) {
    mapping.map(value, loop.getRegionIterArg(tableSlots.lookup({op, ahead})));
  } else {
    for (Value operand : op->getOperands())
      cloneOffsetsAt(operand, trip, ahead, mapping);
    cloneAt(op, trip, ahead, mapping);
  }
  return mapping.lookup(value);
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

/// Has the loop carry the tables that `load` needs to run `ahead` trips ahead.
/// Their first reads all start before any gather waits for one.
void Pipeliner::carryTables(Operation *load, int64_t ahead) {
  for (Operation *table : getOffsetSlice(load)) {
    if (!isGlobalRead(table) || !tableSlots.try_emplace({table, ahead}).second)
      continue;
    carryTables(table, ahead + 1);
    rewriter.setInsertionPoint(loop);
    Value entries;
    for (int64_t early = 0; early <= ahead; ++early)
      entries = cloneOffsetsAt(table->getResult(0), loop.getLowerBound(), early,
                               firstOffsets[early]);
    tableSlots[{table, ahead}] = loop.getNumResults();
    carry(entries);
  }
}

/// Loads return in order, so a table is read again right after its last gather.
/// Waiting for it then waits for no gather that is due later.
void Pipeliner::reloadTables() {
  Operation *yield = loop.getBody()->getTerminator();
  for (auto [table, slot] : tableSlots) {
    DenseSet<Value> derived = {loop.getRegionIterArg(slot)};
    rewriter.setInsertionPoint(yield);
    for (Operation &op : loop.getBody()->without_terminator()) {
      if (none_of(op.getOperands(),
                  [&](Value operand) { return derived.contains(operand); }))
        continue;
      if (isa<GatherOp>(op))
        rewriter.setInsertionPointAfter(&op);
      else
        derived.insert_range(op.getResults());
    }
    IRMapping none;
    yield->setOperand(slot, cloneAt(table.first, loop.getInductionVar(),
                                    table.second + 1, none)
                                ->getResult(0));
  }
}

/// The last op that uses what is read from the staged load's buffer.
Operation *Pipeliner::getLastConsumer(const StagedLoad &staged) {
  Operation *last = staged.store;
  auto extendTo = [&](Operation *op) {
    op = loop.getBody()->findAncestorOpInBlock(*op);
    if (last->isBeforeInBlock(op) && op != loop.getBody()->getTerminator())
      last = op;
  };
  for (Operation *read : staged.store->getOperand(1).getUsers()) {
    extendTo(read);
    for_each(read->getUsers(), extendTo);
    if (isa<LdsViewOp>(read))
      for (Operation *dot : read->getUsers())
        for_each(dot->getUsers(), extendTo);
  }
  return last;
}

static Operation *getFirstRead(const StagedLoad &staged) {
  Operation *op = staged.store;
  while (op->getNextNode() &&
         !(isa<LdsLoadOp, LdsViewOp>(op) &&
           op->getOperand(0) == staged.store->getOperand(1)))
    op = op->getNextNode();
  return op;
}

template <typename Op>
static void setStage(Op access, Value trip, int64_t ahead) {
  if (access.getBuffer().getType().getStages() == 1)
    return;
  access.getTripMutable().assign(trip);
  access.setStage(ahead);
}

/// Moves the buffer of `store` out of the loop, and gives it `count` stages.
void Pipeliner::hoistBuffer(LdsStoreOp store, int64_t count) {
  auto alloc = store.getBuffer().getDefiningOp<LdsAllocOp>();
  LdsType type = alloc.getType();
  alloc.getResult().setType(
      rewriter.getType<LdsType>(count, type.getSize(), type.getElementType()));
  rewriter.setInsertionPoint(loop);
  Value hoisted = rewriter.clone(*alloc)->getResult(0);
  alloc.replaceAllUsesWith(hoisted);
  filledAhead.insert(hoisted);
  for (Operation *user : hoisted.getUsers())
    if (auto read = dyn_cast<LdsLoadOp>(user))
      setStage(read, loop.getInductionVar(), 0);
    else if (auto view = dyn_cast<LdsViewOp>(user))
      setStage(view, loop.getInductionVar(), 0);
}

void Pipeliner::pipeline(ArrayRef<StagedLoad> stagedLoads) {
  int64_t buffers = stages > 2 ? 2 : 1;
  // All first loads are in flight before anything waits for one.
  IRMapping first;
  rewriter.setInsertionPoint(loop);
  for (const StagedLoad &staged : stagedLoads)
    for (Operation *load : staged.loads)
      cloneAt(load, loop.getLowerBound(), 0, first);

  // Each staged load goes in before the op that follows its place now.
  SmallVector<Operation *> places;
  for (const StagedLoad &staged : stagedLoads) {
    Operation *last = getLastConsumer(staged);
    // While an asynchronous dot runs, its waves have nothing else to do.
    places.push_back(buffers == 1 ? last->getNextNode()
                     : isa<AwaitDotsOp>(last)
                         ? last
                         : getPhaseStart(getFirstRead(staged)));
  }

  for (auto [staged, place] : zip(stagedLoads, places)) {
    hoistBuffer(staged.store, buffers);
    Operation *last = nullptr;
    for (Operation *op : staged.rest)
      last = cloneAt(op, loop.getLowerBound(), 0, first);
    setStage(cast<LdsStoreOp>(last), loop.getLowerBound(), 0);

    IRMapping next, none;
    SmallVector<unsigned> slots;
    for (Operation *load : staged.loads) {
      rewriter.setInsertionPoint(loop);
      slots.push_back(loop.getNumResults());
      carry(cloneAt(load, loop.getLowerBound(), 1, none)->getResult(0));
    }
    for (auto [load, slot] : zip(staged.loads, slots))
      next.map(load->getResult(0), loop.getRegionIterArg(slot));
    rewriter.setInsertionPoint(place);
    for (Operation *op : staged.rest)
      last = cloneAt(op, loop.getInductionVar(), 1, next);
    setStage(cast<LdsStoreOp>(last), loop.getInductionVar(), 1);
    for (auto [load, slot] : zip(staged.loads, slots))
      loop.getBody()->getTerminator()->setOperand(
          slot, cloneAt(load, loop.getInductionVar(), 2, none)->getResult(0));
  }
}

/// Null if the buffer is sure to be aligned for a direct copy.
Value Pipeliner::getMisalignment(Operation *load) {
  const Family &family = workgroup.target->family;
  unsigned needed = family.copyAlignment;
  if (std::max(getElementBits(load->getResult(0)) / 8,
               family.pointerAlignment) >= needed)
    return {};
  Value buffer = cast<LoadOp>(load).getBuffer();
  Value &known = misalignments[buffer];
  if (!known) {
    OpBuilder builder(loop);
    known = MisalignmentOp::create(builder, load->getLoc(),
                                   builder.getI32Type(), buffer, needed);
  }
  return known;
}

void Pipeliner::startCopy(const StagedLoad &staged, Value trip, int64_t ahead) {
  LdsStoreOp store = staged.store;
  Value misalignment = getMisalignment(staged.loads[0]);
  IRMapping none;
  auto load = cast<LoadOp>(cloneAt(staged.loads[0], trip, ahead, none));
  IndexValueMap source = IndexValueMap::get(load);
  if (misalignment) {
    constexpr int64_t kAnyAlignment = 16;
    source.map.validity.add(
        {IndexExpr::variable(source.map.extents.size(), kAnyAlignment), 0, 0});
    source.map.extents.push_back(kAnyAlignment);
    source.symbols.push_back(misalignment);
  }
  setStage(CopyOp::create(rewriter, load.getLoc(), load.getBuffer(),
                          store.getBuffer(), source.getAttr(load.getContext()),
                          source.symbols,
                          getTileType(*staged.copied,
                                      getElementTypeOrSelf(load.getType())),
                          nullptr),
           trip, ahead);
  load.erase();
}

/// Waits for the tiles of trip `trip + ahead`. The copy from a misaligned
/// buffer was masked, so that tile is only now fetched, through registers.
void Pipeliner::awaitCopies(ArrayRef<StagedLoad> stagedLoads, int64_t leaving,
                            Value trip, int64_t ahead) {
  Location loc = loop.getLoc();
  SmallVector<Value> buffers;
  Value misalignment;
  for (const StagedLoad &staged : stagedLoads) {
    buffers.push_back(staged.store->getOperand(1));
    if (Value own = getMisalignment(staged.loads[0]))
      misalignment =
          misalignment ? arith::OrIOp::create(rewriter, loc, misalignment, own)
                       : own;
  }
  AwaitCopiesOp::create(rewriter, loc, buffers, leaving);
  if (!misalignment || !trip)
    return;
  auto branch = scf::IfOp::create(
      rewriter, loc,
      arith::CmpIOp::create(
          rewriter, loc, arith::CmpIPredicate::ne, misalignment,
          arith::ConstantIntOp::create(rewriter, loc, 0, 32)));
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPointToStart(branch.thenBlock());
  for (const StagedLoad &staged : stagedLoads) {
    IRMapping mapping;
    cloneAt(staged.loads[0], trip, ahead, mapping);
    setStage(cast<LdsStoreOp>(cloneAt(staged.store, trip, ahead, mapping)),
             trip, ahead);
  }
}

/// The loads that can move, and whose tiles go neither to LDS nor only into the
/// offsets of gathers that move.
SmallVector<Operation *>
Pipeliner::findLoadsToRegisters(ArrayRef<StagedLoad> stagedLoads) {
  DenseSet<Operation *> moved;
  for (const StagedLoad &staged : stagedLoads)
    moved.insert_range(staged.loads);
  SmallVector<Operation *> loads;
  // A load that is only carried to the next trip is ahead already.
  for (Value yielded : loop.getYieldedValues())
    if (yielded.hasOneUse() && isGlobalRead(yielded.getDefiningOp()))
      moved.insert(yielded.getDefiningOp());
  for (Operation &op : reverse(*loop.getBody())) {
    if (!op.use_empty() && all_of(op.getUsers(), [&](Operation *user) {
          return moved.contains(user);
        }))
      moved.insert(&op);
    else if (isGlobalRead(&op) && isTile(op.getResult(0)) && canMove(&op) &&
             moved.insert(&op).second)
      loads.push_back(&op);
  }
  std::ranges::reverse(loads);
  return loads;
}

/// A load that goes straight to its users runs one trip ahead. Returns which of
/// the loop's values is to replace it.
unsigned Pipeliner::prefetch(Operation *load) {
  IRMapping none;
  unsigned slot = loop.getNumResults();
  rewriter.setInsertionPoint(loop);
  carry(cloneAt(load, loop.getLowerBound(), 0, none)->getResult(0));
  rewriter.setInsertionPoint(loop.getBody()->getTerminator());
  loop.getBody()->getTerminator()->setOperand(
      slot, cloneAt(load, loop.getInductionVar(), 1, none)->getResult(0));
  return slot;
}

/// The elements of an operand that the dot starts with: the first vector along
/// K, and of the larger operand only two fragments.
static Bound getFirstFragments(DotOp dot, unsigned side, const MatrixForm &form,
                               unsigned runBits) {
  const LinearLayout &layout = *getLayout(dot.getOperand(side));
  const TileShape &shape = layout.shape;
  unsigned other = getLayout(dot.getOperand(1 - side))->getNumRegisters();
  bool isLarger = layout.getNumRegisters() + (side == 0) > other;
  const Fragment &fragment = side ? form.b : form.a;
  unsigned bitsAlongK = std::max<unsigned>(
      llvm::Log2_32(runBits / getElementBits(dot.getOperand(side))),
      fragment.elements.count('k'));
  unsigned rowBits =
      isLarger ? 1 + fragment.elements.count(side ? 'n' : 'm') : 32;

  IndexExpr later;
  SmallVector<IndexExpr> coordinates = getVariables(shape.getExtents());
  auto isContracted = [&](unsigned dim) { return getShape(dot)[dim] == 1; };
  for (Bits bit : layout.registers) {
    for (auto [dim, step] : enumerate(shape.getCoordinates(bit))) {
      unsigned &left = isContracted(dim) ? bitsAlongK : rowBits;
      if (step && left)
        --left;
      else if (step)
        later = later + coordinates[dim].floorDiv(step).mod(2);
    }
  }
  for (auto [dim, coordinate] : enumerate(coordinates))
    if (isContracted(dim) || isLarger)
      later = later + coordinate.floorDiv(int64_t(1) << shape.getNumBits(dim))
                          .floorDiv(isContracted(dim) || !rowBits ? 1 : 2);
  return {later, 0, 0};
}

/// Reads the first fragments at the end of the trip before, so that a trip
/// starts by multiplying. The unused registers of both reads are dead code.
void Pipeliner::readAhead(DotOp dot, unsigned side) {
  auto read = dot.getOperand(side).getDefiningOp<LdsLoadOp>();
  const MatrixInstruction *instruction =
      workgroup.target->findInstruction(dot.getInstruction().value_or(""));
  if (!read || !read.getSymbols().empty() || !getLayout(read) ||
      !filledAhead.contains(read.getBuffer()) || !instruction)
    return;
  Bound first = getFirstFragments(dot, side, *instruction->form,
                                  workgroup.target->family.operandRunBits);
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
                      rewriter.getAttr<rock::MapAttr>(IndexMap{
                          to_vector(shape), unsigned(shape.size()), 0, first}),
                      {});
  dot->setOperand(side, arith::SelectOp::create(rewriter, read.getLoc(),
                                                isFirst, early, read));
}

void Pipeliner::run() {
  if (stages > 2)
    for (LdsStoreOp store : to_vector(loop.getOps<LdsStoreOp>()))
      pipelineNarrowRows(loop, store);
  if (isPingPong)
    insertPhases(loop);
  SmallVector<StagedLoad, 2> stagedLoads;
  for (LdsStoreOp store : loop.getOps<LdsStoreOp>())
    if (std::optional<StagedLoad> staged = findStagedLoad(store))
      stagedLoads.push_back(*staged);
  SmallVector<Operation *> toRegisters = findLoadsToRegisters(stagedLoads);
  for (const StagedLoad &staged : stagedLoads)
    for (Operation *load : staged.loads)
      carryTables(load, 2);
  for (Operation *load : toRegisters)
    carryTables(load, 1);

  int64_t buffers = std::min(stages - kStagesBeforeCopies, kMaxCopyBuffers);
  for (StagedLoad &staged : stagedLoads)
    if (buffers > 1 && !isPingPong && staged.rest.size() == 1 &&
        staged.loads.size() == 1)
      staged.copied = prepareDirectCopy(staged.store, workgroup);
  ArrayRef<StagedLoad> copied(
      stagedLoads.begin(),
      std::stable_partition(
          stagedLoads.begin(), stagedLoads.end(),
          [](const StagedLoad &staged) { return staged.copied; }));

  for (const StagedLoad &staged : copied)
    hoistBuffer(staged.store, buffers);
  for (int64_t ahead = 0; ahead < buffers - 1; ++ahead)
    for (const StagedLoad &staged : copied)
      startCopy(staged, loop.getLowerBound(), ahead);
  pipeline(ArrayRef(stagedLoads).drop_front(copied.size()));
  auto slots = map_to_vector(toRegisters,
                             [&](Operation *load) { return prefetch(load); });
  reloadTables();
  for (auto [load, slot] : zip(toRegisters, slots))
    rewriter.replaceOp(load, loop.getRegionIterArg(slot));
  if (!copied.empty()) {
    rewriter.setInsertionPoint(loop);
    awaitCopies(copied, buffers - 2, loop.getLowerBound(), 0);
    rewriter.setInsertionPointToStart(loop.getBody());
    for (const StagedLoad &staged : copied)
      startCopy(staged, loop.getInductionVar(), buffers - 1);
    rewriter.setInsertionPoint(loop.getBody()->getTerminator());
    awaitCopies(copied, buffers - 2, loop.getInductionVar(), 1);
    // Those past the last trip still write zeros.
    rewriter.setInsertionPointAfter(loop);
    if (buffers > 2)
      awaitCopies(copied, 0, nullptr, 0);
  }
  for (const StagedLoad &staged : stagedLoads)
    staged.store->erase();

  DotOp first = *loop.getOps<DotOp>().begin();
  // Fragments that are copied across lanes are too large to hold on to.
  if (first.getInstruction() && !workgroup.getAsyncInstruction(first) &&
      getLayout(first.getLhs()) && getLayout(first.getLhs())->lanes.back() &&
      !isa_and_nonnull<PhaseOp>(first->getPrevNode()))
    for (unsigned side : {0, 1})
      readAhead(first, side);
  if (isPingPong)
    stagger(loop);
}

namespace {
struct PipelinePass : tile::impl::PipelineBase<PipelinePass> {
  void runOnOperation() override {
    FailureOr<Workgroup> workgroup = Workgroup::get(getOperation());
    if (failed(workgroup))
      return signalPassFailure();
    SmallVector<scf::ForOp> loops;
    getOperation().walk([&](scf::ForOp loop) { loops.push_back(loop); });
    for (scf::ForOp loop : loops) {
      auto stages =
          dyn_cast_or_null<IntegerAttr>(loop->removeAttr(kStagesAttr));
      bool isPingPong = loop->removeAttr(kPingPongAttr) != nullptr;
      if (stages && stages.getValue().sge(2) && !loop.getOps<DotOp>().empty() &&
          loop.getOps<scf::ForOp>().empty() &&
          getConstantIntValue(loop.getStep()) == 1 &&
          loop.getInductionVar().getType().isInteger(32))
        Pipeliner(loop, int64_t(stages.getValue().getLimitedValue(INT32_MAX)),
                  isPingPong, *workgroup)
            .run();
    }
    rock::eraseDeadOps(getOperation());
  }
};
} // namespace
