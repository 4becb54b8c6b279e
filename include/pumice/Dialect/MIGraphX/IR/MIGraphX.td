// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_MIGRAPHX_TD
#define PUMICE_MIGRAPHX_TD

include "pumice/Dialect/MIGraphX/IR/MIGraphXBase.td"
include "pumice/Dialect/MIGraphX/IR/MIGraphXElementwiseOps.td"

//===----------------------------------------------------------------------===//
// Constants and views
//===----------------------------------------------------------------------===//

def MIGraphX_LiteralOp : MIGraphX_Op<"literal"> {
  let summary = "Constant tensor";
  let description = [{
    A splat fills a result of any lengths and strides. Any other value has the
    result's lengths, and the result is row-major. Where the result has a `?`,
    it is the start of the value along that axis.

        %0 = migraphx.literal(dense<0.125> : tensor<1xf32>) : <1xf32, 1>
  }];
  let arguments = (ins ElementsAttr:$value);
  let assemblyFormat = "`(` $value `)` attr-dict `:` type($output)";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    ::mlir::DenseElementsAttr getElements() {
      return ::llvm::cast<::mlir::DenseElementsAttr>(getValue());
    }
  }];
}

def MIGraphX_IotaOp : MIGraphX_Op<"iota"> {
  let summary = "Each element's position along an axis";
  let description = [{
    MIGraphX writes positions as a literal, and never sends this op. It is for
    masks on lengths that are dynamic, which no literal is long enough for.

        %0 = migraphx.iota {axis = 1 : i64} : <?x?xsi32, 0x1>
  }];
  let arguments = (ins I64Attr:$axis);
  let results = (outs MIXRShapedOf<AnyI32, "32-bit integers">:$output);
  let assemblyFormat = "attr-dict `:` type($output)";
  let hasVerifier = 1;
}

class MIGraphX_UnaryShapeOp<string mnemonic, list<Trait> traits = []>
    : MIGraphX_Op<mnemonic,
                  [MIGraphX_SameElements<["input", "output"]>] # traits> {
  let assemblyFormat = MIGraphX_UnaryFormat;
  let hasVerifier = 1;
}

class MIGraphX_ViewOp<string mnemonic>
    : MIGraphX_UnaryShapeOp<mnemonic, [MIGraphX_View]>;

def MIGraphX_ReshapeOp : MIGraphX_ViewOp<"reshape"> {
  let summary = "Regroup the elements in row-major order";
  let description = [{
    The order is that of logical indices, whatever the strides. The result's
    type gives the lengths. `dims` is ignored, except that a 0 where the result
    has a `?` stands for the input's length on that axis.
  }];
  let arguments = (ins MIXRShaped:$input, I64ArrayAttr:$dims);
}

def MIGraphX_TransposeOp : MIGraphX_ViewOp<"transpose"> {
  let summary = "Permute the axes";
  let description = [{Result axis `i` is input axis `permutation[i]`.}];
  let arguments = (ins MIXRShaped:$input, I64ArrayAttr:$permutation);
  let extraClassDeclaration = [{
    /// The input axis of each result axis.
    ::llvm::SmallVector<int64_t> getInputAxes();
  }];
}

def MIGraphX_SliceOp : MIGraphX_ViewOp<"slice"> {
  let summary = "Take a box of elements";
  let description = [{
    Keeps `[starts[i], ends[i])` of axis `axes[i]`. A negative bound counts from
    the end, and bounds are clamped to the axis. No axis may come out empty.
  }];
  let arguments = (ins MIXRShaped:$input, I64ArrayAttr:$axes,
                       I64ArrayAttr:$ends, I64ArrayAttr:$starts);
  let extraClassDeclaration = [{
    /// For every axis, the input index of the result's first element. The
    /// input must be static.
    ::llvm::SmallVector<int64_t> getOffsets();
  }];
}

class MIGraphX_BroadcastBase<string mnemonic> : MIGraphX_ViewOp<mnemonic> {
  let extraClassDeclaration = [{
    /// The lengths, in the result's rank, that the input is reshaped to. Those
    /// of 1 are then stretched.
    ::llvm::SmallVector<int64_t> getAlignedLengths();
  }];
}

def MIGraphX_BroadcastOp : MIGraphX_BroadcastBase<"broadcast"> {
  let summary = "Repeat a tensor, aligned at an axis";
  let description = [{
    The input's axes line up with the result's from `axis` on. It repeats along
    the other axes, and along its own of length 1. `out_lens` is ignored.
  }];
  let arguments = (ins MIXRShaped:$input, I64Attr:$axis,
                       I64ArrayAttr:$out_lens);
}

def MIGraphX_MultiBroadcastOp : MIGraphX_BroadcastBase<"multibroadcast"> {
  let summary = "Repeat a tensor, as NumPy does or as zero strides say";
  let description = [{
    The input's axes line up with the result's last ones. It repeats along the
    other axes, and along its own of length 1. `out_lens` is ignored.

    There is one exception. If the rank grows, and the result's axes of non-zero
    stride hold as many elements as the input, then the input fills those axes
    in row-major order and repeats along the rest:

        <2x8xf32, 8x1> -> <2x2x8xf32, 8x0x1>    result[i, j, k] = input[i, k]
        <2x8xf32, 8x1> -> <2x2x8xf32, 0x8x1>    result[i, j, k] = input[j, k]

    The two rules agree on all that MIGraphX sends. An input that has zero
    strides itself is refused where they would differ.
  }];
  let arguments = (ins MIXRShaped:$input, I64ArrayAttr:$out_lens);
}

def MIGraphX_UnpackOp : MIGraphX_Op<"unpack"> {
  let summary = "Split bytes into 4-bit integers";
  let description = [{
    Doubles `axis`, with each byte's low half at the even index. The halves are
    unsigned if the input is `ui8`, and else signed. Older modules have `i8`
    bytes, and say which by `isUnsigned`. The result stays 8 bits wide, in a type
    that holds them.
  }];
  let arguments = (ins MIXRBytes:$input, I64Attr:$axis,
                       OptionalAttr<BoolAttr>:$isUnsigned);
  let results = (outs MIXRBytes:$output);
  let assemblyFormat = MIGraphX_UnaryFormat;
  let useCustomPropertiesEncoding = 1;
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// `axis`, made non-negative.
    int64_t getUnpackedAxis();
    bool hasUnsignedHalves();
  }];
}

def MIGraphX_ConcatOp : MIGraphX_Op<"concat"> {
  let summary = "Join tensors along an axis";
  let description = [{
    The inputs have one element type, and the same lengths but for `axis`.

        %2 = migraphx.concat %0, %1 {axis = 1 : i64}
           : <4x2xf16, 2x1>, <4x6xf16, 6x1> -> <4x8xf16, 8x1>
  }];
  let arguments = (ins Variadic<MIXRShaped>:$inputs, I64Attr:$axis);
  let assemblyFormat = [{
    $inputs attr-dict `:` custom<Types>(type($inputs)) `->` type($output)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// `axis`, made non-negative.
    int64_t getJoinedAxis();
  }];
}

def MIGraphX_GatherOp
    : MIGraphX_Op<"gather", [MIGraphX_SameElements<["data", "output"]>]> {
  let summary = "Pick slices of a tensor by index";
  let description = [{
    The axes of `indices` take the place of `axis`. A lone index may also drop
    it. A negative index counts from the end. One that is then still out of
    range gives zeros, and reads nothing.

        %2 = migraphx.gather %pool, %table {axis = 0 : i64}
           : <64x16x8xf16, 128x8x1>, <2x5xsi32, 5x1> -> <2x5x16x8xf16, 640x128x8x1>
  }];
  let arguments = (ins MIXRShaped:$data, MIXRInteger:$indices, I64Attr:$axis);
  let assemblyFormat = [{
    $data `,` $indices attr-dict `:` type($data) `,` type($indices) `->`
    type($output)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// `axis`, made non-negative.
    int64_t getGatheredAxis();
  }];
}

def MIGraphX_DerefOp : MIGraphX_Op<"deref"> {
  let summary = "Read the element at each address";
  let description = [{
    The addresses are those of the device, in bytes, and each is aligned to the
    result's element. They name no buffer, so nothing checks them. A paged cache
    is a broadcast table of addresses plus a literal of offsets, which Pumice
    reads in whole vectors. A page whose address is 0 reads as zeros, and one
    that a cache's length masks is not read.

        %3 = migraphx.deref %2 : <4x256xui64, 256x1> to <4x256xf16, 256x1>
  }];
  let arguments = (ins MIXRShapedOf<AnyI64, "64-bit integers">:$addresses);
  let assemblyFormat = [{
    $addresses attr-dict `:` type($addresses) `to` type($output)
  }];
  let hasVerifier = 1;
}

class MIGraphX_CastOp<string mnemonic> : MIGraphX_Op<mnemonic> {
  let description = [{
    A cast that other compilers of this dialect use between their stages. It
    parses so that their dumps can be read; no client sends it.
  }];
  let assemblyFormat = "$input attr-dict `:` type($input) `to` type($output)";
  let hasVerifier = 1;
}

def MIGraphX_AsLogicalShapeOp : MIGraphX_CastOp<"mlir.as.logical.shape"> {
  let summary = "Cast a strided tensor to a builtin one";
  let arguments = (ins MIXRShaped:$input);
  let results = (outs AnyRankedTensor:$output);
}

def MIGraphX_AsUnderlyingShapeOp : MIGraphX_CastOp<"mlir.as.underlying.shape"> {
  let summary = "Cast a builtin tensor to a strided one";
  let arguments = (ins AnyRankedTensor:$input);
}

//===----------------------------------------------------------------------===//
// Contractions
//===----------------------------------------------------------------------===//

class MIGraphX_DotBase<string mnemonic, list<Trait> traits = []>
    : MIGraphX_Op<mnemonic, [MIGraphX_Contraction] # traits> {
  let hasVerifier = 1;
}

def MIGraphX_DotOp : MIGraphX_DotBase<"dot"> {
  let summary = "Batched matrix product of floats";
  let description = [{
    `[..., M, K] x [..., K, N]`, accumulated in f32 and then converted to the
    result's type. The batch lengths of `rhs` are those of `lhs`, or else all
    1, and then some may be left out. A `convert` to f32 that follows sees the
    unrounded sum.
  }];
  let arguments = (ins MIXRFloat:$lhs, MIXRFloat:$rhs,
                       OptionalAttr<StrAttr>:$perf_config);
  let results = (outs MIXRFloat:$output);
  let assemblyFormat = MIGraphX_BinaryFormat;
}

def MIGraphX_QuantDotOp
    : MIGraphX_DotBase<"quant_dot", [AttrSizedOperandSegments]> {
  let summary = "Batched matrix product of quantized values";
  let description = [{
    Like `dot`. Integers of at most 8 bits give 32-bit integers, and 8-bit or
    4-bit floats give a wider float.

    `f4E2M1FN` operands may both be `scaled by` tensors of their own lengths, in
    f32 or an 8-bit float. The result is then `sum((a * sa) * (b * sb))`. Scales
    in f32 are taken to be powers of two.
  }];
  let arguments = (ins MIXRShaped:$lhs, MIXRShaped:$rhs,
                       Optional<MIXRFloat>:$lhsScale,
                       Optional<MIXRFloat>:$rhsScale,
                       OptionalAttr<StrAttr>:$perf_config);
  let assemblyFormat = [{
    $lhs (`scaled` `by` $lhsScale^)? `,` $rhs (`scaled` `by` $rhsScale^)?
    attr-dict `:`
    type($lhs) (`scaled` `by` custom<FullType>(type($lhsScale))^)? `,`
    type($rhs) (`scaled` `by` custom<FullType>(type($rhsScale))^)?
    `->` type($output)
  }];
}

class MIGraphX_ConvolutionBase<string mnemonic, Type type>
    : MIGraphX_Op<mnemonic, [MIGraphX_Contraction]> {
  let arguments = (ins type:$input, type:$filter, I64ArrayAttr:$dilation,
                       I64Attr:$group, I64ArrayAttr:$padding,
                       OptionalAttr<I64Attr>:$padding_mode,
                       I64ArrayAttr:$stride,
                       OptionalAttr<StrAttr>:$perf_config);
  let results = (outs type:$output);
  let assemblyFormat = [{
    $input `,` $filter attr-dict `:` type($input) `,` type($filter) `->`
    type($output)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    ConvGeometry getGeometry() {
      return ConvGeometry::get(getStride(), getDilation(), getPadding(),
                               getGroup());
    }
  }];
}

def MIGraphX_ConvolutionOp
    : MIGraphX_ConvolutionBase<"convolution", MIXRFloat> {
  let summary = "Cross-correlation of floats";
  let description = [{
    `[N, C, ...]` with `[K, C / group, ...]` gives `[N, K, ...]`, in any number
    of spatial dimensions and whatever the strides. `padding` lists all the
    low sides, then all the high ones, and pads with zeros. Each spatial length
    is

        (in + low + high - dilation * (taps - 1) - 1) / stride + 1

    `padding_mode` is ignored unless a spatial length of the input is `?`. Then
    1 and 2 pad each axis just enough to give `in / stride` results, rounded up.
    An odd element goes before the image under 1, and after it under 2.
  }];
}

def MIGraphX_QuantConvolutionOp
    : MIGraphX_ConvolutionBase<"quant_convolution", MIXRShaped> {
  let summary = "Cross-correlation of quantized values";
  let description = [{Like `convolution`, with the types of `quant_dot`.}];
}

def MIGraphX_BackwardsDataConvolutionOp
    : MIGraphX_ConvolutionBase<"backwards_data_convolution", MIXRFloat> {
  let summary = "Transposed convolution";
  let description = [{
    `[N, K, ...]` with `[K, C / group, ...]` gives `[N, C, ...]`. The product
    `input[i] * filter[j]` adds into position `i * stride - low + j * dilation`,
    and a position that nothing reaches is 0. Each spatial length is

        stride * (in - 1) + dilation * (taps - 1) + 1 - low - high
  }];
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

class MIGraphX_ReduceOp<string mnemonic, string brief, string meaning>
    : MIGraphX_UnaryShapeOp<mnemonic, [MIGraphX_Reduction]> {
  let summary = brief;
  let description = meaning # " The reduced axes stay, with length 1.";
  let arguments = (ins MIXRShaped:$input, I64ArrayAttr:$axes);
  let extraClassDeclaration = [{
    /// `axes`, made non-negative and sorted.
    ::llvm::SmallVector<int64_t> getReducedAxes() {
      return detail::getSortedAxes(getAxes(), getType().getRank());
    }
  }];
}

def MIGraphX_ReduceSumOp : MIGraphX_ReduceOp<"reduce_sum", "Sum over axes",
    "Floats accumulate in f32 at least.">;
def MIGraphX_ReduceMaxOp : MIGraphX_ReduceOp<"reduce_max", "Maximum over axes",
    "NaN if any element is.">;
def MIGraphX_ReduceMeanOp : MIGraphX_ReduceOp<"reduce_mean", "Mean over axes",
    "The sum divided by the count, as by `div`.">;

def MIGraphX_SoftmaxOp : MIGraphX_UnaryShapeOp<"softmax"> {
  let summary = "Normalised exponentials along an axis";
  let description = [{
    `exp(x - max(x)) / sum(exp(x - max(x)))`. A row that is all `-inf` gives
    zeros.
  }];
  let arguments = (ins MIXRFloat:$input, I64Attr:$axis);
  let extraClassDeclaration = [{
    /// `axis`, made non-negative.
    int64_t getReducedAxis();
  }];
}

#endif // PUMICE_MIGRAPHX_TD
