// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The element types of arrays on the host, under the names that NumPy and
// ml_dtypes give them.

#ifndef PUMICE_SUPPORT_DATATYPE_H
#define PUMICE_SUPPORT_DATATYPE_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>

namespace pumice {

enum class DataType : uint8_t {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float16,
  Float32,
  Float64,
  // The rest have no .npy encoding, and travel in files as float32.
  BFloat16,
  Float8E4M3FN,
  Float8E4M3FNUZ,
  Float8E5M2,
  Float8E5M2FNUZ,
  Float8E8M0FNU,
};

/// Such as "float16", "bfloat16", "int8" or "float8_e4m3fnuz".
llvm::StringRef getName(DataType type);
std::optional<DataType> parseDataType(llvm::StringRef name);

unsigned getByteSize(DataType type);
bool isFloat(DataType type);

/// The value of the little-endian element at `bytes`.
double loadElement(DataType type, const uint8_t *bytes);

/// Stores `value` at `bytes`. Floats round to nearest even, and integers
/// truncate and saturate.
void storeElement(DataType type, double value, uint8_t *bytes);

} // namespace pumice

#endif // PUMICE_SUPPORT_DATATYPE_H
