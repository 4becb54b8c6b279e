// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/Runner/Buffers.h"

#include "pumice/Support/Cursor.h"
#include "pumice/Support/Error.h"
#include "pumice/Verify/Reference/Format.h"
#include "pumice/Verify/Reference/Inputs.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstring>
#include <unordered_map>

using namespace mlir;
using namespace pumice;
using migraphx::MIXRShapedType;

static uint64_t loadBits(ArrayRef<uint8_t> memory, int64_t offset,
                         unsigned width) {
  if (width == 4)
    return memory[offset / 2] >> offset % 2 * 4 & 15;
  uint64_t bits = 0;
  std::memcpy(&bits, &memory[offset * (width / 8)], width / 8);
  return bits;
}

static void storeBits(MutableArrayRef<uint8_t> memory, int64_t offset,
                      unsigned width, uint64_t bits) {
  if (width != 4) {
    std::memcpy(&memory[offset * (width / 8)], &bits, width / 8);
    return;
  }
  int64_t shift = offset % 2 * 4;
  uint8_t &byte = memory[offset / 2];
  byte = static_cast<uint8_t>((byte & ~(15 << shift)) | (bits & 15) << shift);
}

/// The semantics of a float that travels as float32, or else null.
static const llvm::fltSemantics *getWidenedSemantics(Type element) {
  if (!element.isFloat() || isa<Float16Type, Float32Type, Float64Type>(element))
    return nullptr;
  return &cast<FloatType>(element).getFloatSemantics();
}

static uint8_t getPoisonByte(Type element) {
  if (isa<Float8E4M3FNUZType, Float8E5M2FNUZType>(element))
    return 0x80;
  return element.isFloat() ? 0xff : 0xa5;
}

std::string pumice::formatIndex(ArrayRef<int64_t> shape, int64_t position) {
  Cursor cursor(shape, shape, position);
  return llvm::formatv("[{0}]", llvm::iterator_range(cursor.getIndex()));
}

static llvm::Error checkSharedPlaces(MIXRShapedType type,
                                     const NpyArray &array) {
  if (type.isPacked())
    return llvm::Error::success();
  unsigned width = 8 * getByteSize(array.type);
  std::unordered_map<int64_t, int64_t> owners;
  Cursor cursor(type.getShape(), type.getStrides());
  for (int64_t i = 0; i < std::ssize(array); ++i, cursor.advance()) {
    int64_t owner = owners.try_emplace(cursor.getOffset(), i).first->second;
    if (loadBits(array.bytes, owner, width) != loadBits(array.bytes, i, width))
      return invalid(llvm::formatv(
          "elements {0} and {1} differ, but the argument's strides give them "
          "one place in memory; make them equal",
          formatIndex(array.shape, owner), formatIndex(array.shape, i)));
  }
  return llvm::Error::success();
}

/// The values of an array that ml_dtypes saved without naming its type, which
/// is taken to be `element`.
static llvm::Expected<NpyArray> readUntyped(Type element,
                                            const NpyArray &array) {
  unsigned width = element.getIntOrFloatBitWidth();
  if (width > (element.isFloat() ? 8 : 4))
    return invalid(llvm::formatv(
        "the array holds untyped bytes, as ml_dtypes saves its 4-bit and 8-bit "
        "types, but the argument is {0}; save it after astype('float32')",
        element));
  std::vector<double> values;
  for (uint64_t bits = 0; bits < 1U << width; ++bits)
    if (const llvm::fltSemantics *semantics = getWidenedSemantics(element))
      values.push_back(
          APFloat(*semantics, APInt(width, bits)).convertToDouble());
    else
      values.push_back(llvm::APIntOps::RoundSignedAPIntToDouble(
          element.isUnsignedInteger() ? APInt(8, bits) : APInt(width, bits)));
  NpyArray result = NpyArray::zeros(DataType::Float32, array.shape);
  for (auto [i, bits] : llvm::enumerate(array.bytes)) {
    if (bits >= values.size())
      return invalid(llvm::formatv(
          "element {0} has more than the {1} bits of {2}; save one element in "
          "each byte, as ml_dtypes does",
          formatIndex(array.shape, static_cast<int64_t>(i)), width, element));
    result.set(i, values[bits]);
  }
  return result;
}

/// People carry a float that NumPy lacks in integers of its size.
static llvm::Error checkNoBitPatterns(Type element, DataType given) {
  if (!getWidenedSemantics(element) || isFloat(given) ||
      given == DataType::Bool ||
      getByteSize(given) !=
          llvm::divideCeil(element.getIntOrFloatBitWidth(), 8))
    return llvm::Error::success();
  return invalid(llvm::formatv(
      "the argument is {0}, so an array of {1} could hold either its bit "
      "patterns or numbers; save the values as float32, or as the type of "
      "ml_dtypes",
      element, getName(given)));
}

llvm::Expected<NpyArray> pumice::convertArray(MIXRShapedType type,
                                              const NpyArray &array) {
  if (array.isUntyped) {
    llvm::Expected<NpyArray> values = readUntyped(type.getElementType(), array);
    return values ? convertArray(type, *values) : std::move(values);
  }
  if (array.shape.empty() && type.getRank() > 0 && type.getSpan() == 1) {
    NpyArray repeated{array.type, type.getShape().vec(), {}};
    for (int64_t left = type.getNumElements(); left > 0; --left)
      llvm::append_range(repeated.bytes, array.bytes);
    return convertArray(type, repeated);
  }
  if (ArrayRef(array.shape) != type.getShape())
    return invalid("the array has shape " + formatShape(array.shape) +
                   ", but the argument's logical shape is " +
                   formatShape(type.getShape()));
  if (llvm::Error error = checkNoBitPatterns(type.getElementType(), array.type))
    return error;
  Type element = type.getElementType();
  auto format = reference::Format::get(element);
  DataType arrayType = reference::getArrayType(element);
  NpyArray result = array;
  // Copying the bytes keeps 64-bit integers, which a double would round.
  if (array.type != arrayType || format.bits != 8 * getByteSize(arrayType)) {
    result = NpyArray::zeros(arrayType, array.shape);
    for (int64_t i = 0; i < std::ssize(array); ++i) {
      double given = array.get(i);
      double value = format.isFloat ? format.nearest(given) : std::trunc(given);
      bool fits = std::isnan(given) ? format.hasNaN
                  : std::isinf(given)
                      ? format.hasInfinity
                      : format.lowest <= value && value <= format.highest &&
                            (format.isFloat || value == given);
      if (!fits || (isa<Float8E8M0FNUType>(element) && value <= 0))
        return invalid(llvm::formatv(
            "element {0} is {1}, which {2} cannot hold",
            formatIndex(array.shape, i), llvm::format("%.9g", given), element));
      result.set(i, value);
    }
  }
  if (llvm::Error error = checkSharedPlaces(type, result))
    return error;
  return result;
}

void pumice::poisonBuffer(MIXRShapedType type,
                          MutableArrayRef<uint8_t> memory) {
  llvm::fill(memory, getPoisonByte(type.getElementType()));
}

void pumice::packArray(MIXRShapedType type, const NpyArray &array,
                       MutableArrayRef<uint8_t> memory) {
  const llvm::fltSemantics *widened =
      getWidenedSemantics(type.getElementType());
  unsigned width = type.getElementBitWidth();
  unsigned arrayWidth = 8 * getByteSize(array.type);
  Cursor cursor(type.getShape(), type.getStrides());
  for (int64_t i = 0; i < std::ssize(array); ++i, cursor.advance()) {
    uint64_t bits = loadBits(array.bytes, i, arrayWidth);
    if (widened) {
      APFloat value(array.get(i));
      bool isInexact = false;
      value.convert(*widened, APFloat::rmNearestTiesToEven, &isInexact);
      bits = value.bitcastToAPInt().getZExtValue();
    }
    storeBits(memory, cursor.getOffset(), width, bits);
  }
}

NpyArray pumice::unpackArray(MIXRShapedType type, ArrayRef<uint8_t> memory) {
  Type element = type.getElementType();
  const llvm::fltSemantics *widened = getWidenedSemantics(element);
  unsigned width = type.getElementBitWidth();
  NpyArray array =
      NpyArray::zeros(reference::getArrayType(element), type.getShape());
  unsigned arrayWidth = 8 * getByteSize(array.type);
  Cursor cursor(type.getShape(), type.getStrides());
  for (int64_t i = 0; i < std::ssize(array); ++i, cursor.advance()) {
    uint64_t bits = loadBits(memory, cursor.getOffset(), width);
    if (widened)
      array.set(i, APFloat(*widened, APInt(width, bits)).convertToDouble());
    else
      storeBits(array.bytes, i, arrayWidth,
                element.isUnsignedInteger() ? bits
                                            : llvm::SignExtend64(bits, width));
  }
  return array;
}

std::optional<int64_t> pumice::findDamagedGap(MIXRShapedType type,
                                              ArrayRef<uint8_t> memory) {
  unsigned width = type.getElementBitWidth();
  // An odd count of 4-bit elements leaves a gap in the last byte.
  std::vector<bool> isElement(memory.size() * 8 / width);
  Cursor cursor(type.getShape(), type.getStrides());
  for (int64_t left = type.getNumElements(); left > 0; --left, cursor.advance())
    isElement[cursor.getOffset()] = true;
  SmallVector<uint8_t> poison(8, getPoisonByte(type.getElementType()));
  for (int64_t offset = 0; offset < std::ssize(isElement); ++offset)
    if (!isElement[offset] &&
        loadBits(memory, offset, width) !=
            loadBits(poison, width == 4 ? offset % 2 : 0, width))
      return offset;
  return std::nullopt;
}
