// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LayoutRemarks.h"

#include "Utils.h"
#include "pumice/Algebra/LayoutConversion.h"
#include "pumice/Dialect/Tile/Transforms/Remarks.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pumice;
using namespace pumice::tile;
using llvm::formatv;

namespace {
struct Candidate {
  /// The op that proposes the layout: of several, the one that moves most.
  const LayoutChoice *origin = nullptr;
  std::optional<LayoutGraph::Anchor> anchor;
  /// The open choices that took it.
  unsigned takers = 0;
};
} // namespace

/// What `op` does, in a word or two.
static std::string describeOp(Operation *op) {
  if (isa<DotOp>(op))
    return "the matrix product";
  if (isa<ReduceOp, PartialReduceOp>(op))
    return "a reduction";
  if (op->hasTrait<OpTrait::Elementwise>())
    return "elementwise ops";
  if (isa<LoadOp, StoreOp, GatherOp, BroadcastOp>(op))
    return "a " + op->getName().stripDialect().str();
  return op->getName().getStringRef().str();
}

static std::string describeOrigin(const LayoutChoice &choice) {
  Value tile = choice.values.empty() ? choice.uses[0]->get() : choice.values[0];
  return formatv("the layout of {0} {1} {2}", describeTile(tile),
                 choice.values.empty() ? "for" : "from", describeOp(choice.op));
}

/// What the component costs if all that is open takes `label`.
static int64_t getUniformCost(const LayoutGraph &graph, unsigned label) {
  return graph.getCost(
      map_to_vector(graph.nodes, [&](const LayoutGraph::Node &node) {
        return node.costs[label] < LayoutGraph::kForbidden ? label : node.label;
      }));
}

void tile::reportConflict(ArrayRef<LayoutChoice> choices,
                          const LayoutComponent &component,
                          ArrayRef<unsigned> labels) {
  const LayoutGraph &graph = component.graph;
  SmallVector<Candidate> candidates(graph.numLabels);
  Operation *first = nullptr;
  unsigned numOpen = 0;
  for (auto [index, node, label] :
       zip(component.choices, graph.nodes, labels)) {
    const LayoutChoice &choice = choices[index];
    if (!choice.isFixed) {
      first = numOpen++ ? first : choice.op;
      ++candidates[label].takers;
    }
    Candidate &own = candidates[node.label];
    if (component.layouts[node.label] != choice.layout)
      continue;
    auto getRank = [&](const LayoutChoice &by,
                       const std::optional<LayoutGraph::Anchor> &anchor) {
      return std::tuple(anchor && anchor->isMatrix,
                        anchor ? anchor->traffic : 0, isGlobalAccess(by.op));
    };
    if (!own.origin ||
        getRank(choice, node.anchor) > getRank(*own.origin, own.anchor)) {
      own.origin = &choice;
      own.anchor = node.anchor;
    }
  }

  // A layout that no op came with is one that a reduction would like.
  for (Candidate &candidate : candidates)
    if (!candidate.origin)
      candidate.origin =
          &choices[*find_if(component.choices, [&](unsigned index) {
            return isa<ReduceOp>(choices[index].op);
          })];

  auto isInPlay = [](const Candidate &candidate) {
    return candidate.anchor || candidate.takers ||
           isGlobalAccess(candidate.origin->op);
  };
  auto numInPlay = count_if(candidates, isInPlay);
  if (!first || numInPlay < 2)
    return;
  report(
      first->getLoc(), kConflictRemarks, "Conflict",
      formatv(
          "{0} could take any of {1} layouts; the choice costs {2} issue slots",
          countOf(numOpen, "op"), numInPlay, graph.getCost(labels)));
  for (auto [label, candidate] : enumerate(candidates)) {
    if (!isInPlay(candidate))
      continue;
    report(candidate.origin->op->getLoc(), kConflictRemarks, kCandidateRemark,
           formatv("{0} took {1}; if all did, {2} issue slots",
                   countOf(candidate.takers, "op"),
                   describeOrigin(*candidate.origin),
                   getUniformCost(graph, label)),
           {{"layout", component.layouts[label]}});
  }
}

static StringRef describeMeans(ConversionPlan::Kind kind) {
  if (kind == ConversionPlan::Kind::Rename)
    return "by renaming registers";
  return kind == ConversionPlan::Kind::Lanes ? "across lanes" : "through LDS";
}

void tile::reportConversions(func::FuncOp kernel) {
  kernel.walk([](ConvertLayoutOp op) {
    const LinearLayout &from = *getLayout(op.getSource()), &to = *getLayout(op);
    ConversionPlan plan = planConversion(from, to, getElementBits(op));
    report(
        op.getLoc(), kConversionRemarks, "Conversion",
        formatv("{0} is rearranged {1} for {2}: {3}{4}", describeTile(op),
                describeMeans(plan.kind), describeOp(*op->user_begin()),
                countOf(plan.cost, "issue slot"),
                getTripWeight(op->getBlock()) > 1 ? " in each iteration" : ""),
        {{"from", from}, {"to", to}});
  });
}
