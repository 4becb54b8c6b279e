// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds the tile program of one problem.
//
// Tiles mirror the `rock` tensors: each axis of the plan is a dimension of
// every tile, with extent 1 where the tensor does not vary along it. So an
// elementwise op is cloned on a smaller type, and an access gets the same map
// with each coordinate replaced by its tile's origin plus a position in the
// tile. Values are emitted on demand, inside the loops that their users open.

#ifndef PUMICE_LIB_CONVERSION_ROCKTOTILE_TILER_H
#define PUMICE_LIB_CONVERSION_ROCKTOTILE_TILER_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Tiling/TilingPlan.h"

namespace pumice::tile {

class Tiler {
public:
  Tiler(OpBuilder &builder, const TilingPlan &plan, const Machine &machine);

  /// Emits the work of `workgroup`, which is below the plan's grid size.
  void run(Value workgroup);

private:
  friend class AttentionTiler;

  /// Where the current tile lies along an axis.
  struct AxisState {
    /// The tile dimensions, or -1 where the extent would be 1.
    int tileDim = -1, spreadDim = -1;
    IndexExpr tileNumber;
    /// While an operand is emitted in other coordinates than the tile's: the
    /// position along the axis, and where that is in range.
    std::optional<IndexExpr> position = std::nullopt;
    Validity edges = {};
  };

  // Coordinates. Expressions are in the tile dimensions, then the symbols.
  IndexExpr addSymbol(Value value, int64_t extent);
  Value emitScalar(const IndexExpr &expr);
  Value constant(int64_t value);
  void locateWorkgroup(Value workgroup);
  void setTileNumbers(VariableSet dims, const IndexExpr &number);
  IndexExpr getPosition(unsigned axis) const;
  SmallVector<IndexExpr> getCoordinates() const;
  /// The ragged edges of the axes within `dims`.
  Validity getEdges(VariableSet dims) const;
  /// The first tile along each axis within `dims` that the grid deals out.
  Validity isFirstTile(VariableSet dims) const;
  IndexValueMap bind(ArrayRef<int64_t> shape, const IndexExpr &index,
                     const Validity &validity) const;

  // Tiles.
  SmallVector<int64_t> getTileShape(VariableSet dims) const;
  RankedTensorType getTileType(Value original, Type element = {}) const;
  Value emitValidity(ArrayRef<int64_t> shape, const Validity &validity);
  Value mask(Value tile, const Validity &validity, Value otherwise);
  Value broadcast(Value tile, ArrayRef<int64_t> shape);
  Value reduce(rock::Combiner combiner, Value tile, ArrayRef<int64_t> shape);

  Value emit(Value original);
  void remember(Value original, Value tile);
  void forgetSince(size_t numEmitted);
  void emitOp(Operation *op);
  Value cloneOnTiles(Operation *op, ValueRange operands);
  Value emitLoad(rock::LoadOp load, const Validity &also);
  /// The tile, with zeros wherever `validity` does not hold.
  Value emitZeroed(Value original, const Validity &validity);
  void emitStore(rock::StoreOp store);
  void emitLevel(unsigned level);

  // Contractions.
  const DotPlan &getDotPlan(Operation *op) const;
  Value emitOperand(Value original, Type type, const Validity &validity);
  Value emitPatch(Value original, Type type, const Validity &validity);
  Value emitScaleExponents(Value scale);
  Value emitDot(Operation *op, Value lhs, Value rhs, Value accumulator,
                ValueRange scales = {});
  void emitContraction(rock::ContractOp op);

  /// Runs `body` for each trip from `lower` to `upper`, all below `trips`. What
  /// is emitted inside is forgotten afterwards.
  using LoopBody =
      function_ref<SmallVector<Value>(const IndexExpr &trip, ValueRange)>;
  SmallVector<Value> emitLoop(int64_t trips, ValueRange initial, LoopBody body,
                              Value lower = {}, Value upper = {});

  OpBuilder &builder;
  Location loc;
  const TilingPlan &plan;
  const Problem &problem;
  const Machine &machine;

  SmallVector<AxisState, 0> axes;
  SmallVector<int64_t> tileExtents;
  SmallVector<Value> symbols;
  SmallVector<int64_t> symbolExtents;
  /// Which share of the main contraction's depth this workgroup sums.
  IndexExpr depthShare;

  DenseMap<Value, Value> tiles;
  /// The keys of `tiles`, oldest first.
  SmallVector<Value> emitted;
};

/// Emits a `rock.attention` as one sweep over the keys.
class AttentionTiler {
public:
  AttentionTiler(Tiler &tiler, rock::AttentionOp op);
  void run();

private:
  /// A choice between the scores and -inf.
  struct Mask {
    Value result, condition, unmasked;
    bool masksIfTrue;
    /// Conditions that every kept score meets. If `isExact` they are all.
    struct Limit {
      /// `expr + runtime >= 0`, where `expr` is in the `rock` dimensions.
      IndexExpr expr;
      Value runtime;
      /// Null, or whether a sum in the mask wraps for only some rows of this
      /// tile. The inequality then holds everywhere, and tells nothing.
      Value wraps;
    };
    SmallVector<Limit, 2> limits;
    bool isExact = false;
  };

  void findMasks(Value scores);
  bool findLimits(Mask &mask, Value condition, bool keptIf);
  std::optional<Mask::Limit> getLinearForm(Value value, unsigned depth = 0);
  std::optional<Mask::Limit> getSignedForm(Value value, unsigned depth = 0);
  void findScale();
  std::pair<Value, Value> emitKeyRange();
  Value emitLimit(const IndexExpr &expr, Value runtime);
  Value emitScores();
  void emitLiveKeyLimits();
  Validity getLiveKeys();
  Value hideDeadKeys(Value values, const Mask &mask);
  SmallVector<Value> emitStep(ValueRange state);

  Tiler &tiler;
  OpBuilder &builder;
  Location loc;
  rock::AttentionOp op;
  VariableSet keys;
  SmallVector<Mask, 2> masks;
  /// Pairs whose sum is not negative for a live key: an expression in the keys'
  /// `rock` dimensions, and one in the tiler's symbols.
  SmallVector<std::pair<IndexExpr, IndexExpr>, 2> liveKeyLimits;
  /// If set, the scores are this contraction's result times `scale`, masked.
  Value unscaled;
  double scale = 1;
};

} // namespace pumice::tile

#endif // PUMICE_LIB_CONVERSION_ROCKTOTILE_TILER_H
