// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice-c/WaveSize.h"

#include "mlir/CAPI/IR.h"
#include "pumice/Target/WaveSize/WaveSize.h"

using namespace pumice;

static tile::BinaryOp findBinary(MlirModule module) {
  if (!module.ptr)
    return {};
  auto binaries = unwrap(module).getOps<tile::BinaryOp>();
  return binaries.empty() ? tile::BinaryOp() : *binaries.begin();
}

uint32_t pumiceModuleGetWaveSize(MlirModule module) {
  tile::BinaryOp binary = findBinary(module);
  return binary ? binary.getWaveSize() : 0;
}

bool pumiceModuleAllowsAnyWaveSize(MlirModule module) {
  tile::BinaryOp binary = findBinary(module);
  return binary && binary->hasAttr(kAnyWaveSizeAttr);
}
