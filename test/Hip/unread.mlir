// RUN: pumice compile %s --emit hip | FileCheck %s

// Of three carried values one is read only in the loop, one only after it, and
// one never. Of two chosen values, one is read.
// CHECK:      f32 [[INSIDE:carried[0-9]+]] = 1.0f;
// CHECK-NEXT: f32 [[AFTER:carried[0-9]+]] = 1.0f;
// CHECK-NEXT: #pragma nounroll
// CHECK:        [[INSIDE]] = [[SUM:v[0-9]+]];
// CHECK-NEXT:   [[AFTER]] = [[SUM]];
// CHECK-NEXT: }
// CHECK-NEXT: f32 [[CHOSEN:chosen[0-9]+]];
// CHECK-NEXT: if (
// CHECK-NEXT:   [[CHOSEN]] = [[AFTER]];
// CHECK-NEXT: } else {
// CHECK-NEXT:   [[CHOSEN]] = 1.0f;
// CHECK-NEXT: }

llvm.func amdgpu_kernelcc @unread(%out: !llvm.ptr<1>)
    attributes {rock.arch = "gfx950", tile.grid = 1, tile.waves = 1} {
  %first = llvm.mlir.constant(1 : i32) : i32
  %last = llvm.mlir.constant(4 : i32) : i32
  %one = llvm.mlir.constant(1.0 : f32) : f32
  %none = llvm.mlir.poison : f32
  %loop:3 = scf.for %i = %first to %last step %first
      iter_args(%inside = %one, %never = %none, %after = %one) -> (f32, f32, f32) : i32 {
    %sum = llvm.fadd %inside, %one : f32
    scf.yield %sum, %none, %sum : f32, f32, f32
  }
  %less = llvm.fcmp "olt" %one, %loop#2 : f32
  %branch:2 = scf.if %less -> (f32, f32) {
    scf.yield %none, %loop#2 : f32, f32
  } else {
    scf.yield %none, %one : f32, f32
  }
  llvm.store %branch#1, %out : f32, !llvm.ptr<1>
  llvm.return
}
