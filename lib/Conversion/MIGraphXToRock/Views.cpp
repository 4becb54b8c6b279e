// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Views.h"

using namespace pumice;
using namespace pumice::migraphx;

Coordinates migraphx::pullThroughView(Operation *view,
                                      ArrayRef<IndexExpr> coordinates,
                                      const Sizes &sizes) {
  Lengths source = sizes.getLengths(view->getOperand(0));
  if (isa<ReshapeOp>(view))
    return reshape(coordinates, sizes.getLengths(view->getResult(0)), source);

  Coordinates result(source.size());
  if (auto transpose = dyn_cast<TransposeOp>(view)) {
    for (auto [coordinate, axis] : zip(coordinates, transpose.getInputAxes()))
      result[axis] = coordinate;
  } else if (auto slice = dyn_cast<SliceOp>(view)) {
    for (auto [axis, offset] : enumerate(sizes.getOffsets(slice)))
      result[axis] = coordinates[axis] + offset;
  } else {
    // A reshape reads no coordinate of an axis of length 1.
    result = reshape(coordinates, sizes.getAlignedLengths(view), source);
  }
  return result;
}

Element migraphx::lookThroughViews(Element element, const Sizes &sizes) {
  while (isDefinedBy<View>(element.value) && !areTooLong(element.coordinates)) {
    Operation *view = element.value.getDefiningOp();
    element = {view->getOperand(0),
               pullThroughView(view, element.coordinates, sizes)};
  }
  return element;
}

IndexExpr migraphx::getOffset(ArrayRef<IndexExpr> coordinates,
                              const Sizes::Buffer &buffer) {
  IndexExpr offset;
  for (auto [coordinate, length, stride] :
       zip_equal(coordinates, buffer.lengths, buffer.strides))
    if (length != 1)
      offset = offset + coordinate * stride;
  return offset;
}

Element migraphx::getOperand(const Element &element, unsigned index,
                             const Sizes &sizes) {
  Value operand = element.value.getDefiningOp()->getOperand(index);
  Lengths lengths = sizes.getLengths(operand);
  Element result{operand, {}};
  for (auto [coordinate, length] :
       zip(ArrayRef(element.coordinates).take_back(lengths.size()), lengths))
    result.coordinates.push_back(length != 1 ? coordinate : 0);
  return result;
}
