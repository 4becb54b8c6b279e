// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Power.h"

#include <cmath>

using namespace llvm;
using namespace pumice::sim;

/// Picojoules at the peak voltage, of all that the shader clock drives.
static double getCoreEnergy(const Workload &workload,
                            const Constants &constants, double l2Bytes) {
  const Dispatch &dispatch = workload.dispatch;
  double energy =
      constants.vectorEnergy * dispatch.kernel.waveSize *
          double(workload.counters.valu) +
      constants.ldsEnergy * double(workload.counters.ldsBytesMoved) +
      constants.l2Energy * l2Bytes;
  for (auto [instruction, count] :
       zip(dispatch.program.instructions, workload.executions))
    if (instruction->unit == Unit::Matrix)
      energy +=
          count * double(instruction->getMatrixOperations()) *
          constants.matrixEnergy *
          std::pow(instruction->factorBits / 16.0, constants.widthExponent) *
          (instruction->tileSize > 16 ? constants.largeTileEnergy : 1);
  return energy;
}

double pumice::sim::findGigahertz(const Workload &workload,
                                  const Constants &constants, double l2Bytes,
                                  function_ref<Duration(double)> getDuration) {
  const Product &product = workload.occupancy.product;
  double core = getCoreEnergy(workload, constants, l2Bytes);
  double memory = constants.fabricEnergy * workload.traffic.getFabricBytes() +
                  constants.memoryEnergy * workload.traffic.getMemoryBytes();
  // All rounds but the last keep every CU busy.
  const Occupancy &occupancy = workload.occupancy;
  uint64_t workgroups = workload.dispatch.workgroups;
  double busyCus = double(occupancy.cusPerUnit * workgroups) /
                   double(divideCeil(workgroups, occupancy.units));
  // `share` is of the peak clock.
  auto isWithinLimit = [&](double share) {
    double voltageSquared = std::lerp(constants.voltageFloor, 1.0,
                                      std::pow(share, constants.voltagePower));
    double gigahertz = share * product.peakGigahertz;
    Duration duration = getDuration(gigahertz);
    double active = constants.activeEnergy * busyCus * duration.cycles;
    double watts = ((core + active) * voltageSquared + memory) / 1000 /
                   duration.nanoseconds;
    return watts <= product.watts * (1 - constants.idlePower);
  };
  if (isWithinLimit(1))
    return product.peakGigahertz;
  double low = std::min(constants.lowestClock, 1.0), high = 1;
  while (high - low > 1e-5) {
    double middle = (low + high) / 2;
    (isWithinLimit(middle) ? low : high) = middle;
  }
  return low * product.peakGigahertz;
}
