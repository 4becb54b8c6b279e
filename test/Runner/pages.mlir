// A page table gets a pool of pages, which the kernel and the reference both read.

// RUN: pumice run %s --verify | FileCheck %s
// RUN: pumice run %s --verify --misalign --seed 7 | FileCheck %s
// CHECK: The results match the reference: 96 elements checked.

// RUN: %exits 2 pumice run %s --input %t.npy 2>&1 | FileCheck %s --check-prefix=GIVEN
// GIVEN: a file cannot give the addresses that 'migraphx.deref' reads; leave out --input

!table = !migraphx.shaped<24x1xui64, 1x1>
!addresses = !migraphx.shaped<24x4xui64, 4x1>
!pages = !migraphx.shaped<24x4xf16, 4x1>

func.func @pages(%table: !table) -> !pages attributes {rock.arch = "gfx942", rock.kernel} {
  %0 = migraphx.literal(dense<[0, 2, 4, 6]> : tensor<4xui64>) : <4xui64, 1>
  %1 = migraphx.multibroadcast %0 {out_lens = [24, 4]} : <4xui64, 1> -> !addresses
  %2 = migraphx.multibroadcast %table {out_lens = [24, 4]} : !table -> !addresses
  %3 = migraphx.add %2, %1 : !addresses, !addresses -> !addresses
  %4 = migraphx.deref %3 : !addresses to !pages
  return %4 : !pages
}
