// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What each op says of its lengths.

#include "Solver.h"

#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::migraphx;

static ArrayRef<int64_t> getShape(Value value) {
  return getShapedType(value).getShape();
}

static int64_t getInteger(Attribute entry) {
  return cast<IntegerAttr>(entry).getInt();
}

/// A dynamic length never stretches, even if a launch makes it 1.
void Solver::addElementwise(Operation *op) {
  for (Value operand : op->getOperands())
    for (auto [own, result] :
         zip(reverse(axes[operand]), reverse(axes[op->getResult(0)])))
      if (find(own).length != 1)
        equate(own, result, op);
}

void Solver::addBroadcast(Operation *op, ArrayRef<int64_t> aligned) {
  Axes unknown;
  for (auto [axis, length] :
       zip(axes[op->getOperand(0)], getShape(op->getOperand(0))))
    if (ShapedType::isDynamic(length))
      unknown.push_back(axis);
  ArrayRef<Axis> left = unknown;
  for (auto [result, length] : zip(axes[op->getResult(0)], aligned)) {
    if (ShapedType::isStatic(length)) {
      if (length != 1)
        settle(result, length, op);
    } else if (Axis own = left.consume_front(); find(own).length != 1) {
      equate(own, result, op);
    }
  }
}

/// The products of the static lengths before, between and after the others.
static SmallVector<int64_t> getStaticRuns(ArrayRef<int64_t> shape) {
  SmallVector<int64_t> runs = {1};
  for (int64_t length : shape)
    if (ShapedType::isDynamic(length))
      runs.push_back(1);
    else
      runs.back() *= length;
  return runs;
}

void Solver::addReshape(ReshapeOp op) {
  ArrayRef<int64_t> from = getShape(op.getInput()), to = getShape(op);
  Axes inputs, outputs;
  auto keep = [](Axes &kept, ArrayRef<Axis> all, ArrayRef<int64_t> shape) {
    for (auto [axis, length] : zip(all, shape))
      if (ShapedType::isDynamic(length))
        kept.push_back(axis);
  };
  keep(inputs, axes[op.getInput()], from);
  keep(outputs, axes[op], to);
  auto isCopy = [&](size_t axis) {
    return op.getDims().size() == to.size() && axis < from.size() &&
           ShapedType::isDynamic(to[axis]) && !getInteger(op.getDims()[axis]);
  };
  Relation products{op, axes[op.getInput()], axes[op], nullptr};
  // One that only regroups static axes leaves the others as they are, unless
  // its `dims` or the names of the hints say otherwise.
  bool isRegrouping = getStaticRuns(from) == getStaticRuns(to);
  for (auto [input, output] : zip(inputs, outputs)) {
    StringRef before = find(input).hint.name, after = find(output).hint.name;
    size_t axis = output - products.outputs[0];
    isRegrouping &= (before.empty() || after.empty() || before == after) &&
                    (!isCopy(axis) || input == products.inputs[axis]);
  }
  if (isRegrouping)
    return equate(inputs, outputs, op);

  for (size_t axis : reverse(llvm::seq(to.size()))) {
    if (!isCopy(axis))
      continue;
    equate(products.inputs[axis], products.outputs[axis], op);
    products.inputs.erase(products.inputs.begin() + axis);
    products.outputs.erase(products.outputs.begin() + axis);
  }
  // A product is cheaper to derive than its factors.
  if (inputs.size() < outputs.size())
    std::swap(products.inputs, products.outputs);
  relate(std::move(products));
}

Length migraphx::locateSliceBound(int64_t bound, const Length &length) {
  // Clients write "to the end" as the greatest integer of either width.
  if (bound >= length.getMax() || bound == INT32_MAX)
    return length;
  if (bound >= 0)
    return Length::clamp(length, 0, bound);
  return Length::clamp(IndexExpr(length) + std::max(bound, -Length::kMax), 0);
}

void Solver::addSlice(SliceOp op) {
  Axes inputs = axes[op.getInput()], outputs = axes[op];
  SmallVector<bool> isCut(inputs.size());
  for (auto [entry, first, last] :
       zip(op.getAxes(), op.getStarts(), op.getEnds())) {
    int64_t axis = llvm::mod(getInteger(entry), std::ssize(inputs));
    int64_t start = getInteger(first), end = getInteger(last);
    isCut[axis] = true;
    relate({op, {inputs[axis]}, {outputs[axis]}, [=](const Lengths &whole) {
              IndexExpr from = start;
              if (start < 0 || start >= whole[0].getMax())
                from = locateSliceBound(start, whole[0]);
              return IndexExpr(Length::clamp(
                  IndexExpr(locateSliceBound(end, whole[0])) - from, 0));
            }});
  }
  for (auto [input, output, cut] : zip(inputs, outputs, isCut))
    if (!cut)
      equate(input, output, op);
}

void Solver::addConcat(ConcatOp op) {
  int64_t joined = op.getJoinedAxis();
  Axes pieces;
  for (Value input : op.getInputs())
    for (auto [axis, own, result] : enumerate(axes[input], axes[op]))
      if (std::cmp_equal(axis, joined))
        pieces.push_back(own);
      else
        equate(own, result, op);
  relate({op, pieces, {axes[op][joined]}, [](const Lengths &lengths) {
            IndexExpr sum;
            for (const Length &length : lengths)
              sum = sum + length;
            return sum;
          }});
}

void Solver::addGather(GatherOp op) {
  Axes expected = axes[op.getData()];
  auto *place = expected.erase(expected.begin() + op.getGatheredAxis());
  if (expected.size() != axes[op].size())
    expected.insert(place, axes[op.getIndices()].begin(),
                    axes[op.getIndices()].end());
  equate(expected, axes[op], op);
}

void Solver::addDot(Operation *op) {
  Axes a = axes[op->getOperand(0)], b = axes[op->getOperand(1)];
  for (auto [operand, scale] :
       zip(op->getOperands(), op->getOperands().drop_front(2)))
    equate(axes[operand], axes[scale], op);
  equate(a.back(), b.end()[-2], op);
  ArrayRef<Axis> batch = ArrayRef(b).drop_back(2);
  if (any_of(batch, [&](Axis axis) { return find(axis).length != 1; }))
    equate(ArrayRef(a).drop_back(2), batch, op);
  a.back() = b.back();
  equate(a, axes[op->getResult(0)], op);
}

void Solver::addConvolution(Operation *op, const ConvGeometry &geometry) {
  ArrayRef<int64_t> filter = getShape(op->getOperand(1));
  if (!ShapedType::isStaticShape(filter)) {
    hasFailed = true;
    emitUnsupported(op->getLoc())
        << "a filter cannot have dynamic lengths; compile a module for each";
    return;
  }
  if (filter[0] % geometry.groups) {
    hasFailed = true;
    op->emitOpError("cannot split ")
        << filter[0] << " filters into " << geometry.groups << " groups";
    return;
  }
  bool isBackward = isa<BackwardsDataConvolutionOp>(op);
  if (isBackward && hasAutoPadding(op)) {
    hasFailed = true;
    emitUnsupported(op->getLoc())
        << "a backward convolution has no 'padding_mode' that a dynamic image "
           "could follow; set it to 0, and give the padding";
    return;
  }
  Axes image = axes[op->getOperand(0)], result = axes[op->getResult(0)];
  equate(image[0], result[0], op);
  settle((isBackward ? result : image)[1], Length(filter[1]) * geometry.groups,
         op);
  settle((isBackward ? image : result)[1], filter[0], op);
  for (auto [axis, stride] : enumerate(geometry.strides)) {
    int64_t excess = (filter[axis + 2] - 1) * geometry.dilations[axis] + 1 -
                     geometry.padLow[axis] - geometry.padHigh[axis];
    if (hasAutoPadding(op))
      excess = 1;
    relate({op,
            {image[axis + 2]},
            {result[axis + 2]},
            [=, step = stride](const Lengths &input) {
              IndexExpr length = IndexExpr(input[0]).expand();
              return isBackward ? (length - 1) * step + excess
                                : (length - excess).floorDiv(step) + 1;
            }});
  }
}

void Solver::addEquations(Operation *op) {
  Axes result = axes[op->getResult(0)];
  Axes input = op->getNumOperands() ? axes[op->getOperand(0)] : Axes();
  auto reduce = [&](auto reduction) {
    SmallVector<int64_t> reduced = reduction.getReducedAxes();
    for (auto [axis, from, to] : enumerate(input, result))
      if (is_contained(reduced, static_cast<int64_t>(axis)))
        settle(to, 1, op);
      else
        equate(from, to, op);
  };
  TypeSwitch<Operation *>(op)
      .Case([&](LiteralOp literal) {
        if (!literal.getElements().isSplat())
          for (auto [axis, length] :
               zip(result, literal.getElements().getType().getShape()))
            find(axis).hint.merge({"", std::nullopt, length});
      })
      .Case<BroadcastOp, MultiBroadcastOp>(
          [&](auto view) { addBroadcast(op, view.getAlignedLengths()); })
      .Case([](ReshapeOp) {})
      .Case([&](TransposeOp transpose) {
        for (auto [to, from] : zip(result, transpose.getInputAxes()))
          equate(input[from], to, op);
      })
      .Case([&](SliceOp slice) { addSlice(slice); })
      .Case([&](UnpackOp unpack) {
        for (auto [axis, from, to] : enumerate(input, result))
          if (std::cmp_equal(axis, unpack.getUnpackedAxis()))
            relate({op, {from}, {to}, [](const Lengths &bytes) {
                      return IndexExpr(bytes[0] * 2);
                    }});
          else
            equate(from, to, op);
      })
      .Case([&](ConcatOp concat) { addConcat(concat); })
      .Case([&](GatherOp gather) { addGather(gather); })
      .Case<SoftmaxOp, DerefOp>([&](auto) { equate(input, result, op); })
      .Case<DotOp, QuantDotOp>([&](auto) { addDot(op); })
      .Case<ConvolutionOp, QuantConvolutionOp, BackwardsDataConvolutionOp>(
          [&](auto conv) { addConvolution(op, conv.getGeometry()); })
      .Case<ReduceSumOp, ReduceMaxOp, ReduceMeanOp>(reduce)
      .Default([&](Operation *) { addElementwise(op); });
}
