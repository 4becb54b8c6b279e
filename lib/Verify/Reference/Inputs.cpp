// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Verify/Reference/Inputs.h"

#include "Cache.h"
#include "Ops.h"
#include "Uses.h"

#include "pumice/Verify/Reference/Evaluate.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::reference;
using Kind = Use::Kind;

DataType reference::getArrayType(Type elementType) {
  if (elementType.isF16())
    return DataType::Float16;
  if (elementType.isFloat())
    return elementType.isF64() ? DataType::Float64 : DataType::Float32;
  bool isUnsigned = elementType.isUnsignedInteger();
  switch (elementType.getIntOrFloatBitWidth()) {
  case 64:
    return isUnsigned ? DataType::UInt64 : DataType::Int64;
  case 32:
    return isUnsigned ? DataType::UInt32 : DataType::Int32;
  case 16:
    return isUnsigned ? DataType::UInt16 : DataType::Int16;
  default:
    return isUnsigned ? DataType::UInt8 : DataType::Int8;
  }
}

/// One round of SplitMix64.
uint64_t reference::mix(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

static double pickWhole(double low, double high, double fraction) {
  return std::floor(low + (high - low + 1) * fraction);
}

/// One index in 16 is out of range, and 3 count from the end.
static double pickIndex(double length, double lowest, double fraction) {
  double sixteenth = std::floor(16 * fraction);
  double rest = 16 * fraction - sixteenth;
  if (sixteenth == 0) {
    double miss = pickWhole(lowest < 0 ? -2 : 0, 1, rest);
    return miss < 0 ? miss - length : miss + length;
  }
  return pickWhole(0, length - 1, rest) -
         (sixteenth <= 3 && lowest < 0 ? length : 0);
}

/// `fraction` is uniform in [0, 1).
static double pickInteger(const Use &use, const Format &format,
                          double fraction) {
  if (use.kind == Kind::Index)
    return std::clamp(pickIndex(use.size, format.lowest, fraction),
                      format.lowest, format.highest);
  double low = std::max(format.lowest, format.bits <= 8 ? -128.0 : -1000.0);
  double high = std::min(format.highest, 1000.0);
  if (use.kind == Kind::Range || use.kind == Kind::Whole) {
    low = std::clamp(std::ceil(use.low), format.lowest, format.highest);
    high = std::clamp(std::floor(use.high), low, format.highest);
  } else if (use.kind == Kind::Positive || use.kind == Kind::PowerOfTwo) {
    low = 1;
  }
  return pickWhole(low, high, fraction);
}

static double pickFloat(const Use &use, const Format &format, double fraction) {
  // A size that a chain of ops asks for can be out of the type's reach.
  double size = std::clamp(use.size, 16 * format.getTiniest(),
                           std::max(16 * format.getTiniest(), 64.0));
  switch (use.kind) {
  case Kind::Positive:
    return size * std::exp2(2 * fraction - 1);
  case Kind::Range:
    return use.low + (use.high - use.low) * fraction;
  case Kind::Whole:
    return pickWhole(use.low, use.high, fraction);
  case Kind::Index:
    return pickIndex(use.size, format.lowest, fraction);
  case Kind::PowerOfTwo:
    return std::exp2(std::round(std::log2(size)) + pickWhole(-1, 2, fraction));
  case Kind::Any:
  case Kind::Packed:
    break;
  }
  double reach = std::min(size * std::sqrt(3.0), format.highest);
  double value = reach * (2 * fraction - 1);
  // The rounding errors of a deep sum could hide a lost term. On a grid this
  // coarse there are none, in any order.
  constexpr int64_t kDeep = 512;
  if (use.depth <= kDeep)
    return value;
  int bits =
      std::max(1, (25 - std::ilogb(static_cast<double>(use.depth))) / 2 - 1);
  double step = std::ldexp(1.0, std::ilogb(reach) - bits);
  // A denormal, which a chip may flush, would make the sum uncertain again.
  if (format.bits == 16)
    step = std::max(step, format.getLeastNormal());
  return std::round(value / step) * step;
}

NpyArray reference::makeArray(migraphx::MIXRShapedType type, Use use,
                              uint64_t seed) {
  Format format = Format::get(type.getElementType());
  if (isa<Float8E8M0FNUType>(type.getElementType()))
    use.kind = Kind::PowerOfTwo;
  NpyArray array =
      NpyArray::zeros(getArrayType(type.getElementType()), type.getShape());
  Cursor cursor(type.getShape(), type.getStrides());
  for (size_t i = 0; i < array.size(); ++i, cursor.advance()) {
    double fraction =
        static_cast<double>(mix(seed + mix(cursor.getOffset())) >> 11) *
        0x1p-53;
    array.set(i,
              format.isFloat
                  ? std::clamp(format.nearest(pickFloat(use, format, fraction)),
                               format.lowest, format.highest)
                  : pickInteger(use, format, fraction));
  }
  return array;
}

std::vector<NpyArray> reference::makeInputs(func::FuncOp function,
                                            uint64_t seed) {
  llvm::DenseMap<Value, Use> uses = findUses(function);
  std::vector<NpyArray> arrays;
  for (BlockArgument argument : function.getArguments())
    arrays.push_back(makeArray(migraphx::getShapedType(argument),
                               uses.lookup(argument),
                               mix(mix(seed) + argument.getArgNumber())));
  if (llvm::errorToBool(checkEvaluable(function)))
    return arrays;
  tameChains(function, arrays);
  KvCaches(function, arrays).spoilArguments(arrays);
  return arrays;
}
