// RUN: pumice run %s --verify --kernel=alone --size=arg0_length0=0 | FileCheck %s
// RUN: pumice run %s --verify --kernel=beside --size=arg0_length0=0 | FileCheck %s --check-prefix=BESIDE

// All the rows fit in one tile, so the grid does not depend on their number.
// CHECK: The results are empty, so nothing ran.
func.func @alone(%q: !migraphx.shaped<?x4xf32, 4x1>, %table: !migraphx.shaped<1x1xui64, 1x1>) -> !migraphx.shaped<?x1xf32, 1x1>
    attributes {rock.arch = "gfx942", rock.kernel = "mixr", rock.size_hints = {arg0_length0 = {max = 2}}} {
  %offsets = migraphx.literal(dense<[[0], [4], [8], [12]]> : tensor<4x1xui64>) : <4x1xui64, 1x1>
  %addresses = migraphx.add %table, %offsets : <1x1xui64, 1x1>, <4x1xui64, 1x1> -> <4x1xui64, 1x1>
  %k = migraphx.deref %addresses : <4x1xui64, 1x1> to <4x1xf32, 1x1>
  %s = migraphx.dot %q, %k : <?x4xf32, 4x1>, <4x1xf32, 1x1> -> <?x1xf32, 1x1>
  return %s : !migraphx.shaped<?x1xf32, 1x1>
}

// This kernel runs for its second result, and may follow the table.
// BESIDE: The results match the reference: 1 elements checked.
func.func @beside(%q: !migraphx.shaped<?x4xf32, 4x1>, %table: !migraphx.shaped<1x1xui64, 1x1>) -> (!migraphx.shaped<?x1xf32, 1x1>, !migraphx.shaped<1x1xf32, 1x1>)
    attributes {rock.arch = "gfx942", rock.kernel = "mixr", rock.size_hints = {arg0_length0 = {max = 2}}} {
  %offsets = migraphx.literal(dense<[[0], [4], [8], [12]]> : tensor<4x1xui64>) : <4x1xui64, 1x1>
  %addresses = migraphx.add %table, %offsets : <1x1xui64, 1x1>, <4x1xui64, 1x1> -> <4x1xui64, 1x1>
  %k = migraphx.deref %addresses : <4x1xui64, 1x1> to <4x1xf32, 1x1>
  %s = migraphx.dot %q, %k : <?x4xf32, 4x1>, <4x1xf32, 1x1> -> <?x1xf32, 1x1>
  %sum = migraphx.reduce_sum %s {axes = [0]} : <?x1xf32, 1x1> -> <1x1xf32, 1x1>
  return %s, %sum : !migraphx.shaped<?x1xf32, 1x1>, !migraphx.shaped<1x1xf32, 1x1>
}
