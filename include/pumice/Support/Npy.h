// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// NumPy's .npy files. Formats 1 to 3, either byte order and either axis order
// are read; an array in memory is always little-endian and in C order.
//
// Arrays of ml_dtypes are saved without their type's name. bfloat16 and
// float8_e5m2 can be told by their codes, and are read as float32. All its
// other types are saved as one untyped byte.

#ifndef PUMICE_SUPPORT_NPY_H
#define PUMICE_SUPPORT_NPY_H

#include "pumice/Support/DataType.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace pumice {

struct NpyArray {
  DataType type = DataType::Float32;
  std::vector<int64_t> shape;
  std::vector<uint8_t> bytes;
  /// The elements, held as uint8, are bits of a type that the file did not
  /// name.
  bool isUntyped = false;

  static NpyArray zeros(DataType type, llvm::ArrayRef<int64_t> shape);

  /// The number of elements.
  size_t size() const { return bytes.size() / getByteSize(type); }

  double get(size_t index) const {
    return loadElement(type, &bytes[index * getByteSize(type)]);
  }
  void set(size_t index, double value) {
    storeElement(type, value, &bytes[index * getByteSize(type)]);
  }
};

/// `type` if a .npy file can hold it, and float32 if not.
DataType getNpyType(DataType type);

/// The float32 values of `array`, whose elements hold the bits of `type`.
llvm::Expected<NpyArray> widenBits(const NpyArray &array, DataType type);

/// As NumPy prints it: "()", "(3,)", "(2, 3)".
std::string formatShape(llvm::ArrayRef<int64_t> shape);

llvm::Expected<NpyArray> parseNpy(llvm::StringRef contents);
llvm::Expected<NpyArray> readNpy(llvm::StringRef path);

/// Both need `array.type == getNpyType(array.type)`.
void printNpy(const NpyArray &array, llvm::raw_ostream &os);
llvm::Error writeNpy(const NpyArray &array, llvm::StringRef path);

} // namespace pumice

#endif // PUMICE_SUPPORT_NPY_H
