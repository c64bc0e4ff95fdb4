// RUN: sarek-opt %s --sarek-step=run=verify-kernels --split-input-file --verify-diagnostics

sarek.kernel @k() {
  // expected-error @+1 {{'sarek.thread_id' needs blocks, but kernel @k is launched with 'range'}}
  %thread = sarek.thread_id x
  sarek.return
}
func.func @main(%n: index) {
  // expected-note @+1 {{launch it with 'grid' here}}
  sarek.launch @k range(%n)
  return
}

// -----

func.func private @where() -> index {
  // expected-error @+1 {{'sarek.global_id' can run only in a kernel, but host function @main reaches it}}
  %i = sarek.global_id x
  return %i : index
}
func.func @main(%xs: tensor<?xindex>) -> tensor<?xindex> {
  %ys = sarek.map ins(%xs : tensor<?xindex>) -> tensor<?xindex> (%x: index) {
    // expected-note @+1 {{called from here}}
    %i = func.call @where() : () -> index
    sarek.yield %i : index
  }
  return %ys : tensor<?xindex>
}

// -----

sarek.kernel @k(%n: index) {
  // expected-error @+1 {{'sarek.iota' cannot run in kernel @k}}
  %all = sarek.iota %n : tensor<?xi32>
  sarek.return
}

// -----

sarek.kernel @k(%n: index) {
  // expected-error @+1 {{'sarek.launch' cannot run in kernel @k}}
  sarek.launch @k range(%n) args(%n : index)
  sarek.return
}

// -----

sarek.kernel @k(%n: index) {
  // expected-error @+1 {{'memref.alloc' cannot run in kernel @k}}
  %buffer = memref.alloc(%n) : memref<?xf32>
  sarek.return
}

// -----

sarek.kernel @k(%n: index) {
  // expected-error @+1 {{a per-thread array must have a constant size, but has type 'memref<?xf32>'}}
  %mine = memref.alloca(%n) : memref<?xf32>
  sarek.return
}
