// RUN: pumice-opt %s --thread-lower-control-flow | %compare

// `%n` may be 0, so the condition is tested once before the loop, and then at
// the end of each iteration.

llvm.func @count(%out: !llvm.ptr, %n: i32) {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    llvm.store %i, %out : i32, !llvm.ptr
  }
  llvm.return
}

// After:
// llvm.func @count(%out: !llvm.ptr, %n: i32) {
//   %c0 = llvm.mlir.constant(0 : i32) : i32
//   %c1 = llvm.mlir.constant(1 : i32) : i32
//   %runs = llvm.icmp "slt" %c0, %n : i32
//   llvm.cond_br %runs, ^bb1(%c0 : i32), ^bb2
// ^bb1(%i: i32):  // 2 preds: ^bb0, ^bb1
//   llvm.store %i, %out : i32, !llvm.ptr
//   %next = llvm.add %i, %c1 : i32
//   %again = llvm.icmp "slt" %next, %n : i32
//   llvm.cond_br %again, ^bb1(%next : i32), ^bb2
// ^bb2:  // 2 preds: ^bb0, ^bb1
//   llvm.return
// }
