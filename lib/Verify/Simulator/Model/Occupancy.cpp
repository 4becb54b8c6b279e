// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Occupancy.h"

#include "pumice/Support/Error.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

static constexpr unsigned kMaxComputeUnits = 4096;

Expected<Occupancy> Occupancy::get(const Dispatch &dispatch,
                                   unsigned computeUnits) {
  if (computeUnits > kMaxComputeUnits)
    return invalid("a chip of " + Twine(computeUnits) +
                   " compute units is too big to model; the most is " +
                   Twine(kMaxComputeUnits));
  const Chip &chip = *dispatch.chip;
  const Kernel &kernel = dispatch.kernel;
  unsigned cus = chip.pairsCus() && kernel.spansCus ? 2 : 1;
  unsigned simds = chip.pairsCus() ? 2 * cus : 4;
  Product product = Product::get(chip, computeUnits);
  unsigned units = divideCeil(product.computeUnits, cus);

  // On RDNA a wave of 64 takes two rows of the file for each register.
  unsigned rows = chip.isRdna() ? kernel.waveSize / 32 : 1;
  unsigned wavesByRegisters =
      chip.vgprFile / alignTo(kernel.chargedVgprs * rows, chip.vgprGranule);
  // A workgroup of several waves also takes one of a CU's 16 barriers.
  unsigned byWaves =
      std::min(simds * chip.getMaxWavesPerSimd() / dispatch.waves,
               dispatch.waves > 1 ? 16 * cus : UINT_MAX);
  unsigned byRegisters = simds * wavesByRegisters / dispatch.waves;
  unsigned byLds = dispatch.ldsBytes
                       ? cus * chip.getLdsBytes() /
                             alignTo(dispatch.ldsBytes, chip.getLdsGranule())
                       : UINT_MAX;
  unsigned count = std::min({byWaves, byRegisters, byLds});
  if (count == 0)
    return unsupported("a workgroup of " + Twine(dispatch.waves) +
                       " waves with " + Twine(kernel.chargedVgprs) +
                       " VGPRs each does not fit on " + chip.name +
                       ", which has room for " +
                       Twine(simds * wavesByRegisters) + " such waves");
  return Occupancy{product,
                   units,
                   cus,
                   simds,
                   count,
                   count == byWaves       ? "waves"
                   : count == byRegisters ? "registers"
                                          : "lds"};
}
