// RUN: pumice compile %s --emit hip | FileCheck %s
// RUN: pumice-opt %s --thread-to-hip-binary | FileCheck %s --check-prefix=BINARY
// BINARY: tile.binary "sample" {arch = "gfx950", block = 128 : i64, grid = 3 : i64

// Thread code has been written for one target.
// RUN: %exits 1 pumice compile %s --emit hip --arch gfx942 2>&1 | FileCheck %s --check-prefix=ARCH
// ARCH: thread code cannot take another target

// Only the route needs clang, and no file is left without it.
// RUN: rm -f %t.hsaco
// RUN: %exits 77 %S/Inputs/without-path pumice compile %s --route hip -o %t.hsaco 2>&1 | FileCheck %s --check-prefix=CLANG
// RUN: test ! -e %t.hsaco
// RUN: %S/Inputs/without-path pumice compile %s --emit hip | FileCheck %s
// CLANG: the HIP route needs clang-22 in PATH

// CHECK: Launch 3 workgroups of 128 threads
// CHECK: Fill arg0 with zeros before each launch.
// CHECK: --hip-device-lib=ocml.bc

// An intrinsic that the printer has never heard of is declared by its symbol.
// CHECK:      f16x4 ds_read_tr16_b64_v4f16(lds_ptr)
// CHECK-NEXT:   __asm("llvm.amdgcn.ds.read.tr16.b64.v4f16");
// CHECK: extern "C" __attribute__((device)) f32 __ocml_tanh_f32(f32);

// Only what has the flag may be fused.
// CHECK: #pragma clang fp contract(off)
// CHECK: ds_read_tr16_b64_v4f16(lds_ptr(lds))
// CHECK: fusable_mul([[X:v[0-9]+]], [[X]]) + [[X]]
// CHECK: __hip_atomic_fetch_add((f32 *)global_ptr(arg0)
// CHECK:      extern "C" __attribute__((global, amdgpu_flat_work_group_size(128, 128))) void
// CHECK-NEXT: sample(void *arg0) {

llvm.mlir.global internal @sample.lds() {addr_space = 3 : i32, alignment = 16} : !llvm.array<512 x i8>
llvm.func @__ocml_tanh_f32(f32) -> f32
llvm.func amdgpu_kernelcc @sample(%out: !llvm.ptr<1> {rock.zero_prefill})
    attributes {rock.arch = "gfx950", tile.grid = 3, tile.waves = 2} {
  %lds = llvm.mlir.addressof @sample.lds : !llvm.ptr<3>
  %one = llvm.mlir.constant(1 : i32) : i32
  %read = llvm.call_intrinsic "llvm.amdgcn.ds.read.tr16.b64"(%lds) : (!llvm.ptr<3>) -> vector<4xf16>
  %half = llvm.extractelement %read[%one : i32] : vector<4xf16>
  %x = llvm.fpext %half : f16 to f32
  %square = llvm.fmul %x, %x {fastmathFlags = #llvm.fastmath<contract>} : f32
  %sum = llvm.fadd %square, %x : f32
  %y = llvm.call @__ocml_tanh_f32(%sum) : (f32) -> f32
  %old = llvm.atomicrmw fadd %out, %y syncscope("agent") monotonic : !llvm.ptr<1>, f32
  llvm.return
}
