// A softmax sweeps twice over the result of a contraction.

// DEFINE: %{columns} = 512
// DEFINE: %{module} = sed 's/COLUMNS/%{columns}/g' %s
// DEFINE: %{config} = --perf-config gemm:mPerBlock=16,nPerBlock=64,kPerBlock=32

// RUN: %{module} | pumice compile - %{config} --emit schedule -o - | FileCheck %s --check-prefix=KEPT
// RUN: %{module} | pumice run - %{config} --verify 2>&1 | FileCheck %s --implicit-check-not=remark
// KEPT:      loop over n in 8 tiles of 64
// KEPT-NEXT:   loop over k
// KEPT-NEXT:     reducer contraction
// KEPT:        keep f32 {{.*}} bytes of LDS
// KEPT-NOT:  reducer contraction

// REDEFINE: %{columns} = 4096
// RUN: %{module} | pumice run - %{config} --verify 2>&1 | FileCheck %s --check-prefixes=REPEATED,CHECK
// REPEATED: [[@LINE+7]]:{{.*}} remark: this contraction is computed 2 times over, as its results do not fit on the chip
// CHECK: The results match the reference

!a = !migraphx.shaped<16x64xf32, 64x1>
!b = !migraphx.shaped<64xCOLUMNSxf32, COLUMNSx1>
!y = !migraphx.shaped<16xCOLUMNSxf32, COLUMNSx1>
func.func @f(%a: !a, %b: !b) -> !y attributes {rock.arch = "gfx942", rock.kernel} {
  %0 = migraphx.dot %a, %b : !a, !b -> !y
  %1 = migraphx.softmax %0 {axis = 1} : !y -> !y
  return %1 : !y
}
