// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Pull.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace pumice;
using namespace pumice::fusion;

/// A small module can ask for exponentially many views of its values.
static constexpr size_t kMaxNodes = 100000, kMaxViews = 256;

/// `coordinates`, with 0 along the axes where `value` has one element.
static Coordinates restrictTo(Coordinates coordinates, Value value) {
  for (auto [coordinate, length] : zip(coordinates, rock::getShape(value)))
    if (length == 1)
      coordinate = 0;
  return coordinates;
}

Element Nodes::lookThroughView(Operation *op, const Element &element,
                               Path &path) {
  Value source = op->getOperand(0);
  const auto &[value, coordinates, validity] = element;
  if (isa<rock::ReshapeOp>(op))
    return {
        source,
        reshape(coordinates, rock::getLengths(value), rock::getLengths(source)),
        validity};

  Element result{source, coordinates, validity};
  VariableSet kept = rock::getVaryingDims(source);
  if (auto view = dyn_cast<rock::ViewOp>(op)) {
    const CoordinateMap &map = view.getView().getValue();
    result.coordinates = map_to_vector(map.coordinates, [&](const auto &expr) {
      return expr.substitute(element.coordinates);
    });
    result.validity = validity & map.validity.substitute(coordinates);
    kept = getUsedVariables(map.coordinates);
  }
  result.coordinates = restrictTo(std::move(result.coordinates), source);
  for (auto [axis, coordinate] : enumerate(coordinates))
    if (!(kept & variableBit(axis)) && coordinate.getVariables())
      path.dropped.push_back(coordinate - coordinate.withoutVariables());
  return result;
}

Node *Nodes::findOrAdd(Element element, Path path) {
  // Going back the way that a placement came does not rely on the index algebra
  // to cancel a view and its inverse.
  const Placement *placement = nullptr;
  while (true) {
    if ((placement = placements.match(element)))
      element.validity = placement->element.validity;
    Operation *op = element.value.getDefiningOp();
    if (!isa<rock::ViewOp, rock::ReshapeOp, rock::BroadcastOp>(op) ||
        areTooLong(element.coordinates))
      break;
    element = placement && placement->source
                  ? placement->source->element
                  : lookThroughView(op, element, path);
  }
  Location loc = element.value.getLoc();
  space.checkLength(element.coordinates, loc);
  if (element.validity.isNever() ||
      element.value.getDefiningOp<arith::ConstantOp>()) {
    element.coordinates.clear();
    placement = nullptr;
  }
  if (!placement)
    element.validity =
        element.validity.restrictTo(getUsedVariables(element.coordinates));

  SmallVector<Node *, 1> &known = nodesOfValue[element.value];
  for (Node *node : known)
    if (node->element == element)
      return node;
  if (nodes.size() >= kMaxNodes || known.size() > kMaxViews)
    space.refuse(loc, "this value is needed through too many different views; "
                      "compute it in a kernel of its own");
  known.push_back(&nodes.emplace_back(Node{std::move(element)}));
  unexpanded[known.back()] = std::move(path);
  return known.back();
}

void Nodes::addOperand(Node &node, Value operand, Coordinates coordinates,
                       const Validity &also, const Path &path) {
  node.operands.push_back(
      findOrAdd({operand, restrictTo(std::move(coordinates), operand),
                 node.element.validity & also},
                path));
}

/// A run of dropped coordinates that numbers `count` points, the last first.
std::optional<IndexExpr> Nodes::findDropped(const Path &path,
                                            const Length &count,
                                            VariableSet busy) const {
  for (ArrayRef<IndexExpr> dropped = path.dropped; !dropped.empty();
       dropped = dropped.drop_back()) {
    IndexExpr position;
    Length extent;
    for (const IndexExpr &coordinate : reverse(dropped)) {
      std::optional<Length> own = getDenseExtent(coordinate);
      if (!own || !count.divide(extent * *own) ||
          (coordinate.getVariables() &
           (busy | position.getVariables() | ~space.getDims())))
        break;
      position = position + coordinate * extent;
      extent = extent * *own;
      if (extent == count)
        return position;
    }
  }
  return std::nullopt;
}

/// The coordinates of the points that a reduction or a contraction combines.
Coordinates Nodes::enumerateReduced(Node &node, const Path &path) {
  Operation *op = node.getOp();
  Coordinates coordinates = node.element.coordinates;
  for (const IndexExpr &coordinate : coordinates)
    space.lookForSplit(coordinate, space.getDims());
  VariableSet busy = getDims(getUsedVariables(coordinates) |
                             node.element.validity.getVariables());
  Lengths lengths = rock::keepLengths(rock::getLengths(op->getOperand(0)),
                                      rock::getReducedDims(op));

  std::optional<IndexExpr> dropped;
  if (isa<rock::ReduceOp>(op))
    dropped = findDropped(path, lengths.getProduct(), busy);
  Coordinates digits =
      dropped ? delinearize(*dropped, lengths) : Coordinates(lengths.size());
  for (auto [axis, length, digit] : enumerate(lengths, digits)) {
    if (length == 1)
      continue;
    if (!dropped)
      digit = space.getReducedAxis({op, axis}, length, path.nesting,
                                   busy | node.bound);
    node.validity = node.validity & Validity::within(digit, length);
    node.bound |= digit.getVariables();
    coordinates[axis] = digit;
  }
  return coordinates;
}

void Nodes::expandMap(Node &node, const IndexMap &map, const Path &path) {
  const auto &[value, coordinates, needed] = node.element;
  node.index = map.index.substitute(coordinates);
  node.validity = map.validity.substitute(coordinates);
  if (isa<rock::LoadOp>(node.getOp()))
    node.validity =
        node.validity & needed.restrictTo(node.index.getVariables());
  if (auto gather = dyn_cast<rock::GatherOp>(node.getOp())) {
    node.validity = node.validity & needed;
    addOperand(node, gather.getOffsets(), coordinates, {}, path);
  }
  space.checkLength(node.index, value.getLoc());
  space.lookForSplit(node.index, space.getRootDims());
  for (const RunTimeVariable &variable : variables)
    if ((node.index.getVariables() | node.validity.getVariables()) &
        variableBit(variable.id))
      node.operands.push_back(variable.index);
}

void Nodes::expandTake(Node &node, rock::TakeOp take, const Path &path) {
  Coordinates coordinates = node.element.coordinates;
  addOperand(node, take.getIndices(), coordinates, {}, path);
  Length extent = rock::getLengths(take.getSource())[take.getAxis()];
  const RunTimeVariable *variable =
      find_if(variables, [&](const RunTimeVariable &other) {
        return other.index == node.operands[0] && other.extent == extent;
      });
  if (variable == variables.end()) {
    if (variables.size() == kMaxVariables - rock::kMaxDims)
      return space.refuse(take.getLoc(),
                          "the kernel gathers by more than " +
                              Twine(variables.size()) +
                              " different indices; split the module here");
    variable = &variables.emplace_back(
        RunTimeVariable{unsigned(kMaxVariables - 1 - variables.size()), extent,
                        node.operands[0]});
  }
  node.bound = variableBit(variable->id);
  coordinates[take.getAxis()] = IndexExpr::variable(variable->id, extent);
  addOperand(node, take.getSource(), coordinates, {}, path);
}

void Nodes::expand(Node &node, Path path) {
  Operation *op = node.getOp();
  if (node.isVoid())
    return;
  if (auto map = op->getAttrOfType<rock::MapAttr>("map");
      map && isa<rock::RockDialect>(op->getDialect()))
    return expandMap(node, map.getValue(), path);
  if (auto take = dyn_cast<rock::TakeOp>(op))
    return expandTake(node, take, path);
  if (!rock::isReduction(op)) {
    for (Value operand : op->getOperands())
      addOperand(node, operand, node.element.coordinates, {}, path);
    return;
  }
  if (const Placement *placement = placements.match(node.element);
      placement && placement->source) {
    node.bound = placement->reduced;
    node.validity = placement->included;
    node.operands.push_back(findOrAdd(placement->source->element, path));
    return;
  }
  Coordinates coordinates = enumerateReduced(node, path);
  if (rock::isContraction(op))
    path = {{}, path.nesting + 1};
  for (Value operand : op->getOperands())
    addOperand(node, operand, coordinates, node.validity, path);
}

VariableSet Nodes::getDims(VariableSet used) const {
  VariableSet dims = used & space.getDims();
  for (const RunTimeVariable &variable : variables)
    if (used & variableBit(variable.id))
      dims |= variable.index->dims;
  return dims;
}

void Nodes::finish(Node &node) {
  order.push_back(&node);
  if (node.isVoid())
    return;
  VariableSet used = node.index.getVariables() | node.validity.getVariables();
  // A contraction stays a matrix product even if an operand repeats its rows.
  if (rock::isContraction(node.getOp()))
    used |= getUsedVariables(node.element.coordinates);
  node.isDerived = rock::isReduction(node.getOp());
  for (const Node *operand : node.operands) {
    used |= operand->dims;
    node.isDerived |= operand->isDerived;
  }
  node.dims = getDims(used) & ~node.bound;
}

Node *Nodes::pull(const Element &element) {
  // Depth first, with a stack of its own, as chains of ops can be very long.
  Node *root = findOrAdd(element, {});
  SmallVector<std::pair<Node *, bool>> stack = {{root, false}};
  while (!stack.empty() && !space.mustStop()) {
    auto [node, isExpanded] = stack.pop_back_val();
    if (isExpanded) {
      finish(*node);
    } else if (auto entry = unexpanded.find(node); entry != unexpanded.end()) {
      Path path = std::move(entry->second);
      unexpanded.erase(entry);
      expand(*node, std::move(path));
      stack.emplace_back(node, true);
      for (Node *operand : reverse(node->operands))
        stack.emplace_back(operand, false);
    }
  }
  return root;
}
