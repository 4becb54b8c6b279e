// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Tiling/Problem.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace pumice;
using namespace pumice::rock;

Contraction::Contraction(Operation *op)
    : op(op), lhs(getVaryingDims(op->getOperand(0))),
      rhs(getVaryingDims(op->getOperand(1))),
      result(getVaryingDims(op->getResult(0))) {}

const Contraction *Problem::getMain() const {
  return contractions.empty() ? nullptr : &contractions.back();
}

const Contraction *Problem::getInner() const {
  return innerIndex ? &contractions[*innerIndex] : nullptr;
}

int64_t Problem::getExtent(VariableSet dims) const {
  return ShapedType::getNumElements(keepDims(extents, dims));
}

bool Problem::suitsMatrixUnit() const {
  const Contraction *main = getMain();
  // An attention's tile must stay in one batch, whose length bounds its keys.
  if (!main || getInner() || isa<AttentionOp>(main->op))
    return main;
  auto [least, most] = std::minmax({getExtent(m), getExtent(n)});
  return least > 2 || (getExtent(main->getContracted()) > 64 && most >= 8);
}

SmallVector<Operation *>
pumice::getOldSlice(Value value, function_ref<bool(Value)> isKnown) {
  llvm::SetVector<Operation *> ops;
  auto visit = [&](Value next) {
    if (isa<TensorType>(next.getType()) && !(isKnown && isKnown(next)))
      ops.insert(next.getDefiningOp());
  };
  visit(value);
  for (size_t i = 0; i < ops.size(); ++i)
    if (!isa<ContractOp, AttentionOp>(ops[i]))
      for_each(ops[i]->getOperands(), visit);
  SmallVector<Operation *> ordered(ops.getArrayRef());
  sort(ordered,
       [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return ordered;
}

int64_t Problem::getLoadStride(Value value, unsigned dim) {
  int64_t stride = 0;
  int most = 0;
  for (Operation *op : getOldSlice(value)) {
    if (auto load = dyn_cast<LoadOp>(op)) {
      const IndexMap &map = load.getMap().getValue();
      VariableSet dims = map.index.getVariables();
      if ((dims & variableBit(dim)) && llvm::popcount(dims) > most) {
        most = llvm::popcount(dims);
        stride = std::abs(map.getTypicalStride(dim));
      }
    } else if (isa<ContractOp, AttentionOp>(op)) {
      for (Value operand : op->getOperands())
        if (int64_t inner = getLoadStride(operand, dim))
          return inner;
    }
  }
  return stride;
}

/// Follows `seeds` to the stores. Fails unless every op on the way is linear in
/// them, and every store that is reached can add atomically.
static std::optional<LinearChain> findLinearChain(const Problem &problem,
                                                  ArrayRef<Value> seeds) {
  LinearChain chain{{seeds.begin(), seeds.end()}, {}};
  for (Operation *op : problem.ops) {
    size_t count = count_if(op->getOperands(), [&](Value operand) {
      return chain.partial.contains(operand);
    });
    if (count == 0)
      continue;
    if (auto store = dyn_cast<StoreOp>(op)) {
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
    } else if (count != 1 || !(isa<arith::MulFOp, arith::MulIOp>(op) ||
                               (isa<arith::DivFOp>(op) &&
                                chain.partial.contains(op->getOperand(0))))) {
      return std::nullopt;
    }
    chain.partial.insert(op->getResult(0));
  }
  return chain;
}

static LogicalResult findLevels(Problem &problem) {
  problem.levels = {problem.parallel};
  SmallVector<Value> lastSums;
  bool allAreSums = true;
  for (Operation *op : problem.ops) {
    auto reduce = dyn_cast<ReduceOp>(op);
    if (!reduce)
      continue;
    size_t level = find(problem.levels, getVaryingDims(reduce.getSource())) -
                   problem.levels.begin() + 1;
    VariableSet rest = getVaryingDims(reduce.getResult());
    if (level == problem.levels.size()) {
      problem.levels.push_back(rest);
      lastSums.clear();
      allAreSums = true;
    }
    if (level >= problem.levels.size() || problem.levels[level] != rest ||
        problem.levels[level - 1] == rest)
      return emitUnsupported(op->getLoc())
             << "this reduction does not nest with the others of its kernel; "
                "split the module before it";
    if (level + 1 == problem.levels.size()) {
      lastSums.push_back(reduce);
      allAreSums &= reduce.getCombiner() == Combiner::Sum;
    }
  }
  if (!lastSums.empty() && allAreSums)
    problem.sharedReduction = findLinearChain(problem, lastSums);
  return success();
}

static void findRoles(Problem &problem) {
  problem.parallel = getVaryingDims(problem.extents);
  for (const Contraction &contraction : problem.contractions)
    problem.parallel &= ~contraction.getContracted();
  const Contraction *main = problem.getMain();
  if (!main)
    return;
  problem.m = main->lhs & ~main->rhs;
  problem.n = main->rhs & ~main->lhs;
  for (unsigned side = 0; side < 2 && !problem.innerIndex; ++side) {
    SmallVector<Operation *> slice = getOldSlice(main->op->getOperand(side));
    for (auto [index, contraction] : enumerate(problem.contractions))
      if (is_contained(slice, contraction.op))
        problem.innerIndex = index;
    if (problem.innerIndex && side == 1)
      std::swap(problem.m, problem.n);
  }
  // Rows that have different second operands cannot share a tile.
  if (const Contraction *inner = problem.getInner())
    problem.m &= ~inner->getBatch();
}

static StoreOp getWidestStore(const Problem &problem) {
  return *max_element(problem.stores, [](StoreOp a, StoreOp b) {
    return a.getValue().getType().getNumElements() <
           b.getValue().getType().getNumElements();
  });
}

/// What orders the dimension among those of its role.
static int64_t getStride(const Problem &problem, unsigned dim) {
  for (const Contraction &contraction : problem.contractions) {
    bool isOfRhs = contraction.rhs & variableBit(dim);
    if ((contraction.lhs | contraction.rhs) & variableBit(dim))
      if (int64_t stride =
              Problem::getLoadStride(contraction.op->getOperand(isOfRhs), dim))
        if (!(contraction.getBatch() & variableBit(dim)))
          return stride;
  }
  StoreOp widest = getWidestStore(problem);
  if (int64_t stride = widest.getMap().getValue().getTypicalStride(dim))
    return std::abs(stride);
  return Problem::getLoadStride(widest.getValue(), dim);
}

static void findGroups(Problem &problem) {
  llvm::SmallSetVector<VariableSet, 8> shapes;
  for (Operation *op : problem.ops)
    for (Value result : op->getResults())
      shapes.insert(getVaryingDims(result));
  auto areAlike = [&](unsigned a, unsigned b) {
    return all_of(shapes, [&](VariableSet dims) {
      return (dims >> a & 1) == (dims >> b & 1);
    });
  };

  SmallVector<std::pair<int64_t, unsigned>> order;
  for (auto [dim, extent] : enumerate(problem.extents))
    if (extent > 1)
      order.emplace_back(-getStride(problem, dim), dim);
  sort(order);
  // From the inside out, so that a group stands where its innermost does.
  for (unsigned dim : make_second_range(reverse(order))) {
    DimGroup *group = find_if(problem.groups, [&](const DimGroup &group) {
      return areAlike(group.dims[0], dim);
    });
    if (group == problem.groups.end())
      group = problem.groups.insert(problem.groups.begin(), DimGroup());
    group->dims.insert(group->dims.begin(), dim);
    group->set |= variableBit(dim);
    group->extent *= problem.extents[dim];
  }
}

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

static void measureWork(Problem &problem) {
  llvm::MapVector<VariableSet, int64_t> counts;
  for (Operation *op : problem.ops)
    if (op->getNumResults() == 1)
      counts[getVaryingDims(op->getResult(0))] += getInstructionCount(op);
  problem.arithmetic.assign(counts.begin(), counts.end());
  StoreOp widest = getWidestStore(problem);
  problem.output = OperandSource::get(
      widest.getMap().getValue(),
      widest.getValue().getType().getElementTypeBitWidth(), problem.extents);

  for (Contraction &contraction : problem.contractions) {
    for (auto [source, operand] :
         zip(contraction.sources, contraction.op->getOperands()))
      source = OperandSource::get(operand, problem.extents);
    if (isa<AttentionOp>(contraction.op))
      for (Operation *op : getOldSlice(contraction.op->getOperand(0)))
        if (isa<rock::IndexOp, ValidOp>(op) &&
            (op->getAttrOfType<MapAttr>("map").getValue().getUsedVariables() &
             problem.m))
          problem.hasUnequalRows = true;
  }
}

static LogicalResult addOp(Problem &problem, Operation *op) {
  problem.ops.push_back(op);
  if (auto store = dyn_cast<StoreOp>(op))
    problem.stores.push_back(store);
  if (isa<ContractOp, AttentionOp>(op))
    problem.contractions.emplace_back(op);
  for (Value result : op->getResults()) {
    ArrayRef<int64_t> shape = getShape(result);
    if (problem.ops.size() == 1)
      problem.extents.assign(shape.size(), 1);
    double elements = 1;
    for (auto [extent, known] : zip(shape, problem.extents)) {
      if (extent < 1 || (extent != 1 && known != 1 && extent != known))
        return op->emitOpError("gives a dimension another extent than the ops "
                               "that it is connected to");
      known = std::max(known, extent);
      elements *= static_cast<double>(extent);
    }
    if (shape.size() > kMaxMapVariables / 2 - 2 || elements > 0x1p52)
      return emitUnsupported(op->getLoc())
             << "this tensor has too many dimensions or elements to tile";
  }
  return success();
}

FailureOr<SmallVector<Problem, 1>> Problem::find(func::FuncOp kernel) {
  if (!kernel.getBody().hasOneBlock() || kernel.getNumResults() != 0 ||
      !all_of(kernel.getArgumentTypes(), llvm::IsaPred<MemRefType>))
    return emitError(kernel.getLoc(), "expected a rock kernel: one block, on "
                                      "buffers; run migraphx-to-rock first");
  llvm::EquivalenceClasses<Operation *> connected;
  SmallVector<Operation *> ops;
  for (Operation &op : kernel.front().without_terminator()) {
    if (isa<LiteralOp>(op))
      continue;
    auto isTensor = [](Type type) {
      return isa<RankedTensorType>(type) &&
             cast<ShapedType>(type).hasStaticShape() &&
             getElementTypeOrSelf(type).isIntOrFloat();
    };
    bool isArithmetic =
        op.hasTrait<OpTrait::Elementwise>() || isa<arith::ConstantOp>(op);
    if (!isa_and_nonnull<RockDialect>(op.getDialect()) &&
        !(isArithmetic && all_of(op.getOperandTypes(), isTensor) &&
          op.getNumResults() == 1 && isTensor(op.getResultTypes()[0])))
      return op.emitOpError("does not belong in a rock kernel");
    ops.push_back(&op);
    connected.insert(&op);
    for (Value operand : op.getOperands())
      if (isa<TensorType>(operand.getType()))
        connected.unionSets(&op, operand.getDefiningOp());
  }

  llvm::MapVector<Operation *, Problem> found;
  for (Operation *op : ops)
    if (failed(addOp(found[connected.getLeaderValue(op)], op)))
      return failure();
  SmallVector<Problem, 1> problems;
  for (Problem &problem : make_second_range(found)) {
    if (problem.stores.empty())
      continue;
    findRoles(problem);
    if (failed(findLevels(problem)))
      return failure();
    findGroups(problem);
    measureWork(problem);
    problem.windows = findWindows(problem);
    if (problem.contractions.size() == 1) {
      Contraction &only = problem.contractions[0];
      only.isScaled = all_of(only.op->getOperands(), [&](Value operand) {
        return matchScaledOperand(operand, only.getContracted());
      });
    }
    if (const Contraction *main = problem.getMain();
        main && isa<ContractOp>(main->op) && !problem.innerIndex &&
        getKernelAttr(kernel, kSplitKAttr)) {
      problem.sharedDepth = findLinearChain(problem, main->op->getResult(0));
    }
    problems.push_back(std::move(problem));
  }
  if (problems.empty())
    return emitError(kernel.getLoc(), "the kernel stores nothing");
  return problems;
}
