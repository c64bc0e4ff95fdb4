// What runs hold and launch. The large arrays take 80,000 bytes each, so a peak below 100,000 means
// that no update made a copy.
// ONE-ARRAY: "peak_bytes": {{[89][0-9][0-9][0-9][0-9]}}{{,?$}}

// Element i becomes the sum of the two before it: a read, then an insert, under a branch.
// RUN: %on-each-compiled-device sarek-run %s --entry fibonacci --input 10000 --report %t.json | FileCheck %s --check-prefix=FIBONACCI && FileCheck %s --check-prefix=ONE-ARRAY < %t.json
// FIBONACCI: 1, 1, 2, {{.*}}, 1, 1]
func.func @fibonacci(%n: index) -> tensor<?xi64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %one = arith.constant 1 : i64
  %ones = sarek.replicate %n, %one : i64
  %last = scf.for %i = %c0 to %c9 step %c1 iter_args(%x = %ones) -> tensor<?xi64> {
    %has_two = arith.cmpi sge, %i, %c2 : index
    %next = scf.if %has_two -> tensor<?xi64> {
      %j = arith.subi %i, %c1 : index
      %k = arith.subi %i, %c2 : index
      %a = tensor.extract %x[%j] : tensor<?xi64>
      %b = tensor.extract %x[%k] : tensor<?xi64>
      %sum = arith.addi %a, %b : i64
      %updated = tensor.insert %sum into %x[%i] : tensor<?xi64>
      scf.yield %updated : tensor<?xi64>
    } else {
      scf.yield %x : tensor<?xi64>
    }
    scf.yield %next : tensor<?xi64>
  }
  return %last : tensor<?xi64>
}

// The values that are written come from the array that they are written to.
// RUN: %on-each-compiled-device sarek-run %s --entry double --input 10000 --input '[1, 2]' --report %t.json | FileCheck %s --check-prefix=DOUBLE && FileCheck %s --check-prefix=ONE-ARRAY < %t.json
// DOUBLE: [0, 64, 128, {{.*}}, 9999]
func.func @double(%n: index, %at: tensor<?xindex>) -> tensor<?xi64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i64
  %numbers = sarek.iota %n : tensor<?xi64>
  %last = scf.for %round = %c0 to %c3 step %c1 iter_args(%x = %numbers) -> tensor<?xi64> {
    %twice = sarek.map ins(%at : tensor<?xindex>) -> tensor<?xi64> (%i: index) {
      %old = tensor.extract %x[%i] : tensor<?xi64>
      %new = arith.addi %old, %old : i64
      sarek.yield %new : i64
    }
    %written = sarek.scatter into(%x : tensor<?xi64>) at(%at : tensor<?xindex>) ins(%twice : tensor<?xi64>)
    %added = sarek.hist into(%written : tensor<?xi64>) at(%at : tensor<?xindex>) ins(%twice : tensor<?xi64>)
        neutral(%zero : i64) (%l: i64, %r: i64) {
      %sum = arith.addi %l, %r : i64
      sarek.yield %sum : i64
    }
    scf.yield %added : tensor<?xi64>
  }
  return %last : tensor<?xi64>
}

// Both rows are read before either is overwritten.
// RUN: %on-each-compiled-device sarek-run %s --entry swap_rows --input 5000 --report %t.json | FileCheck %s --check-prefix=SWAP && FileCheck %s --check-prefix=ONE-ARRAY < %t.json
// SWAP: {{\[}}[2, 3], [4, 5], [0, 1],
func.func @swap_rows(%rows: index) -> tensor<?x2xi64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = arith.muli %rows, %c2 : index
  %numbers = sarek.iota %n : tensor<?xi64>
  %m = tensor.expand_shape %numbers [[0, 1]] output_shape [%rows, 2] : tensor<?xi64> into tensor<?x2xi64>
  %last = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %m) -> tensor<?x2xi64> {
    %j = arith.addi %i, %c1 : index
    %upper = tensor.extract_slice %x[%i, 0] [1, 2] [1, 1] : tensor<?x2xi64> to tensor<2xi64>
    %lower = tensor.extract_slice %x[%j, 0] [1, 2] [1, 1] : tensor<?x2xi64> to tensor<2xi64>
    %half = tensor.insert_slice %lower into %x[%i, 0] [1, 2] [1, 1] : tensor<2xi64> into tensor<?x2xi64>
    %whole = tensor.insert_slice %upper into %half[%j, 0] [1, 2] [1, 1] : tensor<2xi64> into tensor<?x2xi64>
    scf.yield %whole : tensor<?x2xi64>
  }
  return %last : tensor<?x2xi64>
}

// A loop holds two arrays of 40,000 bytes, however long it runs, and carries a total too.
// RUN: %on-each-compiled-device sarek-run %s --entry rounds --input 5000 --input 50 --report %t.json | FileCheck %s --check-prefix=ROUNDS && FileCheck %s --check-prefix=ONE-ARRAY < %t.json
// RUN: %on-each-device sarek-run %s --entry rounds --input 2 --input 3 | FileCheck %s --check-prefix=FEW --match-full-lines
// ROUNDS: [1, 51, 1326,
// FEW: [1, 4]
// FEW-NEXT: 12
func.func @rounds(%n: index, %rounds: index) -> (tensor<?xi64>, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %ones = sarek.replicate %n, %one : i64
  %last:2 = scf.for %round = %c0 to %rounds step %c1 iter_args(%x = %ones, %before = %zero) -> (tensor<?xi64>, i64) {
    %sums = sarek.scan ins(%x : tensor<?xi64>) neutral(%zero : i64) (%l: i64, %r: i64) {
      %sum = arith.addi %l, %r : i64
      sarek.yield %sum : i64
    }
    %total = sarek.reduce ins(%sums : tensor<?xi64>) neutral(%zero : i64) (%l: i64, %r: i64) {
      %sum = arith.addi %l, %r : i64
      sarek.yield %sum : i64
    }
    %after = arith.addi %before, %total : i64
    scf.yield %sums, %after : tensor<?xi64>, i64
  }
  return %last#0, %last#1 : tensor<?xi64>, i64
}

// A reshape and a leading slice share the argument's memory, and an empty array is not filled.
// RUN: %on-each-compiled-device sarek-run %s --entry free --input '[[1, 2], [3, 4], [5, 6]]' --input 2 --report %t.json | FileCheck %s --check-prefix=FREE --match-full-lines && FileCheck %s --check-prefix=NO-LAUNCH < %t.json
// FREE: [1, 2, 3, 4, 5, 6]
// FREE-NEXT: {{\[}}[1, 2], [3, 4]]
// NO-LAUNCH: "launches": 0
func.func @free(%m: tensor<?x?xi32>, %rows: index) -> (tensor<?xi32>, tensor<?x?xi32>, tensor<?xi32>) {
  %c1 = arith.constant 1 : index
  %width = tensor.dim %m, %c1 : tensor<?x?xi32>
  %flat = tensor.collapse_shape %m [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %top = tensor.extract_slice %m[0, 0] [%rows, %width] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
  %empty = tensor.empty(%rows) : tensor<?xi32>
  return %flat, %top, %empty : tensor<?xi32>, tensor<?x?xi32>, tensor<?xi32>
}

// Ten million remainders, of 80 MB, are made and filtered a chunk at a time.
// RUN: %on-each-compiled-device sarek-run %s --entry stream --input 10000000 --input 7 --report %t.json | FileCheck %s --check-prefix=STREAM --match-full-lines && FileCheck %s --check-prefix=BOUNDED < %t.json
// STREAM: 1428572
// BOUNDED: "peak_bytes": {{[12][0-9][0-9][0-9][0-9][0-9][0-9]}}{{,?$}}
func.func @stream(%n: index, %divisor: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %numbers = sarek.iota %n : tensor<?xi64>
  %remainders = sarek.map ins(%numbers : tensor<?xi64>) -> tensor<?xi64> (%a: i64) {
    %remainder = arith.remsi %a, %divisor : i64
    sarek.yield %remainder : i64
  }
  %shifted = sarek.map ins(%remainders : tensor<?xi64>) -> tensor<?xi64> (%a: i64) {
    %next = arith.addi %a, %one : i64
    sarek.yield %next : i64
  }
  %count = sarek.stream ins(%shifted : tensor<?xi64>) init(%zero : i64) (%chunk: tensor<?xi64>, %before: i64) {
    %ones = sarek.filter ins(%chunk : tensor<?xi64>) (%a: i64) {
      %keep = arith.cmpi eq, %a, %one : i64
      sarek.yield %keep : i1
    }
    %found = sarek.reduce ins(%ones : tensor<?xi64>) neutral(%zero : i64) (%l: i64, %r: i64) {
      %sum = arith.addi %l, %r : i64
      sarek.yield %sum : i64
    }
    %after = arith.addi %before, %found : i64
    sarek.yield %after : i64
  }
  return %count : i64
}

// A run of inserts shares one array, but for the one that is read again afterwards.
// RUN: %on-each-device sarek-run %s --entry run --input '[1, 2, 3]' | FileCheck %s --check-prefix=INSERTS
// INSERTS: [2, 2, 3]
// INSERTS-NEXT: [3, 2, 1]
// INSERTS-NEXT: {{^}}3
func.func @run(%x: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = tensor.extract %x[%c0] : tensor<?xi32>
  %two = tensor.extract %x[%c1] : tensor<?xi32>
  %kept = tensor.insert %two into %x[%c0] : tensor<?xi32>
  %a = tensor.insert %two into %kept[%c1] : tensor<?xi32>
  %three = tensor.extract %a[%c2] : tensor<?xi32>
  %b = tensor.insert %three into %a[%c0] : tensor<?xi32>
  %c = tensor.insert %one into %b[%c2] : tensor<?xi32>
  %late = tensor.extract %b[%c2] : tensor<?xi32>
  return %kept, %c, %late : tensor<?xi32>, tensor<?xi32>, i32
}
