// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace pumice::migraphx;

static bool isElementType(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return llvm::is_contained({4u, 8u, 16u, 32u, 64u}, integer.getWidth());
  return isa<Float64Type, Float32Type, Float16Type, BFloat16Type,
             Float8E4M3FNType, Float8E4M3FNUZType, Float8E5M2Type,
             Float8E5M2FNUZType, Float8E8M0FNUType, Float4E2M1FNType>(type);
}

LogicalResult
MIXRShapedType::check(function_ref<InFlightDiagnostic()> emitError) const {
  if (getStrides().size() != getShape().size())
    return emitError() << "type has " << getRank() << " lengths but "
                       << getStrides().size()
                       << " strides; give one stride for each length";
  if (!isElementType(getElementType()))
    return emitError() << getElementType()
                       << " is not an element type of MIGraphX; use f64, f32, "
                          "f16, bf16, an 8-bit or 4-bit float, or an integer "
                          "of 4, 8, 16, 32 or 64 bits";

  uint64_t count = 1, span = 1;
  for (auto [length, stride] : llvm::zip_equal(getShape(), getStrides())) {
    if (ShapedType::isStatic(length) && length < 1)
      return emitError() << "type has length " << length
                         << "; every length must be at least 1";
    if (ShapedType::isStatic(stride) && stride < 0)
      return emitError() << "type has stride " << stride
                         << "; strides cannot be negative";
    if (ShapedType::isDynamic(length))
      continue;
    count = llvm::SaturatingMultiply<uint64_t>(count, length);
    if (ShapedType::isStatic(stride))
      span = llvm::SaturatingMultiplyAdd<uint64_t>(length - 1, stride, span);
  }
  if (std::max(count, span) > uint64_t(kMaxElements))
    return emitError() << "type " << (count < span ? "spans" : "holds")
                       << " more than 2^56 elements";
  return success();
}

Type MIXRShapedType::parse(AsmParser &parser) {
  SMLoc start = parser.getCurrentLocation();
  SmallVector<int64_t> shape, strides;
  Type element;
  if (parser.parseLess() || parser.parseDimensionList(shape) ||
      parser.parseType(element))
    return {};
  if (succeeded(parser.parseOptionalComma())) {
    if (succeeded(parser.parseOptionalMinus())) {
      parser.emitError(start, "strides cannot be negative");
      return {};
    }
    if (parser.parseDimensionList(strides, /*allowDynamic=*/true,
                                  /*withTrailingX=*/false))
      return {};
  }
  if (parser.parseGreater())
    return {};
  MIXRShapedType type = get(shape, strides, element);
  if (failed(type.check([&] { return parser.emitError(start); })))
    return {};
  return type;
}

void MIXRShapedType::print(AsmPrinter &printer) const {
  printer << '<';
  printer.printDimensionList(getShape());
  printer << (getShape().empty() ? "" : "x") << getElementType();
  if (!getStrides().empty()) {
    printer << ", ";
    printer.printDimensionList(getStrides());
  }
  printer << '>';
}

bool MIXRShapedType::isStatic() const {
  return ShapedType::isStaticShape(getShape()) &&
         ShapedType::isStaticShape(getStrides());
}

RankedTensorType MIXRShapedType::asTensor() const {
  return RankedTensorType::get(getShape(), getElementType());
}

int64_t MIXRShapedType::getNumElements() const {
  return ShapedType::getNumElements(getShape());
}

int64_t MIXRShapedType::getSpan() const {
  if (llvm::is_contained(getShape(), 0))
    return 0;
  int64_t span = 1;
  for (auto [length, stride] : llvm::zip_equal(getShape(), getStrides()))
    span += (length - 1) * stride;
  return span;
}

int64_t MIXRShapedType::getSpanInBytes() const {
  return llvm::divideCeilSigned(getSpan() * getElementBitWidth(), 8);
}

/// Whether `axes`, as (stride, length) from the innermost, tile memory.
static bool areDense(ArrayRef<std::pair<int64_t, int64_t>> axes) {
  int64_t expected = 1;
  for (auto [stride, length] : axes) {
    if (length != 1 && stride != expected)
      return false;
    expected *= length;
  }
  return true;
}

static SmallVector<std::pair<int64_t, int64_t>>
getAxesFromLast(MIXRShapedType type) {
  SmallVector<std::pair<int64_t, int64_t>> axes;
  for (int64_t axis = type.getRank() - 1; axis >= 0; --axis)
    axes.emplace_back(type.getStrides()[axis], type.getDimSize(axis));
  return axes;
}

bool MIXRShapedType::isStandard() const {
  return areDense(getAxesFromLast(*this));
}

bool MIXRShapedType::isPacked() const {
  auto axes = getAxesFromLast(*this);
  llvm::sort(axes);
  return areDense(axes);
}
