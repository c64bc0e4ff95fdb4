// Threads that wait for each other are interleaved, and a wait that cannot end is an error.

// Each block takes a ticket, and spins until the one before has published its count.
// RUN: sarek-run %s --device interp --entry relay --input 0 | FileCheck %s --check-prefix=RELAY
// RELAY: {{^}}100{{$}}
// RELAY-NEXT: {{^}}true{{$}}
// RUN: not sarek-run %s --device interp --entry relay --input 1 2>&1 | FileCheck %s --check-prefix=DEADLOCK
// DEADLOCK: waiting.mlir:{{.*}}: error: deadlock: thread 0 of block {{[0-9]+}} waits for a write that no running thread will make
// DEADLOCK: note: in this launch
sarek.kernel @pass_on(%tickets: memref<i32>, %counts: memref<102xi32>, %spun: memref<i32>, %skip: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %c1 = arith.constant 1 : index
  %ticket = memref.atomic_rmw addi %one, %tickets[] : (i32, memref<i32>) -> i32
  %place = arith.addi %ticket, %skip : i32
  %before = arith.index_cast %place : i32 to index
  %count = scf.while : () -> i32 {
    %seen = sarek.atomic_load %counts[%before] : memref<102xi32>
    %is_missing = arith.cmpi slt, %seen, %zero : i32
    scf.condition(%is_missing) %seen : i32
  } do {
  ^bb0(%unused: i32):
    sarek.atomic_store %one, %spun[] : memref<i32>
    sarek.poll
    scf.yield
  }
  %mine = arith.addi %before, %c1 : index
  %next = arith.addi %count, %one : i32
  sarek.atomic_store %next, %counts[%mine] : memref<102xi32>
  sarek.return
}

func.func @relay(%skip: i32) -> (i32, i1) {
  %c0 = arith.constant 0 : index
  %c100 = arith.constant 100 : index
  %zero = arith.constant 0 : i32
  %tickets = sarek.alloc zeroed () : memref<i32>
  %spun = sarek.alloc zeroed () : memref<i32>
  %counts = sarek.alloc () contents(dense<-1> : tensor<102xi32>) : memref<102xi32>
  memref.store %zero, %counts[%c0] : memref<102xi32>
  sarek.launch @pass_on grid(%c100) block(1) args(%tickets, %counts, %spun, %skip : memref<i32>, memref<102xi32>, memref<i32>, i32)
  %count = memref.load %counts[%c100] : memref<102xi32>
  %flag = memref.load %spun[] : memref<i32>
  %has_spun = arith.trunci %flag : i32 to i1
  sarek.release %tickets : memref<i32>
  sarek.release %spun : memref<i32>
  sarek.release %counts : memref<102xi32>
  return %count, %has_spun : i32, i1
}

// A long loop of atomic reads that does end is no deadlock.
// RUN: sarek-run %s --device interp --entry patient --input 3 | FileCheck %s --check-prefix=PATIENT
// PATIENT: {{^}}30000{{$}}
sarek.kernel @read_often(%x: memref<i32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %often = arith.constant 10000 : i32
  %sum = scf.for %i = %zero to %often step %one iter_args(%so_far = %zero) -> i32 : i32 {
    %seen = sarek.atomic_load %x[] : memref<i32>
    %next = arith.addi %so_far, %seen : i32
    scf.yield %next : i32
  }
  memref.store %sum, %x[] : memref<i32>
  sarek.return
}

func.func @patient(%x: memref<i32>) -> memref<i32> {
  %c1 = arith.constant 1 : index
  sarek.launch @read_often range(%c1) args(%x : memref<i32>)
  return %x : memref<i32>
}

// The second subgroup of a block of 35 has three lanes.
// RUN: sarek-run %s --device interp --entry subgroups | FileCheck %s --check-prefix=LANES
// LANES-DAG: thread 30: down 31, up 29, xor 31, first 0, odd aaaaaaaa, 100%
// LANES-DAG: thread 31: down 31, up 30, xor 30, first 0, odd aaaaaaaa, 100%
// LANES-DAG: thread 32: down 33, up 32, xor 33, first 32, odd 2, 100%
// LANES-DAG: thread 34: down 34, up 33, xor 34, first 32, odd 2, 100%
sarek.kernel @exchange() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = sarek.thread_id x
  %down = sarek.shuffle down %t, %c1 : index
  %up = sarek.shuffle up %t, %c1 : index
  %xor = sarek.shuffle xor %t, %c1 : index
  %first = sarek.shuffle index %t, %c0 : index
  %is_odd = arith.index_cast %t : index to i1
  %odd = sarek.ballot %is_odd
  sarek.printf "thread %d: down %d, up %d, xor %d, first %d, odd %x, 100%%\n", %t, %down, %up, %xor, %first, %odd : index, index, index, index, index, i64
  sarek.return
}

func.func @subgroups() {
  %c1 = arith.constant 1 : index
  sarek.launch @exchange grid(%c1) block(35)
  return
}
