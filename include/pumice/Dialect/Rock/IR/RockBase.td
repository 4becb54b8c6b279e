// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_DIALECT_ROCK_IR_ROCKBASE_TD
#define PUMICE_DIALECT_ROCK_IR_ROCKBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Rock_Dialect : Dialect {
  let name = "rock";
  let cppNamespace = "::pumice::rock";
  let summary = "One kernel, with its views folded into its loads and stores";
  let description = [{
    A `rock` kernel is a function of flat buffers, the inputs and then the
    outputs. It has no views: they are composed into the index maps of its
    loads and stores, so all arithmetic happens in the coordinates of a
    contraction, and any `arith` or `math` op on tensors can be fused.

    Connected ops share one list of dimensions. A tensor has extent 1 along
    those that it does not vary in, so the role of a dimension can be read from
    the types, and nothing is ever transposed or reshaped. A convolution keeps
    its dimensions (image, filter, row, column, channel, taps); tiling merges
    them as it sees fit.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::math::MathDialect"];
  let useDefaultAttributePrinterParser = 1;
}

def Rock_MapAttr : AttrDef<Rock_Dialect, "Map"> {
  let mnemonic = "map";
  let summary = "An index and a validity for each element of a tensor";
  let description = [{
    The extents of the dimensions `d0, d1, ...` and of the symbols
    `s0, s1, ...`, an affine expression in them, and closed ranges that other
    expressions must lie in for the element to be valid. This is tile `s0` of a
    67x45 matrix, in tiles of 32 rows:

    ```mlir
    #rock.map<(32, 45)[3] -> d0 * 45 + d1 + s0 * 1440
              where d0 + s0 * 32 in [0, 66]>
    ```
  }];
  let parameters = (ins AttrParameter<"::pumice::IndexMap", "",
                                      "const ::pumice::IndexMap &">:$value);
  let hasCustomAssemblyFormat = 1;
}

def Rock_Combiner : I32Enum<"Combiner", "How a reduction combines elements", [
    I32EnumCase<"Sum", 0, "sum">,
    I32EnumCase<"Max", 1, "max">,
    I32EnumCase<"UnsignedMax", 2, "umax">,
    // Passes over NaN, which takes fewer instructions.
    I32EnumCase<"MaxNumber", 3, "maxnum">]> {
  let cppNamespace = "::pumice::rock";
}

def Rock_CombinerAttr : EnumAttr<Rock_Dialect, Rock_Combiner, "combiner">;

def Rock_Tensor : StaticShapeTensorOf<[AnySignlessInteger, AnyFloat]>;

def Rock_Buffer : ConfinedType<
    StaticShapeMemRefOf<[AnySignlessInteger, AnyFloat]>,
    [HasAnyRankOfPred<[1]>], "flat buffer", "::mlir::MemRefType">;

#endif // PUMICE_DIALECT_ROCK_IR_ROCKBASE_TD
