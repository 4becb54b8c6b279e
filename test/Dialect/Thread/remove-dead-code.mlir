// RUN: pumice-opt %s --thread-remove-dead-code | FileCheck %s

// The last release printed no thread.work, and left nothing dead.
// RUN: pumice-opt %S/../../Target/Inputs/thread-version1.mlir > %t
// RUN: pumice-opt %t --thread-remove-dead-code --thread-schedule-instructions | diff %t -

llvm.func @__ocml_sin_f32(f32) -> f32
llvm.func @unknown(f32) -> f32

// CHECK-LABEL: func @unused
// CHECK-NEXT: llvm.return
llvm.func @unused(%lds: !llvm.ptr<3>, %word: i32) {
  %0 = llvm.load volatile %lds {thread.work = #thread.work<lds_read, cycles = 2>} : !llvm.ptr<3> -> f32
  %1 = llvm.fadd %0, %0 : f32
  %2 = llvm.call_intrinsic "llvm.amdgcn.exp2"(%1) : (f32) -> f32
  %3 = llvm.call @__ocml_sin_f32(%2) : (f32) -> f32
  %4 = llvm.call_intrinsic "llvm.amdgcn.readfirstlane"(%word) : (i32) -> i32
  llvm.return
}

// CHECK-LABEL: func @effects_without_work
// CHECK-NEXT: llvm.load volatile
// CHECK-NEXT: llvm.fadd
// CHECK-NEXT: llvm.store
// CHECK-NEXT: buffer.atomic.add
// CHECK-NEXT: s.barrier
// CHECK-NEXT: sched.barrier
// CHECK-NEXT: llvm.no.such.intrinsic
// CHECK-NEXT: llvm.call @unknown
// CHECK-NEXT: llvm.fmul
// CHECK-NEXT: llvm.return
llvm.func @effects_without_work(%out: !llvm.ptr<1>, %rsrc: !llvm.ptr<8>, %x: f32, %i: i32) -> f32 {
  %0 = llvm.load volatile %out : !llvm.ptr<1> -> f32
  %1 = llvm.fadd %x, %x : f32
  llvm.store %1, %out : f32, !llvm.ptr<1>
  %2 = llvm.call_intrinsic "llvm.amdgcn.raw.ptr.buffer.atomic.add"(%i, %rsrc, %i, %i, %i) : (i32, !llvm.ptr<8>, i32, i32, i32) -> i32
  llvm.call_intrinsic "llvm.amdgcn.s.barrier"() : () -> ()
  llvm.call_intrinsic "llvm.amdgcn.sched.barrier"(%i) : (i32) -> ()
  llvm.call_intrinsic "llvm.no.such.intrinsic"() : () -> ()
  %3 = llvm.call @unknown(%x) : (f32) -> f32
  %4 = llvm.fmul %x, %x : f32
  llvm.return %4 : f32
}

// The product feeds only itself.
// CHECK-LABEL: func @carried
// CHECK:      scf.for
// CHECK-NEXT:   %[[SUM:.*]] = llvm.fadd
// CHECK-NEXT:   %[[NONE:.*]] = llvm.mlir.poison
// CHECK-NEXT:   scf.yield %[[SUM]], %[[NONE]]
llvm.func @carried(%x: f32, %from: i32, %to: i32, %by: i32) -> f32 {
  %r:2 = scf.for %i = %from to %to step %by iter_args(%sum = %x, %product = %x) -> (f32, f32) : i32 {
    %0 = llvm.fadd %sum, %x : f32
    %1 = llvm.fmul %product, %x : f32
    scf.yield %0, %1 : f32, f32
  }
  llvm.return %r#0 : f32
}

// CHECK-LABEL: func @branches
// CHECK-NEXT: scf.if
// CHECK-NEXT:   llvm.store
// CHECK-NEXT: }
// CHECK-NEXT: %[[PASSED:.*]] = llvm.fmul
// CHECK-NEXT: llvm.br ^bb1(%[[PASSED]]
llvm.func @branches(%out: !llvm.ptr<1>, %x: f32, %test: i1) -> f32 {
  scf.if %test {
    %0 = llvm.fadd %x, %x : f32
  }
  scf.if %test {
    llvm.store %x, %out : f32, !llvm.ptr<1>
  }
  %1 = llvm.fmul %x, %x : f32
  llvm.br ^next(%1 : f32)
^next(%y: f32):
  llvm.return %y : f32
}
