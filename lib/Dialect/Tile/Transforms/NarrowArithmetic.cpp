// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/Tile/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

namespace pumice::tile {
#define GEN_PASS_DEF_NARROWARITHMETIC
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

using namespace pumice;
using namespace pumice::tile;

/// f16 holds every integer up to 2048, and expansion adds 1024 on the way.
static constexpr double kMostInteger = 768;

/// The narrowest integers that `conversion` takes its own from, and whether
/// they have a sign.
static std::pair<Value, bool> getIntegers(Operation *conversion) {
  Value source = conversion->getOperand(0);
  bool isSigned = isa<arith::SIToFPOp>(conversion);
  while (Operation *op = source.getDefiningOp()) {
    if (!isa<arith::ExtUIOp>(op) && !(isSigned && isa<arith::ExtSIOp>(op)))
      break;
    isSigned = isa<arith::ExtSIOp>(op);
    source = op->getOperand(0);
  }
  return {source, isSigned};
}

/// The greatest magnitude of `value`, if it holds only integers; else infinity.
static double getIntegerBound(Value value, unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  if (std::optional<double> number = rock::getConstantFloat(value))
    return *number == std::trunc(*number) ? std::abs(*number) : INFINITY;
  if (isa_and_nonnull<arith::SIToFPOp, arith::UIToFPOp>(op))
    return std::exp2(getElementBits(getIntegers(op).first));
  if (isa_and_nonnull<BroadcastOp>(op) && isTile(op->getOperand(0)))
    return getIntegerBound(op->getOperand(0), depth);
  if (isa_and_nonnull<arith::AddFOp, arith::SubFOp>(op) && depth < 2)
    return getIntegerBound(op->getOperand(0), depth + 1) +
           getIntegerBound(op->getOperand(1), depth + 1);
  return INFINITY;
}

static bool isWidenedHalf(Value value) {
  if (auto broadcast = value.getDefiningOp<BroadcastOp>())
    return isTile(broadcast.getSource()) &&
           isWidenedHalf(broadcast.getSource());
  if (std::optional<double> number = rock::getConstantFloat(value)) {
    bool losesInfo = false;
    APFloat(*number).convert(APFloat::IEEEhalf(), APFloat::rmTowardZero,
                             &losesInfo);
    return !losesInfo;
  }
  auto widening = value.getDefiningOp<arith::ExtFOp>();
  return widening && getElementTypeOrSelf(widening.getIn()).isF16();
}

/// `value` in f16, which holds it exactly.
static Value narrow(OpBuilder &builder, Value value) {
  Operation *op = value.getDefiningOp();
  Location loc = op->getLoc();
  Type type =
      cast<RankedTensorType>(value.getType()).clone(builder.getF16Type());
  if (std::optional<double> number = rock::getConstantFloat(value))
    return rock::createConstant(builder, loc, type, *number);
  if (isa<arith::ExtFOp>(op))
    return op->getOperand(0);
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op)) {
    auto [integers, isSigned] = getIntegers(op);
    if (isSigned)
      return arith::SIToFPOp::create(builder, loc, type, integers);
    return arith::UIToFPOp::create(builder, loc, type, integers);
  }
  Value first = narrow(builder, op->getOperand(0));
  if (isa<BroadcastOp>(op))
    return BroadcastOp::create(builder, loc, type, first);

  // Sums of small integers are exact in any order, and LLVM joins the constants
  // of additions.
  constexpr auto kExact =
      arith::FastMathFlags::reassoc | arith::FastMathFlags::nsz;
  Value second = narrow(builder, op->getOperand(1));
  if (isa<arith::SubFOp>(op))
    second = builder.createOrFold<arith::NegFOp>(loc, second);
  return arith::AddFOp::create(builder, loc, first, second, kExact);
}

static void narrowProduct(arith::TruncFOp rounding) {
  auto product = rounding.getIn().getDefiningOp<arith::MulFOp>();
  if (!product || !product->hasOneUse() || !isTile(product) ||
      getLayout(product) || rounding.getRoundingmode() ||
      !getElementTypeOrSelf(product.getType()).isF32() ||
      !getElementTypeOrSelf(rounding.getType()).isF16() ||
      !all_of(product.getOperands(), [](Value factor) {
        return isWidenedHalf(factor) || getIntegerBound(factor) <= kMostInteger;
      }))
    return;
  OpBuilder builder(rounding);
  Value lhs = narrow(builder, product.getLhs());
  Value rhs = narrow(builder, product.getRhs());
  rounding.replaceAllUsesWith(
      arith::MulFOp::create(builder, product.getLoc(), lhs, rhs).getResult());
}

namespace {
struct NarrowArithmeticPass
    : tile::impl::NarrowArithmeticBase<NarrowArithmeticPass> {
  void runOnOperation() override {
    getOperation().walk(narrowProduct);
    rock::eraseDeadOps(getOperation());
  }
};
} // namespace
