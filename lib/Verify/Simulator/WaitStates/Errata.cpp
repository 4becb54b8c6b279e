// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WaitStates/Errata.h"

#include "Isa/Syntax.h"

using namespace llvm;
using namespace pumice::sim;
using namespace pumice::sim::waits;

/// gfx1250 must start with a vector memory instruction that is in no clause.
/// LLVM has had three sequences for that, and this accepts each.
static bool startsUnclaused(ArrayRef<FlowGraph::Node> nodes) {
  // AMD's tools put these first.
  nodes = nodes.drop_while([](const FlowGraph::Node &node) {
    return node.op.name == "s_version" || node.op.name == "s_setreg_imm32_b32";
  });
  std::array<StringRef, 3> names;
  for (auto [name, node] : zip(names, nodes))
    name = node.op.name;
  if (names[0] == "s_mov_b64")
    return names[1] == "v_nop" && names[2] == "global_prefetch_b8";
  return (names[0] == "global_wb" || names[0] == "global_prefetch_b8") &&
         names[1] == "v_nop";
}

/// Whether a 64-bit shift takes its amount from the end of a wave's VGPRs.
static bool shiftsByLastVgpr(const Operation &op, const Kernel &kernel) {
  if (!is_contained({"v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64"},
                    op.name))
    return false;
  Syntax syntax(op.instruction->text);
  unsigned last = kVgpr0 + std::min(kernel.chargedVgprs, 256u) - 1;
  return syntax.operands.size() > 1 && syntax.operands[1].isVector() &&
         syntax.operands[1].reg == last;
}

/// Whether the X half of a VOPD pair overwrites a source of the Y half before Y
/// has read it. That takes a pair which issues over more than one cycle: one
/// with an f64 X, or with one VGPR in the same place of both halves.
static bool overwritesOtherHalf(const Operation &op) {
  auto [first, second] = StringRef(op.instruction->text).split(" :: ");
  if (second.empty())
    return false;
  Syntax x(first), y(second);
  if (x.operands.empty() || y.operands.empty())
    return false;
  auto overlap = [](const Operand &a, const Operand &b) {
    return a.isVector() && b.isVector() &&
           Registers::get(a.reg, a.count)
               .overlaps(Registers::get(b.reg, b.count));
  };
  bool isSlow = x.mnemonic.ends_with("_f64");
  // Two moves read through different ports.
  if (x.mnemonic != "v_dual_mov_b32" || y.mnemonic != x.mnemonic)
    for (auto [a, b] : drop_begin(zip(x.operands, y.operands)))
      isSlow |= overlap(a, b);
  return isSlow && any_of(drop_begin(y.operands), [&](const Operand &source) {
           return overlap(x.operands.front(), source);
         });
}

void waits::findErrata(
    const FlowGraph &graph, const Kernel &kernel,
    function_ref<void(const pumice::sim::Instruction &, StringRef)> report) {
  const Chip &chip = *kernel.chip;
  if (chip.is(Family::Gfx1250) && !startsUnclaused(graph.nodes))
    report(*graph.nodes.front().op.instruction,
           "missing entry sequence: a gfx1250 kernel must start with "
           "'s_mov_b64 s[64:65], 0', 'v_nop' and 'global_prefetch_b8 v0, "
           "s[64:65] scope:SCOPE_SE' [entry-sequence: llvm#208467]");
  for (const FlowGraph::Node &node : graph.nodes) {
    if (chip.hasUnifiedAgprs() && shiftsByLastVgpr(node.op, kernel))
      report(*node.op.instruction,
             "erratum: the amount of a 64-bit shift is in the wave's last "
             "VGPR; use another [shift-amount: llvm#183839]");
    if (chip.isGfx12() && overwritesOtherHalf(node.op))
      report(*node.op.instruction,
             "erratum: the first half overwrites a source of the second, which "
             "issues later; split the pair [vopd-overwrite: llvm#191264]");
  }
}
