// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"

#include "pumice/Simulator/ChipInfo.h"
#include "pumice/Target/Target.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;

static Error listTargets() {
  constexpr const char *kRow = "{0,-15}{1,-9}{2,4}{3,9}  {4,-8}{5,-14}{6}\n";
  outs() << formatv(kRow, "target", "family", "wave", "LDS KiB", "matrix",
                    "buffer flags", "simulated");
  for (const Target &target : getTargets()) {
    const Family &family = target.family;
    outs() << formatv(kRow, target.chip, family.name, family.waveSize,
                      family.ldsBytes / 1024,
                      family.matrixInstructions.empty()
                          ? "none"
                          : family.matrixInstructions[0].name.split('.').first,
                      family.hasBufferDescriptors
                          ? formatv("{0:x8}", family.bufferFlags).str()
                          : "none",
                      sim::getChipInfo(target.chip) ? "yes" : "no");
  }
  return Error::success();
}

static Command command("targets", "List the GPUs that Pumice compiles for",
                       listTargets);
