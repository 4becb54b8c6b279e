// RUN: pumice-opt %s --migraphx-to-rock --split-input-file | FileCheck %s

// A dot's K is passed once, and of the strides only the one that is not packed.
// CHECK-DAG: #k = #rock.size<"k", max = 64, typical = 64>
// CHECK-DAG: #n = #rock.size<"n", max = 1073741824, typical = 48, divisor = 8>
// CHECK:       #rock.dynamic<sizes[#m, #k, #n, #ldb]
// CHECK-LABEL: func @equal_lengths
// CHECK-NEXT:    rock.load %arg0 {{.*}} (m, 1, k) -> d2 + d0 * k>
// CHECK-NEXT:    rock.load %arg1 {{.*}} -> d1 + d2 * ldb>
!a = !migraphx.shaped<?x?xf32, ?x1>
func.func @equal_lengths(%a: !a, %b: !a) -> !a attributes {rock.size_hints = {
    arg0_length0 = {name = "m"}, arg1_length0 = {name = "k", max = 64},
    result0_length1 = {name = "n", typical = 48, divisor = 8},
    arg0 = "packed", result0 = "packed", arg1_stride0 = {name = "ldb"}}} {
  %0 = migraphx.dot %a, %b : !a, !a -> !a
  return %0 : !a
}

// -----

// The result's length is derived, and a launch may not make it negative.
// CHECK:       #rock.dynamic<sizes[#h]
// CHECK-SAME:    conditions[<value = <{#h} ((h + 1) floordiv 2) - 2>, min = 0
// CHECK-LABEL: func @convolution
// CHECK-NEXT:    rock.load %arg0 <{#h, _0 = ((h + 1) floordiv 2) - 2} (_0, 5) -> d0 * 2 + d1>
!x = !migraphx.shaped<1x1x?xf32, 0x0x1>
!w = !migraphx.shaped<1x1x5xf32, 5x5x1>
func.func @convolution(%x: !x, %w: !w) -> !x attributes {rock.size_hints = {
    arg0_length2 = {name = "h"}}} {
  %0 = migraphx.convolution %x, %w {dilation = [1], group = 1, padding = [0, 0], stride = [2]} : !x, !w -> !x
  return %0 : !x
}

// -----

// A reshape tells the divisor of what it cuts up.
// CHECK:       #rock.size<"n", {{.*}}, divisor = 6>
// CHECK:       #rock.dynamic<sizes[#n]
// CHECK-LABEL: func @reshape
!flat = !migraphx.shaped<?xf32, 1>
!rows = !migraphx.shaped<?x6xf32, 6x1>
func.func @reshape(%x: !flat) -> !rows attributes {rock.size_hints = {
    arg0_length0 = {name = "n"}}} {
  %0 = migraphx.reshape %x {dims = [-1, 6]} : !flat -> !rows
  return %0 : !rows
}

// -----

// Lengths of one name are equal, though no op says so.
// CHECK:       #rock.dynamic<sizes[#n]
// CHECK-LABEL: func @one_name
!rows = !migraphx.shaped<?x6xf32, 6x1>
func.func @one_name(%x: !rows, %y: !rows) -> (!rows, !rows) attributes {rock.size_hints = {
    arg0_length0 = {name = "n"}, arg1_length0 = {name = "n"}}} {
  return %x, %y : !rows, !rows
}

// -----

// Names or a 0 in `dims` keep a reshape from pairing its lengths in order.
// CHECK:       #rock.dynamic<sizes[#m, #n]
// CHECK-LABEL: func @swapped
!t = !migraphx.shaped<?x?xf32, ?x1>
func.func @swapped(%x: !t) -> !t attributes {rock.size_hints = {
    arg0_length0 = {name = "m"}, arg0_length1 = {name = "n"}, arg0 = "packed",
    result0_length0 = {name = "n"}, result0_length1 = {name = "m"}, result0 = "packed"}} {
  %0 = migraphx.reshape %x {dims = [-1, -1]} : !t -> !t
  return %0 : !t
}

// -----

// CHECK:       #[[RESULT:.*]] = #rock.lengths<{#n, #m} (1, n, m)>
// CHECK:       result = true, lengths = #[[RESULT]]
// CHECK-LABEL: func @copied
!from = !migraphx.shaped<?x?x1xf32, ?x1x1>
!to = !migraphx.shaped<1x?x?xf32, ?x?x1>
func.func @copied(%x: !from) -> !to attributes {rock.size_hints = {
    arg0_length0 = {name = "m"}, arg0_length1 = {name = "n"}}} {
  %0 = migraphx.reshape %x {dims = [1, 0, -1]} : !from -> !to
  return %0 : !to
}

// -----

// The rows are as many and the products are equal, so the widths are one size.
// CHECK:       #rock.dynamic<sizes[#m, #n]
// CHECK-LABEL: func @equal_products
!t = !migraphx.shaped<?x?xf32, ?x1>
!flat = !migraphx.shaped<?xf32, 1>
func.func @equal_products(%x: !t, %y: !t) -> !flat attributes {rock.size_hints = {
    arg0_length0 = {name = "m"}, arg0_length1 = {name = "n"}, arg0 = "packed",
    arg1_length0 = {name = "m"}, arg1 = "packed"}} {
  %0 = migraphx.reshape %x {dims = [-1]} : !t -> !flat
  %1 = migraphx.reshape %y {dims = [-1]} : !t -> !flat
  %2 = migraphx.add %0, %1 : !flat, !flat -> !flat
  return %2 : !flat
}

// -----

// CHECK-NOT: #rock.{{size|lengths|dynamic}}
// CHECK:     func @static
// CHECK-NOT: #rock.{{size|lengths|dynamic}}
!t = !migraphx.shaped<4x6xf32, 6x1>
func.func @static(%x: !t) -> !t {
  return %x : !t
}
