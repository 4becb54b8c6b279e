// DEFINE: %{expand} = pumice-opt --tile-lower-buffer-rsrc --tile-to-thread
// RUN: sed s/ARCH/gfx1100/ %s | %{expand} | FileCheck %s --check-prefix=AMD --implicit-check-not=scf.if
// RUN: sed s/ARCH/sm_90/ %s | %{expand} | FileCheck %s --check-prefix=PTX

!data = memref<4096xf32>
!offsets = tensor<32x1xi64, #tile.layout<(32, 1), register = [], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]], wave = []>>
!tile = tensor<32x4xf32, #tile.layout<(32, 4), register = [[0, 1], [0, 2]], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]], wave = []>>

// PTX needs vectors aligned, and these offsets may be odd.
// AMD-LABEL: @any_offsets
// AMD: buffer.load{{.*}} -> vector<4xi32>
// PTX-LABEL: @any_offsets
// PTX-COUNT-4: ld.global.nc.u32
func.func @any_offsets(%in: !data, %table: memref<32xi64>, %out: !data) attributes {rock.arch = "ARCH", tile.grid = 1, tile.waves = 1} {
  %0 = tile.load %table <(32, 1) -> d0> : memref<32xi64> -> !offsets
  %1 = tile.gather %0 <(32, 4) -> d1> from %in : !data : !offsets -> !tile
  tile.store %1, %out <(32, 4) -> d0 * 4 + d1> : !tile, !data
  return
}

// Each offset is a multiple of 12, or is never followed.
// PTX-LABEL: @aligned_offsets
// PTX: ld.global.nc.v4.u32
func.func @aligned_offsets(%in: !data, %table: memref<32xi64>, %out: !data) attributes {rock.arch = "ARCH", tile.grid = 1, tile.waves = 1} {
  %0 = tile.load %table <(32, 1) -> d0> : memref<32xi64> -> !offsets
  %twelve = arith.constant dense<12> : !offsets
  %none = arith.constant dense<-1> : !offsets
  %1 = arith.muli %0, %twelve : !offsets
  %2 = arith.cmpi slt, %0, %twelve : !offsets
  %3 = arith.select %2, %1, %none : tensor<32x1xi1, #tile.layout<(32, 1), register = [], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]], wave = []>>, !offsets
  %4 = tile.gather %3 <(32, 4) -> d1> from %in : !data : !offsets -> !tile
  tile.store %4, %out <(32, 4) -> d0 * 4 + d1> : !tile, !data
  return
}
