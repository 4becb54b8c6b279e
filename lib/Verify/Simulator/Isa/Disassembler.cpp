// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Isa/Disassembler.h"

#include "pumice/Support/Error.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

#include <array>
#include <cstring>

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

namespace {
/// LLVM 22's disassembler crashes on a literal that lies past the bytes it may
/// look at. With this it may look further than any instruction reaches.
struct RoomyAsmInfo : MCAsmInfo {
  static constexpr unsigned kBytes = 24;
  RoomyAsmInfo() { MaxInstLength = kBytes; }
};
} // namespace

/// LLVM 22 decodes the reserved values of SDWA's fields, and then crashes when
/// it prints them.
static bool hasReservedSelect(StringRef opcode, ArrayRef<uint32_t> words) {
  if (!opcode.contains("_sdwa"))
    return false;
  auto isAllOnes = [&](unsigned shift, uint32_t mask) {
    return (words[1] >> shift & mask) == mask;
  };
  // A comparison has a scalar register in place of the result's fields.
  bool isComparison = opcode.starts_with("V_CMP");
  return isAllOnes(16, 7) || isAllOnes(24, 7) ||
         (!isComparison && (isAllOnes(8, 7) || isAllOnes(11, 3)));
}

/// It also crashes on an f8f6f4 MFMA, scaled or not, with an unknown format or
/// with a factor that is not in vector registers.
static bool isMalformedMfma(ArrayRef<uint32_t> words) {
  constexpr uint32_t kScale = 0xd3ac, k16x16 = 0xd3ad, k32x32 = 0xd3ae;
  constexpr uint32_t kLastFormat = 4, kBothAreVectors = 1 << 8 | 1 << 17;
  if (words[0] >> 16 == kScale)
    words = words.drop_front(2);
  return is_contained({k16x16, k32x32}, words[0] >> 16) &&
         ((words[0] >> 8 & 7) > kLastFormat || words[1] >> 29 > kLastFormat ||
          (words[1] & kBothAreVectors) != kBothAreVectors);
}

/// LLVM prints a VGPR above v255 as "v1 /*v257*/".
static void useWholeNumbers(std::string &text) {
  for (size_t open = 0; (open = text.find(" /*v")) != std::string::npos;) {
    size_t start = text.rfind('v', open);
    text.erase(text.find("*/", open), 2);
    text.erase(start, open + 3 - start);
  }
}

static constexpr uint32_t kSetVgprMsb = 0xbf860000;

/// The high bits of VGPR numbers after an instruction of gfx1250.
static uint8_t getVgprMsb(uint8_t before, StringRef text,
                          ArrayRef<uint32_t> words) {
  if ((words[0] & 0xffff0000) == kSetVgprMsb)
    return words[0];
  // Whichever field of MODE it names, this writes the bits too (llvm#174681).
  if (text.starts_with("s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE"))
    return rotr<uint8_t>(words[1] >> 12, 2);
  // LLVM starts every block with none.
  return is_contained({"s_branch", "s_endpgm", "s_set_pc_i64", "s_add_pc_i64"},
                      text.split(' ').first)
             ? 0
             : before;
}

Error pumice::sim::disassemble(const Kernel &kernel,
                               function_ref<void(const Disassembled &)> visit) {
  Triple triple("amdgcn-amd-amdhsa");
  static const Target *target = [&] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    std::string ignored;
    return TargetRegistry::lookupTarget(triple, ignored);
  }();
  if (!target)
    return unavailable("this LLVM has no AMDGPU target");

  std::string features =
      kernel.waveSize == 32 ? "+wavefrontsize32" : "+wavefrontsize64";
  // Without this, instructions that name half a register do not decode.
  if (kernel.chip->hasHalfRegisters())
    features += ",+real-true16";
  MCTargetOptions options;
  std::unique_ptr<MCRegisterInfo> registers(target->createMCRegInfo(triple));
  std::unique_ptr<MCAsmInfo> asmInfo(
      target->createMCAsmInfo(*registers, triple, options));
  std::unique_ptr<MCSubtargetInfo> subtarget(
      target->createMCSubtargetInfo(triple, kernel.chip->name, features));
  std::unique_ptr<MCInstrInfo> instrInfo(target->createMCInstrInfo());
  RoomyAsmInfo roomy;
  MCContext context(triple, &roomy, registers.get(), subtarget.get());
  std::unique_ptr<MCDisassembler> disassembler(
      target->createMCDisassembler(*subtarget, context));
  std::unique_ptr<MCInstPrinter> printer(
      target->createMCInstPrinter(triple, 0, *asmInfo, *instrInfo, *registers));
  // It tells the printer which of the high bits belong to which operand.
  std::unique_ptr<MCInstrAnalysis> analysis(
      target->createMCInstrAnalysis(instrInfo.get()));
  printer->setMCInstrAnalysis(analysis.get());
  uint8_t vgprMsb = 0;
  auto setVgprMsb = [&](uint8_t value) {
    if (std::exchange(vgprMsb, value) == value)
      return;
    auto bytes = std::bit_cast<std::array<uint8_t, 4>>(kSetVgprMsb | value);
    MCInst inst;
    uint64_t size = 0;
    disassembler->getInstruction(inst, size, bytes, 0, nulls());
    analysis->updateState(inst, 0);
  };

  ArrayRef<uint8_t> code = ArrayRef(kernel.image).take_front(kernel.codeEnd);
  for (uint64_t address = kernel.codeBegin; address + 4 <= code.size();) {
    MCInst inst;
    uint64_t size = 0;
    std::string text;
    raw_string_ostream os(text);
    std::array<uint32_t, RoomyAsmInfo::kBytes / 4> words = {};
    ArrayRef<uint8_t> bytes = code.drop_front(address).take_front(
        asmInfo->getMaxInstLength(subtarget.get()));
    std::memcpy(words.data(), bytes.data(), bytes.size());
    ArrayRef padded(reinterpret_cast<uint8_t *>(words.data()), sizeof(words));
    if ((kernel.chip->isRdna() || !isMalformedMfma(words)) &&
        disassembler->getInstruction(inst, size, padded, address, nulls()) ==
            MCDisassembler::Success &&
        size <= bytes.size() &&
        !hasReservedSelect(instrInfo->getName(inst.getOpcode()), words))
      printer->printInst(&inst, address, "", *subtarget, os);
    else
      size = 4;
    useWholeNumbers(text);
    StringRef trimmed = StringRef(text).trim();
    visit({address, unsigned(size), trimmed, vgprMsb});
    if (kernel.chip->getMaxVgprs() > 256)
      setVgprMsb(getVgprMsb(vgprMsb, trimmed, words));
    address += size;
  }
  return Error::success();
}
