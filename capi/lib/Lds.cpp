// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice-c/Lds.h"
#include "mlir-c/Dialect/MIGraphX.h"

#include "BadAlloc.h"
#include "Environment.h"
#include "MemoryGuard.h"
#include "mlir/CAPI/IR.h"
#include "pumice/Driver/Fit.h"

using namespace pumice;

static constexpr PumiceLdsUsage kNoMemory = {
    PumiceStatusUnavailable, 0, 0,
    "out of memory; free some, or raise the process's limit"};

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
  PumiceLdsUsage usage = kNoMemory;
  runUnlessBadAlloc([&] {
    usage =
        getUsage(getChainLdsFit(gemmO, arch ? arch : "", unwrap(elementType)));
  });
  return usage;
}

static PumiceLdsUsage getModuleUsage(MlirModule module, bool isExact) {
  if (!module.ptr)
    return {PumiceStatusInvalid, 0, 0, "the module is null"};
  PumiceLdsUsage usage = kNoMemory;
  guardMemory(unwrap(module), [&] {
    usage = getUsage(getModuleLdsFit(*copyForQuery(unwrap(module)), isExact));
  });
  return usage;
}

PumiceLdsUsage pumiceGetModuleLdsUsage(MlirModule module) {
  return getModuleUsage(module, /*isExact=*/true);
}

bool mlirMIGraphXLDSUsageFitsArch(int64_t gemmO, const char *arch,
                                  MlirType elementType, MlirModule module) {
  PumiceLdsUsage usage = module.ptr
                             ? getModuleUsage(module, /*isExact=*/false)
                             : pumiceGetLdsUsage(gemmO, arch, elementType);
  return usage.status == PumiceStatusSuccess;
}
