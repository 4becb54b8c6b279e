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

def Rock_SizeAttr : AttrDef<Rock_Dialect, "Size"> {
  let mnemonic = "size";
  let summary = "A length or a stride that each launch gives";
  let description = [{
    It is a multiple of `divisor` from 0 to `max`. Estimates take it to be
    `typical`.

    An attribute with index expressions first lists the sizes in them. Those
    that follow from others are numbered, and may be clamped to a range. A bound
    on sizes may be open on one side. This is every other row of a matrix:

    ```mlir
    #rows = #rock.size<"rows", max = 4096, typical = 512>
    #rock.map<{#rows, _0 = ((rows + 1) floordiv 2)} (_0, 8) -> d0 * 16 + d1
              where d0 * 2 - rows at_most -1>
    ```
  }];
  let parameters = (ins StringRefParameter<>:$name, "int64_t":$max,
      "int64_t":$typical, DefaultValuedParameter<"int64_t", "1">:$divisor);
  let builders = [AttrBuilder<(ins "const ::pumice::Size &":$size), [{
    return $_get($_ctxt, size.name, size.range.hi, size.typical, size.divisor);
  }]>];
  let assemblyFormat = "`<` $name `,` struct($max, $typical, $divisor) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = "::pumice::SizeRef getValue() const;";
}

def Rock_LengthsAttr : AttrDef<Rock_Dialect, "Lengths"> {
  let mnemonic = "lengths";
  let summary = "Lengths that are constants times sizes";
  let description = [{
    As the encoding of a tensor, these are its true lengths. Its shape then has
    their typical values, but at least 2. A `?` would not say which lengths are
    equal, and no `arith.constant` may have one.

    ```mlir
    tensor<512x8xf32, #rock.lengths<{#rows} (rows, 8)>>
    ```
  }];
  let parameters = (ins AttrParameter<"::pumice::Lengths", "",
                                      "const ::pumice::Lengths &">:$value);
  let hasCustomAssemblyFormat = 1;
}

def Rock_FormulaAttr : AttrDef<Rock_Dialect, "Formula"> {
  let mnemonic = "formula";
  let summary = "An expression in sizes";
  let parameters = (ins AttrParameter<"::pumice::IndexExpr", "",
                                      "const ::pumice::IndexExpr &">:$value);
  let hasCustomAssemblyFormat = 1;
}

def Rock_ConditionAttr : AttrDef<Rock_Dialect, "Condition"> {
  let mnemonic = "condition";
  let summary = "What the sizes of a launch must satisfy";
  let description = [{
    A launch is refused for this `reason` unless `value` is from `min` to `max`:
    as unsupported if this is a `limit` of Pumice, and else as invalid.
  }];
  let parameters = (ins Rock_FormulaAttr:$value, "int64_t":$min, "int64_t":$max,
                        StringRefParameter<>:$reason,
                        DefaultValuedParameter<"bool", "false">:$limit);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Rock_BufferAttr : AttrDef<Rock_Dialect, "Buffer"> {
  let mnemonic = "buffer";
  let summary = "The tensor behind one pointer of a dynamic kernel";
  let description = [{
    `packed` is what each stride would be with no gap inside its axis, which a
    launch takes for one that is not given.
  }];
  let parameters = (ins "::mlir::Type":$element, "bool":$result,
                        Rock_LengthsAttr:$lengths, Rock_LengthsAttr:$strides,
                        Rock_LengthsAttr:$packed);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Rock_DynamicAttr : AttrDef<Rock_Dialect, "Dynamic"> {
  let mnemonic = "dynamic";
  let summary = "How a kernel's launch follows from its sizes";
  let description = [{
    A kernel with sizes has this as `rock.dynamic`. They follow its pointers, in
    this order, as 64-bit integers. The types of its buffers have the most
    elements that those can span. Tiling adds the `grid`; `tile.grid` is then
    its typical value.
  }];
  let parameters = (ins ArrayRefParameter<"SizeAttr">:$sizes,
                        ArrayRefParameter<"BufferAttr">:$buffers,
                        OptionalArrayRefParameter<"ConditionAttr">:$conditions,
                        OptionalParameter<"FormulaAttr">:$grid);
  let assemblyFormat = [{
    `<` `sizes` `[` $sizes `]` `buffers` `[` $buffers `]`
    (`conditions` `[` $conditions^ `]`)? (`grid` $grid^)? `>`
  }];
  let extraClassDeclaration = [{
    DynamicAttr withGrid(const ::pumice::IndexExpr &grid,
                         ::llvm::ArrayRef<ConditionAttr> more = {}) const;
  }];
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
