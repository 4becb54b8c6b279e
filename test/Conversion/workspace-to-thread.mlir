// DEFINE: %{expand} = pumice-opt --tile-lower-buffer-rsrc --tile-expand --split-input-file --verify-diagnostics
// RUN: sed 's/ARCH/gfx942/; s/LANES/[1], [2], [4], [8], [16], [0]/' %s | %{expand} \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CDNA --implicit-check-not='syncscope("agent")'
// RUN: sed 's/ARCH/gfx1201/; s/LANES/[1], [2], [4], [8], [16]/' %s | %{expand} \
// RUN:   | FileCheck %s --check-prefixes=CHECK,RDNA --implicit-check-not='syncscope("agent")'
// RUN: sed 's/ARCH/sm_90/; s/LANES/[1], [2], [4], [8], [16]/' %s | %{expand} \
// RUN:   | FileCheck %s --check-prefixes=CHECK,HOPPER

!tile = tensor<64xf32, #tile.layout<(64), register = [], lane = [LANES], wave = [[32]]>>
!ticket = !tile.lds<1 x 1 x i32>

// Each buffer is writable zeros, in whole multiples of 256 bytes.
// CHECK: llvm.mlir.global internal @merge.workspace0(#llvm.zero) {addr_space = 1 : i32, alignment = 256 : i64} : !llvm.array<768 x i8>
// CHECK: llvm.mlir.global internal @merge.workspace1(#llvm.zero) {{.*}} : !llvm.array<256 x i8>

// On gfx942 the store goes through the L2, so waiting for it is the release.
// CDNA:      %[[SC1:.*]] = llvm.mlir.constant(16 : i32)
// CDNA:      buffer.store"({{.*}}, %[[SC1]])
// CDNA:      fence syncscope("workgroup") release
// CDNA-NEXT: s.waitcnt
// CDNA-NEXT: s.barrier
// CDNA:      scf.if
// CDNA-NEXT:   atomicrmw add {{.*}} syncscope("agent") monotonic
// CDNA:        scf.if
// CDNA-NEXT:     fence syncscope("agent") acquire
// CDNA-NEXT:     s.waitcnt
// CDNA-NEXT:     atomicrmw add {{.*}} syncscope("agent") monotonic
// CDNA:        llvm.store {{.*}} !llvm.ptr<3>
// CDNA:      s.barrier

// RDNA:      buffer.store
// RDNA:      s.wait.storecnt
// RDNA:      s.barrier
// RDNA:      scf.if
// RDNA-NEXT:   fence syncscope("agent") release
// RDNA:        s.wait.storecnt
// RDNA:        atomicrmw add {{.*}} syncscope("agent") monotonic
// RDNA:        scf.if
// RDNA-NEXT:     fence syncscope("agent") acquire
// RDNA-NEXT:     s.wait.loadcnt
// RDNA:          atomicrmw add {{.*}} syncscope("agent") monotonic
// RDNA:        llvm.store {{.*}} !llvm.ptr<3>
// RDNA:      s.barrier

// HOPPER:      nvvm.barrier
// HOPPER:      scf.if
// HOPPER-NEXT:   fence syncscope("device") release
// HOPPER-NEXT:   atomicrmw add {{.*}} syncscope("device") monotonic
// HOPPER:        scf.if
// HOPPER-NEXT:     fence syncscope("device") acquire
// HOPPER-NEXT:     atomicrmw add
// HOPPER:      nvvm.barrier

// What others have written is not an unordered read.
// CHECK: llvm.load {{.*}} !llvm.ptr<3>
// CHECK: scf.if
// CHECK:   #thread.work<global_read>
func.func @merge(%out: memref<64xf32>) attributes {rock.arch = "ARCH", tile.grid = 3, tile.waves = 2, tile.lds_bytes = 16} {
  %c0 = arith.constant 0 : i32
  %c3 = arith.constant 3 : i32
  %ones = arith.constant dense<1.0> : !tile
  %id = tile.workgroup_id
  %states = tile.workspace : memref<192xf32>
  %counters = tile.workspace : memref<1xi32>
  %ticket = tile.lds_alloc at 0 : !ticket
  tile.store %ones, %states <(64)[3] -> d0 + s0 * 64>[%id] : !tile, memref<192xf32>
  %last = tile.arrive %counters[%c0] of %c3 through %ticket : memref<1xi32>, !ticket
  scf.if %last {
    %0 = tile.load %states <(64) -> d0 * 3> : memref<192xf32> -> !tile
    tile.store %0, %out <(64) -> d0> : !tile, memref<64xf32>
  }
  return
}

// -----

// CHECK: @at_the_limit.workspace1
func.func @at_the_limit() attributes {rock.arch = "ARCH", tile.grid = 1, tile.waves = 1} {
  %0 = tile.workspace : memref<17825536xi8>
  %1 = tile.workspace : memref<256xi8>
  return
}

// -----

func.func @one_byte_over() attributes {rock.arch = "ARCH", tile.grid = 1, tile.waves = 1} {
  %0 = tile.workspace : memref<17825536xi8>
  // expected-error @below {{unsupported: the kernel's workspace has grown to 17826048 bytes, and the limit is 17825792}}
  %1 = tile.workspace : memref<257xi8>
  return
}
