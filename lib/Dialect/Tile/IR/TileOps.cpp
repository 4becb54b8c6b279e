// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The verifiers of the `tile` ops.

#include "pumice/Dialect/Tile/IR/Tile.h"

#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Algebra/Panels.h"
#include "llvm/Support/Format.h"

using namespace pumice;
using namespace pumice::tile;

static ParseResult parseHex(OpAsmParser &parser, IntegerAttr &attr) {
  return parser.parseAttribute(attr, parser.getBuilder().getI32Type());
}

static void printHex(OpAsmPrinter &printer, Operation *, IntegerAttr attr) {
  printer.getStream() << llvm::format_hex(attr.getValue().getZExtValue(), 10);
}

#define GET_OP_CLASSES
#include "pumice/Dialect/Tile/IR/TileOps.cpp.inc"

static LogicalResult verifyMap(MappedOpInterface op, Type type) {
  return rock::verifyMap(op, op.getMapAttr().getValue(), type,
                         op.getSymbols().size());
}

static Type getBufferElement(Value buffer) {
  if (auto resource = dyn_cast<ResourceType>(buffer.getType()))
    return resource.getElementType();
  return getElementTypeOrSelf(buffer);
}

/// `narrow` must be laid out as `wide` is, less the bits that it lacks.
static LogicalResult verifyNarrowLayout(Operation *op, Value narrow,
                                        Value wide) {
  const LinearLayout *small = getLayout(narrow), *large = getLayout(wide);
  if (!small && !large)
    return success();
  if (!small || !large || !large->adaptTo(small->shape).hasSameThreads(*small))
    return op->emitOpError("needs the smaller tile in the layout of the "
                           "larger; put a tile.convert_layout beside it");
  return success();
}

LogicalResult IndexOp::verify() { return verifyMap(*this, getType()); }

LogicalResult ValidOp::verify() { return verifyMap(*this, getType()); }

LogicalResult LoadOp::verify() {
  if (failed(verifyMap(*this, getType())))
    return failure();
  return rock::verifyBufferElement(*this, getBufferElement(getBuffer()),
                                   getElementTypeOrSelf(getType()));
}

LogicalResult GatherOp::verify() {
  if (failed(verifyMap(*this, getType())) ||
      failed(rock::verifyRepeats(*this, getOffsets(), getResult())) ||
      failed(verifyNarrowLayout(*this, getOffsets(), getResult())))
    return failure();
  if (getBuffer())
    return rock::verifyBufferElement(*this, getBufferElement(getBuffer()),
                                     getType().getElementType());
  if (getElementBits(getResult()) < 8)
    return emitOpError("cannot address less than a byte");
  return success();
}

LogicalResult StoreOp::verify() {
  if (failed(verifyMap(*this, getValue().getType())))
    return failure();
  Type element = getElementTypeOrSelf(getValue());
  if (getElementBits(getValue()) < 8)
    return emitOpError("cannot write ") << element << ", less than a byte";
  if (getAccumulate() && !element.isF32() && !element.isInteger(32))
    return emitOpError("accumulates only f32 and i32, not ") << element;
  return rock::verifyBufferElement(*this, getBufferElement(getBuffer()),
                                   element);
}

LogicalResult WorkspaceOp::verify() {
  if (getType().getElementTypeBitWidth() % 8)
    return emitOpError("must have elements of whole bytes");
  if (getType().getNumElements() < 1 ||
      getType().getNumElements() >
          rock::kMaxWorkspaceBytes * 8 / getType().getElementTypeBitWidth())
    return emitOpError("must have from 1 to ")
           << rock::kMaxWorkspaceBytes << " bytes";
  return success();
}

LogicalResult ArriveOp::verify() {
  if (!getTicket().getDefiningOp<LdsAllocOp>() ||
      !getTicket().getType().getElementType().isInteger(32))
    return emitOpError("needs a tile.lds_alloc of i32 for its ticket");
  return success();
}

LogicalResult MisalignmentOp::verify() {
  if (!llvm::isPowerOf2_32(getBytes()))
    return emitOpError("needs a power of two, not ") << getBytes();
  return success();
}

LogicalResult BufferRsrcOp::verify() {
  if (getBytes() > uint64_t(1) << 31)
    return emitOpError("covers ")
           << getBytes() << " bytes; masking works only up to 2 GiB";
  if (getType().getElementType() != getElementTypeOrSelf(getBuffer()))
    return emitOpError("must keep the element type of its buffer");
  return verifyMap(*this, getType());
}

LogicalResult BroadcastOp::verify() {
  if (getElementTypeOrSelf(getSource()) != getType().getElementType())
    return emitOpError("must keep the element type");
  if (!isTile(getSource()))
    return success();
  ArrayRef<int64_t> from = getShape(getSource()), to = getType().getShape();
  if (from.size() != to.size() || !all_of(zip(from, to), [](auto extents) {
        auto [a, b] = extents;
        return a == 1 || (a && b % a == 0 && llvm::isPowerOf2_64(b / a));
      }))
    return emitOpError("can only grow an extent from 1 or by a power of two");
  return verifyNarrowLayout(*this, getSource(), getResult());
}

LogicalResult DotOp::verify() {
  if (failed(rock::verifyContraction(*this, getLhs(), getRhs(), getResult())))
    return failure();
  if (Attribute given = (*this)->getAttr(kThreadBlockAttr)) {
    auto block = dyn_cast<DenseI64ArrayAttr>(given);
    if (!block || !llvm::equal(block.asArrayRef(), getType().getShape(),
                               [](int64_t own, int64_t all) {
                                 return own > 0 && llvm::isPowerOf2_64(own) &&
                                        all % own == 0;
                               }))
      return emitOpError() << "needs in " << kThreadBlockAttr
                           << " a power of two that divides each extent of "
                              "its result";
  }
  if (getScales().empty())
    return success();
  if (getScales().size() != 2 || !getInstruction())
    return emitOpError("takes scales only as a pair, with an instruction");
  for (auto [scale, operand] : zip(getScales(), getOperands().take_front(2)))
    if (getShape(scale).size() != getShape(operand).size() ||
        TileShape(getShape(scale)).getNumElements() * 32 !=
            TileShape(getShape(operand)).getNumElements())
      return emitOpError("needs one scale for 32 elements of an operand");
  return success();
}

LogicalResult ReduceOp::verify() {
  if (failed(rock::verifyReduction(*this, getSource(), getResult())))
    return failure();
  return verifyNarrowLayout(*this, getResult(), getSource());
}

LogicalResult PartialReduceOp::verify() {
  const LinearLayout *from = getLayout(getSource()),
                     *to = getLayout(getResult());
  if (!from || !to || from->shape.getRank() != to->shape.getRank() ||
      from->lanes.size() != to->lanes.size() ||
      from->waves.size() != to->waves.size() ||
      getElementTypeOrSelf(getSource()) != getType().getElementType())
    return emitOpError("needs tiles with layouts, of one rank and type");
  for (auto [before, after] : zip(from->waves, to->waves))
    if (!before != !after)
      return emitOpError("cannot combine across waves");
  return success();
}

LogicalResult ConvertLayoutOp::verify() {
  if (!getLayout(getSource()) || !getLayout(getResult()) ||
      getShape(getSource()) != getShape(getResult()) ||
      getElementTypeOrSelf(getSource()) != getType().getElementType())
    return emitOpError("needs two tile types that differ only in layout");
  return success();
}

int64_t LdsAllocOp::getAlignment() {
  return any_of((*this)->getUsers(), llvm::IsaPred<LdsViewOp, BulkCopyOp>)
             ? Panels::kGroupRows * Panels::kMostRowBytes
             : Panels::kVectorBytes;
}

LogicalResult LdsAllocOp::verify() {
  Bases swizzle = getSwizzleBases();
  Span span;
  if (swizzle.size() > 20 || getType().getSize() % (1 << swizzle.size()) ||
      !all_of(swizzle, [&](Bits basis) {
        return basis >> swizzle.size() == 0 && span.add(basis);
      }))
    return emitOpError("needs a swizzle that permutes aligned blocks of its ")
           << getType().getSize() << " elements";
  if (getOffset().value_or(0) % getAlignment())
    return emitOpError("needs an offset that is a multiple of ")
           << getAlignment();
  return success();
}

static LogicalResult verifyLdsBuffer(Operation *op, Value buffer) {
  if (!buffer.getDefiningOp<LdsAllocOp>())
    return op->emitOpError("needs a buffer straight from tile.lds_alloc");
  return success();
}

static LogicalResult verifyLdsAccess(Operation *op, const IndexMap &map,
                                     size_t numSymbols,
                                     TypedValue<LdsType> buffer, Type tile) {
  if (failed(rock::verifyMap(op, map, tile, numSymbols)) ||
      failed(verifyLdsBuffer(op, buffer)))
    return failure();
  if (buffer.getType().getElementType() != getElementTypeOrSelf(tile))
    return op->emitOpError("must keep the element type of its buffer");
  IndexRange range = map.index.getRange();
  if (map.validity.isAlways() &&
      (range.lo < 0 || range.hi >= buffer.getType().getSize()))
    return op->emitOpError("reaches elements ")
           << range.lo << " to " << range.hi << " of a buffer of "
           << buffer.getType().getSize();
  return success();
}

LogicalResult LdsStoreOp::verify() {
  return verifyLdsAccess(*this, getMap().getValue(), getSymbols().size(),
                         getBuffer(), getValue().getType());
}

LogicalResult LdsLoadOp::verify() {
  if (!getMap().getValue().validity.isAlways())
    return emitOpError("cannot be masked");
  return verifyLdsAccess(*this, getMap().getValue(), getSymbols().size(),
                         getBuffer(), getType());
}

LogicalResult LdsViewOp::verify() {
  if (!getMap().getValue().validity.isAlways() || !getLayout(*this))
    return emitOpError("needs a layout, and cannot be masked");
  for (OpOperand &use : (*this)->getUses())
    if (!isa<DotOp>(use.getOwner()) || use.getOperandNumber() > 1 ||
        use.getOwner()->getBlock() != (*this)->getBlock())
      return emitOpError("can only be multiplied, and in its own block; use "
                         "tile.lds_load");
  return verifyLdsAccess(*this, getMap().getValue(), getSymbols().size(),
                         getBuffer(), getType());
}

const LinearLayout &CopyOp::getLayout() {
  return cast<LayoutAttr>(getTile().getEncoding()).getValue();
}

LogicalResult CopyOp::verify() {
  Type element = getTile().getElementType();
  if (!isa_and_nonnull<LayoutAttr>(getTile().getEncoding()) ||
      getLayout().getReplicatedThreadBits() ||
      (int64_t(element.getIntOrFloatBitWidth())
       << getLayout().registers.size()) < 128)
    return emitOpError("needs a layout with no copies, and 16 bytes a thread");
  IndexMap inOrder = IndexValueMap::getIdentity(getLayout().shape).map;
  return success(
      succeeded(verifyMap(*this, getTile())) &&
      succeeded(rock::verifyBufferElement(*this, getBufferElement(getSource()),
                                          element)) &&
      succeeded(verifyLdsAccess(*this, inOrder, 0, getBuffer(), getTile())));
}

LogicalResult RolesOp::verify() {
  if (!isa<func::FuncOp>((*this)->getParentOp()) ||
      !isa_and_nonnull<func::ReturnOp>((*this)->getNextNode()))
    return emitOpError("must be the last op of its kernel");
  return failure(
      getProducer()
          .walk([&](Operation *op) -> WalkResult {
            if (any_of(op->getResults(), isTile) ||
                any_of(op->getOperands(), isTile) ||
                isa<BarrierOp, PhaseOp, LagOp, ArriveOp>(op))
              return op->emitOpError("is in a producer, which has no tiles "
                                     "and no barriers");
            if (isa<CopyOp, BulkCopyOp>(op) &&
                none_of(op->getOperand(1).getUsers(), llvm::IsaPred<PublishOp>))
              return op->emitOpError(
                  "is in a producer, so its buffer needs a tile.publish");
            return WalkResult::advance();
          })
          .wasInterrupted());
}

/// `role` is the number of the region that `op` belongs in.
static LogicalResult verifyChannel(Operation *op, TypedValue<LdsType> channel,
                                   unsigned role, ValueRange buffers = {}) {
  auto roles = op->getParentOfType<RolesOp>();
  if (!roles || !roles->getRegion(role).isAncestor(op->getParentRegion()))
    return op->emitOpError("belongs in the ")
           << (role ? "consumer" : "producer") << " of a tile.roles";
  LdsType type = channel.getType();
  auto isShared = [&](Value buffer) {
    auto alloc = buffer.getDefiningOp<LdsAllocOp>();
    return alloc && alloc->getBlock() == roles->getBlock() &&
           alloc.getType().getStages() == type.getStages();
  };
  if (type.getSize() != 2 || !type.getElementType().isInteger(64) ||
      !isShared(channel) || !all_of(buffers, isShared))
    return op->emitOpError("needs a channel of two i64 a stage and buffers of "
                           "as many stages, all allocated before the roles");
  if (count_if(channel.getUsers(), llvm::IsaPred<PublishOp>) != 1)
    return op->emitOpError("needs a channel with one tile.publish");
  if (none_of(channel.getUsers(), llvm::IsaPred<AcquireOp>) ||
      none_of(channel.getUsers(), llvm::IsaPred<ReceiveOp>) ||
      none_of(channel.getUsers(), llvm::IsaPred<ReleaseOp>))
    return op->emitOpError("needs a channel that is also acquired, received "
                           "and released");
  return success();
}

LogicalResult AcquireOp::verify() {
  return verifyChannel(*this, getChannel(), 0);
}

LogicalResult PublishOp::verify() {
  for (Value buffer : getBuffers())
    if (count_if(buffer.getUsers(), llvm::IsaPred<CopyOp, BulkCopyOp>) != 1 ||
        count_if(buffer.getUsers(), llvm::IsaPred<PublishOp>) != 1)
      return emitOpError(
          "needs buffers that are copied to once, and published once");
  return verifyChannel(*this, getChannel(), 0, getBuffers());
}

LogicalResult ReceiveOp::verify() {
  return verifyChannel(*this, getChannel(), 1);
}

LogicalResult ReleaseOp::verify() {
  return verifyChannel(*this, getChannel(), 1);
}

LogicalResult BulkCopyOp::verify() {
  LdsType type = getBuffer().getType();
  const IndexMap &map = getMap().getValue();
  auto tile = RankedTensorType::get(map.getShape(), type.getElementType());
  if (failed(verifyMap(*this, tile)) ||
      failed(rock::verifyBufferElement(*this, getBufferElement(getSource()),
                                       type.getElementType())))
    return failure();
  if (tile.getNumElements() != type.getSize() ||
      !isa<BlockArgument>(getSource()))
    return emitOpError("must fill a whole stage, from a kernel's argument");
  return verifyChannel(*this, getChannel(), 0, getBuffer());
}

/// The nearest `tile.lag` or `tile.catch_up` that `step` leads to from `op`.
static Operation *findPartner(Operation *op,
                              function_ref<Operation *(Operation *)> step) {
  do
    op = step(op);
  while (op && !isa<LagOp, CatchUpOp>(op));
  return op;
}

LogicalResult LagOp::verify() {
  Operation *end =
      findPartner(*this, [](Operation *op) { return op->getNextNode(); });
  if (!isa_and_nonnull<CatchUpOp>(end))
    return emitOpError("needs a tile.catch_up after it, in the same block");
  for (Operation *op = (*this)->getNextNode(); op != end;
       op = op->getNextNode())
    if (op->walk([](Operation *inner) {
            return WalkResult(failure(isa<LagOp, ArriveOp>(inner)));
          }).wasInterrupted())
      return emitOpError("cannot last past another, or past a tile.arrive");
  return success();
}

LogicalResult CatchUpOp::verify() {
  if (!isa_and_nonnull<LagOp>(
          findPartner(*this, [](Operation *op) { return op->getPrevNode(); })))
    return emitOpError("needs a tile.lag before it, in the same block");
  return success();
}

LogicalResult AwaitCopiesOp::verify() {
  return success(all_of(getBuffers(), [&](Value buffer) {
    return succeeded(verifyLdsBuffer(*this, buffer));
  }));
}
