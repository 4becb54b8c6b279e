// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The ops that only produce or rearrange bits: literals, unpacking, concat,
// gather and deref.

#include "Ops.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::reference;

template <typename Element, typename ToDouble>
static Tensor readLiteral(migraphx::LiteralOp op, ToDouble toDouble) {
  DenseElementsAttr elements = op.getElements();
  ArrayRef<int64_t> shape = op.getType().getShape();
  if (elements.isSplat())
    return Tensor::splat(
        shape, Interval::point(toDouble(elements.getSplatValue<Element>())));
  Tensor result = Tensor::allocate(shape);
  int64_t next = 0;
  for (const Element &element : elements.getValues<Element>())
    result[next++] = Interval::point(toDouble(element));
  return result;
}

Tensor reference::evaluateLiteral(migraphx::LiteralOp op) {
  Format format = Format::of(op);
  if (format.isFloat)
    return readLiteral<APFloat>(
        op, [](const APFloat &value) { return value.convertToDouble(); });
  return readLiteral<APInt>(op, [&](const APInt &value) {
    return format.wrap(value.getZExtValue());
  });
}

Tensor reference::evaluateUnpack(migraphx::UnpackOp op, const Tensor &input) {
  Format half = Format::get(IntegerType::get(
      op.getContext(), 4,
      op.hasUnsignedHalves() ? IntegerType::Unsigned : IntegerType::Signed));
  Tensor bytes = input.toRowMajor();
  Tensor result = Tensor::allocate(op.getType().getShape());
  int64_t inner = result.strides[op.getUnpackedAxis()];
  for (int64_t i = 0, end = bytes.size(); i < end; ++i) {
    auto bits = static_cast<uint64_t>(static_cast<int64_t>(bytes[i].lo));
    for (int64_t which : {0, 1})
      result[(i / inner * 2 + which) * inner + i % inner] =
          bytes[i].isPoint() ? Interval::point(half.wrap(bits >> 4 * which))
                             : Interval{half.lowest, half.highest};
  }
  return result;
}

Tensor reference::evaluateConcat(migraphx::ConcatOp op,
                                 ArrayRef<Tensor> inputs) {
  Tensor result = Tensor::allocate(op.getType().getShape());
  int64_t axis = op.getJoinedAxis(), first = 0;
  for (const Tensor &input : inputs) {
    Cursor from(input.shape, input.strides), to(input.shape, result.strides);
    for (int64_t left = input.size(); left > 0;
         --left, from.advance(), to.advance())
      result[first + to.getOffset()] = input[from.getOffset()];
    first += input.shape[axis] * result.strides[axis];
  }
  return result;
}

Tensor reference::evaluateGather(migraphx::GatherOp op, const Tensor &data,
                                 const Tensor &indices) {
  Tensor slices = data.toRowMajor(), picks = indices.toRowMajor();
  Tensor result = Tensor::allocate(op.getType().getShape());
  int64_t axis = op.getGatheredAxis(), length = data.shape[axis];
  int64_t inner = getRowMajorStrides(data.shape)[axis], count = picks.size();
  auto reach = static_cast<double>(length);
  for (int64_t i = 0, end = result.size(); i < end; ++i) {
    // An uncertain index may be any whole number within its bounds.
    const Interval &pick = picks[i / inner % count];
    if (pick.lo < -reach || pick.hi >= reach)
      result[i].include(0);
    auto low = static_cast<int64_t>(std::clamp(pick.lo, -reach, reach));
    auto high =
        static_cast<int64_t>(std::clamp(pick.hi, -reach - 1, reach - 1));
    int64_t first = i / inner / count * length * inner + i % inner;
    for (int64_t index = low; index <= high; ++index)
      result[i].include(slices[first + (index + length) % length * inner]);
  }
  return result;
}

Tensor reference::evaluateDeref(migraphx::DerefOp op, const Tensor &addresses,
                                ArrayRef<Pool> pools) {
  Format format = Format::of(op);
  return mapElements(addresses, [&](const Interval *address) {
    if (address->isPoint() && address->lo >= 0 && address->lo < kMaxPageBytes)
      return Interval::point(0);
    for (const Pool &pool : pools)
      if (std::optional<size_t> element = pool.find(*address))
        return Interval::point(pool.values.get(*element));
    // A kernel that reads here faults, so no result may depend on the value.
    return format.isFloat ? Interval::nan()
                          : Interval{format.lowest, format.highest};
  });
}
