// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_DIALECT_ROCK_IR_ROCKOPS_TD
#define PUMICE_DIALECT_ROCK_IR_ROCKOPS_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "pumice/Dialect/Rock/IR/RockBase.td"

class Rock_Op<string mnemonic, list<Trait> traits = []>
    : Op<Rock_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
}

def Rock_LiteralOp : Rock_Op<"literal", [Pure]> {
  let summary = "A read-only buffer in the code object";
  let description = [{
    Holds a literal that is not a simple function of its coordinates. It is
    loaded from like an argument.
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs Rock_Buffer:$result);
  let assemblyFormat = "$value attr-dict `->` type($result)";
}

def Rock_LoadOp : Rock_Op<"load"> {
  let summary = "Reads a buffer through an index map";
  let description = [{
    Invalid elements read as zero and touch no memory. The index counts
    elements of the result, which are the buffer's, or else `i4` halves of its
    bytes, the low one first.
  }];
  let arguments = (ins Arg<Rock_Buffer, "", [MemRead]>:$buffer,
                       Rock_MapAttr:$map);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = [{
    $buffer $map attr-dict `:` type($buffer) `->` type($result)
  }];
}

def Rock_GatherOp : Rock_Op<"gather"> {
  let summary = "Reads a buffer at offsets that are known only at run time";
  let description = [{
    As `rock.load`, with `offsets` added to the map's index. They repeat along
    the dimensions where their extent is 1, so neighbours there can still share
    an access. A negative offset makes its elements invalid.

    Without a buffer, the offsets are addresses in bytes.
  }];
  let arguments = (ins Arg<Optional<Rock_Buffer>, "", [MemRead]>:$buffer,
                       Rock_MapAttr:$map, StaticShapeTensorOf<[I64]>:$offsets);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = [{
    $offsets $map (`from` $buffer^ `:` type($buffer))? attr-dict
    `:` type($offsets) `->` type($result)
  }];
}

def Rock_StoreOp : Rock_Op<"store"> {
  let summary = "Writes a buffer through an index map";
  let description = [{
    Invalid elements are not written. `packed` says that the store covers the
    whole buffer. Only then may the client be asked to clear it, so that
    workgroups can add their parts of a sum atomically.
  }];
  let arguments = (ins Rock_Tensor:$value,
                       Arg<Rock_Buffer, "", [MemWrite]>:$buffer,
                       Rock_MapAttr:$map, UnitAttr:$packed);
  let assemblyFormat = [{
    $value `,` $buffer $map (`packed` $packed^)? attr-dict
    `:` type($value) `,` type($buffer)
  }];
}

def Rock_IndexOp : Rock_Op<"index", [Pure]> {
  let summary = "The index of a map, as a value";
  let description = [{
    Stands for a literal that counts positions, or for a size. Comparisons of
    such values are masks that tiling can reason about.
  }];
  let arguments = (ins Rock_MapAttr:$map);
  let results = (outs StaticShapeTensorOf<[I32, I64]>:$result);
  let assemblyFormat = "$map attr-dict `:` type($result)";
}

def Rock_ValidOp : Rock_Op<"valid", [Pure]> {
  let summary = "The validity of a map, as a value";
  let description = [{
    Selecting on it keeps padding neutral after fused arithmetic, and stands
    for a triangular or banded literal.
  }];
  let arguments = (ins Rock_MapAttr:$map);
  let results = (outs StaticShapeTensorOf<[I1]>:$result);
  let assemblyFormat = "$map attr-dict `:` type($result)";
}

def Rock_BroadcastOp : Rock_Op<"broadcast", [Pure]> {
  let summary = "Repeats a tensor along dimensions that it does not vary in";
  let description = [{
    This is how the result of a reduction meets its source again. It may use the
    same dimension: the mean of a row, over `d1`, is broadcast along `d1`.
  }];
  let arguments = (ins Rock_Tensor:$source);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

def Rock_ContractOp : Rock_Op<"contract", [Pure]> {
  let summary = "A sum of products: a gemm or a convolution";
  let description = [{
    Multiplies the operands, each repeated along the dimensions where its extent
    is 1, and sums over the dimensions where only the result's is. Floats
    accumulate in f32 and signed integers in i32. A gemm in (m, n, k):

    ```mlir
    rock.contract %a, %b : tensor<64x1x32xf16>, tensor<1x128x32xf16>
                        -> tensor<64x128x1xf32>
    ```
  }];
  let arguments = (ins Rock_Tensor:$lhs, Rock_Tensor:$rhs);
  let results = (outs StaticShapeTensorOf<[F32, I32]>:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)
  }];
}

def Rock_AttentionOp : Rock_Op<"attention",
    [Pure, AllTypesMatch<["max", "sum"]>]> {
  let summary = "A contraction whose left operand is a softmax";
  let description = [{
    As `rock.contract` of the softmax of `scores`, over the contracted
    dimensions, with `values`. It is one op because it is computed in one sweep,
    with no score matrix in memory. `max` is each row's greatest score and `sum`
    the sum of `exp(score - max)`. A row whose scores are all -inf gives zeros.
  }];
  let arguments = (ins StaticShapeTensorOf<[F32]>:$scores, Rock_Tensor:$values);
  let results = (outs StaticShapeTensorOf<[F32]>:$output,
                      StaticShapeTensorOf<[F32]>:$max,
                      StaticShapeTensorOf<[F32]>:$sum);
  let assemblyFormat = [{
    $scores `,` $values attr-dict `:` type($scores) `,` type($values)
    `->` type($output) `,` type($max)
  }];
}

def Rock_ReduceOp : Rock_Op<"reduce", [Pure]> {
  let summary = "Combines elements along some dimensions";
  let description = [{
    Reduces the dimensions where only the result's extent is 1. Dimensions are
    split beforehand until each is either wholly reduced or wholly kept.
  }];
  let arguments = (ins Rock_CombinerAttr:$combiner, Rock_Tensor:$source);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = [{
    $combiner $source attr-dict `:` type($source) `->` type($result)
  }];
}

//===----------------------------------------------------------------------===//
// Ops that exist only before fusion
//===----------------------------------------------------------------------===//

def Rock_ViewOp : Rock_Op<"view", [Pure]> {
  let summary = "A tensor seen through other coordinates";
  let description = [{
    A transpose, a slice, a broadcast, padding or the windows of a convolution.
    Invalid elements have some value, and nothing is read for them.

    ```mlir
    rock.view %x <(4, 8) -> (d1, d0 + 2)> : tensor<8x6xf32> -> tensor<4x8xf32>
    ```
  }];
  let arguments = (ins Rock_Tensor:$source, Rock_ViewAttr:$view);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = [{
    $source $view attr-dict `:` type($source) `->` type($result)
  }];
}

def Rock_ReshapeOp : Rock_Op<"reshape", [Pure]> {
  let summary = "The same elements in row-major order, in another shape";
  let description = [{
    It is no `rock.view` because fusion must also be able to invert it.
  }];
  let arguments = (ins Rock_Tensor:$source);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

def Rock_TakeOp : Rock_Op<"take", [Pure]> {
  let summary = "A view whose coordinate along one axis comes from a tensor";
  let description = [{
    Each element is that of `source` at the same coordinates, except that along
    `axis` it is at the element's index. One that is out of range gives zero,
    and nothing is read for it.
  }];
  let arguments = (ins Rock_Tensor:$source, StaticShapeTensorOf<[I64]>:$indices,
                       I64Attr:$axis);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = [{
    $source `[` $indices `]` `along` $axis attr-dict
    `:` type($source) `,` type($indices) `->` type($result)
  }];
}

#endif // PUMICE_DIALECT_ROCK_IR_ROCKOPS_TD
