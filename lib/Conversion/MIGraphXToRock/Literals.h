// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Literals that are functions of their coordinates need no memory, and masks
// made from them can be reasoned about.

#ifndef PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_LITERALS_H
#define PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_LITERALS_H

#include "Views.h"

#include <variant>

namespace pumice::migraphx {

struct SplatLiteral {
  TypedAttr value;
};

/// Whole numbers: `first + steps . coordinates`.
struct RampLiteral {
  int64_t first;
  SmallVector<int64_t> steps;

  IndexExpr evaluate(ArrayRef<IndexExpr> coordinates) const;
};

/// `inside` where `column - row` lies in `band`, else `outside`. This covers
/// triangles and sliding windows.
struct BandLiteral {
  unsigned row, column;
  IndexRange band;
  TypedAttr inside, outside;
};

/// Any other: it is kept in the code object.
struct StoredLiteral {};

using LiteralForm =
    std::variant<SplatLiteral, RampLiteral, BandLiteral, StoredLiteral>;

LiteralForm classifyLiteral(LiteralOp literal);

} // namespace pumice::migraphx

#endif // PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_LITERALS_H
