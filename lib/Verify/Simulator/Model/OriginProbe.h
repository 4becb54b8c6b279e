// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds where in the buffers a workgroup starts, without running it all.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_ORIGINPROBE_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_ORIGINPROBE_H

#include "Model/Slice.h"
#include "Workgroup.h"

#include <map>

namespace pumice::sim {

/// Some instructions of one wave, as far as they touch one buffer.
struct ProbeTarget {
  unsigned wave, slot;
  llvm::SmallVector<uint32_t, 4> instructions;
};

/// For each target, the first line that it touches, or 0 if that is not known.
using Origins = std::vector<uint64_t>;

class OriginProbe {
public:
  OriginProbe(const Dispatch &dispatch, const Options &options,
              llvm::ArrayRef<ProbeTarget> targets);

  /// Gives up on a wave after `maxSteps` instructions.
  Origins find(uint64_t workgroup, uint64_t maxSteps);

  /// The work done so far, in instructions.
  uint64_t getSteps() const { return steps; }

private:
  /// The targets of `wave` that `origins` still lacks.
  std::vector<unsigned> getWanted(unsigned wave, const Origins &origins) const;
  const Slice &getSlice(const std::vector<unsigned> &wanted);
  void follow(Wave &wave, uint64_t maxSteps, Origins &origins);

  const Dispatch &dispatch;
  Options options;
  Workgroup group;
  llvm::ArrayRef<ProbeTarget> targets;
  /// By instruction and slot.
  llvm::DenseMap<std::pair<uint32_t, unsigned>, unsigned> targetOf;
  std::map<std::vector<unsigned>, Slice> slices;
  uint64_t steps = 0;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_ORIGINPROBE_H
