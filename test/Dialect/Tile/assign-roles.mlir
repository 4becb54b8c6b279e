// `tile-assign-roles` alone, on one loop and on variants of it.
// test/Hopper/roles.test follows whole kernels through the pipeline.

// DEFINE: %{assign} = pumice-opt --tile-assign-roles
// DEFINE: %{none} = %{assign} | FileCheck %s --check-prefix=NONE \
// DEFINE:   --implicit-check-not=tile.roles --implicit-check-not=tile.channel_stages

// RUN: %{assign} %s | FileCheck %s --implicit-check-not=tile.load \
// RUN:   --implicit-check-not=tile.lds_store --implicit-check-not=scf.for
// CHECK:      tile.grid = 8
// CHECK:      %[[LDS:.*]] = tile.lds_alloc swizzle {{.*}} : !tile.lds<3 x 4096 x f16>
// CHECK-NEXT: %[[CHANNEL:.*]] = tile.lds_alloc : !tile.lds<3 x 2 x i64>
// CHECK-NEXT: tile.roles residents 1 producer
// CHECK:        %[[GROUP:.*]] = tile.workgroup_id
// CHECK:        scf.for %[[K:[^ ]*]] =
// CHECK:          tile.acquire %[[CHANNEL]]
// CHECK-NEXT:     tile.bulk_copy %arg0 {{.*}}[%[[K]], %[[GROUP]]] to %[[LDS]] of %[[CHANNEL]]
// CHECK-NEXT:     tile.publish %[[CHANNEL]]{{.*}} with %[[LDS]]
// CHECK:      consumer
// CHECK:        scf.for
// CHECK:          tile.receive %[[CHANNEL]]
// CHECK-NEXT:     tile.dot
// CHECK-NEXT:     tile.await_dots leaving 1
// CHECK:          tile.release %[[CHANNEL]]{{.*}} if
// CHECK:        %[[SUM:.*]] = tile.await_dots %{{.*}} leaving 0
// CHECK:        tile.release %[[CHANNEL]]
// CHECK-NEXT:   tile.store %[[SUM]]

// Three workgroups take turns at the eight tiles, in both roles.
// RUN: sed 's/stages = 3/&, tile.max_grid = 3, tile.residents = 2/' %s | %{assign} \
// RUN:   | FileCheck %s --check-prefix=TURNS
// TURNS: tile.grid = 3
// TURNS: tile.roles residents 2 producer
// TURNS:   scf.for %[[TILE:[^ ]*]] = {{.*}} to %c8_i32 step %c3_i32
// TURNS:     tile.bulk_copy {{.*}}, %[[TILE]]] to
// TURNS: consumer
// TURNS:   scf.for %[[TILE:[^ ]*]] = {{.*}} to %c8_i32 step %c3_i32
// TURNS:     tile.store {{.*}}[%[[TILE]]] :

// The loop does not ask for channels, or for too few stages to make a ring.
// RUN: sed 's/{tile.channel_stages = 3}//' %s | %{none}
// RUN: sed 's/stages = 3/stages = 1/' %s | %{none}

// The operand is changed on its way to LDS, which a copy cannot do.
// RUN: sed 's/^    tile.lds_store %%tile/%minus = arith.negf %%tile : !loaded tile.lds_store %minus/' %s \
// RUN:   | %{none}

// The kernel writes the buffer, so the producer could read it too early.
// RUN: sed 's/^    scf.yield/tile.store %%tile, %a <(1, 64, 64) -> d1 * 64 + d2> : !loaded, !input &/' %s \
// RUN:   | %{none}

// A channel's position counts iterations, so the loop must too.
// RUN: sed 's/step %c1/step %c4/' %s | %{none}

// The target has no wave roles.
// RUN: sed 's/"sm_90a"/"sm_90"/' %s | %{none}

// NONE: scf.for
// NONE:   tile.load
// NONE:   tile.lds_store
// NONE:   tile.await_dots %{{.*}} leaving 0

#loaded = #tile.layout<(1, 64, 64),
    register = [[0, 0, 1], [0, 0, 2], [0, 0, 4], [0, 16, 0], [0, 32, 0]],
    lane = [[0, 0, 8], [0, 0, 16], [0, 0, 32], [0, 1, 0], [0, 2, 0]], wave = [[0, 4, 0], [0, 8, 0]]>
#lhs = #tile.layout<(1, 64, 64),
    register = [[0, 0, 1], [0, 0, 8], [0, 8, 0], [0, 0, 16], [0, 0, 32], [0, 16, 0], [0, 32, 0]],
    lane = [[0, 0, 2], [0, 0, 4], [0, 1, 0], [0, 2, 0], [0, 4, 0]], wave = [[0, 0, 0], [0, 0, 0]]>
#rhs = #tile.layout<(64, 1, 64),
    register = [[0, 0, 1], [8, 0, 0], [0, 0, 8], [0, 0, 16], [0, 0, 32]],
    lane = [[0, 0, 2], [0, 0, 4], [1, 0, 0], [2, 0, 0], [4, 0, 0]], wave = [[16, 0, 0], [32, 0, 0]]>
#sum = #tile.layout<(64, 64, 1),
    register = [[0, 1, 0], [0, 8, 0], [0, 16, 0], [0, 32, 0], [8, 0, 0]],
    lane = [[0, 2, 0], [0, 4, 0], [1, 0, 0], [2, 0, 0], [4, 0, 0]], wave = [[16, 0, 0], [32, 0, 0]]>
!loaded = tensor<1x64x64xf16, #loaded>
!lhs = tensor<1x64x64xf16, #lhs>
!rhs = tensor<64x1x64xf16, #rhs>
!sum = tensor<64x64x1xf32, #sum>
!input = memref<131072xf16>
!output = memref<32768xf32>
!lds = !tile.lds<1 x 4096 x f16>

func.func @gram(%a: !input, %c: !output, %zero: !sum)
    attributes {rock.arch = "sm_90a", tile.grid = 8, tile.waves = 4} {
  %group = tile.workgroup_id
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %sum = scf.for %k = %c0 to %c4 step %c1 iter_args(%old = %zero) -> !sum : i32 {
    %tile = tile.load %a <(1, 64, 64)[4, 8] -> d1 * 256 + d2 + s0 * 64 + s1 * 16384>[%k, %group]
        : !input -> !loaded
    %lds = tile.lds_alloc swizzle [1, 2, 4, 8, 16, 32, 72, 144, 288, 512, 1024, 2048] : !lds
    tile.lds_store %tile, %lds <(1, 64, 64) -> d1 * 64 + d2> : !loaded, !lds
    %lhs = tile.lds_view %lds <(1, 64, 64) -> d1 * 64 + d2> : !lds -> !lhs
    %rhs = tile.lds_view %lds <(64, 1, 64) -> d0 * 64 + d2> : !lds -> !rhs
    %started = tile.dot %lhs, %rhs, %old by "wgmma.k16.f32.f16.f16" : !lhs, !rhs -> !sum
    %new = tile.await_dots %started leaving 0 : !sum
    scf.yield %new : !sum
  } {tile.channel_stages = 3}
  tile.store %sum, %c <(64, 64, 1)[8] -> d0 * 64 + d1 + s0 * 4096>[%group] : !sum, !output
  return
}
