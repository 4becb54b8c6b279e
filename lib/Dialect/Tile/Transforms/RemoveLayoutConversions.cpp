// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Solves the graph of layout choices, and rewrites the kernel to the solution.

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "LayoutChoices.h"
#include "LayoutRemarks.h"
#include "Utils.h"
#include "pumice/Algebra/LayoutConversion.h"
#include "pumice/Dialect/Tile/Transforms/Remarks.h"

namespace pumice::tile {
#define GEN_PASS_DEF_REMOVELAYOUTCONVERSIONS
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

namespace {
/// Provides tiles in other layouts than their own, each once.
class Provider {
public:
  Value get(Value tile, const LinearLayout &layout);

  /// As `get`, but whatever `block` can compute again it never converts,
  /// however far back and at whatever cost.
  Value getUnconverted(Value tile, const LinearLayout &layout, Block *block);

private:
  /// What computing `tile` again in `layout` costs, if it can be done in at
  /// most `budget` ops.
  std::optional<int64_t>
  getRecomputeCost(Value tile, const LinearLayout &layout, int &budget);
  Value recompute(Value tile, const LinearLayout &layout);
  Value &lookUp(Value tile, const LinearLayout &layout) {
    return provided[{tile, LayoutAttr::get(tile.getContext(), layout)}];
  }

  DenseMap<std::pair<Value, Attribute>, Value> provided, unconverted;
};
} // namespace

static LinearLayout adapt(const LinearLayout &layout, Value tile) {
  return layout.adaptTo(TileShape(getShape(tile)));
}

static bool canRecompute(Operation *op) {
  return op &&
         (isGenerator(op) || isa<BroadcastOp>(op) || readsConstantMemory(op) ||
          (op->hasTrait<OpTrait::Elementwise>() && op->getNumResults() == 1));
}

std::optional<int64_t> Provider::getRecomputeCost(Value tile,
                                                  const LinearLayout &layout,
                                                  int &budget) {
  tile = stripConversions(tile);
  if (getLayout(tile)->hasSameThreads(layout) || lookUp(tile, layout))
    return 0;
  Operation *op = tile.getDefiningOp();
  if (!canRecompute(op) || --budget < 0)
    return std::nullopt;
  int64_t cost = getOpCost(op, layout);
  for (Value operand : make_filter_range(op->getOperands(), isTile)) {
    std::optional<int64_t> more =
        getRecomputeCost(operand, adapt(layout, operand), budget);
    if (!more)
      return std::nullopt;
    cost += *more;
  }
  return cost;
}

Value Provider::recompute(Value tile, const LinearLayout &layout) {
  tile = stripConversions(tile);
  if (getLayout(tile)->hasSameThreads(layout) || lookUp(tile, layout))
    return get(tile, layout);
  OpBuilder builder(tile.getContext());
  builder.setInsertionPointAfterValue(tile);
  Operation *clone = builder.clone(*tile.getDefiningOp());
  for (OpOperand &use : clone->getOpOperands())
    if (isTile(use.get()))
      use.set(recompute(use.get(), adapt(layout, use.get())));
  setLayout(clone->getResult(0), layout);
  if (isGlobalRead(clone) && hasListener(clone))
    report(clone->getLoc(), kConversionRemarks, "Reloaded",
           describeTile(tile) + " is loaded again instead of being converted",
           {{"from", *getLayout(tile)}, {"to", layout}});
  return lookUp(tile, layout) = clone->getResult(0);
}

Value Provider::get(Value tile, const LinearLayout &layout) {
  const LinearLayout &own = *getLayout(tile);
  if (own == layout)
    return tile;
  if (Value known = lookUp(tile, layout))
    return known;
  int budget = 16;
  if (!own.hasSameThreads(layout) &&
      (isGenerator(tile.getDefiningOp()) ||
       getRecomputeCost(tile, layout, budget).value_or(INT64_MAX) <
           planConversion(own, layout, getElementBits(tile)).cost))
    return recompute(tile, layout);
  OpBuilder builder(tile.getContext());
  builder.setInsertionPointAfterValue(tile);
  return lookUp(tile, layout) = convertLayout(builder, tile, layout);
}

Value Provider::getUnconverted(Value tile, const LinearLayout &layout,
                               Block *block) {
  tile = stripConversions(tile);
  Operation *op = tile.getDefiningOp();
  if (!canRecompute(op) || op->getBlock() != block)
    return get(tile, layout);
  std::pair<Value, Attribute> key(tile,
                                  LayoutAttr::get(tile.getContext(), layout));
  if (Value known = unconverted.lookup(key))
    return known;
  auto operands = map_to_vector(op->getOperands(), [&](Value operand) {
    return isTile(operand)
               ? getUnconverted(operand, adapt(layout, operand), block)
               : operand;
  });
  if (*getLayout(tile) != layout || !llvm::equal(operands, op->getOperands())) {
    OpBuilder builder(op);
    op = builder.clone(*op);
    op->setOperands(operands);
    setLayout(op->getResult(0), layout);
  }
  return unconverted[key] = op->getResult(0);
}

static void apply(ArrayRef<LayoutChoice> choices) {
  for (const LayoutChoice &choice : choices) {
    for (OpOperand *use : choice.uses)
      use->set(stripConversions(use->get()));
    for (Value value : choice.values)
      setLayout(value, choice.getLayoutOf(value));
  }
  Provider provider;
  for (const LayoutChoice &choice : choices)
    for (OpOperand *use : choice.uses)
      use->set(provider.get(use->get(), choice.getLayoutOf(use->get())));
  // A trip through LDS would keep a gather from being fetched ahead.
  for (const LayoutChoice &choice : choices)
    if (auto gather = dyn_cast<GatherOp>(choice.op))
      gather.getOffsetsMutable().set(provider.getUnconverted(
          gather.getOffsets(), choice.getLayoutOf(gather.getOffsets()),
          gather->getBlock()));
}

namespace {
struct RemoveLayoutConversionsPass
    : tile::impl::RemoveLayoutConversionsBase<RemoveLayoutConversionsPass> {
  using Base::Base;

  std::vector<unsigned> solve(const LayoutGraph &graph,
                              const Workgroup &workgroup) {
    int64_t negligible = int64_t(4) * workgroup.getNumThreads();
    if (policy == LayoutPolicy::Cost)
      return solveByCost(graph, negligible);
    return solveGreedily(graph, policy == LayoutPolicy::First ? 0 : negligible);
  }

  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    FailureOr<Workgroup> workgroup = Workgroup::get(kernel);
    if (failed(workgroup) || failed(verifyLayouts(kernel, *workgroup)))
      return signalPassFailure();

    LayoutChoices open(kernel, *workgroup);
    for (const LayoutComponent &component :
         open.getComponents(/*keepsOwnLayouts=*/policy != LayoutPolicy::Cost)) {
      std::vector<unsigned> labels = solve(component.graph, *workgroup);
      if (hasListener(kernel))
        reportConflict(open.choices, component, labels);
      for (auto [index, label] : zip(component.choices, labels)) {
        LinearLayout &layout = open.choices[index].layout;
        layout = component.widened[label].adaptTo(layout.shape);
      }
    }
    apply(open.choices);
    rock::eraseDeadOps(kernel);
    if (hasListener(kernel))
      reportConversions(kernel);
  }
};
} // namespace
