// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The time of a whole launch: the prefills, the start, and the grid's cycles at
// the clock that the chip can hold meanwhile.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_LAUNCHMODEL_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_LAUNCHMODEL_H

#include "Model/GridModel.h"

namespace pumice::sim {

class LaunchModel {
public:
  LaunchModel(const Workload &workload, const Constants &constants);

  double getMicroseconds() const { return getNanoseconds(gigahertz) / 1000; }

  /// Fills in all but the counters and the operations.
  void report(bool withProfile, Stats &stats);

private:
  /// Replaces `grid`, and returns its cycles.
  double runAt(double frequency);
  double getCycles(double frequency) const;
  double getNanoseconds(double frequency) const;
  double getPrefillNanoseconds() const;
  double getStartNanoseconds() const;
  /// What the fences of the launch take of each L2.
  double getFenceCycles(const Machine &machine) const;
  /// Scales a figure of the first round's replays to the whole launch.
  double sumOverGrid(uint64_t UnitTime::*figure);
  Usage getUsage();
  void describeWave(bool withProfile, Stats &stats);

  const Workload &workload;
  const Constants &constants;
  const Product &product;
  std::optional<GridModel> grid;
  /// The cycles at the peak clock, and how many fewer for each GHz below it.
  double peakCycles = 0, slope = 0;
  double gigahertz = 0;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_LAUNCHMODEL_H
