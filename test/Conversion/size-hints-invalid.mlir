// RUN: pumice-opt %s --migraphx-to-rock --split-input-file --verify-diagnostics

!t = !migraphx.shaped<?x8xf32, 8x1>
// expected-error @below {{'arg0_length1' in rock.size_hints is no dynamic length or stride; the function has arg0_length0, result0_length0}}
func.func @f(%x: !t) -> !t attributes {rock.size_hints = {arg0_length1 = {max = 8}}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x8xf32, 8x1>
// expected-error @below {{has the field 'maximum'; a hint has name, typical, max and divisor}}
func.func @f(%x: !t) -> !t attributes {rock.size_hints = {arg0_length0 = {maximum = 8}}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x8xf32, 8x1>
// expected-error @below {{give a positive integer, with no quotes}}
func.func @f(%x: !t) -> !t attributes {rock.size_hints = {arg0_length0 = {max = "8"}}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x8xf32, 8x1>
// expected-error @below {{give a positive integer}}
func.func @f(%x: !t) -> !t attributes {rock.size_hints = {arg0_length0 = {typical = 0}}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x8xf32, 8x1>
// expected-error @below {{must be "packed", or a dictionary}}
func.func @f(%x: !t) -> !t attributes {rock.size_hints = {arg0_length0 = 128}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x8xf32, 8x1>
// expected-error @below {{which only a buffer such as arg0 or result0 is}}
func.func @f(%x: !t) -> !t attributes {rock.size_hints = {arg0_length0 = "packed"}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x8xf32, 8x1>
// expected-error @below {{use up to 64 letters, digits and '_'}}
func.func @f(%x: !t) -> !t attributes {rock.size_hints = {arg0_length0 = {name = "x); abort("}}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x8xf32, 8x1>
// expected-error @below {{has the typical value 12; make it a multiple of its divisor, 8}}
func.func @f(%x: !t) -> !t attributes {rock.size_hints = {arg0_length0 = {typical = 12, divisor = 8}}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x8xf32, 8x1>
// expected-error @below {{has a divisor above its max}}
func.func @f(%x: !t) -> !t attributes {rock.size_hints = {arg0_length0 = {divisor = 8}, result0_length0 = {max = 4}}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x8xf32, 8x1>
// expected-error @below {{unsupported: the hint for 'arg0_length0' is past the limits}}
func.func @f(%x: !t) -> !t attributes {rock.size_hints = {arg0_length0 = {max = 1073741825}}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x8xf32, 8x1>
// expected-error @below {{rock.size_hints must be a dictionary}}
func.func @f(%x: !t) -> !t attributes {rock.size_hints = [128]} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?xf32, 1>
!four = !migraphx.shaped<4xf32, 1>
!five = !migraphx.shaped<5xf32, 1>
func.func @two_values(%x: !t, %a: !four, %b: !five) -> (!four, !five) {
  %0 = migraphx.add %x, %a : !t, !four -> !four
  // expected-error @below {{makes two lengths equal that are 4 and 5}}
  %1 = migraphx.add %x, %b : !t, !five -> !five
  return %0, %1 : !four, !five
}

// -----

!t = !migraphx.shaped<?xf32, 1>
// expected-error @below {{the hints name one length both 'a' and 'b'}}
func.func @two_names(%x: !t) -> !t attributes {rock.size_hints = {
    arg0_length0 = {name = "a"}, result0_length0 = {name = "b"}}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x?xf32, ?x1>
// expected-error @below {{has the name "arg0_length1", which is that of another place}}
func.func @shadow(%x: !t) -> !t attributes {rock.size_hints = {
    arg0_length0 = {name = "arg0_length1"}}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?x?xf32, ?x1>
// expected-error @below {{'arg0_stride0' in rock.size_hints is no dynamic length or stride}}
func.func @packed_has_no_stride(%x: !t) -> !t attributes {rock.size_hints = {
    arg0 = "packed", arg0_stride0 = {divisor = 8}}} {
  return %x : !t
}

// -----

!t = !migraphx.shaped<?xf32, 1>
// expected-remark @below {{so it is typically 1024 and not 100; hint at what it follows from}}
func.func @derived(%x: !t) -> !t attributes {rock.size_hints = {
    result0_length0 = {typical = 100}}} {
  %0 = migraphx.concat %x, %x {axis = 0} : !t, !t -> !t
  return %0 : !t
}

// -----

!t = !migraphx.shaped<?xf32, 1>
!rows = !migraphx.shaped<?x3xf32, 3x1>
// expected-remark @below {{no launch can have the typical sizes, as the reshape}}
func.func @impossible(%x: !t) -> !rows attributes {rock.size_hints = {
    arg0_length0 = {typical = 8}}} {
  %0 = migraphx.reshape %x {dims = [-1, 3]} : !t -> !rows
  return %0 : !rows
}

// -----

!t = !migraphx.shaped<4xf32, 1>
!wide = !migraphx.shaped<?x4x4xf32, ?x1x0>
func.func @lost_axis(%x: !t) -> !wide {
  // expected-error @below {{has zero strides that place the input's axes otherwise}}
  %0 = migraphx.multibroadcast %x {out_lens = [-1, 4, 4]} : !t -> !wide
  return %0 : !wide
}
