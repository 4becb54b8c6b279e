// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Push.h"

using namespace pumice;
using namespace pumice::fusion;

void Placements::addRoot(const Element &element) {
  placements.try_emplace(element.value,
                         std::make_unique<Placement>(Placement{element}));
}

const Placement *Placements::lookup(Value value) const {
  auto entry = placements.find(value);
  return entry == placements.end() ? nullptr : entry->second.get();
}

const Placement *Placements::match(const Element &element) const {
  const Placement *placement = lookup(element.value);
  return placement && placement->element.coordinates == element.coordinates &&
                 (element.validity & placement->element.validity) ==
                     element.validity
             ? placement
             : nullptr;
}

/// Inverts a view that only permutes and slices. A slice becomes a validity.
static std::optional<Element> invert(rock::ViewOp view, const Element &source) {
  const CoordinateMap &map = view.getView().getValue();
  Element result{view, Coordinates(map.shape.size()), source.validity};
  VariableSet found = 0;
  for (auto [expr, coordinate, length] :
       zip(map.coordinates, source.coordinates,
           rock::getLengths(source.value))) {
    IndexExpr shifted = coordinate - expr.withoutVariables();
    Length kept;
    if (expr.getVariables()) {
      unsigned axis = llvm::countr_zero(expr.getVariables());
      kept = map.shape[axis];
      if (expr - expr.withoutVariables() != IndexExpr::variable(axis, kept) ||
          (found & variableBit(axis)))
        return std::nullopt;
      found |= variableBit(axis);
      result.coordinates[axis] = shifted;
    }
    if (kept != length)
      result.validity = result.validity & Validity::within(shifted, kept);
  }
  if (!map.validity.isAlways() || found != rock::getVaryingDims(view))
    return std::nullopt;
  return result;
}

/// Fails if the views before `op` mix reduced and kept elements in a dimension.
static std::optional<Placement> reduce(rock::ReduceOp op,
                                       const Placement &from) {
  Placement placement{{op, from.element.coordinates, {}}, &from};
  VariableSet &reduced = placement.reduced, kept = 0;
  for (auto [coordinate, length] :
       zip(placement.element.coordinates, rock::getLengths(op))) {
    (length == 1 ? reduced : kept) |= coordinate.getVariables();
    if (length == 1)
      coordinate = 0;
  }
  placement.included = from.element.validity.restrictTo(reduced);
  reduced |= placement.included.getVariables();
  if (reduced & kept)
    return std::nullopt;
  placement.element.validity = from.element.validity.filter(
      [&](const Bound &bound) { return !(bound.getVariables() & reduced); });
  return placement;
}

std::optional<Placement> Placements::pushThrough(Operation *op,
                                                 const Placement &from) {
  Value result = op->getResult(0);
  const auto &[source, coordinates, validity] = from.element;
  if (auto reduction = dyn_cast<rock::ReduceOp>(op))
    return reduce(reduction, from);
  if (isa<rock::ReshapeOp>(op))
    return Placement{{result,
                      reshape(coordinates, rock::getLengths(source),
                              rock::getLengths(result)),
                      validity},
                     &from};
  if (auto view = dyn_cast<rock::ViewOp>(op)) {
    std::optional<Element> element = invert(view, from.element);
    return element ? std::optional(Placement{*element, &from}) : std::nullopt;
  }
  if (!op->hasTrait<OpTrait::Elementwise>())
    return std::nullopt;
  for (Value operand : op->getOperands())
    if (const Placement *other = lookup(operand);
        other && other->element != Element{operand, coordinates, validity})
      return std::nullopt;
  return Placement{{result, coordinates, validity}};
}

Operation *Placements::push(ArrayRef<Operation *> ops) {
  Operation *obstacle = nullptr;
  for (Operation *op : ops) {
    auto placed = find_if(op->getOperands(),
                          [&](Value operand) { return lookup(operand); });
    if (space.mustStop() || placed == op->getOperands().end() ||
        lookup(op->getResult(0)))
      continue;
    std::optional<Placement> placement = pushThrough(op, *lookup(*placed));
    if (!placement) {
      // What needs a broadcast or padding usually has its own path to the root.
      if (!obstacle &&
          (op->hasTrait<OpTrait::Elementwise>() || isa<rock::ReduceOp>(op)))
        obstacle = op;
      continue;
    }
    const Coordinates &coordinates = placement->element.coordinates;
    space.checkLength(coordinates, op->getLoc());
    for (const IndexExpr &coordinate : coordinates)
      space.lookForSplit(coordinate, space.getRootDims());
    placements[op->getResult(0)] =
        std::make_unique<Placement>(std::move(*placement));
  }
  return obstacle;
}
