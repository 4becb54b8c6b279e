// RUN: pumice-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @below {{each bit of each coordinate must be the basis of one}}
  %0 = tile.index <(4) -> d0> : tensor<4xi32, #tile.layout<(4), register = [[1]], lane = [[1]], wave = []>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{only lanes and waves may hold copies}}
  %0 = tile.index <(4) -> d0> : tensor<4xi32, #tile.layout<(4), register = [[0]], lane = [[1], [2]], wave = []>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{coordinate 4 is outside the power of two in extent 4}}
  %0 = tile.index <(4) -> d0> : tensor<4xi32, #tile.layout<(4), register = [[4]], lane = [[1]], wave = []>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected 1 coordinates}}
  %0 = tile.index <(4) -> d0> : tensor<4xi32, #tile.layout<(4), register = [[0, 1]], lane = [[2]], wave = []>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{a tile of shape (4) has a layout for (2)}}
  %0 = tile.index <(4) -> d0> : tensor<4xi32, #tile.layout<(2), register = [[1]], lane = [], wave = []>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{has 0 symbols, but its map has 1}}
  %0 = tile.index <()[4] -> s0> : i32
  return
}

// -----

func.func @f(%v: tensor<8xi4>, %b: memref<4xi8>) {
  // expected-error @below {{cannot write 'i4', less than a byte}}
  tile.store %v, %b <(8) -> d0> : tensor<8xi4>, memref<4xi8>
  return
}

// -----

func.func @f(%v: tensor<8xf16>, %b: memref<8xf16>) {
  // expected-error @below {{accumulates only f32 and i32}}
  tile.store %v, %b <(8) -> d0> accumulate : tensor<8xf16>, memref<8xf16>
  return
}

// -----

func.func @f(%b: memref<8xf16>) {
  // expected-error @below {{accesses 'f32' elements in a buffer of 'f16'}}
  %0 = tile.load %b <(8) -> d0> : memref<8xf16> -> tensor<8xf32>
  return
}

// -----

func.func @f(%b: memref<8xf16>) {
  // expected-error @below {{covers 2147483649 bytes}}
  %0 = tile.buffer_rsrc %b <()> bytes 2147483649 flags 0 : memref<8xf16> -> !tile.rsrc<f16>
  return
}

// -----

func.func @f(%b: memref<8xf16>) {
  // expected-error @below {{must keep the element type of its buffer}}
  %0 = tile.buffer_rsrc %b <()> bytes 16 flags 0 : memref<8xf16> -> !tile.rsrc<f32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  // expected-error @below {{can only grow an extent from 1 or by a power of two}}
  %0 = tile.broadcast %a : tensor<2xf32> -> tensor<6xf32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{must keep the element type}}
  %0 = tile.broadcast %a : f32 -> tensor<6xf16>
  return
}

// -----

func.func @f(%a: tensor<2x1xf32, #tile.layout<(2, 1), register = [[1, 0]], lane = [[0, 0]], wave = [[0, 0]]>>) {
  // expected-error @below {{needs the smaller tile in the layout of the larger}}
  %0 = tile.broadcast %a : tensor<2x1xf32, #tile.layout<(2, 1), register = [[1, 0]], lane = [[0, 0]], wave = [[0, 0]]>> -> tensor<2x2xf32, #tile.layout<(2, 2), register = [[0, 1]], lane = [[1, 0]], wave = [[0, 0]]>>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32, #tile.layout<(2, 2), register = [[0, 1]], lane = [[1, 0]], wave = [[0, 0]]>>) {
  // expected-error @below {{needs the smaller tile in the layout of the larger}}
  %0 = tile.reduce sum %a : tensor<2x2xf32, #tile.layout<(2, 2), register = [[0, 1]], lane = [[1, 0]], wave = [[0, 0]]>> -> tensor<2x1xf32, #tile.layout<(2, 1), register = [[1, 0]], lane = [[0, 0]], wave = [[0, 0]]>>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32, #tile.layout<(2, 2), register = [[0, 1]], lane = [[0, 0]], wave = [[1, 0]]>>) {
  // expected-error @below {{cannot combine across waves}}
  %0 = tile.partial_reduce sum %a : tensor<2x2xf32, #tile.layout<(2, 2), register = [[0, 1]], lane = [[0, 0]], wave = [[1, 0]]>> -> tensor<1x2xf32, #tile.layout<(1, 2), register = [[0, 1]], lane = [[0, 0]], wave = [[0, 0]]>>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @below {{needs tiles with layouts}}
  %0 = tile.partial_reduce sum %a : tensor<4xf32> -> tensor<1xf32>
  return
}

// -----

func.func @f(%a: tensor<2x2xf32, #tile.layout<(2, 2), register = [[0, 1]], lane = [[1, 0]], wave = [[0, 0]]>>) {
  // expected-error @below {{needs two tile types that differ only in layout}}
  %0 = tile.convert_layout %a : tensor<2x2xf32, #tile.layout<(2, 2), register = [[0, 1]], lane = [[1, 0]], wave = [[0, 0]]>> -> tensor<2x1xf32, #tile.layout<(2, 1), register = [[1, 0]], lane = [[0, 0]], wave = [[0, 0]]>>
  return
}

// -----

func.func @f(%a: tensor<32xf16>, %c: tensor<1xf32>, %s: tensor<1xi8>) {
  // expected-error @below {{takes scales only as a pair, with an instruction}}
  %0 = tile.dot %a, %a, %c scales(%s, %s : tensor<1xi8>, tensor<1xi8>) : tensor<32xf16>, tensor<32xf16> -> tensor<1xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{an LDS buffer has 1 to 8 stages}}
  %0 = tile.lds_alloc : !tile.lds<9 x 8 x f32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs a swizzle that permutes aligned blocks of its 8 elements}}
  %0 = tile.lds_alloc swizzle [1, 2, 3] : !tile.lds<1 x 8 x f32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs an offset that is a multiple of 16}}
  %0 = tile.lds_alloc at 8 : !tile.lds<1 x 8 x f32>
  return
}

// -----

func.func @f() {
  %lds = tile.lds_alloc : !tile.lds<1 x 8 x f32>
  // expected-error @below {{reaches elements 1 to 8 of a buffer of 8}}
  %0 = tile.lds_load %lds <(8) -> d0 + 1> : !tile.lds<1 x 8 x f32> -> tensor<8xf32>
  return
}

// -----

func.func @f() {
  %lds = tile.lds_alloc : !tile.lds<1 x 8 x f32>
  // expected-error @below {{cannot be masked}}
  %0 = tile.lds_load %lds <(8) -> d0 where d0 in [0, 3]> : !tile.lds<1 x 8 x f32> -> tensor<8xf32>
  return
}

// -----

func.func @f(%v: tensor<8xf32>, %lds: !tile.lds<1 x 8 x f32>) {
  // expected-error @below {{needs a buffer straight from tile.lds_alloc}}
  tile.lds_store %v, %lds <(8) -> d0> : tensor<8xf32>, !tile.lds<1 x 8 x f32>
  return
}

// -----

func.func @f(%in: memref<256xf32>) {
  %lds = tile.lds_alloc : !tile.lds<1 x 256 x f32>
  // expected-error @below {{needs a layout with no copies, and 16 bytes a thread}}
  tile.copy %in <(256) -> d0> to %lds as tensor<256xf32> : memref<256xf32>, !tile.lds<1 x 256 x f32>
  return
}

// -----

func.func @f(%in: memref<256xf32>) {
  // expected-error @below {{needs a power of two, not 3}}
  %0 = tile.misalignment %in mod 3 : memref<256xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{must have from 1 to 17825792 bytes}}
  %0 = tile.workspace : memref<4456449xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{must have elements of whole bytes}}
  %0 = tile.workspace : memref<8xi4>
  return
}

// -----

func.func @f(%counters: memref<16xi32>, %i: i32) {
  %ticket = tile.lds_alloc : !tile.lds<1 x 1 x f16>
  // expected-error @below {{needs a tile.lds_alloc of i32 for its ticket}}
  %0 = tile.arrive %counters[%i] of %i through %ticket : memref<16xi32>, !tile.lds<1 x 1 x f16>
  return
}

// -----

func.func @f(%counters: memref<16xi32>, %i: i32, %ticket: !tile.lds<1 x 1 x i32>) {
  // expected-error @below {{needs a tile.lds_alloc of i32 for its ticket}}
  %0 = tile.arrive %counters[%i] of %i through %ticket : memref<16xi32>, !tile.lds<1 x 1 x i32>
  return
}

// -----

func.func @f(%counters: memref<16xf32>, %i: i32) {
  %ticket = tile.lds_alloc : !tile.lds<1 x 1 x i32>
  // expected-error @below {{operand #0 must be 1D memref of 32-bit signless integer}}
  %0 = tile.arrive %counters[%i] of %i through %ticket : memref<16xf32>, !tile.lds<1 x 1 x i32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs a tile.catch_up after it, in the same block}}
  tile.lag
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs a tile.lag before it, in the same block}}
  tile.catch_up
  return
}

// -----

func.func @f(%condition: i1) {
  // expected-error @below {{cannot last past another, or past a tile.arrive}}
  tile.lag
  scf.if %condition {
    tile.lag
    tile.catch_up
  }
  tile.catch_up
  return
}

// -----

func.func @f(%a: tensor<8x4xf32>, %sum: tensor<8x1xf32>) {
  // expected-error @below {{needs in tile.thread_block a power of two that divides each extent}}
  %0 = tile.dot %a, %a, %sum {tile.thread_block = array<i64: 3, 1>} : tensor<8x4xf32>, tensor<8x4xf32> -> tensor<8x1xf32>
  return
}
