// The math that has no instruction comes from ocml, by this route too.
// RUN: pumice compile %s --emit hip | FileCheck %s
// RUN: pumice run %s --route hip --verify --arch gfx942
// RUN: pumice run %s --route hip --verify --arch gfx1201
// RUN: pumice run %s --route hip --verify --arch gfx11-generic
// CHECK-DAG: __ocml_atan_f32(f32);
// CHECK-DAG: __ocml_sin_f32(f32);

!t = !migraphx.shaped<16x16xf32, 16x1>
func.func @library(%a: !t, %b: !t) -> !t attributes {rock.arch = "gfx942", rock.kernel} {
  %0 = migraphx.dot %a, %b : !t, !t -> !t
  %1 = migraphx.atan %0 : !t -> !t
  %2 = migraphx.sin %1 : !t -> !t
  return %2 : !t
}
