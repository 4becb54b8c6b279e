// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An instruction in the terms of the wait-state tables: what kind it is, and
// what each of its registers is for. It is read from the printed text, so the
// instructions that the simulator cannot execute are covered too.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_OPERATION_H
#define PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_OPERATION_H

#include "Isa/Instruction.h"

namespace pumice::sim::waits {

/// A set of `Kind`s.
using Kinds = uint32_t;
enum Kind : Kinds {
  /// With branches, waits and hints, which are also `Control`.
  Salu = 1 << 0,
  Control = 1 << 1,
  Branch = 1 << 2,
  Smem = 1 << 3,
  /// With the matrix instructions.
  Valu = 1 << 4,
  /// With `Buffer`, which is the buffer and image instructions.
  Vmem = 1 << 5,
  Buffer = 1 << 6,
  Lds = 1 << 7,

  Trans = 1 << 8,
  Dot = 1 << 9,
  Dpp = 1 << 10,
  /// v_readlane, v_readfirstlane and v_writelane.
  LaneAccess = 1 << 11,
  /// Its result goes to some of a register's bytes, by SDWA or op_sel.
  ShiftedResult = 1 << 12,
  /// A store or an atomic with more than 64 bits of data.
  WideStore = 1 << 13,
  /// A buffer access whose soffset is a register.
  ScalarOffset = 1 << 14,
  /// A vector memory instruction that returns no data.
  Store = 1 << 15,

  /// The guides' classes of MFMA. Before gfx942, f32 counts as XDL. On gfx1250,
  /// XDL is the WMMAs that run beside the vector unit.
  Xdl = 1 << 16,
  Sgemm = 1 << 17,
  Dgemm4x4 = 1 << 18,
  Dgemm16x16 = 1 << 19,
  AccvgprRead = 1 << 20,
  AccvgprWrite = 1 << 21,
  Wmma = 1 << 22,
  Sparse = 1 << 23,

  Dgemm = Dgemm4x4 | Dgemm16x16,
  Mfma = Xdl | Sgemm | Dgemm,
  AnyKind = ~0u,
};

/// A set of `Role`s.
using Roles = uint16_t;
enum Role : Roles {
  VectorWrite = 1 << 0,
  ScalarWrite = 1 << 1,
  /// The reads that have none of the roles below.
  VectorSource = 1 << 2,
  ScalarSource = 1 << 3,
  /// A and B of a matrix or dot instruction, with their scales and index.
  Factor = 1 << 4,
  /// C of the same.
  Addend = 1 << 5,
  StoreData = 1 << 6,
  /// A carry-in, or the condition of v_cndmask or v_div_fmas.
  LaneMask = 1 << 7,
  LaneSelect = 1 << 8,
  /// EXEC as the set of active lanes.
  ActiveLanes = 1 << 9,
  /// VCC or EXEC, read through VCCZ or EXECZ.
  ZeroFlag = 1 << 10,
  /// M0 where the text does not name it.
  ImplicitM0 = 1 << 11,
  /// s102 or s103, which gfx1250 confuses with the base of scratch memory.
  ScratchBase = 1 << 12,
  /// The source that DPP takes from another lane. It has a second role too.
  DppSource = 1 << 13,

  VectorRead = VectorSource | Factor | Addend | StoreData,
  ScalarRead = ScalarSource | LaneMask | LaneSelect,
};

/// Consecutive halves of registers: 2 * r is the low half of register r.
struct Registers {
  uint16_t begin = 0, end = 0;

  static constexpr Registers get(unsigned first, unsigned count = 1) {
    return {uint16_t(2 * first), uint16_t(2 * (first + count))};
  }
  unsigned getFirst() const { return begin / 2; }
  unsigned getCount() const { return (end - begin + 1) / 2; }
  bool overlaps(Registers other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
  bool operator==(const Registers &) const = default;
};

inline constexpr Registers kExecPair = Registers::get(kExec, 2);
inline constexpr Registers kVccPair = Registers::get(kVcc, 2);

struct Use {
  Registers registers;
  Role role;
};

struct Operation {
  Operation(const Instruction &instruction, const Kernel &kernel);

  const Instruction *instruction;
  /// Without the suffix that names the encoding.
  llvm::StringRef name;
  Kinds kinds = 0;
  /// The low half of the first word, which is the operand of a wait or a hint.
  uint16_t immediate = 0;
  /// A matrix instruction's length: 2, 4, 8 or 16.
  uint8_t passes = 0;
  llvm::SmallVector<Use, 6> uses;

  bool is(Kinds some) const { return kinds & some; }
  /// The first use in one of `roles`, or the first such use of `registers`.
  const Use *find(Roles roles) const;
  const Use *find(Roles roles, Registers registers) const;
  /// The number of the hardware register of s_getreg and s_setreg.
  unsigned getHardwareRegister() const { return immediate & 63; }
};

} // namespace pumice::sim::waits

#endif // PUMICE_LIB_VERIFY_SIMULATOR_WAITSTATES_OPERATION_H
