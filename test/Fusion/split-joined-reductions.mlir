// RUN: pumice-opt %s --split-input-file --migraphx-import --rock-split-joined-reductions \
// RUN:   | FileCheck %s

!scores = !migraphx.shaped<4x32xf32, 32x1>
!sink = !migraphx.shaped<4x1xf32, 1x1>
!both = !migraphx.shaped<4x33xf32, 33x1>

// CHECK-LABEL: func @sliced_off
// CHECK-NOT: rock.reduce {{.*}} : tensor<4x33xf32>
// CHECK: rock.reduce max{{.*}} : tensor<4x32xf32>
// CHECK-NOT: rock.reduce {{.*}} : tensor<4x33xf32>
// CHECK: rock.reduce sum {{.*}} : tensor<4x32xf32>
// CHECK-NOT: rock.reduce {{.*}} : tensor<4x33xf32>
// CHECK: return
func.func @sliced_off(%s: !scores, %sink: !sink) -> !migraphx.shaped<4x32xf32, 33x1> {
  %0 = migraphx.concat %s, %sink {axis = 1} : !scores, !sink -> !both
  %1 = migraphx.softmax %0 {axis = 1} : !both -> !both
  %2 = migraphx.slice %1 {axes = [1], starts = [0], ends = [32]} : !both -> <4x32xf32, 33x1>
  return %2 : !migraphx.shaped<4x32xf32, 33x1>
}

// -----

!scores = !migraphx.shaped<4x32xf32, 32x1>
!sink = !migraphx.shaped<4x1xf32, 1x1>
!both = !migraphx.shaped<4x33xf32, 33x1>

// CHECK-LABEL: func @kept_whole
// CHECK: rock.reduce max{{.*}} : tensor<4x33xf32>
// CHECK: rock.reduce sum {{.*}} : tensor<4x33xf32>
func.func @kept_whole(%s: !scores, %sink: !sink) -> !both {
  %0 = migraphx.concat %s, %sink {axis = 1} : !scores, !sink -> !both
  %1 = migraphx.softmax %0 {axis = 1} : !both -> !both
  return %1 : !both
}
