// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Deals one chiplet's workgroups to its units, and keeps track of when each
// will end. A workgroup goes to the emptiest unit as soon as there is room.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_DEALER_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_DEALER_H

#include "Model/Machine.h"
#include "Model/Workload.h"

#include <set>

namespace pumice::sim {

/// The body of a workgroup, or the tail of a counter.
struct Job {
  uint64_t index;
  bool isTail = false;
};

class Dealer {
public:
  /// The cycles for all of a job in a crowd of that many on its unit and on its
  /// chiplet.
  using Pace = llvm::function_ref<double(Job, uint64_t, uint64_t)>;
  struct Ended {
    Job job;
    unsigned unit;
  };

  /// Deals `dealt` workgroups, evenly spread over the chiplet's. `overlap`
  /// scales the time of a body while others wait to start.
  Dealer(const Workload &workload, unsigned chiplet, uint64_t dealt,
         double overlap, Pace pace);

  /// The workgroups that are the chiplet's.
  static uint64_t countWorkgroups(const Workload &workload, unsigned chiplet);

  /// Fills the free places. Must follow any of the changes below.
  void deal(double now);
  /// Infinite if nothing runs.
  double getNextEnd() const;
  /// The jobs that are done by `now`. Each keeps its place.
  std::vector<Ended> collect(double now);
  /// Gives up a place that was kept, or lets `tails` have it.
  void vacate(unsigned unit, double now, llvm::ArrayRef<Job> tails = {});

private:
  struct Resident {
    Job job;
    /// The share of its work that is still to do, and the cycles for all of it.
    double left = 1, cycles = 0;
  };
  struct UnitState {
    std::vector<Resident> residents;
    /// The places of jobs that have ended.
    size_t kept = 0;
    /// When `left` was brought up to date, and when the first will reach 0.
    double updated = 0, nextEnd = 0;

    size_t getLoad() const { return residents.size() + kept; }
  };

  /// Lets `change` alter a unit, at the time `now`.
  void update(unsigned index, double now,
              llvm::function_ref<void(UnitState &)> change);

  const Occupancy &occupancy;
  unsigned chiplet;
  uint64_t total, dealt, next = 0;
  double overlap;
  Pace pace;
  std::vector<UnitState> units;
  std::set<std::pair<size_t, unsigned>> byLoad;
  std::set<std::pair<double, unsigned>> byEnd;
  std::set<unsigned> changed;
  /// The jobs that run, and those that did when all were last paced.
  uint64_t running = 0, paced = 0;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_DEALER_H
