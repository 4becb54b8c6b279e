// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Conversions of 8-bit and 4-bit floats in plain integer arithmetic, for the
// types that a target has no instruction for.

#ifndef PUMICE_LIB_CONVERSION_TILETOTHREAD_SMALLFLOATS_H
#define PUMICE_LIB_CONVERSION_TILETOTHREAD_SMALLFLOATS_H

#include "pumice/Dialect/Thread/IR/ThreadBuilder.h"

namespace pumice::thread {

/// `code` is an i32 with the float's bits, and zeros above them.
Value widenSmallFloat(ThreadBuilder &b, Value code, FloatType type);

/// Rounds an f32 to nearest even, and gives the bits as an i32. What is too
/// large becomes an infinity, or NaN in a type that has none.
Value narrowToFloat8(ThreadBuilder &b, Value value, FloatType type);

} // namespace pumice::thread

#endif // PUMICE_LIB_CONVERSION_TILETOTHREAD_SMALLFLOATS_H
