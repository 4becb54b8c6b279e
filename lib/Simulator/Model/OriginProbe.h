// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds where in each buffer a workgroup starts, without running it all.

#ifndef PUMICE_LIB_SIMULATOR_MODEL_ORIGINPROBE_H
#define PUMICE_LIB_SIMULATOR_MODEL_ORIGINPROBE_H

#include "Model/Requests.h"
#include "Model/Slice.h"
#include "Workgroup.h"

#include <map>

namespace pumice::sim {

/// For each Stream, the first line that a workgroup's first wave touches, or 0
/// if that is not known.
using Origins = llvm::SmallVector<uint64_t, 0>;

class OriginProbe {
public:
  /// `traces` show which instructions touch which buffers.
  OriginProbe(const Dispatch &dispatch, const Options &options,
              llvm::ArrayRef<WorkgroupTrace> traces);

  Origins find(uint64_t workgroup);

  /// The instructions that have been executed so far.
  uint64_t getSteps() const { return steps; }

private:
  /// The slice for the streams that `origins` still lacks. Null if none does.
  const Slice *getSlice(const Origins &origins);

  const Dispatch &dispatch;
  Options options;
  Workgroup group;
  /// For each stream, its instructions.
  std::vector<std::vector<uint32_t>> accesses;
  std::map<std::vector<unsigned>, Slice> slices;
  uint64_t steps = 0;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_SIMULATOR_MODEL_ORIGINPROBE_H
