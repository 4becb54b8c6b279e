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
  Importer(OpBuilder &builder, Block &body, ValueRange buffers,
           const Sizes &sizes)
      : builder(builder), loc(builder.getUnknownLoc()), body(body),
        buffers(buffers), sizes(sizes), exactOps(findExactOps(body)) {}

  LogicalResult run();

private:
  Arithmetic over(const Lengths &shape) { return {builder, loc, shape}; }
  Value read(Value buffer, Type element, const Lengths &shape,
             const IndexExpr &offset, const Validity &validity = {});
  Value isValid(const Lengths &shape, const Validity &validity);
  Value rearrange(Value value, const Lengths &shape,
                  function_ref<Value(Value source, Type result)> create);
  Value view(Value value, const CoordinateMap &map);
  Value reshape(Value value, const Lengths &shape);
  Value broadcast(Value value, const Lengths &shape);

  Value importLiteral(LiteralOp op);
  Value importIota(IotaOp op);
  Value importUnpack(UnpackOp op);
  Value importConcat(ConcatOp op);
  Value importGather(GatherOp op);
  std::optional<IndexExpr> matchRamp(Element element, unsigned steps);
  Value importDeref(DerefOp op);
  Value importSoftmax(SoftmaxOp op);
  Value importFactor(const Factor &factor, Type other);
  Value importContraction(Operation *op);
  Value import(Operation *op);
  void store(Value value, unsigned buffer, const IndexExpr &first);

  OpBuilder &builder;
  Location loc;
  Block &body;
  ValueRange buffers;
  const Sizes &sizes;
  DenseSet<Operation *> exactOps;
  DenseMap<Operation *, LiteralForm> literals;
  /// Each in its compute type.
  DenseMap<Value, Value> values;
};

} // namespace pumice::migraphx

#endif // PUMICE_LIB_CONVERSION_MIGRAPHXTOROCK_IMPORTER_H
