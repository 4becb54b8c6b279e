// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Isa/CachePolicy.h"

#include "Workgroup.h"

using namespace llvm;
using namespace pumice::sim;

CachePolicy::CachePolicy(Syntax &syntax, const Chip &chip) : chip(chip) {
  // gfx942 renamed glc and scc, and made the pair a scope.
  bool glc = syntax.takeFlag("glc") || syntax.takeFlag("sc0");
  bool sc1 = syntax.takeFlag("sc1"), dlc = syntax.takeFlag("dlc");
  StringRef scope = syntax.take("scope").value_or("SCOPE_CU");
  returns = syntax.take("th").value_or("").contains("RETURN") || glc;
  for (StringRef name : {"slc", "scc", "nt", "nv"})
    syntax.take(name);

  leavesCu = glc || scope != "SCOPE_CU";
  if (chip.isGfx12())
    isAgentWide = scope == "SCOPE_DEV" || scope == "SCOPE_SYS";
  // Scalar accesses have no sc1. AMD's gemm libraries pass flags between
  // chiplets with glc.
  else if (chip.hasSeveralL2s() && !syntax.mnemonic.starts_with("s_"))
    isAgentWide = sc1;
  else
    isAgentWide = glc && (dlc || !chip.isGfx10());
}

unsigned CachePolicy::getEffects(Access access) const {
  if (access == Access::Read)
    return isAgentWide ? Effect::CoherentLoad | Effect::Observes : Effect::Load;
  if (access == Access::Write)
    return isAgentWide && chip.marksAtomicStores() ? Effect::CoherentStore
                                                   : Effect::Store;
  if (chip.isGfx12() && !isAgentWide)
    return Effect::NarrowAtomic;
  return returns ? Effect::Atomic | Effect::Observes : Effect::Atomic;
}

InstructionPtr CachePolicy::decodeFence(StringRef name) const {
  constexpr unsigned kInvalidate =
      Effect::InvalidateInner | Effect::InvalidateOuter;
  bool writesBack = is_contained({"wb", "wbl2", "wbinv"}, name);
  bool invalidates = name == "inv" || name == "wbinv";
  unsigned effects = writesBack && isAgentWide ? Effect::WriteBack : 0;
  if (name.starts_with("wbinvl1") || (invalidates && isAgentWide))
    effects |= kInvalidate;
  else if (name == "gl0_inv" || (invalidates && leavesCu))
    effects |= Effect::InvalidateInner;
  else if (name == "gl1_inv")
    effects |= Effect::InvalidateOuter;
  else if (!writesBack && !invalidates && name != "invl2")
    return nullptr;

  InstructionPtr instruction = makeInstruction(Unit::Hint, [=](Wave &wave) {
    if (effects && wave.group->globalLog)
      wave.group->globalLog->addFence(wave);
  });
  instruction->effects = effects;
  // The wait counters count these (llvm#135340).
  if (writesBack)
    instruction->queue = chip.isGfx12() ? Queue::Store : Queue::Load;
  else if (chip.isGfx12())
    instruction->queue = Queue::Load;
  return instruction;
}
