// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The `tile` dialect.

#ifndef PUMICE_DIALECT_TILE_IR_TILE_H
#define PUMICE_DIALECT_TILE_IR_TILE_H

#include "mlir/IR/TensorEncoding.h"
#include "pumice/Algebra/LinearLayout.h"
#include "pumice/Dialect/Rock/IR/Rock.h"

namespace pumice {
llvm::hash_code hash_value(const LinearLayout &layout);
} // namespace pumice

#include "pumice/Dialect/Tile/IR/TileDialect.h.inc"
#include "pumice/Dialect/Tile/IR/TileInterfaces.h.inc"
#define GET_ATTRDEF_CLASSES
#include "pumice/Dialect/Tile/IR/TileAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "pumice/Dialect/Tile/IR/TileTypes.h.inc"
#define GET_OP_CLASSES
#include "pumice/Dialect/Tile/IR/TileOps.h.inc"

namespace pumice::tile {

using rock::getShape;
using rock::getVaryingDims;

inline constexpr StringLiteral kGridAttr = "tile.grid";
inline constexpr StringLiteral kWavesAttr = "tile.waves";
inline constexpr StringLiteral kLdsBytesAttr = "tile.lds_bytes";
/// On a loop: the LDS stages that `tile-pipeline` is to give it.
inline constexpr StringLiteral kStagesAttr = "tile.stages";
/// On a loop: `tile-pipeline` is to let two halves of the waves take turns.
inline constexpr StringLiteral kPingPongAttr = "tile.ping_pong";
/// On a loop: `tile-assign-roles` is to feed it through so many stages, with
/// room for so many workgroups on a compute unit, and in a grid of at most so
/// many.
inline constexpr StringLiteral kChannelStagesAttr = "tile.channel_stages";
inline constexpr StringLiteral kResidentsAttr = "tile.residents";
inline constexpr StringLiteral kMaxGridAttr = "tile.max_grid";
/// On thread code: its waves beside those of `tile.waves`, and what follows its
/// pointers.
inline constexpr StringLiteral kProducerWavesAttr = "tile.producer_waves";
inline constexpr StringLiteral kTensorMapsAttr = "tile.tensor_maps";
/// On a dot with no instruction: the extents of the results that a thread has.
inline constexpr StringLiteral kThreadBlockAttr = "tile.thread_block";

/// On an `arith.mulf`: its second operand is usually all ones, so testing for
/// that is quicker than multiplying.
inline constexpr StringLiteral kMostlyOneAttr = "tile.mostly_one";

/// The most elements of a tile, and of a buffer in LDS.
inline constexpr int64_t kMaxTileElements = 1 << 20;

/// What a kernel function says about its workgroups.
struct Workgroup {
  const Target *target;
  unsigned laneBits, waveBits;

  /// Reports a function that is not a tiled kernel.
  static FailureOr<Workgroup> get(func::FuncOp kernel);

  unsigned getNumThreads() const { return 1U << (laneBits + waveBits); }
  /// The waves that run the producer of a `tile.roles`.
  Workgroup getProducers() const {
    return {target, laneBits, llvm::Log2_64(kProducerWaves)};
  }

  /// Null unless `dot` has an asynchronous instruction.
  const MatrixInstruction *getAsyncInstruction(DotOp dot) const;
};

inline bool isTile(Value value) {
  return isa<RankedTensorType>(value.getType());
}

/// Null for a scalar, and for a tile that has no layout yet.
const LinearLayout *getLayout(Value value);

/// The tile type with this layout, and so with its shape.
RankedTensorType getTileType(const LinearLayout &layout, Type element);

/// The width of an element of `value`, a tile or a scalar.
unsigned getElementBits(Value value);

/// Reports the first tile that has no layout, or one for another workgroup.
LogicalResult verifyLayouts(func::FuncOp kernel, const Workgroup &workgroup);

/// Whether the kernel only reads `buffer`, a global buffer or a descriptor.
bool isNeverWritten(Value buffer);

/// The trip count of a loop, or a guess if its bounds are not constant.
int64_t estimateTripCount(Operation *loop);

/// An index map with the values of its symbols.
struct IndexValueMap {
  IndexMap map;
  SmallVector<Value> symbols;

  static IndexValueMap get(MappedOpInterface op);

  /// The map that numbers the elements of `shape` as TileShape does.
  static IndexValueMap getIdentity(const TileShape &shape);

  /// The same map without the symbols that it does not use.
  IndexValueMap compact() const;

  rock::MapAttr getAttr(MLIRContext *context) const {
    return rock::MapAttr::get(context, map);
  }
  void assignTo(MappedOpInterface op) const;
};

} // namespace pumice::tile

#endif // PUMICE_DIALECT_TILE_IR_TILE_H
