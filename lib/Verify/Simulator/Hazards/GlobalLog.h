// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What one workgroup did to the outputs and to the caches, and which of those
// events are sure to come before which. GlobalRaces compares the logs.
//
// Events are numbered as the simulator runs them, and those numbers serve as
// the time. Only a wait shows its own wave that an event is complete, and only
// a barrier after that shows the other waves.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_GLOBALLOG_H
#define PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_GLOBALLOG_H

#include "Dispatch.h"
#include "Wave.h"

#include "llvm/ADT/DenseMap.h"

namespace pumice::sim {

class Timeline {
public:
  static constexpr uint32_t kNever = UINT32_MAX;

  /// One execution of an instruction.
  struct Event {
    const Instruction *instruction;
    /// It is complete before its wave's events from `doneAt` on, and before
    /// those of the other waves from `sharedAt` on.
    uint32_t doneAt, sharedAt;
    /// Like `sharedAt`, but only by way of a wait in its own wave.
    uint32_t awaitedAt;
    uint8_t wave;
  };

  bool isDoneBefore(uint32_t first, uint32_t second) const {
    const Event &event = events[first];
    return second >=
           (event.wave == events[second].wave ? event.doneAt : event.sharedAt);
  }
  /// Whether the whole chip can see `access` by the time of `later`.
  bool isReleasedBefore(uint32_t access, uint32_t later,
                        const Chip &chip) const;
  /// Whether `load` is sure to miss what was cached before `atomic` completed.
  bool isAcquiredBefore(uint32_t atomic, uint32_t load,
                        const Kernel &kernel) const;

  std::vector<Event> events;
  /// The events that write back or invalidate a cache.
  std::vector<uint32_t> fences;
};

/// The instruction and the wave, as a report begins with them.
inline std::string describe(const Timeline::Event &event, uint64_t workgroup,
                            const Dispatch &dispatch) {
  return describe(*event.instruction, dispatch.kernel) + ", " +
         dispatch.describeWave(workgroup, event.wave);
}

class GlobalLog {
public:
  struct Span {
    uint64_t address;
    uint32_t bytes, event;
  };

  /// The most host memory that one log may take.
  static constexpr size_t kMaxMiB = 256;

  GlobalLog(const Chip &chip, const Kernel &kernel, unsigned waves)
      : chip(chip), kernel(kernel), waves(waves) {}

  /// Enters some bytes of the wave's current instruction. They hold `before`,
  /// and `after` is null unless it writes. May fail the wave.
  void addAccess(Wave &wave, uint64_t address, unsigned bytes,
                 const uint8_t *before, const uint8_t *after);
  void addFence(Wave &wave);
  void arriveAtBarrier(const Wave &wave);
  void leaveBarrier();

  Timeline timeline;
  std::vector<Span> spans;
  /// The bytes of the spans that write, one after the other.
  std::vector<uint8_t> oldBytes, newBytes;
  /// For the address of a dword, the last event to compare and swap it.
  llvm::DenseMap<uint64_t, uint32_t> lastSwaps;

private:
  struct InFlight {
    /// The place in its queue.
    uint64_t number;
    uint32_t event;
  };
  struct WaveState {
    std::array<std::deque<InFlight>, kNumQueues> inFlight;
    /// Complete, but only this wave knows.
    std::vector<uint32_t> unshared;
    /// The value of Wave::steps at its last event.
    uint64_t lastStep = 0;
  };

  uint32_t getEvent(Wave &wave);
  void noteRetired(const Wave &wave);

  const Chip &chip;
  const Kernel &kernel;
  std::vector<WaveState> waves;
  /// The events that the barrier will show to all waves: those that are
  /// complete, and those that only keep their order in the CU.
  std::vector<uint32_t> awaited, ordered;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_GLOBALLOG_H
