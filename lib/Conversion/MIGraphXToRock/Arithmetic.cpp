// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Dialect/Rock/IR/Rock.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::migraphx;
using arith::CmpFPredicate;
using arith::CmpIPredicate;
using arith::FastMathFlags;

static unsigned getBits(Type type) {
  return getElementTypeOrSelf(type).getIntOrFloatBitWidth();
}

static double getLargest(FloatType type) {
  return APFloat::getLargest(type.getFloatSemantics()).convertToDouble();
}

Type migraphx::getStorageType(Type element) {
  if (isa<FloatType>(element))
    return element;
  return IntegerType::get(element.getContext(), getBits(element));
}

Type migraphx::getComputeType(Type element) {
  if (isa<FloatType>(element))
    return Float32Type::get(element.getContext());
  return IntegerType::get(element.getContext(), std::max(getBits(element), 8U));
}

static bool isDiscontinuous(Operation *op) {
  if (isa<ConvertOp>(op))
    return !isa<FloatType>(getElementType(op->getResult(0))) ||
           getBits(getElementType(op->getResult(0))) < 16;
  return isa<FloorOp, CeilOp, NearbyintOp, SignOp, NotOp, GreaterOp, LessOp,
             EqualOp, LogicalAndOp, LogicalOrOp, LogicalXorOp, IsInfOp, FmodOp,
             ModOp, QuantizeLinearOp>(op);
}

DenseSet<Operation *> migraphx::findExactOps(Block &body) {
  DenseSet<Operation *> exact;
  for (Operation &op : reverse(body.without_terminator())) {
    if (isDiscontinuous(&op))
      exact.insert(&op);
    // What an integer or a contraction is made from matters no further.
    if (!exact.contains(&op) || op.hasTrait<Contraction>())
      continue;
    for (Value operand : op.getOperands())
      if (isa<FloatType>(getElementType(operand)) && operand.getDefiningOp())
        exact.insert(operand.getDefiningOp());
  }
  return exact;
}

//===----------------------------------------------------------------------===//
// Building blocks
//===----------------------------------------------------------------------===//

Value Arithmetic::constant(Type computeType, double value) {
  return rock::createConstant(builder, loc, getType(computeType), value);
}

Value Arithmetic::constant(TypedAttr stored) {
  Type type = getComputeType(stored.getType());
  if (auto number = dyn_cast<FloatAttr>(stored))
    return constant(type, number.getValueAsDouble());
  APInt bits = cast<IntegerAttr>(stored).getValue();
  bits = stored.getType().isUnsignedInteger() ? bits.zext(getBits(type))
                                              : bits.sext(getBits(type));
  return create<arith::ConstantOp>(DenseElementsAttr::get(getType(type), bits));
}

Value Arithmetic::like(Value other, double value) {
  return constant(getElementTypeOrSelf(other), value);
}

Value Arithmetic::select(Value condition, Value a, Value b) {
  return create<arith::SelectOp>(condition, a, b);
}

Value Arithmetic::less(Value a, Value b, Type element) {
  if (isa<FloatType>(element))
    return create<arith::CmpFOp>(CmpFPredicate::OLT, a, b);
  return create<arith::CmpIOp>(element.isUnsignedInteger() ? CmpIPredicate::ult
                                                           : CmpIPredicate::slt,
                               a, b);
}

Value migraphx::getBoolean(Value value) {
  auto select = value.getDefiningOp<arith::SelectOp>();
  if (select &&
      (matchPattern(select.getTrueValue(), m_One()) ||
       matchPattern(select.getTrueValue(), m_OneFloat())) &&
      (matchPattern(select.getFalseValue(), m_Zero()) ||
       matchPattern(select.getFalseValue(), m_PosZeroFloat())))
    return select.getCondition();
  return {};
}

Value Arithmetic::fromBoolean(Value condition, Type element) {
  Type type = getComputeType(element);
  return select(condition, constant(type, 1), constant(type, 0));
}

Value Arithmetic::isNonZero(Value value) {
  if (Value condition = getBoolean(value))
    return condition;
  if (isa<FloatType>(getElementTypeOrSelf(value)))
    return create<arith::CmpFOp>(CmpFPredicate::UNE, value, like(value, 0));
  return create<arith::CmpIOp>(CmpIPredicate::ne, value, like(value, 0));
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

Value Arithmetic::resize(Value integer, unsigned bits, bool isUnsigned) {
  Type type = getType(builder.getIntegerType(bits));
  if (bits == getBits(integer.getType()))
    return integer;
  if (bits < getBits(integer.getType()))
    return create<arith::TruncIOp>(type, integer);
  return isUnsigned ? create<arith::ExtUIOp>(type, integer)
                    : create<arith::ExtSIOp>(type, integer);
}

Value Arithmetic::widen(Value stored, Type element) {
  Type type = getComputeType(element);
  if (!isa<FloatType>(element))
    return resize(stored, getBits(type), element.isUnsignedInteger());
  return element == type ? stored
                         : create<arith::ExtFOp>(getType(type), stored);
}

Value Arithmetic::narrow(Value computed, Type element) {
  Type type = getType(getStorageType(element));
  if (!isa<FloatType>(element) || computed.getType() == type)
    return computed;
  if (auto extension = computed.getDefiningOp<arith::ExtFOp>();
      extension && extension.getIn().getType() == type)
    return extension.getIn();
  // Most fp8 types have no infinity to overflow to.
  if (getBits(element) < 16)
    computed = rock::createSaturation(builder, loc, computed,
                                      cast<FloatType>(element));
  return create<arith::TruncFOp>(type, computed);
}

Value Arithmetic::roundIfNarrow(Value computed, Type element) {
  if (!element.isFloat(8))
    return computed;
  Value stored = narrow(computed, element);
  // Unlike the rounding of a `convert`, a softmax may skip this one.
  if (auto rounding = stored.getDefiningOp<arith::TruncFOp>();
      rounding && rounding->use_empty())
    rounding.setFastmath(FastMathFlags::afn);
  return widen(stored, element);
}

/// The value of the E8M0 number that has the exponent field of an f32.
Value Arithmetic::keepExponent(Value value) {
  constexpr int32_t kField = 0x7f800000, kTopOfFraction = 0x00400000;
  Value bits = create<arith::BitcastOp>(getType(builder.getI32Type()), value);
  Value field = create<arith::AndIOp>(bits, like(bits, kField));
  // That one bit makes 2^-127 of a field of zeros, and NaN of a field of ones.
  Value isExtreme = create<arith::OrIOp>(
      create<arith::CmpIOp>(CmpIPredicate::eq, field, like(bits, 0)),
      create<arith::CmpIOp>(CmpIPredicate::eq, field, like(bits, kField)));
  Value marked = create<arith::OrIOp>(field, like(bits, kTopOfFraction));
  return create<arith::BitcastOp>(value.getType(),
                                  select(isExtreme, marked, field));
}

/// Saturates an integer of type `from` to `to`.
Value Arithmetic::clampInteger(Value value, Type from, Type to) {
  bool fromUnsigned = from.isUnsignedInteger();
  unsigned width = getBits(value.getType());
  unsigned magnitude = getBits(to) - !to.isUnsignedInteger();
  auto limit = [&](const APInt &bits) {
    return create<arith::ConstantOp>(
        DenseElementsAttr::get(cast<ShapedType>(value.getType()), bits));
  };
  if (!fromUnsigned && to.isUnsignedInteger())
    value = create<arith::MaxSIOp>(value, like(value, 0));
  else if (!fromUnsigned && getBits(to) < width)
    value = create<arith::MaxSIOp>(
        value, limit(~APInt::getLowBitsSet(width, magnitude)));
  if (magnitude < width - !fromUnsigned) {
    Value highest = limit(APInt::getLowBitsSet(width, magnitude));
    value = fromUnsigned ? create<arith::MinUIOp>(value, highest)
                         : create<arith::MinSIOp>(value, highest);
  }
  return resize(value, getBits(getComputeType(to)), fromUnsigned);
}

Value Arithmetic::convert(Value value, Type from, Type to) {
  if (from == to)
    return value;
  if (isa<Float8E8M0FNUType>(to))
    return keepExponent(convert(value, from, builder.getF32Type()));
  if (Value condition = getBoolean(value))
    return fromBoolean(condition, to);

  if (auto target = dyn_cast<FloatType>(to)) {
    double largest = 0;
    if (auto source = dyn_cast<FloatType>(from)) {
      largest = getLargest(source);
    } else {
      largest = std::ldexp(1.0, static_cast<int>(getBits(from)));
      Type type = getType(builder.getF32Type());
      value = from.isUnsignedInteger() ? create<arith::UIToFPOp>(type, value)
                                       : create<arith::SIToFPOp>(type, value);
    }
    // No f16 overflows bf16, but the clamp keeps LLVM 22 from merging the two
    // types into one copysign, as in erf or tanh, which it cannot select.
    if (getBits(to) == 16 && (largest > getLargest(target) || from.isF16()))
      value = rock::createSaturation(builder, loc, value, target);
    return widen(narrow(value, to), to);
  }

  if (isa<FloatType>(from)) {
    // These conversions saturate, and give 0 for NaN, when lowered.
    unsigned bits = std::max(getBits(to), 32U);
    Type type = getType(builder.getIntegerType(bits));
    bool isUnsigned = to.isUnsignedInteger();
    value = isUnsigned ? create<arith::FPToUIOp>(type, value)
                       : create<arith::FPToSIOp>(type, value);
    from = builder.getIntegerType(bits, !isUnsigned);
  }
  return clampInteger(value, from, to);
}

Value Arithmetic::getNibble(Value bytes, Value isHigh, bool isUnsigned) {
  Value four = like(bytes, 4);
  Value onTop = select(isHigh, bytes, create<arith::ShLIOp>(bytes, four));
  return isUnsigned ? create<arith::ShRUIOp>(onTop, four)
                    : create<arith::ShRSIOp>(onTop, four);
}

Value Arithmetic::getSize(const Length &length) {
  return length.isStatic() ? constant(builder.getI64Type(),
                                      static_cast<double>(length.getFactor()))
                           : rock::createSize(builder, loc, shape, length);
}

Value Arithmetic::wrapIndex(Value index, Type element, const Length &length) {
  index = resize(index, 64, element.isUnsignedInteger());
  if (element.isUnsignedInteger())
    return index;
  Value isNegative = less(index, like(index, 0), element);
  return select(isNegative, create<arith::AddIOp>(index, getSize(length)),
                index);
}

Value Arithmetic::quantize(QuantizeLinearOp op, ArrayRef<Value> x) {
  Type result = getElementType(op), f32 = builder.getF32Type();
  Value scaled = create<arith::DivFOp>(x[0], x[1]);
  Type zero = op.getZeroPoint() ? getElementType(op.getZeroPoint()) : Type();
  if (zero && (isa<FloatType>(zero) || isa<FloatType>(result))) {
    scaled = create<arith::AddFOp>(scaled, convert(x[2], zero, f32));
    zero = {};
  }
  if (auto type = dyn_cast<FloatType>(result)) {
    Value highest = like(scaled, getLargest(type));
    Value tooLarge = less(highest, create<math::AbsFOp>(scaled), f32);
    scaled =
        select(tooLarge, create<math::CopySignOp>(highest, scaled), scaled);
    if (type.isF32())
      return scaled;
    return widen(create<arith::TruncFOp>(getType(type), scaled), type);
  }

  scaled = create<math::RoundEvenOp>(scaled);
  if (!zero)
    return convert(scaled, f32, result);
  // A sum that f32 cannot hold exactly is far outside a narrow result's range.
  if (getBits(result) <= 16 && getBits(zero) <= 16)
    return convert(create<arith::AddFOp>(scaled, convert(x[2], zero, f32)), f32,
                   result);
  Type i64 = builder.getI64Type();
  scaled = create<math::ClampFOp>(scaled, like(scaled, -0x1p40),
                                  like(scaled, 0x1p40));
  return convert(create<arith::AddIOp>(convert(scaled, f32, i64),
                                       convert(x[2], zero, i64)),
                 i64, result);
}

Value Arithmetic::dequantize(DequantizeLinearOp op, ArrayRef<Value> x) {
  Type input = getElementType(op.getInput()), f32 = builder.getF32Type();
  if (!op.getZeroPoint())
    return create<arith::MulFOp>(convert(x[0], input, f32), x[1]);
  // The difference is taken in a type that holds it exactly.
  Type zero = getElementType(op.getZeroPoint());
  bool isWide = isa<IntegerType>(input) && isa<IntegerType>(zero) &&
                std::max(getBits(input), getBits(zero)) > 16;
  Type wide = isWide ? builder.getI64Type() : f32;
  Value a = convert(x[0], input, wide), b = convert(x[2], zero, wide);
  Value difference =
      isWide ? create<arith::SubIOp>(a, b) : create<arith::SubFOp>(a, b);
  return create<arith::MulFOp>(convert(difference, wide, f32), x[1]);
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

Value Arithmetic::applyFloat(Operation *op, ArrayRef<Value> x, bool exact) {
  Type f32 = builder.getF32Type();
  FastMathFlags fuse = exact ? FastMathFlags::none : FastMathFlags::contract;
  FastMathFlags invert = exact ? FastMathFlags::none : FastMathFlags::arcp;
  // A 16-bit result hides the error of a shorter approximation.
  FastMathFlags approximate = getBits(getElementType(op->getResult(0))) < 32
                                  ? FastMathFlags::afn
                                  : FastMathFlags::none;
  auto number = [&](double value) { return constant(f32, value); };
  auto multiply = [&](Value a, Value b) {
    return create<arith::MulFOp>(a, b, fuse);
  };
  auto ifPositive = [&](Value otherwise) {
    return select(less(number(0), x[0], f32), x[0], otherwise);
  };
#define PUMICE_UNARY(From, To) Case([&](From) { return create<To>(x[0]); })
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](AddOp) { return create<arith::AddFOp>(x[0], x[1], fuse); })
      .Case([&](SubOp) { return create<arith::SubFOp>(x[0], x[1], fuse); })
      .Case([&](MulOp) { return multiply(x[0], x[1]); })
      .Case([&](DivOp) {
        // Only f32 and bf16 reach the divisors that need care.
        Type type = getElementType(op->getResult(0));
        return create<arith::DivFOp>(
            x[0], x[1], type.isBF16() ? invert : invert | approximate);
      })
      .Case([&](MaxOp) { return create<arith::MaximumFOp>(x[0], x[1]); })
      .Case([&](MinOp) { return create<arith::MinimumFOp>(x[0], x[1]); })
      .Case([&](ReluOp) { return create<arith::MaxNumFOp>(x[0], number(0)); })
      .Case([&](FmodOp) { return create<arith::RemFOp>(x[0], x[1]); })
      .Case([&](ErfOp) { return create<math::ErfOp>(x[0], approximate); })
      .Case([&](PowOp) {
        if (rock::getConstantFloat(x[1]) == 2.0)
          return multiply(x[0], x[0]);
        return create<math::PowFOp>(x[0], x[1]);
      })
      .Case([&](RecipOp) {
        return create<arith::DivFOp>(number(1), x[0], invert);
      })
      .Case([&](SigmoidOp) {
        Value decay = create<math::ExpOp>(create<arith::NegFOp>(x[0]));
        return create<arith::DivFOp>(number(1),
                                     create<arith::AddFOp>(decay, number(1)),
                                     FastMathFlags::arcp);
      })
      .Case([&](SqdiffOp) {
        Value difference = create<arith::SubFOp>(x[0], x[1]);
        return multiply(difference, difference);
      })
      .Case([&](ModOp) {
        Value rest = create<arith::RemFOp>(x[0], x[1]);
        Value differs = create<arith::XOrIOp>(less(rest, number(0), f32),
                                              less(x[1], number(0), f32));
        return select(create<arith::AndIOp>(differs, isNonZero(rest)),
                      create<arith::AddFOp>(rest, x[1]), rest);
      })
      .Case([&](PreluOp) {
        return select(less(x[0], number(0), f32), multiply(x[0], x[1]), x[0]);
      })
      .Case([&](LeakyReluOp leaky) {
        return ifPositive(multiply(x[0], number(leaky.getAlpha())));
      })
      .Case([&](EluOp elu) {
        return ifPositive(
            multiply(create<math::ExpM1Op>(x[0]), number(elu.getAlpha())));
      })
      .PUMICE_UNARY(AbsOp, math::AbsFOp)
      .PUMICE_UNARY(NegOp, arith::NegFOp)
      .PUMICE_UNARY(CeilOp, math::CeilOp)
      .PUMICE_UNARY(FloorOp, math::FloorOp)
      .PUMICE_UNARY(NearbyintOp, math::RoundEvenOp)
      .PUMICE_UNARY(ExpOp, math::ExpOp)
      .PUMICE_UNARY(LogOp, math::LogOp)
      .PUMICE_UNARY(Log2Op, math::Log2Op)
      .PUMICE_UNARY(SqrtOp, math::SqrtOp)
      .PUMICE_UNARY(RsqrtOp, math::RsqrtOp)
      .PUMICE_UNARY(SinOp, math::SinOp)
      .PUMICE_UNARY(CosOp, math::CosOp)
      .PUMICE_UNARY(TanOp, math::TanOp)
      .PUMICE_UNARY(AsinOp, math::AsinOp)
      .PUMICE_UNARY(AcosOp, math::AcosOp)
      .PUMICE_UNARY(AtanOp, math::AtanOp)
      .PUMICE_UNARY(SinhOp, math::SinhOp)
      .PUMICE_UNARY(CoshOp, math::CoshOp)
      .PUMICE_UNARY(TanhOp, math::TanhOp)
      .PUMICE_UNARY(AsinhOp, math::AsinhOp)
      .PUMICE_UNARY(AcoshOp, math::AcoshOp)
      .PUMICE_UNARY(AtanhOp, math::AtanhOp)
      .DefaultUnreachable("an elementwise op has no meaning on floats");
#undef PUMICE_UNARY
}

/// By squaring. A negative exponent truncates all but 1 and -1 to zero.
Value Arithmetic::integerPower(Value base, Value exponent, bool isUnsigned) {
  Value one = like(base, 1), power = one, square = base;
  for (unsigned bit = 0, bits = getBits(base.getType()); bit < bits; ++bit) {
    Value shifted = create<arith::ShRUIOp>(exponent, like(base, bit));
    power = select(isNonZero(create<arith::AndIOp>(shifted, one)),
                   create<arith::MulIOp>(power, square), power);
    square = create<arith::MulIOp>(square, square);
  }
  if (isUnsigned)
    return power;
  Value zero = like(base, 0);
  Value isFraction = create<arith::AndIOp>(
      less(exponent, zero, getElementTypeOrSelf(base)),
      create<arith::CmpIOp>(CmpIPredicate::ne, create<math::AbsIOp>(base),
                            one));
  return select(isFraction, zero, power);
}

Value Arithmetic::applyInteger(Operation *op, ArrayRef<Value> x) {
  Type element = getElementType(op->getResult(0));
  bool isUnsigned = element.isUnsignedInteger();
  Value zero = like(x[0], 0);
  // Masked lanes divide too, so zero must be a harmless divisor.
  auto divisor = [&] { return select(isNonZero(x[1]), x[1], like(x[1], 1)); };
  auto remainder = [&] {
    return isUnsigned ? create<arith::RemUIOp>(x[0], divisor())
                      : create<arith::RemSIOp>(x[0], divisor());
  };
  auto max = [&](Value a, Value b) {
    return isUnsigned ? create<arith::MaxUIOp>(a, b)
                      : create<arith::MaxSIOp>(a, b);
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](AddOp) { return create<arith::AddIOp>(x[0], x[1]); })
      .Case([&](SubOp) { return create<arith::SubIOp>(x[0], x[1]); })
      .Case([&](MulOp) { return create<arith::MulIOp>(x[0], x[1]); })
      .Case([&](NegOp) { return create<arith::SubIOp>(zero, x[0]); })
      .Case([&](BitwiseAndOp) { return create<arith::AndIOp>(x[0], x[1]); })
      .Case([&](PowOp) { return integerPower(x[0], x[1], isUnsigned); })
      .Case([&](MaxOp) { return max(x[0], x[1]); })
      .Case([&](ReluOp) { return max(x[0], zero); })
      .Case([&](FmodOp) { return remainder(); })
      .Case([&](MinOp) {
        return isUnsigned ? create<arith::MinUIOp>(x[0], x[1])
                          : create<arith::MinSIOp>(x[0], x[1]);
      })
      .Case([&](DivOp) {
        return isUnsigned ? create<arith::DivUIOp>(x[0], divisor())
                          : create<arith::DivSIOp>(x[0], divisor());
      })
      .Case(
          [&](AbsOp) { return isUnsigned ? x[0] : create<math::AbsIOp>(x[0]); })
      .Case([&](SqdiffOp) {
        Value difference = create<arith::SubIOp>(x[0], x[1]);
        return create<arith::MulIOp>(difference, difference);
      })
      .Case([&](ModOp) {
        Value rest = remainder();
        Value differs = less(create<arith::XOrIOp>(rest, x[1]), zero, element);
        return select(create<arith::AndIOp>(differs, isNonZero(rest)),
                      create<arith::AddIOp>(rest, x[1]), rest);
      })
      .Case([&](PreluOp) {
        return select(less(x[0], zero, element),
                      create<arith::MulIOp>(x[0], x[1]), x[0]);
      })
      .DefaultUnreachable("an elementwise op has no meaning on integers");
}

/// The condition under which a test gives 1, or null if `op` is not a test.
Value Arithmetic::applyLogic(Operation *op, ArrayRef<Value> x) {
  Type element = getElementType(op->getOperand(0));
  auto equal = [&](Value a, Value b) {
    return isa<FloatType>(element)
               ? create<arith::CmpFOp>(CmpFPredicate::OEQ, a, b)
               : create<arith::CmpIOp>(CmpIPredicate::eq, a, b);
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](GreaterOp) { return less(x[1], x[0], element); })
      .Case([&](LessOp) { return less(x[0], x[1], element); })
      .Case([&](EqualOp) { return equal(x[0], x[1]); })
      .Case([&](NotOp) {
        return create<arith::XOrIOp>(isNonZero(x[0]),
                                     constant(builder.getI1Type(), 1));
      })
      .Case([&](LogicalAndOp) {
        return create<arith::AndIOp>(isNonZero(x[0]), isNonZero(x[1]));
      })
      .Case([&](LogicalOrOp) {
        return create<arith::OrIOp>(isNonZero(x[0]), isNonZero(x[1]));
      })
      .Case([&](LogicalXorOp) {
        return create<arith::XOrIOp>(isNonZero(x[0]), isNonZero(x[1]));
      })
      .Case([&](IsNanOp) {
        return create<arith::CmpFOp>(CmpFPredicate::UNO, x[0], x[0]);
      })
      .Case([&](IsInfOp) {
        return equal(create<math::AbsFOp>(x[0]), like(x[0], INFINITY));
      })
      .Default([](Operation *) { return Value(); });
}

/// MIGraphX relies on a contraction that is converted to f32 never having been
/// rounded: f16 attention scores would overflow.
static bool widensContraction(Operation *op) {
  Value source = op->getOperand(0);
  while (isDefinedBy<View>(source))
    source = source.getDefiningOp()->getOperand(0);
  return isa<ConvertOp>(op) && getElementType(op->getResult(0)).isF32() &&
         isDefinedBy<Contraction>(source);
}

Value Arithmetic::apply(Operation *op, SmallVector<Value> x, bool exact) {
  if (exact && !widensContraction(op))
    for (auto [value, operand] : zip(x, op->getOperands()))
      if (Type type = getElementType(operand);
          type.isFloat(16) && !getBoolean(value))
        value = widen(narrow(value, type), type);

  Type result = getElementType(op->getResult(0));
  if (Value condition = applyLogic(op, x))
    return fromBoolean(condition, result);
  Value value =
      TypeSwitch<Operation *, Value>(op)
          .Case([&](ConvertOp op) {
            return convert(x[0], getElementType(op.getInput()), result);
          })
          .Case([&](QuantizeLinearOp op) { return quantize(op, x); })
          .Case([&](DequantizeLinearOp op) {
            return roundIfNarrow(dequantize(op, x), result);
          })
          .Case([&](WhereOp) { return select(isNonZero(x[0]), x[1], x[2]); })
          .Case([&](ClipOp) {
            // Comparisons let NaN through, as the C++ library's do.
            Value raised = select(less(x[0], x[1], result), x[1], x[0]);
            return select(less(x[2], raised, result), x[2], raised);
          })
          .Case([&](SignOp) {
            Value zero = like(x[0], 0);
            return select(less(x[0], zero, result), like(x[0], -1),
                          fromBoolean(less(zero, x[0], result), result));
          })
          .Default([](Operation *) { return Value(); });
  if (value)
    return value;
  if (isa<IntegerType>(result))
    return applyInteger(op, x);
  return roundIfNarrow(applyFloat(op, x, exact), result);
}

Value Arithmetic::reduce(Operation *op, Value source, const Lengths &result) {
  Type element = getElementType(op->getResult(0));
  bool isUnsigned = element.isUnsignedInteger();
  rock::Combiner combiner = !isa<ReduceMaxOp>(op) ? rock::Combiner::Sum
                            : isUnsigned          ? rock::Combiner::UnsignedMax
                                                  : rock::Combiner::Max;
  // A mean must not wrap on the way.
  if (isa<ReduceMeanOp>(op) && isa<IntegerType>(element))
    source = resize(source, 64, isUnsigned);
  Value reduced = create<rock::ReduceOp>(
      rock::getTensorType(result, getElementTypeOrSelf(source)), combiner,
      source);
  Arithmetic after(builder, loc, result);
  if (isa<ReduceSumOp>(op))
    return after.roundIfNarrow(reduced, element);

  Length count = *shape.getProduct().divide(result.getProduct());
  auto floatType = dyn_cast<FloatType>(element);
  if (isa<ReduceMaxOp>(op)) {
    if (!floatType || count.getMin() > 0 ||
        APFloat::semanticsHasInf(floatType.getFloatSemantics()))
      return reduced;
    // Over no elements it is minus infinity, which this type does not have.
    APFloat lowest =
        APFloat::getLargest(floatType.getFloatSemantics(), /*Negative=*/true);
    return create<arith::MaximumFOp>(
        reduced, after.like(reduced, lowest.convertToDouble()));
  }
  if (floatType) {
    Value inverse =
        count.isStatic()
            ? after.like(reduced, 1 / static_cast<double>(count.getFactor()))
            : create<arith::DivFOp>(
                  after.like(reduced, 1),
                  create<arith::UIToFPOp>(reduced.getType(),
                                          after.getSize(count)));
    return after.roundIfNarrow(create<arith::MulFOp>(reduced, inverse),
                               element);
  }
  Value divisor = after.getSize(Length::clamp(count, 1));
  Value mean = isUnsigned ? create<arith::DivUIOp>(reduced, divisor)
                          : create<arith::DivSIOp>(reduced, divisor);
  return after.resize(mean, getBits(getComputeType(element)), isUnsigned);
}
