// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A decoded instruction: what it does, and what the hazard checks and the time
// model need to know about it without running it.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_INSTRUCTION_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_INSTRUCTION_H

#include "CodeObject.h"
#include "Isa/Syntax.h"

#include <array>
#include <memory>

namespace pumice::sim {

struct Wave;

/// The part of the machine that takes an instruction.
enum class Unit : uint8_t {
  Matrix,
  Vector,
  Scalar,
  ScalarMemory,
  Lds,
  Memory,
  Branch,
  Wait,
  Barrier,
  Hint,
};

/// Memory operations that complete in order, but for the scalar ones. On gfx9
/// stores go in the Load queue.
enum class Queue : uint8_t { Load, Store, Lds, Scalar, None };
inline constexpr unsigned kNumQueues = 4;

/// The most operations that the counter of `queue` can hold.
inline unsigned getQueueDepth(const Chip &chip, Queue queue) {
  return queue == Queue::Lds && !chip.isRdna() ? 15 : 63;
}

/// How much of the vector unit an operation takes.
enum class Rate : uint8_t {
  Full,
  /// A 32-bit integer multiplication.
  Multiply,
  /// A 64-bit integer operation.
  Wide,
  Transcendental,
  Double,
  /// It needs the vector and the matrix unit: packed f32, f32 matrix
  /// instructions, and WMMA before gfx1250.
  Exclusive,
};

enum class Access : uint8_t { Read, Write, Atomic };

inline llvm::StringRef getVerb(Access kind) {
  return kind == Access::Read    ? "reads"
         : kind == Access::Write ? "writes"
                                 : "updates";
}

/// What an instruction means to other workgroups, as a set of bits.
struct Effect {
  enum : uint16_t {
    Load = 1,
    Store = 2,
    /// These three reach the level of memory that the whole chip shares.
    CoherentLoad = 4,
    CoherentStore = 8,
    Atomic = 16,
    /// Atomic only within a part of the chip.
    NarrowAtomic = 32,
    /// The atomic is a compare-and-swap.
    Compares = 64,
    /// The wave gets a value that another workgroup may have just published.
    Observes = 128,
    WriteBack = 256,
    /// Of the CU's own cache, and of all between it and the shared level.
    InvalidateInner = 512,
    InvalidateOuter = 1024,
    /// The atomic is on floats, or may stand for one that is.
    MayRound = 2048,
  };
};

class Instruction {
public:
  static constexpr uint8_t kNoWait = 0xff;

  explicit Instruction(Unit unit) : unit(unit) {}
  virtual ~Instruction() = default;

  /// `wave.pc` already points at the next instruction.
  virtual void execute(Wave &wave) const = 0;

  void addRead(const Operand &operand,
               RegisterRange::Halves halves = RegisterRange::Both) {
    add(reads, operand, halves);
  }
  void addWrite(const Operand &operand,
                RegisterRange::Halves halves = RegisterRange::Both) {
    add(writes, operand, halves);
  }
  void addRead(unsigned reg, unsigned count = 1) {
    addRead(Operand::makeRegister(reg, count));
  }
  void addWrite(unsigned reg, unsigned count = 1) {
    addWrite(Operand::makeRegister(reg, count));
  }

  /// A multiplication and an addition count as two.
  uint64_t getMatrixOperations() const {
    return 2ull * tileSize * tileSize * depth;
  }

  Unit unit;
  Rate rate = Rate::Full;
  /// If not None, `writes` arrive only when a wait on this queue says so.
  Queue queue = Queue::None;
  /// Whether `writes` arrive after those of the queue's earlier operations.
  bool writesInOrder = true;
  Access access = Access::Read;
  /// A wait leaves at most this many operations in each queue.
  std::array<uint8_t, kNumQueues> waitCounts = {kNoWait, kNoWait, kNoWait,
                                                kNoWait};
  /// A wait leaves at most this many addresses untranslated.
  uint8_t translationsLeft = kNoWait;
  uint16_t effects = 0;
  bool signalsBarrier = false, waitsAtBarrier = false;
  /// Whether the next instruction can follow this one.
  bool fallsThrough = true;
  /// A matrix instruction's time in its unit, or the issue slots of a hint.
  uint16_t cycles = 1;
  /// A matrix instruction's M (which is also its N), its K, and the width of
  /// its wider factor.
  uint8_t tileSize = 0, depth = 0, factorBits = 0;
  /// What a lane of a vector memory instruction moves.
  uint8_t laneBytes = 0;
  std::optional<uint8_t> newPriority;
  llvm::SmallVector<RegisterRange, 4> reads, writes;

  /// The place in Program::instructions, and that of a branch's target.
  uint32_t index = 0;
  std::optional<uint32_t> target;
  /// If the branch ends a loop that polls memory, where the wave then goes.
  std::optional<uint32_t> pollExit;
  /// A branch's distance from the next instruction, in bytes.
  std::optional<int32_t> branchOffset;
  uint64_t address = 0;
  unsigned size = 0;
  std::string text;

private:
  static void add(llvm::SmallVectorImpl<RegisterRange> &list,
                  const Operand &operand, RegisterRange::Halves halves) {
    if (operand.isRegister() && operand.reg != kNull)
      list.push_back({operand.reg, operand.count, halves});
  }
};

using InstructionPtr = std::unique_ptr<Instruction>;

/// An instruction whose effect is `action(wave)`.
template <typename Action>
InstructionPtr makeInstruction(Unit unit, Action action) {
  struct Closure final : Instruction {
    Closure(Unit unit, Action action)
        : Instruction(unit), action(std::move(action)) {}
    void execute(Wave &wave) const override { action(wave); }
    Action action;
  };
  return std::make_unique<Closure>(unit, std::move(action));
}

// Each decoder returns null for an instruction that it does not know.
InstructionPtr decodeControl(Syntax &syntax, const Kernel &kernel);
InstructionPtr decodeScalar(Syntax &syntax, const Kernel &kernel);
InstructionPtr decodeScalarMemory(Syntax &syntax, const Kernel &kernel);
InstructionPtr decodeVector(Syntax &syntax, const Kernel &kernel);
InstructionPtr decodeDualVector(Syntax &x, Syntax &y, const Kernel &kernel);
InstructionPtr decodeCrossLane(Syntax &syntax, const Kernel &kernel);
InstructionPtr decodeMatrix(Syntax &syntax, const Kernel &kernel);
InstructionPtr decodeLds(Syntax &syntax, const Kernel &kernel);
InstructionPtr decodeVectorMemory(Syntax &syntax, const Kernel &kernel);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_INSTRUCTION_H
