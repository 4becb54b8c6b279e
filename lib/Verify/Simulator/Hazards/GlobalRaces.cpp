// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Hazards/GlobalRaces.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

static constexpr unsigned kLoads = Effect::Load | Effect::CoherentLoad;
static constexpr unsigned kStores = Effect::Store | Effect::CoherentStore;
static constexpr unsigned kWrites =
    kStores | Effect::Atomic | Effect::NarrowAtomic;
static constexpr unsigned kCoherent =
    Effect::CoherentLoad | Effect::CoherentStore | Effect::Atomic;

/// The kinds of access that need a chain to or from one with `effects`.
static unsigned getRivals(unsigned effects, const Chip &chip) {
  unsigned rivals = effects & kLoads ? kWrites : kWrites | kLoads;
  if (effects & kCoherent)
    rivals &= ~kCoherent;
  // Such a store may be the flag that an atomic load looks for.
  if (!chip.marksAtomicStores() && (effects & Effect::Store))
    rivals &= ~Effect::CoherentLoad;
  if (!chip.marksAtomicStores() && (effects & Effect::CoherentLoad))
    rivals &= ~Effect::Store;
  return rivals;
}

const GlobalRaces::Sources &GlobalRaces::findSources(uint32_t event,
                                                     bool needsAcquire) {
  const Timeline &timeline = groups.back().timeline;
  std::vector<uint32_t> work;
  for (AtomicRead read : groups.back().reads)
    if (needsAcquire
            ? timeline.isAcquiredBefore(read.event, event, dispatch.kernel)
            : timeline.isDoneBefore(read.event, event))
      work.push_back(read.history);
  if (work == lastSeen)
    return lastSources;
  lastSeen = work;
  lastSources.clear();

  unsigned atomicWrites = Effect::Atomic | Effect::CoherentStore;
  if (!dispatch.chip->marksAtomicStores())
    atomicWrites |= Effect::Store;
  DenseSet<uint32_t> visited = {0};
  while (!work.empty()) {
    uint32_t number = work.back();
    work.pop_back();
    if (!visited.insert(number).second)
      continue;
    const History &access = histories[number];
    // An update passes on what it read, and a store does not.
    if (access.effects & (kLoads | Effect::Atomic))
      work.push_back(access.rest);
    if (!(access.effects & atomicWrites))
      continue;
    lastSources[access.group].push_back(access.event);
    const Group &group = groups[access.group];
    for (AtomicRead read : group.reads)
      if (group.timeline.isDoneBefore(read.event, access.event))
        work.push_back(read.history);
  }
  return lastSources;
}

bool GlobalRaces::isReleased(const History &access,
                             const Sources &sources) const {
  auto found = sources.find(access.group);
  return found != sources.end() && any_of(found->second, [&](uint32_t write) {
           return write == access.event ||
                  groups[access.group].timeline.isReleasedBefore(
                      access.event, write, *dispatch.chip);
         });
}

std::string GlobalRaces::findRemedy(const History &other, uint32_t event) {
  const Instruction &instruction =
      *groups.back().timeline.events[event].instruction;
  if ((instruction.effects | other.effects) & Effect::NarrowAtomic)
    return "an atomic is atomic between workgroups only with scope:SCOPE_DEV, "
           "so give it that scope";
  const Sources &sources = findSources(event, /*needsAcquire=*/false);
  if (!sources.contains(other.group))
    return "nothing orders the two, so give each workgroup its own bytes, use "
           "atomics for both, or put a release and an acquire at agent scope "
           "between them";
  if (!isReleased(other, sources))
    return std::string("that workgroup does not release it: before its atomic "
                       "it must wait for the access") +
           (dispatch.chip->hasSeveralL2s() && (other.effects & kWrites)
                ? ", write the L2 cache back and wait again"
                : "") +
           ", with a barrier if the atomic is another wave's";
  if (instruction.unit == Unit::ScalarMemory)
    return "an acquire leaves the scalar cache as it is, so use a vector load";
  return std::string("this workgroup does not acquire it: once its atomic has "
                     "returned it must invalidate the caches at agent scope") +
         (dispatch.chip->reordersCacheControl() ? " and wait for that" : "") +
         ", with a barrier" +
         (dispatch.kernel.spansCus ? " and a workgroup's acquire" : "") +
         " if the atomic is another wave's";
}

Error GlobalRaces::report(const History &other, uint32_t event,
                          uint64_t address) {
  const Group &group = groups.back(), &rival = groups[other.group];
  const Timeline::Event &own = group.timeline.events[event];
  const Timeline::Event &theirs = rival.timeline.events[other.event];
  return invalid(describe(own, group.id, dispatch) + ": global race: it " +
                 getVerb(own.instruction->access) + " " +
                 dispatch.memory.describe(address) + ", which " +
                 dispatch.describeWave(rival.id, theirs.wave) + " " +
                 getVerb(theirs.instruction->access) + " with " +
                 describe(*theirs.instruction, dispatch.kernel) + "; " +
                 findRemedy(other, event));
}

/// Checks `event` against a history, and returns the history after it.
Expected<uint32_t> GlobalRaces::extend(uint32_t history, uint32_t event,
                                       bool keepsValue, uint64_t address) {
  uint32_t self = groups.size() - 1;
  Group &group = groups.back();
  const Instruction &instruction = *group.timeline.events[event].instruction;
  uint16_t effects = instruction.effects;
  unsigned rivals = getRivals(effects, *dispatch.chip);
  if (keepsValue)
    rivals &= ~Effect::Store;

  const Sources *sources = nullptr;
  for (const History *other = &histories[history]; other->allEffects & rivals;
       other = &histories[rivals & kLoads ? other->rest : other->nextWrite]) {
    if (other->group == self || !(other->effects & rivals))
      continue;
    // Only a plain load can hit a stale line.
    if (!sources)
      sources = &findSources(event, effects & Effect::Load);
    if (!isReleased(*other, *sources))
      return report(*other, event, address);
    const Group &rival = groups[other->group];
    const Instruction *earlier =
        rival.timeline.events[other->event].instruction;
    if (chained.insert({earlier, &instruction}).second)
      handovers.push_back({rival.id, group.id});
  }

  History last = histories[history];
  if (history && last.group == self && last.event == event)
    return history;
  if (history && (effects & Effect::Observes))
    group.reads.push_back({event, history});
  // Whatever is ordered after this store is also after all that came before. A
  // later store of its value need not be ordered, so must still meet the rest.
  if ((effects & Effect::Store) && !keepsValue &&
      !(last.allEffects & (kLoads | kWrites) & ~Effect::Store))
    history = 0;
  History rest = histories[history];
  histories.push_back({self, event, history,
                       rest.effects & kWrites ? history : rest.nextWrite,
                       effects, uint16_t(effects | rest.allEffects)});
  return histories.size() - 1;
}

void GlobalRaces::Page::refine(unsigned finer) {
  if (finer >= shift)
    return;
  std::vector<uint32_t> cells(kBytes >> finer);
  for (auto [index, cell] : enumerate(cells))
    cell = histories[index >> (shift - finer)];
  histories = std::move(cells);
  shift = finer;
}

GlobalRaces::Page &GlobalRaces::getPage(uint64_t address, bool writes) {
  Page &page = pages[address / Page::kBytes];
  if (writes && !page.newBytes) {
    page.newBytes = std::make_unique_for_overwrite<uint8_t[]>(Page::kBytes);
    if ((dispatch.program.effects & Effect::Observes) ||
        dispatch.kernel.mayKeepCounters())
      page.oldBytes = std::make_unique_for_overwrite<uint8_t[]>(Page::kBytes);
  }
  return page;
}

/// The bytes lie in one page. `before` and `after` are null for a load.
Error GlobalRaces::addBytes(uint32_t event, uint64_t address, unsigned count,
                            const uint8_t *before, const uint8_t *after) {
  unsigned effects = groups.back().timeline.events[event].instruction->effects;
  Page &page = getPage(address, after);
  unsigned offset = address % Page::kBytes;
  page.refine(countr_zero(offset | count));
  auto getCell = [&](unsigned byte) {
    return page.histories.begin() + ((offset + byte) >> page.shift);
  };
  // Each run of bytes with one history is checked once.
  for (unsigned begin = 0, end = 0; begin < count; begin = end) {
    uint32_t history = *getCell(begin);
    while (end < count && *getCell(end) == history)
      end += 1 << page.shift;
    unsigned earlier = histories[history].allEffects;
    uint8_t *value = after ? &page.newBytes[offset + begin] : nullptr;
    bool keepsValue = after && (effects & kStores) &&
                      (earlier & Effect::Store) &&
                      std::equal(after + begin, after + end, value);
    if (!lastExtension || lastExtension->from != history ||
        lastExtension->keepsValue != keepsValue) {
      Expected<uint32_t> extended =
          extend(history, event, keepsValue, address + begin);
      if (!extended)
        return extended.takeError();
      lastExtension = {history, *extended, keepsValue};
    }
    std::fill(getCell(begin), getCell(end), lastExtension->to);
    if (!after)
      continue;
    std::copy(after + begin, after + end, value);
    if (page.oldBytes && !(earlier & kWrites))
      std::copy(before + begin, before + end, &page.oldBytes[offset + begin]);
  }
  return Error::success();
}

Error GlobalRaces::add(uint64_t workgroup, GlobalLog &&log) {
  if (log.spans.empty())
    return Error::success();
  log.timeline.events.shrink_to_fit();
  groups.push_back({workgroup, std::move(log.timeline), {}});
  const Timeline &timeline = groups.back().timeline;
  size_t written = 0;
  uint32_t lastEvent = Timeline::kNever;
  for (auto [start, bytes, event] : log.spans) {
    if (std::exchange(lastEvent, event) != event)
      lastExtension.reset();
    unsigned effects = timeline.events[event].instruction->effects;
    bool writes = effects & kWrites;
    if (effects & Effect::MayRound)
      rounded.insert(dispatch.memory.getSlot(start));
    // LLVM starts a compare-and-swap loop with a plain load. Its value is only
    // a guess, so it is part of the atomic.
    bool mayGuess = (effects & Effect::Load) && !log.lastSwaps.empty();
    uint64_t step = mayGuess ? 4 : Page::kBytes;
    for (uint64_t address = start, end = start + bytes; address < end;) {
      unsigned count = std::min(end - address, step - address % step);
      if (!mayGuess || log.lastSwaps.lookup(address & -step) <= event)
        if (Error error = addBytes(event, address, count,
                                   writes ? &log.oldBytes[written] : nullptr,
                                   writes ? &log.newBytes[written] : nullptr))
          return error;
      address += count;
      written += writes ? count : 0;
    }
  }
  return Error::success();
}

void GlobalRaces::forEachWritten(const Region *except,
                                 function_ref<void(const Cell &)> visit) const {
  for (const auto &[number, page] : pages)
    for (auto [cell, history] : enumerate(page.histories)) {
      if (!(histories[history].allEffects & kWrites))
        continue;
      size_t offset = cell << page.shift, size = size_t(1) << page.shift;
      uint64_t address = number * Page::kBytes + offset;
      const Region &region = *dispatch.memory.find(address, size);
      if (&region != except)
        visit({page, histories[history], address, offset,
               region.bytes.slice(address - region.base, size)});
    }
}

void GlobalRaces::restore(std::unique_ptr<uint8_t[]> Page::*bytes,
                          const Region *except) const {
  forEachWritten(except, [&](const Cell &cell) {
    std::copy_n(&(cell.page.*bytes)[cell.offset], cell.memory.size(),
                cell.memory.begin());
  });
}

std::optional<GlobalRaces::Change> GlobalRaces::findChange() const {
  uint64_t first = UINT64_MAX;
  const History *write = nullptr;
  forEachWritten(dispatch.memory.getWorkspace(), [&](const Cell &cell) {
    const uint8_t *differs =
        std::mismatch(cell.memory.begin(), cell.memory.end(),
                      &cell.page.newBytes[cell.offset])
            .first;
    uint64_t address = cell.address + (differs - cell.memory.begin());
    if (differs == cell.memory.end() || address > first ||
        rounded.contains(dispatch.memory.getSlot(address)))
      return;
    first = address;
    write = cell.history.effects & kWrites ? &cell.history
                                           : &histories[cell.history.nextWrite];
  });
  if (!write)
    return std::nullopt;
  const Group &group = groups[write->group];
  return Change{
      first, describe(group.timeline.events[write->event], group.id, dispatch)};
}
