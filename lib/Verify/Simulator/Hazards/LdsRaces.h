// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds two waves that touch one LDS byte, not both reading and not both
// atomically, with no barrier to order them.
//
// Each byte remembers which waves have used it since the last barrier. A
// barrier clears that, but it does not wait for memory: an access that its wave
// had not retired when it arrived is entered again afterwards. So the verdict
// does not depend on the order in which the simulator happens to run the waves.
//
// Two patterns are let through, because hardware cannot get them wrong and
// compilers emit them: writes of one value by several waves, and on CDNA an
// unretired read that an LDS instruction overwrites after a barrier.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_LDSRACES_H
#define PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_LDSRACES_H

#include "Hazards/PendingLoads.h"

#include "llvm/ADT/DenseMap.h"

namespace pumice::sim {

/// Each active lane touches `bytes` bytes from its address.
struct LdsAccess {
  const Instruction *instruction;
  Access kind;
  unsigned bytes;
  uint64_t lanes;
  std::array<uint32_t, kMaxLanes> addresses;
};

class LdsRaces {
public:
  struct Race {
    uint32_t address;
    /// The other access.
    unsigned wave;
    const Instruction *instruction;
    Access kind;
    /// A barrier did come between, but the access had not been waited for.
    bool crossedBarrier;
  };

  /// Whether a write changes the byte at an address, which is that of a lane.
  using Changes = llvm::function_ref<bool(unsigned lane, uint32_t address)>;

  void reset(const Chip &chip, unsigned ldsBytes, unsigned waves);

  /// Enters an access that `wave` is about to issue.
  std::optional<Race> add(unsigned wave, const PendingLoads &counters,
                          const LdsAccess &access, Changes changes);

  void arriveAtBarrier(unsigned wave, const PendingLoads &counters);
  void leaveBarrier();

private:
  struct Site {
    const Instruction *instruction = nullptr;
    uint8_t wave = 0;
    bool crossedBarrier = false;
  };
  /// One kind of access to one dword.
  struct Users {
    /// For each byte: 0, or 1 + the only wave, or kSeveral.
    std::array<uint8_t, 4> waves = {};
    /// The latest access, and the latest by another wave, in `sites`.
    uint32_t latest = 0, other = 0;
  };
  struct Dword {
    /// `users` is stale unless this is the present interval.
    uint64_t interval = 0;
    /// By Access, and then the reads that only a load to LDS can overtake.
    std::array<Users, 4> users;
  };
  struct InFlight {
    uint64_t number;
    LdsAccess access;
  };
  struct WaveState {
    /// Accesses by LDS instructions, and by loads to LDS.
    std::deque<InFlight> direct, loads;
    bool hasArrived = false;
    std::vector<LdsAccess> carried;
  };
  static constexpr uint8_t kSeveral = 0xff;
  static constexpr unsigned kQueuedReads = 3;

  std::optional<Race> mark(unsigned wave, const LdsAccess &access,
                           bool crossedBarrier, Changes changes);
  static void dropRetired(WaveState &state, const PendingLoads &counters);

  std::vector<Dword> dwords;
  std::vector<WaveState> waves;
  std::vector<Site> sites;
  /// For each wave and instruction met in this interval, its place in `sites`.
  llvm::DenseMap<uint64_t, uint32_t> siteNumbers;
  uint64_t interval = 0;
  /// One pipeline serves the LDS instructions of all waves, in order of issue.
  bool isOnePipeline = false;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_LDSRACES_H
