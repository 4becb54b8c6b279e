// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Whether a kernel depends on which of its threads share a wave. The answer is
// "no" only for ops that are known not to, so a new op ties its kernel to one
// wave size until it is listed here.

#ifndef PUMICE_TARGET_WAVESIZE_WAVESIZE_H
#define PUMICE_TARGET_WAVESIZE_WAVESIZE_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/Pass.h"
#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "pumice/Target/WaveSize/Passes.h.inc"

/// A unit attribute on a kernel whose tiles allow any wave size, and then on
/// the `tile.binary` of one whose thread code does so too.
inline constexpr StringLiteral kAnyWaveSizeAttr = "tile.any_wave_size";

/// An op of a tiled kernel that may depend on the wave size, or null.
Operation *findLaneOp(func::FuncOp kernel);

/// The verdict on a kernel after `tile-to-thread`. It needs both levels: only
/// tiles show which LDS accesses overlap, and only thread code shows which
/// instructions were chosen.
bool allowsAnyWaveSize(LLVM::LLVMFuncOp kernel);

} // namespace pumice

#endif // PUMICE_TARGET_WAVESIZE_WAVESIZE_H
