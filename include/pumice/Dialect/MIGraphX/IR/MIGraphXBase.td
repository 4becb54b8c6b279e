// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_MIGRAPHX_BASE_TD
#define PUMICE_MIGRAPHX_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def MIGraphX_Dialect : Dialect {
  let name = "migraphx";
  let cppNamespace = "::pumice::migraphx";
  let summary = "The fused subgraphs that MIGraphX sends";
  let description = [{
    Pumice's input. MIGraphX builds these ops by name and compares their
    printed form in its tests, so names, attributes and syntax are the
    client's and not Pumice's to choose.

    Every op has one result, whose declared type gives its element type and
    lengths, and works on logical indices. Attributes that repeat the type may
    be stale, and are ignored. Only a function's arguments and results are in
    memory: the strides of any other value mean nothing, except that zero ones
    place the new axes of a `multibroadcast`.

    The operands of an elementwise op are broadcast to the result's lengths as
    NumPy does it: lined up on the right, with lengths of 1 stretched.

    MIGraphX attaches every field of its own operator, so attributes that an op
    does not declare are kept and printed back. It can also send operators that
    are not listed here. They parse in generic form, so that the compiler can
    refuse them by name as unsupported.

    Booleans are `si8`, and a signless integer counts as signed. Integer
    arithmetic wraps.
  }];
  let useDefaultTypePrinterParser = 1;
}

def MIXRShaped : TypeDef<MIGraphX_Dialect, "MIXRShaped"> {
  let mnemonic = "shaped";
  let summary = "strided tensor";
  let description = [{
    Lengths, an element type, and one stride for each length:

        !migraphx.shaped<2x8x3xf32, 24x3x1>

    Element `i` lives at `sum(i[d] * stride[d])`, counted in elements. Of two
    4-bit elements in a byte the low one comes first. Strides may be in any
    order, be zero or leave gaps. Rank 0 is written `<f32>`. A length or a
    stride may be `?`, and is then known only at launch.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape,
                        ArrayRefParameter<"int64_t">:$strides,
                        "::mlir::Type":$elementType);
  let builders = [
    TypeBuilderWithInferredContext<(ins "::llvm::ArrayRef<int64_t>":$shape,
                                        "::llvm::ArrayRef<int64_t>":$strides,
                                        "::mlir::Type":$elementType), [{
      return $_get(elementType.getContext(), shape, strides, elementType);
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    /// The most elements that a type may hold or span. With it, any offset
    /// fits in an int64_t even when counted in bits.
    static constexpr int64_t kMaxElements = int64_t(1) << 56;

    /// The parser and every op run this check. `get` does not, so that a
    /// client's bad type ends in a diagnostic and not in an assertion.
    ::llvm::LogicalResult
    check(::llvm::function_ref<::mlir::InFlightDiagnostic()> emitError) const;

    int64_t getRank() const { return getShape().size(); }
    int64_t getDimSize(int64_t axis) const { return getShape()[axis]; }
    unsigned getElementBitWidth() const {
      return getElementType().getIntOrFloatBitWidth();
    }

    /// Whether no length and no stride is `?`.
    bool isStatic() const;
    /// The logical shape, with the same element type.
    ::mlir::RankedTensorType asTensor() const;

    // The rest need a static type. One that has been specialised to the sizes
    // of a launch may have lengths of 0.

    int64_t getNumElements() const;
    /// The elements from the first in memory to the last, gaps included.
    int64_t getSpan() const;
    int64_t getSpanInBytes() const;
    /// Whether the layout is row-major, with no gaps.
    bool isStandard() const;
    /// Whether every element of the span is used exactly once.
    bool isPacked() const;
  }];
}

class MIGraphX_Trait<string name> : NativeOpTrait<name> {
  let cppNamespace = "::pumice::migraphx";
}
def MIGraphX_ValidTypes : MIGraphX_Trait<"ValidTypes">;
def MIGraphX_Elementwise : MIGraphX_Trait<"Elementwise">;
def MIGraphX_View : MIGraphX_Trait<"View">;
def MIGraphX_Contraction : MIGraphX_Trait<"Contraction">;
def MIGraphX_Reduction : MIGraphX_Trait<"Reduction">;

class MIGraphX_Op<string mnemonic, list<Trait> traits = []>
    : Op<MIGraphX_Dialect, mnemonic, [Pure, MIGraphX_ValidTypes] # traits> {
  let results = (outs MIXRShaped:$output);
}

defvar MIGraphX_CastToShaped =
    "::llvm::cast<::pumice::migraphx::MIXRShapedType>";

class MIXRShapedOf<Type element, string what>
    : Type<And<[MIXRShaped.predicate,
                SubstLeaves<"$_self",
                            !strconcat(MIGraphX_CastToShaped,
                                       "($_self).getElementType()"),
                            element.predicate>]>,
           "strided tensor of " # what, MIXRShaped.cppType>;

def MIXRFloat : MIXRShapedOf<AnyFloat, "floats">;
def MIXRInteger : MIXRShapedOf<AnyInteger, "integers">;
def MIXRBytes : MIXRShapedOf<AnyI8, "8-bit integers">;

// The short form `<...>` follows the colon; the type's own class makes the
// generated parser accept the full name too.
defvar MIGraphX_UnaryFormat =
    "$input attr-dict `:` type($input) `->` type($output)";
defvar MIGraphX_BinaryFormat =
    "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($output)";

class MIGraphX_SameElements<list<string> names>
    : AllMatchSameOperatorTrait<names,
          !strconcat("::pumice::migraphx::getSignedType(",
                     MIGraphX_CastToShaped,
                     "($_self.getType()).getElementType())"),
          "element type">;

#endif // PUMICE_MIGRAPHX_BASE_TD
