// RUN: sed 's/STAGES/1/' %s | pumice-opt --tile-pipeline | FileCheck %s --check-prefixes=CHECK,ONE
// RUN: sed 's/STAGES/2/' %s | pumice-opt --tile-pipeline --mlir-print-local-scope | FileCheck %s --check-prefixes=CHECK,TWO
// RUN: sed 's/STAGES/3/' %s | pumice-opt --tile-pipeline | FileCheck %s --check-prefixes=CHECK,THREE

!buffer = memref<512xf32>
!tile = tensor<64xf32>
!sum = tensor<1xf32>
!lds = !tile.lds<1 x 64 x f32>

// CHECK-LABEL: func @staged
// ONE-NOT:  tile.load
// ONE:      scf.for
// ONE-NEXT:   tile.load

// Trips 0 and 1 are fetched ahead, and the last two trips fetch nothing.
// TWO-DAG: tile.lds_alloc : !tile.lds<1 x 64 x f32>
// TWO-DAG: tile.load %arg0 <(64) -> d0>
// TWO-DAG: tile.lds_store
// TWO-DAG: tile.load %arg0 <(64) -> d0 + 64>
// TWO:     scf.for
// TWO:       tile.lds_load
// TWO:       tile.lds_store
// TWO:       tile.load %arg0 <(64)[8] -> d0 + s0 * 64 + 128 where s0 in [0, 5]>

// THREE:     tile.lds_alloc : !tile.lds<2 x 64 x f32>
// THREE:     scf.for %[[I:[^ ]*]] =
// THREE-DAG:   tile.lds_store {{.*}} trip %[[I]] stage 1 :
// THREE-DAG:   tile.lds_load {{.*}} trip %[[I]] :
func.func @staged(%in: !buffer, %zero: !sum) -> !sum
    attributes {rock.arch = "gfx942", tile.waves = 1} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  %sum = scf.for %i = %c0 to %c8 step %c1 iter_args(%old = %zero) -> !sum : i32 {
    %0 = tile.load %in <(64)[8] -> d0 + s0 * 64>[%i] : !buffer -> !tile
    %lds = tile.lds_alloc : !lds
    tile.lds_store %0, %lds <(64) -> d0> : !tile, !lds
    %1 = tile.lds_load %lds <(64) -> d0> : !lds -> !tile
    %2 = tile.dot %1, %1, %old : !tile, !tile -> !sum
    scf.yield %2 : !sum
  } {tile.stages = STAGES}
  return %sum : !sum
}

// A trip may read what the one before has written.
// CHECK-LABEL: func @written_buffer
// CHECK-NOT:  tile.load
// CHECK:      scf.for
// CHECK-NEXT:   tile.load
func.func @written_buffer(%in: !buffer, %zero: !sum) -> !sum
    attributes {rock.arch = "gfx942", tile.waves = 1} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c7 = arith.constant 7 : i32
  %sum = scf.for %i = %c0 to %c7 step %c1 iter_args(%old = %zero) -> !sum : i32 {
    %0 = tile.load %in <(64)[7] -> d0 + s0 * 64>[%i] : !buffer -> !tile
    %1 = tile.dot %0, %0, %old : !tile, !tile -> !sum
    tile.store %1, %in <(1)[7] -> s0 * 64 + 64>[%i] : !sum, !buffer
    scf.yield %1 : !sum
  } {tile.stages = STAGES}
  return %sum : !sum
}

// Ping-pong needs a second buffer.
// CHECK-LABEL: func @ping_pong
// ONE-NOT: {{tile.lag|tile.phase}}
// TWO-NOT: {{tile.lag|tile.phase}}
// THREE:      tile.lag
// THREE-NEXT: scf.for
// THREE:        tile.lds_load
// THREE-NEXT:   tile.phase multiplies
// THREE-NEXT:   tile.dot
// THREE-NEXT:   tile.phase{{$}}
// THREE:      }
// THREE-NEXT: tile.catch_up
func.func @ping_pong(%in: !buffer, %zero: !sum) -> !sum
    attributes {rock.arch = "gfx942", tile.waves = 8} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  %sum = scf.for %i = %c0 to %c8 step %c1 iter_args(%old = %zero) -> !sum : i32 {
    %0 = tile.load %in <(64)[8] -> d0 + s0 * 64>[%i] : !buffer -> !tile
    %lds = tile.lds_alloc : !lds
    tile.lds_store %0, %lds <(64) -> d0> : !tile, !lds
    %1 = tile.lds_load %lds <(64) -> d0> : !lds -> !tile
    %2 = tile.dot %1, %1, %old : !tile, !tile -> !sum
    scf.yield %2 : !sum
  } {tile.stages = STAGES, tile.ping_pong}
  return %sum : !sum
}
