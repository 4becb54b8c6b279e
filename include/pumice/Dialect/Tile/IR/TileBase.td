// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_DIALECT_TILE_IR_TILEBASE_TD
#define PUMICE_DIALECT_TILE_IR_TILEBASE_TD

include "mlir/IR/TensorEncoding.td"
include "pumice/Dialect/Rock/IR/RockBase.td"

def Tile_Dialect : Dialect {
  let name = "tile";
  let cppNamespace = "::pumice::tile";
  let summary = "The program of one workgroup, over tiles";
  let description = [{
    A tile is a small tensor that the threads of a workgroup hold in their
    registers. As in `rock`, the tiles of a computation share one list of
    dimensions. Scalars are the same in all threads, and so is control flow,
    which is `scf`.

    Accesses carry an index map instead of a tensor of addresses. Vector widths,
    invariance, masks and loop strides are all read from that map.

    The function has the attributes `tile.grid` (workgroups) and `tile.waves`
    (waves in each, without the producers of a `tile.roles`), and once LDS is
    planned `tile.lds_bytes`.
  }];
  let dependentDialects = ["::pumice::rock::RockDialect",
                           "::mlir::scf::SCFDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def Tile_LayoutAttr : AttrDef<Tile_Dialect, "Layout",
    [DeclareAttrInterfaceMethods<VerifiableTensorEncoding>]> {
  let mnemonic = "layout";
  let summary = "Which register, lane and wave holds each element of a tile";
  let description = [{
    The encoding of a tile type. For each bit of the register, lane and wave
    number it lists the coordinates that the bit adds. All zeros mean copies.
    Each bit of each coordinate must appear once; the odd factor of an extent
    lives in further registers.

    ```mlir
    tensor<16x8xf32, #tile.layout<(16, 8), register = [[0, 1]],
        lane = [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]], wave = [[8, 0]]>>
    ```
  }];
  let parameters = (ins AttrParameter<"::pumice::LinearLayout", "",
                                      "const ::pumice::LinearLayout &">:$value);
  let hasCustomAssemblyFormat = 1;
}

def Tile_TensorMapAttr : AttrDef<Tile_Dialect, "TensorMap"> {
  let mnemonic = "tensor_map";
  let summary = "A strided array in a kernel's argument, for bulk copies";
  let description = [{
    Where the host must describe such an array, thread code takes the
    description by value, after its pointers. The array starts `base` bytes from
    `argument`. Its extents and strides, and the box that a copy takes, count
    elements, the innermost first. If any is dynamic, those are typical values,
    and the last two parameters have the true ones.
  }];
  let parameters = (ins "unsigned":$argument, "int64_t":$base,
                        "unsigned":$element_bytes,
                        "::mlir::DenseI64ArrayAttr":$extents,
                        "::mlir::DenseI64ArrayAttr":$strides,
                        "::mlir::DenseI64ArrayAttr":$box,
      OptionalParameter<"::pumice::rock::LengthsAttr">:$dynamic_extents,
      OptionalParameter<"::pumice::rock::LengthsAttr">:$dynamic_strides);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Tile_ResourceType : TypeDef<Tile_Dialect, "Resource"> {
  let mnemonic = "rsrc";
  let summary = "An AMD buffer descriptor";
  let parameters = (ins "::mlir::Type":$elementType);
  let assemblyFormat = "`<` $elementType `>`";
}

def Tile_LdsType : TypeDef<Tile_Dialect, "Lds"> {
  let mnemonic = "lds";
  let summary = "A buffer in LDS";
  let description = [{
    `!tile.lds<2 x 4096 x f16>` is two stages of 4096 elements each. A pipelined
    loop fills one stage while it reads another.
  }];
  let parameters = (ins "int64_t":$stages, "int64_t":$size,
                        "::mlir::Type":$elementType);
  let assemblyFormat = "`<` $stages `x` $size `x` $elementType `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    int64_t getStageBytes() const;
    int64_t getBytes() const { return getStages() * getStageBytes(); }
  }];
}

#endif // PUMICE_DIALECT_TILE_IR_TILEBASE_TD
