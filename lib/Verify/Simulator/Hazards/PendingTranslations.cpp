// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Hazards/PendingTranslations.h"

using namespace llvm;
using namespace pumice::sim;

/// The most that the counter holds.
static constexpr unsigned kDepth = 63;

void PendingTranslations::keepNewest(unsigned count) {
  // Scalar addresses are translated in any order.
  if (entries.size() <= count ||
      (count && entries.back().instruction->unit == Unit::ScalarMemory))
    return;
  entries.erase(entries.begin(), entries.end() - count);
  if (entries.empty())
    sources.reset();
}

/// An access that has completed was translated, and so were all before it.
void PendingTranslations::dropCompleted(const PendingLoads &counters) {
  auto newest = find_if(reverse(entries), [&](Entry entry) {
    return entry.number < counters.countRetired(entry.instruction->queue);
  });
  keepNewest(newest - entries.rbegin());
}

static bool reads(const pumice::sim::Instruction &access, unsigned reg,
                  uint16_t halves) {
  return any_of(access.reads, [&](RegisterRange range) {
    return reg - range.first < range.count && (range.halves & halves);
  });
}

std::optional<PendingTranslations::Conflict>
PendingTranslations::findOverwritten(const Instruction &instruction) {
  for (RegisterRange range : instruction.writes)
    for (unsigned reg = range.first; reg - range.first < range.count; ++reg) {
      if (!sources[reg])
        continue;
      auto reader = find_if(reverse(entries), [&](Entry entry) {
        return reads(*entry.instruction, reg, range.halves);
      });
      if (reader == entries.rend())
        continue;
      // Hardware orders a vector load behind the reader's translation.
      if (instruction.unit != Unit::Memory)
        return Conflict{reg, reader->instruction};
      keepNewest(reader - entries.rbegin());
    }
  return std::nullopt;
}

std::optional<PendingTranslations::Conflict>
PendingTranslations::step(const Instruction &instruction,
                          const PendingLoads &counters) {
  Unit unit = instruction.unit;
  bool translates = unit == Unit::Memory || unit == Unit::ScalarMemory;
  // Hardware waits by itself at these, and between scalar and vector accesses.
  bool drains = unit == Unit::Branch || unit == Unit::Barrier ||
                (translates && !entries.empty() &&
                 entries.back().instruction->unit != unit);
  keepNewest(drains ? 0 : instruction.translationsLeft);
  if (std::exchange(followsWait, unit == Unit::Wait))
    dropCompleted(counters);

  if (std::optional<Conflict> conflict = findOverwritten(instruction))
    return conflict;
  if (!translates)
    return std::nullopt;
  // A run of atomics needs a wait only before its first.
  if (instruction.access == Access::Atomic && !entries.empty() &&
      entries.back().instruction->access != Access::Atomic)
    return Conflict{std::nullopt, entries.back().instruction};

  entries.push_back({&instruction, counters.countIssued(instruction.queue)});
  keepNewest(kDepth);
  for (RegisterRange range : instruction.reads)
    for (unsigned i = 0; i < range.count; ++i)
      sources.set(range.first + i);
  return std::nullopt;
}
