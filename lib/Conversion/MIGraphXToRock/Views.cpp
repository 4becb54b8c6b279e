// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Views.h"

using namespace pumice;
using namespace pumice::migraphx;

static SmallVector<int64_t> getAlignedLengths(Operation *broadcast) {
  if (auto op = dyn_cast<BroadcastOp>(broadcast))
    return op.getAlignedLengths();
  return cast<MultiBroadcastOp>(broadcast).getAlignedLengths();
}

Coordinates migraphx::pullThroughView(Operation *view,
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

Element migraphx::getOperand(const Element &element, unsigned index) {
  Value operand = element.value.getDefiningOp()->getOperand(index);
  ArrayRef<int64_t> lengths = getLengths(operand);
  Element result{operand, {}};
  for (auto [coordinate, length] :
       zip(ArrayRef(element.coordinates).take_back(lengths.size()), lengths))
    result.coordinates.push_back(length > 1 ? coordinate : 0);
  return result;
}
