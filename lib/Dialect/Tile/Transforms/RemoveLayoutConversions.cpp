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

private:
  /// What computing `tile` again in `layout` costs, if it can be done in at
  /// most `budget` ops.
  std::optional<int64_t>
  getRecomputeCost(Value tile, const LinearLayout &layout, int &budget);
  Value recompute(Value tile, const LinearLayout &layout);
  Value &lookUp(Value tile, const LinearLayout &layout) {
    return provided[{tile, LayoutAttr::get(tile.getContext(), layout)}];
  }

  DenseMap<std::pair<Value, Attribute>, Value> provided;
};
} // namespace

static LinearLayout adapt(const LinearLayout &layout, Value tile) {
  return layout.adaptTo(TileShape(getShape(tile)));
}

std::optional<int64_t> Provider::getRecomputeCost(Value tile,
                                                  const LinearLayout &layout,
                                                  int &budget) {
  tile = stripConversions(tile);
  if (getLayout(tile)->hasSameThreads(layout) || lookUp(tile, layout))
    return 0;
  Operation *op = tile.getDefiningOp();
  auto load = dyn_cast_or_null<LoadOp>(op);
  if (!op || --budget < 0 ||
      !(isGenerator(op) || isa<BroadcastOp>(op) ||
        (load && readsConstantMemory(load)) ||
        (op->hasTrait<OpTrait::Elementwise>() && op->getNumResults() == 1)))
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
  if (isa<LoadOp>(clone) && hasListener(clone))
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
