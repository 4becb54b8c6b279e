// RUN: rm -rf %t && mkdir %t && %python %S/Inputs/arrays.py make %t

// Arrays travel in logical shape, whatever the strides, and bf16 as float32.
// RUN: pumice run %s --input %t/a.npy --input %t/b.npy --output %t/y0.npy \
// RUN:   --output %t/y1.npy --verify --stats-json %t/stats.json | FileCheck %s
// RUN: %python %S/Inputs/arrays.py check %t
// RUN: FileCheck %s --check-prefix=STATS < %t/stats.json
// RUN: pumice run - --verify --misalign --seed 7 < %s | FileCheck %s
// CHECK: Ran on a simulated gfx942 in {{[0-9]+}} modelled cycles.
// CHECK-SAME: {{[0-9.]+}} microseconds on the MI300X, modelled: {{.*}} GB/s of main memory, bound by
// CHECK-NEXT: The results match the reference: 42 elements checked.
// STATS: "modelled_cycles"
// STATS-NEXT: "modelled_microseconds"

// Without --verify there is no claim of a match.
// RUN: pumice run %s | FileCheck %s --check-prefix=PLAIN --implicit-check-not=match
// PLAIN: Ran on

// RUN: %exits 1 pumice run %s --input %t/a.npy 2>&1 | FileCheck %s --check-prefix=INPUTS
// INPUTS: the function has 2 arguments, but 1 inputs are given
// RUN: %exits 1 pumice run %s --input %t/b.npy --input %t/a.npy 2>&1 | FileCheck %s --check-prefix=SHAPE
// SHAPE: b.npy, for argument 0: the array has shape (5, 7), but the argument's logical shape is (3, 5)
// RUN: %exits 1 pumice run %s --output %t/one.npy 2>&1 | FileCheck %s --check-prefix=OUTPUTS
// RUN: test ! -e %t/one.npy
// OUTPUTS: the function has 2 results, but 1 outputs are given

!a = !migraphx.shaped<3x5xbf16, 1x3>
!b = !migraphx.shaped<5x7xbf16, 9x1>
!product = !migraphx.shaped<3x7xbf16, 8x1>
!half = !migraphx.shaped<3x7xf16, 1x3>

func.func @run(%a: !a, %b: !b) -> (!product, !half)
    attributes {rock.arch = "gfx942", rock.kernel} {
  %0 = migraphx.dot %a, %b : !a, !b -> !product
  %1 = migraphx.relu %0 : !product -> !product
  %2 = migraphx.convert %1 : !product to !half
  return %0, %2 : !product, !half
}
