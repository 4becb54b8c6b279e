// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Where a tile lies: the order of workgroups, coordinates, and ragged edges.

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

IndexExpr Tiler::addSymbol(Value value, int64_t extent) {
  if (extent == 1)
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
  if (bound.map.index == IndexExpr::variable(0, bound.map.extents[0]))
    return bound.symbols[0];
  return IndexOp::create(builder, loc, builder.getI32Type(),
                         bound.getAttr(builder.getContext()), bound.symbols);
}

void Tiler::setTileNumbers(VariableSet dims, const IndexExpr &number) {
  SmallVector<int64_t> counts;
  for (const AxisState &axis : axes)
    counts.push_back(axis.group.set & dims ? axis.getNumTiles() : 1);
  for (auto [axis, digit] : zip(axes, delinearize(number, counts)))
    if (axis.group.set & dims)
      axis.tileNumber = digit;
}

/// Workgroups go to the chiplets in turn. Renumbering gives each chiplet, and
/// so each L2 cache, a run of neighbouring tiles.
IndexExpr Tiler::renumber(Value workgroup, int64_t count) {
  int64_t chiplets = schedule.machine->numChiplets;
  IndexExpr number = addSymbol(workgroup, count);
  if (chiplets == 1 || count <= chiplets || graph.hasUnequalRows)
    return number;
  IndexExpr chiplet = number.mod(chiplets);
  Value renumbered =
      emitScalar(chiplet * (count / chiplets) + number.floorDiv(chiplets));
  if (count % chiplets)
    renumbered = arith::AddIOp::create(
        builder, loc, renumbered,
        arith::MinUIOp::create(builder, loc, emitScalar(chiplet),
                               constant(count % chiplets)));
  return addSymbol(renumbered, count);
}

/// The whole tiles come first, and the shares of the split ones fill the chip
/// behind them. Returns the number of this workgroup's tile.
IndexExpr Tiler::locateInTail(Value workgroup) {
  int64_t whole = schedule.getNumWholeTiles(), tiles = schedule.merge->tiles;
  isInTail = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::uge,
                                   workgroup, constant(whole));
  auto select = [&](Value inTail, Value otherwise) {
    return arith::SelectOp::create(builder, loc, isInTail, inTail, otherwise);
  };
  IndexExpr share = renumber(
      select(arith::SubIOp::create(builder, loc, workgroup, constant(whole)),
             constant(0)),
      tiles * schedule.splits);
  IndexExpr tile = renumber(select(constant(0), workgroup), whole);
  split = addSymbol(emitScalar(share.floorDiv(tiles)), schedule.splits);
  splitTile = addSymbol(emitScalar(share.mod(tiles)), tiles);
  Value ofTail = emitScalar(splitTile + whole);
  return addSymbol(select(ofTail, emitScalar(tile)), whole + tiles);
}

/// Whole batches for each chiplet, and enough of them that the short workgroups
/// of the last few can fill the gaps between their long ones.
static int64_t countBatchesTogether(const Machine &machine, int64_t batches,
                                    int64_t tilesOfEach) {
  constexpr int64_t kLeastRounds = 4, kMostTried = 64;
  int64_t least = llvm::divideCeilSigned(kLeastRounds * machine.getNumUnits(),
                                         tilesOfEach * machine.numChiplets);
  for (int64_t each = least; each < least + kMostTried; ++each)
    if (batches % (each * machine.numChiplets) == 0)
      return each * machine.numChiplets;
  return batches;
}

void Tiler::locateWorkgroup(Value workgroup) {
  bool hasTail = schedule.getNumWholeTiles();
  int64_t splits = hasTail ? 1 : schedule.splits;
  IndexExpr number = hasTail ? locateInTail(workgroup)
                             : renumber(workgroup, schedule.getGridSize());

  // Neighbours walk a panel of a few rows, and so share both operands.
  VariableSet rows = graph.m & schedule.gridDims,
              columns = graph.n & schedule.gridDims;
  VariableSet batch = schedule.gridDims & ~rows & ~columns;
  int64_t down = schedule.getNumTiles(rows);
  int64_t panel = std::min(
      schedule.config.gridGroupSize ? schedule.config.gridGroupSize : 4, down);
  while (down % panel)
    --panel;
  SmallVector<IndexExpr> digits =
      delinearize(number, {schedule.getNumTiles(batch), splits, down / panel,
                           schedule.getNumTiles(columns), panel});
  // Neighbours along a batch that is innermost share lines instead.
  if (graph.leading && (graph.output.contiguous & batch)) {
    digits = delinearize(number, {splits, down, schedule.getNumTiles(columns),
                                  schedule.getNumTiles(batch)});
    digits = {digits[3], digits[0], 0, digits[2], digits[1]};
  }
  // Under a causal mask the last rows take longest, so they start first. They
  // do so for a few batches at a time, whose keys then stay in the L2.
  if (graph.hasUnequalRows) {
    int64_t batches = schedule.getNumTiles(batch);
    int64_t together = countBatchesTogether(*schedule.machine, batches, down);
    SmallVector<IndexExpr> byRow =
        delinearize(number, {batches / together, down, together, splits,
                             schedule.getNumTiles(columns)});
    digits = {byRow[0] * together + byRow[2], byRow[3], 0, byRow[4],
              IndexExpr(down - 1) - byRow[1]};
  }
  setTileNumbers(batch, digits[0]);
  setTileNumbers(rows, digits[2] * panel + digits[4]);
  setTileNumbers(columns, digits[3]);
  if (!hasTail)
    split = addSymbol(emitScalar(digits[1]), splits);
  isFirstSplit = Bound(split, 0, 0);
  for (AxisState &axis : axes) {
    if (axis.tileNumber.isConstant())
      continue;
    axis.tileNumber =
        addSymbol(emitScalar(axis.tileNumber), axis.getNumTiles());
    if (int64_t last = axis.group.extent - axis.tile; axis.overlaps) {
      Value usual = emitScalar(axis.tileNumber * axis.tile);
      axis.origin =
          addSymbol(arith::MinUIOp::create(builder, loc, usual, constant(last)),
                    last + 1);
    }
    if (!hasTail)
      splitTile = splitTile * axis.getNumTiles() + axis.tileNumber;
  }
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

Coordinates Tiler::getCoordinates() const {
  Coordinates coordinates(graph.extents.size());
  for (const AxisState &axis : axes) {
    SmallVector<int64_t> extents;
    for (unsigned dim : axis.group.dims)
      extents.push_back(graph.extents[dim]);
    for (auto [dim, digit] :
         zip(axis.group.dims, delinearize(getPosition(axis), extents)))
      coordinates[dim] = digit;
  }
  return coordinates;
}

Validity Tiler::getEdges(VariableSet dims) const {
  Validity validity;
  for (const AxisState &axis : axes) {
    if (!(axis.group.set & dims))
      continue;
    validity =
        validity &
        (axis.position   ? axis.edges
         : axis.overlaps ? Bound::notNegative(getPosition(axis) -
                                              axis.tileNumber * axis.tile)
                         : Bound::within(getPosition(axis), axis.group.extent));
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
