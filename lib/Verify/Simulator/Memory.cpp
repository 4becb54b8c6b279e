// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <sys/mman.h>

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

Expected<LazyMemory> LazyMemory::allocate(uint64_t size) {
  // Unreserved, so that the size may exceed the host's memory.
  size_t mapped = std::max<uint64_t>(size, 1);
  void *base = mmap(nullptr, mapped, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED)
    return unsupported("the host cannot map " + Twine(size) + " bytes");
  LazyMemory memory;
  memory.block = sys::OwningMemoryBlock(sys::MemoryBlock(base, mapped));
  memory.size = size;
  return memory;
}

ElementMask::ElementMask(const ElementLayout &layout)
    : run(is_contained(layout.shape, 0) ? 0 : layout.elementBytes) {
  std::vector<Dimension> sorted;
  for (auto [extent, stride] : zip(layout.shape, layout.strides))
    if (extent > 1 && stride > 0 && run)
      sorted.push_back(
          {uint64_t(stride) * layout.elementBytes, uint64_t(extent)});
  sort(sorted, [](Dimension a, Dimension b) { return a.stride < b.stride; });

  uint64_t span = run, runs = 1;
  bool interleaved = false;
  for (Dimension dimension : sorted) {
    bool extendsRun = dimensions.empty() && dimension.stride <= run;
    interleaved |= !extendsRun && dimension.stride < span;
    span += (dimension.extent - 1) * dimension.stride;
    if (extendsRun) {
      run = span;
      continue;
    }
    dimensions.insert(dimensions.begin(), dimension);
    runs = SaturatingMultiply(runs, dimension.extent);
  }
  if (!interleaved)
    return;
  // Too big for a bitmap, or too long to mark: only the ends are guarded.
  if (!isUInt<28>(std::max(span, SaturatingMultiply(runs, run)))) {
    run = span;
    dimensions.clear();
    return;
  }
  bitmap.resize(span);
  auto mark = [&](auto &self, size_t depth, uint64_t offset) -> void {
    if (depth == dimensions.size()) {
      bitmap.set(offset, offset + run);
      return;
    }
    for (uint64_t i = 0; i < dimensions[depth].extent; ++i)
      self(self, depth + 1, offset + i * dimensions[depth].stride);
  };
  mark(mark, 0, 0);
}

uint64_t ElementMask::getRunLeft(uint64_t offset) const {
  if (!bitmap.empty())
    return offset < bitmap.size() && bitmap[offset];
  for (Dimension dimension : dimensions)
    offset -= std::min(offset / dimension.stride, dimension.extent - 1) *
              dimension.stride;
  return offset < run ? run - offset : 0;
}

bool ElementMask::covers(uint64_t offset, uint64_t size) const {
  for (uint64_t end = offset + size; offset < end;) {
    uint64_t left = getRunLeft(offset);
    if (!left)
      return false;
    offset += left;
  }
  return true;
}

void GlobalMemory::mapConstant(uint64_t base, StringRef name,
                               MutableArrayRef<uint8_t> bytes) {
  Region &region = regions[base >> kSlotBits];
  region.name = name;
  region.base = base;
  region.size = bytes.size();
  region.bytes = bytes;
}

uint64_t sim::getBufferAddress(size_t number) {
  // A page below a multiple of 4 GiB, so that a lost carry shows.
  uint64_t slot = GlobalMemory::kFirstBufferSlot + number;
  return (slot << GlobalMemory::kSlotBits) + 0xfffff000;
}

uint64_t GlobalMemory::mapBuffer(const Buffer &buffer) {
  uint64_t base =
      getBufferAddress(regions.size() - kFirstBufferSlot) + buffer.misalignment;
  Region &region = regions.emplace_back();
  region.name = "'" + buffer.name + "'";
  region.base = base;
  region.size = buffer.syntheticSize.value_or(buffer.bytes.size());
  region.bytes = buffer.bytes;
  region.isOutput = buffer.role == Buffer::Role::Output;
  region.isSynthetic = buffer.syntheticSize.has_value();
  if (buffer.writable)
    region.writable.emplace(*buffer.writable);
  return base;
}

void GlobalMemory::mapWorkspace(uint64_t base, MutableArrayRef<uint8_t> bytes) {
  constexpr uint64_t kLongestLine = 128;
  Region &region = regions.emplace_back();
  region.name = "the workspace";
  region.base = base;
  region.size = bytes.size();
  region.bytes = bytes;
  region.isOutput = true;
  workspaceStart = alignDown(base, kLongestLine);
  workspaceSpan = base + bytes.size() - workspaceStart;
}

std::string GlobalMemory::describe(uint64_t address) const {
  std::string text = "0x" + utohexstr(address, /*LowerCase=*/true);
  uint64_t slot = address >> kSlotBits;
  if (slot == 0)
    return text + " (from a null pointer; does the launch list every buffer?)";
  const Region *workspace = getWorkspace();
  if (slot >= regions.size() || regions[slot].name.empty() ||
      &regions[slot] == workspace)
    return text + " (near no buffer)";
  bool isNearWorkspace =
      workspace && slot == kImageBase >> kSlotBits && address >= workspaceStart;
  const Region &region = isNearWorkspace ? *workspace : regions[slot];
  return text + " (byte " + itostr(int64_t(address - region.base)) + " of " +
         region.name + ", which has " + utostr(region.size) + ")";
}
