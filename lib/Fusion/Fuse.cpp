// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Fusion in three steps:
//
// 1. Choose a root, normally the last contraction, and make its axes the
//    dimensions. Push these forward to find the coordinates of each store.
// 2. Pull each stored element backward to the loads, at those coordinates.
// 3. Build the ops.
//
// Pulling works through any op, so the root decides only how good the kernel
// is. Where pushing is stuck, the root moves past the obstacle, and in the end
// to the stored value itself.

#include "pumice/Fusion/Passes.h"

#include "Build.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace pumice {
#define GEN_PASS_DEF_FUSE
#include "pumice/Fusion/Passes.h.inc"
} // namespace pumice

using namespace pumice;
using namespace pumice::fusion;
using rock::getLengths;

/// At the typical sizes.
static int64_t getNumElements(Value value) {
  return cast<ShapedType>(value.getType()).getNumElements();
}

namespace {
using Repeats = DenseMap<Operation *, double>;

/// Stores that share their dimensions. Nearly every kernel is one such group.
class StoreGroup {
public:
  explicit StoreGroup(ArrayRef<rock::StoreOp> stores);

  /// Fails if the stores have no dimensions in common, or past a limit.
  LogicalResult plan();
  void build(OpBuilder &builder) const {
    fusion::build(builder, attempt->space, attempt->nodes, attempt->stores);
  }

  /// Adds, for each contraction, how many times over the plan computes it.
  void countRepeats(Repeats &repeats) const;
  /// Whether it computes some contraction many times over.
  bool isWasteful() const;

  ArrayRef<rock::StoreOp> getStores() const { return stores; }
  const std::optional<Refusal> &getRefusal() const {
    return attempt->space.getRefusal();
  }

private:
  struct Attempt {
    explicit Attempt(SpaceOptions &options) : space(options) {}

    Space space;
    Placements placements{space};
    Nodes nodes{space, placements};
    SmallVector<PlacedStore, 1> stores;
    Operation *obstacle = nullptr;
  };

  SmallVector<Value> findRoots() const;
  SmallVector<Value> getRootsAt(Operation *obstacle) const;
  SmallVector<Value> getStoredRoots() const;
  void pullPlacedStores();
  void planOnce(ArrayRef<Value> roots);
  LogicalResult planFrom(ArrayRef<Value> roots);

  SmallVector<rock::StoreOp> stores;
  /// What they depend on, in order.
  SmallVector<Operation *> ops;
  SpaceOptions options;
  std::unique_ptr<Attempt> attempt;
};
} // namespace

StoreGroup::StoreGroup(ArrayRef<rock::StoreOp> stores) : stores(stores) {
  DenseSet<Value> live;
  for (rock::StoreOp store : stores)
    live.insert(store.getValue());
  for (Operation &op : reverse(*stores[0]->getBlock())) {
    if (op.getNumResults() != 1 || !live.contains(op.getResult(0)) ||
        isa<rock::LiteralOp>(op))
      continue;
    ops.push_back(&op);
    live.insert_range(op.getOperands());
  }
  std::reverse(ops.begin(), ops.end());
}

//===----------------------------------------------------------------------===//
// Roots. Several of them have one shape.
//===----------------------------------------------------------------------===//

/// The last contraction, or else the source of the largest reduction.
SmallVector<Value> StoreGroup::findRoots() const {
  Operation *largest = nullptr;
  for (Operation *op : reverse(ops)) {
    if (rock::isContraction(op))
      return {op->getResult(0)};
    if (isa<rock::ReduceOp>(op) &&
        (!largest || getNumElements(op->getOperand(0)) >=
                         getNumElements(largest->getOperand(0))))
      largest = op;
  }
  return largest ? getRootsAt(largest) : getStoredRoots();
}

SmallVector<Value> StoreGroup::getRootsAt(Operation *obstacle) const {
  if (!isa<rock::ReduceOp>(obstacle))
    return {obstacle->getResult(0)};
  SmallVector<Value> roots;
  for (Operation *op : ops)
    if (isa<rock::ReduceOp>(op) &&
        getLengths(op->getOperand(0)) == getLengths(obstacle->getOperand(0)))
      roots.push_back(op->getOperand(0));
  return roots;
}

/// The largest stored value. Others of its shape join it, unless that could
/// force a contraction into coordinates that do not suit it.
SmallVector<Value> StoreGroup::getStoredRoots() const {
  SmallVector<Value> roots;
  for (rock::StoreOp store : stores)
    roots.push_back(store.getValue());
  Value largest = *max_element(roots, [](Value a, Value b) {
    return getNumElements(a) < getNumElements(b);
  });
  if (any_of(ops, rock::isContraction))
    return {largest};
  erase_if(roots,
           [&](Value root) { return getLengths(root) != getLengths(largest); });
  return roots;
}

//===----------------------------------------------------------------------===//
// Planning
//===----------------------------------------------------------------------===//

/// Whether the root's dimensions reach each element of the node's value once.
static bool coversValue(const Node &node, const Space &space) {
  const auto &[value, coordinates, validity] = node.element;
  return validity.isAlways() &&
         !((getUsedVariables(coordinates) | node.dims) &
           ~space.getRootDims()) &&
         getDenseExtent(linearize(coordinates, getLengths(value))) ==
             getLengths(value).getProduct();
}

void StoreGroup::pullPlacedStores() {
  auto &[space, placements, nodes, placed, obstacle] = *attempt;
  // All loads of an epilogue come before its arithmetic.
  for (Operation *op : ops)
    if (const Placement *placement = placements.lookup(op->getResult(0));
        placement && op->hasTrait<OpTrait::Elementwise>())
      for (Value operand : op->getOperands())
        if (!placements.lookup(operand))
          nodes.pull({operand, placement->element.coordinates,
                      placement->element.validity});
  placed.clear();
  for (rock::StoreOp store : stores)
    if (const Placement *placement = placements.lookup(store.getValue()))
      placed.push_back(
          {store, placement->element, nodes.pull(placement->element)});
}

void StoreGroup::planOnce(ArrayRef<Value> roots) {
  attempt = std::make_unique<Attempt>(options);
  auto &[space, placements, nodes, placed, obstacle] = *attempt;
  Coordinates coordinates;
  for (auto [axis, length] : enumerate(getLengths(roots[0])))
    coordinates.push_back(space.addRootAxis(axis, length, roots[0].getLoc()));
  for (Value root : roots)
    placements.addRoot({root, coordinates, {}});
  for (Value root : roots)
    nodes.pull({root, coordinates, {}});
  obstacle = placements.push(ops);
  pullPlacedStores();
  if (placed.size() == stores.size() || placed.empty() || space.mustStop())
    return;

  // The other stores may follow from what these have needed on the way, as the
  // log-sum-exp of an attention does.
  for (const Node *node : nodes.getOrder())
    if (node->isDerived && coversValue(*node, space))
      placements.addRoot(node->element);
  placements.push(ops);
  pullPlacedStores();
}

LogicalResult StoreGroup::planFrom(ArrayRef<Value> roots) {
  int64_t longestReduced = 1;
  for (Operation *op : make_filter_range(ops, rock::isReduction))
    for (const Length &length : rock::keepLengths(getLengths(op->getOperand(0)),
                                                  rock::getReducedDims(op)))
      if (length.isStatic())
        longestReduced = std::max(longestReduced, length.getFactor());
  options = {};
  do
    planOnce(roots);
  while (attempt->space.prepareRetry(longestReduced));
  return success(!getRefusal() && attempt->stores.size() == stores.size());
}

LogicalResult StoreGroup::plan() {
  constexpr int kMaxObstacles = 4;
  LogicalResult status = planFrom(findRoots());
  for (int count = 0; failed(status) && attempt->obstacle && !getRefusal() &&
                      count < kMaxObstacles;
       ++count)
    status = planFrom(getRootsAt(attempt->obstacle));
  if (failed(status) && failed(planFrom(getStoredRoots())))
    return failure();

  // The grid covers only what all results keep. With row sums and column sums
  // together, that would be nothing.
  auto getDims = [](const PlacedStore &store) {
    return getUsedVariables(store.element.coordinates) |
           store.element.validity.getVariables();
  };
  for (const PlacedStore &a : attempt->stores)
    for (const PlacedStore &b : attempt->stores)
      if ((getDims(a) & ~getDims(b)) && (getDims(b) & ~getDims(a)))
        return failure();
  return success();
}

void StoreGroup::countRepeats(Repeats &repeats) const {
  DenseSet<const Node *> needed;
  for (const PlacedStore &store : attempt->stores)
    needed.insert(store.node);
  for (const Node *node : reverse(attempt->nodes.getOrder())) {
    if (!needed.contains(node))
      continue;
    needed.insert_range(node->operands);
    Operation *op = node->getOp();
    if (node->isVoid() || !rock::isContraction(op))
      continue;
    double count = 1;
    for (int64_t extent : getNominalShape(rock::keepLengths(
             attempt->space.getExtents(), node->dims | node->bound)))
      count *= static_cast<double>(extent);
    for (auto [a, b] : zip(rock::getShape(op->getOperand(0)),
                           rock::getShape(op->getOperand(1))))
      count /= static_cast<double>(std::max(a, b));
    repeats[op] += count;
  }
}

bool StoreGroup::isWasteful() const {
  constexpr double kManyTimes = 8;
  Repeats repeats;
  countRepeats(repeats);
  return any_of(make_second_range(repeats),
                [&](double count) { return count >= kManyTimes; });
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

using StoreGroups = SmallVector<std::unique_ptr<StoreGroup>>;

/// Adds `store` to the first group that can take it, or to a new one. A store
/// that needs a contraction many times over does not force that on the others.
static LogicalResult addStore(StoreGroups &groups, rock::StoreOp store) {
  auto alone = std::make_unique<StoreGroup>(store);
  bool canStandAlone = succeeded(alone->plan());
  for (std::unique_ptr<StoreGroup> &group : groups) {
    SmallVector<rock::StoreOp> stores(group->getStores());
    stores.push_back(store);
    auto larger = std::make_unique<StoreGroup>(stores);
    if (succeeded(larger->plan()) &&
        (!canStandAlone || !larger->isWasteful() ||
         (group->isWasteful() && alone->isWasteful()))) {
      group = std::move(larger);
      return success();
    }
  }
  if (!canStandAlone)
    return emitUnsupported(alone->getRefusal()->loc)
           << alone->getRefusal()->reason;
  groups.push_back(std::move(alone));
  return success();
}

static LogicalResult fuse(func::FuncOp kernel) {
  if (failed(rock::verifyKernel(kernel)))
    return failure();
  if (auto attentions = kernel.getOps<rock::AttentionOp>(); !attentions.empty())
    return rock::isFused(kernel)
               ? success()
               : (*attentions.begin())
                     .emitOpError("comes of fusion; write its softmax out");
  auto stores = to_vector(kernel.getOps<rock::StoreOp>());
  StoreGroups groups;
  groups.push_back(std::make_unique<StoreGroup>(stores));
  if (failed(groups[0]->plan()) ||
      (stores.size() > 1 && groups[0]->isWasteful())) {
    groups.clear();
    for (rock::StoreOp store : stores)
      if (failed(addStore(groups, store)))
        return failure();
  }

  OpBuilder builder(kernel.front().getTerminator());
  Repeats repeats;
  for (const std::unique_ptr<StoreGroup> &group : groups) {
    group->countRepeats(repeats);
    group->build(builder);
  }
  for (Operation &op : kernel.front())
    if (double count = repeats.lookup(&op); count >= 2)
      emitRemark(op.getLoc())
          << llvm::formatv("this contraction is computed {0:F0} times over, as "
                           "several views need it; that is right but slow, and "
                           "a kernel of its own would avoid it",
                           count);
  for (rock::StoreOp store : stores)
    store.erase();
  rock::eraseDeadOps(kernel);
  return success();
}

namespace {
struct FusePass : pumice::impl::FuseBase<FusePass> {
  void runOnOperation() override {
    if (failed(fuse(getOperation())))
      signalPassFailure();
  }
};
} // namespace
