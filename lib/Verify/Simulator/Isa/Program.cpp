// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Isa/Program.h"

#include "Isa/Disassembler.h"
#include "Isa/PollingLoops.h"
#include "Wave.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

static InstructionPtr makeFault(FailureKind kind, const Twine &cause) {
  InstructionPtr fault =
      makeInstruction(Unit::Hint, [kind, cause = cause.str()](Wave &wave) {
        wave.fail(cause, kind);
      });
  fault->fallsThrough = false;
  return fault;
}

static InstructionPtr decodeText(StringRef text, uint32_t firstWord,
                                 const Kernel &kernel) {
  auto [first, second] = text.split(" :: ");
  Syntax syntax(first, firstWord);
  Syntax other(second);
  if (syntax.isIncomplete || other.isIncomplete)
    return nullptr;
  if (!second.empty())
    return decodeDualVector(syntax, other, kernel);
  for (auto decode :
       {decodeControl, decodeScalarMemory, decodeScalar, decodeMatrix,
        decodeCrossLane, decodeVector, decodeLds, decodeVectorMemory}) {
    Syntax attempt = syntax;
    if (InstructionPtr instruction = decode(attempt, kernel))
      return attempt.hasModifiers() ? nullptr : std::move(instruction);
  }
  return nullptr;
}

static std::optional<unsigned>
findUnallocated(const sim::Instruction &instruction, const Kernel &kernel) {
  for (const auto *list : {&instruction.reads, &instruction.writes})
    for (RegisterRange range : *list) {
      unsigned last = range.first + range.count - 1;
      if (last >= (range.first >= kAgpr0 ? kAgpr0 + kernel.agprs
                                         : kVgpr0 + kernel.vgprs))
        return last;
    }
  return std::nullopt;
}

static InstructionPtr decodeOrFault(StringRef text, uint32_t firstWord,
                                    const Kernel &kernel) {
  // LLVM prints an operand that cannot be as a comment.
  if (text.empty() || text.contains("/*"))
    return makeFault(FailureKind::Invalid,
                     "the word is no instruction of " + kernel.chip->name);
  InstructionPtr instruction = decodeText(text, firstWord, kernel);
  if (!instruction)
    return makeFault(FailureKind::Unsupported,
                     "the simulator does not know this instruction");
  if (std::optional<unsigned> reg = findUnallocated(*instruction, kernel))
    return makeFault(FailureKind::Invalid,
                     getRegisterName(*reg) +
                         " is beyond the registers that the kernel descriptor "
                         "asks for");
  return instruction;
}

static void replaceByFault(InstructionPtr &instruction, FailureKind kind,
                           const Twine &cause) {
  InstructionPtr fault = makeFault(kind, cause);
  fault->index = instruction->index;
  fault->address = instruction->address;
  fault->size = instruction->size;
  fault->text = instruction->text;
  instruction = std::move(fault);
}

/// The first register in [begin, end) that `instruction` names.
static std::optional<unsigned> findNamed(const sim::Instruction &instruction,
                                         unsigned begin, unsigned end) {
  for (const auto *list : {&instruction.reads, &instruction.writes})
    for (RegisterRange range : *list)
      if (range.first < end && range.first + range.count > begin)
        return std::max<unsigned>(range.first, begin);
  return std::nullopt;
}

/// The VGPRs from accum_offset on are the storage of the AGPRs. Code that has
/// no AGPRs may use them, as AMD's own kernels do.
static void refuseSharedRegisters(Program &program, const Kernel &kernel) {
  if (kernel.accumOffset == kernel.vgprs ||
      none_of(program.instructions, [](const InstructionPtr &instruction) {
        return findNamed(*instruction, kAgpr0, kNumRegisters).has_value();
      }))
    return;
  unsigned first = kVgpr0 + kernel.accumOffset;
  for (InstructionPtr &instruction : program.instructions)
    if (std::optional<unsigned> reg = findNamed(*instruction, first, kAgpr0))
      replaceByFault(instruction, FailureKind::Invalid,
                     getRegisterName(*reg) + " is the same register as " +
                         getRegisterName(kAgpr0 + *reg - first) +
                         ", and the code uses AGPRs; raise accum_offset");
}

Expected<Program> Program::decode(const Kernel &kernel) {
  Program program;
  auto append = [&](InstructionPtr instruction, uint64_t address, unsigned size,
                    const Twine &text) {
    instruction->index = program.instructions.size();
    instruction->address = address;
    instruction->size = size;
    instruction->text = text.str();
    program.effects |= instruction->effects;
    program.instructions.push_back(std::move(instruction));
  };
  std::vector<uint8_t> vgprMsbs;
  if (Error error = disassemble(kernel, [&](const Disassembled &one) {
        uint32_t word = 0;
        std::memcpy(&word, &kernel.image[one.address], sizeof(word));
        append(decodeOrFault(one.text, word, kernel), one.address, one.size,
               one.text.empty() ? ".long 0x" + utohexstr(word, true)
                                : one.text.str());
        vgprMsbs.push_back(one.vgprMsb);
      }))
    return error;
  append(makeFault(FailureKind::Invalid,
                   "the wave left the code without an s_endpgm"),
         kernel.codeEnd, 0, "end of code");

  for (InstructionPtr &instruction : program.instructions)
    if (instruction->branchOffset)
      instruction->target = program
                                .find(instruction->address + instruction->size +
                                      *instruction->branchOffset)
                                .value_or(program.instructions.size() - 1);
  for (InstructionPtr &branch : program.instructions) {
    if (!branch->target || *branch->target == vgprMsbs.size() ||
        vgprMsbs[branch->index] == vgprMsbs[*branch->target])
      continue;
    replaceByFault(branch, FailureKind::Unsupported,
                   "the code before its target has another s_set_vgpr_msb; "
                   "set the same on both paths");
  }
  refuseSharedRegisters(program, kernel);
  markPollingLoops(program);

  // Firmware that preloads arguments skips the code that would load them.
  // gfx1250's always does, so there is no such code.
  bool preloads =
      (kernel.descriptor.kernarg_preload & 0x7f) && kernel.chip->isGfx9();
  std::optional<uint32_t> entry =
      program.find(kernel.entry + (preloads ? 256 : 0));
  if (!entry)
    return invalid("the entry of '" + kernel.name +
                   "' is not at an instruction; the code object is damaged");
  program.entry = *entry;
  return program;
}

std::optional<uint32_t> Program::find(uint64_t address) const {
  auto it = partition_point(instructions, [&](const InstructionPtr &other) {
    return other->address < address;
  });
  if (it == instructions.end() || (*it)->address != address)
    return std::nullopt;
  return it - instructions.begin();
}

SmallVector<uint32_t, 2> Program::getSuccessors(uint32_t index) const {
  SmallVector<uint32_t, 2> successors;
  if (instructions[index]->fallsThrough)
    successors.push_back(index + 1);
  if (std::optional<uint32_t> target = instructions[index]->target)
    successors.push_back(*target);
  return successors;
}

bool Program::reaches(uint32_t from, uint32_t to) const {
  BitVector seen(instructions.size());
  for (SmallVector<uint32_t> work = {from}; !work.empty();)
    for (uint32_t next : getSuccessors(work.pop_back_val()))
      if (!seen[next]) {
        seen.set(next);
        work.push_back(next);
      }
  return seen[to];
}

std::string pumice::sim::describe(const Instruction &instruction,
                                  const Kernel &kernel) {
  bool before = instruction.address < kernel.entry;
  return "'" + instruction.text + "' at " + kernel.name +
         (before ? "-0x" : "+0x") +
         utohexstr(before ? kernel.entry - instruction.address
                          : instruction.address - kernel.entry,
                   /*LowerCase=*/true);
}
