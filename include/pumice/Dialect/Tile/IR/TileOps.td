// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_DIALECT_TILE_IR_TILEOPS_TD
#define PUMICE_DIALECT_TILE_IR_TILEOPS_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "pumice/Dialect/Tile/IR/TileBase.td"

def Tile_MappedOpInterface : OpInterface<"MappedOpInterface"> {
  let cppNamespace = "::pumice::tile";
  let description = "An op with an index map, and values for its symbols.";
  let methods = [
    InterfaceMethod<"", "::pumice::rock::MapAttr", "getMapAttr">,
    InterfaceMethod<"", "void", "setMapAttr",
                    (ins "::pumice::rock::MapAttr":$map)>,
    InterfaceMethod<"", "::mlir::OperandRange", "getSymbols">,
    InterfaceMethod<"", "::mlir::MutableOperandRange", "getSymbolsMutable">,
  ];
}

class Tile_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tile_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
}

class Tile_MappedOp<string mnemonic, list<Trait> traits = []>
    : Tile_Op<mnemonic, traits # [Tile_MappedOpInterface]> {
  string mapFormat = " $map (`[` $symbols^ `]`)? ";
}

def Tile_Global : AnyTypeOf<[Rock_Buffer, Tile_ResourceType]>;

//===----------------------------------------------------------------------===//
// Coordinates
//===----------------------------------------------------------------------===//

def Tile_WorkgroupIdOp : Tile_Op<"workgroup_id", [Pure]> {
  let summary = "The number of this workgroup, below `tile.grid`";
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict";
  let hasVerifier = 0;
}

def Tile_IndexOp : Tile_MappedOp<"index", [Pure]> {
  let summary = "The index of a map, as a tile or a scalar";
  let arguments = (ins Rock_MapAttr:$map, Variadic<I32>:$symbols);
  let results = (outs AnyTypeOf<[I32, StaticShapeTensorOf<[I32, I64]>]>:$result);
  let assemblyFormat = mapFormat # "attr-dict `:` type($result)";
}

def Tile_ValidOp : Tile_MappedOp<"valid", [Pure]> {
  let summary = "The validity of a map, as a tile or a scalar";
  let arguments = (ins Rock_MapAttr:$map, Variadic<I32>:$symbols);
  let results = (outs AnyTypeOf<[I1, StaticShapeTensorOf<[I1]>]>:$result);
  let assemblyFormat = mapFormat # "attr-dict `:` type($result)";
}

//===----------------------------------------------------------------------===//
// Global memory
//===----------------------------------------------------------------------===//

def Tile_LoadOp : Tile_MappedOp<"load"> {
  let summary = "Reads a tile, or a scalar, from global memory";
  let description = [{
    As `rock.load`. Each symbol must lie within its extent wherever an element
    is valid.
  }];
  let arguments = (ins Arg<Tile_Global, "", [MemRead]>:$buffer,
                       Rock_MapAttr:$map, Variadic<I32>:$symbols);
  let results = (outs AnyTypeOf<[I32, Rock_Tensor]>:$result);
  let assemblyFormat = "$buffer" # mapFormat # [{
    attr-dict `:` type($buffer) `->` type($result)
  }];
}

def Tile_GatherOp : Tile_MappedOp<"gather", [AttrSizedOperandSegments]> {
  let summary = "Reads a tile at offsets that are known only at run time";
  let description = [{
    As `rock.gather`. The offsets are laid out as the result is, less the bits
    that they lack. An invalid element reads zero and touches no memory.
    Addresses must be multiples of the element's size, and must not point to
    anything that the kernel writes.

    Where a vector has to be aligned (in halves of bytes, and on `sm_90`), it is
    only as wide as the arithmetic that makes the offsets proves safe.
  }];
  let arguments = (ins Arg<Optional<Tile_Global>, "", [MemRead]>:$buffer,
                       Rock_MapAttr:$map, Variadic<I32>:$symbols,
                       StaticShapeTensorOf<[I64]>:$offsets);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = "$offsets" # mapFormat # [{
    (`from` $buffer^ `:` type($buffer))? attr-dict
    `:` type($offsets) `->` type($result)
  }];
}

def Tile_StoreOp : Tile_MappedOp<"store"> {
  let summary = "Writes a tile to global memory";
  let description = [{
    With `accumulate` it adds atomically instead, to f32 or i32. Where a layout
    holds copies of an element, only one of them is written.
  }];
  let arguments = (ins Rock_Tensor:$value,
                       Arg<Tile_Global, "", [MemWrite]>:$buffer,
                       Rock_MapAttr:$map, Variadic<I32>:$symbols,
                       UnitAttr:$accumulate);
  let assemblyFormat = "$value `,` $buffer" # mapFormat # [{
    (`accumulate` $accumulate^)? attr-dict `:` type($value) `,` type($buffer)
  }];
}

def Tile_MisalignmentOp : Tile_Op<"misalignment", [Pure]> {
  let summary = "The address of a buffer, modulo a power of two";
  let description = [{
    Pointers are only as aligned as their elements. This lets a kernel use an
    instruction that needs more, and go another way where it cannot.
  }];
  let arguments = (ins Rock_Buffer:$buffer, I32Attr:$bytes);
  let results = (outs I32:$result);
  let assemblyFormat = "$buffer `mod` $bytes attr-dict `:` type($buffer)";
}

def Tile_BufferRsrcOp : Tile_MappedOp<"buffer_rsrc", [Pure]> {
  let summary = "Makes an AMD buffer descriptor for part of a buffer";
  let description = [{
    The descriptor starts at the byte that the scalar map gives, and covers
    `bytes` bytes, or none where the map is invalid. The hardware checks each
    access against that range, so a masked lane needs no branch: it gets an
    offset out of range. `flags` comes from the target table.
  }];
  let arguments = (ins Rock_Buffer:$buffer, Rock_MapAttr:$map,
                       Variadic<I32>:$symbols, I64Attr:$bytes, I32Attr:$flags);
  let results = (outs Tile_ResourceType:$result);
  let assemblyFormat = "$buffer" # mapFormat # [{
    `bytes` $bytes `flags` custom<Hex>($flags) attr-dict
    `:` type($buffer) `->` qualified(type($result))
  }];
}

//===----------------------------------------------------------------------===//
// Computation
//===----------------------------------------------------------------------===//

def Tile_BroadcastOp : Tile_Op<"broadcast", [Pure]> {
  let summary = "Repeats each element along some dimensions";
  let description = [{
    An extent grows from 1 to anything, or by a power of two, in which case each
    element becomes a run. A scalar fills the tile. It moves no data: the
    source's layout is the result's, less the new bits.
  }];
  let arguments = (ins AnyTypeOf<[AnySignlessInteger, AnyFloat,
                                  Rock_Tensor]>:$source);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

def Tile_DotOp : Tile_Op<"dot",
    [Pure, AllTypesMatch<["accumulator", "result"]>]> {
  let summary = "Adds a contraction of two tiles to an accumulator";
  let description = [{
    Dimensions are as in `rock.contract`. With an `instruction`, the layouts
    must be ones that this matrix instruction of the target can work in.
    Without, each thread must hold all that its results need, and it multiplies
    element by element.

    `scales` are a pair of i8 tiles with one E8M0 exponent for each run of 32
    contracted elements of `lhs` and of `rhs`.

    An asynchronous instruction only starts here. `lhs` must then be a
    `tile.lds_view`, and `rhs` may be one. Until a `tile.await_dots`, the result
    can serve only as the accumulator of another such dot.
  }];
  let arguments = (ins Rock_Tensor:$lhs, Rock_Tensor:$rhs,
                       StaticShapeTensorOf<[F32, I32]>:$accumulator,
                       Variadic<StaticShapeTensorOf<[I8]>>:$scales,
                       OptionalAttr<StrAttr>:$instruction);
  let results = (outs StaticShapeTensorOf<[F32, I32]>:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs `,` $accumulator
    (`scales` `(` $scales^ `:` type($scales) `)`)? (`by` $instruction^)?
    attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)
  }];
}

def Tile_AwaitDotsOp : Tile_Op<"await_dots",
    [TypesMatchWith<"results are the tiles", "tiles", "results", "$_self",
                    "::llvm::equal">]> {
  let summary = "Waits until this wave's asynchronous dots are done";
  let description = [{
    The last `leaving` of them may stay in flight. Only if none does can there be
    `tiles`. They are the results, which may now be used.
  }];
  let arguments = (ins Variadic<StaticShapeTensorOf<[F32, I32]>>:$tiles,
                       ConfinedAttr<I64Attr, [IntNonNegative,
                                              IntMaxValue<7>]>:$leaving);
  let results = (outs Variadic<StaticShapeTensorOf<[F32, I32]>>:$results);
  let assemblyFormat = [{
    $tiles `leaving` $leaving attr-dict (`:` type($tiles)^)?
  }];
  let hasVerifier = 0;
}

def Tile_ReduceOp : Tile_Op<"reduce", [Pure]> {
  let summary = "Combines the elements of a tile along some dimensions";
  let description = [{
    As `rock.reduce`. The result's layout is the source's less the reduced bits,
    so every thread that contributed holds the result.
  }];
  let arguments = (ins Rock_CombinerAttr:$combiner, Rock_Tensor:$source);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = [{
    $combiner $source attr-dict `:` type($source) `->` type($result)
  }];
}

def Tile_PartialReduceOp : Tile_Op<"partial_reduce", [Pure]> {
  let summary = "Combines what each thread, or each wave, holds";
  let description = [{
    One step of a reduction, defined by layouts. Along a reduced dimension the
    result keeps one element for each group of threads that has not combined
    yet. A lane bit is combined if its basis turns to zero; wave bits never are.
  }];
  let arguments = (ins Rock_CombinerAttr:$combiner, Rock_Tensor:$source);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = [{
    $combiner $source attr-dict `:` type($source) `->` type($result)
  }];
}

def Tile_ExceedsOp : Tile_Op<"exceeds", [Pure, SameTypeOperands]> {
  let summary = "Tells a wave whether it may hold a value above its limit";
  let description = [{
    True if any element of `values` that the wave holds is greater than the same
    element of `limits`. It may also be true if none is. So it can only guard
    work that is rarely needed, and does no harm where it is not.

    Waves need not agree on it, so a branch on it may not touch LDS.
  }];
  let arguments = (ins StaticShapeTensorOf<[F32]>:$values,
                       StaticShapeTensorOf<[F32]>:$limits);
  let results = (outs I1:$result);
  let assemblyFormat = "$values `,` $limits attr-dict `:` type($values)";
  let hasVerifier = 0;
}

def Tile_ConvertLayoutOp : Tile_Op<"convert_layout", [Pure]> {
  let summary = "The same tile in another layout";
  let description = [{
    Becomes a renaming of registers, moves between lanes, or a trip through LDS.
  }];
  let arguments = (ins Rock_Tensor:$source);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

//===----------------------------------------------------------------------===//
// LDS
//===----------------------------------------------------------------------===//

def Tile_LdsAllocOp : Tile_Op<"lds_alloc"> {
  let summary = "A buffer in LDS";
  let description = [{
    `swizzle` is an invertible linear map on the low bits of an element's index:
    entry i is what bit i adds to the place where the element is kept. Higher
    bits stay as they are. `offset` is the first byte, once LDS is planned.
  }];
  let arguments = (ins OptionalAttr<DenseI32ArrayAttr>:$swizzle,
                       OptionalAttr<I64Attr>:$offset);
  let results = (outs Res<Tile_LdsType, "", [MemAlloc]>:$result);
  let assemblyFormat = [{
    (`swizzle` $swizzle^)? (`at` $offset^)? attr-dict
    `:` qualified(type($result))
  }];
  let extraClassDeclaration = [{
    Bases getSwizzleBases() {
      ArrayRef<int32_t> swizzle = getSwizzle().value_or(ArrayRef<int32_t>());
      return {swizzle.begin(), swizzle.end()};
    }
    /// In bytes. Panels need more than a vector does.
    int64_t getAlignment();
  }];
}

class Tile_LdsAccessOp<string mnemonic>
    : Tile_MappedOp<mnemonic, [AttrSizedOperandSegments]> {
  dag stageArguments = (ins Optional<I32>:$trip,
                            DefaultValuedAttr<I64Attr, "0">:$stage);
  string accessFormat = "$buffer" # mapFormat # [{
    (`trip` $trip^)? (`stage` $stage^)? attr-dict `:`
  }];
}

def Tile_LdsStoreOp : Tile_LdsAccessOp<"lds_store"> {
  let summary = "Writes a tile to LDS";
  let description = [{
    The map gives each element's index in the buffer, before the swizzle, and
    invalid elements are not written. The stage is `trip + stage`, modulo the
    number of stages.
  }];
  let arguments = !con((ins Rock_Tensor:$value,
                            Arg<Tile_LdsType, "", [MemWrite]>:$buffer,
                            Rock_MapAttr:$map, Variadic<I32>:$symbols),
                       stageArguments);
  let assemblyFormat = "$value `,`" # accessFormat #
                       "type($value) `,` qualified(type($buffer))";
}

def Tile_LdsLoadOp : Tile_LdsAccessOp<"lds_load"> {
  let summary = "Reads a tile from LDS";
  let description = [{
    Addressed as `tile.lds_store` is, with no validity. The map need not be the
    one that stored the data, so a tile can be a shifted window of an image.
  }];
  let arguments = !con((ins Arg<Tile_LdsType, "", [MemRead]>:$buffer,
                            Rock_MapAttr:$map, Variadic<I32>:$symbols),
                       stageArguments);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = accessFormat #
                       "qualified(type($buffer)) `->` type($result)";
}

def Tile_LdsViewOp : Tile_LdsAccessOp<"lds_view"> {
  let summary = "A tile that stays in LDS, for a dot to read there";
  let description = [{
    As `tile.lds_load`, but it takes no registers. Only asynchronous dots of the
    same block can use it, and each reads the buffer from its start until it is
    awaited. The buffer must be in *panels* (`Algebra/Panels.h`).
  }];
  let arguments = !con((ins Arg<Tile_LdsType, "", [MemRead]>:$buffer,
                            Rock_MapAttr:$map, Variadic<I32>:$symbols),
                       stageArguments);
  let results = (outs Rock_Tensor:$result);
  let assemblyFormat = accessFormat #
                       "qualified(type($buffer)) `->` type($result)";
}

def Tile_CopyOp : Tile_LdsAccessOp<"copy"> {
  let summary = "Starts to copy a tile from global memory to LDS";
  let description = [{
    As a `tile.load` of type `tile`, and a `tile.lds_store` of its elements in
    their order. But the data takes no registers, and has arrived only after a
    `tile.await_copies`.

    A thread's registers are taken in vectors of 16 bytes. Each must lie side by
    side in global memory, be valid or invalid as a whole, and be as aligned as
    the target needs. Under the swizzle, the same vector of all lanes of a wave
    must fill one block of LDS.
  }];
  let arguments = !con((ins Arg<Tile_Global, "", [MemRead]>:$source,
                            Arg<Tile_LdsType, "", [MemWrite]>:$buffer,
                            Rock_MapAttr:$map, Variadic<I32>:$symbols,
                            TypeAttrOf<Rock_Tensor>:$tile),
                       stageArguments);
  let assemblyFormat = "$source" # mapFormat # [{
    `to` $buffer (`trip` $trip^)? (`stage` $stage^)? `as` $tile
    attr-dict `:` type($source) `,` qualified(type($buffer))
  }];
  let extraClassDeclaration = "const LinearLayout &getLayout();";
}

def Tile_AwaitCopiesOp : Tile_Op<"await_copies"> {
  let summary = "Waits until this wave's copies have arrived";
  let description = [{
    The last `leaving` copies to each of the buffers may stay in flight. They
    must all have been started after those that are waited for. Other waves see
    the data only after a barrier.
  }];
  let arguments = (ins Arg<Variadic<Tile_LdsType>, "", [MemWrite]>:$buffers,
                       ConfinedAttr<I64Attr, [IntNonNegative,
                                              IntMaxValue<64>]>:$leaving);
  let assemblyFormat = [{
    $buffers `leaving` $leaving attr-dict `:` qualified(type($buffers))
  }];
}

def Tile_BarrierOp : Tile_Op<"barrier"> {
  let summary = "Orders the LDS accesses of all waves";
  let description = [{
    No wave goes on until all have arrived and their LDS accesses are complete.
    Loads and copies from global memory stay in flight.
  }];
  let assemblyFormat = "attr-dict";
  let hasVerifier = 0;
}

//===----------------------------------------------------------------------===//
// Wave roles
//===----------------------------------------------------------------------===//

def Tile_RolesOp : Tile_Op<"roles",
    [NoTerminator, SingleBlock, NoRegionArguments, RecursiveMemoryEffects]> {
  let summary = "Runs a producer beside the waves that compute";
  let description = [{
    The workgroup gets four more waves, which run the `producer`. They fill LDS
    and hold no tile, so they give most of their registers to the others, which
    run the `consumer`. The shares leave room for `residents` workgroups on a
    compute unit. A barrier is now among the consumers alone.

    The two sides meet only at *channels*. A channel is a `tile.lds_alloc` with
    two i64 signals in each stage, and goes with buffers of as many stages. Each
    side counts its `position` up from 0, and goes round the stages:

        producer:  acquire, copy, publish
        consumer:                          receive, read, release

    It must be the last op of its kernel.
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive,
                                              IntMaxValue<4>]>:$residents);
  let regions = (region SizedRegion<1>:$producer, SizedRegion<1>:$consumer);
  let assemblyFormat = [{
    `residents` $residents `producer` $producer `consumer` $consumer attr-dict
  }];
}

class Tile_ChannelOp<string mnemonic, list<Trait> traits = []>
    : Tile_Op<mnemonic, traits> {
  dag channelArguments = (ins Arg<Tile_LdsType, "",
                                  [MemRead, MemWrite]>:$channel,
                              I32:$position);
  string channelFormat = "$channel `[` $position `]` ";
  string typeFormat = " attr-dict `:` qualified(type($channel))";
  let arguments = channelArguments;
  let assemblyFormat = channelFormat # typeFormat;
}

def Tile_AcquireOp : Tile_ChannelOp<"acquire"> {
  let summary = "Waits until the consumers have released a stage";
  let description = "In the first round all stages are free.";
}

def Tile_PublishOp : Tile_ChannelOp<"publish"> {
  let summary = "Hands a stage to the consumers, once its copies have arrived";
  let description = [{
    The producer does not wait for that. Each of the `buffers` must have had one
    copy since the `tile.acquire`. A channel has only one such op.
  }];
  let arguments = !con(channelArguments, (ins Variadic<Tile_LdsType>:$buffers));
  let assemblyFormat = channelFormat # "`with` $buffers" # typeFormat #
                       "`with` qualified(type($buffers))";
}

def Tile_ReceiveOp : Tile_ChannelOp<"receive"> {
  let summary = "Waits until a stage has been published and has arrived";
}

def Tile_ReleaseOp : Tile_ChannelOp<"release"> {
  let summary = "Gives a stage back to the producer";
  let description = [{
    The wave's dots on it must have been awaited. Where a `condition` is false,
    nothing happens.
  }];
  let arguments = !con(channelArguments, (ins Optional<I1>:$condition));
  let assemblyFormat = channelFormat # "(`if` $condition^)?" # typeFormat;
}

def Tile_BulkCopyOp : Tile_MappedOp<"bulk_copy"> {
  let summary = "Has the copy engine fill a stage of a channel";
  let description = [{
    As `tile.copy`, but no lane has an address: the map must be a *box* in an
    argument (`Algebra/Box.h`), and the buffer must be in panels.
  }];
  let arguments = (ins Arg<Rock_Buffer, "", [MemRead]>:$source,
                       Arg<Tile_LdsType, "", [MemWrite]>:$buffer,
                       Tile_LdsType:$channel, I32:$position,
                       Rock_MapAttr:$map, Variadic<I32>:$symbols);
  let assemblyFormat = "$source" # mapFormat # [{
    `to` $buffer `of` $channel `[` $position `]` attr-dict
    `:` type($source) `,` qualified(type($buffer)) `,` qualified(type($channel))
  }];
}

def Tile_LagOp : Tile_Op<"lag"> {
  let summary = "Lets the upper half of the waves fall a barrier behind";
  let description = [{
    Only those waves take this barrier, so it pairs with the next one of the
    others. Until a `tile.catch_up` in the same block, the two halves are then
    always in neighbouring phases of the same code. It takes two barriers to
    order an LDS access of any wave before one of any other.
  }];
  let assemblyFormat = "attr-dict";
}

def Tile_CatchUpOp : Tile_Op<"catch_up"> {
  let summary = "Lets the lower half of the waves wait for those that lag";
  let assemblyFormat = "attr-dict";
}

def Tile_PhaseOp : Tile_Op<"phase"> {
  let summary = "A barrier at which a wave changes its kind of work";
  let description = [{
    A `tile.barrier`, after which the wave `multiplies` or else does arithmetic
    and accesses. The instruction scheduler keeps the two apart. Under a
    `tile.lag` each SIMD thus has one wave for its matrix unit and one for the
    rest.
  }];
  let arguments = (ins UnitAttr:$multiplies);
  let assemblyFormat = "(`multiplies` $multiplies^)? attr-dict";
  let hasVerifier = 0;
}

//===----------------------------------------------------------------------===//
// Between workgroups
//===----------------------------------------------------------------------===//

def Tile_WorkspaceOp : Tile_Op<"workspace"> {
  let summary = "A buffer in global memory that the code object owns";
  let description = [{
    It holds zeros when the code object is loaded, and keeps its contents from
    one launch to the next. All workgroups see the same buffer, so two launches
    of one loaded code object must not overlap.
  }];
  let results = (outs Res<Rock_Buffer, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Tile_ArriveOp : Tile_Op<"arrive"> {
  let summary = "Tells whether this workgroup is the last of a group to arrive";
  let description = [{
    `count` workgroups arrive at element `index` of `counters`, which must be 0
    before the first and is 0 again after the last. None waits for another. The
    last gets true, and can then read all that the others stored to a
    `tile.workspace` before they arrived.

    It is also a `tile.barrier`. One thread counts, and tells the others through
    `ticket`.
  }];
  let arguments = (ins Arg<MemRefRankOf<[I32], [1]>, "",
                           [MemRead, MemWrite]>:$counters,
                       I32:$index, I32:$count,
                       Arg<Tile_LdsType, "", [MemRead, MemWrite]>:$ticket);
  let results = (outs I1:$result);
  let assemblyFormat = [{
    $counters `[` $index `]` `of` $count `through` $ticket attr-dict
    `:` type($counters) `,` qualified(type($ticket))
  }];
}

//===----------------------------------------------------------------------===//
// The product
//===----------------------------------------------------------------------===//

def Tile_BinaryOp : Tile_Op<"binary"> {
  let summary = "A compiled kernel";
  let description = [{
    What the back-end pipeline leaves in place of the function: the code object
    and how to launch it. `zero_prefill` lists the arguments to clear first.
    `workspace_bytes` is the global memory that the code object owns; with any,
    two launches of one loaded copy must not overlap. With `dynamic`, the kernel
    takes sizes, and `grid` is only typical.
  }];
  let arguments = (ins StrAttr:$kernel, StrAttr:$object, StrAttr:$arch,
                       StrAttr:$perf_config, I64Attr:$grid, I64Attr:$block,
                       I64Attr:$wave_size, I64Attr:$lds_bytes,
                       DenseI64ArrayAttr:$zero_prefill,
                       DefaultValuedOptionalAttr<I64Attr, "0">:$workspace_bytes,
                       OptionalAttr<TypedArrayAttrBase<Tile_TensorMapAttr,
                                        "tensor maps">>:$tensor_maps,
                       OptionalAttr<Rock_DynamicAttr>:$dynamic);
  let assemblyFormat = "$kernel attr-dict";
  let useCustomPropertiesEncoding = 1;
  let hasVerifier = 0;
}

#endif // PUMICE_DIALECT_TILE_IR_TILEOPS_TD
