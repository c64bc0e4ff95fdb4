// RUN: sarek-opt %s --sarek-step=run=lower-tail-calls --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

// The table stays in its slot, and the result takes the accumulator's. The access that is out of
// bounds is still there to be checked.
// CHECK-LABEL: func private @walk.loop(
// CHECK: %[[LAST:.*]]:4 = scf.while (%{{.*}} = %arg0, %[[TABLE:.*]] = %arg1, %[[SUM:.*]] = %arg2, %[[STOP:.*]] = %arg3)
// CHECK: tensor.extract
// CHECK: scf.if %[[STOP]]
// CHECK: scf.yield %c-1_i32{{.*}}, %[[TABLE]], %[[SUM]], %[[STOP]]
// CHECK: %[[NEXT:.*]] = arith.addf
// CHECK: scf.yield %c0_i32{{.*}}, %[[TABLE]], %[[NEXT]], %true
// CHECK: return %[[LAST]]#2
// CHECK-LABEL: func private @walk(
// CHECK: call @walk.loop(%c0_i32, %arg0, %arg1, %arg2)
func.func private @walk(%table: tensor<2xf32>, %sum: tensor<2xf32>, %stop: i1) -> tensor<2xf32> {
  %c9 = arith.constant 9 : index
  %ones = arith.constant dense<1.0> : tensor<2xf32>
  %outside = tensor.extract %ones[%c9] : tensor<2xf32>
  %r = scf.if %stop -> tensor<2xf32> {
    scf.yield %sum : tensor<2xf32>
  } else {
    %true = arith.constant true
    %next = arith.addf %table, %sum : tensor<2xf32>
    %s = func.call @walk(%table, %next, %true) : (tensor<2xf32>, tensor<2xf32>, i1) -> tensor<2xf32>
    scf.yield %s : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

// -----
func.func private @factorial(%n: i32) -> i32 {
  // expected-error @+1 {{recursion (@factorial -> @factorial) needs a tail call: it must come last}}
  %r = func.call @factorial(%n) : (i32) -> i32
  %m = arith.muli %n, %r : i32
  return %m : i32
}

// -----
func.func @a(%n: index) {
  func.call @b(%n) : (index) -> ()
  return
}
func.func @b(%n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error @+1 {{recursion (@b -> @c -> @a -> @b) needs a tail call}}
    func.call @c(%i) : (index) -> ()
  }
  return
}
func.func @c(%n: index) {
  func.call @a(%n) : (index) -> ()
  return
}

// -----
func.func @swap() -> (i32, i32) {
  // expected-error @+1 {{which returns its results as they are}}
  %a, %b = func.call @swap() : () -> (i32, i32)
  return %b, %a : i32, i32
}

// -----
func.func @in_a_body(%xs: tensor<?xf32>, %x: f32) -> f32 {
  %s = sarek.reduce ins(%xs : tensor<?xf32>) neutral(%x : f32) (%l: f32, %r: f32) {
    // expected-error @+1 {{recursion (@in_a_body -> @in_a_body) needs a tail call}}
    %y = func.call @in_a_body(%xs, %l) : (tensor<?xf32>, f32) -> f32
    sarek.yield %y : f32
  }
  return %s : f32
}

// -----
func.func @keeps_its_frame(%outer: memref<?xf32>) {
  %own = memref.alloca() : memref<4xf32>
  %view = memref.cast %own : memref<4xf32> to memref<?xf32>
  // expected-error @+1 {{it passes on a 'memref.alloca'}}
  func.call @keeps_its_frame(%view) : (memref<?xf32>) -> ()
  return
}

// -----
// expected-error @+1 {{expected a recursive function to be a top-level 'func.func' with one block}}
func.func @branches() {
  cf.br ^again
^again:
  func.call @branches() : () -> ()
  return
}
