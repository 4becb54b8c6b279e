// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Queries on tiled kernels, and maps with their symbols.

#include "pumice/Dialect/Tile/IR/Tile.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace pumice;
using namespace pumice::tile;

FailureOr<Workgroup> Workgroup::get(func::FuncOp kernel) {
  FailureOr<Arch> arch = rock::getArch(kernel);
  if (failed(arch))
    return failure();
  const Target &target = *arch->target;
  int64_t limit = 1024 / target.family.waveSize;
  auto waves = kernel->getAttrOfType<IntegerAttr>(kWavesAttr);
  int64_t count = waves ? waves.getValue().getSExtValue() : 0;
  if (count < 1 || count > limit || !llvm::isPowerOf2_64(count) ||
      !kernel.getBody().hasOneBlock())
    return emitError(kernel.getLoc(), "a tiled kernel needs one block, and ")
           << kWavesAttr << ", a power of two up to " << limit
           << "; run rock-tile first";
  return Workgroup{&target, target.getLaneBits(), llvm::Log2_64(count)};
}

const MatrixInstruction *Workgroup::getAsyncInstruction(DotOp dot) const {
  const MatrixInstruction *instruction =
      target->findInstruction(dot.getInstruction().value_or(""));
  return instruction && instruction->isAsync() ? instruction : nullptr;
}

const LinearLayout *tile::getLayout(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  auto layout =
      type ? dyn_cast_or_null<LayoutAttr>(type.getEncoding()) : nullptr;
  return layout ? &layout.getValue() : nullptr;
}

RankedTensorType tile::getTileType(const LinearLayout &layout, Type element) {
  return RankedTensorType::get(layout.shape.getExtents(), element,
                               LayoutAttr::get(element.getContext(), layout));
}

unsigned tile::getElementBits(Value value) {
  Type element = getElementTypeOrSelf(value);
  return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 64;
}

LogicalResult tile::verifyLayouts(func::FuncOp kernel,
                                  const Workgroup &workgroup) {
  auto fits = [&](Value value) {
    const LinearLayout *layout = getLayout(value);
    if (!isa<TensorType>(value.getType()))
      return true;
    if (!layout) {
      emitError(value.getLoc(), "this tile has no layout; run "
                                "tile-assign-layouts first");
      return false;
    }
    if (layout->lanes.size() == workgroup.laneBits &&
        layout->waves.size() == workgroup.waveBits)
      return true;
    emitError(value.getLoc(), "this tile is laid out for ")
        << (1 << layout->waves.size()) << " waves of "
        << (1 << layout->lanes.size()) << " lanes, but the kernel has "
        << (1 << workgroup.waveBits) << " of " << (1 << workgroup.laneBits)
        << " on " << workgroup.target->chip;
    return false;
  };
  WalkResult result = kernel.walk([&](Operation *op) {
    return WalkResult(success(all_of(op->getResults(), fits)));
  });
  return success(!result.wasInterrupted() &&
                 all_of(kernel.getArguments(), fits));
}

bool tile::isNeverWritten(Value buffer) {
  if (auto resource = buffer.getDefiningOp<BufferRsrcOp>())
    buffer = resource.getBuffer();
  auto onlyReads =
      llvm::IsaPred<LoadOp, GatherOp, CopyOp, BulkCopyOp, MisalignmentOp>;
  return all_of(buffer.getUsers(), [&](Operation *user) {
    return onlyReads(user) ||
           (isa<BufferRsrcOp>(user) && all_of(user->getUsers(), onlyReads));
  });
}

int64_t tile::estimateTripCount(Operation *op) {
  constexpr int64_t kGuess = 16;
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop)
    return 1;
  std::optional<int64_t> lower = getConstantIntValue(loop.getLowerBound());
  std::optional<int64_t> upper = getConstantIntValue(loop.getUpperBound());
  if (auto count = loop.getUpperBound().getDefiningOp<IndexOp>();
      count && count.getSymbols().empty())
    upper = count.getMap().getValue().index.evaluate({});
  std::optional<int64_t> step = getConstantIntValue(loop.getStep());
  if (!lower || !upper || !step || *step <= 0)
    return kGuess;
  return std::max<int64_t>(llvm::divideCeilSigned(*upper - *lower, *step), 0);
}

IndexValueMap IndexValueMap::get(MappedOpInterface op) {
  return {op.getMapAttr().getValue(), op.getSymbols()};
}

IndexValueMap IndexValueMap::getIdentity(const TileShape &shape) {
  IndexExpr repeat, position;
  for (auto [dim, extent] : enumerate(shape.getExtents())) {
    IndexExpr coordinate = IndexExpr::variable(dim, extent);
    int64_t block = int64_t(1) << shape.getNumBits(dim);
    repeat = repeat * shape.getNumRepeats(dim) + coordinate.floorDiv(block);
    position = position * block + coordinate.mod(block);
  }
  IndexExpr index = repeat * (int64_t(1) << shape.getNumBits()) + position;
  return {{to_vector(shape.getExtents()), shape.getRank(), index, {}}, {}};
}

IndexValueMap IndexValueMap::compact() const {
  IndexValueMap result{{to_vector(map.getShape()), map.numDims, 0, {}}, {}};
  SmallVector<IndexExpr> variables = getVariables(map.getShape());
  VariableSet used = map.getUsedVariables();
  for (auto [id, symbol] : enumerate(symbols)) {
    IndexExpr &variable = variables.emplace_back();
    if (!(used & variableBit(map.numDims + id)))
      continue;
    int64_t extent = map.extents[map.numDims + id];
    variable = IndexExpr::variable(result.map.extents.size(), extent);
    result.map.extents.push_back(extent);
    result.symbols.push_back(symbol);
  }
  if (result.symbols.size() == symbols.size())
    return *this;
  result.map.index = map.index.substitute(variables);
  result.map.validity = map.validity.substitute(variables);
  return result;
}

void IndexValueMap::assignTo(MappedOpInterface op) const {
  IndexValueMap compacted = compact();
  op.setMapAttr(compacted.getAttr(op->getContext()));
  op.getSymbolsMutable().assign(compacted.symbols);
}
