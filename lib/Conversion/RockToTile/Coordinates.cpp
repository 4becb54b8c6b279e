// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Where a tile lies: the order of workgroups, loops, and ragged edges.

#include "Tiler.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace pumice;
using namespace pumice::tile;

Tiler::Tiler(OpBuilder &builder, const TilingPlan &plan, const Machine &machine)
    : builder(builder), loc(plan.problem->ops.back()->getLoc()), plan(plan),
      problem(*plan.problem), machine(machine) {
  auto addDim = [&](int64_t extent) {
    if (extent == 1)
      return -1;
    tileExtents.push_back(extent);
    return static_cast<int>(tileExtents.size() - 1);
  };
  for (const Axis &axis : plan.axes) {
    int spreadDim = addDim(axis.spread);
    axes.push_back({addDim(axis.tile), spreadDim, 0});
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
  for (const Axis &axis : plan.axes)
    counts.push_back(axis.group.set & dims ? axis.getNumTiles() : 1);
  for (auto [axis, state, digit] :
       zip(plan.axes, axes, delinearize(number, counts)))
    if (axis.group.set & dims)
      state.tileNumber = digit;
}

void Tiler::locateWorkgroup(Value workgroup) {
  int64_t size = plan.getGridSize(), chiplets = machine.numChiplets;
  IndexExpr number = addSymbol(workgroup, size);
  // Workgroups go to the chiplets in turn. Renumbering gives each chiplet, and
  // so each L2 cache, a run of neighbouring tiles.
  if (chiplets > 1 && size > chiplets && !problem.hasUnequalRows) {
    IndexExpr chiplet = number.mod(chiplets);
    Value renumbered =
        emitScalar(chiplet * (size / chiplets) + number.floorDiv(chiplets));
    if (size % chiplets)
      renumbered = arith::AddIOp::create(
          builder, loc, renumbered,
          arith::MinUIOp::create(builder, loc, emitScalar(chiplet),
                                 constant(size % chiplets)));
    number = addSymbol(renumbered, size);
  }

  // Neighbours walk a panel of a few rows, and so share both operands.
  VariableSet rows = problem.m & plan.gridDims,
              columns = problem.n & plan.gridDims;
  VariableSet batch = plan.gridDims & ~rows & ~columns;
  int64_t down = plan.getNumTiles(rows);
  int64_t panel =
      std::min(plan.config.gridGroupSize ? plan.config.gridGroupSize : 4, down);
  while (down % panel)
    --panel;
  SmallVector<IndexExpr> digits =
      delinearize(number, {plan.getNumTiles(batch), plan.depthShares,
                           down / panel, plan.getNumTiles(columns), panel});
  // Under a causal mask the last rows take longest, so they start first.
  if (problem.hasUnequalRows && plan.depthShares == 1) {
    SmallVector<IndexExpr> byRow = delinearize(
        number, {down, plan.getNumTiles(batch), plan.getNumTiles(columns)});
    digits = {byRow[1], 0, 0, byRow[2], IndexExpr(down - 1) - byRow[0]};
  }
  setTileNumbers(batch, digits[0]);
  setTileNumbers(rows, digits[2] * panel + digits[4]);
  setTileNumbers(columns, digits[3]);
  depthShare = addSymbol(emitScalar(digits[1]), plan.depthShares);
  for (auto [axis, state] : zip(plan.axes, axes))
    if (!state.tileNumber.isConstant())
      state.tileNumber =
          addSymbol(emitScalar(state.tileNumber), axis.getNumTiles());
}

IndexExpr Tiler::getPosition(unsigned index) const {
  const Axis &axis = plan.axes[index];
  const AxisState &state = axes[index];
  if (state.position)
    return *state.position;
  auto getLocal = [&](int dim) {
    return dim < 0 ? 0 : IndexExpr::variable(dim, tileExtents[dim]);
  };
  return state.tileNumber * axis.getStep() +
         getLocal(state.spreadDim) * axis.tile + getLocal(state.tileDim);
}

SmallVector<IndexExpr> Tiler::getCoordinates() const {
  SmallVector<IndexExpr> coordinates(problem.extents.size());
  for (auto [index, axis] : enumerate(plan.axes)) {
    SmallVector<int64_t> extents;
    for (unsigned dim : axis.group.dims)
      extents.push_back(problem.extents[dim]);
    for (auto [dim, digit] :
         zip(axis.group.dims, delinearize(getPosition(index), extents)))
      coordinates[dim] = digit;
  }
  return coordinates;
}

Validity Tiler::getEdges(VariableSet dims) const {
  Validity validity;
  for (auto [index, axis] : enumerate(plan.axes))
    if (axis.group.set & dims)
      validity = validity &
                 (axes[index].position
                      ? axes[index].edges
                      : Bound::within(getPosition(index), axis.group.extent));
  return validity;
}

Validity Tiler::isFirstTile(VariableSet dims) const {
  Validity validity;
  for (auto [axis, state] : zip(plan.axes, axes))
    if (axis.group.set & dims & plan.gridDims)
      validity.add({state.tileNumber, 0, 0});
  return validity;
}

SmallVector<Value> Tiler::emitLoop(int64_t trips, ValueRange initial,
                                   LoopBody body, Value lower, Value upper) {
  size_t numEmitted = emitted.size(), numSymbols = symbols.size();
  SmallVector<Value> results;
  if (trips == 1) {
    results = body(0, initial);
  } else {
    lower = lower ? lower : constant(0);
    upper = upper ? upper : constant(trips);
    auto loop = scf::ForOp::create(builder, loc, lower, upper, constant(1),
                                   initial, [](auto &&...) {});
    loop->setAttr(kStagesAttr,
                  builder.getI64IntegerAttr(plan.config.numStages));
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(loop.getBody());
    scf::YieldOp::create(builder, loc,
                         body(addSymbol(loop.getInductionVar(), trips),
                              loop.getRegionIterArgs()));
    results = loop.getResults();
  }
  forgetSince(numEmitted);
  symbols.truncate(numSymbols);
  symbolExtents.truncate(numSymbols);
  return results;
}
