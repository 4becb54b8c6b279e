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
  if (typical.empty())
    if (SmallVector<int64_t> better = improveGuesses(sizes, *hints);
        !better.empty())
      return infer(function, better);
  for (const std::string &remark : hints->remarks)
    emitRemark(function.getLoc(), remark);
  for (const Condition &condition : sizes.conditions)
    if (!condition.holdsTypically())
      emitRemark(function.getLoc(), "no launch can have the typical sizes, as ")
          << withFormulas(condition.reason) << "; hint at others in "
          << kSizeHintsAttr;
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

static int64_t getPaddingMode(Operation *conv) {
  auto mode = conv->getAttrOfType<IntegerAttr>("padding_mode");
  return mode ? mode.getInt() : 0;
}

bool migraphx::hasAutoPadding(Operation *conv) {
  return getPaddingMode(conv) &&
         !ShapedType::isStaticShape(
             getShapedType(conv->getOperand(0)).getShape().drop_front(2));
}

SmallVector<std::array<IndexExpr, 2>, 0>
Sizes::getPadding(Operation *conv, const ConvGeometry &geometry) const {
  constexpr int64_t kSameLower = 1;
  Lengths image = getLengths(conv->getOperand(0));
  ArrayRef<int64_t> filter = getShapedType(conv->getOperand(1)).getShape();
  SmallVector<std::array<IndexExpr, 2>, 0> padding;
  for (auto [axis, stride] : enumerate(geometry.strides)) {
    if (!hasAutoPadding(conv)) {
      padding.push_back({geometry.padLow[axis], geometry.padHigh[axis]});
      continue;
    }
    // How far the last window would stick out of the image.
    IndexExpr total = Length::clamp(
        IndexExpr((filter[axis + 2] - 1) * geometry.dilations[axis]) -
            (IndexExpr(image[axis + 2]) + (stride - 1)).mod(stride),
        0);
    IndexExpr low = (total + (getPaddingMode(conv) == kSameLower)).floorDiv(2);
    padding.push_back({low, total - low});
  }
  return padding;
}
