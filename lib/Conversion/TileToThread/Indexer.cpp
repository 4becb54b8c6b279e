// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Expansion.h"

using namespace pumice;
using namespace pumice::thread;
using LLVM::ICmpPredicate;

Indexer::Indexer(Expansion &expansion, ThreadMap threadMap, ValueRange symbols)
    : map(std::move(threadMap)), b(expansion.b),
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

Value Indexer::emitAtom(const IndexExpr::Atom &atom) {
  if (atom.isVariable())
    return variables[atom.parameter];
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

Value Indexer::emit(const IndexExpr &expr, unsigned bits) {
  // Adding what changes least often first lets the partial sums be hoisted, and
  // the uniform ones stay in scalar registers.
  SmallVector<std::pair<std::pair<unsigned, bool>, Value>> terms;
  for (const IndexExpr::Term &term : expr.getTerms()) {
    Value value =
        b.multiply(b.resize(emitAtom(*term.atom), bits), term.coefficient);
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
