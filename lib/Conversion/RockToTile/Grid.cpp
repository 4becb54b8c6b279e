// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which tile each workgroup has.

#include "Tiler.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace pumice;
using namespace pumice::tile;

std::pair<Length, Length> Tiler::countWholeAndSplitTiles() const {
  Length all = countTiles(schedule.gridDims);
  if (!hasWholeTiles())
    return {0, all};
  int64_t most = schedule.merge->tiles;
  return {Length::clamp(IndexExpr(all) - most, 0), Length::clamp(all, 0, most)};
}

Length Tiler::countWorkgroups() const {
  auto [whole, shared] = countWholeAndSplitTiles();
  return Length::of(IndexExpr(whole) + shared * schedule.splits);
}

/// Workgroups go to the chiplets in turn. Renumbering gives each chiplet, and
/// so each L2 cache, a run of neighbouring tiles.
IndexExpr Tiler::renumber(Value workgroup, const Length &count) {
  int64_t chiplets = schedule.machine->numChiplets;
  IndexExpr number = addSymbol(workgroup, count);
  if (chiplets == 1 || count.getMax() <= chiplets || graph.hasUnequalRows)
    return number;
  IndexExpr chiplet = number.mod(chiplets);
  IndexExpr rest = IndexExpr(count).mod(chiplets);
  Value renumbered =
      emitScalar(chiplet * Length::of(IndexExpr(count).floorDiv(chiplets)) +
                 number.floorDiv(chiplets));
  if (rest != 0) {
    Value first = emitScalar(chiplet);
    renumbered = arith::AddIOp::create(
        builder, loc, renumbered,
        arith::MinUIOp::create(builder, loc, first, emitScalar(rest)));
  }
  return addSymbol(renumbered, count);
}

/// The whole tiles come first, and the shares of the split ones fill the chip
/// behind them. Returns the number of this workgroup's tile.
IndexExpr Tiler::locateInTail(Value workgroup) {
  auto [whole, tiles] = countWholeAndSplitTiles();
  Value first = emitScalar(whole);
  isInTail = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::uge,
                                   workgroup, first);
  auto select = [&](Value inTail, Value otherwise) {
    return arith::SelectOp::create(builder, loc, isInTail, inTail, otherwise);
  };
  IndexExpr share =
      renumber(select(arith::SubIOp::create(builder, loc, workgroup, first),
                      constant(0)),
               tiles * schedule.splits);
  IndexExpr tile = renumber(select(constant(0), workgroup), whole);
  split = addSymbol(emitScalar(share.floorDiv(tiles)), schedule.splits);
  splitTile = addSymbol(emitScalar(share.mod(tiles)), tiles);
  Value ofTail = emitScalar(splitTile + whole);
  return addSymbol(select(ofTail, emitScalar(tile)),
                   countTiles(schedule.gridDims));
}

/// The row and the column of a tile, where panels may not divide the rows.
/// Those that are left go row by row.
std::pair<IndexExpr, IndexExpr> Tiler::locateInPanels(const IndexExpr &number,
                                                      int64_t panel,
                                                      const Length &down,
                                                      const Length &across) {
  Length panels = Length::of(IndexExpr(down).floorDiv(panel));
  Value position = emitScalar(number);
  Value isInPanel =
      arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ult, position,
                            emitScalar(panels * across * panel));
  IndexExpr tile = addSymbol(position, down * across);
  IndexExpr column = tile.floorDiv(panel);
  auto select = [&](const IndexExpr &inPanel, const IndexExpr &otherwise,
                    const Length &count) {
    Value first = emitScalar(inPanel);
    return addSymbol(arith::SelectOp::create(builder, loc, isInPanel, first,
                                             emitScalar(otherwise)),
                     count);
  };
  IndexExpr row = select(column.floorDiv(across) * panel + tile.mod(panel),
                         tile.floorDiv(across), down);
  return {row, select(column.mod(across), tile.mod(across), across)};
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
  bool hasTail = hasWholeTiles();
  int64_t splits = hasTail ? 1 : schedule.splits;
  IndexExpr number = hasTail ? locateInTail(workgroup)
                             : renumber(workgroup, countWorkgroups());

  VariableSet rows = graph.m & schedule.gridDims,
              columns = graph.n & schedule.gridDims;
  VariableSet batch = schedule.gridDims & ~rows & ~columns;
  Length batches = countTiles(batch), down = countTiles(rows),
         across = countTiles(columns);
  // Neighbours walk a panel of a few rows, and so share both operands.
  int64_t panel = std::min(
      schedule.config.gridGroupSize ? schedule.config.gridGroupSize : 4,
      std::max<int64_t>(down.getMax(), 1));
  while (!down.divide(panel) && (down.isStatic() || across == 1))
    --panel;

  // The batch, the share of the split, the row and the column.
  SmallVector<IndexExpr> digits;
  if (graph.hasUnequalRows) {
    // Under a causal mask the last rows take longest, so they start first. They
    // do so for a few batches at a time, whose keys then stay in the L2.
    int64_t together = countBatchesTogether(
        *schedule.machine, batches.getFactor(), schedule.getNumTiles(rows));
    digits = delinearize(
        number, {*batches.divide(together), down, together, splits, across});
    digits = {digits[0] * together + digits[2], digits[3],
              IndexExpr(down) - digits[1] - 1, digits[4]};
  } else if (graph.leading && (graph.output.contiguous & batch)) {
    // Neighbours along a batch that is innermost share lines instead.
    digits = delinearize(number, {splits, down, across, batches});
    digits = {digits[3], digits[0], digits[1], digits[2]};
  } else if (std::optional<Length> panels = down.divide(panel)) {
    digits = delinearize(number, {batches, splits, *panels, across, panel});
    digits = {digits[0], digits[1], digits[2] * panel + digits[4], digits[3]};
  } else {
    digits = delinearize(number, {batches, splits, down * across});
    auto [row, column] = locateInPanels(digits[2], panel, down, across);
    digits = {digits[0], digits[1], row, column};
  }
  setTileNumbers(batch, digits[0]);
  setTileNumbers(rows, digits[2]);
  setTileNumbers(columns, digits[3]);
  if (!hasTail)
    split = addSymbol(emitScalar(digits[1]), splits);
  isFirstSplit = Bound(split, 0, 0);
  for (AxisState &axis : axes) {
    if (axis.tileNumber.isConstant())
      continue;
    axis.tileNumber = addSymbol(emitScalar(axis.tileNumber), countTiles(axis));
    if (int64_t last = axis.group.extent - axis.tile; axis.overlaps) {
      Value usual = emitScalar(axis.tileNumber * axis.tile);
      axis.origin =
          addSymbol(arith::MinUIOp::create(builder, loc, usual, constant(last)),
                    last + 1);
    }
    if (schedule.merge && !hasTail)
      splitTile = splitTile * axis.getMaxTiles() + axis.tileNumber;
  }
}
