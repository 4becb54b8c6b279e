// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The launch file of a compiled kernel.

#ifndef PUMICE_DRIVER_LAUNCH_H
#define PUMICE_DRIVER_LAUNCH_H

#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Runtime/LaunchFile.h"

namespace pumice {

/// `function` is what was compiled, at any stage. Without it, only a dynamic
/// kernel's `args` are known. `operations` is those of the contractions, or 0.
llvm::Expected<LaunchFile> describeLaunch(tile::BinaryOp binary,
                                          FunctionOpInterface function = {},
                                          const IndexExpr &operations = 0);

} // namespace pumice

#endif // PUMICE_DRIVER_LAUNCH_H
