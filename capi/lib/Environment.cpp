// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Environment.h"

#include "pumice/Driver/Passes.h"
#include "pumice/Support/Diagnostics.h"

using namespace pumice;

bool pumice::isWorkspaceForbidden() {
  const char *text = std::getenv("PUMICE_NO_WORKSPACE");
  return text && !is_contained<StringRef>({"", "0", "false", "no", "off"},
                                          StringRef(text).trim().lower());
}

OwningOpRef<ModuleOp> pumice::copyForQuery(ModuleOp module) {
  OwningOpRef<ModuleOp> copy = module.clone();
  if (isWorkspaceForbidden()) {
    // This fails only on a module that is tiled, which each query refuses.
    MutedDiagnostics muted(module.getContext());
    std::ignore = forbidWorkspace(*copy);
  }
  return copy;
}
