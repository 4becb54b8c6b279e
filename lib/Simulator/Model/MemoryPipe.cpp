// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/MemoryPipe.h"

using namespace llvm;
using namespace pumice::sim;

MemoryPipe::MemoryPipe(const Timing &timing, const Chip &chip,
                       unsigned waveSize)
    : timing(timing), lineBytes(chip.getCacheLineBytes()), waveSize(waveSize),
      sets(timing.cacheBytes / lineBytes / kWays) {}

uint64_t MemoryPipe::lookUp(uint64_t now, uint64_t line) {
  // The real index function is not published. A hash favours no stride.
  uint64_t hash = line / lineBytes * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
  std::array<Way, kWays> &set = sets[(hash >> 32) % sets.size()];
  Way *oldest = set.data();
  for (Way &way : set) {
    if (way.line == line) {
      way.lastUse = ++uses;
      return way.filledAt;
    }
    if (way.lastUse < oldest->lastUse)
      oldest = &way;
  }
  linkFree = std::max(linkFree, now) + lineBytes / timing.fillBytesPerCycle;
  *oldest = {line, linkFree + Timing::kMissLatency - Timing::kHitLatency,
             ++uses};
  return oldest->filledAt;
}

uint64_t MemoryPipe::serve(uint64_t now, Access access, const Step &step,
                           const uint64_t *lines, unsigned owner) {
  uint64_t start = std::max(now, addressFree);
  addressFree =
      start +
      std::max<uint64_t>({waveSize / Timing::kAddressesPerCycle, step.lines,
                          divideCeil(step.bytes, timing.cacheBytesPerCycle)});
  uint64_t ready = addressFree;
  if (access == Access::Read) {
    for (unsigned i = 0; i < step.lines; ++i)
      ready = std::max(ready, lookUp(start, lines[i] | uint64_t(owner) << 48));
    return ready + Timing::kHitLatency;
  }
  if (!step.lines)
    return ready + Timing::kHitLatency;
  uint64_t busy = step.lines * kWriteRequestBytes / timing.fillBytesPerCycle;
  // Atomics are done one dword at a time.
  if (access == Access::Atomic)
    busy = std::max<uint64_t>(busy, step.bytes / 4);
  linkFree = std::max(linkFree, start) + busy;
  return std::max(ready, linkFree) + Timing::kMissLatency;
}
