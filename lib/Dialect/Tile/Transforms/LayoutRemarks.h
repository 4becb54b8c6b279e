// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What tile-remove-layout-conversions says about its decisions.

#ifndef PUMICE_LIB_DIALECT_TILE_TRANSFORMS_LAYOUTREMARKS_H
#define PUMICE_LIB_DIALECT_TILE_TRANSFORMS_LAYOUTREMARKS_H

#include "LayoutChoices.h"

namespace pumice::tile {

/// Reports the candidates of `component` and the winner under `labels`, if
/// there was anything to choose. `choices` must still have their own layouts.
void reportConflict(ArrayRef<LayoutChoice> choices,
                    const LayoutComponent &component,
                    ArrayRef<unsigned> labels);

/// Reports each conversion in `kernel`, with its means and cost.
void reportConversions(func::FuncOp kernel);

} // namespace pumice::tile

#endif // PUMICE_LIB_DIALECT_TILE_TRANSFORMS_LAYOUTREMARKS_H
