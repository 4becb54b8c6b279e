// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The ops that only produce or rearrange bits: literals and unpacking.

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
