// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AnchorLayouts.h"

#include "pumice/Algebra/LayoutConversion.h"
#include "pumice/Algebra/Panels.h"
#include "pumice/Algebra/WaveSplit.h"

#include <map>

using namespace pumice;
using namespace pumice::tile;

/// Removes and returns up to `count` bits from the front of `bits`.
static Bases takeFront(Bases &bits, size_t count) {
  Bases taken(ArrayRef(bits).take_front(count));
  bits.erase(bits.begin(), bits.begin() + taken.size());
  return taken;
}

static Bases select(ArrayRef<Bits> bits, Bits mask) {
  return Bases(make_filter_range(bits, [=](Bits bit) { return bit & mask; }));
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

static int64_t getStride(const IndexMap &map, const TileShape &shape,
                         Bits bit) {
  unsigned dim = 0;
  while (!(shape.getMask(dim) & bit))
    ++dim;
  return std::abs(map.getTypicalStride(dim, bit >> shape.getShift(dim)));
}

Bases tile::sortBitsByStride(const IndexMap &map) {
  TileShape shape(map.getShape());
  SmallVector<std::pair<uint64_t, Bits>> strides;
  for (Bits bit : splitBits(shape.getAllBits()))
    strides.emplace_back(getStride(map, shape, bit) - 1, bit);
  sort(strides);
  return Bases(make_second_range(strides));
}

unsigned tile::countContiguousBits(const IndexMap &map, ArrayRef<Bits> bits,
                                   unsigned elementBits) {
  TileShape shape(map.getShape());
  unsigned count = 0;
  for (int64_t run = 1, before = 0; run != before && run * elementBits % 128;) {
    before = run;
    if (count < bits.size() && getStride(map, shape, bits[count]) == run) {
      ++count;
      run *= 2;
      continue;
    }
    for (unsigned dim = 0; dim < shape.getRank(); ++dim)
      if (map.getTypicalStride(dim, int64_t(1) << shape.getNumBits(dim)) == run)
        run *= shape.getNumRepeats(dim);
  }
  return count;
}

LinearLayout tile::getCoalescedLayout(const IndexMap &map, unsigned elementBits,
                                      ArrayRef<Bits> wanted,
                                      const Workgroup &workgroup) {
  constexpr int64_t kLineBits = 128 * 8, kLdsWriteCost = 6;
  TileShape shape(map.getShape());
  Bases sorted = sortBitsByStride(map);
  unsigned budget =
      std::max<int>(sorted.size() - workgroup.laneBits - workgroup.waveBits, 0);

  // Masks can break up a run that the strides promise, so each width is priced.
  std::optional<std::pair<LinearLayout, int64_t>> best;
  for (int width =
           std::min(countContiguousBits(map, sorted, elementBits), budget);
       width >= 0; --width) {
    Bases registers(ArrayRef(sorted).take_front(width));
    // Holding a block lets a thread transpose it on the way to LDS.
    unsigned written = 0;
    for (; written < wanted.size(); ++written) {
      if (is_contained(registers, wanted[written]))
        continue;
      if (registers.size() == budget)
        break;
      registers.push_back(wanted[written]);
    }

    // Lanes first cover a cache line, then the rest of a vector in LDS.
    Bases threads = select(sorted, ~getSupport(registers));
    auto *beyondLine = find_if(threads, [&](Bits bit) {
      return getStride(map, shape, bit) * elementBits >= kLineBits;
    });
    std::stable_partition(
        std::min(beyondLine,
                 threads.begin() + std::min<size_t>(3, threads.size())),
        threads.end(), [&](Bits bit) { return is_contained(wanted, bit); });
    LinearLayout layout = LinearLayout::deal(shape, threads, workgroup.laneBits,
                                             workgroup.waveBits, registers);
    int64_t cost = getGlobalAccessCost(map, layout, elementBits);
    if (!wanted.empty())
      cost += kLdsWriteCost * (layout.getNumRegisters() >> written);
    if (best && cost > 2 * best->second)
      break;
    if (!best || cost < best->second)
      best = {layout, cost};
  }
  return best->first;
}

//===----------------------------------------------------------------------===//
// Dots
//===----------------------------------------------------------------------===//

namespace {
/// The position bits of a dot by role, in the order of its use.
struct DotBits {
  TileShape lhs, rhs, result;
  /// Of the result.
  Bases rows, columns, batch;
  /// Of the left operand, lowest first.
  Bases contracted;

  DotBits(Value a, Value b, Value c, ArrayRef<Bits> order)
      : lhs(getShape(a)), rhs(getShape(b)), result(getShape(c)) {
    Bits ofLhs = lhs.rescale(lhs.getAllBits(), result);
    Bits ofRhs = rhs.rescale(rhs.getAllBits(), result);
    rows = select(order, ofLhs & ~ofRhs);
    columns = select(order, ofRhs & ~ofLhs);
    batch = select(order, ofLhs & ofRhs);
    contracted = splitBits(lhs.getAllBits() & ~result.rescale(ofLhs, lhs));
  }
};
} // namespace

static Bases rescale(ArrayRef<Bits> bits, const TileShape &from,
                     const TileShape &to) {
  return map_to_vector<8>(bits,
                          [&](Bits bit) { return from.rescale(bit, to); });
}

/// The bits of a dot's result that a thread holds, if the dot says.
static std::optional<Bases> getGivenBlock(DotOp dot, const DotUse &use) {
  auto block = dot->getAttrOfType<DenseI64ArrayAttr>(kThreadBlockAttr);
  TileShape shape(getShape(dot));
  if (!block || block.size() != shape.getRank())
    return std::nullopt;
  Bits bits = 0;
  for (auto [dim, extent] : enumerate(block.asArrayRef()))
    bits |= static_cast<Bits>(extent - 1) << shape.getShift(dim) &
            shape.getMask(dim);
  return select(use.order, bits);
}

static Bases chooseBlock(DotOp dot, const DotUse &use,
                         const Workgroup &workgroup) {
  DotBits bits(dot.getLhs(), dot.getRhs(), dot, use.order);
  unsigned budget = std::max<int>(
      use.order.size() - workgroup.laneBits - workgroup.waveBits, 0);
  // A squarish block reads the fewest operands for its results.
  Bits first = use.order.empty() ? 0 : use.order[0];
  Bits side = getSupport(is_contained(bits.rows, first)      ? bits.rows
                         : is_contained(bits.columns, first) ? bits.columns
                                                             : bits.batch);
  Bases near = select(use.order, side), far = select(use.order, ~side);
  unsigned nearBits =
      std::max<int>({static_cast<int>((budget + 1) / 2),
                     static_cast<int>(budget - far.size()),
                     is_contained(bits.batch, first)
                         ? static_cast<int>(std::min(budget, use.vectorBits))
                         : 0});
  Bases registers = takeFront(near, nearBits);
  registers.append(takeFront(far, budget - registers.size()));
  return registers;
}

/// With no matrix instruction, each thread computes a small block of its own.
static DotLayouts getThreadLayouts(DotOp dot, const DotUse &use,
                                   const Workgroup &workgroup) {
  DotBits bits(dot.getLhs(), dot.getRhs(), dot, use.order);
  std::optional<Bases> given = getGivenBlock(dot, use);
  Bases registers = given ? *given : chooseBlock(dot, use, workgroup);
  Bases threads = select(use.order, ~getSupport(registers));
  // Lanes of one slice share what they read, and lanes of two would not.
  if (given)
    std::stable_partition(threads.begin(), threads.end(),
                          [&](Bits bit) { return !(bit & use.reduced); });
  LinearLayout result = LinearLayout::deal(
      bits.result, threads, workgroup.laneBits, workgroup.waveBits, registers);
  auto getOperand = [&](const TileShape &shape) {
    return LinearLayout::get(shape, rescale(result.lanes, bits.result, shape),
                             rescale(result.waves, bits.result, shape),
                             rescale(bits.contracted, bits.lhs, shape));
  };
  unsigned vectorAlongK = llvm::Log2_32(128 / getElementBits(dot.getLhs()));
  return {getOperand(bits.lhs), getOperand(bits.rhs), result, false,
          std::min<unsigned>(vectorAlongK, bits.contracted.size())};
}

/// Takes the wave bits off the tops of the three lists.
static Bases takeWaveBits(DotBits &bits, unsigned instructionBits,
                          Bits preferred, unsigned count) {
  Bases waves;
  auto describe = [&](const Bases &side) {
    return DotSide{static_cast<int>(side.size() - instructionBits),
                   !side.empty() && (side.back() & preferred)};
  };
  while (waves.size() < count && !bits.batch.empty())
    waves.push_back(bits.batch.pop_back_val());
  while (waves.size() < count) {
    std::optional<unsigned> side =
        chooseSideToHalve({describe(bits.rows), describe(bits.columns)});
    if (!side)
      break;
    waves.push_back((*side ? bits.columns : bits.rows).pop_back_val());
  }
  waves.resize(count, 0);
  return waves;
}

/// Orders the columns of an operand that lies in LDS as an asynchronous
/// instruction reads them: neighbours first, and then groups of those that are
/// evenly spaced.
static void orderAsStaged(Bases &columns, const IndexMap &map,
                          const TileShape &result, unsigned count) {
  TileShape shape(map.getShape());
  auto getStep = [&](Bits bit) {
    return getStride(map, shape, result.rescale(bit, shape));
  };
  stable_sort(columns, [&](Bits a, Bits b) { return getStep(a) < getStep(b); });
  size_t inGroup = llvm::Log2_64(Panels::kGroupRows);
  for (size_t first = inGroup; first + count - inGroup <= columns.size();
       ++first) {
    MutableArrayRef<Bits> chain =
        MutableArrayRef(columns).slice(first, count - inGroup);
    if (getStep(chain.back()) != getStep(chain[0]) << (chain.size() - 1))
      continue;
    std::rotate(columns.begin() + inGroup, chain.begin(), chain.end());
    return;
  }
}

/// The waves of a group take the columns that follow the instruction's own.
/// Further groups share the columns if they can, as each reads all its rows.
static Bases takeGroupBits(DotBits &bits, const MatrixInstruction &instruction,
                           unsigned count) {
  unsigned own = llvm::Log2_32(instruction.form->getExtent('n'));
  Bases waves(ArrayRef(bits.columns).slice(own, instruction.getGroupBits()));
  bits.columns.erase(bits.columns.begin() + own,
                     bits.columns.begin() + own + waves.size());
  for (auto [side, least] :
       {std::pair(&bits.batch, 0U), std::pair(&bits.columns, own),
        std::pair(&bits.rows, own)})
    while (waves.size() < count && side->size() > least)
      waves.push_back(side->pop_back_val());
  waves.resize(count, 0);
  return waves;
}

/// Removes from `side` the bits that a lane is to load as one vector, if its
/// operand can skip LDS that way. They then number whole instructions.
static Bases takeRun(Bases &side, const DotUse::Run &run,
                     unsigned instructionBits) {
  size_t count = 0;
  while (count < run.bits.size() && count + instructionBits < side.size() &&
         side[count] == run.bits[count])
    ++count;
  return takeFront(side, count >= run.least ? count : 0);
}

// Which tile bit plays which bit of the instruction is free to choose. Rows are
// chosen so that a lane's results are neighbours in memory, or along K of
// the next dot, whatever rows the hardware gives it.
FailureOr<DotLayouts> tile::getDotLayouts(DotOp dot,
                                          const MatrixInstruction *instruction,
                                          const DotUse &use,
                                          const Workgroup &workgroup) {
  if (!instruction)
    return getThreadLayouts(dot, use, workgroup);
  const MatrixForm &form = *instruction->form;
  unsigned rowBits = llvm::Log2_32(form.getExtent('m'));
  DotBits bits(dot.getLhs(), dot.getRhs(), dot, use.order);
  Bits owned = 0;
  for (unsigned dim = 0; dim < bits.result.getRank(); ++dim)
    if (use.rows & variableBit(dim))
      owned |= bits.result.getMask(dim);

  // The instruction's rows are the side along which a lane has several results.
  Bases sides = select(use.order, ~getSupport(bits.batch) & ~owned);
  bool swaps = !sides.empty() && is_contained(bits.columns, sides[0]);
  if ((swaps ? bits.columns : bits.rows).size() < rowBits)
    swaps = !swaps;
  unsigned columnBits = rowBits + instruction->getGroupBits();
  auto getStaged = [&](bool isLeft) {
    return dot.getOperand(!isLeft).getDefiningOp<LdsLoadOp>();
  };
  if (instruction->isAsync()) {
    // The rows would have to be evenly spaced throughout.
    if (getStaged(!swaps) && !getStaged(swaps))
      swaps = !swaps;
    if ((swaps ? bits.rows : bits.columns).size() < columnBits)
      swaps = !swaps;
  }
  if (swaps)
    bits = DotBits(dot.getRhs(), dot.getLhs(), dot, use.order);
  if (bits.rows.size() < rowBits ||
      bits.contracted.size() < llvm::Log2_32(form.getExtent('k')))
    return failure();
  if (instruction->isAsync()) {
    if (bits.columns.size() < columnBits ||
        workgroup.waveBits < instruction->getGroupBits())
      return failure();
    if (LdsLoadOp staged = getStaged(swaps))
      orderAsStaged(bits.columns, staged.getMap().getValue(), bits.result,
                    columnBits);
  }
  std::array<Bits, 2> ofSide = {getSupport(bits.rows),
                                getSupport(bits.columns)};
  Bases waves = instruction->isAsync()
                    ? takeGroupBits(bits, *instruction, workgroup.waveBits)
                    : takeWaveBits(bits, rowBits, owned, workgroup.waveBits);
  Bases held;
  bool holdsRuns = false;
  for (unsigned side : {0, 1}) {
    if (any_of(waves, [&](Bits bit) { return !bit || (bit & ofSide[!side]); }))
      continue;
    held.append(takeRun(side ? bits.columns : bits.rows, use.runs[side ^ swaps],
                        rowBits));
    holdsRuns |= !side && !held.empty();
  }

  // Gives the instruction's bits along `axis` to `bits`: after a vector, those
  // that `fragment` keeps in lanes. Returns the bits that stay in registers.
  std::map<MatrixBit, Bits> roles;
  auto assign = [&](char axis, const Fragment &fragment, Bases bits,
                    unsigned vectorBits) {
    size_t inLanes = fragment.lanes.count(axis);
    Bases registers =
        takeFront(bits, std::min<int>(vectorBits,
                                      std::max<int>(bits.size() - inLanes, 0)));
    bits.resize(std::max(bits.size(), inLanes), 0);
    for (MatrixBit bit : fragment.getLaneBits())
      if (bit.axis == axis)
        roles[bit] = takeFront(bits, 1)[0];
    registers.append(bits);
    const Bits *next = registers.begin();
    for (MatrixBit bit : fragment.getElementBits())
      if (bit.axis == axis)
        roles[bit] = next == registers.end() ? 0 : *next++;
    return registers;
  };
  unsigned runBits = llvm::Log2_32(workgroup.target->family.operandRunBits /
                                   getBitWidth(instruction->a));
  unsigned vectorAlongK = runBits;
  for (MatrixBit bit : form.a.getElementBits())
    vectorAlongK += bit == MatrixBit{'k', vectorAlongK};
  // Rows that are read from an unswizzled buffer must stay in order across
  // lanes.
  unsigned resultVector = use.vectorBits;
  if (use.keepsRowOrder || instruction->isAsync() ||
      (swaps ? dot.getRhs() : dot.getLhs()).getDefiningOp<LdsLoadOp>())
    for (MatrixBit bit : form.accumulator.getLaneBits())
      if (bit.axis == 'm')
        resultVector = std::min(resultVector, bit.bit);
  Bases resultRegisters = held;
  resultRegisters.append(
      assign('m', form.accumulator, bits.rows, resultVector));
  resultRegisters.append(assign('n', form.accumulator, bits.columns, 0));
  Bases registersAlongK = assign('k', form.a, bits.contracted, vectorAlongK);

  auto getBases = [&](ArrayRef<MatrixBit> places, const TileShape &shape) {
    return map_to_vector<8>(places, [&](MatrixBit bit) {
      return (bit.axis == 'k' ? bits.lhs : bits.result)
          .rescale(roles[bit], shape);
    });
  };
  auto getLayout = [&](const Fragment &fragment, const TileShape &shape,
                       ArrayRef<Bits> first) {
    return LinearLayout::get(shape, getBases(fragment.getLaneBits(), shape),
                             rescale(waves, bits.result, shape), first);
  };
  // A fragment's registers come first, so that one read can bring it whole.
  auto getOperand = [&](const Fragment &fragment, const TileShape &shape) {
    Bases first = getBases(fragment.getElementBits(), shape);
    first.append(
        select(rescale(registersAlongK, bits.lhs, shape), ~getSupport(first)));
    return getLayout(fragment, shape, first);
  };
  return DotLayouts{getOperand(form.a, bits.lhs),
                    getOperand(form.b, bits.rhs),
                    getLayout(form.accumulator, bits.result, resultRegisters),
                    swaps,
                    std::min<unsigned>(runBits, registersAlongK.size()),
                    holdsRuns};
}
