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
// CHECK-NEXT:    {{[0-9.]+}} microseconds on the MI300X, modelled.
// CHECK-NEXT:    That is {{.*}}% of the roofline: moving its 394 kB at the card's peak of 5.3 TB/s
// CHECK:         It is bound by too few workgroups: the grid has 4 workgroups
// CHECK:         1.31 PFLOPS |{{.*}}====
// CHECK:         TFLOPS |{{ *}}*
// CHECK:       What could be done
// CHECK-NEXT:    - Leave out the config that you gave
// CHECK:         - Make more workgroups
// CHECK:       Config
// CHECK-NEXT:    gemm:mPerBlock=128,nPerBlock=128,kPerBlock=32,numWaves=4,
// CHECK-NEXT:    4 workgroups of 4 waves of 64 lanes
// CHECK:       Schedule
// CHECK:         reducer contraction (line [[#DOT:]])
// CHECK:         store to result 0
// CHECK:         line [[#DOT]]:  %0 = migraphx.dot %a, %b{{$}}
// CHECK:       Registers and occupancy
// CHECK-NEXT:    [[#VGPRS]] vector and {{[0-9]+}} scalar registers; 0 spilled
// CHECK-NEXT:    a compute unit has room for {{[1-8]}} workgroup
// CHECK:       Tensors
// CHECK:         %a: !migraphx.shaped<256x256xf16, 256x1>{{$}}
// CHECK-NEXT:      read in tiles of 128x32xf16: each lane moves 32 bytes, in 2 instructions
// CHECK:         result 0, line [[#DOT+1]]:  %1 = migraphx.add %0, %bias
// CHECK-NEXT:      written in tiles of 128x128xf16
// CHECK:       Narrowed loads
// CHECK-NEXT:    line [[#DOT-2]]:  %bias: !migraphx.shaped<256x256xf16, 0x1>
// CHECK-NEXT:      a tile of 128x128xf16 repeats its elements, so it is loaded as 128xf16
// CHECK-EMPTY:
// CHECK:       Remaining conversions
// CHECK:         through LDS for the matrix product: {{[0-9]+}} issue slots in each
// CHECK:       Layout conflicts
// CHECK-NEXT:    {{[1-9]}} settled; --layouts
// CHECK:       LDS over time: [[#LDS]] of 65536 bytes
// CHECK:         {{[0-9]+}} to {{[0-9]+ \.*#+\.*}} 4096 f16 for %a, line [[#DOT-2]]
// CHECK-NOT:   L0

// RUN: pumice explain %s %{flags} --layouts | FileCheck %s --check-prefix=LAYOUTS
// LAYOUTS:      Layout conflicts
// LAYOUTS:        could take any of {{[0-9]}} layouts; the choice costs {{[0-9]+}} issue slots
// LAYOUTS:      {{^}}Layouts
// LAYOUTS-NEXT:   L0: (

// RUN: pumice explain %s %{flags} --no-narrow-loads --arch gfx1100 | FileCheck %s --check-prefix=WIDE
// WIDE:      on gfx1100
// WIDE:      modelled (uncalibrated)
// WIDE:      Narrowed loads
// WIDE-NEXT:   none

// Bytecode has no source to show, but its arguments and ops have names.
// RUN: pumice-opt %s --emit-bytecode | pumice explain - | FileCheck %s --check-prefix=BYTECODE
// BYTECODE: {{^}}  migraphx.dot:  explain.mlir:{{[0-9]+$}}
// BYTECODE: {{^}}  argument 2:  explain.mlir:{{[0-9]+$}}

// Later stages can be explained too.
// RUN: pumice compile %s --emit rock -o %t.rock
// RUN: pumice explain - %{flags} < %t.rock | FileCheck %s --check-prefix=ROCK
// ROCK: is loaded as 128xf16
// RUN: pumice compile %s --emit tile | pumice explain - | FileCheck %s --check-prefix=TILE
// TILE: Layout conflicts
// TILE-NEXT: none
// TILE: LDS over time
// RUN: pumice compile %s --emit thread | %exits 1 pumice explain - 2>&1 | FileCheck %s --check-prefix=THREAD
// THREAD: past the stages that can be explained

// RUN: pumice explain %s %{flags} --html %t.html
// RUN: FileCheck %s --check-prefix=HTML --input-file %t.html --implicit-check-not='{{<b>&|src=|href="[^#]|url\(}}'
// HTML: <title>&lt;b&gt;&amp;&quot;kernel on gfx942</title>
// HTML: microseconds on the MI300X
// HTML: <svg
// HTML: <circle
// HTML: <h2>What could be done</h2>
// HTML: <code>%a: !migraphx.shaped&lt;256x256xf16, 256x1&gt;</code>
// HTML: <details><summary>Layout conflicts
// HTML: <a href="#L0">
// HTML: <details><summary>LDS banks
// HTML: <td
// HTML: <details><summary>Layouts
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
