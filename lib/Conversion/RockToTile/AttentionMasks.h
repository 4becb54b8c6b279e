// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The masks of an attention's scores.
//
// A mask that compares coordinates, or a coordinate and a cache length, is an
// inequality. Its extremes over a tile say which key tiles to skip altogether,
// and which need no masking.

#ifndef PUMICE_LIB_CONVERSION_ROCKTOTILE_ATTENTIONMASKS_H
#define PUMICE_LIB_CONVERSION_ROCKTOTILE_ATTENTIONMASKS_H

#include "Tiler.h"

namespace pumice::tile {

class AttentionMasks {
public:
  AttentionMasks(Tiler &tiler, rock::AttentionOp op);

  /// Finds the masks, and emits what they need before the loop. Returns the
  /// first key tile in which a score may be kept, and one past the last; null
  /// if that is all of them.
  std::pair<Value, Value> prepare(const Length &trips);

  /// The scores of the current key tile, divided by `getScale`; first without
  /// the masks, and then with them.
  Value emitScores();
  Value applyMasks(Value scores);
  double getScale() const { return scale; }
  /// Whether the scores are a plain product, whose scale may wait.
  bool arePlain() const { return unscaled != nullptr; }

  /// The keys that some row of the tile keeps, by the limits that are known
  /// only at run time. The rest of a cache may hold NaN, and 0 times NaN is
  /// NaN.
  Validity getLiveKeys();
  /// Zeroes the values of dead keys that those limits cannot tell.
  Value hideDeadKeys(Value values);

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
    /// Others need its result, so it is also applied where it stands.
    bool isShared = false;
  };

  void findMasks(Value scores);
  bool findLimits(Mask &mask, Value condition, bool keptIf);
  std::optional<Mask::Limit> getLinearForm(Value value, unsigned depth = 0);
  std::optional<Mask::Limit> getSignedForm(Value value, unsigned depth = 0);
  void findScale();
  std::pair<Value, Value> emitKeyRange(const Length &trips);
  Value emitLimit(const IndexExpr &expr, Value runtime);
  void emitLiveKeyLimits();
  Value hideDeadKeys(Value values, const Mask &mask);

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

#endif // PUMICE_LIB_CONVERSION_ROCKTOTILE_ATTENTIONMASKS_H
