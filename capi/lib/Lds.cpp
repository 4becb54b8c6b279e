// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice-c/Lds.h"
#include "mlir-c/Dialect/MIGraphX.h"

#include "mlir/CAPI/IR.h"
#include "pumice/Tuning/Fit.h"

using namespace pumice;

static PumiceLdsUsage getUsage(const LdsFit &fit) {
  PumiceLdsUsage usage = {PumiceStatusSuccess, fit.needed, fit.available, ""};
  if (fit.refusal) {
    usage.status = static_cast<PumiceStatus>(fit.refusal->kind);
    fit.refusal->text.copy(usage.reason, sizeof(usage.reason) - 1);
  }
  return usage;
}

PumiceLdsUsage pumiceGetLdsUsage(int64_t gemmO, const char *arch,
                                 MlirType elementType) {
  return getUsage(getChainLdsFit(gemmO, arch ? arch : "", unwrap(elementType)));
}

PumiceLdsUsage pumiceGetModuleLdsUsage(MlirModule module) {
  if (!module.ptr)
    return {PumiceStatusInvalid, 0, 0, "the module is null"};
  return getUsage(getModuleLdsFit(unwrap(module)));
}

bool mlirMIGraphXLDSUsageFitsArch(int64_t gemmO, const char *arch,
                                  MlirType elementType, MlirModule module) {
  PumiceLdsUsage usage = module.ptr
                             ? pumiceGetModuleLdsUsage(module)
                             : pumiceGetLdsUsage(gemmO, arch, elementType);
  return usage.status == PumiceStatusSuccess;
}
