// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dynamic strides of arguments and results.
//
// A packed tensor has the axes of static strides innermost, and then the others
// in row-major order. That gives each stride its typical value. Where hints
// bound all of a tensor's lengths each stride also gets a maximum. That leaves
// room for the axes in any order, and for as wide gaps as keep the offsets
// within 32 bits.

#include "Solver.h"

using namespace pumice;
using namespace pumice::migraphx;

/// Half of what an i32 counts, which leaves room for padding and ragged tiles.
static constexpr int64_t kNarrowBytes = int64_t(1) << 30;

static int64_t multiply(int64_t a, int64_t b) {
  return std::min((Length(a) * b).getFactor(), Length::kMax + 1);
}

static bool isBounded(const Length &length) {
  SmallVector<SizeRef> sizes;
  collectSizes(length, sizes);
  return none_of(sizes, [](const SizeRef &size) {
    return size->isGiven() && size->range.hi >= Size::kMaxLength;
  });
}

namespace {
class StrideFinder {
public:
  StrideFinder(Hints &hints, Sizes &sizes) : hints(hints), sizes(sizes) {}

  LogicalResult addBuffer(Value value, const std::string &key);

private:
  FailureOr<Length> give(const std::string &key, const Length &packed,
                         int64_t max);

  Hints &hints;
  Sizes &sizes;
  llvm::StringMap<Length> named;
};
} // namespace

FailureOr<Length> StrideFinder::give(const std::string &key,
                                     const Length &packed, int64_t max) {
  Hint hint = hints.take(key);
  if (auto known = named.find(hint.name); known != named.end()) {
    const Length &stride = known->second;
    std::string fault = key + " is {" + hint.name + "}, but its hint asks for ";
    if (hint.max || hint.divisor > 1)
      sizes.conditions.append(
          {{stride,
            {0, hint.max.value_or(INT64_MAX)},
            fault + "at most " + std::to_string(hint.max.value_or(0))},
           {IndexExpr(stride).mod(hint.divisor),
            {0, 0},
            fault + "a multiple of " + std::to_string(hint.divisor)}});
    return stride;
  }
  FailureOr<Length> stride = hints.give(
      key, hint, std::clamp<int64_t>(packed.getTypical(), 1, Length::kMax),
      llvm::divideCeilSigned(max, hint.divisor) * hint.divisor, Length::kMax,
      sizes.given);
  if (succeeded(stride) && !hint.name.empty())
    named[hint.name] = *stride;
  return stride;
}

LogicalResult StrideFinder::addBuffer(Value value, const std::string &key) {
  MIXRShapedType type = getShapedType(value);
  Sizes::Buffer buffer{sizes.getLengths(value), type.getStrides(),
                       type.getStrides()};
  bool isPacked = hints.takePacked(key);

  Length next;
  int64_t widest = 0, numDynamic = 0;
  Lengths outer;
  for (auto [length, stride] : zip(buffer.lengths, type.getStrides()))
    if (ShapedType::isDynamic(stride)) {
      outer.push_back(length);
      numDynamic += length != 1;
    } else if (length != 1 && stride > widest) {
      next = length * (widest = stride);
    }
  // What the steps along one axis may add up to.
  std::optional<int64_t> reach;
  int64_t most = next.getMax();
  if (!buffer.lengths.isStatic() && all_of(buffer.lengths, isBounded))
    reach = std::max(kNarrowBytes /
                         llvm::divideCeilSigned(type.getElementBitWidth(), 8) /
                         std::max<int64_t>(numDynamic, 1),
                     multiply(most, outer.getProduct().getMax()));

  for (int64_t axis = type.getRank(); axis-- > 0;) {
    if (ShapedType::isStatic(type.getStrides()[axis]))
      continue;
    const Length &length = buffer.lengths[axis];
    std::string name = key + "_stride" + std::to_string(axis);
    FailureOr<Length> stride = next;
    if (length == 1)
      hints.take(name);
    else if (!isPacked)
      stride = give(
          name, next,
          reach ? std::clamp(*reach / std::max<int64_t>(length.getMax(), 1),
                             std::min(most, Length::kMax), Length::kMax)
                : Length::kMax);
    if (failed(stride))
      return failure();
    int64_t divisor = stride->getFactor();
    buffer.strides[axis] = *stride;
    buffer.packed[axis] = next.ceilDiv(divisor) * divisor;
    next = *stride * length;
    if (!isPacked && length != 1)
      most = llvm::divideCeilSigned(most, divisor) * divisor;
    most = multiply(most, length.getMax());
  }
  sizes.buffers.push_back(std::move(buffer));
  return success();
}

LogicalResult migraphx::addBuffers(func::FuncOp function, Hints &hints,
                                   Sizes &sizes) {
  StrideFinder finder(hints, sizes);
  Block &body = function.front();
  SmallVector<Value> values(body.getArguments());
  llvm::append_range(values, body.back().getOperands());
  for (auto [number, value] : enumerate(values))
    if (failed(finder.addBuffer(value, getBufferKey(function, number))))
      return failure();
  return success();
}

bool Sizes::Buffer::isPacked() const {
  SmallVector<unsigned> left;
  for (auto [axis, length] : enumerate(lengths))
    if (length != 1)
      left.push_back(axis);
  for (Length expected; !left.empty();) {
    unsigned *next =
        find_if(left, [&](unsigned axis) { return strides[axis] == expected; });
    if (next == left.end())
      return false;
    expected = expected * lengths[*next];
    left.erase(next);
  }
  return true;
}
