// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Target/Target.h"

#include "MatrixInstructions.h"
#include "pumice/Support/Error.h"
#include "pumice/Target/Errata.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace pumice;

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

static constexpr unsigned kKiB = 1024;

/// A 32-bit float format. Any format but 0 would do; 0 unbinds the buffer.
static constexpr uint32_t kGfx9BufferFlags = 0x00027000;

/// From gfx10 on, bits 29:28 choose the range check, and 3 is the raw one. The
/// gfx9 word chooses 0, under which every access to a raw buffer is out of
/// range: loads read 0 and stores vanish.
static constexpr uint32_t kGfx10BufferFlags = 0x31014000;

/// gfx1250 has no format, and the bits of the word above are its stride.
static constexpr uint32_t kGfx1250BufferFlags = 0;

/// From gfx12 on, an atomic that names no scope is atomic only within its CU.
static constexpr uint32_t kGfx12DeviceScope = 16;

/// `sc1`, which takes a store past the L2 of its chiplet.
static constexpr uint32_t kCdna3DeviceScope = 16;

// clang-format off
static constexpr WaveRead kCdna4Reads[] = {
    {"ds.read.tr16.b64", 16, {"l2 l3 r0 r1 l4 l5", "l0 l1"}},
};
static constexpr WaveRead kHopperReads[] = {
    {"ldmatrix.sync.aligned.m8n8.x4.b16",       16, {"l2 l3 l4 r1 r2", "r0 l0 l1"}},
    {"ldmatrix.sync.aligned.m8n8.x4.b16",       8,  {"l2 l3 l4 r2 r3", "r0 r1 l0 l1"}},
    {"ldmatrix.sync.aligned.m8n8.x4.trans.b16", 16, {"r0 l0 l1 r1 r2", "l2 l3 l4"}},
};
// clang-format on

static constexpr Simd kCdnaSimd = {.kind = Simd::Kind::Cdna,
                                   .hasMatrixUnit = true,
                                   .ldsLead = 160,
                                   .vectorIssueCycles = 4,
                                   .matrixIssueCycles = 4,
                                   .orderIntrinsic = "amdgcn.sched.barrier",
                                   .priorityIntrinsic = "amdgcn.s.setprio"};
/// RDNA has more waves to switch to, and fewer registers to spare.
static constexpr Simd kRdnaSimd = {.kind = Simd::Kind::Rdna,
                                   .hasMatrixUnit = false,
                                   .ldsLead = 64,
                                   .vectorIssueCycles = 1,
                                   .matrixIssueCycles = 0,
                                   .orderIntrinsic = "amdgcn.sched.barrier"};
/// With CDNA's distances, kernels here spill or lose occupancy. So LDS is read
/// as late as on RDNA, and the longest multiplication counts as issuing
/// throughout, which starts no arithmetic early.
static constexpr Simd kGfx1250Simd = {.kind = Simd::Kind::Cdna,
                                      .hasMatrixUnit = true,
                                      .ldsLead = 64,
                                      .vectorIssueCycles = 1,
                                      .matrixIssueCycles = 16,
                                      .orderIntrinsic = "amdgcn.sched.barrier",
                                      .priorityIntrinsic = "amdgcn.s.setprio"};
/// ptxas takes the order as a suggestion, and cannot be told otherwise.
static constexpr Simd kHopperSimd = {.kind = Simd::Kind::Hopper,
                                     .hasMatrixUnit = true,
                                     .ldsLead = 48,
                                     .vectorIssueCycles = 2,
                                     .matrixIssueCycles = 0,
                                     .orderIntrinsic = ""};

using enum Erratum;
static constexpr Erratum kVega20Errata[] = {Gfx9WaitStates};
static constexpr Erratum kCdna1Errata[] = {Gfx9WaitStates, Cdna1WaitStates};
static constexpr Erratum kCdna2Errata[] = {Gfx9WaitStates, Cdna2WaitStates};
static constexpr Erratum kCdna3Errata[] = {
    Gfx9WaitStates, Cdna2WaitStates, Cdna3WaitStates, ShiftAmountRegister};
static constexpr Erratum kCdna4Errata[] = {Gfx9WaitStates,      Cdna2WaitStates,
                                           Cdna3WaitStates,     Cdna4WaitStates,
                                           ShiftAmountRegister, PackedHighHalf};
static constexpr Erratum kRdna1Errata[] = {ExecOverwrite};
static constexpr Erratum kRdna3Errata[] = {HalfRegisters, DualIssueParity,
                                           DeallocFreesScratch};
static constexpr Erratum kRdna4Errata[] = {DualIssueOverwrite,
                                           DeallocFreesScratch};
static constexpr Erratum kGfx1250Errata[] = {
    Coexecution,   Bf16InlineConstants, DualIssueOverwrite, DeallocFreesScratch,
    EntrySequence, HighRegisters,       LastDwordOfBuffer};

static constexpr Family kVega20{.name = "GCN 5.1",
                                .waveSize = 64,
                                .simd = kCdnaSimd,
                                .ldsBytes = 64 * kKiB,
                                .unitLdsBytes = 64 * kKiB,
                                .ldsBanks = 32,
                                .wideReadGroup = {1, 2, 20},
                                .maxWavesPerSimd = 10,
                                .bufferFlags = kGfx9BufferFlags,
                                .matrixInstructions = {},
                                .hasBufferFloatAdd = false,
                                .narrowsByMixedFma = true,
                                .hasVectorDot = true,
                                .errata = kVega20Errata};

static constexpr Family kCdna1{.name = "CDNA 1",
                               .waveSize = 64,
                               .simd = kCdnaSimd,
                               .ldsBytes = 64 * kKiB,
                               .unitLdsBytes = 64 * kKiB,
                               .ldsBanks = 32,
                               .wideReadGroup = {1, 2, 20},
                               .maxWavesPerSimd = 10,
                               .bufferFlags = kGfx9BufferFlags,
                               .matrixInstructions = matrix::kCdna1,
                               .narrowsByMixedFma = true,
                               .errata = kCdna1Errata};

static constexpr Family kCdna2{.name = "CDNA 2",
                               .waveSize = 64,
                               .simd = kCdnaSimd,
                               .ldsBytes = 64 * kKiB,
                               .unitLdsBytes = 64 * kKiB,
                               .ldsBanks = 32,
                               .wideReadGroup = {1, 2, 20},
                               .maxWavesPerSimd = 8,
                               .bufferFlags = kGfx9BufferFlags,
                               .matrixInstructions = matrix::kCdna2,
                               .hasPackedF32 = true,
                               .narrowsByMixedFma = true,
                               .errata = kCdna2Errata};

static constexpr Family kCdna3{.name = "CDNA 3",
                               .waveSize = 64,
                               .simd = kCdnaSimd,
                               .ldsBytes = 64 * kKiB,
                               .unitLdsBytes = 64 * kKiB,
                               .ldsBanks = 32,
                               .wideReadGroup = {1, 2, 20},
                               .maxWavesPerSimd = 8,
                               .bufferFlags = kGfx9BufferFlags,
                               .writeThroughPolicy = kCdna3DeviceScope,
                               .matrixInstructions = matrix::kCdna3,
                               .preloadsArguments = true,
                               .hasPackedF32 = true,
                               .narrowsByMixedFma = true,
                               .nativeFp8 = OperandType::E4M3FNUZ,
                               .errata = kCdna3Errata};

static constexpr Family kCdna4{.name = "CDNA 4",
                               .waveSize = 64,
                               .simd = kCdnaSimd,
                               .ldsBytes = 160 * kKiB,
                               .unitLdsBytes = 160 * kKiB,
                               .ldsBanks = 64,
                               .wideReadGroup = {1, 2, 12, 20},
                               .maxWavesPerSimd = 8,
                               .bufferFlags = kGfx9BufferFlags,
                               .writeThroughPolicy = kCdna3DeviceScope,
                               .matrixInstructions = matrix::kCdna4,
                               .waveReads = kCdna4Reads,
                               .copyAlignment = 4,
                               .preloadsArguments = true,
                               .roundsToBf16 = true,
                               .hasPackedF32 = true,
                               .hasPermlaneSwap = true,
                               .nativeFp8 = OperandType::E4M3,
                               .errata = kCdna4Errata};

/// What gfx942 and gfx950 share. They read the same fp8 instructions as
/// different formats, so those are left out.
static constexpr Family kCdna3And4 = [] {
  Family family = kCdna3;
  family.name = "CDNA 3-4";
  family.matrixInstructions = matrix::kCdna3And4;
  family.nativeFp8 = std::optional<OperandType>();
  family.errata = kCdna4Errata;
  return family;
}();

static constexpr Family kRdna1{.name = "RDNA 1",
                               .waveSize = 32,
                               .simd = kRdnaSimd,
                               .ldsBytes = 64 * kKiB,
                               .unitLdsBytes = 128 * kKiB,
                               .ldsBanks = 32,
                               .wideReadGroup = {1, 2, 20},
                               .maxWavesPerSimd = 20,
                               .bufferFlags = kGfx10BufferFlags,
                               .matrixInstructions = {},
                               .cusPerUnit = 2,
                               .hasBufferFloatAdd = false,
                               .hasRowXor = true,
                               .errata = kRdna1Errata};

static constexpr Family kRdna1WithDots = [] {
  Family family = kRdna1;
  family.hasVectorDot = true;
  return family;
}();

static constexpr Family kRdna2{.name = "RDNA 2",
                               .waveSize = 32,
                               .simd = kRdnaSimd,
                               .ldsBytes = 64 * kKiB,
                               .unitLdsBytes = 128 * kKiB,
                               .ldsBanks = 32,
                               .wideReadGroup = {1, 2, 20},
                               .maxWavesPerSimd = 16,
                               .bufferFlags = kGfx10BufferFlags,
                               .matrixInstructions = {},
                               .cusPerUnit = 2,
                               .hasBufferFloatAdd = false,
                               .hasVectorDot = true,
                               .hasRowXor = true};

static constexpr Family kRdna3{.name = "RDNA 3",
                               .waveSize = 32,
                               .simd = kRdnaSimd,
                               .ldsBytes = 64 * kKiB,
                               .unitLdsBytes = 128 * kKiB,
                               .ldsBanks = 32,
                               .wideReadGroup = {1, 2, 20},
                               .maxWavesPerSimd = 16,
                               .bufferFlags = kGfx10BufferFlags,
                               .matrixInstructions = matrix::kRdna3,
                               .cusPerUnit = 2,
                               .hasDualIssue = true,
                               .narrowsByMixedFma = true,
                               .hasRowXor = true,
                               .errata = kRdna3Errata};

static constexpr Family kRdna4{.name = "RDNA 4",
                               .waveSize = 32,
                               .simd = kRdnaSimd,
                               .ldsBytes = 64 * kKiB,
                               .unitLdsBytes = 128 * kKiB,
                               .ldsBanks = 32,
                               .wideReadGroup = {1, 2, 4},
                               .maxWavesPerSimd = 16,
                               .bufferFlags = kGfx10BufferFlags,
                               .deviceAtomicPolicy = kGfx12DeviceScope,
                               .matrixInstructions = matrix::kRdna4,
                               .cusPerUnit = 2,
                               .hasDualIssue = true,
                               .narrowsByMixedFma = true,
                               .hasRowXor = true,
                               .nativeFp8 = OperandType::E4M3,
                               .errata = kRdna4Errata};

static constexpr Family kGfx1250{.name = "GFX12.5",
                                 .waveSize = 32,
                                 .simd = kGfx1250Simd,
                                 .ldsBytes = 320 * kKiB,
                                 .unitLdsBytes = 320 * kKiB,
                                 .ldsBanks = 64,
                                 .wideReadGroup = {1, 2, 4, 8},
                                 .maxWavesPerSimd = 16,
                                 .bufferFlags = kGfx1250BufferFlags,
                                 .deviceAtomicPolicy = kGfx12DeviceScope,
                                 .writeThroughPolicy = kGfx12DeviceScope,
                                 .matrixInstructions = matrix::kGfx1250,
                                 .roundsToBf16 = true,
                                 .hasPackedF32 = true,
                                 .hasRowXor = true,
                                 .nativeFp8 = OperandType::E4M3,
                                 .errata = kGfx1250Errata};

/// Not a product: it lets the shared passes run on real silicon.
static constexpr Family kHopper{.name = "Hopper",
                                .isa = Isa::Ptx,
                                .waveSize = 32,
                                .simd = kHopperSimd,
                                .ldsBytes = 227 * kKiB,
                                .unitLdsBytes = 227 * kKiB,
                                .ldsBanks = 32,
                                .wideReadGroup = {1, 2, 4},
                                .maxWavesPerSimd = 16,
                                .bufferFlags = 0,
                                .hasBufferDescriptors = false,
                                .pointerAlignment = 16,
                                .matrixInstructions = matrix::kHopper,
                                .operandRunBits = 32,
                                .waveReads = kHopperReads,
                                .copyAlignment = 16,
                                .roundsToBf16 = true,
                                .hasVectorDot = true};

/// With the instructions that no later chip of NVIDIA's keeps.
static constexpr Family kAsyncHopper = [] {
  Family family = kHopper;
  family.simd.kind = Simd::Kind::AsyncHopper;
  family.matrixInstructions = matrix::kAsyncHopper;
  family.hasWaveRoles = true;
  return family;
}();

// clang-format off
static constexpr Target kTargets[] = {
    // chip             family          registers CUs  chiplets, most CUs
    {"gfx906",          kVega20,        256,  4,  60,  1, 64},
    {"gfx908",          kCdna1,         256,  4,  120, 1, 120},
    {"gfx90a",          kCdna2,         512,  8,  104, 1, 110},
    {"gfx942",          kCdna3,         512,  8,  304, 8, 304},
    {"gfx950",          kCdna4,         512,  8,  256, 8, 256},
    {"gfx9-4-generic",  kCdna3And4,     512,  8,  304, 8, 304},
    {"gfx1010",         kRdna1,         1024, 8,  40,  1, 40},
    {"gfx1011",         kRdna1WithDots, 1024, 8,  36,  1, 40},
    {"gfx1012",         kRdna1WithDots, 1024, 8,  22,  1, 24},
    {"gfx1013",         kRdna1,         1024, 8,  24,  1, 40},
    {"gfx1030",         kRdna2,         1024, 16, 72,  1, 80},
    {"gfx1031",         kRdna2,         1024, 16, 40,  1, 40},
    {"gfx1032",         kRdna2,         1024, 16, 32,  1, 32},
    {"gfx1033",         kRdna2,         1024, 16, 8,   1, 8},
    {"gfx1034",         kRdna2,         1024, 16, 16,  1, 16},
    {"gfx1035",         kRdna2,         1024, 16, 12,  1, 12},
    {"gfx1036",         kRdna2,         1024, 16, 2,   1, 2},
    {"gfx10-3-generic", kRdna2,         1024, 16, 32,  1, 80},
    {"gfx1100",         kRdna3,         1536, 24, 96,  1, 96},
    {"gfx1101",         kRdna3,         1536, 24, 60,  1, 60},
    {"gfx1102",         kRdna3,         1024, 16, 32,  1, 32},
    {"gfx1103",         kRdna3,         1024, 16, 12,  1, 12},
    {"gfx1150",         kRdna3,         1024, 16, 16,  1, 16},
    {"gfx1151",         kRdna3,         1536, 24, 40,  1, 40},
    {"gfx1152",         kRdna3,         1024, 16, 8,   1, 8},
    {"gfx1153",         kRdna3,         1024, 16, 4,   1, 4},
    {"gfx11-generic",   kRdna3,         1024, 16, 32,  1, 96},
    {"gfx1200",         kRdna4,         1536, 24, 32,  1, 32},
    {"gfx1201",         kRdna4,         1536, 24, 64,  1, 64},
    {"gfx12-generic",   kRdna4,         1536, 24, 32,  1, 64},
    {"gfx1250",         kGfx1250,       1024, 16, 256, 8, 256},
    {"sm_90",           kHopper,        512,  8,  132, 1, 132},
    {"sm_90a",          kAsyncHopper,   512,  8,  132, 1, 132},
};
// clang-format on

ArrayRef<Target> pumice::getTargets() { return kTargets; }

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

unsigned pumice::getBitWidth(OperandType type) {
  switch (type) {
  case OperandType::F32:
    return 32;
  case OperandType::F16:
  case OperandType::BF16:
    return 16;
  case OperandType::E2M1:
    return 4;
  default:
    return 8;
  }
}

static SmallVector<MatrixBit> parseBits(StringRef text) {
  SmallVector<MatrixBit> bits;
  for (StringRef word : split(text, ' '))
    if (!word.empty())
      bits.push_back({word[0], word.size() > 1 ? unsigned(word[1] - '0') : 0});
  return bits;
}

SmallVector<MatrixBit> Fragment::getLaneBits() const {
  return parseBits(lanes);
}

SmallVector<MatrixBit> Fragment::getElementBits() const {
  return parseBits(elements);
}

unsigned MatrixForm::getExtent(char axis) const {
  const Fragment &fragment = axis == 'n' ? b : a;
  return 1U << (fragment.lanes.count(axis) + fragment.elements.count(axis));
}

unsigned Target::getWavesPerSimd(unsigned registers) const {
  unsigned charged = alignTo(std::max(registers, 1U), registerGranule);
  return std::min(family.maxWavesPerSimd, registerFile / charged);
}

Target::RegisterShares Target::shareRegisters(int64_t consumers,
                                              int64_t residents,
                                              bool lanesCopy) const {
  constexpr int64_t kForBoxes = 32, kForLanes = 72;
  auto roundDown = [&](int64_t registers) {
    return std::min<int64_t>(registers, family.maxRegisters - 1) /
           registerGranule * registerGranule;
  };
  int64_t each = divideCeilSigned(consumers, kProducerWaves);
  int64_t launch = roundDown(registerFile / residents / (each + 1));
  int64_t all = launch * (each + 1);
  int64_t consumer = std::max(
      roundDown((all - (lanesCopy ? kForLanes : kForBoxes)) / each), launch);
  return {launch, all - consumer * each, consumer};
}

const MatrixInstruction *Target::findInstruction(StringRef name) const {
  for (const MatrixInstruction &instruction : family.matrixInstructions)
    if (instruction.name == name)
      return &instruction;
  return nullptr;
}

SmallVector<unsigned> Target::getLdsLaneGroup(unsigned bytes,
                                              bool isWrite) const {
  SmallVector<unsigned> group;
  if (bytes == 16 && !isWrite) {
    copy_if(family.wideReadGroup, std::back_inserter(group),
            [](unsigned basis) { return basis != 0; });
    return group;
  }
  unsigned lanes = family.ldsBanks * 4 / std::max(bytes, 4U);
  for (unsigned bit = 1; bit < std::min(lanes, family.waveSize); bit *= 2)
    group.push_back(bit);
  return group;
}

static bool isNamePart(char c) { return isAlnum(c) || c == '-'; }

Expected<Arch> pumice::parseArch(StringRef text) {
  auto malformed = [&](const Twine &why) {
    return invalid("malformed arch '" + text + "': " + why +
                   "; write it like gfx942 or gfx942:sramecc+:xnack-. 'pumice "
                   "targets' lists the chips, and the products that --arch "
                   "takes");
  };
  SmallVector<StringRef> fields;
  text.split(fields, ':');
  if (fields.size() > 1 && fields[0].starts_with("amdgcn-") &&
      all_of(fields[0], isNamePart))
    fields.erase(fields.begin());
  StringRef chip = fields[0];
  if (chip.size() < 4 || !isDigit(chip[3]) ||
      !(chip.starts_with("gfx") || (chip == text && chip.starts_with("sm_"))) ||
      !all_of(chip.drop_front(3), isNamePart))
    return malformed("it names no gfx chip or known product");

  SmallVector<std::string> features;
  for (StringRef field : drop_begin(fields)) {
    StringRef name = field.drop_back(!field.empty());
    if (!(field.ends_with("+") || field.ends_with("-")) ||
        !is_contained({"sramecc", "xnack"}, name))
      return malformed("'" + field + "' is not sramecc or xnack with + or -");
    if (any_of(features, [&](StringRef seen) { return seen.ends_with(name); }))
      return malformed(name + " is given twice");
    features.push_back((field.take_back() + name).str());
  }

  for (const Target &target : kTargets)
    if (target.chip == chip)
      return Arch{&target, join(features, ",")};
  return unsupported("unknown target '" + chip +
                     "'; 'pumice targets' lists the known ones");
}

bool pumice::isPtx(StringRef arch) {
  std::optional<Arch> parsed = expectedToOptional(parseArch(arch));
  return parsed && parsed->target->family.isa == Isa::Ptx;
}
