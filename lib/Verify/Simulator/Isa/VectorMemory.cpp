// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Buffer, global, flat and scratch instructions: loads (also to LDS), stores
// and atomics.

#include "Isa/Addressing.h"
#include "Isa/CachePolicy.h"
#include "Isa/Transfer.h"
#include "Workgroup.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

namespace {
struct MemoryInstruction final : Instruction {
  MemoryInstruction() : Instruction(Unit::Memory) {}
  void execute(Wave &wave) const override;

  /// Moves one lane's bytes. Returns false if the wave has failed.
  bool move(Wave &wave, unsigned lane, uint64_t address, unsigned bytes,
            LaneBytes &data) const;
  void update(Wave &wave, unsigned lane, LaneBytes &data) const;
  void writeToLds(Wave &wave, WaveBytes &data) const;
  void traceLines(Wave &wave, const LaneAddresses &where) const;

  Addressing addressing;
  Transfer transfer;
  std::optional<AtomicOp> atomic;
  /// Either may be off.
  Operand source, result;
  bool toLds = false;
};
} // namespace

/// Replaces the old value in `data` by the new one.
void MemoryInstruction::update(Wave &wave, unsigned lane,
                               LaneBytes &data) const {
  uint64_t old = 0;
  std::memcpy(&old, data.data(), atomic->bytes);
  unsigned second = source.reg + (atomic->compares ? atomic->bytes / 4 : 0);
  uint64_t updated = atomic->apply(old, atomic->read(wave, source.reg, lane),
                                   atomic->read(wave, second, lane));
  std::memcpy(data.data(), &updated, atomic->bytes);
}

bool MemoryInstruction::move(Wave &wave, unsigned lane, uint64_t address,
                             unsigned bytes, LaneBytes &data) const {
  Workgroup &group = *wave.group;
  uint64_t scratchBytes = group.dispatch.scratchBytes;
  if (uint64_t offset = address - GlobalMemory::kPrivateAperture;
      offset <= UINT32_MAX && !atomic) {
    if (offset + bytes > scratchBytes) {
      wave.fail("lane " + Twine(lane) + " uses scratch at " + Twine(offset) +
                ", but has only " + Twine(scratchBytes) + " bytes");
      return false;
    }
    uint8_t *place = &wave.scratch[lane * scratchBytes + offset];
    if (access == Access::Read)
      std::memcpy(data.data(), place, bytes);
    else
      std::memcpy(place, data.data(), bytes);
    return true;
  }
  if (address - GlobalMemory::kSharedAperture <= UINT32_MAX) {
    wave.fail("a flat access to LDS is not simulated; give the pointer its "
              "address space",
              FailureKind::Unsupported);
    return false;
  }

  const Region *region = group.dispatch.memory.find(address, bytes);
  if (!region || (atomic && address % bytes)) {
    wave.fail("lane " + Twine(lane) +
              (access == Access::Read ? " loads " : " stores ") + Twine(bytes) +
              " bytes at " + group.dispatch.memory.describe(address) +
              (region ? ", but an atomic must be aligned to its size"
                      : ", outside the launch's buffers"));
    return false;
  }
  if (region->isOutput)
    group.awaitTurn(*this);
  if (access == Access::Read) {
    region->read(address, data.data(), bytes);
    group.counters.globalBytesRead += bytes;
    return group.logAccess(wave, *region, address, bytes);
  }
  if (atomic) {
    group.readForAtomic(wave, *region, address, bytes, data.data());
    group.counters.globalBytesRead += result.isOff() ? 0 : bytes;
  }

  LaneBytes stored = data;
  if (atomic)
    update(wave, lane, stored);
  return group.store(wave, "lane " + Twine(lane), *region, address, bytes,
                     stored.data());
}

void MemoryInstruction::writeToLds(Wave &wave, WaveBytes &data) const {
  // A lane's slot is a dword, or four.
  unsigned slot = transfer.bytes <= 4 ? 4 : 16;
  LdsAccess write = {
      this, Access::Write, std::max(transfer.bytes, 4u), wave.getExec(), {}};
  for (unsigned lane = 0; lane < wave.size; ++lane)
    write.addresses[lane] =
        wave.scalars[kM0] + addressing.immediate + uint64_t(lane) * slot;
  for (LaneBytes &bytes : data)
    if (transfer.isSigned && (bytes[transfer.bytes - 1] & 0x80))
      std::fill(bytes.begin() + transfer.bytes, bytes.end(), 0xff);
  if (!wave.group->admitLdsAccess(wave, write, &data))
    return;
  countLdsCycles(wave, write);
  for (unsigned lane : Lanes(write.lanes))
    std::memcpy(&wave.group->lds[write.addresses[lane]], data[lane].data(),
                write.bytes);
}

/// The most lanes that have one address.
static unsigned countTurns(uint64_t lanes, const LaneAddresses &where) {
  SmallDenseMap<uint64_t, unsigned, 2 * kMaxLanes> counts;
  unsigned most = 0;
  for (unsigned lane : Lanes(lanes))
    if (where.inRange[lane])
      most = std::max(most, ++counts[where.addresses[lane]]);
  return most;
}

void MemoryInstruction::traceLines(Wave &wave,
                                   const LaneAddresses &where) const {
  uint64_t size = access == Access::Read
                      ? wave.group->dispatch.chip->getCacheLineBytes()
                      : kWriteRequestBytes;
  SmallVector<uint64_t, 2 * kMaxLanes> lines;
  auto touch = [&](uint64_t address) {
    if (lines.empty() || lines.back() != (address & -size))
      lines.push_back(address & -size);
  };
  for (unsigned lane : Lanes(wave.getExec())) {
    uint64_t address = where.addresses[lane], bytes = where.inRange[lane];
    if (!bytes)
      continue;
    if (address < GlobalMemory::kPrivateAperture) {
      touch(address);
      touch(address + bytes - 1);
      continue;
    }
    // Hardware interleaves the lanes' scratch, a dword at a time.
    uint64_t base = GlobalMemory::kScratchBase + (uint64_t(wave.index) << 32);
    for (uint64_t byte = 0; byte < bytes; byte += 4)
      touch(base + ((Lo_32(address) + byte) / 4 * wave.size + lane) * 4);
  }
  sort(lines);
  lines.erase(unique(lines), lines.end());
  append_range(wave.trace->lines, lines);
  wave.step.lines = lines.size();
  if (atomic)
    wave.step.turns = countTurns(wave.getExec(), where);
}

void MemoryInstruction::execute(Wave &wave) const {
  uint64_t exec = wave.getExec();
  if (transfer.transposedBytes && exec != wave.getAllLanes())
    return wave.fail("a transposing load needs all lanes active");
  LaneAddresses where;
  unsigned piece = atomic ? transfer.bytes : std::min(transfer.bytes, 4u);
  if (!addressing.resolve(wave, transfer.bytes, piece, where))
    return;

  WaveBytes data = {};
  if (access == Access::Write)
    transfer.gather(wave, source.reg, exec, data);
  for (unsigned lane : Lanes(exec))
    if (where.inRange[lane] && !move(wave, lane, where.addresses[lane],
                                     where.inRange[lane], data[lane]))
      return;
  if (toLds)
    writeToLds(wave, data);
  else if (!result.isOff())
    transfer.scatter(wave, result.reg, exec, data);
  if (wave.trace)
    traceLines(wave, where);
}

static bool parseOperation(StringRef name, MemoryInstruction &op) {
  if (name.consume_front("atomic_")) {
    op.access = Access::Atomic;
    op.atomic = AtomicOp::parse(name);
    op.transfer.bytes = op.atomic ? op.atomic->bytes : 0;
    return op.atomic.has_value();
  }
  if (name.consume_front("store_"))
    op.access = Access::Write;
  else if (!name.consume_front("load_"))
    return false;
  op.toLds |= name.consume_front("lds_");
  op.transfer = Transfer::parse(name).value_or(Transfer());
  return op.transfer.bytes;
}

static bool parseOperands(ArrayRef<Operand> operands, bool returns,
                          MemoryInstruction &op) {
  using Mode = Addressing::Mode;
  Addressing &addressing = op.addressing;
  auto take = [&] {
    return operands.empty() ? Operand() : operands.consume_front();
  };
  bool hasResult = op.atomic ? returns : op.access == Access::Read && !op.toLds;
  if (addressing.mode == Mode::Buffer) {
    Operand data = op.toLds ? Operand() : take();
    op.source = op.access == Access::Read ? Operand() : data;
    op.result = hasResult ? data : Operand();
    op.result.count = divideCeil(op.transfer.bytes, 4);
    addressing.vector = take();
    addressing.descriptor = take();
  } else {
    op.result = hasResult ? take() : Operand();
    addressing.vector = take();
    op.source = op.access == Access::Read ? Operand() : take();
  }
  addressing.scalar = take();
  return operands.empty() && op.result.isVector() == hasResult &&
         op.source.isVector() == (op.access != Access::Read);
}

/// A prefetch has no counter, and its address is not checked.
static InstructionPtr decodePrefetch(Syntax &syntax) {
  syntax.takeAll();
  InstructionPtr instruction = makeInstruction(Unit::Hint, [](Wave &) {});
  for (const Operand &operand : syntax.operands)
    instruction->addRead(operand);
  return instruction;
}

InstructionPtr pumice::sim::decodeVectorMemory(Syntax &syntax,
                                               const Kernel &kernel) {
  using Mode = Addressing::Mode;
  auto [space, name] = syntax.mnemonic.split('_');
  // In the order of Mode.
  static constexpr StringLiteral kSpaces[] = {"buffer", "global", "flat",
                                              "scratch"};
  const StringLiteral *known = find(kSpaces, space);
  if (known == std::end(kSpaces))
    return nullptr;
  CachePolicy policy(syntax, *kernel.chip);
  if (InstructionPtr fence = policy.decodeFence(name))
    return fence;
  if (name == "prefetch_b8")
    return decodePrefetch(syntax);

  auto op = std::make_unique<MemoryInstruction>();
  Addressing &addressing = op->addressing;
  addressing.mode = static_cast<Mode>(known - kSpaces);
  addressing.immediate = syntax.takeInteger("offset").value_or(0);
  addressing.isScaled = syntax.takeFlag("scale_offset");
  op->toLds = syntax.takeFlag("lds");
  syntax.take("offen");
  // Later chips check the range of an index in other ways.
  addressing.isIndexed = kernel.chip->isGfx9() && syntax.takeFlag("idxen");
  if (!parseOperation(name, *op) ||
      !parseOperands(syntax.operands, policy.returnsOldValue(), *op) ||
      (op->toLds && op->access != Access::Read) ||
      (op->transfer.transposedBytes && kernel.waveSize != 32))
    return nullptr;

  bool bringsData = op->toLds || !op->result.isOff();
  op->queue = bringsData || !kernel.chip->isRdna() ? Queue::Load : Queue::Store;
  op->effects = policy.getEffects(op->access);
  op->laneBytes = op->transfer.bytes;
  if (op->atomic)
    op->effects |= op->atomic->getEffects();
  op->writesInOrder = !kernel.chip->reordersLoadResults();
  op->addRead(op->source, op->transfer.getStoredHalves());
  op->addRead(addressing.vector);
  op->addRead(addressing.scalar);
  op->addRead(addressing.descriptor);
  op->addRead(kExec, kernel.waveSize / 32);
  if (op->toLds)
    op->addRead(kM0);
  op->addWrite(op->result, op->transfer.getLoadedHalves(kernel));
  return op;
}
