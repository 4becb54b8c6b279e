// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Dots and convolutions as sums of products of elements.

#ifndef PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_CONTRACTIONS_H
#define PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_CONTRACTIONS_H

#include "Views.h"

namespace pumice::migraphx {

/// One side of the products that a result element sums.
struct Factor {
  Element element;
  /// Null, or a tensor that multiplies `element` at the same coordinates.
  Value scale;
  /// Elsewhere the factor is zero.
  Validity validity;
};

/// Makes a contracted dimension of the given extent.
using NewDimension = function_ref<IndexExpr(const Length &)>;

/// The two factors of the result element at `coordinates`.
std::array<Factor, 2> getFactors(Operation *contraction,
                                 ArrayRef<IndexExpr> coordinates,
                                 NewDimension newDimension, const Sizes &sizes);

/// For each axis of the result, a period p such that the factors are simplest
/// in terms of `coordinate / p` and `coordinate % p`.
SmallVector<int64_t> getPeriods(Operation *contraction);

} // namespace pumice::migraphx

#endif // PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_CONTRACTIONS_H
