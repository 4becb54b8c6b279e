// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Trace.h"

#include "Ops.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;

/// Row-major strides under which the axes of length 1 repeat.
static SmallVector<int64_t> getRepeatingStrides(ArrayRef<int64_t> lengths) {
  SmallVector<int64_t> strides = getRowMajorStrides(lengths);
  for (auto [stride, length] : llvm::zip_equal(strides, lengths))
    stride = length == 1 ? 0 : stride;
  return strides;
}

int64_t Trace::locate(int64_t element) const {
  for (const Stage &stage : stages) {
    int64_t left = std::exchange(element, stage.offset);
    for (size_t axis = stage.lengths.size(); axis-- > 0;) {
      element += left % stage.lengths[axis] * stage.strides[axis];
      left /= stage.lengths[axis];
    }
  }
  return element;
}

void Trace::addStage(ArrayRef<int64_t> strides, int64_t offset) {
  Stage stage{{}, {}, offset};
  for (auto [length, stride] :
       llvm::zip_equal(getShapedType(source).getShape(), strides)) {
    if (length == 1)
      continue;
    if (!stage.lengths.empty() && stage.strides.back() == stride * length) {
      stage.lengths.back() *= length;
      stage.strides.back() = stride;
      continue;
    }
    stage.lengths.push_back(length);
    stage.strides.push_back(stride);
  }
  if (offset != 0 || ArrayRef(stage.strides) != ArrayRef<int64_t>(1))
    stages.push_back(std::move(stage));
}

void Trace::step(unsigned operand) {
  Operation *op = getOp();
  Value input = op->getOperand(operand);
  SmallVector<int64_t> lengths(getShapedType(input).getShape());
  SmallVector<int64_t> strides = getRowMajorStrides(lengths);
  if (auto transpose = dyn_cast<TransposeOp>(op)) {
    addStage(llvm::map_to_vector(transpose.getInputAxes(),
                                 [&](int64_t axis) { return strides[axis]; }),
             0);
  } else if (auto slice = dyn_cast<SliceOp>(op)) {
    int64_t offset = 0;
    for (auto [start, stride] : llvm::zip(slice.getOffsets(), strides))
      offset += start * stride;
    addStage(strides, offset);
  } else if (auto concat = dyn_cast<ConcatOp>(op)) {
    int64_t axis = concat.getJoinedAxis(), start = 0;
    for (Value earlier : concat.getInputs().take_front(operand))
      start += getShapedType(earlier).getDimSize(axis);
    addStage(strides, -start * strides[axis]);
  } else if (isa<BroadcastOp, MultiBroadcastOp>(op)) {
    addStage(getRepeatingStrides(getUnrepeatedLengths(op)), 0);
  } else if (!isa<ReshapeOp>(op)) {
    lengths.insert(lengths.begin(),
                   getShapedType(source).getRank() - lengths.size(), 1);
    addStage(getRepeatingStrides(lengths), 0);
    mayRound |= Format::of(source).bits < 32;
  }
  hasOtherUses = isShared();
  source = input;
}

Trace Trace::through(unsigned operand) const {
  Trace result = *this;
  result.step(operand);
  return result;
}

Trace Trace::throughViews() const {
  Trace result = *this;
  while (result.getOp() && result.getOp()->hasTrait<View>())
    result.step(0);
  return result;
}

Trace Trace::throughConverts() const {
  auto isSkipped = [](Operation *op) {
    auto convert = dyn_cast<ConvertOp>(op);
    if (!convert)
      return op->hasTrait<View>();
    Format to = Format::of(convert);
    return Format::of(convert.getInput()).isFloat && to.isFloat &&
           to.bits >= 16;
  };
  Trace result = *this;
  while (result.getOp() && isSkipped(result.getOp()))
    result.step(0);
  return result;
}

Trace Trace::then(const Trace &rest) const {
  Trace result = *this;
  llvm::append_range(result.stages, rest.stages);
  result.source = rest.source;
  result.mayRound |= rest.mayRound;
  result.hasOtherUses |= rest.hasOtherUses;
  return result;
}

Trace Trace::toLines(int64_t axis) const {
  SmallVector<int64_t> lines(getShapedType(source).getShape());
  lines[axis] = 1;
  Trace result = *this;
  result.addStage(getRepeatingStrides(lines), 0);
  return result;
}
