// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Scales the time of a few workgroups on one unit to a whole launch.
//
// Workgroups of the shortest, the longest and some middle lengths are traced,
// and replayed at each occupancy that occurs. The rest are interpolated by
// their probed length, and the grid is dealt to the chip's units in order.

#ifndef PUMICE_LIB_SIMULATOR_MODEL_LAUNCHMODEL_H
#define PUMICE_LIB_SIMULATOR_MODEL_LAUNCHMODEL_H

#include "Model/UnitModel.h"

#include <map>

namespace pumice::sim {

class LaunchModel {
public:
  LaunchModel(const Dispatch &dispatch, const Options &options,
              const Occupancy &occupancy);

  /// The workgroups that must be traced, shortest first.
  llvm::ArrayRef<uint64_t> getSamples() const { return samples; }

  /// `traces` go with getSamples(). The counters are estimates.
  Stats estimate(llvm::ArrayRef<WorkgroupTrace> traces);

private:
  /// A weight for each sample.
  using Blend = llvm::SmallVector<double, 4>;

  void chooseSamples();
  Blend getBlend(uint64_t length) const;
  const UnitTime &getReplay(unsigned sample, unsigned residents);
  /// The time for a workgroup that shares its unit with `residents` - 1 others.
  double getCycles(uint64_t length, unsigned residents);
  double getOverlap();
  double schedule();
  uint64_t estimateFootprint() const;
  void describeWave(unsigned residents, Stats &stats);

  const Dispatch &dispatch;
  const Options &options;
  Occupancy occupancy;
  std::vector<uint64_t> lengths, samples, sampleLengths;
  /// The blend of the average workgroup.
  Blend average;
  llvm::ArrayRef<WorkgroupTrace> traces;
  std::map<std::pair<unsigned, unsigned>, UnitTime> replays;
  std::map<std::pair<uint64_t, unsigned>, double> cycles;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_SIMULATOR_MODEL_LAUNCHMODEL_H
