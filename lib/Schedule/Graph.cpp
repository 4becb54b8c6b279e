// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the graphs of a kernel, and the roles of their dimensions.

#include "Analyses.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace pumice;
using namespace pumice::rock;

const Contraction *Graph::getProducer() const {
  std::optional<unsigned> index =
      leading ? getLeading()->getProducer() : std::nullopt;
  return index ? &contractions[*index] : nullptr;
}

StoreOp Graph::getWidestStore() const {
  return *max_element(stores, [](StoreOp a, StoreOp b) {
    return a.getValue().getType().getNumElements() <
           b.getValue().getType().getNumElements();
  });
}

int64_t Graph::getExtent(VariableSet dims) const {
  int64_t product = 1;
  for (dims &= firstVariables(extents.size()); dims; dims &= dims - 1)
    product *= extents[llvm::countr_zero(dims)];
  return product;
}

Length Graph::getLength(VariableSet dims) const {
  return keepLengths(lengths, dims).getProduct();
}

DimGroup Graph::getGroup(ArrayRef<unsigned> dims) const {
  DimGroup group{SmallVector<unsigned, 4>(dims)};
  for (unsigned dim : dims)
    group.set |= variableBit(dim);
  group.maxExtent = group.extent = getExtent(group.set);
  if (group.set & dynamicDims)
    group.maxExtent = std::max(getLength(group.set).getMax(), group.extent);
  return group;
}

ArrayRef<Window> Graph::getPatchWindows() const {
  ArrayRef<Window> small = windows;
  while (any_of(small,
                [&](const Window &window) { return extents[window.tap] > 7; }))
    small = small.drop_front();
  return small;
}

bool Graph::suitsMatrixUnit() const {
  const Contraction *contraction = getLeading();
  // An attention's tile must stay in one batch, whose length bounds its keys.
  if (!contraction || getProducer() || isa<AttentionOp>(contraction->op))
    return contraction;
  auto [least, most] = std::minmax({getExtent(m), getExtent(n)});
  return least > 2 ||
         (getExtent(contraction->getContracted()) > 64 && most >= 8);
}

static void findContractions(Graph &graph) {
  DenseMap<Operation *, unsigned> indices;
  for (Operation *op : make_filter_range(graph.ops, isContraction)) {
    Contraction contraction{op, getVaryingDims(op->getOperand(0)),
                            getVaryingDims(op->getOperand(1)),
                            getVaryingDims(op->getResult(0))};
    for (auto [operand, source, producer] :
         zip(op->getOperands(), contraction.sources, contraction.producers)) {
      source = Access::getLargest(operand);
      for (Operation *other : getSlice(operand))
        if (isContraction(other))
          graph.contractions[*(producer = indices.at(other))].hasConsumer =
              true;
    }
    indices[op] = graph.contractions.size();
    graph.contractions.push_back(contraction);
  }
  if (graph.contractions.size() == 1) {
    Contraction &only = graph.contractions[0];
    only.isScaled = all_of(only.op->getOperands(), [&](Value operand) {
      return matchScaledOperand(operand, only.getContracted());
    });
  }

  DenseSet<Operation *> needed;
  for (Operation *op : reverse(graph.ops)) {
    if (isContraction(op) && !needed.contains(op) &&
        (!graph.leading || graph.getExtent(getVaryingDims(op->getResult(0))) >
                               graph.getExtent(graph.getLeading()->result)))
      graph.leading = indices.at(op);
    if (isContraction(op) || needed.contains(op))
      for (Value operand : op->getOperands())
        needed.insert(operand.getDefiningOp());
  }
}

static void findRoles(Graph &graph) {
  for (StoreOp store : graph.stores)
    graph.gridDims |= getVaryingDims(store.getValue());
  const Contraction *leading = graph.getLeading();
  graph.parallel = leading ? graph.gridDims | leading->result
                           : getVaryingDims(graph.extents);
  // Each workgroup may repeat a reduction of memory beside its contraction.
  for (const Step &step : graph.steps)
    if (!leading || step.followsContraction)
      graph.gridDims &= ~step.reduced;
  if (!leading)
    return;

  graph.gridDims &= leading->result;
  graph.m = leading->lhs & ~leading->rhs;
  graph.n = leading->rhs & ~leading->lhs;
  if (!leading->producers[0] && leading->producers[1])
    std::swap(graph.m, graph.n);
  for (const Contraction &contraction : graph.contractions) {
    graph.parallel &= ~contraction.getContracted() | leading->result;
    // Rows that have different second operands cannot share a tile.
    if (contraction.hasConsumer)
      graph.m &= ~contraction.getBatch();
    graph.hasSweeps |= contraction.hasConsumer && contraction.getProducer();
    if (isa<AttentionOp>(contraction.op))
      for (Operation *op : getSlice(contraction.op->getOperand(0)))
        if (isa<rock::IndexOp, ValidOp>(op) &&
            (op->getAttrOfType<MapAttr>("map").getValue().getUsedVariables() &
             graph.m))
          graph.hasUnequalRows = true;
  }
  for (const Step &step : graph.steps)
    if (step.followsContraction && isa<ReduceOp>(step.op))
      graph.hasSweeps |=
          step.reduced & ~leading->result ||
          step.reduced & getVaryingDims(graph.getWidestStore().getValue());
  graph.hasSweeps &= graph.contractions.size() > 2 ||
                     any_of(graph.ops, llvm::IsaPred<BroadcastOp>);
}

/// A step is a trip of a loop that can hold no other. So neither the second
/// operand may need a reduction, nor a mask, which can hide part of it.
static bool allowsSteps(const Graph &graph) {
  if (!graph.getProducer())
    return false;
  const Contraction &leading = *graph.getLeading();
  bool side = !leading.producers[0];
  auto needsReduction = [](Value value) {
    return any_of(getSlice(value), isReduction);
  };
  if (needsReduction(leading.op->getOperand(!side)))
    return false;
  return !isa<AttentionOp>(leading.op) ||
         (!side &&
          none_of(getSlice(leading.op->getOperand(0)), [&](Operation *op) {
            auto select = dyn_cast<arith::SelectOp>(op);
            return select && needsReduction(select.getCondition());
          }));
}

/// What orders the dimension among those of its role.
static int64_t getStride(const Graph &graph, unsigned dim) {
  for (const Contraction &contraction : graph.contractions) {
    bool isOfRhs = contraction.rhs & variableBit(dim);
    if ((contraction.lhs | contraction.rhs) & ~contraction.getBatch() &
        variableBit(dim))
      if (int64_t stride =
              getLoadStride(contraction.op->getOperand(isOfRhs), dim))
        return stride;
  }
  StoreOp widest = graph.getWidestStore();
  if (int64_t stride = widest.getMap().getValue().getTypicalStride(dim))
    return std::abs(stride);
  return getLoadStride(widest.getValue(), dim);
}

/// Whether `dim` may join `group` from the outside. Positions are then divided
/// by the group's length, and if that is dynamic they had better fit in 32
/// bits. A tile that could span two of its runs would also see every key of a
/// causal mask.
static bool mayJoin(const Graph &graph, const DimGroup &group, unsigned dim) {
  return !(group.set & graph.dynamicDims) ||
         (graph.getLength(group.set | variableBit(dim)).getMax() <=
              Size::kMaxLength &&
          !(graph.hasUnequalRows && (group.set & graph.m)));
}

static void findGroups(Graph &graph) {
  llvm::SmallSetVector<VariableSet, 8> shapes;
  for (Operation *op : graph.ops)
    for (Value result : op->getResults())
      shapes.insert(getVaryingDims(result));
  graph.shapes.assign(shapes.begin(), shapes.end());
  auto areAlike = [&](unsigned a, unsigned b) {
    return all_of(shapes, [&](VariableSet dims) {
      return (dims >> a & 1) == (dims >> b & 1);
    });
  };

  SmallVector<std::pair<int64_t, unsigned>> order;
  for (auto [dim, extent] : enumerate(graph.extents))
    if (extent > 1)
      order.emplace_back(-getStride(graph, dim), dim);
  sort(order);
  // From the inside out, so that a group stands where its innermost does.
  for (unsigned dim : make_second_range(reverse(order))) {
    DimGroup *group = find_if(graph.groups, [&](const DimGroup &group) {
      return areAlike(group.dims[0], dim);
    });
    if (group == graph.groups.end() || !mayJoin(graph, *group, dim))
      group = graph.groups.insert(graph.groups.begin(), DimGroup());
    group->dims.insert(group->dims.begin(), dim);
    *group = graph.getGroup(group->dims);
  }
}

static LogicalResult addOp(Graph &graph, Operation *op) {
  if (isa<ViewOp, ReshapeOp, TakeOp>(op))
    return op->emitOpError("cannot be tiled; run rock-fuse first");
  graph.ops.push_back(op);
  if (auto store = dyn_cast<StoreOp>(op))
    graph.stores.push_back(store);
  for (Value result : op->getResults()) {
    Lengths shape = getLengths(result);
    if (graph.ops.size() == 1)
      graph.lengths.assign(shape.size(), 1);
    for (auto [extent, known] : zip(shape, graph.lengths)) {
      if (extent != 1 && known != 1 && extent != known)
        return op->emitOpError("gives a dimension another extent than the ops "
                               "that it is connected to");
      if (extent != 1)
        known = extent;
    }
  }
  return success();
}

/// The ops that the stores need, in order.
static SmallVector<Operation *> findLiveOps(func::FuncOp kernel) {
  DenseSet<Operation *> live;
  SmallVector<Operation *> ops;
  for (Operation &op : reverse(kernel.front())) {
    if (!isa<StoreOp>(op) && !live.contains(&op))
      continue;
    ops.push_back(&op);
    for (Value operand : op.getOperands())
      if (isa<TensorType>(operand.getType()))
        live.insert(operand.getDefiningOp());
  }
  std::reverse(ops.begin(), ops.end());
  return ops;
}

/// MIGraphX loads a code object for each instruction, and the runs of one
/// program take turns. Any other client must say that its launches do.
static FailureOr<bool> allowsWorkspace(func::FuncOp kernel) {
  Attribute attr = getKernelAttr(kernel, kAllowWorkspaceAttr);
  if (!attr)
    return getKernelAttr(kernel, kKernelAttr) ==
           StringAttr::get(kernel.getContext(), "mixr");
  if (auto flag = dyn_cast<BoolAttr>(attr))
    return flag.getValue();
  if (isa<UnitAttr>(attr))
    return true;
  return emitError(kernel.getLoc(), kAllowWorkspaceAttr)
         << " is " << attr << "; write true or false, with no quotes";
}

static double getBufferBytes(func::FuncOp kernel) {
  DynamicAttr dynamic = getDynamic(kernel);
  double bytes = 0;
  for (auto [number, type] : enumerate(kernel.getArgumentTypes())) {
    auto buffer = cast<MemRefType>(type);
    int64_t span = buffer.getNumElements();
    if (dynamic) {
      BufferAttr layout = dynamic.getBuffers()[number];
      span = getSpan(layout.getLengths().getValue(),
                     layout.getStrides().getValue(), &Length::getTypical);
    }
    bytes += static_cast<double>(span) * buffer.getElementTypeBitWidth() / 8;
  }
  return bytes;
}

FailureOr<SmallVector<Graph, 1>> Graph::find(func::FuncOp kernel) {
  if (failed(verifyKernel(kernel)))
    return failure();
  FailureOr<bool> hasWorkspace = allowsWorkspace(kernel);
  if (failed(hasWorkspace))
    return failure();
  SmallVector<Operation *> ops = findLiveOps(kernel);
  llvm::EquivalenceClasses<Operation *> connected;
  for (Operation *op : ops) {
    connected.insert(op);
    for (Value operand : op->getOperands())
      if (isa<TensorType>(operand.getType()))
        connected.unionSets(op, operand.getDefiningOp());
  }
  llvm::MapVector<Operation *, Graph> found;
  for (Operation *op : ops)
    if (failed(addOp(found[connected.getLeaderValue(op)], op)))
      return failure();

  SmallVector<Graph, 1> graphs;
  for (Graph &graph : make_second_range(found)) {
    graph.extents = getNominalShape(graph.lengths);
    for (auto [dim, length] : enumerate(graph.lengths))
      graph.dynamicDims |= length.isStatic() ? 0 : variableBit(dim);
    graph.bufferBytes = getBufferBytes(kernel);
    findContractions(graph);
    graph.steps = findSteps(graph);
    findRoles(graph);
    findGroups(graph);
    graph.output = Access::get(graph.getWidestStore());
    graph.windows = findWindows(graph);
    graph.splitSums = findSplitSums(graph);
    if (!graph.splitSums && getKernelAttr(kernel, kSplitKAttr))
      graph.splitK = findSplitK(graph);
    if (*hasWorkspace)
      graph.workspaceLimit = kMaxWorkspaceBytes / std::ssize(found);
    graph.allowsSteps = ::allowsSteps(graph);
    graphs.push_back(std::move(graph));
  }
  return graphs;
}
