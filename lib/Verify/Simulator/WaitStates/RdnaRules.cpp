// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// RDNA checks dependencies in hardware, and its guides ask software only to
// keep WMMAs apart. The other rules are errata, which Mesa's README-ISA and
// LLVM describe. Most have no time limit, and last until they are cleared.

#include "WaitStates/Rule.h"

using namespace llvm;
using namespace pumice::sim;
using namespace pumice::sim::waits;

static constexpr Registers kSgprs = Registers::get(0, kVcc);
static constexpr Registers kTtmps = Registers::get(kTtmp0, kM0 - kTtmp0);

static bool isRealValu(const Operation &op, Registers) {
  return op.is(Valu) && op.name != "v_nop";
}

//===----------------------------------------------------------------------===//
// RDNA1 and RDNA2
//===----------------------------------------------------------------------===//

/// The fields of s_waitcnt.
static constexpr unsigned kVmcnt = 0xc00f, kLgkmcnt = 0x3f00, kAll = 0xffff;

/// Such as "s_waitcnt_vscnt null, 0".
static bool waitsForZero(const Operation &op, StringRef name) {
  return op.name == name && op.immediate == 0 && op.uses.empty();
}
/// The same, or an s_waitcnt whose `field` is zero.
static bool waitsForZero(const Operation &op, StringRef name, unsigned field) {
  return waitsForZero(op, name) ||
         (op.name == "s_waitcnt" && !(op.immediate & field));
}

static bool drainsSources(const Operation &op) {
  return op.is(Valu) || drains(op, VmVsrc);
}
static bool endsLoad(const Operation &op, Registers) {
  return drainsSources(op) || waitsForZero(op, "s_waitcnt_vmcnt", kVmcnt);
}
static bool endsStore(const Operation &op, Registers) {
  return drainsSources(op) || waitsForZero(op, "s_waitcnt_vscnt", kAll);
}
static bool endsLdsAccess(const Operation &op, Registers) {
  return drainsSources(op) || waitsForZero(op, "s_waitcnt_lgkmcnt", kLgkmcnt);
}

static bool endsSmemRead(const Operation &op, Registers) {
  return (op.is(Salu) && !op.is(Control)) ||
         waitsForZero(op, "s_waitcnt_lgkmcnt", kLgkmcnt);
}

static bool endsExecRead(const Operation &op, Registers) {
  return (op.is(Valu) && op.find(ScalarWrite)) || drains(op, SaSdst);
}

static bool endsMemoryAccess(const Operation &op, Registers) {
  return op.is(Vmem | Lds) || waitsForZero(op, "s_waitcnt_vscnt");
}

static bool isFloatAtomic(const Match &match) {
  return match.first.name.contains("_atomic_f");
}
static bool isValuOrWait(const Operation &op, Registers) {
  return op.is(Valu) || op.name.starts_with("s_wait");
}

//===----------------------------------------------------------------------===//
// RDNA3
//===----------------------------------------------------------------------===//

/// A vector memory or LDS instruction waits for the VALU's results too.
static bool drainsValu(const Operation &op, Registers) {
  return op.is(Vmem | Lds) || drains(op, VaVdst);
}

static bool endsForwarding(const Operation &op, Registers registers) {
  return drainsValu(op, registers) || op.find(VectorWrite, registers);
}
/// The other source was written at most 2 VALU instructions after the first,
/// and at most 4 before the instruction that reads both.
static bool readsBothSides(const Match &match) {
  const Use *other = match.through->find(VectorWrite);
  return other && match.second.find(VectorRead, other->registers) &&
         match.beforeThrough <= 2 && match.elapsed - match.beforeThrough <= 5;
}

static bool drainsSalu(const Operation &op, Registers) {
  return drains(op, SaSdst);
}
static bool drainsValuSgpr(const Operation &op, Registers registers) {
  return drains(op, registers.overlaps(kVccPair) ? VaVcc : VaSdst);
}

//===----------------------------------------------------------------------===//
// RDNA4
//===----------------------------------------------------------------------===//

static bool commitsSgprs(const Operation &op, Registers registers) {
  return op.is(Smem | Buffer) ||
         (registers.overlaps(kVccPair) && op.find(ScalarWrite, kVccPair));
}
static bool commitsSaluWrite(const Operation &op, Registers registers) {
  return commitsSgprs(op, registers) || drainsSalu(op, registers);
}
/// The SALU waits for the VALU's writes before it reads an SGPR, or VCC. LLVM
/// counts the trap registers, which hold the workgroup's number, as SGPRs.
static bool commitsValuWrite(const Operation &op, Registers registers) {
  bool readsPeer =
      registers.overlaps(kVccPair)
          ? op.find(ScalarRead, kVccPair) != nullptr
          : op.find(ScalarRead, kSgprs) || op.find(ScalarRead, kTtmps);
  return commitsSgprs(op, registers) || drainsValuSgpr(op, registers) ||
         (op.is(Salu) && readsPeer);
}

static constexpr StringLiteral kMesa = "Mesa's README-ISA";
static constexpr StringLiteral kLlvm = "LLVM's GCNHazardRecognizer";
static constexpr StringLiteral kSgprHazards = "LLVM's AMDGPUWaitSGPRHazards";
static constexpr StringLiteral kWaitForSources =
    "s_waitcnt_depctr depctr_vm_vsrc(0)";
static constexpr Roles kAnyScalar = ScalarRead | ImplicitM0 | ActiveLanes;

// clang-format off
static constexpr Rule kRules[] = {
  Rule("vmem-sgpr-overwrite", Gfx101x, kMesa)
      .first({Vmem, kAnyScalar, Store}).second({Salu | Smem, ScalarWrite})
      .clearedBy(endsLoad, kWaitForSources),
  Rule("vmem-sgpr-overwrite", Gfx101x, kMesa)
      .first({Store, kAnyScalar}).second({Salu | Smem, ScalarWrite})
      .clearedBy(endsStore, kWaitForSources),
  Rule("vmem-sgpr-overwrite", Gfx101x, kMesa)
      .first({Lds, kAnyScalar}).second({Salu | Smem, ScalarWrite})
      .clearedBy(endsLdsAccess, kWaitForSources),
  Rule("smem-sgpr-overwrite", Gfx101x, kMesa)
      .first({Smem, ScalarRead}).second({Valu, ScalarWrite})
      .clearedBy(endsSmemRead, "s_mov_b32 null, 0"),
  Rule("exec-overwrite", Gfx101x, kMesa)
      .first({Salu | Smem | Vmem | Lds, ScalarRead | ActiveLanes})
      .second({Valu, ScalarWrite}).about(kExecPair)
      .clearedBy(endsExecRead, "s_waitcnt_depctr depctr_sa_sdst(0)"),
  Rule("lds-branch-vmem", Gfx101x, kMesa)
      .first({Lds}).through({Branch}).second({Vmem})
      .clearedBy(endsMemoryAccess, "s_waitcnt_vscnt null, 0"),
  Rule("vmem-branch-lds", Gfx101x, kMesa)
      .first({Vmem}).through({Branch}).second({Lds})
      .clearedBy(endsMemoryAccess, "s_waitcnt_vscnt null, 0"),
  Rule("atomic-denorm-mode", Gfx101x | Gfx103x, kLlvm)
      .first({Vmem}).second(named("s_denorm_mode")).when(isFloatAtomic)
      .needs(3).clearedBy(isValuOrWait),
  Rule("cmpx-permlane", Gfx101x | Gfx110x | Gfx115x | Gfx120x | Gfx1250, kMesa)
      .first(named("v_cmpx", ScalarWrite)).second(named("v_permlane", ActiveLanes))
      .clearedBy(isRealValu, "a VALU instruction other than v_nop"),

  Rule("wmma-factor", Gfx110x | Gfx115x | Gfx120x, "ISA guide, WMMA")
      .first({Wmma, VectorWrite}).second({Wmma, Factor})
      .needs(1, Clock::ValuInstructions),
  Rule("trans-use", Gfx110x, kMesa)
      .first({Trans, VectorWrite}).second({Valu, VectorRead})
      .needs(6, Clock::ValuInstructions).orTranscendentals(2)
      .clearedBy(drainsValu, "s_waitcnt_depctr depctr_va_vdst(0)"),
  Rule("partial-forwarding", Gfx11Wave64, kMesa)
      .first({Valu, VectorWrite}).through({Salu, ScalarWrite}).through({Valu})
      .second({Valu, VectorRead}).when(readsBothSides)
      .needs(8, Clock::ValuInstructions)
      .clearedBy(endsForwarding, "s_waitcnt_depctr depctr_va_vdst(0)"),
  Rule("mask-salu-write", Gfx11Wave64, kMesa)
      .onceUsedBy({Valu, LaneMask}, /*isForever=*/false)
      .first({Salu, ScalarWrite}).second({Salu | Valu, ScalarRead})
      .clearedBy(drainsSalu, "s_waitcnt_depctr depctr_sa_sdst(0)"),
  Rule("mask-valu-write", Gfx11Wave64, "llvm#138663")
      .onceUsedBy({Valu, LaneMask}, /*isForever=*/false)
      .first({Valu, ScalarWrite}).second({Valu, ScalarRead})
      .clearedBy(drainsValuSgpr, "s_waitcnt_depctr depctr_va_sdst(0) depctr_va_vcc(0)"),

  Rule("sgpr-salu-write", Gfx120x, kSgprHazards)
      .onceUsedBy({Valu, ScalarRead}, /*isForever=*/true)
      .first({Salu, ScalarWrite}).second({Salu | Valu, ScalarRead})
      .clearedBy(commitsSaluWrite, "s_wait_alu depctr_sa_sdst(0)"),
  Rule("sgpr-valu-write", Gfx120x, kSgprHazards)
      .onceUsedBy({Valu, ScalarRead}, /*isForever=*/true)
      .first({Valu, ScalarWrite}).second({Valu, ScalarRead})
      .clearedBy(commitsValuWrite, "s_wait_alu depctr_va_sdst(0) depctr_va_vcc(0)"),
};
// clang-format on

ArrayRef<Rule> waits::getRdnaRules() { return kRules; }
