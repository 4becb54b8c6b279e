// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Direct copies from global memory to LDS.

#include "Expansion.h"

#include "pumice/Support/Diagnostics.h"

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

static unsigned getVectorSize(CopyOp op) {
  return 128 / op.getTile().getElementTypeBitWidth();
}

static LogicalResult refuseLayout(CopyOp op) {
  return op.emitOpError("has a layout or swizzle that the target cannot copy "
                        "in; let tile-pipeline choose them");
}

/// Each instruction of a wave fills one block of LDS, lane after lane. So the
/// swizzle applies to the source instead: a lane fetches for whichever lane of
/// the layout has the vector that belongs in its place.
LogicalResult Expansion::copyBlocks(CopyOp op, const LdsStage &stage) {
  const LinearLayout &layout = op.getLayout();
  Bases swizzle = op.getBuffer().getDefiningOp<LdsAllocOp>().getSwizzleBases();
  if (swizzle.size() != layout.shape.getNumBits() ||
      layout.lanes.size() != workgroup.laneBits ||
      layout.waves.size() != workgroup.waveBits)
    return refuseLayout(op);
  unsigned size = getVectorSize(op), bits = 128 / size;
  Bits inBlock = (size << workgroup.laneBits) - 1;
  auto getOffset = [&](Bits position) {
    return pumice::applyBases(swizzle, position);
  };
  Span lanes(map_to_vector<8>(layout.lanes, getOffset));
  bool fits = true;
  auto findLane = [&](Bits offset) {
    std::optional<Bits> lane = lanes.solve(offset & inBlock);
    fits &= lane.has_value();
    return lane.value_or(0);
  };

  Bases threadBases, waveBlocks;
  for (unsigned bit = 0; bit < workgroup.laneBits; ++bit)
    threadBases.push_back(findLane(size << bit));
  for (Bits wave : layout.waves) {
    threadBases.push_back(1U << threadBases.size() | findLane(getOffset(wave)));
    waveBlocks.push_back((getOffset(wave) & ~inBlock) * bits / 8);
  }
  for (unsigned bit = 0; 1U << bit < size; ++bit)
    fits &= getOffset(layout.registers[bit]) == 1U << bit;
  Value thread = applyBases(backend->getThreadId(), threadBases);
  Value ofWave =
      b.add(applyBases(backend->getWaveId(), waveBlocks), stage.offset);

  Indexer source(*this, op, layout);
  for (unsigned reg = 0; reg < layout.getNumRegisters(); reg += size) {
    auto element = static_cast<Bits>(layout.getElement(reg));
    Bits position = element & layout.shape.getAllBits();
    Bits offset = getOffset(position) | (element ^ position);
    Bits flip = findLane(offset), block = (offset & ~inBlock) * bits / 8;
    if (!fits || (block & getSupport(waveBlocks)))
      return refuseLayout(op);
    source.setThread(flip ? b.binary<LLVM::XOrOp>(thread, b.i32(flip))
                          : thread);
    // An immediate would move the destination too.
    backend->copyToLds(getAddress(source, op.getSource(),
                                  {source.map.addresses[reg], size, {}}, bits,
                                  {}, /*takesImmediate=*/false),
                       b.offsetPointer(lds, ofWave), stage.start + block);
  }
  return success();
}

LogicalResult Expansion::expandCopy(CopyOp op) {
  const Family &family = workgroup.target->family;
  if (!family.copyAlignment)
    return emitUnsupported(op.getLoc())
           << workgroup.target->chip << " has no direct copies to LDS; use "
           << "tile.load and tile.lds_store";
  if (family.hasBufferDescriptors &&
      !isa<ResourceType>(op.getSource().getType()))
    return op.emitOpError(
        "needs a descriptor; run tile-lower-buffer-rsrc first");
  FailureOr<LdsStage> stage =
      getStage(op, op.getBuffer(), op.getTrip(), op.getStage());
  if (failed(stage) || failed(copyBlocks(op, *stage)))
    return failure();
  backend->endCopy();
  return success();
}

void Expansion::expandAwait(AwaitCopiesOp op) {
  // To count too few only makes the wait longer.
  uint64_t vectors = 0;
  for (Value buffer : op.getBuffers()) {
    std::optional<unsigned> fewest;
    for (Operation *user : buffer.getUsers())
      if (auto copy = dyn_cast<CopyOp>(user))
        fewest =
            std::min(fewest.value_or(UINT_MAX),
                     copy.getLayout().getNumRegisters() / getVectorSize(copy));
    vectors += fewest.value_or(0);
  }
  backend->awaitCopies(op.getLeaving() * op.getBuffers().size(),
                       op.getLeaving() * vectors);
}
