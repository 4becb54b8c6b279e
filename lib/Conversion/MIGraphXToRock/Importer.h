// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Writes each `migraphx` op in `rock`, `arith` and `math` ops on tensors of its
// own lengths. Fusing them is left to lib/Fusion.

#ifndef PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_IMPORTER_H
#define PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_IMPORTER_H

#include "Arithmetic.h"
#include "Contractions.h"
#include "Literals.h"

namespace pumice::migraphx {

class Importer {
public:
  /// `buffers` are those of the arguments of `body`, and then of its results.
  Importer(OpBuilder &builder, Block &body, ValueRange buffers)
      : builder(builder), loc(builder.getUnknownLoc()), body(body),
        buffers(buffers), exactOps(findExactOps(body)) {}

  LogicalResult run();

private:
  Arithmetic over(ArrayRef<int64_t> shape) { return {builder, loc, shape}; }
  Value read(Value buffer, Type element, ArrayRef<int64_t> shape,
             const IndexExpr &offset);
  Value isValid(ArrayRef<int64_t> shape, const Validity &validity);
  Value rearrange(Value value, ArrayRef<int64_t> shape,
                  function_ref<Value(Value source, Type result)> create);
  Value view(Value value, const CoordinateMap &map);
  Value reshape(Value value, ArrayRef<int64_t> shape);
  Value broadcast(Value value, ArrayRef<int64_t> shape);

  Value importLiteral(LiteralOp op);
  Value importUnpack(UnpackOp op);
  Value importConcat(ConcatOp op);
  Value importGather(GatherOp op);
  std::optional<IndexExpr> matchRamp(Element element, unsigned steps);
  Value importDeref(DerefOp op);
  Value importSoftmax(SoftmaxOp op);
  Value importFactor(const Factor &factor, Type other);
  Value importContraction(Operation *op);
  Value import(Operation *op);
  void store(Value value, Value buffer, MIXRShapedType type, int64_t first);

  OpBuilder &builder;
  Location loc;
  Block &body;
  ValueRange buffers;
  DenseSet<Operation *> exactOps;
  DenseMap<Operation *, LiteralForm> literals;
  /// Each in its compute type.
  DenseMap<Value, Value> values;
};

} // namespace pumice::migraphx

#endif // PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_IMPORTER_H
