// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Scales the time of a few workgroups on one unit to the whole grid, at one
// frequency of the clock.
//
// The chiplets take the workgroups in turn, whatever their lengths. Each deals
// its own to its units in order. A workgroup's pace is interpolated between
// replays of the samples, in a crowd like the one that it is in.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_GRIDMODEL_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_GRIDMODEL_H

#include "Model/Dealer.h"
#include "Model/UnitModel.h"

#include <map>

namespace pumice::sim {

class GridModel {
public:
  GridModel(const Workload &workload, const Machine &machine);

  /// From the start of the first workgroup to the end of the last.
  double getCycles();

  /// The crowd of the first round.
  Crowd getFirstCrowd() const;
  /// That, or for a tail the crowd of those that follow one round.
  Crowd getUsualCrowd(unsigned sample) const;
  const UnitTime &getReplay(unsigned sample, Crowd crowd);

private:
  Crowd getCrowd(uint64_t onUnit, uint64_t onChiplet) const;
  /// Two crowds to replay, and how far `crowd` is from the first to the second.
  std::tuple<Crowd, Crowd, double> bracket(Crowd crowd) const;
  double getWorkgroupCycles(uint64_t length, Crowd crowd);
  /// The same for a body or a tail of a grid that merges.
  double getJobCycles(Job job, uint64_t onUnit, uint64_t onChiplet);
  double interpolate(unsigned sample, uint64_t onUnit, uint64_t onChiplet);
  double getOverlap();
  double dealChiplet(unsigned chiplet, double overlap);

  const Workload &workload;
  const Occupancy &occupancy;
  const Sampling &sampling;
  Machine machine;
  std::vector<IssueCost> costs;
  std::map<std::pair<unsigned, Crowd>, UnitTime> replays;
  std::map<std::pair<uint64_t, Crowd>, double> cycles;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_GRIDMODEL_H
