// DEFINE: %{lower} = pumice-opt --tile-lower-buffer-rsrc --mlir-print-local-scope
// RUN: sed s/ARCH/gfx908/ %s | %{lower} | FileCheck %s -DWORD=0x00027000 --check-prefixes=CHECK,BUFFER
// RUN: sed s/ARCH/gfx90a/ %s | %{lower} | FileCheck %s -DWORD=0x00027000 --check-prefixes=CHECK,BUFFER
// RUN: sed s/ARCH/gfx942/ %s | %{lower} | FileCheck %s -DWORD=0x00027000 --check-prefixes=CHECK,BUFFER
// RUN: sed s/ARCH/gfx950/ %s | %{lower} | FileCheck %s -DWORD=0x00027000 --check-prefixes=CHECK,BUFFER
// RUN: sed s/ARCH/gfx1030/ %s | %{lower} | FileCheck %s -DWORD=0x31014000 --check-prefixes=CHECK,POINTER
// RUN: sed s/ARCH/gfx1100/ %s | %{lower} | FileCheck %s -DWORD=0x31014000 --check-prefixes=CHECK,BUFFER
// RUN: sed s/ARCH/gfx1201/ %s | %{lower} | FileCheck %s -DWORD=0x31014000 --check-prefixes=CHECK,BUFFER
// RUN: sed s/ARCH/gfx1250/ %s | %{lower} | FileCheck %s -DWORD=0x00000000 --check-prefixes=CHECK,BUFFER

// The word of another family would make every load read 0, so none is a default.
// RUN: sed s/ARCH/gfx1300/ %s | %exits 1 %{lower} 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: unsupported: unknown target 'gfx1300'
// RUN: sed s/ARCH// %s | %exits 1 %{lower} 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: the kernel names no target

!tile = tensor<64xf32>
!huge = memref<2147483648xf32>

module attributes {rock.arch = "ARCH"} {

// CHECK-LABEL: func @copy
// CHECK-NEXT: %[[IN:.*]] = tile.buffer_rsrc %arg0 <()> bytes 256 flags [[WORD]]
// CHECK-NEXT: tile.load %[[IN]] <(64) -> d0>
// CHECK-NEXT: %[[OUT:.*]] = tile.buffer_rsrc %arg1 <()> bytes 256 flags [[WORD]]
// CHECK-NEXT: tile.store %{{.*}}, %[[OUT]]
func.func @copy(%in: memref<64xf32>, %out: memref<64xf32>) {
  %0 = tile.load %in <(64) -> d0> : memref<64xf32> -> !tile
  tile.store %0, %out <(64) -> d0> : !tile, memref<64xf32>
  return
}

// No offset may be negative, so the descriptor starts in the padding.
// CHECK-LABEL: func @padding
// CHECK-NEXT: tile.buffer_rsrc %arg0 <() -> -8> bytes 256
// CHECK-NEXT: tile.load %{{.*}} <(64) -> d0 where d0 in [2, 63]>
func.func @padding(%in: memref<62xf32>) -> !tile {
  %0 = tile.load %in <(64) -> d0 - 2 where d0 in [2, 63]> : memref<62xf32> -> !tile
  return %0 : !tile
}

// CHECK-LABEL: func @buffer_over_2_gib
// CHECK-NEXT: tile.buffer_rsrc %arg0 <()[33554432] -> s0 * 256>[%arg1] bytes 256
// CHECK-NEXT: tile.load %{{.*}} <(64) -> d0> :
func.func @buffer_over_2_gib(%in: !huge, %i: i32) -> !tile {
  %0 = tile.load %in <(64)[33554432] -> d0 + s0 * 64>[%i] : !huge -> !tile
  return %0 : !tile
}

// CHECK-LABEL: func @tile_over_2_gib
// CHECK-NEXT: tile.load %arg0
func.func @tile_over_2_gib(%in: !huge) -> !tile {
  %0 = tile.load %in <(64) -> d0 * 33554432> : !huge -> !tile
  return %0 : !tile
}

// CHECK-LABEL: func @atomic
// BUFFER-NEXT: tile.buffer_rsrc
// POINTER-NEXT: tile.store %arg0, %arg1
func.func @atomic(%v: !tile, %out: memref<64xf32>) {
  tile.store %v, %out <(64) -> d0> accumulate : !tile, memref<64xf32>
  return
}

}
