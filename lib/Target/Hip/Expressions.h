// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C++ expression of each op without regions.

#ifndef PUMICE_LIB_TARGET_HIP_EXPRESSIONS_H
#define PUMICE_LIB_TARGET_HIP_EXPRESSIONS_H

#include "Declarations.h"

namespace pumice::hip {

struct Expression {
  std::string text;
  /// Whether it can be an operand without parentheses.
  bool isPrimary = true;

  std::string asOperand() const { return isPrimary ? text : "(" + text + ")"; }
};

class Expressions {
public:
  explicit Expressions(Declarations &declarations)
      : declarations(declarations) {}

  /// What `op` computes or does, from the spellings of its operands.
  Expression build(Operation *op);

  void bind(Value value, Expression spelling) {
    spellings[value] = std::move(spelling);
  }
  const Expression &get(Value value) const { return spellings.at(value); }
  /// `value` as an operand, in two's complement.
  std::string getSigned(Value value);

private:
  Expression buildConstant(Type type, Attribute value);
  Expression buildInteger(Operation *op, StringRef symbol, bool isSigned);
  Expression buildFloat(Operation *op, StringRef name, StringRef symbol);
  Expression buildComparison(LLVM::ICmpOp op);
  Expression buildComparison(LLVM::FCmpOp op);
  Expression buildConversion(Operation *op, bool fromSigned, bool toSigned);
  Expression buildBitcast(LLVM::BitcastOp op);
  Expression buildInsertion(LLVM::InsertElementOp op);
  Expression buildOffset(LLVM::GEPOp op);
  Expression buildIntrinsic(LLVM::CallIntrinsicOp op);
  Expression buildFence(LLVM::FenceOp op);
  Expression buildAtomic(LLVM::AtomicRMWOp op);
  Expression buildCall(const Twine &callee, ValueRange arguments);
  /// The lvalue that a load or a store accesses.
  template <typename Op>
  std::string getPlace(Op op, Type type);

  std::string getOperand(Value value) const { return get(value).asOperand(); }
  Expression refuse(Operation *op);

  Declarations &declarations;
  DenseMap<Value, Expression> spellings;
  /// The elements of the vectors that are put together one by one.
  DenseMap<Value, SmallVector<std::string>> lists;
};

} // namespace pumice::hip

#endif // PUMICE_LIB_TARGET_HIP_EXPRESSIONS_H
