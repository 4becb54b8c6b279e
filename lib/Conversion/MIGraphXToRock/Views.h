// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Views as functions on coordinates.

#ifndef PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_VIEWS_H
#define PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_VIEWS_H

#include "pumice/Algebra/IndexMap.h"
#include "pumice/Dialect/MIGraphX/Analysis/Sizes.h"
#include "pumice/Support/MLIR.h"

namespace pumice::migraphx {

/// An element of a tensor, as a function of some variables.
struct Element {
  Value value;
  Coordinates coordinates;

  bool operator==(const Element &) const = default;
};

inline Type getElementType(Value value) {
  return getShapedType(value).getElementType();
}

template <template <typename> class Trait>
bool isDefinedBy(Value value) {
  return value.getDefiningOp() && value.getDefiningOp()->hasTrait<Trait>();
}

/// The same element, in the first tensor up the chain that is not a view. It
/// stops sooner if the coordinates become too long.
Element lookThroughViews(Element element, const Sizes &sizes);

/// The offset of these coordinates in `buffer`.
IndexExpr getOffset(ArrayRef<IndexExpr> coordinates,
                    const Sizes::Buffer &buffer);

/// Where an element of the view's result lies in its operand.
Coordinates pullThroughView(Operation *view, ArrayRef<IndexExpr> coordinates,
                            const Sizes &sizes);

/// What an element of an elementwise op's result takes from an operand.
Element getOperand(const Element &element, unsigned index, const Sizes &sizes);

} // namespace pumice::migraphx

#endif // PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_VIEWS_H
