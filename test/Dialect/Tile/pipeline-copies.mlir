// DEFINE: %{tile} = pumice compile %s --emit tile \
// DEFINE:   --perf-config gemm:mPerBlock=64,nPerBlock=64,kPerBlock=64,numStages=
// RUN: %{tile}5 --arch gfx950 | FileCheck %s --check-prefixes=COPY,CHECKED
// RUN: %{tile}5 --arch sm_90 | FileCheck %s --check-prefix=COPY --implicit-check-not=scf.if
// RUN: %{tile}3 --arch gfx950 | FileCheck %s --check-prefix=NONE
// RUN: %{tile}5 --arch gfx942 | FileCheck %s --check-prefix=NONE

// The weights go to LDS as they are. The other operand is computed on, and so
// keeps its registers and its two buffers.
// COPY:         tile.lds_alloc {{.*}}<3 x 4096 x f16>
// CHECKED:      %[[OFF:.*]] = tile.misalignment %arg1 mod 4
// COPY-COUNT-2: tile.copy %arg1
// COPY:         tile.lds_alloc {{.*}}<2 x 4096 x f16>
// COPY:         tile.await_copies %{{[0-9]+}} leaving 1
// COPY:         scf.for %[[I:[^ ]*]] =
// COPY:           tile.copy %arg1 {{.*}} trip %[[I]] stage 2
// COPY:           tile.load %arg0
// COPY:           tile.dot
// COPY:           tile.await_copies %{{[0-9]+}} leaving 1
// CHECKED:        arith.cmpi ne, %[[OFF]]
// CHECKED:        scf.if
// CHECKED:          tile.load %arg1
// CHECKED:          tile.lds_store {{.*}} trip %[[I]] stage 1
// COPY:           tile.barrier
// COPY:         tile.await_copies %{{[0-9]+}} leaving 0

// NONE-NOT: tile.copy
// NONE:     tile.lds_alloc {{.*}}<2 x 4096 x f16>
// NONE-NOT: tile.copy
func.func @relu_dot(%a: !migraphx.shaped<64x512xf16, 512x1>,
                    %b: !migraphx.shaped<512x64xf16, 1x512>)
    -> !migraphx.shaped<64x64xf16, 64x1> attributes {rock.kernel = "mixr"} {
  %0 = migraphx.relu %a : <64x512xf16, 512x1> -> <64x512xf16, 512x1>
  %1 = migraphx.dot %0, %b : <64x512xf16, 512x1>, <512x64xf16, 1x512> -> <64x64xf16, 64x1>
  return %1 : !migraphx.shaped<64x64xf16, 64x1>
}
