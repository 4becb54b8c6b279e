// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The hardware adds up a base, a scalar offset, a vector offset and an
// immediate, and checks the last three against the descriptor's size. None of
// them may be negative, and a masked lane's offset is 2 GiB. So the base is
// moved to where each term of the index is at its least.

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "mlir/IR/TypeUtilities.h"

namespace pumice::tile {
#define GEN_PASS_DEF_LOWERBUFFERRSRC
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

static constexpr int64_t kMaxBytes = (int64_t(1) << 31) - 1;

namespace {
/// An index as the sum of a part that is the same for the whole tile, and a
/// rest.
struct SplitIndex {
  IndexExpr uniform, rest;
};
} // namespace

/// Makes the rest as small as it can: (u + r) / c is u / c + (u % c + r) / c.
static SplitIndex splitOffUniform(const IndexExpr &index, VariableSet dims) {
  SplitIndex split{0, index.getConstant()};
  for (const IndexExpr::Term &term : index.getTerms()) {
    const IndexExpr::Atom &atom = *term.atom;
    if (!(atom.variables & dims)) {
      split.uniform = split.uniform + term;
    } else if (atom.kind == IndexExpr::Atom::Kind::Quotient) {
      auto [uniform, rest] = splitOffUniform(atom.dividend, dims);
      split.uniform =
          split.uniform + uniform.floorDiv(atom.parameter) * term.coefficient;
      split.rest =
          split.rest +
          (uniform.mod(atom.parameter) + rest).floorDiv(atom.parameter) *
              term.coefficient;
    } else {
      split.rest = split.rest + term;
    }
  }
  return split;
}

static int64_t getBufferBytes(MemRefType type) {
  return llvm::divideCeilSigned(
      type.getNumElements() * type.getElementTypeBitWidth(), 8);
}

/// The offsets may lead anywhere, so the descriptor is the whole buffer.
static void lower(GatherOp op, const Family &family) {
  Value buffer = op.getBuffer();
  auto type = buffer ? dyn_cast<MemRefType>(buffer.getType()) : nullptr;
  if (!type || getBufferBytes(type) > kMaxBytes)
    return;
  OpBuilder builder(op);
  op.getBufferMutable().assign(BufferRsrcOp::create(
      builder, op.getLoc(),
      builder.getType<ResourceType>(type.getElementType()), buffer,
      IndexValueMap().getAttr(op.getContext()), ValueRange(),
      getBufferBytes(type), family.bufferFlags));
}

static void lower(MappedOpInterface op, OpOperand &buffer, unsigned elementBits,
                  const Family &family) {
  auto type = dyn_cast<MemRefType>(buffer.get().getType());
  if (!type)
    return;
  IndexValueMap access = IndexValueMap::get(op);
  IndexMap &map = access.map;
  auto toBytes = [&](int64_t elements) {
    return llvm::divideCeilSigned(elements * elementBits, 8);
  };
  auto getBytes = [&](const IndexExpr &index) {
    return toBytes(index.getRange().hi - index.getRange().lo + 2);
  };
  SplitIndex split{0, map.index};
  bool movesWithTile = getBytes(map.index) > kMaxBytes;
  if (movesWithTile)
    split = splitOffUniform(map.index, map.getDims());
  if (getBytes(split.rest) > kMaxBytes)
    return;

  // The base is a byte. Where it can be, it is the start of the buffer.
  int64_t least = split.rest.getRange().lo;
  if (toBytes(split.rest.getRange().hi + 2) <= kMaxBytes)
    least = std::min<int64_t>(least, 0);
  IndexExpr start = ((split.uniform + least) * elementBits).floorDiv(8);
  map.index = split.rest - least;
  if (elementBits < 8)
    map.index = map.index + (split.uniform + least).mod(8 / elementBits);

  // No valid lane leaves the buffer, so the size need not guard it. It must
  // only never cut a dword that is partly in use.
  int64_t bytes = toBytes(map.index.getRange().hi + 1);
  if (!movesWithTile)
    bytes = std::clamp<int64_t>(getBufferBytes(type) - start.getConstant(), 0,
                                kMaxBytes);

  auto isUniform = [&](const Bound &bound) {
    return !bound.isNever() && !(bound.getVariables() & map.getDims());
  };
  SmallVector<int64_t> symbolExtents(drop_begin(map.extents, map.numDims));
  SmallVector<IndexExpr> asScalar(map.numDims);
  asScalar.append(getVariables(symbolExtents));
  IndexValueMap base = IndexValueMap{IndexMap{symbolExtents, 0, start,
                                              map.validity.filter(isUniform)}
                                         .substitute(asScalar),
                                     access.symbols}
                           .compact();
  map.validity = map.validity.filter(std::not_fn(isUniform));

  OpBuilder builder(op);
  buffer.set(BufferRsrcOp::create(
      builder, op.getLoc(),
      builder.getType<ResourceType>(type.getElementType()), buffer.get(),
      base.getAttr(op.getContext()), base.symbols, bytes, family.bufferFlags));
  access.assignTo(op);
}

namespace {
struct LowerBufferRsrcPass
    : tile::impl::LowerBufferRsrcBase<LowerBufferRsrcPass> {
  void runOnOperation() override {
    FailureOr<Arch> arch = rock::getArch(getOperation());
    if (failed(arch))
      return signalPassFailure();
    const Family &family = arch->target->family;
    if (!family.hasBufferDescriptors)
      return;
    getOperation().walk([&](MappedOpInterface op) {
      if (auto copy = dyn_cast<CopyOp>(*op))
        lower(op, copy.getSourceMutable(),
              copy.getTile().getElementTypeBitWidth(), family);
      if (auto load = dyn_cast<LoadOp>(*op))
        lower(op, load.getBufferMutable(), getElementBits(load), family);
      if (auto gather = dyn_cast<GatherOp>(*op))
        lower(gather, family);
      auto store = dyn_cast<StoreOp>(*op);
      if (store && (!store.getAccumulate() || family.hasBufferFloatAdd ||
                    !getElementTypeOrSelf(store.getValue()).isF32()))
        lower(op, store.getBufferMutable(), getElementBits(store.getValue()),
              family);
    });
  }
};
} // namespace
