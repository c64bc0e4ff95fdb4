// RUN: sarek-opt %s --sarek-step=run=verify-kernels --split-input-file --verify-diagnostics

// Block ids, arguments, sizes and what is loaded from one address are the same across a block.
func.func private @meet_if(%c: i1) {
  scf.if %c { sarek.barrier }
  return
}
func.func private @is_zero(%i: index) -> i1 {
  %c0 = arith.constant 0 : index
  %zero = arith.cmpi eq, %i, %c0 : index
  return %zero : i1
}
sarek.kernel @uniform(%xs: memref<?xindex>, %c: i1) {
  %c0 = arith.constant 0 : index
  %block = sarek.block_id x
  %step = sarek.block_dim x
  %n = memref.dim %xs, %c0 : memref<?xindex>
  %start = memref.load %xs[%block] : memref<?xindex>
  scf.for %i = %start to %n step %step { func.call @meet_if(%c) : (i1) -> () }
  %thread = sarek.thread_id x
  %first_thread = func.call @is_zero(%thread) : (index) -> i1
  %first_block = func.call @is_zero(%block) : (index) -> i1
  scf.if %first_block { sarek.barrier }
  %mine = memref.subview %xs[%thread] [%n] [1] : memref<?xindex> to memref<?xindex, strided<[1], offset: ?>>
  %length = memref.dim %mine, %c0 : memref<?xindex, strided<[1], offset: ?>>
  scf.for %i = %c0 to %length step %step { sarek.barrier }
  %y = sarek.global_id y
  %first_row = func.call @is_zero(%y) : (index) -> i1
  scf.if %first_row { sarek.barrier }
  sarek.return
}
func.func @main(%xs: memref<?xindex>, %c: i1, %n: index) {
  sarek.launch @uniform grid(%n, %n) args(%xs, %c : memref<?xindex>, i1)
  return
}

// -----

func.func private @meet_if(%c: i1) {
  // expected-error @+1 {{this condition may differ between the threads of a block, so only some of them may reach a barrier}}
  scf.if %c {
    // expected-note @+1 {{the barrier is here}}
    sarek.barrier
  }
  return
}
// expected-note @-8 {{the value that differs is defined here}}
sarek.kernel @in_helper() {
  %thread = sarek.thread_id x
  %odd = arith.index_cast %thread : index to i1
  // expected-note @+1 {{called from here}}
  func.call @meet_if(%odd) : (i1) -> ()
  sarek.return
}
func.func @main(%n: index) {
  sarek.launch @in_helper grid(%n)
  return
}

// -----

// The counter is uniform, but how far it gets is not.
sarek.kernel @after_loop() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %thread = sarek.thread_id x
  // expected-note @+1 {{the value that differs}}
  %count = scf.for %i = %c0 to %thread step %c1 iter_args(%before = %c0) -> index {
    %after = arith.addi %before, %c1 : index
    scf.yield %after : index
  }
  // expected-error @+1 {{this loop's bounds may differ}}
  scf.for %i = %c0 to %count step %c1 {
    // expected-note @+1 {{the barrier is here}}
    sarek.barrier
  }
  sarek.return
}
func.func @main(%n: index) {
  sarek.launch @after_loop grid(%n)
  return
}

// -----

// The condition is uniform only the first time round.
sarek.kernel @later(%flags: memref<?xi1>, %first: i1) {
  %thread = sarek.thread_id x
  // expected-note @+1 {{the value that differs}}
  scf.while (%again = %first) : (i1) -> () {
    // expected-note @+1 {{the barrier is here}}
    sarek.barrier
    // expected-error @+1 {{this condition may differ}}
    scf.condition(%again)
  } do {
    %flag = memref.load %flags[%thread] : memref<?xi1>
    scf.yield %flag : i1
  }
  sarek.return
}
func.func @main(%n: index, %flags: memref<?xi1>, %first: i1) {
  sarek.launch @later grid(%n) args(%flags, %first : memref<?xi1>, i1)
  return
}

// -----

// Whole subgroups may go their own ways.
sarek.kernel @by_subgroup(%n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %size = sarek.subgroup_size
  %x = sarek.thread_id x
  %y = sarek.thread_id y
  %early = arith.cmpi ult, %x, %c64 : index
  scf.if %early { %votes = sarek.ballot %early }
  %i = sarek.global_id x
  %row = arith.divui %i, %size : index
  scf.for %j = %row to %n step %size { %other = sarek.shuffle xor %x, %j : index }
  %leader = sarek.shuffle index %x, %c0 : index
  scf.for %j = %y to %leader step %size { %other = sarek.shuffle up %x, %j : index }
  sarek.return
}
func.func @main(%n: index) {
  sarek.launch @by_subgroup grid(%n) block(96, 2) args(%n : index)
  return
}

// -----

sarek.kernel @half_rows() {
  %c0 = arith.constant 0 : index
  %y = sarek.thread_id y
  // expected-note @+1 {{the value that differs}}
  %first = arith.cmpi eq, %y, %c0 : index
  // expected-error @+1 {{may differ between the threads of a subgroup, so only some of them may reach a ballot}}
  scf.if %first {
    // expected-note @+1 {{the ballot is here}}
    %votes = sarek.ballot %first
  }
  sarek.return
}
func.func @main(%n: index) {
  sarek.launch @half_rows grid(%n) block(32, 2)
  sarek.launch @half_rows grid(%n) block(16, 2)
  return
}
