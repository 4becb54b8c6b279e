// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What depends on a reduction is built over its own dimensions, and broadcast
// to those of its user. All else is built over its user's, so a bias is a load
// whose address repeats, which a later pass narrows.

#include "Build.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"

using namespace pumice;
using namespace pumice::fusion;
using arith::CmpIPredicate;

namespace {
class NodeBuilder {
public:
  NodeBuilder(OpBuilder &builder, const Space &space, const Nodes &nodes)
      : builder(builder), loc(builder.getUnknownLoc()), space(space),
        nodes(nodes) {}

  void run(ArrayRef<PlacedStore> stores);

private:
  Lengths getLengths(VariableSet dims) const {
    return rock::keepLengths(space.getExtents(), dims);
  }
  RankedTensorType getType(VariableSet dims, Type element) const {
    return rock::getTensorType(getLengths(dims), element);
  }
  rock::MapAttr getMap(VariableSet dims, const IndexExpr &index,
                       const Validity &validity) const;
  Value constant(VariableSet dims, Type element, double value) {
    return rock::createConstant(builder, loc, getType(dims, element), value);
  }
  Value broadcast(Value value, VariableSet dims) {
    return rock::createBroadcast(builder, loc, value, getLengths(dims));
  }
  template <typename Op, typename... Args>
  Value create(Args &&...args) {
    return builder.createOrFold<Op>(loc, std::forward<Args>(args)...);
  }

  Value resize(Value wide, Type type) {
    return wide.getType() == type ? wide : create<arith::TruncIOp>(type, wide);
  }

  SmallVector<VariableSet, 3> getOperandDims(const Node &node,
                                             VariableSet dims) const;
  void request(const Node &node, VariableSet dims);
  Value get(const Node &node, VariableSet dims);

  bool isGathered(VariableSet variables) const {
    return variables & ~space.getDims();
  }
  /// Of an expression with no variables.
  Value integer(VariableSet dims, const IndexExpr &value);
  Value evaluate(const IndexExpr &expr, VariableSet dims);
  Value evaluate(const Validity &validity, VariableSet dims);
  Value isInRange(VariableSet variables, VariableSet dims);

  Value buildRead(const Node &node, VariableSet dims, ValueRange operands);
  Value buildTake(const Node &node, VariableSet dims, Value source);
  Value buildReduction(const Node &node, SmallVector<Value> operands);
  Value build(const Node &node, VariableSet dims);

  OpBuilder &builder;
  Location loc;
  const Space &space;
  const Nodes &nodes;
  /// For each node, its value over each set of dimensions that it is built in.
  DenseMap<const Node *, llvm::SmallMapVector<VariableSet, Value, 2>> values;
  DenseMap<std::pair<const Node *, VariableSet>, Value> broadcasts;
};
} // namespace

rock::MapAttr NodeBuilder::getMap(VariableSet dims, const IndexExpr &index,
                                  const Validity &validity) const {
  return builder.getAttr<rock::MapAttr>(
      IndexMap::get(getLengths(dims), index, validity));
}

/// Of a node that is built over `dims`.
SmallVector<VariableSet, 3>
NodeBuilder::getOperandDims(const Node &node, VariableSet dims) const {
  Operation *op = node.getOp();
  SmallVector<VariableSet, 3> result;
  for (const Node *operand : node.operands)
    result.push_back(op->hasTrait<OpTrait::Elementwise>() ? dims
                     : rock::isReduction(op) ? operand->dims | node.bound
                                             : operand->dims);
  if (node.isVoid())
    return result;
  if (isa<rock::TakeOp>(op))
    result[1] = dims;
  // The first operand also repeats along what neither varies in.
  if (rock::isReduction(op))
    result[0] |= dims & ~(result.size() > 1 ? result[1] : 0);
  return result;
}

void NodeBuilder::request(const Node &node, VariableSet dims) {
  values[&node].insert({node.isDerived ? node.dims : dims, {}});
}

Value NodeBuilder::get(const Node &node, VariableSet dims) {
  if (!node.isDerived)
    return values[&node][dims];
  Value &known = broadcasts[{&node, dims}];
  return known ? known : known = broadcast(values[&node][node.dims], dims);
}

//===----------------------------------------------------------------------===//
// Expressions in run-time variables
//===----------------------------------------------------------------------===//

Value NodeBuilder::integer(VariableSet dims, const IndexExpr &value) {
  if (!value.isConstant())
    return rock::createSize(builder, loc, getLengths(dims), value);
  return arith::ConstantOp::create(
      builder, loc,
      DenseElementsAttr::get(getType(dims, builder.getI64Type()),
                             value.getConstant()));
}

Value NodeBuilder::evaluate(const IndexExpr &expr, VariableSet dims) {
  Value sum = integer(dims, expr.withoutVariables());
  for (const auto &[atom, coefficient] : expr.getTerms()) {
    if (!atom->variables)
      continue;
    Value term;
    if (atom->kind == IndexExpr::Atom::Kind::Product) {
      term = evaluate(atom->dividend, dims);
      term = create<arith::MulIOp>(term, integer(dims, atom->length));
    } else if (!atom->isVariable()) {
      Value dividend = evaluate(atom->dividend, dims);
      Value divisor = integer(dims, Length::clamp(atom->getDivisor(), 1));
      term = atom->isQuotient() ? create<arith::DivUIOp>(dividend, divisor)
                                : create<arith::RemUIOp>(dividend, divisor);
    } else if (isGathered(atom->variables)) {
      const Node &index =
          *nodes.getVariables()[kMaxVariables - 1 - atom->parameter].index;
      term = broadcast(get(index, index.dims), dims);
    } else if (atom->range.hi > INT32_MAX) {
      term = create<rock::IndexOp>(sum.getType(),
                                   getMap(dims, IndexExpr({atom, 1}), {}));
    } else {
      term = create<arith::ExtUIOp>(
          sum.getType(),
          create<rock::IndexOp>(getType(dims, builder.getI32Type()),
                                getMap(dims, IndexExpr({atom, 1}), {})));
    }
    sum = create<arith::AddIOp>(
        sum, create<arith::MulIOp>(term, integer(dims, coefficient)));
  }
  return sum;
}

Value NodeBuilder::evaluate(const Validity &validity, VariableSet dims) {
  Type i1 = builder.getI1Type();
  Validity fixed = validity.filter(
      [&](const Bound &bound) { return !isGathered(bound.getVariables()); });
  Value holds =
      fixed.isAlways() || fixed.isNever()
          ? constant(dims, i1, fixed.isAlways())
          : create<rock::ValidOp>(getType(dims, i1), getMap(dims, 0, fixed));
  for (const Bound &bound : validity)
    if (isGathered(bound.getVariables()))
      holds = create<arith::AndIOp>(
          create<arith::CmpIOp>(CmpIPredicate::ule,
                                evaluate(bound.getExpr() - bound.getLo(), dims),
                                integer(dims, bound.getHi() - bound.getLo())),
          holds);
  return holds;
}

/// Whether the run-time variables among `variables` lie within their extents.
Value NodeBuilder::isInRange(VariableSet variables, VariableSet dims) {
  Value holds = constant(dims, builder.getI1Type(), 1);
  for (const auto &[id, extent, index] : nodes.getVariables())
    if (variables & variableBit(id))
      holds = create<arith::AndIOp>(
          broadcast(create<arith::CmpIOp>(CmpIPredicate::ult,
                                          get(*index, index->dims),
                                          integer(index->dims, extent)),
                    dims),
          holds);
  return holds;
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

/// The terms and bounds that are known only at run time become offsets. They
/// have no more dimensions than they need, so that accesses can stay wide.
Value NodeBuilder::buildRead(const Node &node, VariableSet dims,
                             ValueRange operands) {
  auto gather = dyn_cast<rock::GatherOp>(node.getOp());
  Value buffer = gather ? gather.getBuffer() : node.getOp()->getOperand(0);
  RankedTensorType type =
      getType(dims, getElementTypeOrSelf(node.element.value));
  IndexExpr moving = node.index.filter([&](const IndexExpr::Term &term) {
    return isGathered(term.atom->variables);
  });
  moving = moving - moving.getRange().lo;
  auto getBounds = [&](bool dynamic) {
    return node.validity.filter([&](const Bound &bound) {
      return isGathered(bound.getVariables()) == dynamic;
    });
  };
  rock::MapAttr map = getMap(dims, node.index - moving, getBounds(false));
  VariableSet used = moving.getVariables() | getBounds(true).getVariables();
  if (!used && !gather)
    return create<rock::LoadOp>(type, buffer, map);
  if (!used)
    return create<rock::GatherOp>(type, buffer, map, operands[0]);

  VariableSet over =
      nodes.getDims(used) | (gather ? node.operands[0]->dims : 0);
  Value offsets = evaluate(
      buffer ? moving : moving * (type.getElementTypeBitWidth() / 8), over);
  Value isValid = create<arith::AndIOp>(isInRange(used, over),
                                        evaluate(getBounds(true), over));
  if (gather) {
    Value given = broadcast(operands[0], over);
    offsets = create<arith::AddIOp>(offsets, given);
    isValid = create<arith::AndIOp>(
        isValid,
        create<arith::CmpIOp>(CmpIPredicate::sge, given, integer(over, 0)));
  }
  return create<rock::GatherOp>(
      type, buffer, map,
      create<arith::SelectOp>(isValid, offsets, integer(over, -1)));
}

Value NodeBuilder::buildTake(const Node &node, VariableSet dims, Value source) {
  // A load has given the zeros already.
  const Node &data = *node.operands[1];
  if (isa<rock::LoadOp>(data.getOp()) &&
      (data.index.getVariables() & node.bound))
    return source;
  return create<arith::SelectOp>(
      isInRange(node.bound, dims), source,
      constant(dims, getElementTypeOrSelf(source), 0));
}

Value NodeBuilder::buildReduction(const Node &node,
                                  SmallVector<Value> operands) {
  auto reduce = dyn_cast<rock::ReduceOp>(node.getOp());
  for (Value &operand : operands)
    if (!node.validity.isAlways()) {
      Value isIncluded = evaluate(node.validity, rock::getVaryingDims(operand));
      operand = create<arith::SelectOp>(
          isIncluded, operand,
          rock::createIdentity(
              builder, loc, reduce ? reduce.getCombiner() : rock::Combiner::Sum,
              operand.getType()));
    }
  Type type = getType(node.dims, getElementTypeOrSelf(node.element.value));
  if (reduce)
    return create<rock::ReduceOp>(type, reduce.getCombiner(), operands[0]);
  return create<rock::ContractOp>(type, operands[0], operands[1]);
}

Value NodeBuilder::build(const Node &node, VariableSet dims) {
  Operation *op = node.getOp();
  loc = op->getLoc();
  RankedTensorType type =
      getType(dims, getElementTypeOrSelf(node.element.value));
  // Any value will do, and every type has this one.
  if (node.isVoid())
    return rock::createConstant(builder, loc, type, 1);
  SmallVector<Value> operands;
  for (auto [operand, over] : zip(node.operands, getOperandDims(node, dims)))
    operands.push_back(get(*operand, over));

  if (auto splat = dyn_cast<arith::ConstantOp>(op))
    return arith::ConstantOp::create(
        builder, loc,
        cast<DenseElementsAttr>(splat.getValue()).resizeSplat(type));
  if (isa<rock::LoadOp, rock::GatherOp>(op))
    return buildRead(node, dims, operands);
  if (isa<rock::ValidOp>(op))
    return evaluate(node.validity, dims);
  if (isa<rock::IndexOp>(op))
    return isGathered(node.index.getVariables())
               ? resize(evaluate(node.index, dims), type)
               : create<rock::IndexOp>(type, getMap(dims, node.index, {}));
  if (isa<rock::TakeOp>(op))
    return buildTake(node, dims, operands[1]);
  if (rock::isReduction(op))
    return buildReduction(node, std::move(operands));

  // Ops that a view kept apart may cancel now.
  Operation *clone = builder.clone(*op);
  clone->setOperands(operands);
  clone->getResult(0).setType(type);
  SmallVector<Value, 1> folded;
  if (failed(builder.tryFold(clone, folded)) || folded.empty())
    return clone->getResult(0);
  clone->erase();
  return folded[0];
}

void NodeBuilder::run(ArrayRef<PlacedStore> stores) {
  SmallVector<IndexMap, 0> maps;
  for (auto [op, element, node] : stores) {
    IndexMap &map = maps.emplace_back(
        op.getMap().getValue().substitute(element.coordinates));
    map.validity = map.validity & element.validity;
    request(*node, node->dims | map.getUsedVariables());
  }
  for (const Node *node : reverse(nodes.getOrder()))
    for (const auto &entry : values.lookup(node))
      for (auto [operand, over] :
           zip(node->operands, getOperandDims(*node, entry.first)))
        request(*operand, over);

  for (const Node *node : nodes.getOrder())
    for (const auto &entry : values.lookup(node)) {
      Value value = build(*node, entry.first);
      values[node][entry.first] = value;
    }
  for (auto [store, map] : zip(stores, maps)) {
    rock::StoreOp op = store.op;
    loc = op.getLoc();
    VariableSet dims = store.node->dims | map.getUsedVariables();
    rock::StoreOp::create(builder, loc, get(*store.node, dims), op.getBuffer(),
                          getMap(dims, map.index, map.validity),
                          op.getPacked());
  }
}

void fusion::build(OpBuilder &builder, const Space &space, const Nodes &nodes,
                   ArrayRef<PlacedStore> stores) {
  NodeBuilder(builder, space, nodes).run(stores);
}
