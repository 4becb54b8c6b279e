// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_DESCRIPTION_H
#define PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_DESCRIPTION_H

#include "pumice/Dialect/MIGraphX/Analysis/Sizes.h"

namespace pumice::migraphx {

/// The tuning key names a convolution's window and memory orders, which index
/// maps no longer tell apart. If `original` has a convolution, this notes them
/// in the `rock.convolution` of `kernel`.
void recordConvolution(func::FuncOp original, func::FuncOp kernel,
                       const Sizes &sizes);

} // namespace pumice::migraphx

#endif // PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_DESCRIPTION_H
