// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Support/DataType.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"

#include <bit>
#include <cstring>

using namespace llvm;
using namespace pumice;

static_assert(std::endian::native == std::endian::little,
              "device memory is handled as host integers");

namespace {
struct TypeInfo {
  StringLiteral name;
  unsigned bytes;
  bool isSigned = false;
  const fltSemantics &(*semantics)() = nullptr;
};
} // namespace

/// In the order of DataType.
static constexpr TypeInfo kTypes[] = {
    {"bool", 1},
    {"int8", 1, true},
    {"int16", 2, true},
    {"int32", 4, true},
    {"int64", 8, true},
    {"uint8", 1},
    {"uint16", 2},
    {"uint32", 4},
    {"uint64", 8},
    {"float16", 2, true, APFloat::IEEEhalf},
    {"float32", 4, true, APFloat::IEEEsingle},
    {"float64", 8, true, APFloat::IEEEdouble},
    {"bfloat16", 2, true, APFloat::BFloat},
    {"float8_e4m3fn", 1, true, APFloat::Float8E4M3FN},
    {"float8_e4m3fnuz", 1, true, APFloat::Float8E4M3FNUZ},
    {"float8_e5m2", 1, true, APFloat::Float8E5M2},
    {"float8_e5m2fnuz", 1, true, APFloat::Float8E5M2FNUZ},
    {"float8_e8m0fnu", 1, false, APFloat::Float8E8M0FNU},
};

static const TypeInfo &getInfo(DataType type) {
  return kTypes[static_cast<unsigned>(type)];
}

StringRef pumice::getName(DataType type) { return getInfo(type).name; }

std::optional<DataType> pumice::parseDataType(StringRef name) {
  for (unsigned index = 0; index < std::size(kTypes); ++index)
    if (kTypes[index].name == name)
      return static_cast<DataType>(index);
  return std::nullopt;
}

unsigned pumice::getByteSize(DataType type) { return getInfo(type).bytes; }

bool pumice::isFloat(DataType type) { return getInfo(type).semantics; }

double pumice::loadElement(DataType type, const uint8_t *bytes) {
  const TypeInfo &info = getInfo(type);
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, info.bytes);
  if (type == DataType::Float32)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (info.semantics)
    return APFloat(info.semantics(), APInt(8 * info.bytes, bits))
        .convertToDouble();
  return info.isSigned ? static_cast<double>(SignExtend64(bits, 8 * info.bytes))
                       : static_cast<double>(bits);
}

void pumice::storeElement(DataType type, double value, uint8_t *bytes) {
  const TypeInfo &info = getInfo(type);
  uint64_t bits = 0;
  bool ignored = false;
  if (type == DataType::Bool) {
    bits = value != 0;
  } else if (info.semantics) {
    APFloat number(info.isSigned ? value : std::abs(value));
    number.convert(info.semantics(), APFloat::rmNearestTiesToEven, &ignored);
    bits = number.bitcastToAPInt().getZExtValue();
  } else {
    APSInt integer(8 * info.bytes, !info.isSigned);
    APFloat(value).convertToInteger(integer, APFloat::rmTowardZero, &ignored);
    bits = integer.getZExtValue();
  }
  std::memcpy(bytes, &bits, info.bytes);
}
