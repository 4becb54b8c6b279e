// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A guess at each typical length knows nothing of the others. Together they may
// break a condition or leave a tensor empty, and then no launch has them. So
// the guesses are moved, one at a time, for as long as that mends something.

#include "Solver.h"

#include "pumice/Support/Formula.h"

using namespace pumice;
using namespace pumice::migraphx;

namespace {
struct Wish {
  Formula value;
  IndexRange allowed;

  bool holds(ArrayRef<int64_t> values) const {
    std::optional<int64_t> result = value.evaluate(values);
    return result && allowed.lo <= *result && *result <= allowed.hi;
  }
};
} // namespace

bool Sizes::Condition::holdsTypically() const {
  int64_t typical = value.evaluate({});
  return allowed.lo <= typical && typical <= allowed.hi;
}

static SmallVector<Sizes::Condition, 0> listWishes(const Sizes &sizes) {
  SmallVector<Sizes::Condition, 0> wishes = sizes.conditions;
  for (const Sizes::Buffer &buffer : sizes.buffers)
    for (const Length &length : buffer.lengths)
      if (!length.isStatic())
        wishes.push_back({length, {1, INT64_MAX}, ""});
  return wishes;
}

/// Near values first, and then far ones.
static SmallVector<int64_t> listCandidates(const Size &size) {
  constexpr int64_t kSteps = 64, kDoublings = 12;
  SmallVector<int64_t> values;
  for (int64_t step = 1; step <= kSteps; ++step)
    for (int64_t sign : {1, -1})
      values.push_back(size.typical + sign * step * size.divisor);
  for (int64_t shift = 1; shift <= kDoublings; ++shift)
    values.append({size.typical << shift,
                   (size.typical / size.divisor >> shift) * size.divisor});
  llvm::erase_if(values, [&](int64_t x) { return x < 1 || x > size.range.hi; });
  return values;
}

SmallVector<int64_t> migraphx::improveGuesses(const Sizes &sizes,
                                              const Hints &hints) {
  SmallVector<Sizes::Condition, 0> conditions = listWishes(sizes);
  if (all_of(conditions, std::mem_fn(&Sizes::Condition::holdsTypically)))
    return {};
  SmallVector<std::string> names;
  SmallVector<int64_t> values;
  for (const SizeRef &size : sizes.given) {
    names.push_back(size->name);
    values.push_back(size->typical);
  }
  SmallVector<Wish, 0> wishes;
  for (const Sizes::Condition &condition : conditions)
    wishes.push_back(
        {llvm::cantFail(Formula::parse(toFormula(condition.value), names)),
         condition.allowed});

  int64_t budget = 1 << 16;
  auto countHeld = [&] {
    budget -= std::ssize(wishes);
    return count_if(wishes, [&](const Wish &x) { return x.holds(values); });
  };
  int64_t best = countHeld();
  for (auto [size, value] : zip(sizes.given, values))
    for (int64_t candidate : listCandidates(*size)) {
      if (!hints.isGuessed(size->name) || budget < 0 ||
          best == std::ssize(wishes))
        break;
      int64_t before = std::exchange(value, candidate), held = countHeld();
      value = held > best ? candidate : before;
      best = std::max(best, held);
    }
  values.truncate(sizes.numLengths);
  return values;
}
