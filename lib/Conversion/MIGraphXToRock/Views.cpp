// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Views.h"

#include "mlir/IR/Builders.h"

using namespace pumice;
using namespace pumice::migraphx;

static SmallVector<int64_t> getAlignedLengths(Operation *broadcast) {
  if (auto op = dyn_cast<BroadcastOp>(broadcast))
    return op.getAlignedLengths();
  return cast<MultiBroadcastOp>(broadcast).getAlignedLengths();
}

static Coordinates pullThroughView(Operation *view,
                                   ArrayRef<IndexExpr> coordinates) {
  ArrayRef<int64_t> source = getLengths(view->getOperand(0));
  if (isa<ReshapeOp>(view))
    return reshape(coordinates, getLengths(view->getResult(0)), source);

  Coordinates result(source.size());
  if (auto transpose = dyn_cast<TransposeOp>(view)) {
    for (auto [coordinate, axis] : zip(coordinates, transpose.getInputAxes()))
      result[axis] = coordinate;
  } else if (auto slice = dyn_cast<SliceOp>(view)) {
    for (auto [axis, offset] : enumerate(slice.getOffsets()))
      result[axis] = coordinates[axis] + offset;
  } else {
    // A reshape reads no coordinate of an axis of length 1.
    result = reshape(coordinates, getAlignedLengths(view), source);
  }
  return result;
}

Element migraphx::lookThroughViews(Element element) {
  while (isDefinedBy<View>(element.value) && !areTooLong(element.coordinates)) {
    Operation *view = element.value.getDefiningOp();
    element = {view->getOperand(0), pullThroughView(view, element.coordinates)};
  }
  return element;
}

IndexExpr migraphx::getOffset(const Element &element) {
  MIXRShapedType type = getShapedType(element.value);
  IndexExpr offset;
  for (auto [coordinate, length, stride] :
       zip_equal(element.coordinates, type.getShape(), type.getStrides()))
    if (length > 1)
      offset = offset + coordinate * stride;
  return offset;
}

int64_t migraphx::getNumCopies(Operation *view) {
  if (!isa<BroadcastOp, MultiBroadcastOp>(view))
    return 1;
  return getShapedType(view->getResult(0)).getNumElements() /
         getShapedType(view->getOperand(0)).getNumElements();
}

Coordinates migraphx::pushThroughView(Operation *view,
                                      ArrayRef<IndexExpr> coordinates,
                                      const IndexExpr &copy,
                                      Validity &validity) {
  ArrayRef<int64_t> source = getLengths(view->getOperand(0));
  ArrayRef<int64_t> target = getLengths(view->getResult(0));
  if (isa<ReshapeOp>(view))
    return reshape(coordinates, source, target);

  Coordinates result;
  if (auto transpose = dyn_cast<TransposeOp>(view)) {
    for (int64_t axis : transpose.getInputAxes())
      result.push_back(coordinates[axis]);
    return result;
  }
  if (auto slice = dyn_cast<SliceOp>(view)) {
    for (auto [axis, offset] : enumerate(slice.getOffsets())) {
      IndexExpr shifted = coordinates[axis] - offset;
      if (target[axis] < source[axis])
        validity.add(Bound::within(shifted, target[axis]));
      result.push_back(target[axis] > 1 ? shifted : 0);
    }
    return result;
  }

  SmallVector<int64_t> aligned = getAlignedLengths(view), copies(target);
  for (auto [count, length] : zip_equal(copies, aligned))
    count /= length;
  result = delinearize(copy, copies);
  for (auto [coordinate, kept, length] :
       zip_equal(result, reshape(coordinates, source, aligned), aligned))
    if (length > 1)
      coordinate = kept;
  return result;
}

void migraphx::makeBroadcastsExplicit(Block &body) {
  for (Operation &op : body) {
    if (!op.hasTrait<Elementwise>())
      continue;
    ArrayRef<int64_t> lengths = getLengths(op.getResult(0));
    // With no zero stride, a multibroadcast lines its input up on the right.
    SmallVector<int64_t> strides(lengths.size(), 1);
    OpBuilder builder(&op);
    for (OpOperand &operand : op.getOpOperands())
      if (getLengths(operand.get()) != lengths)
        operand.set(MultiBroadcastOp::create(
            builder, op.getLoc(),
            MIXRShapedType::get(lengths, strides,
                                getElementType(operand.get())),
            operand.get(), builder.getI64ArrayAttr(lengths)));
  }
}
