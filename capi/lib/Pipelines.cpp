// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "mlir-c/Dialect/MIGraphX.h"

#include "Environment.h"
#include "mlir/CAPI/Pass.h"
#include "pumice/Driver/Pipelines.h"

using namespace pumice;

static PassManager &startPipeline(MlirPassManager pm) {
  PassManager &passes = *unwrap(pm);
  // This fails, and does nothing, unless there are debugging flags.
  if (passes.empty())
    std::ignore = applyPassManagerCLOptions(passes);
  passes.addPass(createVerifyInput());
  if (isWorkspaceForbidden())
    passes.addPass(createForbidWorkspace());
  return passes;
}

static bool addBackend(MlirPassManager pm, const SetOptionsOptions &options) {
  if (!pm.ptr)
    return false;
  PassManager &passes = startPipeline(pm);
  // The input is verified. To verify every stage would only check Pumice, which
  // its tests do.
  passes.enableVerifier(false);
  passes.addPass(createSetOptions(options));
  addPasses(passes, Stage::Rock, Stage::Binary);
  return !llvm::errorToBool(checkOptions(options));
}

static std::string getText(const char *text) { return text ? text : ""; }

void mlirMIGraphXAddHighLevelPipeline(MlirPassManager pm) {
  if (pm.ptr)
    addHighLevelPipeline(startPipeline(pm));
}

void mlirMIGraphXAddApplicabilityPipeline(MlirPassManager pm) {
  if (pm.ptr)
    addPasses(startPipeline(pm), Stage::Rock, Stage::Tile);
}

bool mlirMIGraphXAddBackendPipeline(MlirPassManager pm,
                                    const MlirMIGraphXBackendOptions *options) {
  if (!options)
    return addBackend(pm, {});
  return addBackend(pm, {.arch = getText(options->arch),
                         .perfConfig = getText(options->perfConfig),
                         .optLevel = options->optLevel});
}

bool mlirMIGraphXAddBackendPipelineV4(MlirPassManager pm, const char *arch) {
  return addBackend(
      pm, {.arch = getText(arch), .perfConfig = "", .needsConfig = false});
}
