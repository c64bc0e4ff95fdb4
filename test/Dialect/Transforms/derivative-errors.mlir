// What cannot be differentiated is an error at that op.
// RUN: sarek-opt %s --sarek-optimize --split-input-file --verify-diagnostics

sarek.kernel @nothing(%a: memref<?xf32>) {
  sarek.return
}
func.func private @f(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %a = bufferization.to_buffer %x : tensor<?xf32> to memref<?xf32>
  // expected-error @+1 {{cannot differentiate a launch; give its function a custom derivative, with the attribute 'sarek.vjp'}}
  sarek.launch @nothing range(%n) args(%a : memref<?xf32>)
  %y = bufferization.to_tensor %a : memref<?xf32> to tensor<?xf32>
  return %y : tensor<?xf32>
}
func.func @main(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  // expected-note @+1 {{the derivative is taken here}}
  %y, %dx = sarek.vjp @f(%x, %n) seeds(%x) : (tensor<?xf32>, index) -> tensor<?xf32>
  return %dx : tensor<?xf32>
}

// -----

// A rule for reverse mode does not serve forward mode.
func.func private @f(%x: f32) -> f32 attributes {sarek.vjp = @rule} {
  %a = memref.alloc() : memref<f32>
  // expected-error @+1 {{cannot differentiate a write to a buffer; give its function a custom derivative, with the attribute 'sarek.jvp'}}
  memref.store %x, %a[] : memref<f32>
  %y = memref.load %a[] : memref<f32>
  return %y : f32
}
func.func private @rule(%x: f32, %y: f32, %seed: f32) -> f32 {
  return %seed : f32
}
func.func @main(%x: f32) -> f32 {
  // expected-note @+1 {{the derivative is taken here}}
  %y, %dy = sarek.jvp @f(%x) seeds(%x) : (f32) -> f32
  return %dy : f32
}

// -----

func.func private @f(%x: f32, %mask: i32) -> f32 {
  // expected-error @+1 {{cannot differentiate a float that is made from the bits of this one}}
  %bits = arith.bitcast %x : f32 to i32
  %kept = arith.andi %bits, %mask : i32
  %y = arith.bitcast %kept : i32 to f32
  return %y : f32
}
func.func @main(%x: f32, %mask: i32) -> f32 {
  // expected-note @+1 {{the derivative is taken here}}
  %y, %dy = sarek.jvp @f(%x, %mask) seeds(%x) : (f32, i32) -> f32
  return %dy : f32
}

// -----

// The bits of a constant may be used freely.
func.func private @f(%x: f32) -> f32 {
  %constant = sarek.stop_gradient %x : f32
  %bits = arith.bitcast %constant : f32 to i32
  %doubled = arith.addi %bits, %bits : i32
  %y = arith.bitcast %doubled : i32 to f32
  return %y : f32
}
func.func @main(%x: f32) -> f32 {
  %y, %dy = sarek.jvp @f(%x) seeds(%x) : (f32) -> f32
  return %dy : f32
}

// -----

func.func private @f(%x: f32, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %p = math.sin %x : f32
  %q = math.sin %p : f32
  %r = math.sin %q : f32
  %s = math.sin %r : f32
  // expected-error @+1 {{the derivative of this needs arrays, which kernel @k cannot have}}
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> f32 {
    %b = math.fma %a, %p, %q : f32
    %c = math.fma %b, %r, %s : f32
    scf.yield %c : f32
  }
  return %y : f32
}
sarek.kernel @k(%a: memref<f32>, %n: index) {
  %x = memref.load %a[] : memref<f32>
  %y, %dx = sarek.vjp @f(%x, %n) seeds(%x) : (f32, index) -> f32
  memref.store %dx, %a[] : memref<f32>
  sarek.return
}
func.func @main(%a: memref<f32>, %n: index) {
  sarek.launch @k range(%n) args(%a, %n : memref<f32>, index)
  return
}

// -----

func.func @main(%x: f32) -> f32 {
  // expected-error @+1 {{a function may not take its own derivative}}
  %y, %dy = sarek.jvp @main(%x) seeds(%x) : (f32) -> f32
  return %dy : f32
}

// -----

func.func private @f(%x: f32, %n: i32) -> f32 attributes {sarek.vjp = @rule} {
  return %x : f32
}
// expected-error @+1 {{as the 'sarek.vjp' of @f, @rule must have the type '(f32, i32, f32, f32) -> f32', but has '(f32) -> f32'}}
func.func private @rule(%seed: f32) -> f32 {
  return %seed : f32
}
func.func @main(%x: f32, %n: i32) -> f32 {
  %y = func.call @f(%x, %n) : (f32, i32) -> f32
  return %y : f32
}

// -----

// expected-error @+1 {{expected 'sarek.jvp' to name a function that has a body}}
func.func private @f(%x: f32) -> f32 attributes {sarek.jvp = @missing} {
  return %x : f32
}
func.func @main(%x: f32) -> f32 {
  %y, %dy = sarek.jvp @f(%x) seeds(%x) : (f32) -> f32
  return %dy : f32
}

// -----

func.func private @f(f32) -> f32
func.func @main(%x: f32) -> f32 {
  // expected-error @+1 {{@f has no body}}
  %y, %dy = sarek.jvp @f(%x) seeds(%x) : (f32) -> f32
  return %dy : f32
}

// -----

func.func private @f(f32, i32) -> f32
func.func @main(%x: f32, %n: i32) {
  // expected-error @+1 {{expected a seed for each argument that holds floats, which makes 1, but got 2}}
  %y, %dy = sarek.jvp @f(%x, %n) seeds(%x, %n) : (f32, i32) -> f32
  return
}

// -----

func.func private @f(f64) -> f64
func.func @main(%x: f32) {
  // expected-error @+1 {{has the type '(f32) -> f32', but @f has the type '(f64) -> f64'}}
  %y, %dx = sarek.vjp @f(%x) seeds(%x) : (f32) -> f32
  return
}

// -----

func.func private @f(memref<?xf32>) -> f32
func.func @main(%a: memref<?xf32>, %seed: f32) {
  // expected-error @+1 {{only values have derivatives, so use a tensor}}
  %y = sarek.vjp @f(%a) seeds(%seed) : (memref<?xf32>) -> f32
  return
}
