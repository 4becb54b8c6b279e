// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The meaning of each elementwise op, in `arith` and `math`.
//
// A value of a `migraphx` element type is *stored* in its signless twin, and
// *computed* in f32 if it is a float, or in at least 8 bits if not.

#ifndef PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_ARITHMETIC_H
#define PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_ARITHMETIC_H

#include "Views.h"
#include "mlir/IR/Builders.h"
#include "pumice/Dialect/Rock/IR/Rock.h"

namespace pumice::migraphx {

Type getStorageType(Type element);
Type getComputeType(Type element);

/// The ops whose operands must be rounded to their declared types, because an
/// op such as `floor` or `greater` follows and could magnify a difference.
DenseSet<Operation *> findExactOps(Block &body);

/// The condition of a choice between 1 and 0, which is how booleans are held;
/// null for any other value.
Value getBoolean(Value value);

/// Builds ops on tensors of one shape.
class Arithmetic {
public:
  Arithmetic(OpBuilder &builder, Location loc, Lengths shape)
      : builder(builder), loc(loc), shape(std::move(shape)) {}

  RankedTensorType getType(Type element) const {
    return rock::getTensorType(shape, element);
  }

  Value constant(TypedAttr stored);
  Value constant(Type computeType, double value);

  /// From the storage type of `element` to its compute type, and back.
  Value widen(Value stored, Type element);
  Value narrow(Value computed, Type element);

  /// Rounds an op's result if `element` is a float of 8 bits, which is too
  /// coarse to skip a rounding.
  Value roundIfNarrow(Value computed, Type element);

  /// As `migraphx.convert`, between computed values.
  Value convert(Value value, Type from, Type to);

  /// The result of the elementwise `op`, from its computed operands.
  Value apply(Operation *op, SmallVector<Value> operands, bool exact);

  /// The `migraphx.reduce_*` of a tensor that has this shape.
  Value reduce(Operation *op, Value source, const Lengths &result);

  /// An index of type `element` as an i64. A negative one counts from `length`.
  Value wrapIndex(Value index, Type element, const Length &length);

  /// The high or low half of each byte, as `migraphx.unpack` gives it.
  Value getNibble(Value bytes, Value isHigh, bool isUnsigned);

  template <typename Op, typename... Args>
  Value create(Args &&...args) {
    return builder.createOrFold<Op>(loc, std::forward<Args>(args)...);
  }

private:
  Value applyFloat(Operation *op, ArrayRef<Value> x, bool exact);
  Value applyInteger(Operation *op, ArrayRef<Value> x);
  Value applyLogic(Operation *op, ArrayRef<Value> x);
  Value quantize(QuantizeLinearOp op, ArrayRef<Value> x);
  Value dequantize(DequantizeLinearOp op, ArrayRef<Value> x);
  Value integerPower(Value base, Value exponent, bool isUnsigned);

  Value like(Value other, double value);
  /// As a tensor of i64.
  Value getSize(const Length &length);
  Value select(Value condition, Value a, Value b);
  Value less(Value a, Value b, Type element);
  Value isNonZero(Value value);
  Value fromBoolean(Value condition, Type element);
  Value resize(Value integer, unsigned bits, bool isUnsigned);
  Value clampInteger(Value value, Type from, Type to);
  Value keepExponent(Value value);

  OpBuilder &builder;
  Location loc;
  Lengths shape;
};

} // namespace pumice::migraphx

#endif // PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_ARITHMETIC_H
