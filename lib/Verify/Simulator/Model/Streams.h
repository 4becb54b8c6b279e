// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Groups a kernel's memory instructions into streams. The instructions of a
// stream read, write or update one buffer, and their addresses move together
// from one workgroup to the next. In A times its own transpose, the rows and
// the columns are two streams of one buffer.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_STREAMS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_STREAMS_H

#include "Model/OriginProbe.h"

namespace pumice::sim {

struct Stream {
  Access access;
  /// The size of a request.
  unsigned bytes;
  /// Its buffer, and its first few instructions.
  ProbeTarget target;
  /// The sample that it belongs to, if that is a tail.
  std::optional<unsigned> tail = std::nullopt;

  /// Streams of one kind may touch the same lines.
  unsigned getKind() const { return target.slot * 3 + unsigned(access); }
  /// Otherwise it is scratch, or the kernel's arguments.
  bool isInBuffer() const {
    return target.slot >= GlobalMemory::kFirstBufferSlot;
  }
};

class Streams {
public:
  Streams(const Dispatch &dispatch, const Options &options,
          llvm::ArrayRef<WorkgroupTrace> traces);

  /// Adds a stream for each kind of access in a tail. From then on `find` is
  /// for that trace.
  void addTail(unsigned sample, const WorkgroupTrace &trace);

  /// The index of the stream of an access in `traces`.
  unsigned find(uint32_t instruction, uint64_t address) const {
    return streamOf.lookup({instruction, dispatch.memory.getSlot(address)});
  }

  std::vector<Stream> all;

private:
  const Dispatch &dispatch;
  llvm::DenseMap<std::pair<uint32_t, unsigned>, unsigned> streamOf;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_STREAMS_H
