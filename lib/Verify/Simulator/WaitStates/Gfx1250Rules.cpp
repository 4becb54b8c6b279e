// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// gfx1250 runs WMMAs and transcendentals beside its other vector instructions,
// and checks no dependency between them. Only VALU instructions pass the time;
// s_nop does not.

#include "WaitStates/Rule.h"

using namespace llvm;
using namespace pumice::sim;
using namespace pumice::sim::waits;

static bool drainsSgprWrites(const Operation &op, Registers) {
  return drains(op, SaSdst | VaSdst);
}

static constexpr Clock kValus = Clock::ValuInstructions;
static constexpr StringLiteral kWmma = "llvm#149865, #183573";
static constexpr StringLiteral kLlvm = "LLVM's GCNHazardRecognizer";

// clang-format off
static constexpr Rule kRules[] = {
  Rule("wmma-factor", Gfx1250, kWmma)
      .first({Wmma, VectorWrite}).second({Wmma, Factor}).needs(1, kValus),
  Rule("wmma-wmma", Gfx1250, kWmma)
      .first({Xdl, VectorWrite, Sparse}).second({Xdl, Factor})
      .needsByPasses({0, 0, 5, 9}, kValus),
  Rule("wmma-valu", Gfx1250, kWmma)
      .first({Xdl, VectorWrite, Sparse}).second({Valu, VectorRead | VectorWrite, Wmma})
      .needsByPasses({0, 0, 4, 8}, kValus),
  Rule("wmma-overwrite", Gfx1250, kWmma)
      .first({Xdl, Factor, Sparse}).second({Valu, VectorWrite, Wmma})
      .needsByPasses({0, 0, 4, 8}, kValus),
  Rule("wmma-addend", Gfx1250, "llvm#222932")
      .first({Xdl, Addend, Sparse}).second({Valu, VectorWrite, Wmma})
      .needsByPasses({0, 0, 4, 8}, kValus),
  Rule("swmmac-wmma", Gfx1250, kWmma)
      .first({Sparse, VectorWrite}).second({Xdl, Factor})
      .needsByPasses({0, 0, 3, 5}, kValus),
  Rule("swmmac-valu", Gfx1250, kWmma)
      .first({Sparse, VectorWrite}).second({Valu, VectorRead | VectorWrite, Wmma})
      .needsByPasses({0, 0, 2, 4}, kValus),
  Rule("swmmac-overwrite", Gfx1250, kWmma)
      .first({Sparse, Factor}).second({Valu, VectorWrite, Wmma})
      .needsByPasses({0, 0, 2, 4}, kValus),

  Rule("trans-result", Gfx1250, kLlvm)
      .first({Trans, VectorWrite | ScalarWrite})
      .second({Valu, VectorRead | ScalarRead, Trans}).needs(1, kValus),
  Rule("trans-overwrite", Gfx1250, kLlvm)
      .first({Trans, VectorRead}).second({Valu, VectorWrite, Trans}).needs(1, kValus),

  Rule("scratch-base", Gfx1250, kLlvm)
      .first({Salu | Valu, ScalarWrite}).second({AnyKind, ScratchBase})
      .needs(10, Clock::SgprWrites)
      .clearedBy(drainsSgprWrites, "s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0)"),
};
// clang-format on

ArrayRef<Rule> waits::getGfx1250Rules() { return kRules; }
