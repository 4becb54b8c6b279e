// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Hazards/GlobalLog.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

bool Timeline::isReleasedBefore(uint32_t access, uint32_t later,
                                const Chip &chip) const {
  const Event &event = events[access];
  unsigned effects = event.instruction->effects;
  if (!chip.hasSeveralL2s() ||
      !(effects &
        (Effect::Store | Effect::CoherentStore | Effect::NarrowAtomic)))
    return isDoneBefore(access, later);
  // Past the L2, a later access of the CU may overtake it.
  if ((effects & Effect::CoherentStore) &&
      later >=
          (event.wave == events[later].wave ? event.doneAt : event.awaitedAt))
    return true;
  return any_of(fences, [&](uint32_t fence) {
    bool follows =
        chip.reordersCacheControl() || events[fence].wave != event.wave
            ? isDoneBefore(access, fence)
            : access < fence;
    return (events[fence].instruction->effects & Effect::WriteBack) &&
           follows && isDoneBefore(fence, later);
  });
}

bool Timeline::isAcquiredBefore(uint32_t atomic, uint32_t load,
                                const Kernel &kernel) const {
  // No acquire touches the scalar cache.
  if (events[load].instruction->unit == Unit::ScalarMemory)
    return false;
  // The first cache is filled from the second, so that must be emptied first.
  auto followsOuter = [&](uint32_t inner) {
    return any_of(fences, [&](uint32_t outer) {
      return (events[outer].instruction->effects & Effect::InvalidateOuter) &&
             isDoneBefore(atomic, outer) &&
             (outer == inner || isDoneBefore(outer, inner));
    });
  };
  return any_of(fences, [&](uint32_t inner) {
    return (events[inner].instruction->effects & Effect::InvalidateInner) &&
           (!kernel.spansCus || events[inner].wave == events[load].wave) &&
           isDoneBefore(inner, load) && followsOuter(inner);
  });
}

void GlobalLog::noteRetired(const Wave &wave) {
  WaveState &state = waves[wave.index];
  for (auto [queue, list] : enumerate(state.inFlight))
    for (uint64_t retired = wave.counters.countRetired(Queue(queue));
         !list.empty() && list.front().number < retired; list.pop_front()) {
      uint32_t &doneAt = timeline.events[list.front().event].doneAt;
      doneAt = std::min<uint32_t>(doneAt, timeline.events.size());
      state.unshared.push_back(list.front().event);
    }
}

uint32_t GlobalLog::getEvent(Wave &wave) {
  WaveState &state = waves[wave.index];
  uint32_t event = timeline.events.size();
  if (std::exchange(state.lastStep, wave.steps) == wave.steps)
    return event - 1;
  if (event * sizeof(Timeline::Event) + spans.size() * sizeof(Span) +
          2 * newBytes.size() >
      kMaxMiB << 20)
    wave.fail("the workgroup's accesses to the outputs take over " +
                  Twine(kMaxMiB) +
                  " MiB to check for races; if the loop that it is in does "
                  "end, run it without hazard checks",
              FailureKind::Unsupported);

  noteRetired(wave);
  const Instruction &instruction = *wave.current;
  // A wave's later loads stay behind its invalidation.
  bool isAtOnce = (instruction.effects & Effect::InvalidateInner &&
                   !chip.reordersCacheControl()) ||
                  instruction.queue == Queue::None;
  timeline.events.push_back(
      {&instruction, isAtOnce ? event + 1 : Timeline::kNever, Timeline::kNever,
       Timeline::kNever, uint8_t(wave.index)});
  if (instruction.queue == Queue::None)
    state.unshared.push_back(event);
  else
    state.inFlight[unsigned(instruction.queue)].push_back(
        {wave.counters.countIssued(instruction.queue), event});
  return event;
}

void GlobalLog::addAccess(Wave &wave, uint64_t address, unsigned bytes,
                          const uint8_t *before, const uint8_t *after) {
  uint32_t event = getEvent(wave);
  Span *last =
      !spans.empty() && spans.back().event == event ? &spans.back() : nullptr;
  if (last && !after && last->address == address && last->bytes >= bytes)
    return;
  if (last && last->address + last->bytes == address)
    last->bytes += bytes;
  else
    spans.push_back({address, bytes, event});
  if (!after)
    return;
  oldBytes.insert(oldBytes.end(), before, before + bytes);
  newBytes.insert(newBytes.end(), after, after + bytes);
  if (wave.current->effects & Effect::Compares)
    for (unsigned offset = 0; offset < bytes; offset += 4)
      lastSwaps[address + offset] = event;
}

void GlobalLog::addFence(Wave &wave) {
  timeline.fences.push_back(getEvent(wave));
}

void GlobalLog::arriveAtBarrier(const Wave &wave) {
  noteRetired(wave);
  WaveState &state = waves[wave.index];
  append_range(awaited, state.unshared);
  state.unshared.clear();
  // On gfx9 a CU's cache takes the accesses of all its waves in order, so the
  // memory model asks for no wait before a barrier.
  if (chip.isGfx9() && !kernel.spansCus)
    for (InFlight entry : state.inFlight[unsigned(Queue::Load)])
      if (timeline.events[entry.event].instruction->unit == Unit::Memory)
        ordered.push_back(entry.event);
}

void GlobalLog::leaveBarrier() {
  auto now = static_cast<uint32_t>(timeline.events.size());
  for (uint32_t event : awaited)
    timeline.events[event].awaitedAt = now;
  for (uint32_t event : concat<uint32_t>(awaited, ordered)) {
    uint32_t &sharedAt = timeline.events[event].sharedAt;
    sharedAt = std::min(sharedAt, now);
  }
  awaited.clear();
  ordered.clear();
}
