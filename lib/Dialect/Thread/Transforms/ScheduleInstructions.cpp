// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Orders the ops of each block.
//
// The multiplications keep their order, and serve as the clock. Every access
// and barrier gets a time on that clock, working back from when its result is
// needed, so that LDS and memory work in the shadow of the matrix unit.
// Arithmetic comes as late as it can, just before what needs it, which keeps
// few values live.

#include "pumice/Dialect/Thread/Transforms/Passes.h"

#include "Effects.h"
#include "FirstReads.h"
#include "Priorities.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pumice/Dialect/Rock/IR/Rock.h"
#include "pumice/Dialect/Thread/IR/ThreadBuilder.h"
#include "llvm/ADT/SetVector.h"

namespace pumice::thread {
#define GEN_PASS_DEF_SCHEDULEINSTRUCTIONS
#include "pumice/Dialect/Thread/Transforms/Passes.h.inc"
} // namespace pumice::thread

using namespace pumice;
using namespace pumice::thread;

/// What the reads of an epilogue may tie up beside the accumulators, and how
/// much of that may be read before a loop.
static constexpr unsigned kMaxRegistersInFlight = 48,
                          kMaxRegistersAcrossLoop = 16;

namespace {
struct Node {
  Operation *op;
  /// Null for arithmetic.
  WorkAttr work;
  /// What must come first: operands, and accesses that it may not pass.
  SmallVector<unsigned, 3> needs = {}, users = {};
  unsigned unplacedUsers = 0;
  /// When it, or for arithmetic the first multiplication that needs it, is due.
  int64_t time = 0;
  /// It is, or merely renames, the result of a slow unit.
  bool isPending = false;
  bool isPlaced = false;
  /// The clock at its place in the first order.
  int64_t clock = 0;
  /// The first node with work of its own that needs it.
  unsigned firstUser = UINT_MAX;

  bool is(Unit unit) const { return work && work.getUnit() == unit; }
  bool isAsyncDot() const { return work && work.getAsynchronous(); }
  bool beginsPhase() const {
    return is(Unit::MatrixPhase) || is(Unit::VectorPhase);
  }
  bool ordersLds() const {
    return is(Unit::Barrier) || is(Unit::Fence) || beginsPhase();
  }
  unsigned getRegisters() const {
    return llvm::divideCeil(getBitWidth(op->getResult(0).getType()), 32);
  }
};

class Scheduler {
public:
  Scheduler(Block &block, ThreadBuilder &b, const Simd &simd,
            int64_t spareRegisters, bool pinsOrder)
      : block(block), b(b), simd(simd), spareRegisters(spareRegisters),
        pinsOrder(pinsOrder && !simd.orderIntrinsic.empty()) {}

  void run();

private:
  void buildGraph();
  double getWritePace(unsigned end, int64_t limit) const;
  void assignTimes();
  void pairLdsReads();
  void timeGlobalAccesses();
  void fillShadowOf(const Node &multiplication);
  void readAheadOf(unsigned store);
  void place(unsigned index);
  void placeWithNeeds(unsigned index);

  Block &block;
  ThreadBuilder &b;
  const Simd &simd;
  int64_t spareRegisters;
  bool pinsOrder;
  std::vector<Node> nodes;
  DenseMap<Operation *, unsigned> indices;
  /// Reads that only stores wait for. They are issued a little ahead of each
  /// store.
  SmallVector<unsigned> streamed;
  /// Arithmetic that multiplications wait for, the most urgent last.
  SmallVector<unsigned> feeding;
  int64_t length = 0;
};
} // namespace

static bool onlyRenames(Operation *op) {
  return isa<LLVM::BitcastOp, LLVM::ExtractElementOp, LLVM::ShuffleVectorOp,
             LLVM::InsertElementOp, LLVM::ExtractValueOp, LLVM::TruncOp>(op);
}

static OpOperand *getFirstUse(Operation *op) {
  return op->use_empty() ? nullptr : &*op->use_begin();
}

void Scheduler::buildGraph() {
  for (scf::ForOp loop : block.getOps<scf::ForOp>())
    orderFirstReads(loop);
  std::optional<unsigned> lastBarrier, lastCopy, lastDot;
  SmallVector<unsigned> sinceBarrier;
  for (Operation &op : block.without_terminator()) {
    unsigned index = nodes.size();
    indices[&op] = index;
    Node &node = nodes.emplace_back(Node{&op, getWork(&op)});
    bool holdsWork = false;
    op.walk([&](Operation *inner) {
      holdsWork |= inner != &op && getWork(inner);
      for (Value operand : inner->getOperands())
        if (Operation *source = operand.getDefiningOp();
            source && source->getBlock() == &block &&
            !isa<LLVM::ConstantOp>(source))
          if (!is_contained(node.needs, indices[source]))
            node.needs.push_back(indices[source]);
    });
    for (unsigned need : node.needs) {
      nodes[need].users.push_back(index);
      ++nodes[need].unplacedUsers;
    }
    bool renames = onlyRenames(&op);
    node.isPending = node.work || op.getNumRegions() ||
                     (renames && (node.needs.empty() ||
                                  any_of(node.needs, [&](unsigned need) {
                                    return nodes[need].isPending;
                                  })));

    // No access passes a loop or a branch that makes some itself.
    if (holdsWork && !node.work)
      node.work = b.getWork(Unit::Fence);

    // What can be done beside the other waves' multiplications must be.
    if (node.is(Unit::MatrixPhase))
      for (unsigned earlier = 0; earlier < index; ++earlier)
        if (!nodes[earlier].is(Unit::GlobalRead) &&
            !isa<LLVM::ConstantOp>(nodes[earlier].op))
          node.needs.push_back(earlier);

    if (!node.ordersLds() && !node.is(Unit::LdsRead) &&
        !node.is(Unit::LdsWrite) && !node.is(Unit::Copy) && !node.isAsyncDot())
      continue;
    // Waits count copies and dots, so those keep their order.
    if (node.is(Unit::Copy) || node.isAsyncDot())
      if (std::optional<unsigned> last =
              std::exchange(node.isAsyncDot() ? lastDot : lastCopy, index))
        node.needs.push_back(*last);
    if (lastBarrier)
      node.needs.push_back(*lastBarrier);
    if (node.ordersLds()) {
      node.needs.append(std::exchange(sinceBarrier, {}));
      lastBarrier = index;
    } else {
      sinceBarrier.push_back(index);
    }
  }
}

/// The cycles of multiplication for each cycle of the LDS writes that lead up
/// to node `end`, and are due by `limit`. Writes that reads follow with no
/// barrier go to another buffer, and so have all the time from their first
/// place on.
double Scheduler::getWritePace(unsigned end, int64_t limit) const {
  int64_t all = 0, own = 0, start = limit;
  bool readsFollow = false;
  for (const Node &node : nodes)
    all += node.is(Unit::LdsWrite) ? node.work.getCycles() : 0;
  for (const Node &node : reverse(ArrayRef(nodes).take_front(end))) {
    if (node.ordersLds())
      break;
    readsFollow |= node.is(Unit::LdsRead);
    if (node.is(Unit::LdsWrite) && readsFollow) {
      own += node.work.getCycles();
      start = std::min(start, node.clock);
    }
  }
  if (own)
    return static_cast<double>(limit - start) / static_cast<double>(own);
  auto writing = static_cast<double>(std::max<int64_t>(all, 1));
  return Simd::getWriteSpan(static_cast<double>(length), writing) / writing;
}

void Scheduler::assignTimes() {
  int64_t copies = 0;
  // The latest time of each barrier that begins a phase.
  DenseMap<const Node *, int64_t> deadlines;
  std::optional<int64_t> deadline;
  for (Node &node : nodes) {
    copies += node.is(Unit::Copy);
    node.time = node.clock = length;
    if (node.is(Unit::Matrix))
      length += node.work.getCycles();
    if (node.beginsPhase())
      deadline = length - node.is(Unit::VectorPhase) * Simd::kBarrierLead;
    if (deadline && node.ordersLds())
      deadlines[&node] = *deadline;
    else
      deadline.reset();
  }
  double writePace = getWritePace(nodes.size(), length);

  // Copies start early, but not in a burst that would fill the memory queue.
  int64_t copyPace = length / 3 / std::max<int64_t>(copies, 1);

  int64_t limit = length, earliest = length, nextWrite = length;
  for (Node &node : reverse(nodes)) {
    if (node.is(Unit::Matrix))
      continue;
    node.time = length;
    for (unsigned user : node.users) {
      node.time = std::min(node.time, nodes[user].time);
      node.firstUser = std::min(
          node.firstUser, nodes[user].work ? user : nodes[user].firstUser);
    }
    if (node.is(Unit::LdsRead)) {
      node.time = std::min(node.time - simd.ldsLead, limit);
    } else if (node.is(Unit::LdsWrite)) {
      node.time = nextWrite;
      nextWrite -= static_cast<int64_t>(node.work.getCycles() * writePace);
    } else if (node.is(Unit::Copy)) {
      node.time = std::min(--copies * copyPace, limit);
    } else if (node.ordersLds()) {
      node.time = std::min(earliest, deadlines.lookup_or(&node, length));
      nextWrite = limit = node.time - Simd::kBarrierLead;
      if (unsigned index = &node - nodes.data();
          index && !nodes[index - 1].ordersLds())
        writePace = getWritePace(index, limit);
    } else {
      continue;
    }
    earliest = std::min(earliest, node.time);
  }

  pairLdsReads();
  timeGlobalAccesses();
}

/// Reads return in order, so if the later of two fragments is read first, one
/// wait serves both. That costs a fragment's registers, and pays only where one
/// dot feeds another: the arithmetic between them needs every issue slot.
void Scheduler::pairLdsReads() {
  auto feedsMatrixUnit = [&](const Node &node) {
    return node.firstUser < nodes.size() &&
           nodes[node.firstUser].is(Unit::Matrix);
  };
  if (none_of(nodes, [&](const Node &node) {
        return node.is(Unit::Matrix) && any_of(node.users, [&](unsigned user) {
                 return feedsMatrixUnit(nodes[user]);
               });
      }))
    return;
  SmallVector<Node *> reads;
  auto pairUp = [&] {
    stable_sort(reads,
                [](Node *x, Node *y) { return x->firstUser < y->firstUser; });
    unsigned fragments = 0, user = UINT_MAX;
    int64_t time = 0;
    for (Node *read : std::exchange(reads, {})) {
      if (std::exchange(user, read->firstUser) != read->firstUser &&
          fragments++ % 2 == 0)
        time = read->time;
      read->time = std::min(read->time, time--);
    }
  };
  for (Node &node : nodes) {
    if (node.ordersLds())
      pairUp();
    else if (node.is(Unit::LdsRead) && feedsMatrixUnit(node))
      reads.push_back(&node);
  }
  pairUp();
}

/// A global access stays behind the multiplications that precede it, with two
/// exceptions. Before the first loop, reads move to the top while registers
/// last, so that one wait serves them all. And a read for the next trip goes
/// right after the last use of the value that it replaces: then it needs no
/// registers of its own, and no copy that would wait for it.
void Scheduler::timeGlobalAccesses() {
  int64_t now = INT64_MIN;
  auto loop = dyn_cast<scf::ForOp>(block.getParentOp());
  std::optional<unsigned> lastGlobal, lastLoop;
  unsigned acrossLoop = 0;
  Operation *finalLoop = nullptr;
  for (scf::ForOp each : block.getOps<scf::ForOp>())
    finalLoop = each;
  // Up to the first loop, what later work needs can come with the first reads.
  int64_t spare = loop ? 0 : spareRegisters;
  for (auto [index, node] : enumerate(nodes)) {
    if (node.is(Unit::Matrix))
      now = node.time;
    bool isAccess = node.is(Unit::GlobalRead) || node.is(Unit::GlobalWrite);
    if (!isAccess && !node.is(Unit::Fence))
      continue;
    if (isAccess)
      node.time = now;
    else if (isa<scf::ForOp>(node.op))
      lastLoop = index;
    if (!node.is(Unit::GlobalRead) || !node.work.getUnordered())
      spare = 0;
    if (spare > 0 && now != INT64_MIN && (spare -= node.getRegisters()) >= 0) {
      node.time = INT64_MIN;
      continue;
    }
    if (node.is(Unit::GlobalRead) && node.work.getUnordered() && !loop &&
        node.firstUser < nodes.size() &&
        nodes[node.firstUser].is(Unit::GlobalWrite)) {
      streamed.push_back(index);
      if (lastLoop &&
          (acrossLoop += node.getRegisters()) > kMaxRegistersAcrossLoop)
        node.needs.push_back(*lastLoop);
      continue;
    }
    // Nor need a little of an epilogue that goes through LDS wait for the loop.
    if (node.is(Unit::GlobalRead) && node.work.getUnordered() && !loop &&
        lastLoop && nodes[*lastLoop].op == finalLoop &&
        (acrossLoop += node.getRegisters()) <= kMaxRegistersAcrossLoop)
      continue;

    OpOperand *use = node.is(Unit::GlobalRead) ? getFirstUse(node.op) : nullptr;
    while (use && onlyRenames(use->getOwner()))
      use = getFirstUse(use->getOwner());
    if (!use || !loop || !node.work.getUnordered() ||
        use->getOwner() != block.getTerminator()) {
      if (std::optional<unsigned> last = std::exchange(lastGlobal, index))
        node.needs.push_back(*last);
      continue;
    }
    node.time = INT64_MIN;
    if (lastGlobal)
      node.needs.push_back(*lastGlobal);
    SmallVector<Operation *> users(
        loop.getRegionIterArg(use->getOperandNumber()).getUsers());
    while (!users.empty()) {
      Operation *user = block.findAncestorOpInBlock(*users.pop_back_val());
      if (onlyRenames(user)) {
        llvm::append_range(users, user->getUsers());
      } else if (auto entry = indices.find(user);
                 entry != indices.end() && entry->second < index) {
        // Arithmetic for a gather's address is due when the gather is.
        unsigned last = entry->second, next = nodes[last].firstUser;
        if (!nodes[last].work && next < index &&
            nodes[next].is(Unit::GlobalRead))
          last = next;
        node.needs.push_back(last);
        node.time = std::max(node.time, nodes[last].time);
      }
    }
  }
}

void Scheduler::place(unsigned index) {
  Node &node = nodes[index];
  node.isPlaced = true;
  node.op->moveBefore(block.getTerminator());
  if (pinsOrder && node.work && length &&
      isa<scf::ForOp>(block.getParentOp())) {
    b.setInsertionPoint(block.getTerminator());
    b.call(simd.orderIntrinsic, {}, b.i32(0));
  }
  for (unsigned need : node.needs)
    --nodes[need].unplacedUsers;
}

void Scheduler::placeWithNeeds(unsigned root) {
  // In their first order, which leaves independent ops side by side.
  llvm::SetVector<unsigned> found;
  found.insert(root);
  for (size_t i = 0; i < found.size(); ++i)
    for (unsigned need : nodes[found[i]].needs)
      if (!nodes[need].isPlaced)
        found.insert(need);
  SmallVector<unsigned> order(found.getArrayRef());
  sort(order);
  for (unsigned index : order)
    place(index);

  // Then whatever arithmetic is ready and can shorten lives, such as the next
  // steps of a reduction.
  for (size_t i = 0; i < order.size(); ++i) {
    if (nodes[order[i]].isPending)
      continue;
    for (unsigned user : nodes[order[i]].users) {
      Node &node = nodes[user];
      if (node.isPlaced || node.work || node.op->getNumRegions() ||
          !all_of(node.needs,
                  [&](unsigned need) { return nodes[need].isPlaced; }) ||
          none_of(node.needs, [&](unsigned need) {
            return nodes[need].unplacedUsers == 1 && !nodes[need].isPending;
          }))
        continue;
      place(user);
      order.push_back(user);
    }
  }
}

/// Starts on the arithmetic for later multiplications while this one runs.
void Scheduler::fillShadowOf(const Node &multiplication) {
  constexpr int64_t kMaxLead = 256;
  int64_t slots = simd.getSlotsBeside(multiplication.work.getCycles());
  while (!feeding.empty() && nodes[feeding.back()].isPlaced)
    feeding.pop_back();
  for (unsigned index : reverse(feeding)) {
    Node &node = nodes[index];
    if (slots <= 0 || node.time > multiplication.time + kMaxLead)
      break;
    if (node.isPlaced || !all_of(node.needs, [&](unsigned need) {
          // A result that is still on its way would stall the wave.
          const Node &source = nodes[need];
          return source.isPlaced &&
                 (!source.is(Unit::Matrix) ||
                  source.time + kMaxLead / 4 < multiplication.time);
        }))
      continue;
    place(index);
    slots -= !onlyRenames(node.op);
  }
}

/// Issues the reads of a store, and as many for later stores as registers
/// allow.
void Scheduler::readAheadOf(unsigned store) {
  unsigned registers = 0;
  for (unsigned index : streamed) {
    const Node &read = nodes[index];
    if (read.firstUser < store)
      continue;
    registers += read.getRegisters();
    if (registers > kMaxRegistersInFlight && read.firstUser > store)
      break;
    if (!read.isPlaced)
      placeWithNeeds(index);
  }
}

void Scheduler::run() {
  buildGraph();
  assignTimes();
  SmallVector<unsigned> timed;
  for (auto [index, node] : enumerate(nodes)) {
    if (node.work && !is_contained(streamed, index))
      timed.push_back(index);
    else if (isa<LLVM::ConstantOp>(node.op))
      node.isPlaced = true;
    else if (!node.work && !node.op->getNumRegions() &&
             node.firstUser < nodes.size() &&
             nodes[node.firstUser].is(Unit::Matrix))
      feeding.push_back(index);
  }
  sort(feeding, [&](unsigned x, unsigned y) {
    return std::pair(nodes[x].time, x) > std::pair(nodes[y].time, y);
  });
  stable_sort(timed, [&](unsigned x, unsigned y) {
    return nodes[x].time < nodes[y].time;
  });
  stable_sort(streamed, [&](unsigned x, unsigned y) {
    return nodes[x].firstUser < nodes[y].firstUser;
  });
  for (unsigned index : timed) {
    if (nodes[index].is(Unit::GlobalWrite))
      readAheadOf(index);
    if (!nodes[index].isPlaced)
      placeWithNeeds(index);
    if (nodes[index].is(Unit::Matrix))
      fillShadowOf(nodes[index]);
  }
  for (auto [index, node] : enumerate(nodes))
    if (!node.isPlaced)
      placeWithNeeds(index);
  if (isa<scf::ForOp>(block.getParentOp()))
    keepWavesAbreast(block, b, simd);
}

/// Reports the first op whose place the scheduler cannot tell.
static LogicalResult checkOps(LLVM::LLVMFuncOp function) {
  if (!function.getBody().hasOneBlock())
    return emitError(function.getLoc(),
                     "cannot schedule branches between blocks; "
                     "run thread-lower-control-flow after this pass");
  Effects effects;
  WalkResult result = function.getBody().walk([&](Operation *op) -> WalkResult {
    if (op->getNumRegions() && !isa<scf::ForOp, scf::IfOp>(op))
      return op->emitOpError(
          "is not scf.for or scf.if, the control flow of threads");
    if (!getWork(op) && effects.mayHaveEffect(op))
      return op->emitOpError("may have an effect, so it cannot be scheduled "
                             "without a thread.work; give it one");
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

static LogicalResult schedule(LLVM::LLVMFuncOp function, bool pinsOrder) {
  auto spare = cast_or_null<IntegerAttr>(
      function->removeDiscardableAttr(kSpareRegistersAttr));
  SmallVector<Block *> blocks;
  SmallVector<Operation *> workers;
  function->walk([&](Block *block) {
    blocks.push_back(block);
    for (Operation &op : *block)
      if (getWork(&op))
        workers.push_back(&op);
  });
  if (workers.empty())
    return success();
  FailureOr<Arch> arch = rock::getArch(function);
  if (failed(arch) || failed(checkOps(function)))
    return failure();

  ThreadBuilder b(&function.front(), function.getLoc());
  for (Block *block : blocks)
    Scheduler(*block, b, arch->target->family.simd, spare ? spare.getInt() : 0,
              pinsOrder)
        .run();
  for (Operation *op : workers)
    op->removeDiscardableAttr(kWorkAttr);
  return success();
}

namespace {
struct SchedulePass : thread::impl::ScheduleInstructionsBase<SchedulePass> {
  using Base::Base;

  void runOnOperation() override {
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      if (failed(schedule(function, pinsOrder)))
        return signalPassFailure();
  }
};
} // namespace
