// A verifier says what it expected.
// RUN: sarek-opt %s --split-input-file --verify-diagnostics

func.func @lengths(%x: tensor<3xf32>, %y: tensor<4xf32>) {
  // expected-error @+1 {{expected arrays of one length, but got lengths 3 and 4}}
  %r = sarek.map ins(%x, %y : tensor<3xf32>, tensor<4xf32>) -> tensor<?xf32> (%a: f32, %b: f32) {
    sarek.yield %a : f32
  }
  return
}

// -----

func.func @rank_zero(%x: tensor<f32>) {
  // expected-error @+1 {{expected a tensor of rank 1 or more, but got 'tensor<f32>'}}
  %r = sarek.map ins(%x : tensor<f32>) -> tensor<?xf32> (%a: f32) {
    sarek.yield %a : f32
  }
  return
}

// -----

func.func @element_type(%x: tensor<?xi4>) {
  // expected-error @+1 {{ranked tensor of scalars or aggregates, but got 'tensor<?xi4>'}}
  %r = sarek.map ins(%x : tensor<?xi4>) -> tensor<?xi4> (%a: i4) {
    sarek.yield %a : i4
  }
  return
}

// -----

func.func @body_arguments(%x: tensor<?x2xf32>) {
  // expected-error @+1 {{expected the body to take ('tensor<2xf32>'), but it takes ('f32')}}
  %r = sarek.map ins(%x : tensor<?x2xf32>) -> tensor<?xf32> (%a: f32) {
    sarek.yield %a : f32
  }
  return
}

// -----

func.func @yielded(%x: tensor<?xf32>) {
  // expected-error @+2 {{expected the body to yield ('i32'), but it yields ('f32')}}
  %r = sarek.map ins(%x : tensor<?xf32>) -> tensor<?xi32> (%a: f32) {
    sarek.yield %a : f32
  }
  return
}

// -----

func.func @neutral(%x: tensor<?xf32>, %zero: f64) {
  // expected-error @+1 {{expected neutral values of types ('f32'), but got ('f64')}}
  %r = sarek.reduce ins(%x : tensor<?xf32>) neutral(%zero : f64) (%a: f64, %b: f64) {
    sarek.yield %a : f64
  }
  return
}

// -----

func.func @operator(%x: tensor<?xf32>, %zero: f32) {
  // expected-error @+1 {{expected the body to take ('f32', 'f32'), but it takes ('f32')}}
  %r = sarek.scan ins(%x : tensor<?xf32>) neutral(%zero : f32) (%a: f32) {
    sarek.yield %a : f32
  }
  return
}

// -----

func.func @iota(%n: index) {
  // expected-error @+1 {{expected a rank-1 tensor of integers, but got 'tensor<?xf32>'}}
  %r = sarek.iota %n : tensor<?xf32>
  return
}

// -----

func.func @details(%holds: i1, %n: index) {
  // expected-error @+1 {{expected at most 4 details}}
  sarek.assert %holds, "no place for it"(%n : index)
  return
}

// -----

func.func @sizes() {
  // expected-error @+1 {{expected 1 sizes}}
  %x = sarek.alloc () : memref<?xf32>
  return
}

// -----

func.func @reinterpret(%x: memref<6xi8>) {
  // expected-error @+1 {{expected last dimensions of the same size in bytes}}
  %r = sarek.reinterpret %x : memref<6xi8> to memref<2xf32>
  return
}

// -----

func.func @not_a_kernel(%n: index) {
  // expected-error @+1 {{expected @not_a_kernel to be a 'sarek.kernel'}}
  sarek.launch @not_a_kernel range(%n)
  return
}

// -----

sarek.kernel @k(%x: f32) {
  sarek.return
}

func.func @launch_arguments(%n: index) {
  // expected-error @+1 {{expected arguments of types ('f32'), but got ('index')}}
  sarek.launch @k range(%n) args(%n : index)
  return
}

// -----

sarek.kernel @k(%x: f32) {
  sarek.return
}

func.func @launch_sizes(%n: index, %x: f32) {
  // expected-error @+1 {{expected one to three sizes, but got 4}}
  sarek.launch @k range(%n, %n, %n, %n) args(%x : f32)
  return
}

// -----

sarek.kernel @k(%x: f32) {
  sarek.return
}

func.func @block(%n: index, %x: f32) {
  // expected-error @+1 {{expected a block of one to three positive sizes}}
  sarek.launch @k grid(%n) block(0) args(%x : f32)
  return
}

// -----

// expected-error @+1 {{expected argument 0 to be a scalar, an aggregate or a memref of them with no address space, but got 'tensor<?xf32>'}}
sarek.kernel @tensor(%x: tensor<?xf32>) {
  sarek.return
}

// -----

sarek.kernel @shared() {
  // expected-error @+1 {{expected a memref of constant size in #gpu.address_space<workgroup>, but got 'memref<4xf32>'}}
  %tile = sarek.shared : memref<4xf32>
  sarek.return
}

// -----

sarek.kernel @indices(%x: memref<?xi32>) {
  // expected-error @+1 {{expected 1 indices, but got 0}}
  %seen = sarek.atomic_load %x[] : memref<?xi32>
  sarek.return
}

// -----

sarek.kernel @format(%x: f32) {
  // expected-error @+1 {{expected value 1 to be an integer, for '%d'}}
  sarek.printf "%d", %x : f32
  sarek.return
}
