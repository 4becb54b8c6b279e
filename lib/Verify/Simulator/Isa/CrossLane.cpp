// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Moving values between lanes: DPP, permutes, swizzles and single lanes. Also
// the moves that index the register file.

#include "Isa/VectorAlu.h"
#include "Workgroup.h"

using namespace llvm;
using namespace pumice::sim;

/// Returns the lane that a lane reads, or -1; null if there is no DPP control.
static std::function<int(int)> takeDppControl(Syntax &syntax) {
  for (StringRef name : {"quad_perm", "dpp8"})
    if (auto list = syntax.takeList(name); !list.empty())
      return [list, size = int(list.size())](int lane) {
        return lane - lane % size + int(list[lane % size]);
      };
  using Control = int (*)(int lane, int n);
  static constexpr std::pair<StringLiteral, Control> kControls[] = {
      {"row_shl", [](int l, int n) { return l % 16 + n < 16 ? l + n : -1; }},
      {"row_shr", [](int l, int n) { return l % 16 >= n ? l - n : -1; }},
      {"row_ror", [](int l, int n) { return (l & 48) | ((l - n) & 15); }},
      {"row_mirror", [](int l, int) { return l ^ 15; }},
      {"row_half_mirror", [](int l, int) { return l ^ 7; }},
      {"row_share", [](int l, int n) { return (l & 48) | n; }},
      {"row_newbcast", [](int l, int n) { return (l & 48) | n; }},
      {"row_xmask", [](int l, int n) { return l ^ n; }},
      {"row_bcast", [](int l, int n) { return (l & ~n) - 1; }},
      {"wave_shl", [](int l, int) { return l < 63 ? l + 1 : -1; }},
      {"wave_shr", [](int l, int) { return l - 1; }},
      {"wave_rol", [](int l, int) { return (l + 1) & 63; }},
      {"wave_ror", [](int l, int) { return (l - 1) & 63; }}};
  for (auto [name, control] : kControls)
    if (std::optional<StringRef> text = syntax.take(name)) {
      int amount = 0;
      text->getAsInteger(10, amount);
      return [control, amount](int lane) { return control(lane, amount); };
    }
  return nullptr;
}

std::optional<LaneShuffle> pumice::sim::takeLaneShuffle(Syntax &syntax) {
  std::function<int(int)> control = takeDppControl(syntax);
  if (!control)
    return std::nullopt;
  LaneShuffle shuffle;
  std::optional<int64_t> rows = syntax.takeInteger("row_mask");
  int64_t banks = syntax.takeInteger("bank_mask").value_or(15);
  // DPP8 has no masks, and never disables a lane.
  shuffle.readsZero = syntax.takeFlag("bound_ctrl") || !rows;
  shuffle.readsInactive = syntax.takeFlag("fi");
  for (int lane = 0; lane < int(kMaxLanes); ++lane) {
    shuffle.from[lane] = static_cast<int8_t>(control(lane));
    if (!(rows.value_or(15) >> lane / 16 & banks >> lane / 4 % 4 & 1))
      shuffle.enabled &= ~(1ull << lane);
  }
  return shuffle;
}

namespace {
/// What a lane gets from a source lane that is inactive.
enum class Inactive : uint8_t { Value, Zero, Nothing };
} // namespace

/// Each active lane of `to` gets the lane `source(lane)` of `from`.
static void gather(Wave &wave, const Operand &to, const Operand &from,
                   Inactive inactive, function_ref<unsigned(unsigned)> source) {
  uint64_t exec = wave.getExec();
  VectorRegister result = wave.vectors[to.reg - kVgpr0];
  for (unsigned lane : Lanes(exec)) {
    unsigned other = source(lane);
    if (inactive == Inactive::Value || (exec >> other & 1))
      result[lane] = wave.getLane(from, other);
    else if (inactive == Inactive::Zero)
      result[lane] = 0;
  }
  wave.vectors[to.reg - kVgpr0] = result;
}

static unsigned swizzle(unsigned lane, unsigned pattern) {
  if (pattern >= 0xc000) {
    unsigned fixed = pattern & 31, amount = pattern >> 5 & 31;
    unsigned rotated = pattern & 0x400 ? lane - amount : lane + amount;
    return (lane & (32 | fixed)) | (rotated & 31 & ~fixed);
  }
  if (pattern & 0x8000)
    return (lane & ~3u) | (pattern >> 2 * (lane & 3) & 3);
  return (lane & 32) |
         ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

/// These use the LDS's crossbar, but none of its memory.
static InstructionPtr decodeLdsPermute(StringRef name, Syntax &syntax,
                                       const Chip &chip) {
  unsigned offset = syntax.firstWord & 0xffff;
  syntax.take("offset");
  bool isSwizzle = name == "ds_swizzle_b32", pushes = name == "ds_permute_b32";
  // The FFT swizzle.
  if (isSwizzle && offset >= 0xe000)
    return nullptr;
  Operand to = syntax.operands[0], index = syntax.operands[1];
  Operand from = syntax.operands.back();
  // Before gfx12, RDNA keeps the halves of a wave of 64 apart.
  bool halves = chip.isGfx10() || chip.isGfx11();
  InstructionPtr instruction =
      makeInstruction(Unit::Lds, [=, banks = chip.getLdsBanks()](Wave &wave) {
        wave.step.ldsCycles = divideCeil(wave.size, banks);
        unsigned mask = halves ? 31 : wave.size - 1;
        auto partner = [&](unsigned lane) {
          return isSwizzle
                     ? swizzle(lane, offset)
                     : (lane & ~mask) |
                           ((wave.getLane(index, lane) + offset) / 4 & mask);
        };
        if (!pushes)
          return gather(wave, to, from, Inactive::Zero, partner);
        VectorRegister pushed = {};
        for (unsigned lane : Lanes(wave.getExec()))
          pushed[partner(lane)] = wave.getLane(from, lane);
        for (unsigned lane : Lanes(wave.getExec()))
          wave.getVector(to.reg)[lane] = pushed[lane];
      });
  instruction->queue = Queue::Lds;
  return instruction;
}

static InstructionPtr decodeRowPermute(StringRef name, Syntax &syntax) {
  unsigned options = syntax.takeBits("op_sel");
  Inactive inactive = options & 1   ? Inactive::Value
                      : options & 2 ? Inactive::Zero
                                    : Inactive::Nothing;
  unsigned cross = name.contains("x16") ? 16 : 0;
  return makeInstruction(
      Unit::Vector, [=, operands = syntax.operands](Wave &wave) {
        gather(wave, operands[0], operands[1], inactive, [&](unsigned lane) {
          // The forms with "var" have a selector in each lane.
          unsigned selector =
              operands.size() == 3
                  ? wave.getLane(operands[2], lane)
                  : wave.get32(operands[2 + lane / 8 % 2]) >> 4 * (lane % 8);
          return ((lane & 48) ^ cross) | (selector & 15);
        });
      });
}

/// Swaps the odd rows of one register with the even rows of another.
static InstructionPtr decodeRowSwap(unsigned row, Syntax &syntax) {
  syntax.take("bound_ctrl");
  syntax.take("fi");
  Operand first = syntax.operands[0], second = syntax.operands[1];
  InstructionPtr instruction = makeInstruction(Unit::Vector, [=](Wave &wave) {
    VectorRegister odd = wave.vectors[first.reg - kVgpr0];
    VectorRegister even = wave.vectors[second.reg - kVgpr0];
    for (unsigned lane : Lanes(wave.getExec()))
      if (lane & row)
        wave.getVector(first.reg)[lane] = even[lane ^ row];
      else
        wave.getVector(second.reg)[lane] = odd[lane ^ row];
  });
  instruction->addRead(first);
  instruction->addWrite(second);
  return instruction;
}

static InstructionPtr decodeRelativeMove(StringRef name, Syntax &syntax) {
  bool movesSource = name != "v_movreld_b32";
  bool movesResult = name != "v_movrels_b32";
  Operand to = syntax.operands[0], from = syntax.operands[1];
  InstructionPtr instruction = makeInstruction(Unit::Vector, [=](Wave &wave) {
    unsigned distance = std::min(wave.scalars[kM0], 256u);
    Operand source = from;
    source.reg += movesSource ? distance : 0;
    unsigned result = to.reg + (movesResult ? distance : 0);
    if (!wave.hasVector(result) || (movesSource && !wave.hasVector(source.reg)))
      return wave.fail("m0 indexes past the wave's registers");
    for (unsigned lane : Lanes(wave.getExec()))
      wave.getVector(result)[lane] = wave.getLane(source, lane);
  });
  instruction->addRead(kM0);
  return instruction;
}

static InstructionPtr decodeOperation(Syntax &syntax, const Kernel &kernel) {
  StringRef name = syntax.mnemonic;
  Operand to = syntax.operands[0], from = syntax.operands[1];
  Operand last = syntax.operands.back();
  if (name == "v_readfirstlane_b32")
    return makeInstruction(Unit::Vector, [=](Wave &wave) {
      unsigned lane = countr_zero(wave.getExec()) % kMaxLanes;
      wave.setScalar(to.reg, 1, wave.getLane(from, lane));
    });
  if (name == "v_readlane_b32")
    return makeInstruction(Unit::Vector, [=](Wave &wave) {
      wave.setScalar(to.reg, 1,
                     wave.getLane(from, wave.get32(last) % wave.size));
    });
  if (name == "v_writelane_b32") {
    InstructionPtr instruction = makeInstruction(Unit::Vector, [=](Wave &wave) {
      wave.getVector(to.reg)[wave.get32(last) % wave.size] = wave.get32(from);
    });
    instruction->addRead(to);
    return instruction;
  }
  if (name == "v_permlane64_b32")
    return makeInstruction(Unit::Vector, [=](Wave &wave) {
      if (wave.size == 64)
        gather(wave, to, from, Inactive::Value,
               [](unsigned lane) { return lane ^ 32; });
    });
  if (name == "v_permlane16_swap_b32" || name == "v_permlane32_swap_b32")
    return decodeRowSwap(name.contains("16") ? 16 : 32, syntax);
  if (name.starts_with("v_permlane16_") || name.starts_with("v_permlanex16_"))
    return decodeRowPermute(name, syntax);
  if (is_contained({"v_movrels_b32", "v_movreld_b32", "v_movrelsd_b32"}, name))
    return decodeRelativeMove(name, syntax);
  if (is_contained({"ds_swizzle_b32", "ds_permute_b32", "ds_bpermute_b32"},
                   name))
    return decodeLdsPermute(name, syntax, *kernel.chip);
  return nullptr;
}

InstructionPtr pumice::sim::decodeCrossLane(Syntax &syntax,
                                            const Kernel &kernel) {
  if (syntax.operands.size() < 2)
    return nullptr;
  InstructionPtr instruction = decodeOperation(syntax, kernel);
  if (!instruction)
    return nullptr;
  instruction->addWrite(syntax.operands.front());
  for (const Operand &operand : drop_begin(syntax.operands))
    instruction->addRead(operand);
  instruction->addRead(kExec, kernel.waveSize / 32);
  return instruction;
}
