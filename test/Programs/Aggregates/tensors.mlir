// Aggregates as the elements of arrays, and as arguments and results.
// DEFINE: %{expect} = FileCheck %s --match-full-lines --check-prefix

!Step = !sarek.record<"Step", scale: i32, shift: i32>
!Found = !sarek.tuple<f32, index>
!Best = !sarek.variant<"Best", None, Some(!Found)>
!Item = !sarek.record<"Item", "größe": i8, best: !Best, flag: i1>

func.func private @compose(%first: !Step, %then: !Step) -> !Step {
  %a = sarek.get %first["scale"] : !Step
  %b = sarek.get %first["shift"] : !Step
  %c = sarek.get %then["scale"] : !Step
  %d = sarek.get %then["shift"] : !Step
  %scale = arith.muli %a, %c : i32
  %moved = arith.muli %b, %c : i32
  %shift = arith.addi %moved, %d : i32
  %both = sarek.make(%scale, %shift) : !Step
  return %both : !Step
}

// RUN: %on-each-device sarek-run %s --entry affine --input '[{scale: 2, shift: 1}, {scale: 3, shift: 1}, {scale: 1, shift: 5}]' | %{expect}=AFFINE
// AFFINE: [{scale: 2, shift: 1}, {scale: 6, shift: 4}, {scale: 6, shift: 9}]
// AFFINE-NEXT: {scale: 6, shift: 9}
// RUN: %on-each-device sarek-run %s --entry affine --input '[]' | %{expect}=EMPTY
// EMPTY: []
// EMPTY-NEXT: {scale: 1, shift: 0}
// RUN: sarek-run --device interp %s --entry affine --input random:20011 --output %t.0.npy --output %t.1.npy
// RUN: %on-each-compiled-device sarek-run %s --entry affine --input random:20011 --output %t.2.npy --output %t.3.npy && cmp %t.0.npy %t.2.npy && cmp %t.1.npy %t.3.npy
func.func @affine(%steps: tensor<?x!Step>) -> (tensor<?x!Step>, !Step) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %same = sarek.make(%one, %zero) : !Step
  %each = sarek.scan ins(%steps : tensor<?x!Step>) neutral(%same : !Step) (%l: !Step, %r: !Step) {
    %both = func.call @compose(%l, %r) : (!Step, !Step) -> !Step
    sarek.yield %both : !Step
  }
  %all = sarek.reduce ins(%steps : tensor<?x!Step>) neutral(%same : !Step) (%l: !Step, %r: !Step) {
    %both = func.call @compose(%l, %r) : (!Step, !Step) -> !Step
    sarek.yield %both : !Step
  }
  return %each, %all : tensor<?x!Step>, !Step
}

func.func private @better(%left: !Best, %right: !Best) -> !Best {
  %best = sarek.match %left : !Best -> !Best
  case None { sarek.yield %right : !Best }
  case Some(%l: !Found) {
    %wins = sarek.match %right : !Best -> i1
    case Some(%r: !Found) {
      %x = sarek.get %l[0] : !Found
      %y = sarek.get %r[0] : !Found
      %greater = arith.cmpf ogt, %y, %x : f32
      sarek.yield %greater : i1
    }
    default {
      %no = arith.constant false
      sarek.yield %no : i1
    }
    %winner = arith.select %wins, %right, %left : !Best
    sarek.yield %winner : !Best
  }
  return %best : !Best
}

// RUN: %on-each-device sarek-run %s --entry argmax --input '[1, 7, 3, 7]' | %{expect}=ARGMAX
// ARGMAX: Some((7.0, 1))
// ARGMAX-NEXT: [None, Some((1.0, 0)), Some((7.0, 1)), Some((7.0, 1))]
// RUN: %on-each-device sarek-run %s --entry argmax --input '[]' | %{expect}=NOTHING
// NOTHING: None
// RUN: sarek-run --device interp %s --entry argmax --input random:20011 --output %t.0.npy --output %t.1.npy
// RUN: %on-each-compiled-device sarek-run %s --entry argmax --input random:20011 --output %t.2.npy --output %t.3.npy && cmp %t.0.npy %t.2.npy && cmp %t.1.npy %t.3.npy
func.func @argmax(%xs: tensor<?xf32>) -> (!Best, tensor<?x!Best>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %xs, %c0 : tensor<?xf32>
  %is = sarek.iota %n : tensor<?xindex>
  %each = sarek.map ins(%xs, %is : tensor<?xf32>, tensor<?xindex>) -> tensor<?x!Best> (%x: f32, %i: index) {
    %found = sarek.make(%x, %i) : !Found
    %some = sarek.construct Some(%found) : !Best
    sarek.yield %some : !Best
  }
  %none = sarek.construct None : !Best
  %best = sarek.reduce ins(%each : tensor<?x!Best>) neutral(%none : !Best) (%l: !Best, %r: !Best) {
    %winner = func.call @better(%l, %r) : (!Best, !Best) -> !Best
    sarek.yield %winner : !Best
  }
  %before = sarek.scan exclusive ins(%each : tensor<?x!Best>) neutral(%none : !Best) (%l: !Best, %r: !Best) {
    %winner = func.call @better(%l, %r) : (!Best, !Best) -> !Best
    sarek.yield %winner : !Best
  }
  return %best, %before : !Best, tensor<?x!Best>
}

// RUN: %on-each-device sarek-run %s --entry nested --input '{größe: -3, best: Some((1.5, 2)), flag: true}' --input 2 | %{expect}=NESTED
// NESTED: [{größe: -6, best: Some((1.5, 2)), flag: true}, {größe: -6, best: Some((1.5, 2)), flag: true}]
// NESTED-NEXT: Some((1.5, 2))
func.func @nested(%item: !Item, %n: index) -> (tensor<?x!Item>, !Best) {
  %size = sarek.get %item["größe"] : !Item
  %twice = arith.addi %size, %size : i8
  %grown = sarek.with %item["größe"] = %twice : !Item
  %copies = sarek.replicate %n, %grown : !Item
  %best = sarek.get %grown["best"] : !Item
  return %copies, %best : tensor<?x!Item>, !Best
}

// RUN: %on-each-device sarek-run %s --entry pick --input '[[(1, 2), (3, 4)], [(5, 6), (7, 8)]]' --input '(9, 10)' --input 1 | %{expect}=PICK
// PICK: (7.0, 8)
// PICK-NEXT{LITERAL}: [[(1.0, 2), (3.0, 4)], [(5.0, 6), (7.0, 8)]]
// PICK-NEXT: (9.0, 10)
// RUN: %on-each-device not sarek-run %s --entry pick --input '[[(1, 2), (3, 4)]]' --input '(9, 10)' --input 1 2>&1 | FileCheck %s --check-prefix=OUTSIDE
func.func @pick(%grid: tensor<?x?x!Found>, %single: tensor<!Found>, %i: index) -> (!Found, tensor<?x2x!Found>, tensor<!Found>) {
  // OUTSIDE: tensors.mlir:[[@LINE+1]]:{{[0-9]+}}: error: index 1 is out of bounds for size 1
  %one = tensor.extract %grid[%i, %i] : tensor<?x?x!Found>
  %narrow = tensor.cast %grid : tensor<?x?x!Found> to tensor<?x2x!Found>
  return %one, %narrow, %single : !Found, tensor<?x2x!Found>, tensor<!Found>
}

// RUN: %on-each-device sarek-run %s --entry repeat --input '[{scale: 2, shift: 1}, {scale: 1, shift: 3}]' --input 2 | %{expect}=REPEAT
// REPEAT: [{scale: 16, shift: 15}, {scale: 1, shift: 12}]
func.func @repeat(%steps: tensor<?x!Step>, %times: index) -> tensor<?x!Step> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %round = %c0 to %times step %c1 iter_args(%now = %steps) -> tensor<?x!Step> {
    %next = sarek.map ins(%now : tensor<?x!Step>) -> tensor<?x!Step> (%step: !Step) {
      %twice = func.call @compose(%step, %step) : (!Step, !Step) -> !Step
      sarek.yield %twice : !Step
    }
    scf.yield %next : tensor<?x!Step>
  }
  return %end : tensor<?x!Step>
}

// Only the body of the case that is present runs, and may fail.
// RUN: %on-each-device sarek-run %s --entry look_up --input '[None, Some((0, 1))]' --input '[4, 5]' | %{expect}=LOOKUP
// LOOKUP: [-1, 5]
// RUN: %on-each-device sarek-run %s --entry look_up --input '[None]' --input '[]' | %{expect}=UNUSED
// UNUSED: [-1]
// RUN: %on-each-device not sarek-run %s --entry look_up --input '[None, Some((0, 2))]' --input '[4, 5]' 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: index 2 is out of bounds for size 2
func.func @look_up(%keys: tensor<?x!Best>, %table: tensor<?xi32>) -> tensor<?xi32> {
  %values = sarek.map ins(%keys : tensor<?x!Best>) -> tensor<?xi32> (%key: !Best) {
    %value = sarek.match %key : !Best -> i32
    case Some(%found: !Found) {
      %i = sarek.get %found[1] : !Found
      %entry = tensor.extract %table[%i] : tensor<?xi32>
      sarek.yield %entry : i32
    }
    case None {
      %absent = arith.constant -1 : i32
      sarek.yield %absent : i32
    }
    sarek.yield %value : i32
  }
  return %values : tensor<?xi32>
}
