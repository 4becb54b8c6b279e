// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `arith` and `math` ops, register by register.

#include "Expansion.h"

#include "SmallFloats.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

static Type getScalarType(Value value) {
  return getThreadType(getElementTypeOrSelf(value));
}

static bool isSmallFloat(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 16;
}

Value Expansion::toF32(Slot slot, Type element) {
  if (!isSmallFloat(element)) {
    Value value = packer.get(slot, element);
    return element.isF32() ? value
                           : b.pure<LLVM::FPExtOp>(b.getF32Type(), value);
  }
  Slot word = packer.getWord(slot);
  if (Value value =
          backend->widenFloat8(element, word.container, word.offset / 8))
    return value;
  return widenSmallFloat(b,
                         b.resize(packer.get(slot, getThreadType(element)), 32),
                         cast<FloatType>(element));
}

/// An integer of at most 8 bits, put in the last places of a large f16, adds
/// itself to that. So a pair takes one mask and one subtraction.
Value Expansion::toHalves(ArrayRef<Slot> pair, unsigned bits, bool isSigned) {
  std::array<Slot, 2> words = {packer.getWord(pair[0]),
                               packer.getWord(pair[1])};
  int64_t mask = 0, large = 0, sign = isSigned ? 1 << (bits - 1) : 0;
  SmallVector<Value, 2> excess;
  for (auto [half, word] : enumerate(words)) {
    unsigned shift = word.offset % 8;
    mask |= ((int64_t(1) << bits) - 1) << shift << 16 * half;
    // The last place of 1024 is 1.
    large |= ((0x6400 - 0x400 * shift) | sign << shift) << 16 * half;
    excess.push_back(b.constant(
        b.getF16FloatAttr(static_cast<float>(-(1024 >> shift) - sign))));
  }
  unsigned low = words[0].offset / 8, high = 4 + words[1].offset / 8;
  Value placed =
      b.mask(backend->permuteBytes(words[0].container, words[1].container,
                                   {low, low, high, high}),
             mask);
  placed = isSigned ? b.binary<LLVM::XOrOp>(placed, b.i32(large))
                    : b.binary<LLVM::OrOp>(placed, b.i32(large));
  Type type = VectorType::get(2, b.getF16Type());
  // That lets a zero point join the subtraction, which stays exact.
  return b.pure<LLVM::FAddOp>(type, b.bitcast(placed, type), b.join(excess),
                              LLVM::FastmathFlags::reassoc |
                                  LLVM::FastmathFlags::nsz);
}

/// Packed f32 waits until the matrix unit is idle, whichever wave uses that.
bool Expansion::packsF32() const {
  return workgroup.target->family.hasPackedF32 && !isBesideMatrixUnit;
}

Value Expansion::combine(rock::Combiner combiner, Value x, Value y) {
  using rock::Combiner;
  bool isFloat = isa<FloatType>(getElementTypeOrSelf(x));
  if (combiner == Combiner::Sum)
    return isFloat ? b.binary<LLVM::FAddOp>(x, y) : b.add(x, y);
  StringRef name =
      isFloat ? (combiner == Combiner::MaxNumber ? "maxnum" : "maximum")
              : (combiner == Combiner::UnsignedMax ? "umax" : "smax");
  return b.intrinsic(name, x.getType(), {x, y});
}

namespace pumice::thread {
class Elementwise {
public:
  Elementwise(Expansion &expansion, Operation *op)
      : expansion(expansion), b(expansion.b), backend(*expansion.backend),
        op(op), resultType(getScalarType(op->getResult(0))) {}

  LogicalResult run();

private:
  Value apply(ArrayRef<Value> x);
  Value applyToFloats(ArrayRef<Value> x);
  Value applyToIntegers(ArrayRef<Value> x);
  Value divideByReciprocal(Value x, Value y);
  Value erf(Value x);
  Value callLibrary(StringRef name, ArrayRef<Value> x);
  bool takesPairs() const;

  /// Applies a scalar function to a scalar, or to both halves of a pair.
  Value each(Value x, function_ref<Value(Value)> function) {
    if (!isa<VectorType>(x.getType()))
      return function(x);
    return b.join({function(b.extract(x, 0)), function(b.extract(x, 1))});
  }
  Value like(Value x, double number) {
    Value scalar = b.constant(b.getFloatAttr(getElementTypeOrSelf(x), number));
    return isa<VectorType>(x.getType()) ? b.join({scalar, scalar}) : scalar;
  }
  bool allows(arith::FastMathFlags flag) const {
    auto fast = dyn_cast<arith::ArithFastMathInterface>(op);
    return fast && fast.getFastMathFlagsAttr() &&
           bitEnumContainsAll(fast.getFastMathFlagsAttr().getValue(), flag);
  }
  template <typename Op>
  Value fusable(Value x, Value y) {
    using enum LLVM::FastmathFlags;
    return b.pure<Op>(
        x.getType(), x, y,
        allows(arith::FastMathFlags::contract) ? contract
        : allows(arith::FastMathFlags::reassoc | arith::FastMathFlags::nsz)
            ? reassoc | nsz
            : none);
  }

  Expansion &expansion;
  ThreadBuilder &b;
  Backend &backend;
  Operation *op;
  Type resultType;
};
} // namespace pumice::thread

/// The reciprocal of a divisor beyond 2^126 is a denormal, which the
/// instruction flushes. So both operands are scaled down first, unless `afn`
/// says that such a quotient does not matter.
Value Elementwise::divideByReciprocal(Value x, Value y) {
  if (x == like(x, 1))
    return backend.reciprocal(y);
  if (!allows(arith::FastMathFlags::afn)) {
    Value isHuge = b.pure<LLVM::FCmpOp>(b.getI1Type(), LLVM::FCmpPredicate::ogt,
                                        b.intrinsic("fabs", y.getType(), y),
                                        like(y, 0x1p126));
    Value scale = b.select(isHuge, like(y, 0.25), like(y, 1));
    x = b.binary<LLVM::FMulOp>(x, scale);
    y = b.binary<LLVM::FMulOp>(y, scale);
  }
  return b.binary<LLVM::FMulOp>(x, backend.reciprocal(y));
}

/// erf(x) = 1 - 2^(-x P(x)) for x >= 0, with P a minimax fit. It has no branch
/// and is within 2e-7 absolute. Near 0 only a 16-bit result can hide that.
Value Elementwise::erf(Value x) {
  Type type = x.getType();
  Value size = b.intrinsic("fabs", type, x),
        polynomial = like(x, -4.53608376e-05);
  for (double coefficient :
       {0.000445523505, -0.0014894856, -0.000774568744, 0.0282536365,
        -0.148481598, -0.918416396, -1.62790859})
    polynomial =
        b.intrinsic("fma", type, {polynomial, size, like(x, coefficient)});
  Value complement =
      each(b.binary<LLVM::FMulOp>(polynomial, size),
           [&](Value exponent) { return backend.exp2(exponent); });
  return b.intrinsic("copysign", type,
                     {b.binary<LLVM::FSubOp>(like(x, 1), complement), x});
}

Value Elementwise::callLibrary(StringRef name, ArrayRef<Value> x) {
  std::string symbol = backend.getLibraryName(name);
  LLVM::LLVMFuncOp kernel = expansion.function;
  auto callee = SymbolTable::lookupNearestSymbolFrom<LLVM::LLVMFuncOp>(
      kernel->getParentOp(), b.getStringAttr(symbol));
  if (!callee) {
    OpBuilder outside(kernel);
    callee = LLVM::LLVMFuncOp::create(
        outside, b.loc, symbol,
        LLVM::LLVMFunctionType::get(resultType,
                                    SmallVector<Type>(x.size(), resultType)));
  }
  return LLVM::CallOp::create(b, b.loc, callee, x).getResult();
}

Value Elementwise::applyToFloats(ArrayRef<Value> x) {
  Type type = x[0].getType();
  auto intrinsic = [&](StringRef name) { return b.intrinsic(name, type, x); };
  Value result =
      TypeSwitch<Operation *, Value>(op)
          .Case(
              [&](arith::AddFOp) { return fusable<LLVM::FAddOp>(x[0], x[1]); })
          .Case(
              [&](arith::SubFOp) { return fusable<LLVM::FSubOp>(x[0], x[1]); })
          .Case(
              [&](arith::MulFOp) { return fusable<LLVM::FMulOp>(x[0], x[1]); })
          .Case([&](arith::NegFOp) { return b.pure<LLVM::FNegOp>(type, x[0]); })
          .Case([&](arith::MaximumFOp) { return intrinsic("maximum"); })
          .Case([&](arith::MinimumFOp) { return intrinsic("minimum"); })
          .Case([&](arith::MaxNumFOp) { return intrinsic("maxnum"); })
          .Case([&](arith::MinNumFOp) { return intrinsic("minnum"); })
          .Case([&](math::FmaOp) { return intrinsic("fma"); })
          .Case([&](math::AbsFOp) { return intrinsic("fabs"); })
          .Case<math::CopySignOp, math::FloorOp, math::CeilOp,
                math::RoundEvenOp, math::LogOp, math::Log2Op>(
              [&](auto) { return intrinsic(op->getName().stripDialect()); })
          .Case([&](arith::CmpFOp compare) {
            // The two dialects list their predicates in the same order.
            return b.pure<LLVM::FCmpOp>(
                b.getI1Type(),
                static_cast<LLVM::FCmpPredicate>(compare.getPredicate()), x[0],
                x[1]);
          })
          .Case([&](arith::FPToSIOp) {
            return b.intrinsic("fptosi.sat", resultType, x);
          })
          .Case([&](arith::FPToUIOp) {
            return b.intrinsic("fptoui.sat", resultType, x);
          })
          .Default([](Operation *) { return Value(); });
  if (result || !getElementTypeOrSelf(type).isF32())
    return result;

  return TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::DivFOp) {
        if (!allows(arith::FastMathFlags::arcp))
          return b.binary<LLVM::FDivOp>(x[0], x[1]);
        return divideByReciprocal(x[0], x[1]);
      })
      .Case([&](math::ExpOp) {
        return backend.exp2(
            b.binary<LLVM::FMulOp>(x[0], like(x[0], llvm::numbers::log2e)));
      })
      .Case([&](math::Exp2Op) { return backend.exp2(x[0]); })
      .Case([&](math::SqrtOp) { return backend.sqrt(x[0]); })
      .Case([&](math::RsqrtOp) { return backend.rsqrt(x[0]); })
      .Case([&](math::ClampFOp) { return backend.clamp(x[0], x[1], x[2]); })
      .Case([&](math::ErfOp) {
        return allows(arith::FastMathFlags::afn) ? erf(x[0])
                                                 : callLibrary("erf", x);
      })
      .Case([&](math::PowFOp) { return callLibrary("pow", x); })
      .Case([&](arith::RemFOp) { return callLibrary("fmod", x); })
      .Case<math::ExpM1Op, math::SinOp, math::CosOp, math::TanOp, math::AsinOp,
            math::AcosOp, math::AtanOp, math::SinhOp, math::CoshOp,
            math::TanhOp, math::AsinhOp, math::AcoshOp, math::AtanhOp>(
          [&](auto) { return callLibrary(op->getName().stripDialect(), x); })
      .Default([](Operation *) { return Value(); });
}

Value Elementwise::applyToIntegers(ArrayRef<Value> x) {
  auto intrinsic = [&](StringRef name) {
    return b.intrinsic(name, resultType, x);
  };
#define PUMICE_BINARY(From, To)                                                \
  Case([&](arith::From) { return b.binary<LLVM::To>(x[0], x[1]); })
#define PUMICE_CAST(From, To)                                                  \
  Case([&](arith::From) { return b.pure<LLVM::To>(resultType, x[0]); })
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::AddIOp) { return b.add(x[0], x[1]); })
      .PUMICE_BINARY(SubIOp, SubOp)
      .PUMICE_BINARY(MulIOp, MulOp)
      .PUMICE_BINARY(DivSIOp, SDivOp)
      .PUMICE_BINARY(DivUIOp, UDivOp)
      .PUMICE_BINARY(RemSIOp, SRemOp)
      .PUMICE_BINARY(RemUIOp, URemOp)
      .PUMICE_BINARY(AndIOp, AndOp)
      .PUMICE_BINARY(OrIOp, OrOp)
      .PUMICE_BINARY(XOrIOp, XOrOp)
      .PUMICE_BINARY(ShLIOp, ShlOp)
      .PUMICE_BINARY(ShRUIOp, LShrOp)
      .PUMICE_BINARY(ShRSIOp, AShrOp)
      .PUMICE_CAST(ExtSIOp, SExtOp)
      .PUMICE_CAST(SIToFPOp, SIToFPOp)
      .PUMICE_CAST(UIToFPOp, UIToFPOp)
      .Case<arith::ExtUIOp, arith::TruncIOp>(
          [&](auto) { return b.resize(x[0], getBitWidth(resultType)); })
      .Case([&](arith::MaxSIOp) { return intrinsic("smax"); })
      .Case([&](arith::MaxUIOp) { return intrinsic("umax"); })
      .Case([&](arith::MinSIOp) { return intrinsic("smin"); })
      .Case([&](arith::MinUIOp) { return intrinsic("umin"); })
      .Case([&](math::AbsIOp) {
        return b.intrinsic("abs", resultType, {x[0], b.zero(b.getI1Type())});
      })
      .Case([&](arith::CmpIOp compare) {
        return b.pure<LLVM::ICmpOp>(
            b.getI1Type(),
            static_cast<LLVM::ICmpPredicate>(compare.getPredicate()), x[0],
            x[1]);
      })
      .Default([](Operation *) { return Value(); });
#undef PUMICE_BINARY
#undef PUMICE_CAST
}

Value Elementwise::apply(ArrayRef<Value> x) {
  Type from = getElementTypeOrSelf(op->getOperand(0));
  Type to = getElementTypeOrSelf(op->getResult(0));
  if (isa<arith::SelectOp>(op))
    return b.select(x[0], x[1], x[2]);
  if (isa<arith::TruncFOp>(op) && from.isF32()) {
    if (isa<Float8E4M3FNType, Float8E5M2Type, Float8E4M3FNUZType,
            Float8E5M2FNUZType>(to))
      return narrowToFloat8(b, x[0], cast<FloatType>(to));
    // A power has no sign to lose.
    if (isa<VectorType>(x[0].getType()) && to.isF16() &&
        op->getOperand(0).getDefiningOp<math::Exp2Op>())
      if (Value pair = backend.narrowToHalves(x[0]))
        return pair;
    if (auto pair = dyn_cast<VectorType>(x[0].getType()))
      return b.pure<LLVM::FPTruncOp>(Type(pair.clone(to)), x[0]);
    return isSmallFloat(to) ? nullptr : b.pure<LLVM::FPTruncOp>(to, x[0]);
  }
  if (isSmallFloat(from) || isSmallFloat(to))
    return {};
  return isa<FloatType>(from) ? applyToFloats(x) : applyToIntegers(x);
}

/// Whether two registers at a time can take fewer instructions.
bool Elementwise::takesPairs() const {
  if (isa<arith::TruncFOp>(op))
    return getBitWidth(resultType) == 16;
  if (resultType.isF16())
    return isa<arith::AddFOp, arith::NegFOp, arith::MulFOp>(op) ||
           (isa<arith::SIToFPOp, arith::UIToFPOp>(op) &&
            is_contained({4U, 8U}, getElementBits(op->getOperand(0))));
  return expansion.packsF32() && resultType.isF32() &&
         (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, math::FmaOp>(op) ||
          (isa<math::ErfOp>(op) && allows(arith::FastMathFlags::afn)));
}

LogicalResult Elementwise::run() {
  Value output = op->getResult(0);
  Packer &packer = expansion.packer;
  unsigned count = expansion.getLayoutOf(output).getNumRegisters();
  SmallVector<ArrayRef<Slot>, 3> operands;
  for (Value operand : op->getOperands())
    operands.push_back(expansion.registers.at(operand));
  auto getSlots = [&](unsigned index, unsigned reg, unsigned size) {
    // The condition of a select may be a scalar.
    return operands[index].slice(operands[index].size() == count ? reg : 0,
                                 size);
  };

  Registers result;
  bool inPairs = takesPairs();
  for (unsigned reg = 0; reg < count; reg = result.size()) {
    // What only renames bits leaves them packed.
    if (isa<arith::BitcastOp>(op)) {
      result.push_back(operands[0][reg]);
      continue;
    }
    if (isa<arith::SelectOp>(op)) {
      if (std::optional<int64_t> known =
              getConstant(getSlots(0, reg, 1)[0].container)) {
        result.push_back(operands[*known ? 1 : 2][reg]);
        continue;
      }
    }
    if (isa<arith::ExtFOp>(op) && resultType.isF32()) {
      result.push_back({expansion.toF32(
          operands[0][reg], getElementTypeOrSelf(op->getOperand(0)))});
      continue;
    }

    unsigned size = inPairs && count - reg > 1 ? 2 : 1;
    if (size == 2 && isa<arith::SIToFPOp, arith::UIToFPOp>(op)) {
      result.append(
          Packer::unpack(expansion.toHalves(getSlots(0, reg, size),
                                            getElementBits(op->getOperand(0)),
                                            isa<arith::SIToFPOp>(op)),
                         size, 16));
      continue;
    }
    SmallVector<Value, 3> x;
    for (auto [index, operand] : enumerate(op->getOperands())) {
      Type type = getScalarType(operand);
      ArrayRef<Slot> slots = getSlots(index, reg, size);
      x.push_back(size == 1 ? packer.get(slots[0], type)
                            : packer.pack(slots, getBitWidth(type),
                                          VectorType::get(2, type)));
    }
    Value value = apply(x);
    if (!value)
      return emitUnsupported(op->getLoc())
             << op->getName() << " on "
             << getElementTypeOrSelf(op->getOperand(0))
             << " has no code in a kernel";
    result.append(Packer::unpack(value, size, getBitWidth(resultType)));
  }
  expansion.registers[output] = std::move(result);
  return success();
}

LogicalResult Expansion::expandElementwise(Operation *op) {
  return Elementwise(*this, op).run();
}
