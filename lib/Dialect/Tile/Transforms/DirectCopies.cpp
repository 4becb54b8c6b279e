// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DirectCopies.h"

#include "AnchorLayouts.h"
#include "pumice/Algebra/LdsMap.h"
#include "pumice/Algebra/Panels.h"

using namespace pumice;
using namespace pumice::tile;

/// Each copy of a wave must fill one block of LDS: AMD's lanes can only write
/// consecutive bytes, and Hopper fetches a line again for each row that it goes
/// to. Conflicts depend on banks alone, so this keeps the bank of each element,
/// gives the lanes bits that reach all banks, and numbers the rows anew.
/// `order` has the bits by their stride in global memory.
static std::optional<LinearLayout> makeConsecutive(const TileShape &shape,
                                                   ArrayRef<Bits> order,
                                                   unsigned vectorBits,
                                                   Bases &swizzle,
                                                   const Workgroup &workgroup) {
  unsigned blockBits = vectorBits + workgroup.laneBits;
  unsigned bankBits =
      vectorBits + llvm::Log2_32(workgroup.target->family.ldsBanks / 4);
  if (order.size() < blockBits + workgroup.waveBits)
    return std::nullopt;
  auto getOffset = [&](Bits bit) -> Bits & {
    return swizzle[llvm::Log2_32(bit)];
  };

  Span banks;
  Bases inBlock, outside;
  unsigned row = bankBits;
  for (Bits bit : order) {
    Bits &offset = getOffset(bit);
    offset &= (1U << bankBits) - 1;
    bool isNewBank = banks.add(offset);
    (isNewBank || row < blockBits ? inBlock : outside).push_back(bit);
    if (!isNewBank)
      offset |= 1U << row++;
  }
  ArrayRef<Bits> vector = ArrayRef(inBlock).take_front(vectorBits);
  Bases threads(ArrayRef(inBlock).drop_front(vectorBits));
  threads.append(outside);
  return LinearLayout::deal(shape, threads, workgroup.laneBits,
                            workgroup.waveBits, vector);
}

/// A dot that reads the buffer has fixed its swizzle, so the lanes follow that.
static std::optional<LinearLayout> followPanels(const TileShape &shape,
                                                ArrayRef<Bits> swizzle,
                                                unsigned elementBits,
                                                const Workgroup &workgroup) {
  std::optional<Panels> panels = Panels::match(swizzle, elementBits);
  unsigned vectorBits = llvm::Log2_32(128 / elementBits);
  if (!panels ||
      swizzle.size() < vectorBits + workgroup.laneBits + workgroup.waveBits)
    return std::nullopt;
  Bases order(swizzle.size());
  for (auto [bit, place] : enumerate(panels->places))
    order[llvm::countr_zero(place)] = 1U << bit;
  return LinearLayout::deal(shape, ArrayRef(order).drop_front(vectorBits),
                            workgroup.laneBits, workgroup.waveBits,
                            ArrayRef(order).take_front(vectorBits));
}

std::optional<LinearLayout>
tile::prepareDirectCopy(LdsStoreOp store, const Workgroup &workgroup) {
  const Family &family = workgroup.target->family;
  auto load = store.getValue().getDefiningOp<LoadOp>();
  if (!family.copyAlignment || !load || !getLayout(load) ||
      !is_contained({4U, 8U, 16U, 32U}, getElementBits(load)))
    return std::nullopt;
  const TileShape &shape = getLayout(load)->shape;
  const IndexMap &from = load.getMap().getValue();
  auto alloc = store.getBuffer().getDefiningOp<LdsAllocOp>();
  Bases swizzle = alloc.getSwizzleBases();
  if (swizzle.size() != shape.getNumBits() ||
      store.getMap().getValue() != IndexValueMap::getIdentity(shape).map)
    return std::nullopt;
  // Only a descriptor can mask such a copy, and a far-flung tile may get none.
  unsigned bits = getElementBits(load), size = 128 / bits;
  if (IndexRange range = from.index.getRange();
      family.hasBufferDescriptors &&
      range.hi - range.lo + 2 > int64_t(INT32_MAX) * 8 / bits)
    return std::nullopt;

  std::optional<LinearLayout> layout =
      any_of(alloc->getUsers(), llvm::IsaPred<LdsViewOp>)
          ? followPanels(shape, swizzle, bits, workgroup)
          : makeConsecutive(shape, sortBitsByStride(from), llvm::Log2_32(size),
                            swizzle, workgroup);
  auto isWhole = [&](ArrayRef<ThreadMap::Vector> vectors) {
    return vectors.size() * size == layout->getNumRegisters() &&
           all_of(vectors, [&](const ThreadMap::Vector &vector) {
             return vector.isWhole(size);
           });
  };
  if (!layout ||
      !isWhole(ThreadMap(from, *layout)
                   .getVectors(size, family.copyAlignment * 8 / bits)) ||
      !isWhole(
          LdsMap(ThreadMap(store.getMap().getValue(), *layout), swizzle, size)
              .vectors))
    return std::nullopt;
  alloc.setSwizzle(SmallVector<int32_t>(swizzle.begin(), swizzle.end()));
  return layout;
}
