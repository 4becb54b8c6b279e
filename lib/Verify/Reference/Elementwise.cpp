// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each elementwise op as a rule from its operands' intervals to its result's.

#include "Ops.h"

#include "llvm/ADT/TypeSwitch.h"

#include <numbers>

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;

namespace {
using Rule = std::function<Interval(const Interval *)>;
using Function = double (*)(double);
} // namespace

// The errors of approximate ops, in ulps of the working format.
static constexpr double kHardwareUlps = 4, kLibraryUlps = 8, kPowUlps = 16;
static constexpr double kErfError = 3e-7;

//===----------------------------------------------------------------------===//
// Exact functions of intervals
//===----------------------------------------------------------------------===//

/// Bounds a function that is monotone on [first, last], and NaN outside.
static Interval monotone(const Interval &x, Function f,
                         double first = -kInfinity, double last = kInfinity) {
  Interval result;
  result.mayBeNaN = x.mayBeNaN || x.lo < first || x.hi > last;
  double lo = std::max(x.lo, first), hi = std::min(x.hi, last);
  if (lo <= hi) {
    result.include(f(lo));
    result.include(f(hi));
  }
  return result;
}

static Interval absolute(const Interval &x) {
  return x.hasNumbers() ? Interval{std::max({x.lo, -x.hi, 0.0}),
                                   x.getMagnitude(), x.mayBeNaN}
                        : x;
}

/// Whether `x` holds `phase` plus a multiple of `period`.
static bool reaches(const Interval &x, double phase, double period) {
  return x.lo < x.hi && std::ceil((x.lo - phase) / period) <=
                            std::floor((x.hi - phase) / period);
}

/// Bounds a sine wave that has a crest at `crest`.
static Interval wave(const Interval &x, Function f, double crest) {
  Interval result = monotone(x, f);
  if (reaches(x, crest, 2 * std::numbers::pi))
    result.include(1);
  if (reaches(x, crest + std::numbers::pi, 2 * std::numbers::pi))
    result.include(-1);
  return result;
}

static Interval tangent(const Interval &x) {
  if (reaches(x, std::numbers::pi / 2, std::numbers::pi))
    return {-kInfinity, kInfinity, !x.isFinite()};
  return monotone(x, std::tan);
}

static Interval power(const Interval &x, const Interval &y) {
  if (x.isPoint() && y.isPoint() && x.lo != 0)
    return Interval::point(std::pow(x.lo, y.lo));
  if (!x.hasNumbers() || !y.hasNumbers())
    return x.contains(1) || y.contains(0) ? Interval{1, 1, true}
                                          : Interval::nan();
  Interval result;
  result.mayBeNaN = x.mayBeNaN || y.mayBeNaN;
  if (x.hi >= 0)
    for (double base : {std::max(x.lo, 0.0), x.hi})
      for (double exponent : {y.lo, y.hi})
        result.include(std::pow(std::abs(base), exponent));
  if (x.contains(0) && y.lo < 0)
    result.include(-kInfinity);
  if (x.lo >= 0)
    return result;
  // A negative base gives a number only at a whole exponent.
  if (y.lo < y.hi && std::ceil(y.lo) <= y.hi)
    return Interval::anything();
  for (double base : {x.lo, std::min(x.hi, -0.0)})
    result.include(std::pow(base, y.lo));
  return result;
}

/// `x - y * toWhole(x / y)`.
static Interval remainderOf(const Interval &x, const Interval &y,
                            bool floored) {
  if (x.isPoint() && y.isPoint()) {
    double rest = std::fmod(x.lo, y.lo);
    return Interval::point(floored && rest * y.lo < 0 ? rest + y.lo : rest);
  }
  if (!x.isFinite() || !y.isFinite() || y.contains(0))
    return Interval::anything();
  Interval quotient =
      monotone(x / y, floored ? Function(std::floor) : Function(std::trunc));
  if (quotient.isPoint())
    return x - quotient * y;
  const Interval &sign = floored ? y : x;
  double limit = y.getMagnitude();
  return {sign.lo < 0 ? -limit : 0, sign.hi > 0 ? limit : 0};
}

static Interval truth(bool mayBeFalse, bool mayBeTrue) {
  return {mayBeFalse ? 0.0 : 1.0, mayBeTrue ? 1.0 : 0.0};
}

static Interval isNonZero(const Interval &x) {
  return truth(x.contains(0), !x.is(0));
}

static Interval isGreater(const Interval &a, const Interval &b) {
  return truth(a.mayBeNaN || b.mayBeNaN || a.lo <= b.hi, a.hi > b.lo);
}

static Interval isEqual(const Interval &a, const Interval &b) {
  return truth(!a.isPoint() || !b.is(a.lo),
               std::max(a.lo, b.lo) <= std::min(a.hi, b.hi));
}

static Interval select(const Interval &condition, const Interval &yes,
                       const Interval &no) {
  Interval result = condition.is(0) ? Interval() : yes;
  if (condition.contains(0))
    result.include(no);
  return result;
}

/// `x` where it is positive, and `below` of it elsewhere.
static Interval rectify(const Interval &x,
                        function_ref<Interval(const Interval &)> below) {
  Interval result;
  result.mayBeNaN = x.mayBeNaN;
  if (x.hi > 0)
    result.include({std::max(x.lo, 0.0), x.hi});
  if (x.lo <= 0)
    result.include(below({x.lo, std::min(x.hi, 0.0)}));
  return result;
}

//===----------------------------------------------------------------------===//
// Ops that depend on the type
//===----------------------------------------------------------------------===//

/// The two's complement bits of an integer point.
static uint64_t getBits(const Interval &x) {
  return x.lo < 0 ? static_cast<uint64_t>(static_cast<int64_t>(x.lo))
                  : static_cast<uint64_t>(x.lo);
}

static Interval multiply(const Format &f, const Interval &a,
                         const Interval &b) {
  // The product of two 32-bit integers does not fit a double.
  if (!f.isFloat && a.isPoint() && b.isPoint())
    return Interval::point(f.wrap(getBits(a) * getBits(b)));
  return f.finish(a * b);
}

static bool isPowerOfTwo(const Interval &x) {
  int exponent = 0;
  return x.isPoint() && std::abs(std::frexp(x.lo, &exponent)) == 0.5;
}

static Interval divide(const Format &f, const Interval &a, const Interval &b) {
  if (!f.isFloat)
    return f.finish(monotone(a / b, std::trunc));
  // Exact even through a reciprocal, which lets a test pin down a tie.
  return f.approximate(f.flushOrKeep(a) / f.flushOrKeep(b),
                       isPowerOfTwo(b) ? 0 : kHardwareUlps);
}

/// `exp2(x * log2(e))` turns the product's rounding into an error of the
/// result that grows with |x|. Past 1000 that result is 0 or infinite anyway.
static double getExpUlps(const Interval &x) {
  return kHardwareUlps + std::clamp(x.getMagnitude(), 0.0, 1000.0);
}

static Interval sigmoid(const Format &f, const Interval &x) {
  Interval exact = monotone(x, [](double v) { return 1 / (1 + std::exp(-v)); });
  return f.approximate(exact, kHardwareUlps + getExpUlps(minimum(x, {0, 0})));
}

static Interval convert(const Format &from, const Format &to,
                        const Interval &x) {
  if (!to.isFloat)
    return to.round(x);
  if (!from.isFloat)
    return to.finish(x);
  if (to.holds(from))
    return x;
  return to.round(to.getWorking().roundOrKeep(x));
}

/// The conversion to E8M0, which has no sign, no zero and no infinity.
static Interval keepExponent(const Interval &x) {
  Interval size = absolute(x), result;
  result.mayBeNaN = x.mayBeNaN || size.hi >= 0x1p128;
  if (size.lo < 0x1p128)
    for (double end : {size.lo, size.hi})
      result.include(
          std::ldexp(1.0, std::ilogb(std::clamp(end, 0x1p-127, 0x1p127))));
  return result;
}

static Rule getQuantizeRule(QuantizeLinearOp op) {
  bool hasZero = bool(op.getZeroPoint());
  bool isZeroFloat = hasZero && Format::of(op.getZeroPoint()).isFloat;
  return [=, from = Format::of(op.getInput()),
          to = Format::of(op)](const Interval *x) {
    Interval zero = hasZero ? x[2] : Interval::point(0);
    Interval scaled = divide(from, x[0], x[1]);
    if (to.isFloat)
      zero = from.getWorking().roundOrKeep(zero);
    else if (isZeroFloat)
      scaled = from.getWorking().finish(
          scaled + std::exchange(zero, Interval::point(0)));
    // A NaN may quantize to any integer.
    if (!to.isFloat && scaled.mayBeNaN)
      return Interval{to.lowest, to.highest};
    if (!to.isFloat)
      return to.round(
          from.getWorking().finish(monotone(scaled, std::nearbyint) + zero));
    return to.round(
        minimum(maximum(from.finish(scaled + zero), Interval::point(to.lowest)),
                Interval::point(to.highest)));
  };
}

static Rule getDequantizeRule(DequantizeLinearOp op) {
  // A wide integer can overflow a 16-bit scale's type, so a kernel subtracts
  // in that type only what came from bytes.
  Format to = Format::of(op);
  Format inner = Format::of(op.getInput()).bits <= 8 ? to : to.getWorking();
  return [=, hasZero = bool(op.getZeroPoint())](const Interval *x) {
    Interval value = inner.finish(x[0]);
    if (hasZero)
      value = inner.finish(value - inner.finish(x[2]));
    return to.finish(value * x[1]);
  };
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

namespace {
/// Finds the rule of one op.
class RuleTable {
public:
  explicit RuleTable(Operation *op) : op(op) {}

  template <typename Op, typename Body>
  void add(Body body) {
    if (!isa<Op>(op))
      return;
    rule = [body, format = Format::of(op->getResult(0))](const Interval *x) {
      if constexpr (std::is_invocable_v<Body, Format, Interval>)
        return body(format, x[0]);
      else if constexpr (std::is_invocable_v<Body, Format, Interval, Interval>)
        return body(format, x[0], x[1]);
      else
        return body(format, x[0], x[1], x[2]);
    };
  }

  /// An approximate function that is monotone on its domain.
  template <typename Op>
  void addMonotone(Function function, double ulps, double first = -kInfinity,
                   double last = kInfinity) {
    add<Op>([=](const Format &f, const Interval &x) {
      return f.approximate(monotone(f.flushOrKeep(x), function, first, last),
                           ulps);
    });
  }

  Operation *op;
  Rule rule;
};

using F = const Format &;
using X = const Interval &;
} // namespace

static void addArithmetic(RuleTable &table) {
  table.add<AddOp>([](F f, X a, X b) { return f.finish(a + b); });
  table.add<SubOp>([](F f, X a, X b) { return f.finish(a - b); });
  table.add<MulOp>(multiply);
  table.add<DivOp>(divide);
  table.add<NegOp>([](F f, X x) { return f.finish(-x); });
  table.add<AbsOp>([](F f, X x) { return f.finish(absolute(x)); });
  table.add<SqdiffOp>([](F f, X a, X b) {
    // Wrapping changes no bit of the square, but in 64 bits it would leave a
    // difference that a double cannot hold.
    Interval distance = absolute(f.isFloat ? f.finish(a - b) : a - b);
    return multiply(f, distance, distance);
  });
  table.add<PowOp>([](F f, X a, X b) {
    if (f.isFloat)
      return f.approximate(power(f.flushOrKeep(a), b), kPowUlps);
    // C leaves a power that the type cannot hold undefined.
    Interval exact = monotone(power(a, b), std::trunc);
    bool fits =
        !exact.mayBeNaN && exact.lo >= f.lowest && exact.hi <= f.highest;
    return fits ? exact : Interval{f.lowest, f.highest};
  });
  table.add<FmodOp>(
      [](F f, X a, X b) { return f.finish(remainderOf(a, b, false)); });
  table.add<ModOp>([](F f, X a, X b) {
    // A kernel may add `b` and take it away again.
    double slack = f.isFloat && b.isFinite() ? b.getMagnitude() * 0x1p-22 : 0;
    return f.finish(remainderOf(a, b, true).widen(0, slack));
  });
  table.add<BitwiseAndOp>([](F f, X a, X b) {
    if (a.isPoint() && b.isPoint())
      return Interval::point(f.wrap(getBits(a) & getBits(b)));
    return a.lo >= 0 && b.lo >= 0 ? Interval{0, std::min(a.hi, b.hi)}
                                  : Interval{f.lowest, f.highest};
  });
}

static void addSelections(RuleTable &table) {
  static const Interval zero = {0, 0}, one = {1, 1};
  table.add<MaxOp>([](F, X a, X b) { return maximum(a, b); });
  table.add<MinOp>([](F, X a, X b) { return minimum(a, b); });
  table.add<ClipOp>(
      [](F, X x, X low, X high) { return minimum(maximum(x, low), high); });
  table.add<WhereOp>([](F, X c, X a, X b) { return select(c, a, b); });
  table.add<GreaterOp>([](F, X a, X b) { return isGreater(a, b); });
  table.add<LessOp>([](F, X a, X b) { return isGreater(b, a); });
  table.add<EqualOp>([](F, X a, X b) { return isEqual(a, b); });
  table.add<NotOp>([](F, X x) { return one - isNonZero(x); });
  table.add<LogicalAndOp>(
      [](F, X a, X b) { return minimum(isNonZero(a), isNonZero(b)); });
  table.add<LogicalOrOp>(
      [](F, X a, X b) { return maximum(isNonZero(a), isNonZero(b)); });
  table.add<LogicalXorOp>(
      [](F, X a, X b) { return one - isEqual(isNonZero(a), isNonZero(b)); });
  table.add<SignOp>(
      [](F, X x) { return isGreater(x, zero) - isGreater(zero, x); });
  table.add<IsNanOp>([](F, X x) { return truth(x.hasNumbers(), x.mayBeNaN); });
  table.add<IsInfOp>([](F, X x) {
    return truth(!x.is(kInfinity) && !x.is(-kInfinity),
                 x.getMagnitude() == kInfinity);
  });
  table.add<ReluOp>([](F, X x) {
    Interval result = x.mayBeNaN ? zero : Interval();
    if (x.hasNumbers())
      result.include(maximum({x.lo, x.hi}, zero));
    return result;
  });
  table.add<PreluOp>([](F f, X x, X slope) {
    Interval result = rectify(x, [&](X v) { return multiply(f, v, slope); });
    return x.contains(0) ? select({0, 1}, result, zero) : result;
  });
}

static void addFunctions(RuleTable &table) {
  // Going to a whole number is monotone, so it needs no allowance of its own.
  table.add<CeilOp>([](F f, X x) { return f.finish(monotone(x, std::ceil)); });
  table.add<FloorOp>(
      [](F f, X x) { return f.finish(monotone(x, std::floor)); });
  table.add<NearbyintOp>(
      [](F f, X x) { return f.finish(monotone(x, std::nearbyint)); });

  table.add<RecipOp>([](F f, X x) { return divide(f, {1, 1}, x); });
  table.add<RsqrtOp>([](F f, X x) {
    Interval root = monotone(f.flushOrKeep(x), std::sqrt, 0);
    return f.approximate(Interval{1, 1} / root, kHardwareUlps);
  });
  table.add<ExpOp>([](F f, X x) {
    return f.approximate(monotone(x, std::exp), getExpUlps(x));
  });
  table.add<SigmoidOp>(sigmoid);
  table.add<ErfOp>([](F f, X x) {
    return f.finish(monotone(x, std::erf).widen(0, kErfError));
  });
  table.addMonotone<SqrtOp>(std::sqrt, kHardwareUlps, 0);
  table.addMonotone<LogOp>(std::log, kHardwareUlps, 0);
  table.addMonotone<Log2Op>(std::log2, kHardwareUlps, 0);
  table.addMonotone<TanhOp>(std::tanh, kLibraryUlps);
  table.addMonotone<SinhOp>(std::sinh, kLibraryUlps);
  table.addMonotone<AsinOp>(std::asin, kLibraryUlps, -1, 1);
  table.addMonotone<AcosOp>(std::acos, kLibraryUlps, -1, 1);
  table.addMonotone<AtanOp>(std::atan, kLibraryUlps);
  table.addMonotone<AsinhOp>(std::asinh, kLibraryUlps);
  table.addMonotone<AcoshOp>(std::acosh, kLibraryUlps, 1);
  table.addMonotone<AtanhOp>(std::atanh, kLibraryUlps, -1, 1);
  table.add<CoshOp>([](F f, X x) {
    return f.approximate(monotone(absolute(x), std::cosh), kLibraryUlps);
  });
  table.add<SinOp>([](F f, X x) {
    return f.approximate(wave(x, std::sin, std::numbers::pi / 2), kLibraryUlps);
  });
  table.add<CosOp>([](F f, X x) {
    return f.approximate(wave(x, std::cos, 0), kLibraryUlps);
  });
  table.add<TanOp>(
      [](F f, X x) { return f.approximate(tangent(x), kLibraryUlps); });
}

static Rule getRule(Operation *op) {
  Format f = Format::of(op->getResult(0));
  return llvm::TypeSwitch<Operation *, Rule>(op)
      .Case(getQuantizeRule)
      .Case(getDequantizeRule)
      .Case([&](ConvertOp op) -> Rule {
        if (isa<Float8E8M0FNUType>(op.getType().getElementType()))
          return [f](const Interval *x) {
            return keepExponent(f.getWorking().roundOrKeep(*x));
          };
        return [f, from = Format::of(op.getInput())](const Interval *x) {
          return convert(from, f, *x);
        };
      })
      .Case<LeakyReluOp, EluOp>([&](auto op) {
        return [f, alpha = f.finish(Interval::point(op.getAlpha())),
                isElu = isa<EluOp>(*op)](const Interval *x) {
          return rectify(*x, [&](Interval below) {
            if (isElu)
              below = f.finish(
                  monotone(below, std::expm1).widen(0, kLibraryUlps * 0x1p-24));
            return f.finish(below * alpha);
          });
        };
      })
      .Default([](Operation *op) {
        RuleTable table(op);
        addArithmetic(table);
        addSelections(table);
        addFunctions(table);
        assert(table.rule && "an elementwise op has no rule");
        return table.rule;
      });
}

Tensor reference::evaluateElementwise(Operation *op, ArrayRef<Tensor> inputs) {
  MIXRShapedType type = getShapedType(op->getResult(0));
  auto operands = llvm::map_to_vector<3>(inputs, [&](const Tensor &input) {
    return input.stretch(type.getShape());
  });
  // A square is not negative, whatever the signs that its root may have.
  if (isa<MulOp>(op) && op->getOperand(0) == op->getOperand(1) &&
      type.getElementType().isFloat())
    operands.assign(2, mapElements(operands[0], [](const Interval *x) {
                      return absolute(*x);
                    }));
  return mapElements(operands, getRule(op));
}
