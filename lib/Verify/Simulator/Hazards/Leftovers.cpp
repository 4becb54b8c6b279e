// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Hazards/Leftovers.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

Leftovers::Leftovers(const Dispatch &dispatch)
    : dispatch(dispatch), workspace(*dispatch.memory.getWorkspace()),
      written(workspace.size), left(workspace.size) {}

Error Leftovers::add(uint64_t workgroup, const GlobalLog &log) {
  for (auto [address, bytes, number] : log.spans) {
    if (!workspace.holds(address, bytes))
      continue;
    const Timeline::Event &event = log.timeline.events[number];
    uint32_t begin = address - workspace.base, end = begin + bytes;
    if (event.instruction->access == Access::Atomic)
      for (uint32_t offset = begin; offset < end; offset += 4)
        updates[offset] = {workgroup, event};
    if (event.instruction->access != Access::Read) {
      written.set(begin, end);
      left.reset(begin, end);
    } else if (event.instruction->effects & Effect::Load) {
      if (int stale = left.find_first_in(begin, end); stale >= 0)
        return invalid(describe(event, workgroup, dispatch) +
                       ": stale workspace: it reads " +
                       dispatch.memory.describe(workspace.base + stale) +
                       ", which holds what the launch before left there; "
                       "write it in each launch before it is read");
    }
  }
  return Error::success();
}

Error Leftovers::endLaunch() {
  left = written;
  auto offsets = to_vector<0>(updates.keys());
  sort(offsets);
  for (uint32_t offset : offsets) {
    uint32_t value = 0;
    workspace.read(workspace.base + offset, &value, sizeof(value));
    uint64_t loaded = dispatch.kernel.getLoadedValue(offset, sizeof(value));
    const Update &update = updates.at(offset);
    if (value != loaded)
      return invalid(describe(update.event, update.workgroup, dispatch) +
                     ": counter not reset: it updates " +
                     dispatch.memory.describe(workspace.base + offset) +
                     ", which the launch leaves at " + Twine(value) +
                     " and the next needs at " + Twine(loaded) +
                     "; let the last to arrive reset it, or use an increment "
                     "that wraps");
    left.reset(offset, offset + sizeof(value));
  }
  return Error::success();
}
