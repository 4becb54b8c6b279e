// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A schedule as text, for people and tests. Nothing parses it.

#include "pumice/Schedule/Estimate.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pumice;
using llvm::formatv;

static std::string count(int64_t number, StringRef noun) {
  return formatv("{0} {1}{2}", number, noun, number == 1 ? "" : "s");
}

static std::string getPlace(Operation *op) {
  auto file = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return file ? formatv(" (line {0})", file.getLine()).str() : "";
}

namespace {
class Printer {
public:
  Printer(const Schedule &schedule, raw_ostream &os);

  void printAxes();
  void printLoop(unsigned index);

private:
  raw_ostream &line(unsigned nesting) { return os.indent(2 * nesting); }
  void printRange(VariableSet dims, const Loop &loop);
  void printDot(const WaveTile &dot, unsigned nesting);
  void printReducer(const Reducer &reducer, unsigned index);

  const Schedule &schedule;
  const Graph &graph;
  raw_ostream &os;
  SmallVector<std::string> names;
};
} // namespace

/// An axis is called m, n or k by its role in a contraction, or else r if it is
/// reduced, or else b.
Printer::Printer(const Schedule &schedule, raw_ostream &os)
    : schedule(schedule), graph(*schedule.graph), os(os) {
  VariableSet contracted = 0, reduced = 0;
  for (const Step &step : graph.steps)
    (step.contraction ? contracted : reduced) |= step.reduced;
  std::string letters;
  for (const Axis &axis : schedule.axes)
    letters += axis.group.set & graph.m      ? 'm'
               : axis.group.set & graph.n    ? 'n'
               : axis.group.set & contracted ? 'k'
               : axis.group.set & reduced    ? 'r'
                                             : 'b';
  for (auto [index, letter] : enumerate(letters)) {
    names.emplace_back(1, letter);
    if (llvm::count(letters, letter) > 1)
      names.back() +=
          std::to_string(StringRef(letters).take_front(index).count(letter));
  }
}

void Printer::printAxes() {
  for (auto [axis, name] : zip(schedule.axes, names)) {
    os << "axis " << name << " of "
       << toFormula(schedule.graph->getLength(axis.group.set));
    if (axis.group.set & schedule.graph->dynamicDims)
      os << ", typically " << axis.group.extent;
    os << ":";
    for (unsigned dim : axis.group.dims)
      os << " d" << dim;
    os << '\n';
  }
}

void Printer::printRange(VariableSet dims, const Loop &loop) {
  llvm::ListSeparator separator;
  for (auto [axis, name] : zip(schedule.axes, names)) {
    if (!(axis.group.set & dims))
      continue;
    int64_t tile = schedule.getTileSize(axis.group.set, loop);
    os << separator << name << " in "
       << (axis.group.maxExtent > std::max(axis.group.extent, tile)
               ? "typically "
               : "")
       << count(llvm::divideCeilSigned(axis.group.extent, tile), "tile")
       << " of " << tile << (axis.overlaps ? " that overlap" : "");
  }
  if (!dims)
    os << "nothing";
}

void Printer::printDot(const WaveTile &dot, unsigned nesting) {
  line(nesting) << formatv("each {0} has {1:F0} x {2:F0}, with a K of {3:F0}",
                           dot.instruction ? "wave" : "thread", dot.own[0],
                           dot.own[1], dot.k);
  if (dot.slices > 1)
    os << formatv(", as one of {0:F0} slices", dot.slices);
  if (dot.steps > 1)
    os << formatv(", in each of {0:F0} steps", dot.steps);
  os << '\n';
  for (auto [side, operand] : enumerate(dot.operands)) {
    line(nesting) << (side ? "rhs " : "lhs ");
    if (operand.isResident) {
      os << (dot.steps > 1 || operand.staysInLds ? "is left in LDS\n"
                                                 : "is in registers\n");
      continue;
    }
    if (operand.reuse > 1)
      os << "is loaded as a sliding window";
    else if (operand.skipsLds())
      os << "is loaded as fragments";
    else
      os << (schedule.patch && !side ? "is staged as a patch in "
             : operand.isBox      ? "is copied by the producers, as a box, to "
             : operand.isProduced ? "is copied by the producers' lanes to "
             : operand.isCopied() ? "is copied to "
                                  : "is staged in ")
         << count(static_cast<int64_t>(operand.buffers), "LDS buffer");
    os << (dot.isPrefetched ? ", ahead of its iteration\n" : "\n");
  }
}

void Printer::printReducer(const Reducer &reducer, unsigned index) {
  const Step &step = *reducer.step;
  unsigned nesting = schedule.loops[index].nesting + 1;
  line(nesting) << "reducer ";
  switch (reducer.kind) {
  case ReducerKind::Combine:
    os << cast<rock::ReduceOp>(step.op).getCombiner();
    break;
  case ReducerKind::Contraction:
    os << "contraction";
    break;
  case ReducerKind::Attention:
    os << "attention";
    break;
  case ReducerKind::ExpSum:
    os << "exp-sum";
    break;
  case ReducerKind::Moments:
    os << "moments";
    break;
  }
  os << getPlace(step.op);
  if (schedule.accumulation &&
      schedule.accumulation->partial.contains(step.value))
    os << ", merged by atomic adds";
  for (const WaveTile &dot : schedule.waveTiles) {
    if (dot.loop != index || dot.contraction->op != step.op)
      continue;
    os << " by " << (dot.instruction ? dot.instruction->name : "multiply-adds")
       << (dot.parts > 1 ? ", in three parts" : "") << '\n';
    return printDot(dot, nesting + 1);
  }
  os << '\n';
}

void Printer::printLoop(unsigned index) {
  const Loop &loop = schedule.loops[index];
  line(loop.nesting) << (index ? "loop over " : "grid over ");
  printRange(index ? loop.dims : schedule.gridDims, loop);
  if (!index)
    os << ": " << count(schedule.getGridSize(), "workgroup") << " of "
       << count(schedule.config.numWaves, "wave");
  if (const std::optional<Roles> &roles = schedule.roles; roles && !index) {
    os << " and " << kProducerWaves << " producers";
    if (roles->maxGrid)
      os << ", as the turns of " << roles->maxGrid;
  }
  if (loop.splits > 1)
    os << ", split over " << count(loop.splits, "workgroup");
  if (loop.isPingPong)
    os << ", in ping-pong";
  bool merges = schedule.merge && schedule.merge->loop == index;
  if (merges && schedule.getNumWholeTiles())
    os << " in the grid's last " << count(schedule.merge->tiles, "tile");
  os << '\n';

  for (unsigned child : loop.children)
    printLoop(child);
  for (const Step *step : loop.steps) {
    if (step->kind != Step::Kind::Store)
      continue;
    line(loop.nesting + 1) << "store";
    if (auto buffer = dyn_cast<BlockArgument>(step->op->getOperand(1)))
      os << " to argument " << buffer.getArgNumber();
    os << '\n';
  }
  for (const KeptValue &kept : schedule.kept)
    if (kept.writer == index)
      line(loop.nesting + 1)
          << "keep " << getElementTypeOrSelf(kept.step->value)
          << getPlace(kept.step->op) << " in " << kept.getBytes()
          << " bytes of LDS\n";
  for (const Reducer &reducer : loop.reducers)
    printReducer(reducer, index);
  if (merges)
    for (const Merge::Level &level : schedule.merge->levels)
      line(loop.nesting) << formatv("the last of {0} to arrive merges their "
                                    "states of {1} bytes, {2} at a "
                                    "time\n",
                                    level.fanIn, schedule.merge->stateBytes,
                                    level.stack);
}

void Schedule::print(raw_ostream &os) const {
  Printer printer(*this, os);
  printer.printAxes();
  printer.printLoop(0);
  Estimate estimate = Estimate::get(*this);
  os << "estimated: " << estimate.ldsBytes << " bytes of LDS, "
     << estimate.registers << " registers\n";
  if (merge)
    os << "workspace: " << merge->workspaceBytes << " bytes\n";
}
