// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The device's address space. Each buffer has a terabyte to itself, so the top
// bits of an address name it and no overrun reaches a neighbour. The workspace
// has a slot too, but its addresses are in the code object's, since the code
// reaches it from the program counter.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MEMORY_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MEMORY_H

#include "pumice/Verify/Simulator/Simulator.h"
#include "llvm/ADT/BitVector.h"

#include <cstring>

namespace pumice::sim {

/// Tells the bytes of a strided tensor from the gaps between them.
class ElementMask {
public:
  explicit ElementMask(const ElementLayout &layout);

  /// Whether all `size` bytes from `offset` belong to elements.
  bool covers(uint64_t offset, uint64_t size) const;

private:
  struct Dimension {
    uint64_t stride, extent;
  };
  /// The number of bytes from `offset` to the end of its run; 0 in a gap.
  uint64_t getRunLeft(uint64_t offset) const;

  /// Contiguous bytes, repeated along `dimensions` (widest stride first).
  uint64_t run;
  std::vector<Dimension> dimensions;
  /// Used instead where dimensions interleave.
  llvm::BitVector bitmap;
};

struct Region {
  std::string name;
  uint64_t base = 0, size = 0;
  llvm::MutableArrayRef<uint8_t> bytes;
  bool isOutput = false;
  /// `bytes` repeats, and is never written.
  bool isSynthetic = false;
  std::optional<ElementMask> writable;

  bool holds(uint64_t address, uint64_t count) const {
    return address >= base && address - base + count <= size;
  }

  void read(uint64_t address, void *out, unsigned count) const {
    uint64_t offset = address - base;
    if (isSynthetic)
      offset %= bytes.size();
    if (offset + count <= bytes.size()) {
      std::memcpy(out, bytes.data() + offset, count);
      return;
    }
    for (unsigned i = 0; i < count; ++i)
      static_cast<uint8_t *>(out)[i] = bytes[(offset + i) % bytes.size()];
  }
};

class GlobalMemory {
public:
  static constexpr unsigned kSlotBits = 40;
  static constexpr uint64_t kImageBase = 1ull << kSlotBits;
  static constexpr uint64_t kKernargBase = 2ull << kSlotBits;
  static constexpr uint64_t kPacketBase = 3ull << kSlotBits;
  /// Where the scratch descriptor points; the memory itself is each wave's.
  static constexpr uint64_t kScratchBase = 4ull << kSlotBits;
  static constexpr unsigned kFirstBufferSlot = 5;
  /// A buffer descriptor holds 48 bits of address.
  static constexpr unsigned kMaxBuffers = 256 - kFirstBufferSlot;
  static constexpr uint64_t kMaxBufferBytes = Buffer::kUnknownSize;
  /// The flat addresses of LDS and of scratch.
  static constexpr uint64_t kSharedAperture = 1ull << 48;
  static constexpr uint64_t kPrivateAperture = 2ull << 48;

  GlobalMemory() : regions(kFirstBufferSlot) {}

  void mapConstant(uint64_t base, llvm::StringRef name,
                   llvm::MutableArrayRef<uint8_t> bytes);
  /// Returns the buffer's address.
  uint64_t mapBuffer(const Buffer &buffer);
  /// Comes after all buffers.
  void mapWorkspace(uint64_t base, llvm::MutableArrayRef<uint8_t> bytes);

  /// The slot of an address, or of the cache line that starts there.
  uint64_t getSlot(uint64_t address) const {
    return address - workspaceStart < workspaceSpan ? regions.size() - 1
                                                    : address >> kSlotBits;
  }
  /// Null if the code object has none.
  const Region *getWorkspace() const {
    return workspaceSpan ? &regions.back() : nullptr;
  }

  /// The region that holds all `count` bytes from `address`, or null.
  const Region *find(uint64_t address, uint64_t count) const {
    // A line may hold both the workspace's start and what comes before it.
    for (uint64_t slot : {getSlot(address), address >> kSlotBits})
      if (slot < regions.size() && regions[slot].holds(address, count))
        return &regions[slot];
    return nullptr;
  }

  /// By slot.
  llvm::ArrayRef<Region> getRegions() const { return regions; }

  /// Such as "0x500fffff010 (byte 16 of 'a', which has 8)".
  std::string describe(uint64_t address) const;

private:
  std::vector<Region> regions;
  /// From the start of the workspace's first cache line to its end.
  uint64_t workspaceStart = 0, workspaceSpan = 0;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MEMORY_H
