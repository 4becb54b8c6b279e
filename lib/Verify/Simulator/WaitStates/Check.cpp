// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WaitStates/Check.h"

#include "WaitStates/Errata.h"
#include "WaitStates/Search.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;
using namespace pumice::sim::waits;

namespace {
struct Finding {
  Rule rule;
  Match match;

  unsigned getMissing() const { return match.needed - match.elapsed; }
};
} // namespace

/// A kernel must keep the rules of every chip that can load it.
static ChipGroups getChipGroups(const Kernel &kernel) {
  StringRef name = kernel.chip->name;
  bool isGeneric = name.ends_with("-generic");
  switch (kernel.chip->family) {
  case Family::Vega20:
    return Gfx906;
  case Family::Cdna1:
    return Gfx908;
  case Family::Cdna2:
    return Gfx90a;
  case Family::Cdna3:
    return isGeneric ? Gfx942 | Gfx950 : Gfx942;
  case Family::Cdna4:
    return Gfx950;
  case Family::Rdna1:
    return Gfx101x;
  case Family::Rdna2:
    return Gfx103x;
  case Family::Rdna3:
    return (isGeneric                    ? Gfx110x | Gfx115x
            : name.starts_with("gfx115") ? Gfx115x
                                         : Gfx110x) |
           (kernel.waveSize == 64 ? Gfx11Wave64 : 0);
  case Family::Rdna4:
    return Gfx120x;
  case Family::Gfx1250:
    return Gfx1250;
  }
  llvm_unreachable("unknown family");
}

static std::string explain(const Finding &finding, const Kernel &kernel) {
  const Rule &rule = finding.rule;
  const Match &match = finding.match;
  std::string action = "follows";
  if (const Use *use = match.second.find(rule.later.roles, match.registers)) {
    unsigned reg =
        std::max(use->registers.getFirst(), match.registers.getFirst());
    action =
        (use->role & (VectorWrite | ScalarWrite) ? "overwrites " : "reads ") +
        getRegisterName(reg) + " after";
  }
  std::string text =
      formatv("{0}: missing wait states: it {1} {2}",
              describe(*match.second.instruction, kernel), action,
              describe(*match.first.instruction, kernel));

  unsigned missing = finding.getMissing();
  std::string cure = rule.cure.str();
  if (rule.clock == Clock::None) {
    text += ", with nothing between them that clears the hazard";
  } else {
    StringRef unit = rule.clock == Clock::WaitStates   ? "wait states"
                     : rule.clock == Clock::SgprWrites ? "SGPR writes"
                                                       : "VALU instructions";
    text += formatv(", with {0} of {1} {2} between them", match.elapsed,
                    match.needed, unit);
  }
  if (cure.empty() && rule.clock == Clock::ValuInstructions)
    cure = missing == 1 ? "v_nop" : utostr(missing) + " times v_nop";
  else if (cure.empty())
    cure = missing > 16 ? "s_nop 15 and s_nop " + utostr(missing - 17)
                        : "s_nop " + utostr(missing - 1);
  return formatv("{0}; put {1} before it [{2}: {3}]", text, cure, rule.name,
                 rule.source);
}

std::vector<std::string> waits::findMissing(const Program &program,
                                            const Kernel &kernel,
                                            bool allowsSlack) {
  FlowGraph graph(program, kernel);
  ChipGroups chips = getChipGroups(kernel);
  // By address. An instruction keeps the finding that needs the longest wait.
  std::map<uint64_t, Finding> findings;
  for (ArrayRef<Rule> table :
       {getGfx9Rules(), getMfmaRules(), getRdnaRules(), getGfx1250Rules()})
    for (const Rule &rule : table)
      if (rule.chips & chips)
        search(graph, allowsSlack ? rule : rule.withoutSlack(),
               [&](const Match &match) {
                 Finding finding = {rule, match};
                 uint64_t address = match.second.instruction->address;
                 auto known = findings.find(address);
                 if (known != findings.end() &&
                     known->second.getMissing() < finding.getMissing())
                   findings.erase(known);
                 findings.emplace(address, finding);
               });

  std::vector<std::string> lines;
  findErrata(graph, kernel, [&](const auto &instruction, StringRef cause) {
    lines.push_back(describe(instruction, kernel) + ": " + cause.str());
  });
  for (const Finding &finding : make_second_range(findings))
    lines.push_back(explain(finding, kernel));
  return lines;
}

Error waits::check(const Program &program, const Kernel &kernel,
                   bool allowsSlack) {
  constexpr size_t kMaxLines = 10;
  std::vector<std::string> lines = findMissing(program, kernel, allowsSlack);
  if (lines.empty())
    return Error::success();
  std::string text = join(ArrayRef(lines).take_front(kMaxLines), "\n");
  if (lines.size() > kMaxLines)
    text += "\nand " + utostr(lines.size() - kMaxLines) +
            " more, which 'pumice wait-states' lists";
  return invalid(text);
}
