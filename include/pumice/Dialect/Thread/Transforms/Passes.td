// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_DIALECT_THREAD_TRANSFORMS_PASSES_TD
#define PUMICE_DIALECT_THREAD_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class ThreadPass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def RemoveDeadCode : ThreadPass<"thread-remove-dead-code"> {
  let summary = "Erase the ops that no effect needs";
  let description = [{
    Erases arithmetic, and the reads and multiplications that have a
    `thread.work`, unless a write, a barrier or a terminator depends on them.
    What a loop only passes from trip to trip is dead too, and becomes poison.
    Any other op may have an effect, and stays. So the pass is safe on any
    `llvm.func`.
  }];
}

def ScheduleInstructions : ThreadPass<"thread-schedule-instructions"> {
  let summary = "Put accesses between the multiplications that hide them";
  let description = [{
    Reorders each block. The multiplications keep their order. LDS reads go
    ahead of their use by the distance in the target table, LDS writes and
    copies are spread out, and arithmetic comes just before what needs it:

        read a, read b, read c, mul a, mul b, mul c
          ->  read a, read b, mul a, read c, mul b, mul c

    No LDS access passes a barrier, and only an `unordered` read passes a global
    write. The reads that a loop starts with are in the order in which it reads
    again, so that a wait for the earliest leaves the others in flight.

    Afterwards the attributes of the `thread` dialect are gone. A function with
    no `thread.work` stays as it is. In any other, the pass fails unless control
    flow is `scf.for` and `scf.if`, and every op but arithmetic has one.
  }];
  let options = [
    Option<"pinsOrder", "pin-order", "bool", "false",
           "Whether an intrinsic after each access and multiplication holds a "
           "compiler that schedules again, such as clang, to this order">,
  ];
}

def LowerControlFlow : ThreadPass<"thread-lower-control-flow"> {
  let summary = "Turn the loops and branches of a thread into blocks";
  let description = [{
    Replaces `scf.for` and `scf.if` in each `llvm.func` by `llvm` branches. A loop
    tests its condition at the bottom, and also once before it unless it is
    known to run.
  }];
}

#endif // PUMICE_DIALECT_THREAD_TRANSFORMS_PASSES_TD
