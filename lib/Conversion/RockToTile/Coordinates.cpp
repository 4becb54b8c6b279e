// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Where a tile lies: its coordinates, and ragged edges.

#include "Tiler.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace pumice;
using namespace pumice::tile;

Tiler::Tiler(OpBuilder &builder, const Schedule &schedule)
    : builder(builder), loc(schedule.graph->ops.back()->getLoc()),
      schedule(schedule), graph(*schedule.graph) {
  VariableSet widened = 0;
  for (const Loop &loop : schedule.loops)
    if (loop.widening > 1)
      widened |= schedule.axes[schedule.getInnermostAxis(loop)].group.set;
  auto addDim = [&](int64_t extent) {
    tileExtents.push_back(extent);
    return static_cast<int>(tileExtents.size() - 1);
  };
  if (schedule.merge)
    addDim(1);
  for (const Axis &axis : schedule.axes) {
    AxisState &state = axes.emplace_back(AxisState{axis});
    if (axis.slices > 1)
      state.sliceDim = addDim(axis.slices);
    if (axis.tile > 1 || (axis.group.set & widened))
      state.tileDim = addDim(axis.tile);
  }
}

IndexExpr Tiler::addSymbol(Value value, const Length &length) {
  int64_t extent = length.isStatic() ? length.getFactor()
                                     : std::min(length.getMax(), kMaxTiles);
  if (extent <= 1)
    return 0;
  symbols.push_back(value);
  symbolExtents.push_back(extent);
  return IndexExpr::variable(tileExtents.size() + symbols.size() - 1, extent);
}

IndexValueMap Tiler::bind(ArrayRef<int64_t> shape, const IndexExpr &index,
                          const Validity &validity) const {
  IndexMap map{to_vector(shape), unsigned(shape.size()), index, validity};
  map.extents.append(symbolExtents);
  if (shape.size() != tileExtents.size()) {
    // A scalar has no dimensions, so its symbols are numbered from 0.
    SmallVector<IndexExpr> variables(tileExtents.size());
    variables.append(getVariables(symbolExtents));
    map = map.substitute(variables);
  }
  return IndexValueMap{map, symbols}.compact();
}

Value Tiler::constant(int64_t value) {
  return arith::ConstantIntOp::create(builder, loc, value, 32);
}

Value Tiler::emitScalar(const IndexExpr &expr) {
  if (expr.isConstant())
    return constant(expr.getConstant());
  IndexValueMap bound = bind({}, expr, {});
  if (!bound.symbols.empty() &&
      bound.map.index == IndexExpr::variable(0, bound.map.extents[0]))
    return bound.symbols[0];
  return IndexOp::create(builder, loc, builder.getI32Type(),
                         bound.getAttr(builder.getContext()), bound.symbols);
}

/// An axis of length 0 has no tile, unless workgroups have other things to do.
Length Tiler::countTiles(const Axis &axis) const {
  if (!(axis.group.set & graph.dynamicDims) ||
      axis.group.maxExtent <= axis.getStep())
    return axis.getNumTiles();
  Length count = graph.getLength(axis.group.set).ceilDiv(axis.getStep());
  bool isNeeded = (axis.group.set & schedule.gridDims) &&
                  any_of(graph.stores, [&](rock::StoreOp store) {
                    return !(getVaryingDims(store.getValue()) & axis.group.set);
                  });
  return isNeeded ? Length::clamp(count, 1) : count;
}

Length Tiler::countTiles(VariableSet dims) const {
  Length count;
  for (const AxisState &axis : axes)
    if (axis.group.set & dims)
      count = count * countTiles(axis);
  return count;
}

void Tiler::setTileNumbers(VariableSet dims, const IndexExpr &number) {
  Lengths counts;
  for (const AxisState &axis : axes)
    counts.push_back(axis.group.set & dims ? countTiles(axis) : 1);
  for (auto [axis, digit] : zip(axes, delinearize(number, counts)))
    if (axis.group.set & dims)
      axis.tileNumber = digit;
}

IndexExpr Tiler::getLocal(int dim) const {
  return dim < 0 ? 0 : IndexExpr::variable(dim, tileExtents[dim]);
}

IndexExpr Tiler::getPosition(const AxisState &axis) const {
  if (axis.position)
    return *axis.position;
  if (axis.overlaps)
    return axis.origin + getLocal(axis.tileDim);
  return axis.tileNumber * axis.getStep() +
         getLocal(axis.sliceDim) * axis.tile + getLocal(axis.tileDim);
}

IndexExpr Tiler::getPositionInTile(const AxisState &axis) const {
  return getPosition(axis) -
         (axis.overlaps ? axis.origin : axis.tileNumber * axis.getStep());
}

Coordinates Tiler::getCoordinates() const {
  Coordinates coordinates(graph.extents.size());
  for (const AxisState &axis : axes) {
    Lengths extents;
    for (unsigned dim : axis.group.dims)
      extents.push_back(graph.lengths[dim]);
    for (auto [dim, digit] :
         zip(axis.group.dims, delinearize(getPosition(axis), extents)))
      coordinates[dim] = digit;
  }
  return coordinates;
}

Validity Tiler::isWithin(const Axis &axis, const IndexExpr &position) const {
  Length length = graph.getLength(axis.group.set);
  // A step of a dot has only a part of a trip's tile.
  int64_t step =
      std::max(axis.getStep(),
               schedule.axes[schedule.findAxis(axis.group.dims[0])].getStep());
  // The trips of a loop then end exactly with the axis.
  if (!length.isStatic() && !(axis.group.set & schedule.gridDims) &&
      axis.group.maxExtent > step && length.divide(step))
    return {};
  return Validity::within(position, length);
}

Validity Tiler::getEdges(VariableSet dims) const {
  Validity validity;
  for (const AxisState &axis : axes) {
    if (!(axis.group.set & dims))
      continue;
    validity = validity & (axis.position ? axis.edges
                           : axis.overlaps
                               ? Bound::notNegative(getPosition(axis) -
                                                    axis.tileNumber * axis.tile)
                               : isWithin(axis, getPosition(axis)));
  }
  return validity;
}

Validity Tiler::isFirstTile(VariableSet dims) const {
  Validity validity;
  for (const AxisState &axis : axes)
    if (axis.group.set & dims & schedule.gridDims)
      validity.add({axis.tileNumber, 0, 0});
  return validity;
}
