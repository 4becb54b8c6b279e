// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The tables "Dependency Resolution", in chapter 7 of the CDNA ISA guides: what
// may follow and precede an MFMA or a dot product.

#include "WaitStates/Rule.h"

using namespace llvm;
using namespace pumice::sim;
using namespace pumice::sim::waits;

/// Whether the second MFMA takes the first's result as its C, whole, in the way
/// that hardware forwards.
static bool accumulates(const Match &match) {
  const Use *addend = match.second.find(Addend);
  return addend && addend->registers == match.registers &&
         match.first.passes == match.second.passes;
}
static bool overlaps(const Match &match) { return !accumulates(match); }

static bool isOtherOpcode(const Match &match) {
  return match.first.name != match.second.name;
}
static bool isDoubleFma(const Match &match) {
  return match.second.name == "v_fma_f64" || match.second.name == "v_fmac_f64";
}

/// The guides' counts are for the last register of a result. A 16x16 form
/// writes one register in each of its last passes, and a 32x32 form two. No
/// document says so, but AMD's kernels read the first of either after 4 wait
/// states, and each of the others as this order allows.
static bool usesUnwritten(const Match &match) {
  unsigned size = match.registers.getCount();
  bool is16x16 = size == 4 && match.first.name.contains("_16x16x");
  bool is32x32 = size == 16 && match.first.name.contains("_32x32x");
  if (!is16x16 && !is32x32)
    return true;
  unsigned end = match.registers.begin;
  for (Use use : match.second.uses)
    if (use.registers.overlaps(match.registers))
      end = std::max<unsigned>(end, use.registers.end);
  unsigned later =
      (match.registers.end - std::min<unsigned>(end, match.registers.end)) / 2;
  return match.elapsed + later / (is32x32 ? 2 : 1) < match.needed;
}

/// The matrix unit takes the next XDL instruction when the passes of `first`
/// are over. Packed f32 cannot run beside it either (llvm#157968), and waits
/// two more: AMD's fp8 gemms put just two such between an MFMA and its reader.
static unsigned getMatrixStall(const Operation &first, const Operation &op,
                               unsigned elapsed) {
  bool isPacked =
      is_contained({"v_pk_add_f32", "v_pk_mul_f32", "v_pk_fma_f32"}, op.name);
  unsigned start = op.is(Xdl) ? first.passes - 1
                   : isPacked ? first.passes + 1
                              : 0;
  return start - std::min(start, elapsed);
}

static constexpr StringLiteral kGuide = "ISA guide, 7";
static constexpr StringLiteral kLlvm = "LLVM's GCNHazardRecognizer";

static constexpr Pattern kValuWrite = {Valu, VectorWrite, Mfma};
static constexpr Pattern kValuUse = {Valu, VectorRead | VectorWrite, Mfma};
static constexpr Pattern kMemoryRead = {Vmem | Lds, VectorRead};

// clang-format off
static constexpr Rule kRules[] = {
  Rule("valu-mfma", Gfx908, kLlvm)
      .first({Valu, VectorWrite, Mfma | AccvgprWrite})
      .second({Mfma | AccvgprWrite, VectorRead}).needs(2),
  Rule("exec-mfma", Gfx908, kLlvm)
      .first({Valu, ScalarWrite}).second({Mfma | AccvgprWrite, ActiveLanes}).needs(4),
  Rule("xdl-addend", Gfx908, kLlvm)
      .first({Xdl, VectorWrite}).second({Xdl, Addend}).when(overlaps).needs(2),
  Rule("xdl-factor", Gfx908, kLlvm)
      .first({Xdl, VectorWrite}).second({Xdl, Factor}).needs(4),
  Rule("xdl-accvgpr-read", Gfx908, kLlvm)
      .first({Xdl, VectorWrite}).second({AccvgprRead, VectorRead})
      .needsByPasses({4, 0, 10, 18}),
  Rule("xdl-accvgpr-write", Gfx908, kLlvm)
      .first({Xdl, VectorWrite}).second({AccvgprWrite, VectorWrite})
      .needsByPasses({1, 0, 7, 15}),
  Rule("addend-overwrite", Gfx908, kLlvm)
      .first({Xdl, Addend}).second({AccvgprWrite, VectorWrite})
      .needsByPasses({0, 0, 5, 13}),
  Rule("accvgpr-addend", Gfx908, kLlvm)
      .first({AccvgprWrite, VectorWrite}).second({Xdl, Addend}).needs(1),
  Rule("accvgpr-source", Gfx908, kLlvm)
      .first({AccvgprWrite, VectorWrite})
      .second({Xdl | AccvgprRead, Factor | VectorSource}).needs(3),
  Rule("accvgpr-memory", Gfx908, kLlvm)
      .first({AccvgprRead, VectorWrite}).second(kMemoryRead).needs(2),
  Rule("valu-accvgpr-memory", Gfx908, kLlvm)
      .first(kValuWrite).through({AccvgprRead | AccvgprWrite}).second(kMemoryRead).needs(2),

  Rule("valu-mfma", Gfx90a | Gfx942 | Gfx950, kGuide)
      .first(kValuWrite).second({Mfma, VectorRead}).needs(2),
  Rule("exec-mfma", Gfx90a | Gfx942 | Gfx950, kGuide)
      .first({Valu, ScalarWrite}).second({Mfma, ActiveLanes}).needs(4),
  Rule("dot-factor", Gfx90a | Gfx942 | Gfx950, kGuide)
      .first({Dot, VectorWrite}).second({Dot, Factor}).needs(3),
  Rule("dot-result", Gfx90a | Gfx942 | Gfx950, kGuide)
      .first({Dot, VectorWrite}).second({AnyKind, VectorRead | VectorWrite})
      .when(isOtherOpcode).needs(3),

  Rule("xdl-addend", Gfx90a, kGuide)
      .first({Xdl, VectorWrite}).second({Xdl, Addend}).when(overlaps)
      .needsByPasses({2, 0, 8, 16}),
  Rule("xdl-addend", Gfx942, kGuide)
      .first({Xdl, VectorWrite}).second({Xdl, Addend}).when(overlaps)
      .needsByPasses({3, 5, 9, 17}),
  Rule("xdl-addend", Gfx950, kGuide)
      .first({Xdl, VectorWrite}).second({Xdl, Addend}).when(overlaps)
      .needsByPasses({4, 6, 10, 18}),
  Rule("xdl-gemm-addend", Gfx90a | Gfx942, kGuide)
      .first({Xdl, VectorWrite}).second({Sgemm | Dgemm, Addend})
      .needsByPasses({3, 5, 9, 17}),
  Rule("xdl-gemm-addend", Gfx950, kGuide)
      .first({Xdl, VectorWrite}).second({Sgemm | Dgemm, Addend})
      .needsByPasses({3, 6, 10, 18}),
  Rule("two-pass-chain", Gfx942 | Gfx950, kGuide)
      .first({Xdl | Sgemm, VectorWrite}).second({Mfma, Addend}).when(accumulates)
      .needsByPasses({2, 0, 0, 0}),
  Rule("xdl-factor", Gfx90a | Gfx942, kGuide)
      .first({Xdl, VectorWrite}).second({Mfma, Factor}).needsByPasses({5, 7, 11, 19}),
  Rule("xdl-factor", Gfx950, kGuide)
      .first({Xdl, VectorWrite}).second({Mfma, Factor}).needsByPasses({5, 8, 12, 20}),
  Rule("xdl-valu", Gfx90a, kGuide)
      .first({Xdl, VectorWrite}).second(kValuUse).needsByPasses({5, 7, 11, 19}),
  Rule("xdl-valu", Gfx942, kGuide)
      .first({Xdl, VectorWrite}).second(kValuUse)
      .withSlack(getMatrixStall, usesUnwritten).needsByPasses({5, 7, 11, 19}),
  Rule("xdl-valu", Gfx950, kGuide)
      .first({Xdl, VectorWrite}).second(kValuUse)
      .withSlack(getMatrixStall, usesUnwritten).needsByPasses({5, 8, 12, 20}),
  Rule("xdl-memory", Gfx90a | Gfx942, kGuide)
      .first({Xdl, VectorWrite}).second(kMemoryRead).needsByPasses({5, 7, 11, 19}),
  Rule("xdl-memory", Gfx950, kGuide)
      .first({Xdl, VectorWrite}).second(kMemoryRead).needsByPasses({5, 8, 12, 20}),
  // For gfx90a, rocRoller has 11 and 19 in place of 7 and 15. LLVM does not, and
  // nearly all code that runs on the chip comes from LLVM.
  Rule("addend-overwrite", Gfx90a | Gfx942 | Gfx950, kGuide)
      .first({Xdl, Addend}).second(kValuWrite).needsByPasses({1, 3, 7, 15}),

  Rule("sgemm-addend", Gfx942, kGuide)
      .first({Sgemm, VectorWrite}).second({Mfma, Addend}).when(overlaps)
      .needsByPasses({2, 4, 8, 16}),
  Rule("sgemm-addend", Gfx950, kGuide)
      .first({Sgemm, VectorWrite}).second({Sgemm | Dgemm, Addend}).when(overlaps)
      .needsByPasses({2, 4, 8, 16}),
  Rule("sgemm-factor", Gfx942 | Gfx950, kGuide)
      .first({Sgemm, VectorWrite}).second({Mfma, Factor}).needsByPasses({4, 6, 10, 18}),
  Rule("sgemm-valu", Gfx942 | Gfx950, kGuide)
      .first({Sgemm, VectorWrite}).second(kValuUse).needsByPasses({4, 6, 10, 18}),
  Rule("sgemm-memory", Gfx942 | Gfx950, kGuide)
      .first({Sgemm, VectorWrite}).second(kMemoryRead).needsByPasses({4, 6, 10, 18}),

  Rule("dgemm4-addend", Gfx90a | Gfx942 | Gfx950, kGuide)
      .first({Dgemm4x4, VectorWrite}).second({Sgemm | Dgemm, Addend}).needs(4),
  Rule("dgemm4-factor", Gfx90a | Gfx942 | Gfx950, kGuide)
      .first({Dgemm4x4, VectorWrite}).second({Mfma, Factor}).needs(6),
  Rule("dgemm4-valu", Gfx90a | Gfx942 | Gfx950, kGuide)
      .first({Dgemm4x4, VectorWrite}).second(kValuUse).needs(6),
  Rule("dgemm4-memory", Gfx90a | Gfx942 | Gfx950, kGuide)
      .first({Dgemm4x4, VectorWrite}).second(kMemoryRead).needs(9),
  Rule("dgemm16-addend", Gfx90a | Gfx942, kGuide)
      .first({Dgemm16x16, VectorWrite}).second({Sgemm | Dgemm, Addend}).when(overlaps).needs(9),
  Rule("dgemm16-addend", Gfx950, kGuide)
      .first({Dgemm16x16, VectorWrite}).second({Sgemm | Dgemm, Addend}).when(overlaps).needs(17),
  Rule("dgemm16-factor", Gfx90a | Gfx942, kGuide)
      .first({Dgemm16x16, VectorWrite}).second({Mfma, Factor}).needs(11),
  Rule("dgemm16-factor", Gfx950, kGuide)
      .first({Dgemm16x16, VectorWrite}).second({Mfma, Factor}).needs(19),
  Rule("dgemm16-valu", Gfx90a | Gfx942, kGuide)
      .first({Dgemm16x16, VectorWrite}).second(kValuUse).needs(11),
  Rule("dgemm16-valu", Gfx950, kGuide)
      .first({Dgemm16x16, VectorWrite}).second(kValuUse).needs(19),
  Rule("dgemm16-memory", Gfx90a | Gfx942 | Gfx950, kGuide)
      .first({Dgemm16x16, VectorWrite}).second(kMemoryRead).needs(18),
  Rule("dgemm-fma", Gfx90a | Gfx942 | Gfx950, kLlvm)
      .first({Dgemm}).second({Valu}).when(isDoubleFma).needs(2),
  // A DGEMM makes gfx90a forget the wait that it would have inserted itself.
  Rule("valu-dgemm-memory", Gfx90a, kLlvm)
      .first(kValuWrite).through({Dgemm}).second(kMemoryRead).needs(2),
};
// clang-format on

ArrayRef<Rule> waits::getMfmaRules() { return kRules; }
