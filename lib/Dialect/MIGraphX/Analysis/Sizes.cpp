// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Solver.h"

using namespace pumice;
using namespace pumice::migraphx;

FailureOr<Sizes> Sizes::infer(func::FuncOp function,
                              ArrayRef<int64_t> typical) {
  FailureOr<Hints> hints = Hints::read(function, typical);
  if (failed(hints))
    return failure();
  Block &body = function.front();
  auto isDynamic = [](Value value) {
    return !ShapedType::isStaticShape(getShapedType(value).getShape());
  };
  bool needsSolver = any_of(body.getArguments(), isDynamic) ||
                     any_of(body, [&](Operation &op) {
                       return any_of(op.getResults(), isDynamic);
                     });
  Sizes sizes;
  if ((needsSolver && failed(Solver(function, *hints, sizes).run())) ||
      failed(addBuffers(function, *hints, sizes)) ||
      failed(hints->checkAllTaken()))
    return failure();
  return sizes;
}

Lengths Sizes::getLengths(Value value) const {
  auto known = dynamicLengths.find(value);
  return known != dynamicLengths.end() ? known->second
                                       : getShapedType(value).getShape();
}

Lengths Sizes::getAlignedLengths(Operation *broadcast) const {
  auto explicitly = dyn_cast<BroadcastOp>(broadcast);
  Lengths aligned = explicitly
                        ? explicitly.getAlignedLengths()
                        : cast<MultiBroadcastOp>(broadcast).getAlignedLengths();
  Value input = broadcast->getOperand(0);
  Length *next = aligned.begin();
  for (auto [declared, length] :
       zip(getShapedType(input).getShape(), getLengths(input)))
    if (ShapedType::isDynamic(declared))
      *(next = std::find(next, aligned.end(), declared)) = length;
  return aligned;
}

SmallVector<IndexExpr> Sizes::getOffsets(SliceOp op) const {
  Lengths lengths = getLengths(op.getInput());
  SmallVector<IndexExpr> offsets(lengths.size());
  for (auto [entry, bound] : zip(op.getAxes(), op.getStarts())) {
    int64_t axis =
        llvm::mod(cast<IntegerAttr>(entry).getInt(), std::ssize(lengths));
    int64_t start = cast<IntegerAttr>(bound).getInt();
    // A start past the end leaves no element that would need the offset.
    offsets[axis] = start < 0 ? locateSliceBound(start, lengths[axis])
                              : std::min(start, lengths[axis].getMax());
  }
  return offsets;
}
