// DEFINE: %{flags} = --perf-config gemm:mPerBlock=128,nPerBlock=128,kPerBlock=32,numWaves=4,numStages=2

// The figures are those of the compiled kernel.
// RUN: pumice compile %s %{flags} -o %t.hsaco --launch-json %t.json
// RUN: llvm-readelf --notes %t.hsaco > %t.s
// RUN: pumice explain %s %{flags} > %t.txt
// RUN: cat %t.json %t.s %t.txt | FileCheck %s

// CHECK:       "lds_bytes": [[#LDS:]]
// CHECK:       .vgpr_count: [[#VGPRS:]]
// CHECK:       {{^}}<b>&"kernel on gfx942
// CHECK:       Time
// CHECK-NEXT:    {{[0-9.]+}} microseconds on the MI300X, modelled: {{.*}} TFLOPS, {{.*}} bound by too few workgroups
// CHECK:       Config
// CHECK-NEXT:    gemm:mPerBlock=128,nPerBlock=128,kPerBlock=32,numWaves=4,
// CHECK-NEXT:    4 workgroups of 4 waves of 64 lanes
// CHECK:       Registers and occupancy
// CHECK-NEXT:    [[#VGPRS]] vector and {{[0-9]+}} scalar registers; 0 spilled
// CHECK-NEXT:    workgroups on a {{(pair of )?}}compute unit{{s?}}: {{[1-8]}}, limited by
// CHECK:       Narrowed loads
// CHECK-NEXT:    128x128x1xf16 from argument 2 is loaded as 1x128x1xf16
// CHECK-EMPTY:
// CHECK:       Layout conflicts
// CHECK-DAG:     layouts compete for
// CHECK-DAG:     winner:
// CHECK-DAG:     128x128x1xf32 {{.*}} of tile.dot (matrix, 65536 bytes): taken by
// CHECK:       Remaining conversions
// CHECK:         for tile.dot, through LDS: cost {{[0-9]+}} in each of 8 trips, from L{{[0-9]+}}, to L{{[0-9]+}}
// CHECK:       LDS over time: [[#LDS]] of 65536 bytes
// CHECK-NEXT:    {{[0-9]+}} to {{[0-9]+ \.*#+\.*}} {{.*}} x f16, read as
// CHECK:       Layouts
// CHECK-NEXT:    L0: (

// RUN: pumice explain %s %{flags} --no-narrow-loads --arch gfx1100 | FileCheck %s --check-prefix=WIDE
// WIDE:      on gfx1100
// WIDE:      Narrowed loads
// WIDE-NEXT:   none

// Later stages can be explained too.
// RUN: pumice compile %s --emit rock -o %t.rock
// RUN: pumice explain - %{flags} < %t.rock | FileCheck %s --check-prefix=ROCK
// ROCK: is loaded as 1x128x1xf16
// RUN: pumice compile %s --emit tile | pumice explain - | FileCheck %s --check-prefix=TILE
// TILE: Layout conflicts
// TILE-NEXT: none
// TILE: LDS over time

// RUN: pumice explain %s %{flags} --html %t.html
// RUN: FileCheck %s --check-prefix=HTML --input-file %t.html --implicit-check-not='{{<b>&|src=|href="[^#]|url\(}}'
// HTML: <title>&lt;b&gt;&amp;&quot;kernel on gfx942</title>
// HTML: <a href="#L0">
// HTML: <h2>LDS banks</h2>
// HTML: <td
// HTML: <figure id=L0>
// HTML: <td

// A failure keeps its kind, and leaves an earlier page alone.
// RUN: cp %t.html %t.before
// RUN: %exits 2 pumice explain %s --arch gfx1300 --html %t.html
// RUN: cmp %t.html %t.before
// RUN: %exits 1 pumice explain %s --html %t.missing/page.html

func.func @"<b>&\22kernel"(%a: !migraphx.shaped<256x256xf16, 256x1>, %b: !migraphx.shaped<256x256xf16, 256x1>, %bias: !migraphx.shaped<256x256xf16, 0x1>)
    -> !migraphx.shaped<256x256xf16, 256x1> attributes {rock.arch = "gfx942"} {
  %0 = migraphx.dot %a, %b : <256x256xf16, 256x1>, <256x256xf16, 256x1> -> <256x256xf16, 256x1>
  %1 = migraphx.add %0, %bias : <256x256xf16, 256x1>, <256x256xf16, 0x1> -> <256x256xf16, 256x1>
  return %1 : !migraphx.shaped<256x256xf16, 256x1>
}
