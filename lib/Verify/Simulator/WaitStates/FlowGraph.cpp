// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A call or a long branch takes its target from registers, which compilers fill
// just before it:
//
//   s_getpc_b64 s[4:5]
//   s_add_u32   s4, s4, LOW
//   s_addc_u32  s5, s5, HIGH
//   s_swappc_b64 s[30:31], s[4:5]
//
// Such a target is followed exactly. Any other may be every place whose address
// the code computes in this way or the data holds. A jump through the registers
// in which a call left its return address goes back to the function's callers.

#include "WaitStates/FlowGraph.h"

#include "Memory.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace pumice::sim;
using namespace pumice::sim::waits;

namespace {
/// Where control can go from each instruction of a program.
class Targets {
public:
  Targets(const Program &program, const Kernel &kernel);

  SmallVector<uint32_t, 2> getSuccessors(uint32_t index) const;

private:
  enum class Flow : uint8_t { Next, End, Branch, Conditional, Jump, Call };

  Flow getFlow(uint32_t index) const;
  void addTarget(uint32_t index, uint64_t address);
  void followAddress(uint32_t getPc);
  void findAddressesInData();
  SmallVector<uint32_t> findReturns(uint32_t function) const;

  const Program &program;
  const Kernel &kernel;
  DenseMap<uint32_t, SmallVector<uint32_t, 1>> targets;
  SetVector<uint32_t> addressTaken;
  DenseSet<uint32_t> returns;
};
} // namespace

static bool isNamed(const pumice::sim::Instruction &instruction,
                    std::initializer_list<StringLiteral> prefixes) {
  return any_of(prefixes, [&](StringRef prefix) {
    return StringRef(instruction.text).starts_with(prefix);
  });
}

/// The last operand as a number. A literal is printed without its sign.
static std::optional<int64_t> getConstant(StringRef text) {
  int64_t value = 0;
  uint64_t bits = 0;
  StringRef word = text.rsplit(' ').second;
  if (word.consume_front("lit64(") || word.consume_front("lit("))
    word.consume_back(")");
  if (!word.getAsInteger(0, value))
    return value;
  if (!word.getAsInteger(0, bits))
    return bits;
  return std::nullopt;
}

Targets::Flow Targets::getFlow(uint32_t index) const {
  const auto &instruction = *program.instructions[index];
  // The end of the code, and a word that is no instruction.
  if (!instruction.size || instruction.text.starts_with("."))
    return Flow::End;
  if (!instruction.text.starts_with("s_"))
    return Flow::Next;
  if (isNamed(instruction, {"s_endpgm", "s_code_end", "s_rfe"}))
    return Flow::End;
  if (isNamed(instruction, {"s_branch", "s_add_pc"}))
    return Flow::Branch;
  if (isNamed(instruction, {"s_cbranch_", "s_subvector_loop"}))
    return Flow::Conditional;
  if (isNamed(instruction, {"s_setpc", "s_set_pc"}))
    return Flow::Jump;
  if (isNamed(instruction, {"s_swappc", "s_swap_pc", "s_call"}))
    return Flow::Call;
  return Flow::Next;
}

void Targets::addTarget(uint32_t index, uint64_t address) {
  if (std::optional<uint32_t> target = program.find(address))
    targets[index].push_back(*target);
}

/// Follows the result of an s_getpc to the end of its straight line of code.
void Targets::followAddress(uint32_t getPc) {
  // Compilers keep the sequence together; the bound keeps the work linear.
  constexpr uint32_t kMaxDistance = 32;
  Operation start(*program.instructions[getPc], kernel);
  const Use *pair = start.find(ScalarWrite);
  if (!pair)
    return;
  Registers low = Registers::get(pair->registers.getFirst());
  // The image is far smaller than 4 GiB, so the low half is the address.
  uint32_t address = start.instruction->address + start.instruction->size;
  for (uint32_t i = getPc + 1; i <= getPc + kMaxDistance; ++i) {
    Operation op(*program.instructions[i], kernel);
    Flow flow = getFlow(i);
    if ((flow == Flow::Jump || flow == Flow::Call) &&
        op.find(ScalarSource, low))
      addTarget(i, address);
    if (flow != Flow::Next)
      break;
    if (!op.find(ScalarWrite, low))
      continue;
    std::optional<int64_t> constant = getConstant(op.instruction->text);
    bool adds = op.name.starts_with("s_add_");
    if (!constant || !op.find(ScalarSource, low) ||
        !(adds || op.name.starts_with("s_sub_")))
      break;
    address += adds ? uint32_t(*constant) : -uint32_t(*constant);
  }
  if (std::optional<uint32_t> target = program.find(address))
    addressTaken.insert(*target);
}

void Targets::findAddressesInData() {
  for (size_t at = 0; at + 8 <= kernel.image.size(); at += 8) {
    uint64_t address =
        support::endian::read64le(&kernel.image[at]) - GlobalMemory::kImageBase;
    if (address >= kernel.codeBegin && address < kernel.codeEnd)
      if (std::optional<uint32_t> target = program.find(address))
        addressTaken.insert(*target);
  }
}

/// The returns of the function that starts at this instruction.
SmallVector<uint32_t> Targets::findReturns(uint32_t function) const {
  SmallVector<uint32_t> found;
  SetVector<uint32_t> body;
  body.insert(function);
  for (size_t i = 0; i < body.size(); ++i) {
    uint32_t index = body[i];
    if (returns.contains(index))
      found.push_back(index);
    else if (getFlow(index) == Flow::Call)
      body.insert(index + 1);
    else
      body.insert_range(getSuccessors(index));
  }
  return found;
}

Targets::Targets(const Program &program, const Kernel &kernel)
    : program(program), kernel(kernel) {
  SmallVector<uint32_t> calls, computed;
  DenseSet<unsigned> links;
  for (uint32_t i = 0; i < program.instructions.size(); ++i) {
    const auto &instruction = *program.instructions[i];
    if (isNamed(instruction, {"s_getpc", "s_get_pc"}))
      followAddress(i);
    Flow flow = getFlow(i);
    if (flow == Flow::Next || flow == Flow::End)
      continue;
    Operation op(instruction, kernel);
    uint64_t next = instruction.address + instruction.size;
    if (flow == Flow::Call) {
      calls.push_back(i);
      if (const Use *link = op.find(ScalarWrite))
        links.insert(link->registers.getFirst());
    }
    if (op.name.starts_with("s_add_pc")) {
      if (std::optional<int64_t> offset = getConstant(instruction.text))
        addTarget(i, uint32_t(next + *offset));
    } else if (!op.name.contains("pc_")) {
      addTarget(i, next + 4 * int64_t(int16_t(op.immediate)));
    } else if (!targets.contains(i)) {
      computed.push_back(i);
    }
  }

  if (!computed.empty())
    findAddressesInData();
  for (uint32_t index : computed) {
    Operation op(*program.instructions[index], kernel);
    const Use *source = op.find(ScalarSource);
    if (getFlow(index) == Flow::Jump && source &&
        links.contains(source->registers.getFirst()))
      returns.insert(index);
    else
      targets[index].assign(addressTaken.begin(), addressTaken.end());
  }

  DenseMap<uint32_t, SmallVector<uint32_t>> returnsOf;
  for (uint32_t call : calls) {
    // If nothing is known of the callee, the code after the call still counts.
    if (targets[call].empty()) {
      targets[call].push_back(call + 1);
      continue;
    }
    for (uint32_t function : targets.lookup(call)) {
      if (!returnsOf.contains(function))
        returnsOf[function] = findReturns(function);
      for (uint32_t index : returnsOf[function])
        targets[index].push_back(call + 1);
    }
  }
}

SmallVector<uint32_t, 2> Targets::getSuccessors(uint32_t index) const {
  Flow flow = getFlow(index);
  SmallVector<uint32_t, 2> successors;
  if (flow != Flow::Next)
    append_range(successors, targets.lookup(index));
  if (flow == Flow::Next || flow == Flow::Conditional)
    successors.push_back(index + 1);
  return successors;
}

FlowGraph::FlowGraph(const Program &program, const Kernel &kernel) {
  Targets targets(program, kernel);
  DenseMap<uint32_t, uint32_t> numbers(program.instructions.size());
  nodes.reserve(program.instructions.size());
  auto reach = [&](uint32_t index) {
    auto [it, isNew] = numbers.try_emplace(index, nodes.size());
    if (isNew)
      nodes.push_back({{*program.instructions[index], kernel}, {}});
    nodes[it->second].isJoin = !isNew;
    return it->second;
  };
  // On gfx9, firmware that preloads arguments skips the code that loads them.
  constexpr uint64_t kPreloadSkip = 256;
  uint32_t end = program.instructions.size() - 1;
  reach(program.find(kernel.entry).value_or(end));
  if (kernel.chip->isGfx9() && (kernel.descriptor.kernarg_preload & 0x7f))
    reach(program.find(kernel.entry + kPreloadSkip).value_or(end));
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    for (uint32_t index :
         targets.getSuccessors(nodes[i].op.instruction->index)) {
      uint32_t successor = reach(index);
      nodes[i].successors.push_back(successor);
    }
  }
}
