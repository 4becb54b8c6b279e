// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Condenses the ops of a graph into steps. A gemm with any epilogue has three:
// the store, the contraction's result, and the contraction.

#include "Analyses.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace pumice;
using rock::getVaryingDims;

static int64_t getInstructionCount(Operation *op) {
  constexpr int64_t kHardwareMath = 5, kDivision = 12, kLibraryMath = 50;
  if (isa<math::ExpOp, math::SqrtOp, math::RsqrtOp>(op))
    return kHardwareMath;
  if (isa<arith::DivFOp, math::ErfOp, math::LogOp, math::Log2Op>(op))
    return kDivision;
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
          arith::RemFOp>(op) ||
      (isa<math::MathDialect>(op->getDialect()) &&
       !isa<math::FmaOp, math::AbsFOp, math::AbsIOp, math::ClampFOp,
            math::CopySignOp, math::FloorOp, math::CeilOp, math::RoundEvenOp>(
           op)))
    return kLibraryMath;
  return op->hasTrait<OpTrait::Elementwise>();
}

static void addWork(Step &step, Operation *op) {
  if (isa<rock::LoadOp, rock::GatherOp>(op))
    step.loads.push_back(Access::get(op));
  int64_t count = getInstructionCount(op);
  if (!count)
    return;
  VariableSet dims = getVaryingDims(op->getResult(0));
  auto *entry = find_if(step.arithmetic,
                        [&](const auto &entry) { return entry.first == dims; });
  if (entry == step.arithmetic.end())
    step.arithmetic.emplace_back(dims, count);
  else
    entry->second += count;
}

namespace {
class StepFinder {
public:
  explicit StepFinder(const Graph &graph);

  SmallVector<Step, 0> run();

private:
  unsigned add(Step::Kind kind, Operation *op, Value value);
  std::optional<unsigned> findOwner(Value value);
  unsigned addReduction(Operation *op);
  void propagate();

  const Graph &graph;
  SmallVector<Step, 0> steps;
  /// The steps that use each value.
  DenseMap<Value, SmallVector<unsigned, 2>> users;
  /// Values that are steps even with one user, and then the index of each.
  DenseSet<Value> separate;
  DenseMap<Value, unsigned> indices;
};
} // namespace

/// A schedule may want to keep what a contraction takes from reductions.
StepFinder::StepFinder(const Graph &graph) : graph(graph) {
  DenseSet<Operation *> derived;
  for (Operation *op : graph.ops) {
    if (rock::isReduction(op)) {
      derived.insert(op);
      separate.insert_range(op->getResults());
    }
    for (Value operand : op->getOperands()) {
      if (!derived.contains(operand.getDefiningOp()))
        continue;
      derived.insert(op);
      if (rock::isContraction(op))
        separate.insert(operand);
    }
  }
}

unsigned StepFinder::add(Step::Kind kind, Operation *op, Value value) {
  steps.push_back({kind, op, value, getVaryingDims(value)});
  return steps.size() - 1;
}

std::optional<unsigned> StepFinder::findOwner(Value value) {
  SmallVector<unsigned, 2> own = users.lookup(value);
  if (own.empty())
    return std::nullopt;
  if (own.size() == 1 && !separate.contains(value))
    return own[0];
  unsigned index = indices[value] =
      add(Step::Kind::Value, value.getDefiningOp(), value);
  for (unsigned user : own)
    steps[user].inputs.push_back(index);
  return index;
}

unsigned StepFinder::addReduction(Operation *op) {
  SmallVector<unsigned, 3> results;
  for (Value result : op->getResults())
    if (std::optional<unsigned> index = findOwner(result))
      results.push_back(*index);
  unsigned index = add(Step::Kind::Reduction, op, op->getResult(0));
  for (unsigned result : results)
    steps[result].inputs.push_back(index);

  Step &step = steps[index];
  step.reduced = rock::getReducedDims(op);
  for (auto [number, contraction] : enumerate(graph.contractions))
    if (contraction.op == op)
      step.contraction = number;
  if (auto reduce = dyn_cast<rock::ReduceOp>(op))
    if ((step.fold = Fold::find(reduce)))
      separate.insert_range(std::array{step.fold->element, step.fold->shift});
  return index;
}

void StepFinder::propagate() {
  for (Step &step : reverse(steps)) {
    step.followsContraction = step.contraction.has_value();
    step.costlyDims = step.kind == Step::Kind::Reduction ? step.dims : 0;
    for (unsigned input : step.inputs) {
      step.followsContraction |= steps[input].followsContraction;
      step.costlyDims |= steps[input].costlyDims & step.dims;
    }
    if (step.fold)
      step.foldInputs = {indices.at(step.fold->element),
                         indices.at(step.fold->shift)};
  }
}

SmallVector<Step, 0> StepFinder::run() {
  // The stores come first wherever they stand, as nothing waits for them.
  auto addUses = [&](Operation *op, unsigned owner) {
    for (Value operand : op->getOperands())
      if (!is_contained(users[operand], owner))
        users[operand].push_back(owner);
  };
  for (rock::StoreOp store : graph.stores)
    addUses(store, add(Step::Kind::Store, store, store.getValue()));
  for (Operation *op : reverse(graph.ops)) {
    if (isa<rock::StoreOp>(op) ||
        (isa<arith::ConstantOp>(op) && !separate.contains(op->getResult(0))))
      continue;
    unsigned owner =
        rock::isReduction(op) ? addReduction(op) : *findOwner(op->getResult(0));
    addWork(steps[owner], op);
    addUses(op, owner);
  }
  propagate();
  return std::move(steps);
}

SmallVector<Step, 0> pumice::findSteps(const Graph &graph) {
  return StepFinder(graph).run();
}
