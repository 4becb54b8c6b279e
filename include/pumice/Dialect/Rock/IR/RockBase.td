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
    outputs. A front end writes each op in coordinates of its own, and joins
    them by `rock.view`, `rock.reshape` and `rock.take`. `rock-fuse` composes
    those three into the index maps of loads and stores, so any `arith` or
    `math` op on tensors can be fused.

    From then on, connected ops share one list of dimensions. A tensor has
    extent 1 along those that it does not vary in, so the role of a dimension
    can be read from the types, and nothing is transposed or reshaped. A
    convolution keeps its dimensions (image, filter, row, column, channel,
    taps); the schedule merges them as it sees fit.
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

def Rock_ViewAttr : AttrDef<Rock_Dialect, "View"> {
  let mnemonic = "view";
  let summary = "Coordinates in another tensor, for each element of a tensor";
  let description = [{
    As `#rock.map`, with one expression for each axis of the other tensor. These
    are the windows of 3 taps over a row of 8 pixels, padded by 1:

    ```mlir
    #rock.view<(8, 3) -> (d0 + d1 - 1) where d0 + d1 in [1, 8]>
    ```
  }];
  let parameters = (ins AttrParameter<"::pumice::CoordinateMap", "",
                                      "const ::pumice::CoordinateMap &">:$value);
  let hasCustomAssemblyFormat = 1;
}

def Rock_TargetAttr : AttrDef<Rock_Dialect, "Target"> {
  let mnemonic = "target";
  let summary = "A chip and its features, looked up in the target table";
  let description = [{
    What `rock.arch` holds while the driver runs. Before and after, it holds the
    name as a string.

    ```mlir
    #rock.target<"gfx942:xnack-">
    ```
  }];
  let parameters = (ins StringRefParameter<>:$name,
                        AttrParameter<"::pumice::Arch", "",
                                      "const ::pumice::Arch &">:$value);
  let hasCustomAssemblyFormat = 1;
}

def Rock_ConfigAttr : AttrDef<Rock_Dialect, "Config"> {
  let mnemonic = "config";
  let summary = "A parsed perf config";
  let description = [{
    What `rock.perf_config` holds while the driver runs. Before and after, it
    holds a string.

    ```mlir
    #rock.config<"gemm:mPerBlock=128,nPerBlock=64">
    ```
  }];
  let parameters = (ins AttrParameter<"::pumice::PerfConfig", "",
                                      "const ::pumice::PerfConfig &">:$value);
  let hasCustomAssemblyFormat = 1;
}

def Rock_ConvolutionAttr : AttrDef<Rock_Dialect, "Convolution"> {
  let mnemonic = "convolution";
  let summary = "What a tuning key says of a kernel's first convolution";
  let description = [{
    Index maps no longer show the geometry, so the front end records it as
    `rock.convolution`. It speaks of the forward convolution, even if the
    kernel's is `backward`. The orders list axes from the outermost, as in
    `NGC01`. The lists have an entry for each spatial axis.
  }];
  let parameters = (ins "bool":$backward, StringRefParameter<>:$filterOrder,
      StringRefParameter<>:$inputOrder, StringRefParameter<>:$outputOrder,
      "int64_t":$batch, "int64_t":$channels, "int64_t":$filters,
      "int64_t":$groups, "::mlir::DenseI64ArrayAttr":$image,
      "::mlir::DenseI64ArrayAttr":$taps, "::mlir::DenseI64ArrayAttr":$padding,
      "::mlir::DenseI64ArrayAttr":$stride, "::mlir::DenseI64ArrayAttr":$dilation);
  let assemblyFormat = "`<` struct(params) `>`";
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
