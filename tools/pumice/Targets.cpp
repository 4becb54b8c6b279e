// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Commands.h"

#include "pumice/Support/OutputFile.h"
#include "pumice/Target/Products.h"
#include "pumice/Target/Target.h"
#include "pumice/Verify/Simulator/ChipInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;

static void listChips(raw_ostream &os) {
  constexpr const char *kRow = "{0,-17}{1,-9}{2,4}{3,9}  {4,-8}{5,-14}{6}\n";
  os << formatv(kRow, "target", "family", "wave", "LDS KiB", "matrix",
                "buffer flags", "simulated");
  for (const Target &target : getTargets()) {
    const Family &family = target.family;
    os << formatv(kRow, target.chip, family.name, family.waveSize,
                  family.ldsBytes / 1024,
                  family.matrixInstructions.empty()
                      ? "none"
                      : family.matrixInstructions[0].name.split('.').first,
                  family.hasBufferDescriptors
                      ? formatv("{0:x8}", family.bufferFlags).str()
                      : "none",
                  sim::getChipInfo(target.chip) ? "yes" : "no");
  }
}

static void listProducts(raw_ostream &os) {
  constexpr const char *kRow = "{0,-17}{1,-9}{2,4}{3,10}\n";
  os << formatv(kRow, "product", "target", "CUs", "chiplets");
  for (const Product &product : getProducts())
    os << formatv(kRow, product.name, product.chip, product.numCUs,
                  product.numChiplets);
}

static Error listTargets();

static Command command("targets",
                       "List the chips and products that --arch takes",
                       "pumice targets | grep MI300", listTargets);
static OutputFlag outputFlag(command,
                             "Where the list goes (default: standard output)");

static Error listTargets() {
  return writeOutputFile(outputFlag.getPath(), [](raw_ostream &os) {
    listChips(os);
    os << "\n";
    listProducts(os);
  });
}
