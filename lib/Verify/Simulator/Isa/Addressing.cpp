// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Isa/Addressing.h"

#include "Workgroup.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

namespace {
/// What a raw access needs of a buffer descriptor.
struct RawBuffer {
  uint64_t base;
  /// The offset at which an access goes out of range.
  uint64_t limit;
  bool isRaw;
};
} // namespace

static uint64_t getLimit(const uint32_t *descriptor, uint32_t scalarOffset,
                         const Chip &chip) {
  uint32_t stride = descriptor[1] >> 16 & 0x3fff, records = descriptor[2];
  uint32_t format = chip.isGfx9()    ? descriptor[3] >> 15 & 0xf
                    : chip.isGfx10() ? descriptor[3] >> 12 & 0x7f
                                     : descriptor[3] >> 12 & 0x3f;
  if (format == 0 || records == 0)
    return 0;
  switch (chip.isRdna() ? descriptor[3] >> 28 & 3 : 3) {
  case 0:
    return stride;
  case 3:
    return records - std::min(records, scalarOffset);
  default:
    return UINT64_MAX;
  }
}

std::pair<uint64_t, uint64_t>
pumice::sim::getBaseAndRecords(const uint32_t *descriptor, const Chip &chip) {
  if (!chip.hasWideDescriptors())
    return {Make_64(descriptor[1] & 0xffff, descriptor[0]), descriptor[2]};
  return {Make_64(descriptor[1] & 0x1ffffff, descriptor[0]),
          Make_64(descriptor[3] & 63, descriptor[2]) << 7 |
              descriptor[1] >> 25};
}

static RawBuffer readDescriptor(const uint32_t *words, uint32_t scalarOffset,
                                const Chip &chip) {
  auto [base, records] = getBaseAndRecords(words, chip);
  base += scalarOffset;
  if (chip.hasWideDescriptors())
    return {base, records - std::min<uint64_t>(records, scalarOffset),
            words[3] >> 12 == 0};
  return {base, getLimit(words, scalarOffset, chip),
          !(words[1] >> 30 || (words[3] >> 23 & 1) || words[3] >> 30)};
}

/// AMD's sources differ on the end of a buffer of gfx1250. By the ISA guide a
/// piece is in range if it fits. By comgr it must also leave a byte spare. And
/// a vector that crosses the end was seen to lose the last dword that fits.
/// Returns false if the wave has failed.
static bool applyDisputedEnd(Wave &wave, unsigned lane, uint64_t room,
                             unsigned bytes, uint8_t &inRange) {
  if (!inRange || room > bytes)
    return true;
  if (room < bytes)
    inRange -= 4;
  if (!wave.group->options.hazards || !(wave.getExec() >> lane & 1))
    return true;
  wave.fail("disputed range: the " + Twine(bytes) + " bytes of lane " +
            Twine(lane) + (room == bytes ? " end exactly at" : " cross") +
            " the descriptor's size, where gfx1250 may drop data that fits; "
            "make the size larger than the end of every valid access");
  return false;
}

bool Addressing::resolveBuffer(Wave &wave, unsigned bytes, unsigned pieceBytes,
                               LaneAddresses &out) const {
  const Chip &chip = *wave.group->dispatch.chip;
  const uint32_t *words = &wave.scalars[descriptor.reg];
  auto [base, limit, isRaw] = readDescriptor(words, wave.get32(scalar), chip);

  // Scalar offsets into scratch count the bytes of a whole wave.
  if (base - GlobalMemory::kScratchBase <= UINT32_MAX) {
    base = GlobalMemory::kPrivateAperture + Lo_32(base) / wave.size;
    limit = UINT64_MAX;
  } else if (!isRaw) {
    wave.fail("the buffer descriptor is swizzled, strided by lane or not yet "
              "written; only linear buffers are simulated",
              is_contained(ArrayRef(words, 4), kPoison)
                  ? FailureKind::Invalid
                  : FailureKind::Unsupported);
    return false;
  }

  bool isWide = chip.hasWideDescriptors();
  uint64_t wrap = isWide ? UINT64_MAX : UINT32_MAX;
  // On gfx9 a stride matters only with an index. Then the descriptor's size
  // counts records, and the offset in a record is not checked.
  uint32_t stride = isIndexed ? words[1] >> 16 & 0x3fff : 0;
  uint32_t records = stride && getLimit(words, 0, chip) ? words[2] : 0;
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    uint32_t index = 0, laneOffset = wave.getLane(vector, lane);
    if (isIndexed)
      index = std::exchange(
          laneOffset,
          vector.count == 2 ? wave.getVector(vector.reg + 1)[lane] : 0);
    uint64_t offset =
        (immediate + laneOffset + uint64_t(index) * stride) & wrap;
    uint64_t room = !stride           ? limit - std::min(limit, offset)
                    : index < records ? bytes
                                      : 0;
    out.addresses[lane] = base + offset;
    out.inRange[lane] = room >= bytes ? bytes : room & ~(pieceBytes - 1);
    if (isWide && !applyDisputedEnd(wave, lane, room, bytes, out.inRange[lane]))
      return false;
  }
  return true;
}

bool Addressing::resolve(Wave &wave, unsigned bytes, unsigned pieceBytes,
                         LaneAddresses &out) const {
  if (mode == Mode::Buffer)
    return resolveBuffer(wave, bytes, pieceBytes, out);
  out.inRange.fill(bytes);
  bool isSigned = wave.group->dispatch.chip->hasSignedLaneOffsets();
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    uint32_t low = wave.getLane(vector, lane);
    int64_t offset =
        (isSigned ? SignExtend64<32>(low) : low) * (isScaled ? bytes : 1) +
        immediate;
    if (mode == Mode::Scratch)
      out.addresses[lane] =
          GlobalMemory::kPrivateAperture + Lo_32(wave.get32(scalar) + offset);
    else if (vector.count == 2)
      out.addresses[lane] =
          Make_64(wave.getVector(vector.reg + 1)[lane], low) + immediate;
    else
      out.addresses[lane] = wave.get64(scalar) + offset;
  }
  return true;
}
