// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Expansion.h"

using namespace pumice;
using namespace pumice::thread;
using LLVM::ICmpPredicate;

Indexer::Indexer(Expansion &expansion, ThreadMap threadMap, ValueRange symbols)
    : map(std::move(threadMap)), expansion(expansion), b(expansion.b),
      threadBits(expansion.workgroup.laneBits + expansion.workgroup.waveBits),
      variables(map.numVariables - map.fields.size() - symbols.size()) {
  for (Value symbol : symbols)
    variables.push_back(expansion.getScalar(symbol));
  variables.resize(map.numVariables);
  if (!map.fields.empty())
    setThread(expansion.backend->getThreadId());
}

Indexer Expansion::getUniformIndexer(tile::MappedOpInterface op) {
  const IndexMap &map = op.getMapAttr().getValue();
  IndexMap uniform{map.extents, map.numDims, 0, {}};
  std::fill_n(uniform.extents.begin(), map.numDims, 1);
  return {*this,
          ThreadMap(uniform,
                    LinearLayout::deal(TileShape(uniform.getShape()), {},
                                       workgroup.laneBits, workgroup.waveBits)),
          op.getSymbols()};
}

void Indexer::setThread(Value thread) {
  for (auto [variable, shift, width] : map.fields) {
    Value field = b.shift(thread, -static_cast<int>(shift));
    variables[variable] =
        shift + width == threadBits ? field : b.mask(field, (1U << width) - 1);
  }
}

static unsigned getWidth(const IndexExpr &expr) {
  IndexRange range = expr.getRange();
  return range.lo >= INT32_MIN && range.hi <= INT32_MAX ? 32 : 64;
}

Value Indexer::emitSize(const SizeRef &size) {
  if (auto known = knownSizes.find(size); known != knownSizes.end())
    return known->second;
  Value value = expansion.sizes.lookup(size->name);
  if (!size->isGiven()) {
    IndexRange range = size->definition.getRange();
    value = emit(size->definition, getWidth(size->definition));
    auto clamp = [&](StringRef how, int64_t limit) {
      value = b.intrinsic(how, value.getType(),
                          {value, b.integer(limit, value.getType())});
    };
    if (size->isClamped && range.lo < size->range.lo)
      clamp("smax", size->range.lo);
    if (size->isClamped && range.hi > size->range.hi)
      clamp("smin", size->range.hi);
  }
  return knownSizes[size] = b.resize(value, getWidth(Length(size)));
}

Value Indexer::emitLength(const Length &length, unsigned bits) {
  Value product;
  for (const SizeRef &size : length.getSizes()) {
    Value value = b.resize(emitSize(size), bits);
    product = product ? b.binary<LLVM::MulOp>(product, value) : value;
  }
  return b.multiply(product, length.getFactor());
}

/// The chip has no division. So the kernel takes one reciprocal for each
/// divisor, and a product with that falls short of the quotient by at most 1.
Value Indexer::divideBySizes(const IndexExpr::Atom &atom) {
  unsigned bits = getWidth(atom.dividend);
  Value dividend = emit(atom.dividend, bits);
  Value divisor =
      emitLength(atom.length, std::max(bits, getWidth(atom.length)));
  auto clamp = [&](StringRef how, int64_t limit) {
    divisor = b.intrinsic(how, divisor.getType(),
                          {divisor, b.integer(limit, divisor.getType())});
  };
  if (getBitWidth(divisor.getType()) > bits)
    clamp("umin", int64_t(1) << 31);
  divisor = b.resize(divisor, bits);
  if (atom.length.getMin() == 0)
    clamp("umax", 1);
  if (bits == 64)
    return b.binary<LLVM::UDivOp>(dividend, divisor);

  Value inverse = expansion.backend->makeUniform(
      b.binary<LLVM::UDivOp>(b.i32(-1), divisor));
  Value estimate =
      b.resize(b.shift(b.binary<LLVM::MulOp>(b.resize(dividend, 64),
                                             b.resize(inverse, 64)),
                       -32),
               32);
  Value rest =
      b.binary<LLVM::SubOp>(dividend, b.binary<LLVM::MulOp>(estimate, divisor));
  Value isShort =
      b.pure<LLVM::ICmpOp>(b.getI1Type(), ICmpPredicate::uge, rest, divisor);
  return b.add(estimate, b.resize(isShort, 32));
}

Value Indexer::emitAtom(const IndexExpr::Atom &atom) {
  if (atom.isVariable())
    return variables[atom.parameter];
  if (atom.kind == IndexExpr::Atom::Kind::SizeQuotient)
    return divideBySizes(atom);
  if (atom.kind == IndexExpr::Atom::Kind::SizeRemainder) {
    unsigned bits = getWidth(atom.dividend);
    Value dividend = emit(atom.dividend, bits);
    Value quotient = emit(atom.dividend.floorDiv(atom.length), bits);
    return b.binary<LLVM::SubOp>(
        dividend,
        b.binary<LLVM::MulOp>(quotient, emitLength(atom.length, bits)));
  }
  int64_t divisor = atom.parameter, most = atom.dividend.getRange().hi;
  Value dividend = emit(atom.dividend, getWidth(atom.dividend));
  bool isQuotient = atom.kind == IndexExpr::Atom::Kind::Quotient;
  if (llvm::isPowerOf2_64(divisor))
    return isQuotient
               ? b.shift(dividend, -static_cast<int>(llvm::Log2_64(divisor)))
               : b.mask(dividend, divisor - 1);

  // A small dividend needs only the low half of a product, which is several
  // times quicker than the high half that LLVM would use.
  Value quotient;
  for (int shift = 1; shift < 32 && most < (1 << 24) && !quotient; ++shift) {
    int64_t factor = llvm::divideCeilSigned(int64_t(1) << shift, divisor);
    if (most * (factor * divisor - (int64_t(1) << shift)) < int64_t(1)
                                                                << shift &&
        most * factor <= UINT32_MAX)
      quotient = b.shift(b.multiply(dividend, factor), -shift);
  }
  if (!quotient)
    quotient = b.binary<LLVM::UDivOp>(dividend,
                                      b.integer(divisor, dividend.getType()));
  return isQuotient ? quotient
                    : b.add(dividend, b.multiply(quotient, -divisor));
}

Value Indexer::emitTerm(const IndexExpr::Term &term, unsigned bits) {
  const IndexExpr::Atom &atom = *term.atom;
  if (atom.kind != IndexExpr::Atom::Kind::Product)
    return b.multiply(b.resize(emitAtom(atom), bits), term.coefficient);
  Value factor = emitLength(term.getFactor(), bits);
  return atom.dividend == 1
             ? factor
             : b.binary<LLVM::MulOp>(emit(atom.dividend, bits), factor);
}

Value Indexer::emit(const IndexExpr &expr, unsigned bits) {
  // Adding what changes least often first lets the partial sums be hoisted, and
  // the uniform ones stay in scalar registers.
  SmallVector<std::pair<std::pair<unsigned, bool>, Value>> terms;
  for (const IndexExpr::Term &term : expr.getTerms()) {
    Value value = emitTerm(term, bits);
    terms.push_back({{b.getDepth(value),
                      (term.atom->variables & map.getFieldVariables()) != 0},
                     value});
  }
  stable_sort(terms, llvm::less_first());
  Value zero = b.zero(b.getIntegerType(bits)), sum = zero, run = zero;
  for (auto [index, term] : enumerate(terms)) {
    run = b.add(run, term.second);
    if (index + 1 == terms.size() || terms[index + 1].first != term.first)
      sum = b.add(sum, std::exchange(run, zero));
  }
  return b.add(sum, expr.getConstant());
}

SmallVector<Value> Indexer::emitBounds(const Validity &validity) {
  SmallVector<Value> conditions;
  for (const Bound &bound : validity) {
    Value value = emit(bound.getExpr(), getWidth(bound.getExpr()));
    if (bound.isNever())
      conditions.push_back(b.zero(b.getI1Type()));
    else if (!bound.limitsBelow())
      conditions.push_back(b.compare(ICmpPredicate::sle, value, bound.getHi()));
    else if (!bound.limitsAbove())
      conditions.push_back(b.compare(ICmpPredicate::sge, value, bound.getLo()));
    else
      conditions.push_back(b.compare(ICmpPredicate::ule,
                                     b.add(value, -bound.getLo()),
                                     bound.getHi() - bound.getLo()));
  }
  stable_sort(conditions,
              [&](Value x, Value y) { return b.getDepth(x) < b.getDepth(y); });
  return conditions;
}

Value Indexer::emitCondition(const Validity &validity, Value also) {
  for (Value condition : emitBounds(validity))
    also = also ? b.binary<LLVM::AndOp>(also, condition) : condition;
  return also;
}
