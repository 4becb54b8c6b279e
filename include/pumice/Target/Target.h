// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The one table of facts about GPUs. Passes ask a row for a capability and
// never compare chip names.

#ifndef PUMICE_TARGET_TARGET_H
#define PUMICE_TARGET_TARGET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <array>

namespace pumice {

/// The element types that matrix instructions multiply.
enum class OperandType : uint8_t {
  F32,
  F16,
  BF16,
  I8,
  E4M3,
  E5M2,
  E4M3FNUZ,
  E5M2FNUZ,
  E2M1,
};

unsigned getBitWidth(OperandType type);

/// One bit of a row (m), column (n) or contracted (k) index of an instruction.
struct MatrixBit {
  /// 'm', 'n' or 'k'; '-' where lanes hold copies. A WaveRead has its own.
  char axis;
  unsigned bit;

  auto operator<=>(const MatrixBit &) const = default;
};

/// Where an instruction keeps one matrix: the index bit that each bit of the
/// lane number and of the element number selects, lowest first.
struct Fragment {
  llvm::StringLiteral lanes, elements;

  llvm::SmallVector<MatrixBit> getLaneBits() const;
  llvm::SmallVector<MatrixBit> getElementBits() const;
};

/// The fragments of D[m, n] += A[m, k] * B[k, n].
struct MatrixForm {
  Fragment a, b, accumulator;

  /// The extent along 'm', 'n' or 'k'.
  unsigned getExtent(char axis) const;
};

struct MatrixInstruction {
  /// The type that the intrinsic packs A and B in.
  enum class Carrier : uint8_t { Elements, I16, I32, I64 };

  /// The LLVM intrinsic, without its "llvm.amdgcn." or "llvm.nvvm." prefix.
  /// Where one serves several types, a colon and those types follow.
  llvm::StringLiteral name;
  OperandType a, b;
  const MatrixForm *form;
  /// How long it occupies the matrix unit of one SIMD.
  unsigned cycles;
  Carrier carrier;
  /// The intrinsic's arguments: `a`, `b`, `c`, and immediates such as `i32:0`.
  /// A scale, `sa` or `sb`, is two: the number of a byte, and its word.
  llvm::StringLiteral arguments;
  /// With more than 1 it is *asynchronous*. So many neighbouring waves, a
  /// *group*, start it together and wait for it later. They share A, which
  /// stays in LDS and may have up to `kMostAsyncRows` rows. Each has columns of
  /// its own, with B in LDS or in registers. `name` is then no intrinsic.
  unsigned waves = 1;

  static constexpr int64_t kMostAsyncRows = 256;

  bool isAsync() const { return waves > 1; }
  unsigned getGroupBits() const { return llvm::Log2_32(waves); }
  /// What `matrixInstrNonkdim` calls it by.
  int64_t getColumns() const { return int64_t(form->getExtent('n')) * waves; }
  llvm::StringRef getIntrinsic() const { return name.split(':').first; }
  bool isScaled() const { return arguments.contains("sa"); }
};

/// An LDS read in which each lane addresses one vector, and the elements then
/// go to other lanes.
struct WaveRead {
  /// The LLVM intrinsic, named as a matrix instruction's is.
  llvm::StringLiteral name;
  unsigned elementBits;
  /// What each bit of the addressing lane's number, and of the place in its
  /// vector, becomes: a bit of the receiving lane ('l') or register ('r').
  Fragment fetch;

  unsigned getVectorBits() const { return fetch.getElementBits().size(); }
  /// Whether neighbours in LDS stay neighbours in a register.
  bool isStraight() const { return fetch.elements.starts_with("r"); }
};

/// The instruction sets. Only the last stage may ask which one it is.
enum class Isa : uint8_t { Amdgcn, Ptx };

/// The lanes that one phase of a 128-bit LDS read serves, as XOR bases of the
/// lane number; zeros are unused.
using LaneGroup = std::array<unsigned, 4>;

/// How a SIMD overlaps its work. The instruction scheduler keeps these
/// distances, and the estimates of registers and time expect them.
struct Simd {
  /// Selects the tables of fitted costs.
  enum class Kind : uint8_t { Cdna, Rdna, Hopper, AsyncHopper };

  Kind kind;
  /// Otherwise matrix instructions occupy the vector unit.
  bool hasMatrixUnit;
  /// The cycles of multiplication between an LDS read and its use.
  int64_t ldsLead;
  /// The cycles for which a vector instruction, and one for the matrix unit,
  /// keep a wave from issuing the next.
  int64_t vectorIssueCycles, matrixIssueCycles;
  /// The intrinsic, without its "llvm." prefix, that LLVM moves no instruction
  /// across when it is given 0. Empty if there is none.
  llvm::StringLiteral orderIntrinsic;
  /// The one that sets a wave's priority, from 0 to 3, among those that share a
  /// matrix unit. Empty if there is none, or no such unit.
  llvm::StringLiteral priorityIntrinsic = "";

  /// The cycles of multiplication between a barrier and the last access that it
  /// waits for.
  static constexpr int64_t kBarrierLead = 64;

  /// How many vector instructions can issue while a multiplication of `cycles`
  /// runs.
  int64_t getSlotsBeside(int64_t cycles) const {
    return hasMatrixUnit ? (cycles - matrixIssueCycles) / vectorIssueCycles : 0;
  }

  /// The cycles of multiplication, out of `total`, beside which a trip spreads
  /// LDS writes that keep LDS busy for `writing`. All four SIMDs write at once,
  /// and reads need LDS too. But those multiplications need all their operands
  /// read first, so a wider span would cost too many registers.
  static double getWriteSpan(double total, double writing) {
    return std::min({6 * writing, 0.4 * total, 400.0});
  }
};

/// Listed in Errata.h.
enum class Erratum : uint8_t;

/// What the chips of one generation share.
struct Family {
  llvm::StringLiteral name;
  Isa isa = Isa::Amdgcn;
  unsigned waveSize;
  Simd simd;

  /// LDS that a workgroup may use, and that the workgroups of one compute unit
  /// (four SIMDs) share.
  unsigned ldsBytes, unitLdsBytes;
  unsigned ldsBanks;
  LaneGroup wideReadGroup;

  /// The vector registers that one wave can use without copies.
  unsigned maxRegisters = 256;
  unsigned maxWavesPerSimd;

  /// The flags of a raw buffer descriptor; before gfx1250, its last word.
  uint32_t bufferFlags;
  bool hasBufferDescriptors = true;
  /// The cache policy that makes a buffer atomic coherent across the device.
  uint32_t deviceAtomicPolicy = 0;
  /// Where a release has to write a cache back: the policy that makes a buffer
  /// store go through that cache instead.
  uint32_t writeThroughPolicy = 0;
  /// In bytes. Above 1, kernels assume this much of their pointers, and every
  /// vector in global memory must be aligned to its size.
  unsigned pointerAlignment = 1;

  llvm::ArrayRef<MatrixInstruction> matrixInstructions;
  /// The run along a dot's K that a lane holds, in bits.
  unsigned operandRunBits = 128;
  llvm::ArrayRef<WaveRead> waveReads = {};
  /// Unless 0, a lane can copy 16 bytes to LDS without registers, from a global
  /// address that is a multiple of this.
  unsigned copyAlignment = 0;
  /// Waves can hand stages of LDS to each other through signals, and trade
  /// their registers. One thread can then start to copy a whole box.
  bool hasWaveRoles = false;

  /// How many of the vendor's CUs make one compute unit.
  unsigned cusPerUnit = 1;
  /// Bytes a cycle that one compute unit can draw from the caches.
  unsigned cacheBytesPerCycle = 64;

  /// A wave can start with the kernel's arguments in its registers.
  bool preloadsArguments = false;

  bool hasBufferFloatAdd = true;
  /// Two simple f32 instructions issue as one, if their registers are in
  /// different banks.
  bool hasDualIssue = false;
  /// One instruction rounds f32 to bf16.
  bool roundsToBf16 = false;
  /// Two f32 additions or multiplications take one instruction.
  bool hasPackedF32 = false;
  /// Nothing rounds a pair of f32 to f16 as quickly as two mixed multiply-adds.
  bool narrowsByMixedFma = false;
  /// Dot products of two f16 or four i8 are vector instructions.
  bool hasVectorDot = false;
  /// DPP can address any lane of a row, and `permlanex16` the other row.
  bool hasRowXor = false;
  /// One instruction trades registers between rows or halves of a wave.
  bool hasPermlaneSwap = false;
  /// The fp8 type of four exponent bits that conversion instructions use.
  std::optional<OperandType> nativeFp8 = std::nullopt;

  llvm::ArrayRef<Erratum> errata = {};

  bool has(Erratum erratum) const {
    return llvm::is_contained(errata, erratum);
  }
};

/// The waves that a workgroup with roles has for fetching: one for each SIMD.
inline constexpr int64_t kProducerWaves = 4;

struct Target {
  llvm::StringLiteral chip;
  const Family &family;
  /// Vector registers of one SIMD, and the step that waves take them in.
  unsigned registerFile, registerGranule;
  /// Those of a typical card.
  unsigned numCUs, numChiplets;
  /// The most CUs that any card with this chip has.
  unsigned maxCUs;

  unsigned getLaneBits() const { return llvm::Log2_32(family.waveSize); }

  /// How many waves of `registers` vector registers fit in a SIMD.
  unsigned getWavesPerSimd(unsigned registers) const;

  /// The registers of a wave at the launch, and once it has taken its role.
  struct RegisterShares {
    int64_t launch, producer, consumer;
  };
  /// For `residents` workgroups on a compute unit, which each have `consumers`
  /// waves and `kProducerWaves`. Producers that only start bulk copies need
  /// fewer than those whose lanes have addresses.
  RegisterShares shareRegisters(int64_t consumers, int64_t residents,
                                bool lanesCopy) const;

  const MatrixInstruction *findInstruction(llvm::StringRef name) const;

  /// The lanes that an LDS access of `bytes` a lane serves together, as XOR
  /// bases of the lane number. Only they can conflict.
  llvm::SmallVector<unsigned> getLdsLaneGroup(unsigned bytes,
                                              bool isWrite) const;
};

llvm::ArrayRef<Target> getTargets();

/// A parsed `[triple:]chip[:feature+|-]...`, `sm_90` or `sm_90a`.
struct Arch {
  const Target *target;
  /// In LLVM's form: "+sramecc,-xnack".
  std::string features;

  bool operator==(const Arch &) const = default;
};

/// A malformed string is invalid; an unknown chip is unsupported.
llvm::Expected<Arch> parseArch(llvm::StringRef text);

/// Whether `arch` is well formed, and its kernels are PTX.
bool isPtx(llvm::StringRef arch);

} // namespace pumice

#endif // PUMICE_TARGET_TARGET_H
