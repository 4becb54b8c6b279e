// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Emits the tile program of one schedule.
//
// Tiles mirror the `rock` tensors: each axis of the schedule is a dimension of
// every tile, with extent 1 where the tensor does not vary along it. So an
// elementwise op is cloned on a smaller type, and an access gets the same map
// with each coordinate replaced by its tile's origin plus a position in the
// tile. Values are emitted on demand. So are loops, but in the schedule's
// order.

#ifndef PUMICE_LIB_CONVERSION_ROCKTOTILE_TILER_H
#define PUMICE_LIB_CONVERSION_ROCKTOTILE_TILER_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Schedule/Schedule.h"

namespace pumice::tile {

class ReducerEmitter;

class Tiler {
public:
  Tiler(OpBuilder &builder, const Schedule &schedule);

  /// Emits the work of `workgroup`, which is below `countWorkgroups`.
  void run(Value workgroup);

  Length countWorkgroups() const;
  /// The tiles of the axes within `dims`, as the current loop has them.
  Length countTiles(VariableSet dims) const;

  // Coordinates.cpp. Expressions are in the tile dimensions, then the symbols.
  IndexExpr addSymbol(Value value, const Length &extent);
  VariableSet getTileDims() const { return firstVariables(tileExtents.size()); }
  unsigned getNumVariables() const {
    return tileExtents.size() + symbols.size();
  }
  Value emitScalar(const IndexExpr &expr);
  Value constant(int64_t value);
  void setTileNumbers(VariableSet dims, const IndexExpr &number);
  /// Those of the `rock` tensors.
  Coordinates getCoordinates() const;
  /// The ragged edges of the axes within `dims`.
  Validity getEdges(VariableSet dims) const;
  IndexValueMap bind(ArrayRef<int64_t> shape, const IndexExpr &index,
                     const Validity &validity) const;

  // Values.cpp
  RankedTensorType getTileType(Value original, Type element = {}) const;
  Value like(Value tile, double value);
  Value mask(Value tile, const Validity &validity, Value otherwise);
  Value broadcast(Value tile, ArrayRef<int64_t> shape);
  Value reduce(rock::Combiner combiner, Value tile, ArrayRef<int64_t> shape);
  /// The current tile of a `rock` tensor.
  Value emit(Value original);
  void remember(Value original, Value tile) { tiles[original] = tile; }
  /// Whether its tiles are read from LDS here.
  bool isKept(Value original) const;

  /// What is emitted while it lives is forgotten afterwards, as are changes to
  /// the axes and new symbols.
  class Scope;

  // Operands.cpp
  const DotPlan &getDotPlan(const Step &step) const {
    return schedule.dots[*step.contraction];
  }
  /// The tile, with zeros wherever `validity` does not hold.
  Value emitZeroed(Value original, const Validity &validity);
  /// Rounds f32 to bf16, with ties away from zero. A NaN may get lost.
  Value roundToBf16(Value tile);
  Value emitOperand(Value original, Type type, const Validity &validity);
  Value emitPatch(Value original, Type type, const Validity &validity);
  Value emitScaleExponents(Value scale, VariableSet dims);
  Value emitDot(const Step &step, Value lhs, Value rhs, Value accumulator,
                ValueRange scales = {});
  /// The dot of a tile that is at hand, operand `side`, and the one that
  /// `emitOther` gives. That is called where the dot's plan needs it.
  Value emitDotWith(const Step &step, unsigned side, Value tile,
                    function_ref<Value()> emitOther, Value accumulator);
  /// The shape of a contraction's tile before its slices are added up.
  SmallVector<int64_t> getSlicedShape(const Step &step) const;

  OpBuilder &builder;
  Location loc;
  const Schedule &schedule;
  const Graph &graph;

  /// If set, gives the elements along `dims` whose addresses may be read.
  std::function<Validity(VariableSet dims)> getReadable;

private:
  /// An axis as the current loop tiles it, and where the current tile lies.
  struct AxisState : Axis {
    /// The tile dimensions, or -1 where the extent is always 1.
    int tileDim = -1, sliceDim = -1;
    IndexExpr tileNumber = 0;
    /// Where the tile starts, if the axis overlaps.
    IndexExpr origin = 0;
    /// While an operand is emitted in other coordinates than the tile's: the
    /// position along the axis, and where that is in range.
    std::optional<IndexExpr> position = std::nullopt;
    Validity edges = {};
  };

  /// A loop that is being emitted, and its children that are still to come.
  struct OpenLoop {
    unsigned index;
    ArrayRef<unsigned> pending;
  };

  /// An operand of a dot, which others beside it may share.
  struct Operand {
    Value original, tile;
    Validity validity;
  };

  // Coordinates.cpp
  Length countTiles(const Axis &axis) const;
  Validity isWithin(const Axis &axis, const IndexExpr &position) const;
  IndexExpr getLocal(int dim) const;
  IndexExpr getPosition(const AxisState &axis) const;
  /// From the start of the tile, which is early if it overlaps the one before.
  IndexExpr getPositionInTile(const AxisState &axis) const;
  /// The first tile along each axis within `dims` that the grid deals out.
  Validity isFirstTile(VariableSet dims) const;
  /// That tile, in the first of the workgroups that share a loop.
  Validity isFirstWorkgroup(VariableSet dims) const {
    return isFirstTile(dims) & isFirstSplit;
  }

  // Grid.cpp
  bool hasWholeTiles() const {
    return schedule.merge && schedule.mayHaveWholeTiles(*schedule.merge);
  }
  /// Of the grid: the whole tiles, and the split ones behind them.
  std::pair<Length, Length> countWholeAndSplitTiles() const;
  IndexExpr renumber(Value workgroup, const Length &count);
  IndexExpr locateInTail(Value workgroup);
  std::pair<IndexExpr, IndexExpr> locateInPanels(const IndexExpr &number,
                                                 int64_t panel,
                                                 const Length &down,
                                                 const Length &across);
  void locateWorkgroup(Value workgroup);

  // Values.cpp
  SmallVector<int64_t> getTileShape(VariableSet dims) const;
  Value emitValidity(ArrayRef<int64_t> shape, const Validity &validity);
  Value getTile(Value original);
  void emitOp(Operation *op);
  Value cloneOnTiles(Operation *op, ValueRange inputs);
  Value emitRead(Operation *op, const Validity &also);
  void emitStore(rock::StoreOp store);

  // Operands.cpp
  Value emitBitwise(Value words, int64_t addend, int64_t mask);
  Value getHighHalves(Value words);

  // Loops.cpp
  /// Emits the next child of the innermost open loop.
  void emitNextLoop();
  void emitLoop(unsigned index);
  std::pair<Value, Value> getShare(const Loop &loop, Value lower, Value upper);
  /// Emits an `scf.for`, whose body gives the state after a trip.
  SmallVector<Value>
  emitFor(Value lower, Value upper, const Length &extent, ValueRange state,
          function_ref<SmallVector<Value>(const IndexExpr &, ValueRange)> body);
  void emitStores(const Loop &loop);
  IndexValueMap getKeptMap(const KeptValue &kept) const;
  Value readKept(Value original);

  // Merge.cpp
  friend class Merger;
  /// Gives each reducer the state of all workgroups that shared its loop. What
  /// is emitted from then on runs only in the last of them to arrive.
  void emitMerge(ArrayRef<std::unique_ptr<ReducerEmitter>> reducers,
                 MutableArrayRef<SmallVector<Value, 3>> states);

  SmallVector<AxisState, 0> axes;
  /// In a kernel that merges, dimension 0 is for stacking states.
  SmallVector<int64_t> tileExtents;
  SmallVector<Value> symbols;
  SmallVector<int64_t> symbolExtents;
  /// Which share of the split loop this workgroup has.
  IndexExpr split;
  /// Holds in one of those workgroups, while they all compute the same.
  Validity isFirstSplit;
  /// Which of the grid's split tiles it has. If not all are split, `isInTail`
  /// says whether it has one.
  IndexExpr splitTile;
  Value isInTail;

  DenseMap<Value, Value> tiles;
  SmallVector<Operand, 0> operands;
  SmallVector<OpenLoop> open;
  /// The LDS buffer of each kept value that has been written.
  DenseMap<Value, Value> buffers;
};

class Tiler::Scope {
public:
  /// Tiles that vary along `hidden` are out of reach meanwhile.
  explicit Scope(Tiler &tiler, VariableSet hidden = 0);
  ~Scope();

private:
  Tiler &tiler;
  SmallVector<AxisState, 0> axes;
  SmallVector<int64_t> tileExtents;
  size_t numSymbols;
  DenseMap<Value, Value> tiles;
  SmallVector<Operand, 0> operands;
};

} // namespace pumice::tile

#endif // PUMICE_LIB_CONVERSION_ROCKTOTILE_TILER_H
