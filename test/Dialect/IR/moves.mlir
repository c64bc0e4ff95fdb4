// RUN: sarek-opt %s --split-input-file --verify-diagnostics | sarek-opt --split-input-file | FileCheck %s

// CHECK-LABEL: func @round_trip
// CHECK: sarek.filter ins(%{{.*}} : tensor<4xf32>) (%{{.*}}: f32) {
// CHECK: sarek.scatter into(%{{.*}} : tensor<4xf32>) at(%{{.*}} : tensor<?xi32>) ins(%{{.*}} : tensor<?xf32>)
// CHECK: sarek.hist into({{.*}}) at({{.*}}) ins({{.*}}) neutral(%{{.*}} : f32) (%{{.*}}: f32, %{{.*}}: f32) {
// CHECK: sarek.sort descending unsigned ins(%{{.*}}, %{{.*}} : tensor<?xi32>, tensor<4xf32>)
// CHECK: sarek.stream ins(%{{.*}} : tensor<4xf32>) init(%{{.*}} : f32) -> tensor<4xf32> (%{{.*}}: tensor<?xf32>, %{{.*}}: f32) {
// CHECK: sarek.transpose %{{.*}} [2, 0, 1] : tensor<1x2x3xi8>
// CHECK: sarek.transpose %{{[0-9]+}} : tensor<3x1x2xi8>
func.func @round_trip(%x: tensor<4xf32>, %i: tensor<?xi32>, %z: f32, %b: i1, %cube: tensor<1x2x3xi8>) -> tensor<2x1x3xi8> {
  %k = sarek.filter ins(%x : tensor<4xf32>) (%a: f32) { sarek.yield %b : i1 }
  %w = sarek.scatter into(%x : tensor<4xf32>) at(%i : tensor<?xi32>) ins(%k : tensor<?xf32>)
  %h = sarek.hist into(%x : tensor<4xf32>) at(%i : tensor<?xi32>) ins(%k : tensor<?xf32>)
      neutral(%z : f32) (%l: f32, %r: f32) { sarek.yield %l : f32 }
  %s:2 = sarek.sort unsigned descending ins(%i, %x : tensor<?xi32>, tensor<4xf32>)
  %f:2 = sarek.stream ins(%x : tensor<4xf32>) init(%z : f32) -> tensor<4xf32> (%c: tensor<?xf32>, %a: f32) {
    sarek.yield %a, %c : f32, tensor<?xf32>
  }
  %t = sarek.transpose %cube [2, 0, 1] : tensor<1x2x3xi8>
  %u = sarek.transpose %t : tensor<3x1x2xi8>
  return %u : tensor<2x1x3xi8>
}

// -----

func.func @filter(%x: tensor<?xf32>) {
  %k = sarek.filter ins(%x : tensor<?xf32>) (%a: f32) {
    // expected-error @+1 {{expected the body to yield ('i1'), but it yields ('f32')}}
    sarek.yield %a : f32
  }
  return
}

// -----

func.func @float_indices(%x: tensor<?xf32>) {
  // expected-error @+1 {{expected 'at' to be rank-1 tensors of integers, but got 'tensor<?xf32>'}}
  %w = sarek.scatter into(%x : tensor<?xf32>) at(%x : tensor<?xf32>) ins(%x : tensor<?xf32>)
  return
}

// -----

func.func @too_many_indices(%x: tensor<?xi32>) {
  // expected-error @+1 {{cannot index 'tensor<?xi32>' with 2 indices}}
  %w = sarek.scatter into(%x : tensor<?xi32>) at(%x, %x : tensor<?xi32>, tensor<?xi32>) ins(%x : tensor<?xi32>)
  return
}

// -----

func.func @scalars_for_rows(%m: tensor<?x2xi32>, %x: tensor<?xi32>) {
  // expected-error @+1 {{expected values of type 'tensor<2xi32>', but got 'i32'}}
  %w = sarek.scatter into(%m : tensor<?x2xi32>) at(%x : tensor<?xi32>) ins(%x : tensor<?xi32>)
  return
}

// -----

func.func @rows_as_keys(%m: tensor<?x2xi32>) {
  // expected-error @+1 {{expected keys in a rank-1 tensor of scalars}}
  %s = sarek.sort ins(%m : tensor<?x2xi32>)
  return
}

// -----

func.func @unsigned_floats(%x: tensor<?xf32>) {
  // expected-error @+1 {{expected 'unsigned' keys to be integers, but got 'f32'}}
  %s = sarek.sort unsigned ins(%x : tensor<?xf32>)
  return
}

// -----

func.func @fixed_chunks(%x: tensor<8xf32>, %z: f32) {
  // expected-error @+1 {{expected chunks whose outer size is '?', but got 'tensor<4xf32>'}}
  %s = sarek.stream ins(%x : tensor<8xf32>) init(%z : f32) (%c: tensor<4xf32>, %a: f32) { sarek.yield %a : f32 }
  return
}

// -----

func.func @repeated_dimension(%m: tensor<?x?xf32>) {
  // expected-error @+1 {{expected a permutation of the 2 dimensions of its input}}
  %t = sarek.transpose %m [1, 1] : tensor<?x?xf32>
  return
}
