// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AttentionMasks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace pumice;
using namespace pumice::tile;
using arith::CmpIPredicate;

/// Inequalities are worked out in i32, on terms of at most this size.
static constexpr int64_t kMaxTerm = 1 << 26;
/// A run-time scalar this large outweighs all terms, and may be clamped to it.
static constexpr int64_t kMaxScalar = 4 * kMaxTerm;

/// A dynamic length may be longer, if no run-time scalar is added to it.
static bool isSmall(const IndexExpr &expr, bool hasScalar) {
  int64_t most = kMaxTerm + (expr.isDynamic() && !hasScalar) * Size::kMaxLength;
  return expr.getRange().lo >= -most && expr.getRange().hi <= most;
}

AttentionMasks::AttentionMasks(Tiler &tiler, rock::AttentionOp op)
    : tiler(tiler), builder(tiler.builder), loc(op.getLoc()), op(op),
      keys(rock::getReducedDims(op)) {}

std::pair<Value, Value> AttentionMasks::prepare(const Length &trips) {
  findMasks(op.getScores());
  findScale();
  emitLiveKeyLimits();
  return emitKeyRange(trips);
}

/// The least or greatest value of `expr` as the variables in `free` vary.
static IndexExpr getExtreme(const IndexExpr &expr, VariableSet free,
                            bool greatest) {
  IndexExpr moving = expr.filter(
      [&](const IndexExpr::Term &term) { return term.atom->variables & free; });
  return expr - moving +
         (greatest ? moving.getRange().hi : moving.getRange().lo);
}

/// `value` as coordinates plus a scalar that is loaded at run time. If `value`
/// has 32 bits, the two are equal only modulo 2^32.
std::optional<AttentionMasks::Mask::Limit>
AttentionMasks::getLinearForm(Value value, unsigned depth) {
  Operation *source = value.getDefiningOp();
  auto ifSmall = [](const IndexExpr &expr) -> std::optional<Mask::Limit> {
    if (!isSmall(expr, /*hasScalar=*/false))
      return std::nullopt;
    return Mask::Limit{expr, {}, {}};
  };
  if (APInt number; matchPattern(value, m_ConstantInt(&number)))
    return ifSmall(number.getSExtValue());
  if (auto index = dyn_cast<rock::IndexOp>(source))
    return ifSmall(index.getMap().getValue().index);
  if (isa<arith::ExtSIOp>(source) &&
      getElementBits(source->getOperand(0)) == 32)
    return getSignedForm(source->getOperand(0), depth);

  if (auto load = dyn_cast<rock::LoadOp>(source)) {
    IndexMap map = load.getMap().getValue();
    if (getElementBits(value) != 32 || (map.getUsedVariables() & keys))
      return std::nullopt;
    SmallVector<IndexExpr> coordinates = tiler.getCoordinates();
    IndexExpr index = map.index.substitute(coordinates);
    Validity validity = map.validity.substitute(coordinates) &
                        tiler.getEdges(map.getUsedVariables());
    if ((index.getVariables() | validity.getVariables()) & tiler.getTileDims())
      return std::nullopt;
    IndexValueMap bound = tiler.bind({}, index, validity);
    Value scalar =
        LoadOp::create(builder, loc, builder.getI32Type(), load.getBuffer(),
                       bound.getAttr(builder.getContext()), bound.symbols);
    return Mask::Limit{0, scalar, {}};
  }

  if (!isa<arith::AddIOp, arith::SubIOp>(source) || depth == 2 ||
      getElementBits(value) < 32)
    return std::nullopt;
  auto a = getLinearForm(source->getOperand(0), depth + 1);
  auto b = getLinearForm(source->getOperand(1), depth + 1);
  bool subtracts = isa<arith::SubIOp>(source);
  if (!a || !b || (b->runtime && (a->runtime || subtracts)))
    return std::nullopt;
  auto sum = ifSmall(a->expr + b->expr * (subtracts ? -1 : 1));
  const Mask::Limit &loaded = a->runtime ? *a : *b;
  if (!sum || !isSmall(sum->expr, loaded.runtime != nullptr))
    return std::nullopt;
  return Mask::Limit{sum->expr, loaded.runtime, loaded.wraps};
}

/// Likewise, but equal to `value` as a signed number, except that the scalar is
/// clamped.
std::optional<AttentionMasks::Mask::Limit>
AttentionMasks::getSignedForm(Value value, unsigned depth) {
  std::optional<Mask::Limit> form = getLinearForm(value, depth);
  if (!form || !form->runtime || getElementBits(value) != 32)
    return form;
  // Whether the sum wraps is decided once, for all key tiles.
  if (form->expr.getVariables() & keys)
    return std::nullopt;
  IndexExpr expr = form->expr.substitute(tiler.getCoordinates());
  VariableSet free = tiler.getTileDims();
  IndexExpr least = getExtreme(expr, free, /*greatest=*/false);
  // This addition wraps as the module's does in the tile's lowest row.
  Value start = least == 0 ? form->runtime : emitLimit(least, form->runtime);
  if (int64_t width = (expr - least).getRange().hi)
    form->wraps = arith::CmpIOp::create(builder, loc, CmpIPredicate::sgt, start,
                                        tiler.constant(INT32_MAX - width));
  start =
      arith::MinSIOp::create(builder, loc, start, tiler.constant(kMaxScalar));
  start =
      arith::MaxSIOp::create(builder, loc, start, tiler.constant(-kMaxScalar));
  form->runtime = least == 0 ? start : emitLimit(least * -1, start);
  return form;
}

/// Adds the limits that hold where `condition` equals `keptIf`, and returns
/// whether they are equivalent to that.
bool AttentionMasks::findLimits(Mask &mask, Value condition, bool keptIf) {
  Operation *source = condition.getDefiningOp();
  if (auto valid = dyn_cast<rock::ValidOp>(source)) {
    SmallVector<IndexExpr> sides;
    for (const Bound &bound : valid.getMap().getValue().validity) {
      if (bound.isNever() || !isSmall(bound.getExpr(), /*hasScalar=*/false))
        return false;
      if (bound.limitsBelow())
        sides.push_back(bound.getExpr() - bound.getLo());
      if (bound.limitsAbove())
        sides.push_back(IndexExpr(bound.getHi()) - bound.getExpr());
    }
    if (!keptIf && sides.size() != 1)
      return false;
    for (const IndexExpr &side : sides)
      mask.limits.push_back({keptIf ? side : side * -1 - 1, {}, {}});
    return true;
  }
  if (mask.limits.size() > 4)
    return false;
  if (isa<arith::XOrIOp>(source) &&
      matchPattern(source->getOperand(1), m_One()))
    return findLimits(mask, source->getOperand(0), !keptIf);
  if (keptIf ? isa<arith::AndIOp>(source) : isa<arith::OrIOp>(source)) {
    bool first = findLimits(mask, source->getOperand(0), keptIf);
    return findLimits(mask, source->getOperand(1), keptIf) && first;
  }

  auto compare = dyn_cast<arith::CmpIOp>(source);
  if (!compare || getElementBits(compare.getLhs()) < 32)
    return false;
  CmpIPredicate predicate =
      keptIf ? compare.getPredicate()
             : arith::invertPredicate(compare.getPredicate());
  bool isLess =
      predicate == CmpIPredicate::slt || predicate == CmpIPredicate::sle;
  bool isStrict =
      predicate == CmpIPredicate::slt || predicate == CmpIPredicate::sgt;
  if (!isLess && !isStrict && predicate != CmpIPredicate::sge)
    return false;
  auto high = getSignedForm(compare.getOperand(isLess));
  auto low = getSignedForm(compare.getOperand(!isLess));
  if (!high || !low || (high->runtime && low->runtime))
    return false;
  if (IndexExpr gap = high->expr - low->expr;
      gap.isDynamic() && !isSmall(gap, high->runtime || low->runtime))
    return false;
  Value runtime = high->runtime;
  if (low->runtime)
    runtime =
        arith::SubIOp::create(builder, loc, tiler.constant(0), low->runtime);
  Value wraps = high->wraps ? high->wraps : low->wraps;
  if (wraps)
    runtime = arith::SelectOp::create(builder, loc, wraps,
                                      tiler.constant(kMaxScalar), runtime);
  mask.limits.push_back({high->expr - low->expr - isStrict, runtime, wraps});
  return true;
}

static Value getScaled(Value value, double &scale) {
  auto product = value.getDefiningOp<arith::MulFOp>();
  for (unsigned side = 0; product && side < 2; ++side) {
    std::optional<double> factor =
        rock::getConstantFloat(product.getOperand(side));
    if (factor && *factor > 0x1p-30 && *factor < 0x1p30) {
      scale *= *factor;
      return product.getOperand(1 - side);
    }
  }
  return {};
}

/// Finds the masks whose -inf reaches the softmax unchanged. They can all be
/// applied last.
void AttentionMasks::findMasks(Value scores) {
  DenseSet<Value> seen;
  SmallVector<std::pair<Value, bool>> worklist = {{scores, false}};
  while (!worklist.empty()) {
    auto [value, isShared] = worklist.pop_back_val();
    if (!seen.insert(value).second)
      continue;
    isShared |= !value.hasOneUse() || tiler.isKept(value);
    double ignored = 1;
    if (Value scaled = getScaled(value, ignored)) {
      worklist.emplace_back(scaled, isShared);
    } else if (auto sum = value.getDefiningOp<arith::AddFOp>()) {
      worklist.append({{sum.getLhs(), isShared}, {sum.getRhs(), isShared}});
    } else if (auto select = value.getDefiningOp<arith::SelectOp>()) {
      bool ifTrue = rock::getConstantFloat(select.getTrueValue()) == -INFINITY;
      if (!ifTrue &&
          rock::getConstantFloat(select.getFalseValue()) != -INFINITY)
        continue;
      Mask mask{value,
                select.getCondition(),
                ifTrue ? select.getFalseValue() : select.getTrueValue(),
                ifTrue,
                {}};
      mask.isExact = findLimits(mask, mask.condition, !ifTrue);
      mask.isShared = isShared;
      worklist.emplace_back(mask.unmasked, isShared);
      masks.push_back(std::move(mask));
    }
  }
}

/// A constant scale can wait for the exponential's own multiplication. That
/// rounds at the size of the scores and not of their differences, so it is done
/// only to plain products: a mask of -1e9 would be left with no digits.
void AttentionMasks::findScale() {
  Value value = op.getScores();
  double product = 1;
  while (!value.getDefiningOp<rock::ContractOp>()) {
    if (tiler.isKept(value))
      return;
    const Mask *mask =
        find_if(masks, [&](const Mask &mask) { return mask.result == value; });
    value = mask != masks.end() ? mask->unmasked : getScaled(value, product);
    if (!value)
      return;
  }
  unscaled = value;
  scale = product;
}

Value AttentionMasks::emitLimit(const IndexExpr &expr, Value runtime) {
  Value value = tiler.emitScalar(expr);
  return runtime ? arith::AddIOp::create(builder, loc, value, runtime) : value;
}

std::pair<Value, Value> AttentionMasks::emitKeyRange(const Length &trips) {
  if (trips == 1)
    return {};
  unsigned trip = tiler.getNumVariables();
  IndexExpr number =
      IndexExpr::variable(trip, std::max<int64_t>(trips.getMax(), 1));
  tiler.setTileNumbers(keys, number);
  SmallVector<IndexExpr> coordinates = tiler.getCoordinates();
  VariableSet free = tiler.getTileDims();

  Value lower = tiler.constant(0), all = tiler.emitScalar(trips), upper = all;
  for (const Mask &mask : masks) {
    for (const Mask::Limit &limit : mask.limits) {
      // step * trip + rest >= 0
      IndexExpr expr = limit.expr.substitute(coordinates);
      int64_t step = expr.getCoefficient(trip);
      if (step == 0)
        continue;
      IndexExpr rest = getExtreme(expr - number * step,
                                  free | variableBit(trip), /*greatest=*/true);
      Value room =
          step < 0
              ? emitLimit(rest - step, limit.runtime)
              : arith::SubIOp::create(builder, loc, tiler.constant(step - 1),
                                      emitLimit(rest, limit.runtime));
      Value count = arith::DivUIOp::create(
          builder, loc,
          arith::MaxSIOp::create(builder, loc, room, tiler.constant(0)),
          tiler.constant(std::abs(step)));
      if (step < 0)
        upper = arith::MinSIOp::create(builder, loc, upper, count);
      else
        lower = arith::MaxSIOp::create(builder, loc, lower, count);
    }
  }
  if (matchPattern(lower, m_Zero()) && upper == all)
    return {};
  if (!matchPattern(lower, m_Zero()))
    lower = arith::MinSIOp::create(builder, loc, lower, upper);
  return {lower, upper};
}

Validity AttentionMasks::getLiveKeys() {
  Validity validity;
  SmallVector<IndexExpr> coordinates = tiler.getCoordinates();
  for (const auto &[expr, symbol] : liveKeyLimits)
    validity.add(Bound::notNegative(expr.substitute(coordinates) + symbol));
  return validity;
}

void AttentionMasks::emitLiveKeyLimits() {
  SmallVector<IndexExpr> coordinates = tiler.getCoordinates();
  for (const Mask &mask : masks) {
    for (const Mask::Limit &limit : mask.limits) {
      IndexExpr ofKeys = limit.expr.filter([&](const IndexExpr::Term &term) {
        return term.atom->variables & keys;
      });
      // A lone key has no dimension, but a length can still hide it.
      if (!limit.runtime || (keys && ofKeys.isConstant()) ||
          (ofKeys.getVariables() & ~keys) || liveKeyLimits.size() == 2)
        continue;
      IndexExpr rest = getExtreme((limit.expr - ofKeys).substitute(coordinates),
                                  tiler.getTileDims(), true);
      // Clamped to where it makes a difference, and shifted to start at 0.
      IndexRange range = ofKeys.getRange();
      int64_t least = -range.hi - 1, extent = range.hi - range.lo + 2;
      Value value = emitLimit(rest - least, limit.runtime);
      value = arith::MaxSIOp::create(builder, loc, value, tiler.constant(0));
      value = arith::MinSIOp::create(builder, loc, value,
                                     tiler.constant(extent - 1));
      liveKeyLimits.emplace_back(ofKeys,
                                 tiler.addSymbol(value, extent) + least);
    }
  }
}

/// A length that is no scalar, as when the heads of a tile each have their own,
/// gives no limit. Then the mask itself must tell which keys no row keeps.
Value AttentionMasks::hideDeadKeys(Value values, const Mask &mask) {
  if (mask.isExact ||
      none_of(rock::getSlice(mask.condition), [&](Operation *source) {
        auto load = dyn_cast<rock::LoadOp>(source);
        return load && load.getType().getElementType().isInteger() &&
               getElementBits(load) >= 32 &&
               !(load.getMap().getValue().getUsedVariables() & keys);
      }))
    return values;
  Value condition = tiler.emit(mask.condition);
  auto like = [&](ArrayRef<int64_t> shape, Type element, double number) {
    return rock::createConstant(builder, loc,
                                RankedTensorType::get(shape, element), number);
  };
  SmallVector<int64_t> shape(getShape(condition));
  Type i32 = builder.getI32Type();
  Value isKept =
      tiler.mask(arith::SelectOp::create(builder, loc, condition,
                                         like(shape, i32, !mask.masksIfTrue),
                                         like(shape, i32, mask.masksIfTrue)),
                 tiler.getEdges(getVaryingDims(mask.condition)), {});
  for (auto [extent, ofValues] : zip(shape, getShape(values)))
    extent = std::min(extent, ofValues);
  Value isLive = arith::CmpIOp::create(
      builder, loc, CmpIPredicate::ne,
      tiler.reduce(rock::Combiner::Max, isKept, shape), like(shape, i32, 0));
  return arith::SelectOp::create(
      builder, loc, tiler.broadcast(isLive, getShape(values)), values,
      rock::createConstant(builder, loc, values.getType(), 0));
}

Value AttentionMasks::hideDeadKeys(Value values) {
  for (const Mask &mask : masks)
    values = hideDeadKeys(values, mask);
  return values;
}

Value AttentionMasks::emitScores() {
  if (!unscaled)
    for (const Mask &mask : reverse(masks))
      if (!mask.isShared)
        tiler.remember(mask.result, tiler.emit(mask.unmasked));
  return tiler.emit(unscaled ? unscaled : op.getScores());
}

Value AttentionMasks::applyMasks(Value scores) {
  Value minusInfinity =
      rock::createConstant(builder, loc, scores.getType(), -INFINITY);
  auto apply = [&](Value tile, bool exact) {
    for (const Mask &mask : masks) {
      if (mask.isExact != exact)
        continue;
      Value condition = tiler.emit(mask.condition);
      tile = arith::SelectOp::create(builder, loc, condition,
                                     mask.masksIfTrue ? minusInfinity : tile,
                                     mask.masksIfTrue ? tile : minusInfinity);
    }
    return tile;
  };
  scores = apply(scores, /*exact=*/false);

  Value onEdge;
  auto addCase = [&](Value holds) {
    onEdge = onEdge ? arith::OrIOp::create(builder, loc, onEdge, holds) : holds;
  };
  auto addLimit = [&](const IndexExpr &expr, Value runtime) {
    IndexExpr least = getExtreme(expr, tiler.getTileDims(),
                                 /*greatest=*/false);
    addCase(arith::CmpIOp::create(builder, loc, CmpIPredicate::slt,
                                  emitLimit(least, runtime),
                                  tiler.constant(0)));
  };
  SmallVector<IndexExpr> coordinates = tiler.getCoordinates();
  for (const Mask &mask : masks) {
    if (!mask.isExact)
      continue;
    for (const Mask::Limit &limit : mask.limits) {
      addLimit(limit.expr.substitute(coordinates), limit.runtime);
      if (limit.wraps)
        addCase(limit.wraps);
    }
  }
  Validity edges = tiler.getEdges(keys);
  for (const Bound &edge : edges)
    addLimit(IndexExpr(edge.getHi()) - edge.getExpr(), {});
  if (!onEdge)
    return scores;

  Tiler::Scope scope(tiler);
  auto branch = scf::IfOp::create(
      builder, loc, onEdge,
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(
            builder, loc,
            tiler.mask(apply(scores, /*exact=*/true), edges, minusInfinity));
      },
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder, loc, scores);
      });
  return branch.getResult(0);
}
