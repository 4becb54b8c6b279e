// RUN: pumice-opt %s --thread-to-binary --split-input-file --verify-diagnostics | FileCheck %s

// expected-error @below {{a kernel's name must be printable ASCII}}
llvm.func amdgpu_kernelcc @".text"() attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 1} {
  llvm.return
}

// -----

// expected-error @below {{expected a kernel with a grid; run tile-to-thread first}}
module {}

// -----

llvm.mlir.global internal @huge(#llvm.zero) {addr_space = 1 : i32} : !llvm.array<4456449 x i32>
// expected-error @below {{unsupported: the kernel's writable globals take 17825796 bytes, and the limit is 17825792}}
llvm.func amdgpu_kernelcc @greedy() attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 1} {
  llvm.return
}

// -----

// This case is last because linking resets the command line, and so the passes.
// CHECK-NOT:  llvm.func
// CHECK:      tile.binary "empty" {arch = "gfx1100", block = 64 : i64, grid = 7 : i64, lds_bytes = 0 : i64,
// CHECK-SAME:   object = "\7FELF
// CHECK-SAME:   wave_size = 32 : i64, zero_prefill = array<i64>}
llvm.func amdgpu_kernelcc @empty(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>)
    attributes {rock.arch = "gfx1100", tile.grid = 7, tile.waves = 2} {
  llvm.return
}
