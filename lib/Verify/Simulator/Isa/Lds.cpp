// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Loads, stores and atomics on the LDS, and their bank conflicts.

#include "Isa/Transfer.h"
#include "Workgroup.h"

using namespace llvm;
using namespace pumice::sim;

/// The cycles in which the banks serve the lanes `lanes` of `access`: the most
/// distinct dwords that are wanted from one bank.
static unsigned countGroupCycles(const LdsAccess &access, uint64_t lanes,
                                 unsigned banks) {
  std::array<uint32_t, 64> first;
  uint64_t used = 0;
  SmallVector<uint32_t, 128> extra;
  for (unsigned lane : Lanes(lanes)) {
    uint32_t last = (access.addresses[lane] + access.bytes - 1) / 4;
    for (uint32_t dword = access.addresses[lane] / 4; dword <= last; ++dword) {
      unsigned bank = dword & (banks - 1);
      if (!(used >> bank & 1))
        first[bank] = dword;
      else if (first[bank] != dword)
        extra.push_back(dword);
      used |= 1ull << bank;
    }
  }
  if (extra.empty())
    return 1;
  sort(extra);
  std::array<uint8_t, 64> counts = {};
  for (uint32_t dword : make_range(extra.begin(), unique(extra)))
    ++counts[dword & (banks - 1)];
  return 1 + *max_element(counts);
}

void pumice::sim::countLdsCycles(Wave &wave, const LdsAccess &access) {
  const Chip &chip = *wave.group->dispatch.chip;
  unsigned banks = chip.getLdsBanks();
  unsigned size = banks / bit_ceil(divideCeil(access.bytes, 4));

  // The lanes that are served together are runs, but for 128-bit reads.
  static constexpr uint32_t kOfEight[] = {0x00f0000f, 0x000f00f0, 0xf0000f00,
                                          0x0f00f000};
  static constexpr uint32_t kOfSixteen[] = {0x0ff0f00f, 0xf00f0ff0};
  bool areRuns = access.bytes != 16 || access.kind != Access::Read ||
                 chip.isGfx10() || chip.isGfx12();
  for (unsigned start = 0; start < wave.size; start += size) {
    uint64_t group = maskTrailingOnes<uint64_t>(size) << start;
    if (!areRuns)
      group = uint64_t((size == 8 ? kOfEight : kOfSixteen)[start % 32 / size])
              << (start & 32);
    unsigned cycles = countGroupCycles(access, access.lanes & group, banks);
    wave.step.ldsCycles += cycles;
    wave.step.conflictCycles += cycles - 1;
  }
}

/// Fills in the addresses and has them checked. Returns false on a fault.
static bool beginAccess(Wave &wave, const Operand &address, uint32_t offset,
                        unsigned alignment, LdsAccess &access,
                        const WaveBytes *data = nullptr) {
  const uint32_t *base = wave.getVector(address.reg);
  for (unsigned lane = 0; lane < wave.size; ++lane)
    access.addresses[lane] = base[lane] + offset;
  const Dispatch &dispatch = wave.group->dispatch;
  if (dispatch.chip->misreadsUnalignedLds() && dispatch.kernel.spansCus &&
      access.bytes > 4)
    alignment = bit_ceil(access.bytes);
  if (alignment > 1)
    for (unsigned lane : Lanes(access.lanes))
      if (access.addresses[lane] % alignment) {
        wave.fail("lane " + Twine(lane) + " has the LDS address " +
                  Twine(access.addresses[lane]) +
                  ", which must be a multiple of " + Twine(alignment));
        return false;
      }
  if (!wave.group->admitLdsAccess(wave, access, data))
    return false;
  countLdsCycles(wave, access);
  return true;
}

/// A copy whose size is a constant in the usual cases.
static void copyBytes(uint8_t *to, const uint8_t *from, unsigned bytes) {
  if (bytes == 16)
    std::memcpy(to, from, 16);
  else if (bytes == 8)
    std::memcpy(to, from, 8);
  else
    std::memcpy(to, from, bytes);
}

namespace {
/// One address of a load or store. The two-address forms have two.
struct Piece {
  uint32_t offset;
  unsigned reg;
};
} // namespace

static InstructionPtr makeLoad(Transfer transfer, Operand address,
                               const SmallVector<Piece, 2> &pieces) {
  return makeInstruction(Unit::Lds, [=](Wave &wave) {
    LdsAccess access = {
        wave.current, Access::Read, transfer.bytes, wave.getExec(), {}};
    if (transfer.transposedBytes && access.lanes != wave.getAllLanes())
      return wave.fail("a transposing read needs all lanes active");
    // The result may replace the address, so both pieces are read first.
    std::array<WaveBytes, 2> data;
    for (auto [piece, bytes] : zip(pieces, data)) {
      if (!beginAccess(wave, address, piece.offset,
                       transfer.transposedBytes ? 8 : 1, access))
        return;
      for (unsigned lane : Lanes(access.lanes))
        copyBytes(bytes[lane].data(), &wave.group->lds[access.addresses[lane]],
                  transfer.bytes);
    }
    for (auto [piece, bytes] : zip(pieces, data))
      transfer.scatter(wave, piece.reg, access.lanes, bytes);
  });
}

static InstructionPtr makeStore(Transfer transfer, Operand address,
                                const SmallVector<Piece, 2> &pieces) {
  return makeInstruction(Unit::Lds, [=](Wave &wave) {
    LdsAccess access = {
        wave.current, Access::Write, transfer.bytes, wave.getExec(), {}};
    WaveBytes data;
    for (Piece piece : pieces) {
      transfer.gather(wave, piece.reg, access.lanes, data);
      if (!beginAccess(wave, address, piece.offset, 1, access, &data))
        return;
      for (unsigned lane : Lanes(access.lanes))
        copyBytes(&wave.group->lds[access.addresses[lane]], data[lane].data(),
                  transfer.bytes);
    }
  });
}

static InstructionPtr decodeTransfer(StringRef name, bool isLoad,
                                     Syntax &syntax, const Kernel &kernel) {
  bool isPair = name.consume_front("2") || name.consume_front("_2addr");
  bool isStrided =
      name.consume_front("st64") || name.consume_front("_stride64");
  std::optional<Transfer> transfer = Transfer::parse(name.drop_front());
  ArrayRef<Operand> operands = syntax.operands;
  if (!transfer || operands.size() != (isPair && !isLoad ? 3 : 2))
    return nullptr;
  Operand address = operands[isLoad], data = operands[!isLoad];

  SmallVector<Piece, 2> pieces;
  auto takeOffset = [&](StringRef modifier, unsigned unit) -> uint32_t {
    return syntax.takeInteger(modifier).value_or(0) * unit;
  };
  if (isPair) {
    unsigned unit = transfer->bytes * (isStrided ? 64 : 1);
    pieces = {{takeOffset("offset0", unit), data.reg},
              {takeOffset("offset1", unit),
               isLoad ? data.reg + transfer->bytes / 4 : operands[2].reg}};
  } else {
    pieces = {{takeOffset("offset", 1), data.reg}};
  }

  InstructionPtr instruction =
      (isLoad ? makeLoad : makeStore)(*transfer, address, pieces);
  instruction->addRead(address);
  if (isLoad)
    instruction->addWrite(data, transfer->getLoadedHalves(kernel));
  else
    for (const Operand &operand : operands.drop_front())
      instruction->addRead(operand, transfer->getStoredHalves());
  return instruction;
}

static InstructionPtr decodeAtomic(StringRef name, Syntax &syntax) {
  std::optional<AtomicOp> op = AtomicOp::parse(name);
  bool returns = name.contains("_rtn");
  if (!op || syntax.operands.size() != 2u + returns + op->compares)
    return nullptr;
  ArrayRef<Operand> sources = ArrayRef(syntax.operands).drop_front(returns);
  Operand result = syntax.operands[0], address = sources[0];
  Operand value = sources[1], expected = sources.back();
  // gfx11 exchanged these two, and renamed the instruction.
  if (name.starts_with("cmpst_"))
    std::swap(value, expected);
  uint32_t offset = syntax.takeInteger("offset").value_or(0);

  InstructionPtr instruction =
      makeInstruction(Unit::Lds, [=, op = *op](Wave &wave) {
        LdsAccess access = {
            wave.current, Access::Atomic, op.bytes, wave.getExec(), {}};
        if (!beginAccess(wave, address, offset, op.bytes, access))
          return;
        for (unsigned lane : Lanes(access.lanes)) {
          uint8_t *place = &wave.group->lds[access.addresses[lane]];
          uint64_t old = 0;
          std::memcpy(&old, place, op.bytes);
          uint64_t updated = op.apply(old, op.read(wave, value.reg, lane),
                                      op.read(wave, expected.reg, lane));
          std::memcpy(place, &updated, op.bytes);
          if (returns)
            op.write(wave, result.reg, lane, old);
        }
      });
  for (const Operand &source : sources)
    instruction->addRead(source);
  if (returns)
    instruction->addWrite(result);
  return instruction;
}

InstructionPtr pumice::sim::decodeLds(Syntax &syntax, const Kernel &kernel) {
  StringRef name = syntax.mnemonic;
  if (!name.consume_front("ds_"))
    return nullptr;
  InstructionPtr instruction;
  if (name.consume_front("read") || name.consume_front("load"))
    instruction = decodeTransfer(name, /*isLoad=*/true, syntax, kernel);
  else if (!name.starts_with("storexchg") &&
           (name.consume_front("write") || name.consume_front("store")))
    instruction = decodeTransfer(name, /*isLoad=*/false, syntax, kernel);
  else
    instruction = decodeAtomic(name, syntax);
  if (instruction) {
    instruction->queue = Queue::Lds;
    instruction->addRead(kExec, kernel.waveSize / 32);
  }
  return instruction;
}
