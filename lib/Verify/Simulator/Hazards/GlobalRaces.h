// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds two workgroups that touch one byte of an output, not both reading and
// not both atomically, with nothing to order them.
//
// An access A is ordered before an access B of another workgroup by this chain,
// or by several such in a row (AMDGPUUsage, "Memory Model"):
//
//   A, release, atomic write  -->  atomic read, acquire, B
//
// where the read sees that write, or a later atomic update of its value.
//
// Each byte has a history: a list of the accesses to it, newest first. Bytes
// that were used alike share one list, and a list never changes. So it also
// says which writes an atomic read has seen, and chains are only looked for
// when two accesses conflict, which in most kernels is never.
//
// Stores of one value by several workgroups are let through. A language would
// call that a race, but no order of them can leave another value.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_GLOBALRACES_H
#define PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_GLOBALRACES_H

#include "Dispatch.h"
#include "Hazards/GlobalLog.h"

#include "llvm/ADT/DenseSet.h"

namespace pumice::sim {

class GlobalRaces {
public:
  explicit GlobalRaces(const Dispatch &dispatch) : dispatch(dispatch) {}

  /// Takes the workgroups in the order in which their atomics took effect.
  llvm::Error add(uint64_t workgroup, GlobalLog &&log);

  /// A chain led from workgroup `first` to `second`, and ordered two accesses.
  struct Handover {
    uint64_t first, second;
  };
  /// One for each pair of instructions. Had the workgroups run in the other
  /// order, there might have been no chain.
  llvm::ArrayRef<Handover> getHandovers() const { return handovers; }

  /// Give the outputs their bytes from before or after those workgroups. Only
  /// for a kernel that can form chains, or has a workspace.
  void undo(const Region *except = nullptr) const {
    restore(&Page::oldBytes, except);
  }
  void redo(const Region *except = nullptr) const {
    restore(&Page::newBytes, except);
  }

  struct Change {
    uint64_t address;
    /// The instruction and the wave that wrote it last.
    std::string writer;
  };
  /// The first byte of a buffer that no longer is as those workgroups left it.
  /// Buffers that took float atomics do not count.
  std::optional<Change> findChange() const;

private:
  /// The first access of a history. Number 0 is the empty history.
  struct History {
    uint32_t group = 0, event = 0, rest = 0;
    /// The part of `rest` that starts with a write.
    uint32_t nextWrite = 0;
    /// Those of this access, and of all in the list.
    uint16_t effects = 0, allEffects = 0;
  };
  struct Page {
    static constexpr unsigned kShift = 12, kBytes = 1 << kShift;
    /// Splits the cells until the multiples of 1 << `finer` are their borders.
    void refine(unsigned finer);

    /// One for each cell of 1 << `shift` bytes.
    std::vector<uint32_t> histories = {0};
    unsigned shift = kShift;
    /// Valid for the bytes that have been written.
    std::unique_ptr<uint8_t[]> oldBytes, newBytes;
  };
  struct AtomicRead {
    uint32_t event, history;
  };
  struct Group {
    uint64_t id;
    Timeline timeline;
    std::vector<AtomicRead> reads;
  };
  /// For each group, its atomic writes from which chains lead to an event.
  using Sources = llvm::DenseMap<uint32_t, llvm::SmallVector<uint32_t, 2>>;

  // All of these are about events of the last group.
  llvm::Error addBytes(uint32_t event, uint64_t address, unsigned count,
                       const uint8_t *before, const uint8_t *after);
  llvm::Expected<uint32_t> extend(uint32_t history, uint32_t event,
                                  bool keepsValue, uint64_t address);
  const Sources &findSources(uint32_t event, bool needsAcquire);
  bool isReleased(const History &access, const Sources &sources) const;
  llvm::Error report(const History &other, uint32_t event, uint64_t address);
  std::string findRemedy(const History &other, uint32_t event);

  Page &getPage(uint64_t address, bool writes);
  /// Some bytes with one history, which has a write.
  struct Cell {
    const Page &page;
    const History &history;
    /// The offset is in the page.
    uint64_t address, offset;
    llvm::MutableArrayRef<uint8_t> memory;
  };
  void forEachWritten(const Region *except,
                      llvm::function_ref<void(const Cell &)> visit) const;
  void restore(std::unique_ptr<uint8_t[]> Page::*bytes,
               const Region *except) const;

  const Dispatch &dispatch;
  std::vector<Group> groups;
  std::vector<History> histories = {History()};
  llvm::DenseMap<uint64_t, Page> pages;
  std::vector<Handover> handovers;
  /// The slots of the buffers that took float atomics.
  llvm::SmallDenseSet<uint64_t> rounded;
  llvm::DenseSet<std::pair<const Instruction *, const Instruction *>> chained;

  /// The last answer of `extend`, for the current event.
  struct Extension {
    uint32_t from, to;
    bool keepsValue;
  };
  std::optional<Extension> lastExtension;
  /// The last answer of `findSources`, and the histories that it came from.
  Sources lastSources;
  std::vector<uint32_t> lastSeen;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_GLOBALRACES_H
