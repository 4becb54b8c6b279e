// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_DIALECT_THREAD_IR_THREAD_TD
#define PUMICE_DIALECT_THREAD_IR_THREAD_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Thread_Dialect : Dialect {
  let name = "thread";
  let cppNamespace = "::pumice::thread";
  let summary = "What the passes on one thread's code must know about it";
  let description = [{
    The code of a thread is an `llvm.func` of `llvm` ops and intrinsics under
    `scf` control flow. This dialect has no ops, only the attributes that
    `tile-expand` adds and `thread-schedule-instructions` uses up:

    - `thread.work`, on each op that accesses memory, synchronises or multiplies
      for a dot. An `scf.if` that only guards one access has it too. All other
      ops are arithmetic.
    - `thread.spare_registers`, an i64 on the function: how many registers may
      hold reads that are issued long before their use. The default is 0.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
}

def Thread_Unit : I32Enum<"Unit", "The part of the machine that an op occupies", [
    I32EnumCase<"Matrix", 0, "matrix">,
    I32EnumCase<"LdsRead", 1, "lds_read">,
    I32EnumCase<"LdsWrite", 2, "lds_write">,
    I32EnumCase<"Copy", 3, "copy">,
    I32EnumCase<"GlobalRead", 4, "global_read">,
    I32EnumCase<"GlobalWrite", 5, "global_write">,
    I32EnumCase<"Barrier", 6, "barrier">,
    I32EnumCase<"Fence", 7, "fence">,
    I32EnumCase<"MatrixPhase", 8, "matrix_phase">,
    I32EnumCase<"VectorPhase", 9, "vector_phase">]> {
  let cppNamespace = "::pumice::thread";
}

def Thread_WorkAttr : AttrDef<Thread_Dialect, "Work"> {
  let mnemonic = "work";
  let summary = "The unit that an op occupies, and for how long";
  let description = [{
    The unit is `matrix`, `lds_read`, `lds_write`, `global_read`,
    `global_write`, `copy` (from global memory to LDS), `barrier` (any op that
    orders LDS accesses) or `fence` (one that also orders global ones).
    `matrix_phase` and `vector_phase` come before the barrier of a `tile.phase`.
    `cycles` is how long a multiplication or an LDS access
    keeps it busy. A global read is `unordered` if the kernel never writes what
    it reads. An `asynchronous` multiplication reads LDS. The wait for one is
    marked alike, with no cycles, and all of them keep their order.

    ```mlir
    #thread.work<matrix, cycles = 16>
    #thread.work<global_read, unordered = true>
    ```
  }];
  let parameters = (ins EnumParameter<Thread_Unit>:$unit,
                        DefaultValuedParameter<"unsigned", "0">:$cycles,
                        DefaultValuedParameter<"bool", "false">:$unordered,
                        DefaultValuedParameter<"bool", "false">:$asynchronous);
  let assemblyFormat = [{
    `<` $unit (`,` struct($cycles, $unordered, $asynchronous)^)? `>`
  }];
}

#endif // PUMICE_DIALECT_THREAD_IR_THREAD_TD
