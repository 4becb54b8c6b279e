// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which sums workgroups may share, by adding to a cleared output atomically.

#include "Analyses.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace pumice;

namespace {
/// What a partial sum of floats may be scaled by. An infinite factor can turn
/// two parts into infinities that add to NaN, so it needs the client's consent.
enum class Factors : uint8_t { Finite, Any };
} // namespace

static bool isScaling(Operation *op, unsigned partial, Factors factors) {
  if (isa<arith::MulIOp>(op))
    return true;
  if (!isa<arith::MulFOp>(op) && !(isa<arith::DivFOp>(op) && partial == 0))
    return false;
  std::optional<double> factor =
      rock::getConstantFloat(op->getOperand(1 - partial));
  return factors == Factors::Any || (factor && std::isnormal(*factor));
}

/// Follows `seeds` to the stores. Fails unless every op on the way is linear in
/// them, and every store that is reached can add atomically.
static std::optional<Accumulation> follow(const Graph &graph,
                                          ArrayRef<Value> seeds,
                                          VariableSet dims, Factors factors) {
  Accumulation chain{{seeds.begin(), seeds.end()}, {}, dims};
  for (Operation *op : graph.ops) {
    size_t count = count_if(op->getOperands(), [&](Value operand) {
      return chain.partial.contains(operand);
    });
    if (count == 0)
      continue;
    if (auto store = dyn_cast<rock::StoreOp>(op)) {
      Type element = getElementTypeOrSelf(store.getValue());
      if (!store.getPacked() || !(element.isF32() || element.isInteger(32)))
        return std::nullopt;
      continue;
    }
    if (isa<arith::AddFOp, arith::SubFOp, arith::AddIOp, arith::SubIOp,
            arith::NegFOp>(op)) {
      for (OpOperand &operand : op->getOpOperands())
        if (!chain.partial.contains(operand.get()))
          chain.addends.insert(&operand);
    } else if (count != 1 ||
               !isScaling(op, !chain.partial.contains(op->getOperand(0)),
                          factors)) {
      return std::nullopt;
    }
    chain.partial.insert(op->getResult(0));
  }
  return chain;
}

/// The last sums are those that leave just the grid's dimensions. No other
/// reduction may go along theirs, or each workgroup would have to repeat it.
std::optional<Accumulation> pumice::findSplitSums(const Graph &graph) {
  SmallVector<Value> sums;
  VariableSet dims = 0, others = 0;
  for (const Step &step : graph.steps) {
    auto reduce = dyn_cast<rock::ReduceOp>(step.op);
    if (step.kind != Step::Kind::Reduction)
      continue;
    if (!reduce || step.dims != graph.gridDims ||
        (step.reduced & ~graph.parallel)) {
      others |= step.reduced;
      continue;
    }
    if (reduce.getCombiner() != rock::Combiner::Sum ||
        (dims && dims != step.reduced))
      return std::nullopt;
    dims = step.reduced;
    sums.push_back(reduce);
  }
  return !dims || (dims & others) ? std::nullopt
                                  : follow(graph, sums, dims, Factors::Finite);
}

std::optional<Accumulation> pumice::findSplitK(const Graph &graph) {
  const Contraction *leading = graph.getLeading();
  if (!leading || !isa<rock::ContractOp>(leading->op) || leading->getProducer())
    return std::nullopt;
  return follow(graph, leading->op->getResult(0), leading->getContracted(),
                Factors::Any);
}
