// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The table "Required Software-inserted Wait States", which is in section 4.5
// of the ISA guides of Vega and CDNA, and its errata.

#include "WaitStates/Rule.h"

using namespace llvm;
using namespace pumice::sim;
using namespace pumice::sim::waits;

static constexpr unsigned kMode = 1, kTrapStatus = 3;

static bool isSameHardwareRegister(const Match &match) {
  return match.first.getHardwareRegister() ==
         match.second.getHardwareRegister();
}
static bool readsMode(const Match &match) {
  return match.second.getHardwareRegister() == kMode;
}
static bool setsTrapStatus(const Match &match) {
  return match.first.getHardwareRegister() == kTrapStatus;
}
static bool setsVskip(const Match &match) {
  constexpr unsigned kVskip = 28;
  unsigned offset = match.first.immediate >> 6 & 31;
  unsigned last = offset + (match.first.immediate >> 11);
  return match.first.getHardwareRegister() == kMode && offset <= kVskip &&
         kVskip <= last;
}

/// A swap writes two registers, and AMD's attention kernels count it as two.
static unsigned getSwapStall(const Operation &, const Operation &op, unsigned) {
  return op.name.starts_with("v_permlane") && op.name.contains("_swap");
}

static constexpr StringLiteral kGuide = "ISA guide, 4.5";

// clang-format off
static constexpr Rule kRules[] = {
  Rule("setreg-getreg", Gfx9, kGuide)
      .first(named("s_setreg")).second(named("s_getreg"))
      .when(isSameHardwareRegister).needs(2),
  Rule("setreg-setreg", Gfx9, kGuide)
      .first(named("s_setreg")).second(named("s_setreg"))
      .when(isSameHardwareRegister).needs(2),
  Rule("setvskip-getreg", Gfx9, kGuide)
      .first(named("s_setvskip")).second(named("s_getreg"))
      .when(readsMode).needs(2),
  Rule("vskip-vector", Gfx9, kGuide)
      .first(named("s_setreg")).second({Valu | Vmem | Lds})
      .when(setsVskip).needs(2),
  Rule("trapsts-rfe", Gfx9, kGuide)
      .first(named("s_setreg")).second(named("s_rfe"))
      .when(setsTrapStatus).needs(1),
  // The guides do not list a buffer load to LDS, and AMD's kernels do not wait.
  Rule("m0-use", Gfx9, kGuide)
      .first({Salu, ScalarWrite}).second({AnyKind, ImplicitM0, Buffer}).needs(1),
  Rule("m0-use", Gfx9, kGuide)
      .first({Salu, ScalarWrite}).second(named("buffer_store_lds", ImplicitM0)).needs(1),

  Rule("zero-flag", Gfx9, kGuide)
      .first({Valu, ScalarWrite}).second({Valu, ZeroFlag}).needs(5),
  Rule("lane-select", Gfx9, kGuide)
      .first({Valu, ScalarWrite}).second({Valu, LaneSelect}).needs(4),
  Rule("div-fmas", Gfx9, kGuide)
      .first({Valu, ScalarWrite}).second(named("v_div_fmas", LaneMask)).needs(4),
  Rule("sgpr-vmem", Gfx9, kGuide)
      .first({Valu, ScalarWrite}).second({Vmem, ScalarRead | ImplicitM0}).needs(5),
  Rule("dpp-source", Gfx9, kGuide)
      .first({Valu, VectorWrite}).second({Dpp, DppSource}).needs(2),
  Rule("dpp-exec", Gfx9, kGuide)
      .first({Valu, ScalarWrite}).second({Dpp, ActiveLanes}).needs(5),

  Rule("store-data", Gfx906 | Gfx908 | Gfx90a, kGuide)
      .first({WideStore, StoreData, ScalarOffset}).second({Valu, VectorWrite}).needs(1),
  Rule("store-data", Gfx942 | Gfx950, kGuide)
      .first({WideStore, StoreData, ScalarOffset}).second({Valu, VectorWrite}).needs(2),
  // The guides exempt a store whose soffset is an SGPR. An MI350X does not.
  Rule("store-data-soffset", Gfx942 | Gfx950, "llvm#197267")
      .first({WideStore, StoreData}).second({Valu, VectorWrite}).needs(1),

  Rule("sgpr-valu", Gfx942 | Gfx950, kGuide)
      .first({Valu, ScalarWrite}).second({Valu, ScalarSource}).needs(2),
  Rule("exec-lane-access", Gfx942 | Gfx950, kGuide)
      .first({Valu, ScalarWrite}).second({LaneAccess, ActiveLanes}).needs(4),
  Rule("readlane-source", Gfx942 | Gfx950, kGuide)
      .first({Valu, VectorWrite}).second({LaneAccess, VectorRead}).needs(1),
  Rule("trans-result", Gfx942 | Gfx950, kGuide)
      .first({Trans, VectorWrite}).second({Valu, VectorRead, Trans}).needs(1),
  // A write counts too: one that keeps part of the register has to read it.
  Rule("shifted-result", Gfx942 | Gfx950, "ISA guide, 4.5; llvm#100276")
      .first({ShiftedResult, VectorWrite}).second({Valu, VectorRead | VectorWrite}).needs(1),
  // Suspected: it moves its result as op_sel does, but no guide names it.
  Rule("mixhi-result", Gfx942 | Gfx950, "llvm#100276")
      .first(named("v_fma_mixhi", VectorWrite)).second({Valu, VectorRead | VectorWrite}).needs(1),

  Rule("permlane-exec", Gfx950, kGuide)
      .first({Valu, ScalarWrite}).second(named("v_permlane", ActiveLanes)).needs(4),
  Rule("permlane-source", Gfx950, kGuide)
      .first({Valu, VectorWrite}).second(named("v_permlane", VectorRead))
      .withSlack(getSwapStall).needs(2),
};
// clang-format on

ArrayRef<Rule> waits::getGfx9Rules() { return kRules; }
