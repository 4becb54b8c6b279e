// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From each instruction that opens a hazard, a walk follows every path until
// enough time has passed or something has cleared the hazard. Most hazards last
// a few instructions. The rest stay cheap because a walk also ends where an
// equal hazard opens, and at a join that one has already passed as early.

#include "WaitStates/Search.h"

#include <bitset>

using namespace llvm;
using namespace pumice::sim;
using namespace pumice::sim::waits;

/// The SGPRs, VCC and the TTMPs. M0 and EXEC follow, and are never armed.
using Sgprs = std::bitset<kM0>;

static Sgprs getSgprs(Registers registers) {
  Sgprs set;
  for (unsigned i = 0; i < registers.getCount(); ++i)
    if (registers.getFirst() + i < set.size())
      set.set(registers.getFirst() + i);
  return set;
}

/// For each node, the SGPRs that `rule.arming` may have used by the time that
/// the node writes its results.
static std::vector<Sgprs> findArmed(const FlowGraph &graph, const Rule &rule) {
  size_t size = graph.nodes.size();
  std::vector<Sgprs> armed(size);
  BitVector stale(size, true);
  for (int i = 0; i >= 0;) {
    stale.reset(i);
    const Operation &op = graph.nodes[i].op;
    Sgprs written;
    for (Use use : op.uses) {
      if ((use.role & rule.arming.roles) && rule.arming.matches(op))
        armed[i] |= getSgprs(
            rule.staysArmed ? Registers::get(use.registers.getFirst() & ~1u, 2)
                            : use.registers);
      else if (use.role == ScalarWrite && !rule.staysArmed)
        written |= getSgprs(use.registers);
    }
    for (uint32_t next : graph.nodes[i].successors)
      if (Sgprs added = armed[i] & ~written & ~armed[next]; added.any()) {
        armed[next] |= added;
        stale.set(next);
      }
    i = stale.find_next(i);
    if (i < 0)
      i = stale.find_first();
  }
  return armed;
}

static unsigned getDuration(const Operation &op, Clock clock) {
  switch (clock) {
  case Clock::WaitStates:
    return op.is(Control) && op.name == "s_nop" ? (op.immediate & 15) + 1 : 1;
  case Clock::ValuInstructions:
    return op.is(Valu);
  case Clock::SgprWrites:
    return op.is(Salu | Valu) && op.find(ScalarWrite);
  case Clock::None:
    return 0;
  }
  llvm_unreachable("unknown clock");
}

static bool overwrites(const Operation &op, const Operation &earlier) {
  const Use *result = earlier.find(VectorWrite);
  return result && op.find(VectorWrite, result->registers);
}

/// What is left of the result that `first` wrote to `registers`, after `op`.
/// Only a write that hardware orders behind it, in all lanes, replaces it. One
/// in the middle of the range is ignored, which is safe.
static Registers getRemainder(Registers registers, const Operation &first,
                              const Operation &op) {
  if (!op.is(Salu | (first.kinds & Mfma)))
    return registers;
  for (Use use : op.uses) {
    if (!(use.role & (VectorWrite | ScalarWrite)) ||
        !use.registers.overlaps(registers))
      continue;
    if (use.registers.begin <= registers.begin)
      registers.begin = std::min(use.registers.end, registers.end);
    else if (use.registers.end >= registers.end)
      registers.end = use.registers.begin;
  }
  return registers;
}

namespace {
class Search {
public:
  Search(const FlowGraph &graph, const Rule &rule,
         function_ref<void(const Match &)> report)
      : graph(graph), rule(rule), report(report) {}

  void run();

private:
  /// An open hazard that is about to reach `node`.
  struct Walk {
    uint32_t node = 0;
    /// Those that have not been overwritten.
    Registers live;
    uint32_t through = 0;
    uint8_t elapsed = 0, beforeThrough = 0, stage = 0, transcendentals = 0;
  };

  bool opens(uint32_t node, Use use) const {
    return (use.role & rule.earlier.roles) &&
           use.registers.overlaps(rule.registers) &&
           (armed.empty() || (armed[node] & getSgprs(use.registers)).any());
  }
  bool reopens(uint32_t node, const Operation &first,
               Registers registers) const;
  void advance(Walk walk);
  void follow(uint32_t start, Registers registers);

  const FlowGraph &graph;
  const Rule &rule;
  function_ref<void(const Match &)> report;
  std::vector<Sgprs> armed;
  SmallVector<Walk> walks;
  /// The least time with which a hazard has reached a join. The key is the
  /// join, the hazard and the walk's state.
  DenseMap<std::tuple<uint32_t, uint32_t, uint32_t, uint64_t>, uint8_t> seen;
};
} // namespace

/// Whether `node` opens a hazard that finds all that this one would.
bool Search::reopens(uint32_t node, const Operation &first,
                     Registers registers) const {
  const Operation &op = graph.nodes[node].op;
  if (!rule.earlier.matches(op) || rule.condition || rule.numBetween ||
      op.passes != first.passes)
    return false;
  return !rule.earlier.roles || any_of(op.uses, [&](Use use) {
    return use.registers == registers && opens(node, use);
  });
}

void Search::advance(Walk walk) {
  for (uint32_t next : graph.nodes[walk.node].successors) {
    walks.push_back(walk);
    walks.back().node = next;
  }
}

void Search::follow(uint32_t start, Registers registers) {
  const Operation &first = graph.nodes[start].op;
  unsigned needed = rule.getNeeded(first);
  if (!needed)
    return;
  // A condition may tell apart any two first instructions.
  uint32_t hazard = rule.condition ? start : needed;
  bool isAboutResult = rule.clock == Clock::WaitStates &&
                       (rule.earlier.roles & (VectorWrite | ScalarWrite));
  for (advance({start, registers}); !walks.empty();) {
    Walk walk = walks.pop_back_val();
    const auto &[op, successors, isJoin] = graph.nodes[walk.node];
    if (isJoin) {
      uint64_t state = uint64_t(rule.condition ? walk.through : 0) << 32 |
                       walk.beforeThrough << 16 | walk.stage << 8 |
                       walk.transcendentals;
      auto [it, isNew] = seen.try_emplace(
          {walk.node, hazard, walk.live.begin << 16 | walk.live.end, state});
      if (!isNew && it->second <= walk.elapsed)
        continue;
      it->second = walk.elapsed;
    }

    if (walk.stage == rule.numBetween && rule.later.matches(op) &&
        (!rule.later.roles || op.find(rule.later.roles, walk.live))) {
      const Operation *through =
          walk.stage ? &graph.nodes[walk.through].op : nullptr;
      Match match = {first,  op,      registers,         walk.elapsed,
                     needed, through, walk.beforeThrough};
      if (!rule.condition || rule.condition(match))
        report(match);
    }

    if (rule.clears && rule.clears(op, registers))
      continue;
    if (walk.stage && walk.stage == rule.numBetween &&
        overwrites(op, graph.nodes[walk.through].op))
      continue;
    if (rule.transcendentals && op.is(Trans) &&
        ++walk.transcendentals == rule.transcendentals)
      continue;
    if (isAboutResult) {
      walk.live = getRemainder(walk.live, first, op);
      if (!walk.live.getCount())
        continue;
    }
    uint8_t before = walk.elapsed;
    walk.elapsed += getDuration(op, rule.clock) +
                    (rule.stall ? rule.stall(first, op, before) : 0);
    if (walk.elapsed >= needed || reopens(walk.node, first, registers))
      continue;
    advance(walk);
    if (walk.stage == rule.numBetween)
      continue;
    const Pattern &wanted = rule.between[walk.stage];
    if (wanted.matches(op) &&
        (!wanted.roles || op.find(wanted.roles, kExecPair)))
      advance({walk.node, walk.live, walk.node, walk.elapsed, before,
               uint8_t(walk.stage + 1), walk.transcendentals});
  }
}

void Search::run() {
  for (const Pattern *pattern : {&rule.earlier, &rule.later})
    if (none_of(graph.nodes,
                [&](const auto &node) { return pattern->matches(node.op); }))
      return;
  if (rule.arming.kinds)
    armed = findArmed(graph, rule);
  for (uint32_t node = 0; node < graph.nodes.size(); ++node) {
    const Operation &op = graph.nodes[node].op;
    if (!rule.earlier.matches(op))
      continue;
    if (!rule.earlier.roles)
      follow(node, {});
    for (Use use : op.uses)
      if (opens(node, use))
        follow(node, use.registers);
  }
}

void waits::search(const FlowGraph &graph, const Rule &rule,
                   function_ref<void(const Match &)> report) {
  Search(graph, rule, report).run();
}
