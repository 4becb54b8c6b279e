// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Branches, waits, barriers, hints and the mode register.

#include "Workgroup.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

static InstructionPtr makeInert(Unit unit) {
  return makeInstruction(unit, [](Wave &) {});
}

static void jump(Wave &wave, uint64_t address) {
  const Program &program = wave.group->dispatch.program;
  if (auto target = program.find(address - GlobalMemory::kImageBase))
    wave.pc = *target;
  else
    wave.fail("there is no instruction at " +
              wave.group->dispatch.memory.describe(address));
}

static InstructionPtr decodeJump(StringRef name, Syntax &syntax) {
  bool saves = !name.starts_with("set"), jumps = !name.starts_with("get");
  Operand to = syntax.operands.back(), link = syntax.operands.front();
  InstructionPtr instruction =
      makeInstruction(jumps ? Unit::Branch : Unit::Scalar, [=](Wave &wave) {
        uint64_t address = wave.get64(to);
        if (saves)
          wave.setScalar(link.reg, 2,
                         GlobalMemory::kImageBase + wave.current->address + 4);
        if (jumps)
          jump(wave, address);
      });
  if (saves)
    instruction->addWrite(link);
  if (jumps)
    instruction->addRead(to);
  instruction->fallsThrough = saves;
  return instruction;
}

static InstructionPtr decodeBranch(StringRef name, Syntax &syntax,
                                   const Kernel &kernel) {
  // Each tests a register for zero; the null register always is.
  auto [reg, ifZero] = StringSwitch<std::pair<unsigned, bool>>(name)
                           .Case("branch", {kNull, true})
                           .Case("cbranch_scc0", {kScc, true})
                           .Case("cbranch_scc1", {kScc, false})
                           .Case("cbranch_vccz", {kVcc, true})
                           .Case("cbranch_vccnz", {kVcc, false})
                           .Case("cbranch_execz", {kExec, true})
                           .Case("cbranch_execnz", {kExec, false})
                           .Default({0, false});
  if (!reg)
    return nullptr;
  InstructionPtr instruction =
      makeInstruction(Unit::Branch, [reg, ifZero](Wave &wave) {
        if (wave.current->pollExit && wave.group->options.sample)
          wave.pc = *wave.current->pollExit;
        else if ((wave.getMask(reg) == 0) == ifZero)
          wave.pc = wave.current->target.value_or(wave.pc);
      });
  instruction->addRead(reg, reg == kScc ? 1 : kernel.waveSize / 32);
  instruction->branchOffset = 4 * static_cast<int16_t>(syntax.firstWord);
  instruction->fallsThrough = reg != kNull;
  return instruction;
}

static InstructionPtr decodeLongBranch(const Operand &distance) {
  InstructionPtr instruction = makeInstruction(Unit::Branch, [](Wave &wave) {
    wave.pc = wave.current->target.value_or(wave.pc);
  });
  instruction->branchOffset = static_cast<int32_t>(distance.integer);
  instruction->fallsThrough = false;
  return instruction;
}

static InstructionPtr decodeWait(StringRef name, Syntax &syntax,
                                 const Chip &chip) {
  InstructionPtr instruction = makeInert(Unit::Wait);
  auto limit = [&](Queue queue, int64_t count) {
    // Scalar loads return in any order, so only a count of 0 tells anything.
    if (queue != Queue::Scalar || count == 0)
      instruction->waitCounts[unsigned(queue)] = count;
  };
  unsigned low = syntax.firstWord & 63, high = syntax.firstWord >> 8 & 63;
  if (name == "wait_idle" || (name == "waitcnt" && chip.isGfx12())) {
    instruction->waitCounts.fill(0);
    instruction->translationsLeft = 0;
  } else if (name == "waitcnt") {
    if (auto count = syntax.takeInteger("vmcnt"))
      limit(Queue::Load, *count);
    if (auto count = syntax.takeInteger("lgkmcnt")) {
      limit(Queue::Lds, *count);
      limit(Queue::Scalar, *count);
    }
  } else if (name == "waitcnt_vmcnt" || name == "wait_loadcnt") {
    limit(Queue::Load, low);
  } else if (name == "waitcnt_vscnt" || name == "wait_storecnt") {
    limit(Queue::Store, low);
  } else if (name == "wait_dscnt") {
    limit(Queue::Lds, low);
  } else if (name == "wait_kmcnt") {
    limit(Queue::Scalar, low);
  } else if (name == "waitcnt_lgkmcnt") {
    limit(Queue::Lds, low);
    limit(Queue::Scalar, low);
  } else if (name == "wait_loadcnt_dscnt" || name == "wait_storecnt_dscnt") {
    limit(name.contains("load") ? Queue::Load : Queue::Store, high);
    limit(Queue::Lds, low);
  } else if (!is_contained({"wait_expcnt", "wait_samplecnt", "wait_bvhcnt",
                            "waitcnt_expcnt", "wait_asynccnt",
                            "wait_tensorcnt"},
                           name)) {
    return nullptr;
  }
  syntax.takeAll();
  // A count that is taken from a register is not simulated.
  for (const Operand &operand : syntax.operands)
    if (operand.isRegister() && operand.reg != kNull)
      return nullptr;
  return instruction;
}

static InstructionPtr decodeBarrier(StringRef name, Syntax &syntax) {
  bool signals = name != "barrier_wait", waits = name != "barrier_signal";
  // The workgroup's barrier is number -1; named barriers are not simulated.
  if (!syntax.operands.empty() &&
      static_cast<int16_t>(syntax.operands[0].integer) != -1)
    return nullptr;
  InstructionPtr instruction = makeInstruction(Unit::Barrier, [=](Wave &wave) {
    if (signals)
      wave.group->signalBarrier(wave);
    if (waits && !wave.hasFailed())
      wave.group->waitAtBarrier(wave);
  });
  instruction->signalsBarrier = signals;
  instruction->waitsAtBarrier = waits;
  return instruction;
}

static InstructionPtr makeModeWrite(unsigned offset, unsigned width,
                                    const Operand &source) {
  uint32_t field = maskTrailingOnes<uint32_t>(width) << offset;
  InstructionPtr instruction = makeInstruction(Unit::Scalar, [=](Wave &wave) {
    wave.setMode((wave.mode & ~field) | (wave.get32(source) << offset & field));
  });
  instruction->addRead(source);
  return instruction;
}

static InstructionPtr decodeHardwareRegister(StringRef name, Syntax &syntax) {
  StringRef which = syntax.take("hwreg").value_or("");
  unsigned offset = syntax.firstWord >> 6 & 31;
  unsigned width = (syntax.firstWord >> 11 & 31) + 1;
  Operand operand = syntax.operands.front();
  // Each wave has its own scratch here, so its base does not matter.
  if (name != "getreg_b32" && which.contains("FLAT_SCR"))
    return makeInert(Unit::Scalar);
  // Bits 9:6 of IB_STS2 are 0 in a launch without clusters.
  bool isCluster = name == "getreg_b32" && which.contains("IB_STS2") &&
                   offset == 6 && width == 4;
  if ((syntax.firstWord & 63) != 1 && !isCluster)
    return nullptr;
  if (name != "getreg_b32")
    return makeModeWrite(offset, width, operand);
  InstructionPtr instruction = makeInstruction(Unit::Scalar, [=](Wave &wave) {
    wave.setScalar(operand.reg, 1,
                   isCluster ? 0
                             : wave.mode >> offset &
                                   maskTrailingOnes<uint32_t>(width));
  });
  instruction->addWrite(operand);
  return instruction;
}

/// On gfx9 this makes vector instructions index the register file.
static InstructionPtr decodeIndexMode(StringRef name, Syntax &syntax) {
  bool on = name == "set_gpr_idx_on";
  Operand index = on ? syntax.operands.front() : Operand::makeInteger(0);
  unsigned which = syntax.firstWord >> 8 & 15;
  syntax.takeAll();
  InstructionPtr instruction = makeInstruction(Unit::Scalar, [=](Wave &wave) {
    for (unsigned i = 0; i < 4; ++i)
      wave.registerIndex[i] = which >> i & 1 ? wave.get32(index) : 0;
  });
  instruction->addRead(index);
  return instruction;
}

static InstructionPtr decodeHint(StringRef name, Syntax &syntax) {
  unsigned immediate = syntax.firstWord & 0xffff;
  InstructionPtr instruction = makeInert(Unit::Hint);
  if (name == "nop") {
    instruction->cycles = (immediate & 15) + 1;
  } else if (name == "setprio") {
    instruction->newPriority = immediate & 3;
  } else if (name == "wait_xcnt") {
    // The time model leaves out address translation, so this never stalls.
    instruction->translationsLeft = immediate & 63;
    instruction->cycles = 0;
  } else if (name == "set_vgpr_msb") {
    // The disassembler has put its bits into the register numbers.
    instruction->translationsLeft = 0;
    instruction->cycles = 0;
  } else if (name == "sendmsg") {
    if (syntax.take("sendmsg") != "MSG_DEALLOC_VGPRS")
      return nullptr;
  } else if (is_contained({"delay_alu", "wait_alu", "waitcnt_depctr", "clause",
                           "inst_prefetch", "set_inst_prefetch_distance",
                           "icache_inv", "dcache_inv", "dcache_wb", "gl1_inv",
                           "wakeup"},
                          name) ||
             name.starts_with("prefetch_")) {
    instruction->cycles = 0;
    syntax.takeAll();
  } else {
    return nullptr;
  }
  return instruction;
}

InstructionPtr pumice::sim::decodeControl(Syntax &syntax,
                                          const Kernel &kernel) {
  StringRef name = syntax.mnemonic;
  if (!name.consume_front("s_"))
    return nullptr;
  if (InstructionPtr hint = decodeHint(name, syntax))
    return hint;
  if (name.contains("branch"))
    return decodeBranch(name, syntax, kernel);
  if (name.starts_with("wait"))
    return decodeWait(name, syntax, *kernel.chip);
  if (is_contained({"barrier", "barrier_signal", "barrier_wait"}, name))
    return decodeBarrier(name, syntax);
  if (name == "set_gpr_idx_off")
    return decodeIndexMode(name, syntax);
  if (name == "sleep")
    return makeInstruction(
        Unit::Hint, [](Wave &wave) { wave.state = Wave::State::Sleeping; });
  if (is_contained({"endpgm", "trap", "code_end", "sethalt"}, name)) {
    InstructionPtr end =
        makeInstruction(Unit::Branch, [ends = name == "endpgm"](Wave &wave) {
          if (ends)
            wave.state = Wave::State::Ended;
          else
            wave.fail("the kernel traps");
        });
    end->fallsThrough = false;
    return end;
  }
  if (syntax.operands.empty())
    return nullptr;
  if (is_contained({"getpc_b64", "setpc_b64", "swappc_b64", "get_pc_i64",
                    "set_pc_i64", "swap_pc_i64"},
                   name))
    return decodeJump(name, syntax);
  if (name == "add_pc_i64" && !syntax.operands[0].isRegister())
    return decodeLongBranch(syntax.operands[0]);
  if (name.starts_with("setreg_") || name == "getreg_b32") {
    InstructionPtr instruction = decodeHardwareRegister(name, syntax);
    if (instruction)
      instruction->translationsLeft = 0;
    return instruction;
  }
  if (name == "round_mode" || name == "denorm_mode")
    return makeModeWrite(name == "round_mode" ? 0 : 4, 4, syntax.operands[0]);
  if (name == "set_gpr_idx_on")
    return decodeIndexMode(name, syntax);
  return nullptr;
}
