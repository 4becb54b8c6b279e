// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Passes on thread code
//
// These prepare the code of one thread for LLVM's back end.

#ifndef PUMICE_DIALECT_THREAD_TRANSFORMS_PASSES_TD
#define PUMICE_DIALECT_THREAD_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class ThreadPass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def RemoveDeadCode : ThreadPass<"thread-remove-dead-code"> {
  let summary = "Erase ops whose results are never needed";
  let description = [{
    Erases arithmetic, and reads and multiplications that are marked with
    `thread.work`, unless a write, a barrier or a terminator depends on them. A
    value that a loop only passes from one iteration to the next is dead too,
    and is replaced by poison.

    Any other op may have a side effect, and stays. So the pass is safe on any
    `llvm.func`.
  }];
}

def ScheduleInstructions : ThreadPass<"thread-schedule-instructions"> {
  let summary =
      "Interleave memory accesses with the multiplications that hide their latency";
  let description = [{
    Reorders the ops of each block. The multiplications keep their order. An LDS
    read is placed ahead of its use by the number of cycles in the target table.
    LDS writes and copies are spread among the multiplications, and arithmetic
    is placed just before its first use.

    No LDS access crosses a barrier. A global read crosses a global write only
    if it is marked `unordered`. The reads before a loop that feed its first
    iteration are put in the same order as those inside it, so that waiting for
    the earliest leaves the others in flight. On CDNA and gfx1250, a long loop
    also lowers its wave's priority as it nears the barrier, so that a wave that
    is behind can catch up.

    Afterwards the attributes of the `thread` dialect are gone. A function with
    no `thread.work` is left as it is. In any other function, control flow must
    be `scf.for` and `scf.if`, and every op but arithmetic must have a
    `thread.work`; otherwise the pass fails.
  }];
  let options = [
    Option<"pinsOrder", "pin-order", "bool", "false",
           "Put a scheduling barrier after each access and multiplication, so "
           "that clang keeps this order">,
  ];
}

def LowerControlFlow : ThreadPass<"thread-lower-control-flow"> {
  let summary = "Lower a thread's loops and branches to basic blocks";
  let description = [{
    Replaces `scf.for` and `scf.if` in each `llvm.func` by `llvm` branches. A
    loop tests its condition at the bottom, because with a test at the top LLVM
    copies every loop-carried register in each iteration. Unless the loop is
    known to run at least once, the condition is also tested before it.
  }];
}

#endif // PUMICE_DIALECT_THREAD_TRANSFORMS_PASSES_TD
