// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Isa/Addressing.h"

#include "Workgroup.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

/// The offset at which a raw access goes out of range.
static uint64_t getLimit(const uint32_t *descriptor, uint32_t scalarOffset,
                         const Chip &chip) {
  uint32_t stride = descriptor[1] >> 16 & 0x3fff, records = descriptor[2];
  uint32_t format = !chip.isRdna()                 ? descriptor[3] >> 15 & 0xf
                    : chip.family == Family::Rdna2 ? descriptor[3] >> 12 & 0x7f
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

bool Addressing::resolveBuffer(Wave &wave, unsigned bytes, unsigned pieceBytes,
                               LaneAddresses &out) const {
  const Chip &chip = *wave.group->dispatch.chip;
  const uint32_t *words = &wave.scalars[descriptor.reg];
  uint64_t base = Make_64(words[1] & 0xffff, words[0]);
  uint32_t scalarOffset = wave.get32(scalar);
  uint64_t limit = getLimit(words, scalarOffset, chip);
  base += scalarOffset;

  // Scalar offsets into scratch count the bytes of a whole wave.
  if (base - GlobalMemory::kScratchBase <= UINT32_MAX) {
    base = GlobalMemory::kPrivateAperture + Lo_32(base) / wave.size;
    limit = UINT64_MAX;
  } else if (words[1] >> 30 || (words[3] >> 23 & 1) || words[3] >> 30 ||
             (!chip.isRdna() && words[1] >> 16)) {
    wave.fail("the buffer descriptor is swizzled, strided or not yet written; "
              "only raw buffers are simulated",
              is_contained(ArrayRef(words, 4), kPoison)
                  ? FailureKind::Invalid
                  : FailureKind::Unsupported);
    return false;
  }

  for (unsigned lane = 0; lane < wave.size; ++lane) {
    uint32_t offset = immediate + wave.getLane(vector, lane);
    uint64_t room = limit - std::min<uint64_t>(limit, offset);
    out.addresses[lane] = base + offset;
    out.inRange[lane] = room >= bytes ? bytes : room & ~(pieceBytes - 1);
  }
  return true;
}

bool Addressing::resolve(Wave &wave, unsigned bytes, unsigned pieceBytes,
                         LaneAddresses &out) const {
  if (mode == Mode::Buffer)
    return resolveBuffer(wave, bytes, pieceBytes, out);
  out.inRange.fill(bytes);
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    uint32_t low = wave.getLane(vector, lane);
    if (mode == Mode::Scratch)
      out.addresses[lane] = GlobalMemory::kPrivateAperture +
                            Lo_32(wave.get32(scalar) + low + immediate);
    else if (vector.count == 2)
      out.addresses[lane] =
          Make_64(wave.getVector(vector.reg + 1)[lane], low) + immediate;
    else
      out.addresses[lane] = wave.get64(scalar) + low + immediate;
  }
  return true;
}
