// RUN: sarek-opt %s --sarek-step='run=insert-polls gpu' | FileCheck %s

// A length that is an argument cannot have been spoilt.
// CHECK-LABEL: @counted
// CHECK-NOT: sarek.poll
sarek.kernel @counted(%xs: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %xs[%i] : memref<?xindex>
  }
  sarek.return
}

// Only an earlier kernel can have spoilt this one.
// CHECK-LABEL: @alone
// CHECK-NEXT: sarek.poll
// CHECK-NOT: sarek.poll
sarek.kernel @alone(%xs: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.load %xs[%c0] : memref<?xindex>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %i, %xs[%c1] : memref<?xindex>
  }
  sarek.return
}

// The poll before the outer loop serves the first inner one, but not one with a length of its own.
// CHECK-LABEL: @together
// CHECK-NEXT: sarek.poll
// CHECK: memref.load
// CHECK-NEXT: sarek.poll
// CHECK-NEXT: scf.for
// CHECK-NEXT: scf.for
// CHECK: memref.load
// CHECK-NEXT: sarek.poll
// CHECK-NEXT: scf.for
sarek.kernel @together(%xs: memref<?xindex>, %fine: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  sarek.assert %fine, "not fine"
  sarek.barrier
  %n = memref.load %xs[%c0] : memref<?xindex>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %i to %n step %c1 {
      memref.store %j, %xs[%c1] : memref<?xindex>
    }
    %m = memref.load %xs[%i] : memref<?xindex>
    scf.for %j = %c0 to %m step %c1 {
      memref.store %j, %xs[%c1] : memref<?xindex>
    }
  }
  sarek.return
}

// The rest of a block would otherwise go through every round after one thread has ended.
// CHECK-LABEL: @rounds
// CHECK: scf.for
// CHECK: sarek.barrier
// CHECK-NEXT: sarek.poll
// CHECK-NEXT: }
sarek.kernel @rounds(%xs: memref<?xindex>, %fine: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.load %xs[%c0] : memref<?xindex>
  scf.for %i = %c0 to %n step %c1 {
    sarek.assert %fine, "not fine"
    sarek.barrier
  }
  sarek.return
}

// CHECK-LABEL: @locks
// CHECK-NEXT: sarek.poll
// CHECK: sarek.barrier
// CHECK-NEXT: sarek.poll
sarek.kernel @locks(%xs: memref<?xindex>, %fine: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.load %xs[%c0] : memref<?xindex>
  scf.for %i = %c0 to %n step %c1 {
    sarek.assert %fine, "not fine"
    scf.while : () -> () {
      %old = sarek.atomic_cas %c0, %c1, %xs[%i] : memref<?xindex>
      %busy = arith.cmpi ne, %old, %c0 : index
      scf.condition(%busy)
    } do {
      sarek.poll
      scf.yield
    }
    sarek.barrier
  }
  sarek.return
}

// CHECK-LABEL: @fails
// CHECK-NOT: sarek.poll
sarek.kernel @fails(%xs: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %x = memref.load %xs[%c0] : memref<?xindex>
  %fine = arith.cmpi ne, %x, %c0 : index
  sarek.assert %fine, "not fine"
  sarek.return
}

// CHECK-LABEL: @instead
// CHECK-NOT: sarek.poll
sarek.kernel @instead(%xs: memref<?xindex>, %i: index) {
  %x = memref.load %xs[%i] : memref<?xindex>
  sarek.return
}

// CHECK-LABEL: @afterwards
// CHECK-NEXT: sarek.poll
sarek.kernel @afterwards(%xs: memref<?xindex>, %i: index) {
  %x = memref.load %xs[%i] : memref<?xindex>
  sarek.return
}

// CHECK-LABEL: @next_round
// CHECK-NEXT: sarek.poll
sarek.kernel @next_round(%xs: memref<?xindex>, %i: index) {
  %x = memref.load %xs[%i] : memref<?xindex>
  sarek.return
}

func.func @branches(%xs: memref<?xindex>, %n: index, %first: i1) {
  scf.if %first {
    sarek.launch @fails range(%n) args(%xs : memref<?xindex>)
  } else {
    sarek.launch @instead range(%n) args(%xs, %n : memref<?xindex>, index)
  }
  sarek.launch @afterwards range(%n) args(%xs, %n : memref<?xindex>, index)
  return
}

func.func @loops(%xs: memref<?xindex>, %n: index, %fine: i1) {
  scf.for %i = %n to %n step %n {
    sarek.launch @next_round range(%n) args(%xs, %n : memref<?xindex>, index)
    sarek.launch @locks range(%n) args(%xs, %fine : memref<?xindex>, i1)
  }
  return
}
