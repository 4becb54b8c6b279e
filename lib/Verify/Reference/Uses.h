// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a function does with its values, as far as choosing inputs goes.

#ifndef PUMICE_LIB_VERIFY_REFERENCE_USES_H
#define PUMICE_LIB_VERIFY_REFERENCE_USES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Support/Npy.h"

namespace pumice::reference {

/// The values that suit one use.
struct Use {
  /// Where uses conflict, the later kind wins.
  enum class Kind : uint8_t {
    /// Either sign, with `size` as the root mean square.
    Any,
    /// Within a factor of two of `size`.
    Positive,
    /// In [low, high].
    Range,
    /// Whole numbers in [low, high].
    Whole,
    /// Into an axis of `size` elements, from either end and now and then past
    /// it.
    Index,
    /// Powers of two near `size`.
    PowerOfTwo,
    /// Any bits.
    Packed,
  };

  Kind kind = Kind::Any;
  double size = 1, low = 0, high = 0;
  /// The depth of the contraction that the value is an operand of.
  int64_t depth = 0;
  /// The value becomes a softmax's scores.
  bool isScore = false;
};

/// The use of each value that has one.
llvm::DenseMap<mlir::Value, Use> findUses(mlir::func::FuncOp function);

/// Scrambles the bits of `x`.
uint64_t mix(uint64_t x);

/// Seeded values that suit `use`.
NpyArray makeArray(migraphx::MIXRShapedType type, Use use, uint64_t seed);

/// Rewrites the weights of a long chain of dots, so that errors grow slowly.
void tameChains(mlir::func::FuncOp function,
                llvm::MutableArrayRef<NpyArray> arguments);

} // namespace pumice::reference

#endif // PUMICE_LIB_VERIFY_REFERENCE_USES_H
