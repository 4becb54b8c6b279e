// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The verifiers of the `rock` ops, and of a kernel.

#include "pumice/Dialect/Rock/IR/Rock.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Support/Diagnostics.h"

using namespace pumice;
using namespace pumice::rock;

#define GET_OP_CLASSES
#include "pumice/Dialect/Rock/IR/RockOps.cpp.inc"

LogicalResult rock::verifyMap(Operation *op, const IndexMap &map, Type type,
                              unsigned numSymbols) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (map.getShape() != (tensor ? tensor.getShape() : ArrayRef<int64_t>()))
    return op->emitOpError("has a map over (")
           << map.getShape() << "), which is not the shape of " << type;
  auto lengths =
      tensor ? dyn_cast_or_null<LengthsAttr>(tensor.getEncoding()) : nullptr;
  if (map.dynamicLengths != (lengths ? lengths.getValue() : Lengths()))
    return op->emitOpError("has a map whose dynamic lengths are not those of ")
           << type;
  if (map.getNumSymbols() != numSymbols)
    return op->emitOpError("has ")
           << numSymbols << " symbols, but its map has " << map.getNumSymbols();
  return success();
}

LogicalResult rock::verifyBufferElement(Operation *op, Type buffer,
                                        Type element) {
  if (buffer == element || (buffer.isInteger(8) && element.isInteger(4)))
    return success();
  return op->emitOpError("accesses ")
         << element << " elements in a buffer of " << buffer;
}

LogicalResult rock::verifyRepeats(Operation *op, Value narrow, Value wide) {
  if (llvm::equal(getShape(narrow), getShape(wide),
                  [](int64_t a, int64_t b) { return a == 1 || a == b; }))
    return success();
  return op->emitOpError("cannot repeat ")
         << narrow.getType() << " to fill " << wide.getType();
}

static LogicalResult verifySameElements(Operation *op) {
  if (getElementTypeOrSelf(op->getOperand(0)) !=
      getElementTypeOrSelf(op->getResult(0)))
    return op->emitOpError("must keep the element type");
  return success();
}

LogicalResult rock::verifyContraction(Operation *op, Value lhs, Value rhs,
                                      Value result) {
  if (getShape(lhs).size() != getShape(result).size() ||
      getShape(rhs).size() != getShape(result).size() ||
      getShape(result).size() > kMaxMapVariables)
    return op->emitOpError("needs operands and a result of one rank, at most ")
           << kMaxMapVariables;
  for (auto [dim, a, b, c] :
       enumerate(getShape(lhs), getShape(rhs), getShape(result))) {
    bool contracted = a == b && c == 1;
    bool kept = c == std::max(a, b) && (a == b || std::min(a, b) == 1);
    if (!contracted && !kept)
      return op->emitOpError("has extents ")
             << a << " and " << b << " giving " << c << " in dimension " << dim
             << ", which is neither contracted nor kept";
  }
  bool isFloat = isa<FloatType>(getElementTypeOrSelf(result));
  for (Value operand : {lhs, rhs})
    if (isa<FloatType>(getElementTypeOrSelf(operand)) != isFloat ||
        getElementTypeOrSelf(operand).getIntOrFloatBitWidth() > 32)
      return op->emitOpError("cannot accumulate ")
             << getElementTypeOrSelf(operand) << " in "
             << getElementTypeOrSelf(result);
  return success();
}

LogicalResult rock::verifyReduction(Operation *op, Value source, Value result) {
  if (getElementTypeOrSelf(source) != getElementTypeOrSelf(result) ||
      getShape(source).size() != getShape(result).size() ||
      getShape(source).size() > kMaxMapVariables ||
      ArrayRef(keepDims(getShape(source), getVaryingDims(result))) !=
          getShape(result))
    return op->emitOpError("must keep the element type, and keep each extent "
                           "or make it 1, but takes ")
           << source.getType() << " to " << result.getType();
  return success();
}

LogicalResult LiteralOp::verify() {
  if (!isa<DenseElementsAttr>(getValue()) ||
      getValue().getNumElements() != getType().getNumElements() ||
      getValue().getElementType() != getType().getElementType())
    return emitOpError("needs dense elements that fill ") << getType();
  return success();
}

LogicalResult LoadOp::verify() {
  if (failed(verifyMap(*this, getMap().getValue(), getType(), 0)))
    return failure();
  return verifyBufferElement(*this, getElementTypeOrSelf(getBuffer()),
                             getType().getElementType());
}

LogicalResult GatherOp::verify() {
  if (failed(verifyMap(*this, getMap().getValue(), getType(), 0)) ||
      failed(verifyRepeats(*this, getOffsets(), getResult())))
    return failure();
  if (getBuffer())
    return verifyBufferElement(*this, getElementTypeOrSelf(getBuffer()),
                               getType().getElementType());
  if (getType().getElementTypeBitWidth() < 8)
    return emitOpError("cannot address less than a byte");
  return success();
}

LogicalResult StoreOp::verify() {
  if (failed(verifyMap(*this, getMap().getValue(), getValue().getType(), 0)))
    return failure();
  return verifyBufferElement(*this, getElementTypeOrSelf(getBuffer()),
                             getElementTypeOrSelf(getValue()));
}

LogicalResult IndexOp::verify() {
  return verifyMap(*this, getMap().getValue(), getType(), 0);
}

LogicalResult ValidOp::verify() {
  return verifyMap(*this, getMap().getValue(), getType(), 0);
}

LogicalResult BroadcastOp::verify() {
  return success(succeeded(verifySameElements(*this)) &&
                 succeeded(verifyRepeats(*this, getSource(), getResult())));
}

LogicalResult ContractOp::verify() {
  return verifyContraction(*this, getLhs(), getRhs(), getResult());
}

LogicalResult AttentionOp::verify() {
  if (failed(verifyContraction(*this, getScores(), getValues(), getOutput())))
    return failure();
  SmallVector<int64_t> rows =
      keepDims(getShape(getScores()), getVaryingDims(getOutput()));
  if (ArrayRef(rows) != getShape(getMax()))
    return emitOpError("needs statistics of shape (") << rows << ")";
  return success();
}

LogicalResult ReduceOp::verify() {
  return verifyReduction(*this, getSource(), getResult());
}

LogicalResult ViewOp::verify() {
  const CoordinateMap &map = getView().getValue();
  if (map.shape != getLengths(getResult()) ||
      map.coordinates.size() != getShape(getSource()).size())
    return emitOpError("needs a view over the shape of ")
           << getType() << ", with a coordinate for each axis of "
           << getSource().getType();
  return verifySameElements(*this);
}

LogicalResult ReshapeOp::verify() {
  // Of dynamic lengths, the kernel's conditions see to it.
  Length from = getLengths(getSource()).getProduct();
  Length to = getLengths(getResult()).getProduct();
  if (from.isStatic() && to.isStatic() && from != to)
    return emitOpError("must keep the number of elements");
  return verifySameElements(*this);
}

LogicalResult TakeOp::verify() {
  SmallVector<int64_t> shape(getType().getShape());
  if (getAxis() >= shape.size() || getShape(getSource()).size() != shape.size())
    return emitOpError("needs tensors of one rank, which has the axis");
  shape[getAxis()] = getShape(getSource())[getAxis()];
  if (getShape(getIndices()) != getType().getShape() ||
      getShape(getSource()) != ArrayRef(shape))
    return emitOpError("needs indices of the result's shape, and a source that "
                       "differs from it only along the axis");
  return verifySameElements(*this);
}

static LogicalResult verifyInKernel(Operation &op) {
  auto isTensor = [](Type type) {
    return isa<RankedTensorType>(type) &&
           cast<ShapedType>(type).hasStaticShape() &&
           getElementTypeOrSelf(type).isIntOrFloat();
  };
  bool isArithmetic =
      op.hasTrait<OpTrait::Elementwise>() || isa<arith::ConstantOp>(op);
  if (!isa_and_nonnull<RockDialect>(op.getDialect()) &&
      !(isArithmetic && all_of(op.getOperandTypes(), isTensor) &&
        op.getNumResults() == 1 && isTensor(op.getResultTypes()[0])))
    return op.emitOpError("does not belong in a rock kernel");
  if (auto constant = dyn_cast<arith::ConstantOp>(op);
      constant && !isa<SplatElementsAttr>(constant.getValue()))
    return op.emitOpError("must be a splat; load others from a rock.literal");
  for (Value result : op.getResults()) {
    if (isTensor(result.getType()) &&
        result.getType() !=
            getTensorType(getLengths(result), getElementTypeOrSelf(result)))
      return op.emitOpError("gives a tensor whose shape is not the nominal one "
                            "of its #rock.lengths");
    double elements = 1;
    for (int64_t extent : getShape(result))
      elements *= static_cast<double>(extent);
    if (elements < 1)
      return op.emitOpError("gives a tensor with no elements");
    if (getShape(result).size() > kMaxDims || elements > 0x1p52)
      return emitUnsupported(op.getLoc())
             << "this tensor has too many dimensions or elements to tile";
  }
  return success();
}

LogicalResult rock::verifyKernel(func::FuncOp kernel) {
  if (!kernel.getBody().hasOneBlock() || kernel.getNumResults() != 0 ||
      !all_of(kernel.getArgumentTypes(), llvm::IsaPred<MemRefType>))
    return emitError(kernel.getLoc(), "expected a rock kernel: one block, on "
                                      "buffers; run migraphx-to-rock first");
  for (Operation &op : kernel.front().without_terminator())
    if (failed(verifyInKernel(op)))
      return failure();
  if (kernel.getOps<StoreOp>().empty())
    return emitError(kernel.getLoc(), "the kernel stores nothing");
  return verifySizes(kernel);
}

bool rock::isFused(func::FuncOp kernel) {
  return none_of(kernel.getOps(), llvm::IsaPred<ViewOp, ReshapeOp, TakeOp>);
}
