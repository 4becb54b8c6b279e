// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds the tree of loops from the stores backward.
//
// A step asks for each of its inputs at its own place. The input then moves out
// to the first loop that it varies along, so a row's statistics stand outside
// the loop along the row. A reduction opens a loop there, or joins one over the
// same axes that ends early enough: that is how two sums, or two contractions
// side by side, come to share a sweep. A step that is asked for in two loops
// stands in both, unless it is kept in LDS.
//
// New loops go in front of their siblings. So a greater index runs earlier, and
// is always early enough.

#include "Strategies.h"

#include "mlir/IR/TypeUtilities.h"

using namespace pumice;

/// Past these a kernel would not compile, or not end, in any useful time.
static constexpr size_t kMaxLoops = 1024;
static constexpr unsigned kMaxNesting = 20;

/// A step may stay within loops of one trip that are nested this deep.
static constexpr unsigned kMaxIdleNesting = 4;

int64_t KeptValue::getBytes() const {
  return size * getElementTypeOrSelf(step->value).getIntOrFloatBitWidth() / 8;
}

namespace {
/// In `loop`, and before its child `next` starts; with 0, anywhere in it.
struct Place {
  unsigned loop, next = 0;
};
using Places = SmallVector<Place, 2>;

class LoopBuilder {
public:
  explicit LoopBuilder(Schedule &schedule);

  void run();

private:
  unsigned addLoop(unsigned parent, VariableSet dims, int64_t splits = 1);
  unsigned findOrAddLoop(Place place, VariableSet dims);
  Places hoist(const Step &step, const Places &places) const;
  void askForInputs(const Step &step, unsigned loop);
  void addStore(const Step &step);
  void addReducer(const Step &step, Place place);
  KeptValue layOut(const Step &step, VariableSet dims) const;
  int64_t getSpareLds() const;
  bool keep(const Step &step, const Places &places);
  void widen(Loop &loop);

  Schedule &schedule;
  const Graph &graph;
  SmallVectorImpl<Loop> &loops;
  /// The dimensions that have several tiles.
  VariableSet tiled = 0;
  /// For each step, where it is needed.
  SmallVector<Places, 8> needs;
  /// For each loop, whether others may join it.
  SmallVector<bool> isOpen = {false};
};
} // namespace

LoopBuilder::LoopBuilder(Schedule &schedule)
    : schedule(schedule), graph(*schedule.graph), loops(schedule.loops),
      needs(graph.steps.size()) {
  for (const Axis &axis : schedule.axes)
    if (axis.group.maxExtent > axis.getStep())
      tiled |= axis.group.set;
  loops.emplace_back();
}

static void addPlace(Places &places, Place place) {
  Place *same =
      find_if(places, [&](Place other) { return other.loop == place.loop; });
  if (same == places.end())
    places.push_back(place);
  else
    same->next = std::max(same->next, place.next);
}

unsigned LoopBuilder::addLoop(unsigned parent, VariableSet dims,
                              int64_t splits) {
  Loop loop{parent, loops[parent].nesting + 1, dims, dims & tiled};
  loop.splits = splits;
  loop.isDynamic = loop.tiledDims & graph.dynamicDims;
  loop.tiles = schedule.getNumTiles(dims);
  loop.trips = llvm::divideCeilSigned(loop.tiles, splits);
  loop.executions = loops[parent].executions * static_cast<double>(loop.trips);
  schedule.isTooLarge |= loops.size() > kMaxLoops + graph.steps.size() ||
                         loop.nesting > kMaxNesting;
  loops[parent].children.insert(loops[parent].children.begin(), loops.size());
  loops.push_back(std::move(loop));
  isOpen.push_back(false);
  return loops.size() - 1;
}

unsigned LoopBuilder::findOrAddLoop(Place place, VariableSet dims) {
  for (unsigned child : loops[place.loop].children) {
    Loop &loop = loops[child];
    if (child > place.next && isOpen[child] &&
        (dims & tiled ? loop.tiledDims == (dims & tiled) : loop.dims == dims)) {
      loop.dims |= dims;
      return child;
    }
  }
  unsigned index = addLoop(place.loop, dims);
  isOpen[index] = true;
  return index;
}

/// Leaving a loop of one trip gains nothing, unless places can then merge.
Places LoopBuilder::hoist(const Step &step, const Places &places) const {
  Places hoisted;
  for (Place place : places) {
    for (unsigned index = place.loop;
         index && !(loops[index].tiledDims & step.dims);
         index = loops[index].parent)
      if (places.size() > 1 || loops[index].tiledDims ||
          loops[place.loop].nesting >= kMaxIdleNesting)
        place = {loops[index].parent, index};
    addPlace(hoisted, place);
  }
  return hoisted;
}

void LoopBuilder::askForInputs(const Step &step, unsigned loop) {
  loops[loop].steps.push_back(&step);
  for (unsigned input : step.inputs)
    addPlace(needs[input], {loop});
}

/// Its loops nest as those of the reductions will, so that these can join them.
void LoopBuilder::addStore(const Step &step) {
  unsigned loop = 0;
  VariableSet all = step.dims & tiled & ~schedule.gridDims;
  for (VariableSet left = all; left;) {
    VariableSet dims = left;
    for (const Step &other : graph.steps)
      if (VariableSet inner = other.reduced & tiled,
          outer = other.dims & tiled & ~schedule.gridDims;
          inner && !(inner & ~left) && !(outer & ~all) && (outer & dims))
        dims &= outer;
    loop = findOrAddLoop({loop}, dims);
    left &= ~dims;
  }
  askForInputs(step, loop);
}

void LoopBuilder::addReducer(const Step &step, Place place) {
  ReducerKind kind = isa<rock::AttentionOp>(step.op) ? ReducerKind::Attention
                     : step.contraction              ? ReducerKind::Contraction
                                                     : ReducerKind::Combine;
  bool isSplit = schedule.accumulation &&
                 schedule.accumulation->partial.contains(step.value);
  VariableSet dims = isSplit && !step.contraction
                         ? step.reduced & ~schedule.gridDims
                         : step.reduced;
  // Attention skips tiles, and a split contraction sees only some.
  unsigned index =
      kind == ReducerKind::Attention || (isSplit && step.contraction)
          ? addLoop(place.loop, dims, isSplit ? schedule.splits : 1)
          : findOrAddLoop(place, dims);
  Loop &loop = loops[index];
  bool isFolded = step.fold && loop.tiledDims && !isSplit;
  loop.reducers.insert(loop.reducers.begin(),
                       {isFolded ? step.fold->kind : kind, &step});
  if (!isFolded)
    return askForInputs(step, index);
  // The shift may come of this very loop.
  loop.steps.push_back(&step);
  addPlace(needs[step.foldInputs[0]], {index});
  addPlace(needs[step.foldInputs[1]], {place.loop, index - 1});
}

//===----------------------------------------------------------------------===//
// Keeping values in LDS
//===----------------------------------------------------------------------===//

/// Each row is padded by a vector, so that a column lies in different banks.
KeptValue LoopBuilder::layOut(const Step &step, VariableSet dims) const {
  KeptValue kept{&step, dims, SmallVector<int64_t>(schedule.axes.size()),
                 1,     0,    0};
  int64_t vector =
      128 / getElementTypeOrSelf(step.value).getIntOrFloatBitWidth();
  bool isPadded = false;
  for (auto [axis, stride] : reverse(zip(schedule.axes, kept.strides))) {
    if (!(axis.group.set & step.dims))
      continue;
    int64_t extent =
        axis.getStep() * (axis.group.set & dims ? axis.getMaxTiles() : 1);
    if (extent > 1 && kept.size % (4 * vector) == 0 &&
        !std::exchange(isPadded, true))
      kept.size += vector;
    stride = kept.size;
    kept.size *= extent;
  }
  return kept;
}

/// What the operands of a dot and a conversion between layouts leave.
int64_t LoopBuilder::getSpareLds() const {
  constexpr int64_t kConversionBytes = 12 * 1024;
  int64_t operands = 0;
  for (auto [contraction, dot] : zip(graph.contractions, schedule.dots))
    operands = std::max(
        operands, dot.getOperandBytes(schedule.getTileSize(contraction.lhs) +
                                      schedule.getTileSize(contraction.rhs)));
  return schedule.getFamily().ldsBytes - kConversionBytes -
         operands * (schedule.config.numStages > 2 ? 2 : 1);
}

/// Keeps `step` if its places would repeat a reduction, and there is room.
bool LoopBuilder::keep(const Step &step, const Places &places) {
  VariableSet dims = 0;
  double executions = 0;
  unsigned lastReader = UINT_MAX;
  for (Place place : places) {
    executions += loops[place.loop].executions;
    unsigned outermost = place.next;
    for (unsigned index = place.loop; index; index = loops[index].parent) {
      dims |= loops[index].tiledDims & step.dims;
      outermost = index;
    }
    lastReader = std::min(lastReader, outermost);
  }
  unsigned bits = getElementTypeOrSelf(step.value).getIntOrFloatBitWidth();
  if (!(dims & step.costlyDims) || bits < 8 || bits > 32 ||
      schedule.getMaxTiles(dims) > schedule.getFamily().ldsBytes ||
      executions <= static_cast<double>(schedule.getNumTiles(dims)))
    return false;

  KeptValue kept = layOut(step, dims);
  int64_t bytes = kept.getBytes();
  for (const KeptValue &later : schedule.kept)
    if (later.writer >= lastReader)
      bytes += later.getBytes();
  if (bytes > getSpareLds())
    return false;
  for (Place place : needs[&step - graph.steps.begin()])
    loops[place.loop].readsKeptValues = true;
  kept.writer = addLoop(0, dims);
  kept.lastReader = lastReader;
  askForInputs(step, kept.writer);
  schedule.kept.push_back(std::move(kept));
  return true;
}

//===----------------------------------------------------------------------===//
// The whole
//===----------------------------------------------------------------------===//

/// A loop that only reduces what it loads has no use for a dot's small tiles,
/// and would wait for memory in each of many trips.
void LoopBuilder::widen(Loop &loop) {
  if (!loop.tiledDims || loop.reducers.empty() || !loop.children.empty() ||
      any_of(loop.steps, [](const Step *step) {
        return step->followsContraction || step->kind == Step::Kind::Store;
      }))
    return;
  int64_t size = 1;
  for (const Reducer &reducer : loop.reducers)
    size = std::max(
        size, schedule.getTileSize(reducer.step->dims | reducer.step->reduced));
  int64_t tiles = schedule.axes[schedule.getInnermostAxis(loop)].getNumTiles();
  loop.widening = std::min(
      floorPowerOfTwo(2 * kReducedPerThread * schedule.getNumThreads() / size),
      floorPowerOfTwo(2 * tiles - 1));
  loop.trips = loop.tiles =
      loop.tiles / tiles * llvm::divideCeilSigned(tiles, loop.widening);
  loop.executions =
      loops[loop.parent].executions * static_cast<double>(loop.trips);
}

void LoopBuilder::run() {
  for (auto [step, needed] : zip(graph.steps, needs)) {
    if (schedule.isTooLarge)
      return;
    if (step.kind == Step::Kind::Store) {
      addStore(step);
      continue;
    }
    Places places = hoist(step, needed);
    if (step.kind == Step::Kind::Reduction) {
      for (Place place : places)
        addReducer(step, place);
    } else if (!keep(step, places)) {
      for (Place place : places) {
        loops[place.loop].steps.push_back(&step);
        for (unsigned input : step.inputs)
          addPlace(needs[input], place);
      }
    }
  }
  if (graph.leading && schedule.kept.empty())
    for (Loop &loop : loops)
      widen(loop);
}

void pumice::buildLoops(Schedule &schedule) { LoopBuilder(schedule).run(); }
