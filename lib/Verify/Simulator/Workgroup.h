// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs workgroups, one at a time, on one host thread. Each wave runs until it
// meets a barrier or ends. Without hazard checks the waves also take turns at
// each wait.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_WORKGROUP_H
#define PUMICE_LIB_VERIFY_SIMULATOR_WORKGROUP_H

#include "Dispatch.h"
#include "Hazards/GlobalLog.h"
#include "Hazards/LdsRaces.h"
#include "Tickets.h"
#include "Wave.h"

#include <functional>

namespace pumice::sim {

class Workgroup {
public:
  Workgroup(const Dispatch &dispatch, const Options &options);

  /// Runs workgroup `id`, and sets `counters`. `trace` may be null.
  llvm::Error run(uint64_t id, WorkgroupTrace *trace);

  /// Sets up only one wave of workgroup `id`, for the caller to step.
  Wave &startOneWave(uint64_t id, unsigned index);

  // The rest is for instructions.

  /// Checks an access's bounds and order. Returns false if the wave has failed.
  /// A write comes with its `data`.
  bool admitLdsAccess(Wave &wave, const LdsAccess &access,
                      const WaveBytes *data);
  /// Comes before each access to an output.
  void awaitTurn(const Instruction &access);
  /// Notes an access for the check of global races, before it takes effect. A
  /// write comes with the bytes `stored`. Returns false if the wave has failed.
  bool logAccess(Wave &wave, const Region &region, uint64_t address,
                 unsigned bytes, const uint8_t *stored = nullptr);
  /// Reads what an atomic finds at `address`.
  void readForAtomic(Wave &wave, const Region &region, uint64_t address,
                     unsigned bytes, void *out);
  /// Checks and does a store to `region`. A report names it by `who`. Returns
  /// false if the wave has failed.
  bool store(Wave &wave, const llvm::Twine &who, const Region &region,
             uint64_t address, unsigned bytes, const uint8_t *data);
  void signalBarrier(Wave &wave);
  void waitAtBarrier(Wave &wave);
  void fail(Wave &wave, const llvm::Twine &cause, FailureKind kind);

  const Dispatch &dispatch;
  const Options &options;
  Counters counters;
  std::vector<uint8_t> lds;
  /// If set, returns once all earlier workgroups are done, and is cleared. That
  /// fixes what a workgroup reads of the outputs, and the order of atomic sums.
  std::function<void()> awaitEarlier;
  /// Null unless global races are checked.
  GlobalLog *globalLog = nullptr;
  /// May be set in a sample.
  Tickets *tickets = nullptr;

private:
  bool takesTicket(const Wave &wave, const Region &region) const {
    return tickets && &region == dispatch.memory.getWorkspace() &&
           mayTakeTicket(*wave.current);
  }
  void startWave(Wave &wave);
  void runWave(Wave &wave);
  /// Returns false if the wave has failed.
  bool checkWaits(Wave &wave, const Instruction &instruction);
  void account(Wave &wave, const Instruction &instruction);
  /// Lets the waiting waves go on. Returns false if there are none.
  bool releaseBarrier();

  uint64_t id = 0;
  std::vector<Wave> waves;
  LdsRaces races;
  std::optional<FailureInfo> failure;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_WORKGROUP_H
