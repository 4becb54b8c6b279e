// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LayoutChoices.h"

#include "Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pumice/Algebra/LayoutConversion.h"
#include "llvm/ADT/IntEqClasses.h"

#include <map>

using namespace pumice;
using namespace pumice::tile;

/// Roughly the issue slots for one element. Few chips convert floats of under
/// 16 bits in one instruction, and none of them every kind.
static int64_t getElementCost(Operation *op) {
  constexpr int64_t kRoutine = 8;
  bool isSmallFloat = isa<arith::ExtFOp, arith::TruncFOp>(op) &&
                      std::min(getElementBits(op->getOperand(0)),
                               getElementBits(op->getResult(0))) < 16;
  return isSmallFloat || isa_and_nonnull<math::MathDialect>(op->getDialect())
             ? kRoutine
             : 1;
}

int64_t tile::getOpCost(Operation *op, const LinearLayout &layout) {
  constexpr int64_t kAddressCost = 2;
  if (Value tile = getAccessedTile(op)) {
    IndexMap map = getAccessPattern(op);
    unsigned bits = std::max(getElementBits(tile), 4U);
    if (!isGlobalAccess(op))
      return getLdsAccessCost(map, layout, bits);
    // Where a coordinate is divided, as in a convolution's window, registers
    // need addresses of their own. A layout with copies computes each again.
    bool divides = any_of(map.index.getTerms(), [&](const auto &term) {
      return !term.getVariable() && (term.atom->variables & map.getDims());
    });
    return getGlobalAccessCost(map, layout, bits, isa<StoreOp>(op)) +
           (divides ? kAddressCost * layout.getNumRegisters() : 0);
  }
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return getReductionCost(layout, TileShape(getShape(reduce)));
  if (isa<BroadcastOp, arith::ConstantOp>(op))
    return 0;
  return layout.getNumRegisters() * getElementCost(op);
}

/// A layout in which threads share as little of a result as they can.
static LinearLayout getReducingLayout(ReduceOp op, const Workgroup &workgroup) {
  TileShape shape(getShape(op.getSource())), result(getShape(op));
  Bases threads = splitBits(result.rescale(result.getAllBits(), shape));
  unsigned count = workgroup.laneBits + workgroup.waveBits;
  // Lanes must share what is left, and the nearest are the quickest to reach.
  Bases reduced = splitBits(shape.getAllBits() & ~getSupport(threads));
  size_t shared =
      std::min(reduced.size(), count - std::min<size_t>(count, threads.size()));
  threads.insert(threads.begin(), reduced.end() - shared, reduced.end());
  return LinearLayout::deal(shape, threads, workgroup.laneBits,
                            workgroup.waveBits);
}

LayoutChoice &LayoutChoices::add(Operation *op, Value tile, bool isFixed) {
  return choices.emplace_back(
      LayoutChoice{op, *getLayout(tile), isFixed, {}, {}});
}

void LayoutChoices::addOp(Operation *op) {
  if (isa<ConvertLayoutOp>(op) || isGenerator(op) ||
      (isa<scf::YieldOp>(op) && isa<scf::ForOp, scf::IfOp>(op->getParentOp())))
    return;

  if (isa<scf::ForOp, scf::IfOp>(op)) {
    for (OpResult result : op->getResults()) {
      if (!isTile(result))
        continue;
      LayoutChoice &choice = add(op, result, /*isFixed=*/false);
      choice.values.push_back(result);
      for (Region &region : op->getRegions())
        choice.uses.push_back(
            &region.front().back().getOpOperand(result.getResultNumber()));
      if (auto loop = dyn_cast<scf::ForOp>(op)) {
        choice.values.push_back(loop.getTiedLoopRegionIterArg(result));
        choice.uses.push_back(loop.getTiedLoopInit(result));
      }
    }
    return;
  }

  Value largest =
      isa<ReduceOp, ExceedsOp>(op) ? op->getOperand(0) : getAccessedTile(op);
  if ((op->hasTrait<OpTrait::Elementwise>() || isa<BroadcastOp>(op)) &&
      op->getNumResults() && isTile(op->getResult(0)))
    largest = op->getResult(0);
  if (largest)
    add(op, largest, /*isFixed=*/false);
  auto getChoice = [&](Value tile) -> LayoutChoice & {
    return largest ? choices.back() : add(op, tile, /*isFixed=*/true);
  };
  for (OpOperand &use : op->getOpOperands())
    if (isTile(use.get()))
      getChoice(use.get()).uses.push_back(&use);
  for (Value result : make_filter_range(op->getResults(), isTile))
    getChoice(result).values.push_back(result);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Value argument : make_filter_range(block.getArguments(), isTile))
        getChoice(argument).values.push_back(argument);
}

LayoutChoices::LayoutChoices(func::FuncOp kernel, const Workgroup &workgroup)
    : workgroup(workgroup) {
  kernel->walk<WalkOrder::PreOrder>([&](Operation *op) { addOp(op); });
  for (auto [index, choice] : enumerate(choices))
    for (OpOperand *use : choice.uses)
      users[stripConversions(use->get())].push_back(index);
}

std::optional<LayoutGraph::Anchor>
LayoutChoices::getAnchor(const LayoutChoice &choice) const {
  Value tile = choice.values.empty() ? choice.uses[0]->get() : choice.values[0];
  int64_t elements = choice.layout.shape.getNumElements();
  auto store = dyn_cast<StoreOp>(choice.op);
  // An access too small to give each thread an element follows its neighbours.
  if (!choice.isFixed && !(store && store.getAccumulate()) &&
      !(isGlobalAccess(choice.op) && elements >= workgroup.getNumThreads()))
    return std::nullopt;
  auto dot = dyn_cast<DotOp>(choice.op);
  return LayoutGraph::Anchor{
      dot && dot.getInstruction(),
      llvm::divideCeilSigned(elements * getElementBits(tile), 8)};
}

/// The layout of another shape may leave many threads with copies of a tile. A
/// policy that ignores costs would take it even where a thread's share fills
/// the register file, and register allocation would then run for minutes.
static bool isWasteful(const LinearLayout &layout, const LinearLayout &own) {
  constexpr int64_t kMaxElements = 128;
  return layout.getNumRegisters() >
         std::max<int64_t>(kMaxElements, own.getNumRegisters());
}

static auto getKey(const LinearLayout &layout) {
  return std::tuple(-layout.shape.getNumElements(),
                    to_vector(layout.shape.getExtents()), layout.lanes,
                    layout.waves, layout.registers);
}

TileShape LayoutChoices::getCover(const LayoutComponent &component) const {
  SmallVector<int64_t> extents(
      choices[component.choices[0]].layout.shape.getRank(), 1);
  // Repeats live in registers, so only the powers of two matter.
  for (unsigned index : component.choices)
    for (auto [extent, own] :
         zip(extents, choices[index].layout.shape.getExtents()))
      extent = std::max(extent, own & -own);
  return {extents};
}

void LayoutChoices::fillComponent(LayoutComponent &component,
                                  bool keepsOwnLayouts) const {
  SmallVector<LinearLayout> &layouts = component.layouts;
  DenseMap<unsigned, unsigned> nodeOf;
  for (auto [node, index] : enumerate(component.choices)) {
    const LayoutChoice &choice = choices[index];
    nodeOf[index] = node;
    if ((keepsOwnLayouts || choice.isFixed || isGlobalAccess(choice.op)) &&
        !is_contained(layouts, choice.layout))
      layouts.push_back(choice.layout);
  }
  if (layouts.empty())
    layouts.push_back(choices[component.choices[0]].layout);
  // Fewer results than lanes are shared by lanes in any layout.
  for (unsigned index : component.choices)
    if (auto reduce = dyn_cast<ReduceOp>(choices[index].op);
        reduce && !keepsOwnLayouts && !reduce->getParentOfType<scf::ForOp>() &&
        reduce.getType().getNumElements() >> workgroup.laneBits)
      if (LinearLayout layout = getReducingLayout(reduce, workgroup);
          !is_contained(layouts, layout))
        layouts.push_back(layout);
  sort(layouts, [](const LinearLayout &a, const LinearLayout &b) {
    return getKey(a) < getKey(b);
  });

  TileShape cover = getCover(component);
  bool fitsPosition = cover.getNumBits() < 8 * sizeof(Bits);
  for (const LinearLayout &layout : layouts)
    component.widened.push_back(fitsPosition ? layout.adaptTo(cover) : layout);

  // Most values have one of a few types, so the tables are shared.
  std::map<SmallVector<int64_t>, SmallVector<LinearLayout>> adapted;
  auto adapt = [&](ArrayRef<int64_t> shape) -> ArrayRef<LinearLayout> {
    auto [entry, isNew] = adapted.try_emplace(to_vector(shape));
    if (isNew)
      for (const LinearLayout &layout : component.widened)
        entry->second.push_back(layout.adaptTo(TileShape(shape)));
    return entry->second;
  };
  std::map<std::pair<SmallVector<int64_t>, unsigned>, SmallVector<int64_t>>
      tables;
  auto getConversionCosts = [&](Value tile) {
    unsigned bits = getElementBits(tile);
    auto [entry, isNew] = tables.try_emplace({to_vector(getShape(tile)), bits});
    if (isNew)
      for (const LinearLayout &from : adapt(getShape(tile)))
        for (const LinearLayout &to : adapt(getShape(tile)))
          entry->second.push_back(planConversion(from, to, bits).cost);
    return entry->second;
  };

  LayoutGraph &graph = component.graph;
  graph.numLabels = layouts.size();
  for (auto [node, index] : enumerate(component.choices)) {
    const LayoutChoice &choice = choices[index];
    unsigned own =
        (find(layouts, choice.layout) - layouts.begin()) % layouts.size();
    int64_t weight = getTripWeight(choice.op->getBlock());
    SmallVector<int64_t> costs(layouts.size(), LayoutGraph::kForbidden);
    if (choice.isFixed)
      costs[own] = 0;
    else
      for (auto [cost, layout] :
           zip(costs, adapt(choice.layout.shape.getExtents())))
        if (!keepsOwnLayouts || !isWasteful(layout, choice.layout))
          cost = weight * getOpCost(choice.op, layout);
    graph.nodes.push_back({own, costs, getAnchor(choice)});

    for (Value value : choice.values) {
      LayoutGraph::Net net{unsigned(node), {}, getConversionCosts(value)};
      for (unsigned user : users.lookup(value))
        net.users.push_back(nodeOf.at(user));
      for (int64_t &cost : net.costs)
        cost *= getTripWeight(value.getParentBlock());
      graph.nets.push_back(std::move(net));
    }
  }
}

std::vector<LayoutComponent>
LayoutChoices::getComponents(bool keepsOwnLayouts) const {
  llvm::IntEqClasses classes(choices.size());
  for (auto [index, choice] : enumerate(choices))
    for (Value value : choice.values)
      for (unsigned user : users.lookup(value))
        classes.join(index, user);
  classes.compress();
  std::vector<LayoutComponent> components(classes.getNumClasses());
  for (unsigned index = 0; index < choices.size(); ++index)
    components[classes[index]].choices.push_back(index);
  for (LayoutComponent &component : components)
    fillComponent(component, keepsOwnLayouts);
  return components;
}
