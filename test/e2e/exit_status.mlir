// Invalid input and wrong results exit with 1, and unsupported input with 2.
// Neither touches the files that were to be written.

// RUN: rm -rf %t && mkdir -p %t/out && echo old > %t/out/code && echo old > %t/out/launch
// DEFINE: %{compile} = pumice compile -o %t/out/code --launch-json %t/out/launch

// RUN: sed 's/8x16xf32, 16x1/8x16xf32, 16/' %s | %exits 1 %{compile} - 2>&1 | FileCheck %s --check-prefix=STRIDES
// STRIDES: <stdin>:{{[0-9]+}}:{{[0-9]+}}: error: type has 2 lengths but 1 strides

// RUN: sed 's/16x4xf32/15x4xf32/' %s | %exits 1 %{compile} - 2>&1 | FileCheck %s --check-prefix=DEPTH
// DEPTH: <stdin>:{{[0-9]+}}:{{[0-9]+}}: error: 'migraphx.dot' op

// RUN: sed 's/rock.arch = "gfx942", //' %s | %exits 1 %{compile} - 2>&1 | FileCheck %s --check-prefix=NO-TARGET
// NO-TARGET: error: the kernel names no target; set rock.arch or pass --arch

// RUN: %exits 1 %{compile} %s --perf-config gemm:rows=4 2>&1 | FileCheck %s --check-prefix=CONFIG
// CONFIG: error: malformed perf config 'gemm:rows=4'

// RUN: %exits 1 %{compile} %t/absent.mlir 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: cannot read {{.*}}absent.mlir

// RUN: echo | %exits 1 %{compile} - 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: error: expected one function, but found 0

// RUN: %exits 1 pumice compile %s 2>&1 | FileCheck %s --check-prefix=NO-OUTPUT
// NO-OUTPUT: error: a code object needs an output file; pass -o FILE

// RUN: %exits 1 pumice compile %s -o %t/out/absent/code 2>&1 | FileCheck %s --check-prefix=UNWRITABLE
// UNWRITABLE: error: cannot write '{{.*}}absent/code'

// RUN: sed 's/f32/f64/g' %s | %exits 2 %{compile} - 2>&1 | FileCheck %s --check-prefix=F64
// F64: <stdin>:{{[0-9]+}}:{{[0-9]+}}: error: unsupported: 'f64' is not compiled; use f32

// One bad output keeps all from being replaced.
// RUN: %exits 1 pumice compile %s -o %t/out/code --launch-json %t/out/../out/code 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TWICE
// RUN: %exits 1 pumice run %s --output %t/out/code --stats-json %t/out/code 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TWICE
// TWICE: error: two outputs both name '{{.*}}code'
// RUN: %exits 1 pumice compile %s -o %t/out/code --launch-json %t/out
// RUN: %exits 1 pumice run %s --output %t/out/code --stats-json %t/out/absent/stats
// RUN: pumice compile %s -o /dev/null --launch-json /dev/null

// RUN: ls -A %t/out | count 2
// RUN: cat %t/out/code %t/out/launch | grep -cx old | grep -x 2

// One element that differs from the values a launch file names is a failure.
// RUN: %{compile} %s
// RUN: %python %S/Inputs/add_arrays.py %t/out/launch 0
// RUN: pumice sim %t/out/launch
// RUN: %python %S/Inputs/add_arrays.py %t/out/launch 1
// RUN: %exits 1 pumice sim %t/out/launch 2>&1 | FileCheck %s --check-prefix=MISMATCH
// MISMATCH: 1 of 32

func.func @product(%a: !migraphx.shaped<8x16xf32, 16x1>, %b: !migraphx.shaped<16x4xf32, 4x1>)
    -> !migraphx.shaped<8x4xf32, 4x1> attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
  %0 = migraphx.dot %a, %b : <8x16xf32, 16x1>, <16x4xf32, 4x1> -> <8x4xf32, 4x1>
  return %0 : !migraphx.shaped<8x4xf32, 4x1>
}
