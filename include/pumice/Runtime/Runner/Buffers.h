// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Moves values between arrays in logical shape and the strided memory that a
// kernel sees. Whatever a kernel should not read, or has yet to write, holds
// poison: NaN, where the type has one.

#ifndef PUMICE_RUNTIME_RUNNER_BUFFERS_H
#define PUMICE_RUNTIME_RUNNER_BUFFERS_H

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Support/Npy.h"

namespace pumice {

/// `array` as values of `type`, in the array type that they travel in. Floats
/// are rounded, and a 0-d array serves a type with one element in memory. It is
/// an error if the shapes differ otherwise, if a value does not fit, if
/// integers might be a float's bits, or if two elements share a place and
/// differ.
llvm::Expected<NpyArray> convertArray(migraphx::MIXRShapedType type,
                                      const NpyArray &array);

// Each `memory` has the size of the type's span.

void poisonBuffer(migraphx::MIXRShapedType type,
                  llvm::MutableArrayRef<uint8_t> memory);

/// Stores an array that convertArray would leave as it is, and keeps the gaps.
void packArray(migraphx::MIXRShapedType type, const NpyArray &array,
               llvm::MutableArrayRef<uint8_t> memory);

NpyArray unpackArray(migraphx::MIXRShapedType type,
                     llvm::ArrayRef<uint8_t> memory);

/// The offset, in elements, of the first gap that no longer holds poison.
std::optional<int64_t> findDamagedGap(migraphx::MIXRShapedType type,
                                      llvm::ArrayRef<uint8_t> memory);

/// The indices of the element that is number `position` in row-major order,
/// such as "[1, 0, 7]".
std::string formatIndex(llvm::ArrayRef<int64_t> shape, int64_t position);

} // namespace pumice

#endif // PUMICE_RUNTIME_RUNNER_BUFFERS_H
