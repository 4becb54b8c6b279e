// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Verifiers and accessors of every op but the contractions.

#include "Verifiers.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::migraphx::detail;

//===----------------------------------------------------------------------===//
// Lengths and axes
//===----------------------------------------------------------------------===//

SmallVector<int64_t> migraphx::detail::getIntegers(ArrayAttr list) {
  return llvm::map_to_vector(list.getAsRange<IntegerAttr>(),
                             [](IntegerAttr entry) { return entry.getInt(); });
}

std::string migraphx::detail::formatLengths(ArrayRef<int64_t> lengths) {
  if (lengths.empty())
    return "[]";
  auto format = [](int64_t length) {
    return ShapedType::isDynamic(length) ? "?" : std::to_string(length);
  };
  return llvm::join(llvm::map_to_vector(lengths, format), "x");
}

bool migraphx::detail::hasDynamicLengths(Operation *op) {
  auto isDynamic = [](Value value) {
    return !ShapedType::isStaticShape(getShapedType(value).getShape());
  };
  return llvm::any_of(op->getOperands(), isDynamic) ||
         isDynamic(op->getResult(0));
}

bool migraphx::detail::lengthsAgree(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  return succeeded(verifyCompatibleShape(a, b));
}

LogicalResult
migraphx::detail::verifyResultLengths(Operation *op,
                                      ArrayRef<int64_t> expected) {
  ArrayRef<int64_t> actual = getShapedType(op->getResult(0)).getShape();
  if (lengthsAgree(actual, expected))
    return success();
  return op->emitOpError("result has lengths ")
         << formatLengths(actual) << ", but its operands and attributes give "
         << formatLengths(expected);
}

static int64_t normalizeAxis(int64_t axis, int64_t rank) {
  return axis < 0 ? axis + rank : axis;
}

static SmallVector<int64_t> normalizeAxes(ArrayAttr axes, int64_t rank) {
  return llvm::map_to_vector(getIntegers(axes), [&](int64_t axis) {
    return normalizeAxis(axis, rank);
  });
}

SmallVector<int64_t> migraphx::detail::getSortedAxes(ArrayAttr axes,
                                                     int64_t rank) {
  SmallVector<int64_t> sorted = normalizeAxes(axes, rank);
  llvm::sort(sorted);
  return sorted;
}

/// Checks that `axes` are distinct axes of the first operand.
static LogicalResult verifyAxes(Operation *op, StringRef name,
                                ArrayRef<int64_t> axes) {
  int64_t rank = getShapedType(op->getOperand(0)).getRank();
  llvm::SmallBitVector seen(rank);
  for (int64_t axis : axes) {
    if (axis < -rank || axis >= rank)
      return op->emitOpError() << "'" << name << "' names axis " << axis
                               << ", but the input has rank " << rank;
    if (seen.test(normalizeAxis(axis, rank)))
      return op->emitOpError()
             << "'" << name << "' names axis " << axis << " twice";
    seen.set(normalizeAxis(axis, rank));
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Traits and elementwise ops
//===----------------------------------------------------------------------===//

LogicalResult migraphx::detail::verifyTypes(Operation *op) {
  auto isValid = [&](Type type) {
    auto shaped = dyn_cast<MIXRShapedType>(type);
    return !shaped ||
           succeeded(shaped.check([&] { return op->emitOpError(); }));
  };
  return success(llvm::all_of(op->getOperandTypes(), isValid) &&
                 llvm::all_of(op->getResultTypes(), isValid));
}

Type migraphx::getSignedType(Type element) {
  if (!element.isSignlessInteger())
    return element;
  return IntegerType::get(element.getContext(), element.getIntOrFloatBitWidth(),
                          IntegerType::Signed);
}

static bool stretches(int64_t length, int64_t stretched) {
  return length == 1 || lengthsAgree(length, stretched);
}

LogicalResult migraphx::detail::verifyElementwise(Operation *op) {
  ArrayRef<int64_t> result = getShapedType(op->getResult(0)).getShape();
  for (OpOperand &operand : op->getOpOperands()) {
    ArrayRef<int64_t> lengths = getShapedType(operand.get()).getShape();
    bool isHigher = lengths.size() > result.size();
    if (isHigher ||
        !llvm::equal(lengths, result.take_back(lengths.size()), stretches))
      return op->emitOpError("operand ")
             << operand.getOperandNumber() << " has lengths "
             << formatLengths(lengths) << ", but the result has "
             << formatLengths(result)
             << (isHigher ? "; reshape it to no more axes than those"
                          : "; only a length of 1 repeats");
  }
  return success();
}

template <typename Op>
static LogicalResult verifyClassification(Op op) {
  Type result = op.getType().getElementType();
  if (result.isInteger(8) || result == op.getInput().getType().getElementType())
    return success();
  return op.emitOpError("gives 8-bit integers or its input's type, not ")
         << result;
}

LogicalResult IsNanOp::verify() { return verifyClassification(*this); }
LogicalResult IsInfOp::verify() { return verifyClassification(*this); }

static LogicalResult verifyQuantized(Operation *op, Type quantized,
                                     Value zeroPoint) {
  if (quantized.isInteger(64) ||
      (zeroPoint && getShapedType(zeroPoint).getElementType().isInteger(64)))
    return op->emitOpError("quantized integers have at most 32 bits, not 64");
  return success();
}

LogicalResult QuantizeLinearOp::verify() {
  return verifyQuantized(*this, getType().getElementType(), getZeroPoint());
}

LogicalResult DequantizeLinearOp::verify() {
  return verifyQuantized(*this, getInput().getType().getElementType(),
                         getZeroPoint());
}

//===----------------------------------------------------------------------===//
// Constants and views
//===----------------------------------------------------------------------===//

LogicalResult LiteralOp::verify() {
  auto elements = dyn_cast<DenseIntOrFPElementsAttr>(getValue());
  if (!elements)
    return emitOpError("value must be written as dense<...> numbers");
  MIXRShapedType type = getType();
  if (getSignedType(elements.getElementType()) !=
      getSignedType(type.getElementType()))
    return emitOpError("value has elements of type ")
           << elements.getElementType() << ", but the result has "
           << type.getElementType();
  if (elements.empty())
    return emitOpError("value has no elements");
  if (elements.isSplat())
    return success();
  // MIGraphX passes a literal's bytes as they lie in memory, so with other
  // strides the value would not be in logical order.
  if (type.isStatic() && !type.isStandard())
    return emitOpError("that is not a splat must have row-major strides");
  return verifyResultLengths(*this, elements.getType().getShape());
}

LogicalResult IotaOp::verify() {
  if (getAxis() >= getType().getShape().size())
    return emitOpError("'axis' must be from 0 to below the result's rank, ")
           << getType().getRank();
  return success();
}

LogicalResult ReshapeOp::verify() {
  MIXRShapedType input = getInput().getType();
  if (!hasDynamicLengths(*this) &&
      input.getNumElements() != getType().getNumElements())
    return emitOpError("turns ") << input.getNumElements() << " elements into "
                                 << getType().getNumElements();
  return success();
}

SmallVector<int64_t> TransposeOp::getInputAxes() {
  return normalizeAxes(getPermutation(), getInput().getType().getRank());
}

LogicalResult TransposeOp::verify() {
  ArrayRef<int64_t> input = getInput().getType().getShape();
  if (getPermutation().size() != input.size())
    return emitOpError("'permutation' has ")
           << getPermutation().size() << " entries, but the input has rank "
           << input.size();
  if (failed(verifyAxes(*this, "permutation", getIntegers(getPermutation()))))
    return failure();
  return verifyResultLengths(
      *this, llvm::map_to_vector(getInputAxes(),
                                 [&](int64_t axis) { return input[axis]; }));
}

static int64_t normalizeBound(int64_t bound, int64_t length) {
  return std::clamp<int64_t>(bound < 0 ? bound + length : bound, 0, length);
}

SmallVector<int64_t> SliceOp::getOffsets() {
  MIXRShapedType input = getInput().getType();
  SmallVector<int64_t> offsets(input.getRank(), 0);
  for (auto [axis, start] : llvm::zip_equal(
           normalizeAxes(getAxes(), input.getRank()), getIntegers(getStarts())))
    offsets[axis] = normalizeBound(start, input.getDimSize(axis));
  return offsets;
}

LogicalResult SliceOp::verify() {
  if (getStarts().size() != getAxes().size() ||
      getEnds().size() != getAxes().size())
    return emitOpError("needs one start and one end for each of its ")
           << getAxes().size() << " axes";
  if (failed(verifyAxes(*this, "axes", getIntegers(getAxes()))))
    return failure();
  MIXRShapedType input = getInput().getType();
  SmallVector<int64_t> lengths(input.getShape());
  for (auto [axis, start, end] :
       llvm::zip_equal(normalizeAxes(getAxes(), input.getRank()),
                       getIntegers(getStarts()), getIntegers(getEnds()))) {
    int64_t whole = lengths[axis];
    if (ShapedType::isDynamic(whole))
      continue;
    lengths[axis] = normalizeBound(end, whole) - normalizeBound(start, whole);
    if (lengths[axis] < 1)
      return emitOpError("range [")
             << start << ", " << end << ") of axis " << axis
             << ", whose length is " << whole << ", is empty";
  }
  return verifyResultLengths(*this, lengths);
}

/// Checks that the input can line up with the result from axis `first` on.
static LogicalResult verifyAlignment(Operation *op, int64_t first) {
  MIXRShapedType input = getShapedType(op->getOperand(0));
  MIXRShapedType result = getShapedType(op->getResult(0));
  if (first < 0 || first > result.getRank() - input.getRank())
    return op->emitOpError("input of rank ")
           << input.getRank() << " does not fit in a result of rank "
           << result.getRank() << " from axis " << std::max<int64_t>(first, 0);
  for (auto [axis, length] : llvm::enumerate(input.getShape())) {
    int64_t stretched = result.getDimSize(first + axis);
    if (!stretches(length, stretched))
      return op->emitOpError("cannot stretch input axis ")
             << axis << " from " << length << " to " << stretched
             << "; only a length of 1 repeats";
  }
  return success();
}

static SmallVector<int64_t> alignAt(Operation *op, int64_t first) {
  SmallVector<int64_t> lengths(getShapedType(op->getResult(0)).getRank(), 1);
  llvm::copy(getShapedType(op->getOperand(0)).getShape(),
             lengths.begin() + first);
  return lengths;
}

static int64_t getFirstAxis(BroadcastOp op) {
  return normalizeAxis(op.getAxisAttr().getInt(), op.getType().getRank());
}

SmallVector<int64_t> BroadcastOp::getAlignedLengths() {
  return alignAt(*this, getFirstAxis(*this));
}

LogicalResult BroadcastOp::verify() {
  return verifyAlignment(*this, getFirstAxis(*this));
}

static int64_t getNumNewAxes(MultiBroadcastOp op) {
  return op.getType().getRank() - op.getInput().getType().getRank();
}

/// With 1 along each axis of stride 0.
static SmallVector<int64_t> getVaryingLengths(MIXRShapedType type) {
  SmallVector<int64_t> lengths(type.getShape());
  for (auto [length, stride] : llvm::zip(lengths, type.getStrides()))
    if (stride == 0)
      length = 1;
  return lengths;
}

/// With a `?`, elements cannot be counted. So each axis of the input that is
/// not 1 must have one of `varying` to itself.
static std::optional<SmallVector<int64_t>>
alignAxisByAxis(ArrayRef<int64_t> input, SmallVector<int64_t> varying) {
  auto isOne = [](int64_t length) { return length == 1; };
  for (int64_t &length : varying) {
    input = input.drop_while(isOne);
    if (length == 1)
      continue;
    if (input.empty() || !lengthsAgree(input.front(), length))
      return std::nullopt;
    length = input.consume_front();
  }
  return all_of(input, isOne) ? std::optional(varying) : std::nullopt;
}

static std::optional<SmallVector<int64_t>> alignByStrides(MultiBroadcastOp op) {
  if (getNumNewAxes(op) <= 0)
    return std::nullopt;
  SmallVector<int64_t> lengths = getVaryingLengths(op.getType());
  ArrayRef<int64_t> input = op.getInput().getType().getShape();
  if (!ShapedType::isStaticShape(input) || !ShapedType::isStaticShape(lengths))
    return alignAxisByAxis(input, lengths);
  if (ShapedType::getNumElements(lengths) !=
      op.getInput().getType().getNumElements())
    return std::nullopt;
  return lengths;
}

SmallVector<int64_t> MultiBroadcastOp::getAlignedLengths() {
  if (std::optional<SmallVector<int64_t>> lengths = alignByStrides(*this))
    return *lengths;
  return alignAt(*this, getNumNewAxes(*this));
}

LogicalResult MultiBroadcastOp::verify() {
  if (alignByStrides(*this))
    return success();
  if (failed(verifyAlignment(*this, getNumNewAxes(*this))))
    return failure();
  if (getNumNewAxes(*this) == 0)
    return success();
  SmallVector<int64_t> from = getVaryingLengths(getInput().getType());
  SmallVector<int64_t> to = getVaryingLengths(getType());
  ArrayRef<int64_t> last = ArrayRef(to).take_back(from.size());
  auto isLost = [](auto pair) {
    return std::get<0>(pair) != 1 && std::get<1>(pair) == 1;
  };
  if (hasDynamicLengths(*this)
          ? any_of(zip(from, last), isLost) && count(to, 1) != std::ssize(to)
          : ShapedType::getNumElements(from) ==
                    ShapedType::getNumElements(to) &&
                last != ArrayRef(from))
    return emitOpError("has zero strides that place the input's axes otherwise "
                       "than NumPy's rule; reshape the input to the result's "
                       "rank first");
  return success();
}

int64_t UnpackOp::getUnpackedAxis() {
  return normalizeAxis(getAxisAttr().getInt(), getInput().getType().getRank());
}

bool UnpackOp::hasUnsignedHalves() {
  return getIsUnsigned().value_or(
      getInput().getType().getElementType().isUnsignedInteger());
}

LogicalResult UnpackOp::verify() {
  if (failed(verifyAxes(*this, "axis", getAxisAttr().getInt())))
    return failure();
  if (Type bytes = getInput().getType().getElementType();
      !bytes.isSignlessInteger() &&
      bytes.isUnsignedInteger() != hasUnsignedHalves())
    return emitOpError("has an 'isUnsigned' that contradicts its input's ")
           << bytes << "; drop the attribute";
  if (getType().getElementType().isUnsignedInteger() && !hasUnsignedHalves())
    return emitOpError("gives signed values, which 'ui8' cannot hold; make the "
                       "input 'ui8' or the result 'si8'");
  SmallVector<int64_t> lengths(getInput().getType().getShape());
  if (ShapedType::isStatic(lengths[getUnpackedAxis()]))
    lengths[getUnpackedAxis()] *= 2;
  return verifyResultLengths(*this, lengths);
}

int64_t ConcatOp::getJoinedAxis() {
  return normalizeAxis(getAxisAttr().getInt(), getType().getRank());
}

LogicalResult ConcatOp::verify() {
  if (getInputs().empty())
    return emitOpError("needs at least one input");
  if (failed(verifyAxes(*this, "axis", getAxisAttr().getInt())))
    return failure();
  SmallVector<int64_t> lengths(getShapedType(getInputs()[0]).getShape());
  int64_t axis = normalizeAxis(getAxisAttr().getInt(), lengths.size());
  uint64_t sum = 0;
  for (auto [index, input] : llvm::enumerate(getInputs())) {
    MIXRShapedType type = getShapedType(input);
    if (getSignedType(type.getElementType()) !=
        getSignedType(getType().getElementType()))
      return emitOpError("input ")
             << index << " has elements of type " << type.getElementType()
             << ", but the result has " << getType().getElementType();
    lengths[axis] = ShapedType::kDynamic;
    if (!lengthsAgree(type.getShape(), lengths))
      return emitOpError("input ")
             << index << " has lengths " << formatLengths(type.getShape())
             << ", but the first makes them " << formatLengths(lengths);
    sum = llvm::SaturatingAdd<uint64_t>(sum, type.getDimSize(axis));
  }
  if (!hasDynamicLengths(*this))
    lengths[axis] = static_cast<int64_t>(std::min<uint64_t>(sum, INT64_MAX));
  return verifyResultLengths(*this, lengths);
}

int64_t GatherOp::getGatheredAxis() {
  return normalizeAxis(getAxisAttr().getInt(), getData().getType().getRank());
}

LogicalResult GatherOp::verify() {
  if (failed(verifyAxes(*this, "axis", getAxisAttr().getInt())))
    return failure();
  if (getIndices().getType().getElementBitWidth() < 8)
    return emitOpError("needs indices of at least 8 bits");
  SmallVector<int64_t> lengths(getData().getType().getShape());
  ArrayRef<int64_t> indices = getIndices().getType().getShape();
  auto *place = lengths.erase(lengths.begin() + getGatheredAxis());
  // MIGraphX gives a scalar one axis, and a gather by it none.
  if (indices != ArrayRef<int64_t>(1) ||
      getType().getShape().size() != lengths.size())
    lengths.insert(place, indices.begin(), indices.end());
  return verifyResultLengths(*this, lengths);
}

LogicalResult DerefOp::verify() {
  if (getType().getElementBitWidth() < 8)
    return emitOpError("cannot address less than a byte");
  return verifyResultLengths(*this, getAddresses().getType().getShape());
}

LogicalResult AsLogicalShapeOp::verify() {
  ArrayRef<int64_t> lengths = getInput().getType().getShape();
  if (lengthsAgree(lengths, getType().getShape()))
    return success();
  return emitOpError("must keep the lengths ") << formatLengths(lengths);
}

LogicalResult AsUnderlyingShapeOp::verify() {
  return verifyResultLengths(*this, getInput().getType().getShape());
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

template <typename Op>
static LogicalResult verifyReduction(Op op) {
  if (op.getAxes().empty())
    return op.emitOpError("needs at least one axis");
  if (failed(verifyAxes(op, "axes", getIntegers(op.getAxes()))))
    return failure();
  SmallVector<int64_t> lengths(op.getInput().getType().getShape());
  for (int64_t axis : normalizeAxes(op.getAxes(), lengths.size()))
    lengths[axis] = 1;
  return verifyResultLengths(op, lengths);
}

LogicalResult ReduceSumOp::verify() { return verifyReduction(*this); }
LogicalResult ReduceMaxOp::verify() { return verifyReduction(*this); }
LogicalResult ReduceMeanOp::verify() { return verifyReduction(*this); }

int64_t SoftmaxOp::getReducedAxis() {
  return normalizeAxis(getAxisAttr().getInt(), getType().getRank());
}

LogicalResult SoftmaxOp::verify() {
  if (failed(verifyAxes(*this, "axis", getAxisAttr().getInt())))
    return failure();
  return verifyResultLengths(*this, getInput().getType().getShape());
}
