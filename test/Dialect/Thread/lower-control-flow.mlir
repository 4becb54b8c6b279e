// RUN: pumice-opt %s --thread-lower-control-flow | FileCheck %s --implicit-check-not=scf. --implicit-check-not=llvm.cond_br

// CHECK-LABEL: func @known_to_run
// CHECK: llvm.br ^[[BODY:bb[0-9]+]]
// CHECK: llvm.cond_br %{{.*}}, ^[[BODY]]
llvm.func @known_to_run(%out: !llvm.ptr) {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %c8 = llvm.mlir.constant(8 : i32) : i32
  scf.for %i = %c0 to %c8 step %c1 : i32 {
    llvm.store %i, %out : i32, !llvm.ptr
  }
  llvm.return
}

// CHECK-LABEL: func @may_be_empty
// CHECK: llvm.cond_br
// CHECK: llvm.store
// CHECK: llvm.cond_br
llvm.func @may_be_empty(%out: !llvm.ptr, %to: i32) {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  scf.for %i = %c0 to %to step %c1 : i32 {
    llvm.store %i, %out : i32, !llvm.ptr
  }
  llvm.return
}
