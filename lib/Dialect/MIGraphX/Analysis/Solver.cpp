// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Solver.h"

#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <numeric>
#include <set>

using namespace pumice;
using namespace pumice::migraphx;

/// A length to tune for when no hint gives one: 512, or less if that would make
/// the tensor far larger than most are.
static int64_t guessTypical(ArrayRef<int64_t> shape) {
  constexpr double kUsualBits = 22, kMostBits = 9, kLeastBits = 3;
  double bits = kUsualBits, count = 0;
  for (int64_t length : shape)
    if (ShapedType::isDynamic(length))
      ++count;
    else
      bits -= std::log2(static_cast<double>(length));
  return int64_t(1) << static_cast<int>(
             std::clamp(bits / count, std::min(kLeastBits, kUsualBits / count),
                        kMostBits));
}

//===----------------------------------------------------------------------===//
// Classes
//===----------------------------------------------------------------------===//

void Solver::addAxes(Value value) {
  Axes &own = axes[value];
  ArrayRef<int64_t> shape = getShapedType(value).getShape();
  for (int64_t length : shape) {
    own.push_back(classes.size());
    Class &added = classes.emplace_back(Class{own.back(), length, ""});
    if (ShapedType::isStatic(length))
      continue;
    added.length.reset();
    added.typical = guessTypical(shape);
  }
}

Solver::Class &Solver::find(Axis axis) {
  while (classes[axis].parent != axis)
    axis = classes[axis].parent = classes[classes[axis].parent].parent;
  return classes[axis];
}

void Solver::reportNames(StringRef a, StringRef b, Operation *op) {
  if (!std::exchange(hasFailed, true))
    emitError(op->getLoc())
        << "the hints name one length both '" << a << "' and '" << b
        << "', as the ops make the two equal; give it one name";
}

/// This comes before any size is given, so the lengths are static or unknown.
void Solver::equate(Axis a, Axis b, Operation *op) {
  Class &first = find(a), &second = find(b);
  if (&first == &second)
    return;
  if (first.length && second.length && first.length != second.length &&
      !std::exchange(hasFailed, true))
    op->emitOpError("makes two lengths equal that are ")
        << first.length->getFactor() << " and " << second.length->getFactor()
        << " by the rest of the function; a '?' has one value, and never "
           "stretches as a 1 does";
  if (!first.hint.name.empty() && !second.hint.name.empty() &&
      first.hint.name != second.hint.name)
    reportNames(first.hint.name, second.hint.name, op);
  second.parent = first.parent;
  if (!first.length)
    first.length = second.length;
  if (second.place < first.place)
    std::tie(first.key, first.place) = std::tie(second.key, second.place);
  first.hint.merge(second.hint);
  first.typical = std::min(first.typical, second.typical);
  first.isDerivable |= second.isDerivable;
  first.isComputed |= second.isComputed;
}

void Solver::equate(ArrayRef<Axis> a, ArrayRef<Axis> b, Operation *op) {
  for (auto [first, second] : zip(a, b))
    equate(first, second, op);
}

//===----------------------------------------------------------------------===//
// Relations
//===----------------------------------------------------------------------===//

static std::string describe(Operation *op) {
  std::string text = "the " + op->getName().stripDialect().str();
  if (auto place = op->getLoc()->findInstanceOf<FileLineColLoc>())
    text += " of line " + std::to_string(place.getLine());
  return text;
}

/// A launch that is refused puts the value in its place.
static std::string quote(const IndexExpr &expr) {
  return "{" + toFormula(expr) + "}";
}

std::string migraphx::withFormulas(std::string reason) {
  std::erase_if(reason, [](char c) { return c == '{' || c == '}'; });
  return reason;
}

void Solver::require(const IndexExpr &original, IndexRange allowed,
                     Operation *op, const Twine &reason) {
  IndexExpr value = original.expand();
  IndexRange range = value.getRange();
  if (allowed.lo <= range.lo && range.hi <= allowed.hi)
    return;
  if (range.hi >= allowed.lo && range.lo <= allowed.hi)
    return sizes.conditions.push_back({value, allowed, reason.str()});
  if (!std::exchange(hasFailed, true))
    emitError(op->getLoc())
        << withFormulas(reason.str()) << ", which no sizes allow";
}

void Solver::settle(Axis axis, const IndexExpr &length, Operation *op) {
  if (const std::optional<Length> &known = find(axis).length)
    return require(length - *known, {0, 0}, op,
                   llvm::formatv("{0} needs {1} to equal {2}", describe(op),
                                 quote(length), quote(*known)));
  require(
      length, {length.isConstant(), INT64_MAX}, op,
      llvm::formatv("{0} has too few elements, and would give a length of {1}",
                    describe(op), quote(length)));
  Length &settled = find(axis).length.emplace(Length::of(length));
  if (any_of(settled.getSizes(),
             [](const SizeRef &size) {
               return size->numTerms > Size::kMaxTerms;
             }) &&
      !std::exchange(hasFailed, true))
    emitUnsupported(op->getLoc())
        << "a length of this result follows from the sizes by over "
        << Size::kMaxTerms << " terms; split the module here";
}

bool Solver::applyProducts(const Relation &relation) {
  std::array<Length, 2> products;
  SmallVector<std::pair<Axis, bool>> unknown;
  for (bool isOutput : {false, true})
    for (Axis axis : isOutput ? relation.outputs : relation.inputs)
      if (const std::optional<Length> &length = find(axis).length)
        products[isOutput] = products[isOutput] * *length;
      else
        unknown.emplace_back(axis, isOutput);
  if (unknown.size() > 1)
    return false;
  for (auto [axis, isOutput] : unknown) {
    Length &own = products[isOutput], &other = products[!isOutput];
    std::optional<Length> exact = other.divide(own);
    settle(axis, exact ? *exact : IndexExpr(other).floorDiv(own), relation.op);
    own = own * *find(axis).length;
  }
  require(IndexExpr(products[0]) - products[1], {0, 0}, relation.op,
          llvm::formatv("{0} needs {1} elements to equal {2}",
                        describe(relation.op), quote(products[0]),
                        quote(products[1])));
  return true;
}

bool Solver::apply(const Relation &relation) {
  if (hasFailed)
    return true;
  if (!relation.formula)
    return applyProducts(relation);
  Lengths lengths;
  for (Axis axis : relation.inputs) {
    if (!find(axis).length)
      return false;
    lengths.push_back(*find(axis).length);
  }
  settle(relation.outputs[0], relation.formula(lengths), relation.op);
  return true;
}

void Solver::relate(Relation relation) {
  if (apply(relation))
    return;
  for (Axis axis : relation.outputs) {
    find(axis).isDerivable = true;
    find(axis).isComputed |= relation.formula != nullptr;
  }
  pending.push_back(std::move(relation));
}

void Solver::propagate() {
  for (size_t before = SIZE_MAX; pending.size() != before;) {
    before = pending.size();
    llvm::erase_if(pending,
                   [&](const Relation &relation) { return apply(relation); });
  }
}

//===----------------------------------------------------------------------===//
// Given sizes
//===----------------------------------------------------------------------===//

/// The longest that `axis` can be before it runs into the next static stride.
static int64_t getRoom(MIXRShapedType type, unsigned axis) {
  int64_t own = type.getStrides()[axis], room = INT64_MAX;
  for (auto [length, stride] : zip(type.getShape(), type.getStrides()))
    if (own > 0 && stride > own && length != 1)
      room = std::min(room, stride / own);
  return room;
}

/// Names each dynamic axis, and returns them in the order in which they are to
/// become sizes: those of the arguments, of the results, and of other values.
std::array<Solver::Axes, 3> Solver::takeHints() {
  std::array<Axes, 3> order;
  llvm::StringMap<Axis> named;
  size_t places = 0;
  auto add = [&](Value value, const Twine &prefix, Axes &rank) {
    bool isInMemory = &rank != &order[2];
    MIXRShapedType type = getShapedType(value);
    for (auto [number, axis] : enumerate(axes[value])) {
      if (ShapedType::isStatic(type.getShape()[number]))
        continue;
      std::string key = (prefix + "_length" + Twine(number)).str();
      if (!isInMemory && !find(axis).key.empty() && !hints.has(key))
        continue;
      Hint hint = hints.take(key);
      if (!hint.name.empty())
        equate(named.try_emplace(hint.name, axis).first->second, axis,
               function);
      Class &own = find(axis);
      if (!hint.name.empty() && !own.hint.name.empty() &&
          hint.name != own.hint.name)
        reportNames(own.hint.name, hint.name, function);
      own.hint.merge(hint);
      if (own.key.empty())
        std::tie(own.key, own.place) = std::pair(key, places++);
      if (isInMemory)
        own.typical = std::min(own.typical, getRoom(type, number));
      rank.push_back(axis);
    }
  };
  Block &body = function.front();
  SmallVector<Value> buffers(body.getArguments());
  llvm::append_range(buffers, body.back().getOperands());
  for (auto [number, value] : enumerate(buffers))
    add(value, getBufferKey(function, number),
        order[number >= body.getNumArguments()]);
  for (auto [number, op] : enumerate(body.without_terminator()))
    add(op.getResult(0), "op" + Twine(number), order[2]);
  return order;
}

/// What the length must be a multiple of, for the reshapes that cut it up.
int64_t Solver::findDivisor(const Class &unknown) {
  auto getFactor = [&](ArrayRef<Axis> side, bool &isAlone) {
    Length product;
    size_t others = 0;
    for (Axis axis : side) {
      const Class &own = find(axis);
      product = product * own.length.value_or(1);
      others += &own != &unknown && !own.length;
    }
    isAlone = !others && product.isStatic();
    return product.getFactor();
  };
  int64_t divisor = 1;
  for (const Relation &relation : pending) {
    for (auto [own, other] : {std::tie(relation.inputs, relation.outputs),
                              std::tie(relation.outputs, relation.inputs)}) {
      bool isAlone = false, ignored = false;
      int64_t has = getFactor(own, isAlone), needs = getFactor(other, ignored);
      if (relation.formula || !isAlone || count_if(own, [&](Axis axis) {
                                            return &find(axis) == &unknown;
                                          }) != 1)
        continue;
      if (int64_t lacks = needs / std::gcd(needs, has);
          lacks <= Hint::kMaxDivisor &&
          std::lcm(divisor, lacks) <= Hint::kMaxDivisor)
        divisor = std::lcm(divisor, lacks);
    }
  }
  return divisor;
}

/// A length that reshapes make a multiple of a product should follow from the
/// factors. A factor could not follow from it where another factor is 0.
void Solver::markProducts() {
  auto getUnknown = [&](ArrayRef<Axis> side) {
    SmallVector<Class *, 2> unknown;
    for (Axis axis : side)
      if (!find(axis).length)
        unknown.push_back(&find(axis));
    return unknown;
  };
  llvm::SmallPtrSet<Class *, 4> products;
  for (size_t before = SIZE_MAX; products.size() != before;) {
    before = products.size();
    for (const Relation &relation : pending) {
      auto inputs = getUnknown(relation.inputs),
           outputs = getUnknown(relation.outputs);
      for (auto [own, other] :
           {std::tie(inputs, outputs), std::tie(outputs, inputs)})
        if (!relation.formula && own.size() == 1 &&
            (other.size() > 1 || products.contains(other[0])))
          products.insert(own[0]);
    }
  }
  for (Class *product : products)
    product->isDerivable = true;
}

void Solver::give(Axis axis) {
  Class &own = find(axis);
  if (own.length || hasFailed)
    return;
  // What a hint says of it wins; the reshape is checked at launch anyway.
  if (int64_t divisor = std::lcm(own.hint.divisor, findDivisor(own));
      divisor <= std::min(Hint::kMaxDivisor, own.hint.max.value_or(divisor)) &&
      own.hint.typical.value_or(0) % divisor == 0)
    own.hint.divisor = divisor;
  FailureOr<Length> length =
      hints.give(own.key, std::exchange(own.hint, {}), own.typical,
                 Size::kMaxLength, Size::kMaxLength, sizes.given);
  hasFailed = failed(length);
  own.length = length;
  propagate();
}

/// A hint for a length that is not given can still be checked.
void Solver::checkHints(Class &derived) {
  Hint hint = std::exchange(derived.hint, {});
  IndexExpr length = *derived.length;
  std::string name = derived.key.empty() ? "a literal's length" : derived.key;
  if (int64_t typical = derived.length->getTypical();
      hint.typical.value_or(typical) != typical)
    hints.remarks.push_back(llvm::formatv(
        "{0} is {1}, so it is typically {2} and not {3}; hint at what it "
        "follows from",
        name, toFormula(length), typical, *hint.typical));
  if (!hint.max && hint.divisor == 1)
    return;
  auto [owner, axis] = StringRef(derived.key).split("_length");
  if (!axis.empty())
    name = llvm::formatv("the length of axis {0} of {1}", axis, owner);
  if (hint.max)
    require(length, {0, *hint.max}, function,
            llvm::formatv("{0} is {1}, but its hint asks for at most {2}", name,
                          quote(length), *hint.max));
  require(length.mod(hint.divisor), {0, 0}, function,
          llvm::formatv("{0} is {1}, but its hint asks for a multiple of {2}",
                        name, quote(length), hint.divisor));
}

void Solver::finish() {
  std::set<Length> counts;
  for (const auto &[value, own] : axes) {
    if (ShapedType::isStaticShape(getShapedType(value).getShape()))
      continue;
    Lengths &lengths = sizes.dynamicLengths[value];
    for (Axis axis : own) {
      lengths.push_back(*find(axis).length);
      checkHints(find(axis));
    }
    // An empty tensor's other lengths are multiplied all the same.
    Length count;
    for (const Length &length : lengths)
      count = count * (length.getMin() ? length : Length::clamp(length, 1));
    if (count.getMax() == Length::kMax && counts.insert(count).second)
      sizes.conditions.push_back({count,
                                  {0, Length::kMax},
                                  "a tensor may hold at most 2^44 elements",
                                  /*isLimit=*/true});
  }
}

LogicalResult Solver::run() {
  Block &body = function.front();
  for (Value argument : body.getArguments())
    addAxes(argument);
  for (Operation &op : body.without_terminator()) {
    addAxes(op.getResult(0));
    addEquations(&op);
  }
  auto [arguments, results, others] = takeHints();
  for (ReshapeOp reshape : body.getOps<ReshapeOp>())
    addReshape(reshape);
  propagate();
  markProducts();

  auto giveEach = [&](ArrayRef<Axis> rank, auto isWanted) {
    for (Axis axis : rank)
      if (isWanted(find(axis)))
        give(axis);
  };
  auto isFree = [](const Class &own) { return !own.isDerivable; };
  auto isAny = [](const Class &) { return true; };
  giveEach(arguments, isFree);
  giveEach(arguments, isAny);
  giveEach(results, isFree);
  giveEach(results, [](const Class &own) { return !own.isComputed; });
  giveEach(others, [&](const Class &own) {
    return isFree(own) && (own.hint.typical || !own.hint.name.empty());
  });
  giveEach(others, isFree);
  giveEach(others, isAny);
  sizes.numLengths = sizes.given.size();
  if (!hasFailed)
    finish();
  return failure(hasFailed);
}
