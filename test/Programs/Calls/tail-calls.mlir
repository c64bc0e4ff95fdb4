// RUN: %on-each-device sarek-run %s --entry gcds --input '[12, 7, 0, 832040]' \
// RUN:   --input '[18, 0, 5, 514229]' | FileCheck %s --check-prefix=GCDS
// GCDS: [6, 7, 5, 1]

// Far deeper than any stack.
// RUN: %on-each-device sarek-run %s --entry even --input 200001 | FileCheck %s --check-prefix=EVEN
// EVEN: false

// RUN: %on-each-device sarek-run %s --entry steps --input '[1, 6, 27]' | FileCheck %s --check-prefix=STEPS
// STEPS: [0, 8, 111]

// RUN: %on-each-device sarek-run %s --entry double --input '[1, 2]' --input 3 \
// RUN:   | FileCheck %s --check-prefix=DOUBLE
// DOUBLE: [8, 16]

// RUN: %on-each-device sarek-run %s --entry count_up --input 0 | FileCheck %s --check-prefix=COUNT
// COUNT: [0, 1, 2]

// RUN: %on-each-device sarek-run %s --entry allocate --input 0 | FileCheck %s --check-prefix=ALLOCATE
// ALLOCATE: [1, 2, 3]

func.func private @gcd(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %done = arith.cmpi eq, %b, %zero : i32
  %r = scf.if %done -> i32 {
    scf.yield %a : i32
  } else {
    %rest = arith.remsi %a, %b : i32
    %g = func.call @gcd(%b, %rest) : (i32, i32) -> i32
    scf.yield %g : i32
  }
  return %r : i32
}

func.func @gcds(%as: tensor<?xi32>, %bs: tensor<?xi32>) -> tensor<?xi32> {
  %gs = sarek.map ins(%as, %bs : tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32> (%a: i32, %b: i32) {
    %g = func.call @gcd(%a, %b) : (i32, i32) -> i32
    sarek.yield %g : i32
  }
  return %gs : tensor<?xi32>
}

// Mutual calls, with different argument types, one of them to the entry itself.
func.func @even(%n: index) -> i1 {
  %r = scf.index_switch %n -> i1
  case 0 {
    %true = arith.constant true
    scf.yield %true : i1
  }
  default {
    %c1 = arith.constant 1 : index
    %less = arith.subi %n, %c1 : index
    %narrow = arith.index_cast %less : index to i32
    %odd = func.call @odd(%narrow) : (i32) -> i1
    scf.yield %odd : i1
  }
  return %r : i1
}

func.func private @odd(%n: i32) -> i1 {
  %one = arith.constant 1 : i32
  %positive = arith.cmpi sge, %n, %one : i32
  %r = scf.if %positive -> i1 {
    %less = arith.subi %n, %one : i32
    %wide = arith.index_cast %less : i32 to index
    %even = func.call @even(%wide) : (index) -> i1
    scf.yield %even : i1
  } else {
    scf.yield %positive : i1
  }
  return %r : i1
}

// Collatz's sequence as a machine whose states are the cases of a variant.
!Number = !sarek.variant<"Number", Even(i64), Odd(i64), One>
!Tally = !sarek.record<"Tally", steps: i32>

func.func private @classify(%n: i64, %steps: i32) -> !Tally {
  %one = arith.constant 1 : i64
  %isOne = arith.cmpi eq, %n, %one : i64
  %isOdd = arith.trunci %n : i64 to i1
  %r = scf.if %isOne -> !Tally {
    %last = sarek.construct One : !Number
    %t = func.call @step(%last, %steps) : (!Number, i32) -> !Tally
    scf.yield %t : !Tally
  } else {
    %s = scf.if %isOdd -> !Tally {
      %odd = sarek.construct Odd(%n) : !Number
      %t = func.call @step(%odd, %steps) : (!Number, i32) -> !Tally
      scf.yield %t : !Tally
    } else {
      %even = sarek.construct Even(%n) : !Number
      %t = func.call @step(%even, %steps) : (!Number, i32) -> !Tally
      scf.yield %t : !Tally
    }
    scf.yield %s : !Tally
  }
  return %r : !Tally
}

func.func private @step(%number: !Number, %steps: i32) -> !Tally {
  %c1 = arith.constant 1 : i32
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %more = arith.addi %steps, %c1 : i32
  %r = sarek.match %number : !Number -> !Tally
  case Even(%n: i64) {
    %half = arith.shrui %n, %one : i64
    %t = func.call @classify(%half, %more) : (i64, i32) -> !Tally
    sarek.yield %t : !Tally
  }
  case Odd(%n: i64) {
    %thrice = arith.muli %n, %three : i64
    %next = arith.addi %thrice, %one : i64
    %t = func.call @classify(%next, %more) : (i64, i32) -> !Tally
    sarek.yield %t : !Tally
  }
  default {
    %t = sarek.make(%steps) : !Tally
    sarek.yield %t : !Tally
  }
  return %r : !Tally
}

func.func @steps(%ns: tensor<?xi64>) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %counts = sarek.map ins(%ns : tensor<?xi64>) -> tensor<?xi32> (%n: i64) {
    %tally = func.call @classify(%n, %zero) : (i64, i32) -> !Tally
    %count = sarek.get %tally["steps"] : !Tally
    sarek.yield %count : i32
  }
  return %counts : tensor<?xi32>
}

func.func @double(%xs: tensor<?xi32>, %times: i32) -> tensor<?xi32> {
  %one = arith.constant 1 : i32
  %again = arith.cmpi sge, %times, %one : i32
  %r = scf.if %again -> tensor<?xi32> {
    %twice = arith.addi %xs, %xs : tensor<?xi32>
    %fewer = arith.subi %times, %one : i32
    %ys = func.call @double(%twice, %fewer) : (tensor<?xi32>, i32) -> tensor<?xi32>
    scf.yield %ys : tensor<?xi32>
  } else {
    scf.yield %xs : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

// The result is an array, and no argument is.
func.func @count_up(%n: index) -> tensor<?xi32> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %enough = arith.cmpi sge, %n, %c3 : index
  %r = scf.if %enough -> tensor<?xi32> {
    %xs = sarek.iota %n : tensor<?xi32>
    scf.yield %xs : tensor<?xi32>
  } else {
    %next = arith.addi %n, %c1 : index
    %xs = func.call @count_up(%next) : (index) -> tensor<?xi32>
    scf.yield %xs : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

// No results, and no else: thread i adds 1 to each element from i on.
func.func private @bump_from(%xs: memref<?xi32>, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %xs, %c0 : memref<?xi32>
  %inside = arith.cmpi ult, %i, %n : index
  scf.if %inside {
    %old = memref.atomic_rmw addi %one, %xs[%i] : (i32, memref<?xi32>) -> i32
    %next = arith.addi %i, %c1 : index
    func.call @bump_from(%xs, %next) : (memref<?xi32>, index) -> ()
  }
  return
}

sarek.kernel @clear(%xs: memref<?xi32>) {
  %i = sarek.global_id x
  %zero = arith.constant 0 : i32
  memref.store %zero, %xs[%i] : memref<?xi32>
  sarek.return
}

sarek.kernel @bump(%xs: memref<?xi32>) {
  %i = sarek.global_id x
  func.call @bump_from(%xs, %i) : (memref<?xi32>, index) -> ()
  sarek.return
}

// The result is a buffer, and no argument is.
func.func @allocate(%n: index) -> memref<?xi32> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %enough = arith.cmpi sge, %n, %c3 : index
  %r = scf.if %enough -> memref<?xi32> {
    %xs = memref.alloc(%n) : memref<?xi32>
    sarek.launch @clear range(%n) args(%xs : memref<?xi32>)
    sarek.launch @bump range(%n) args(%xs : memref<?xi32>)
    scf.yield %xs : memref<?xi32>
  } else {
    %next = arith.addi %n, %c1 : index
    %xs = func.call @allocate(%next) : (index) -> memref<?xi32>
    scf.yield %xs : memref<?xi32>
  }
  return %r : memref<?xi32>
}
