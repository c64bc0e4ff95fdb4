// What reverse mode stores for a long loop.
// RUN: %on-each-compiled-device sarek-run %s --entry powers --input 10000 --input 2001 --report %t.json \
// RUN:   | FileCheck %s && %python -c "import json; assert json.load(open('%t.json'))['peak_bytes'] < 200 * 40000"
// RUN: %on-each-compiled-device sarek-run %s --entry products --input 2001 --report %t.json \
// RUN:   | FileCheck %s && %python -c "import json; assert json.load(open('%t.json'))['peak_bytes'] < 10 * 8004"
// RUN: %on-each-compiled-device sarek-run %s --entry shared_weights --input 2048 --input 16001 --report %t.json \
// RUN:   | FileCheck %s --check-prefix=SHARED && %python -c "import json; assert json.load(open('%t.json'))['peak_bytes'] < 2048 * 16001 * 2"
// CHECK: {{^}}2001.0{{$}}
// SHARED: {{^}}8001.0{{$}}
!V = tensor<?xf32>

// Storing each of 2001 trips would take ten times the limit.
func.func private @power(%x: !V, %count: index) -> !V {
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c1 to %count step %c1 iter_args(%p = %x) -> !V {
    %next = arith.mulf %p, %x : !V
    scf.yield %next : !V
  }
  return %y : !V
}

func.func @powers(%n: index, %count: index) -> f32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %ones = sarek.replicate %n, %one : f32
  %y, %dx = sarek.vjp @power(%ones, %count) seeds(%ones) : (!V, index) -> !V
  %slope = tensor.extract %dx[%c0] : !V
  return %slope : f32
}

// Of an array that is updated in place, only what each trip reads is stored, under a branch too.
func.func private @running_product(%x: !V) -> !V {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : !V
  %y = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x) -> !V {
    %own = tensor.extract %a[%i] : !V
    %positive = arith.cmpf ogt, %own, %zero : f32
    %next = scf.if %positive -> !V {
      %before = arith.subi %i, %c1 : index
      %p = tensor.extract %a[%before] : !V
      %product = arith.mulf %p, %own : f32
      %updated = tensor.insert %product into %a[%i] : !V
      scf.yield %updated : !V
    } else {
      scf.yield %a : !V
    }
    scf.yield %next : !V
  }
  return %y : !V
}

func.func @products(%n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %ones = sarek.replicate %n, %one : f32
  %y, %dx = sarek.vjp @running_product(%ones) seeds(%ones) : (!V) -> !V
  %slope = tensor.extract %dx[%c0] : !V
  return %slope : f32
}

// Each point of a map reads another weight on each trip. Those reads' adjoints are added up a segment
// at a time.
func.func private @weighted_powers(%x: !V, %weights: !V, %count: index) -> !V {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = sarek.map ins(%x : !V) -> !V (%a: f32) {
    %power = scf.for %i = %c0 to %count step %c1 iter_args(%p = %a) -> f32 {
      %place = arith.andi %i, %c1 : index
      %weight = tensor.extract %weights[%place] : !V
      %next = arith.mulf %p, %weight : f32
      scf.yield %next : f32
    }
    sarek.yield %power : f32
  }
  return %y : !V
}

func.func @shared_weights(%n: index, %count: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1.0 : f32
  %ones = sarek.replicate %n, %one : f32
  %weights = sarek.replicate %c2, %one : f32
  %y, %dx, %dw = sarek.vjp @weighted_powers(%ones, %weights, %count) seeds(%ones) : (!V, !V, index) -> !V
  %sum = tensor.extract %dw[%c0] : !V
  %whole = arith.index_cast %n : index to i32
  %points = arith.sitofp %whole : i32 to f32
  %slope = arith.divf %sum, %points : f32
  return %slope : f32
}

// Each read adds to one place. With an array of adjoints for each read, this would take 2^40 steps.
// RUN: %on-each-compiled-device sarek-run %s --entry repeated_reads --input 1048576 --report %t.json \
// RUN:   | FileCheck %s --check-prefix=READS && %python -c "import json; assert json.load(open('%t.json'))['peak_bytes'] < 10 * 4 * 2**20"
// READS: {{^}}[2.0, 0.0, 2.0, ..., 0.0, 2.0, 0.0]{{$}}
func.func private @gather(%x: !V, %places: tensor<?xindex>) -> !V {
  %y = sarek.map ins(%places : tensor<?xindex>) -> !V (%i: index) {
    %a = tensor.extract %x[%i] : !V
    sarek.yield %a : f32
  }
  return %y : !V
}

func.func @repeated_reads(%n: index) -> !V {
  %c6 = arith.constant 6 : index
  %one = arith.constant 1.0 : f32
  %ones = sarek.replicate %n, %one : f32
  %indices = sarek.iota %n : tensor<?xindex>
  %places = sarek.map ins(%indices : tensor<?xindex>) -> tensor<?xindex> (%i: index) {
    %far = arith.muli %i, %c6 : index
    %place = arith.remui %far, %n : index
    sarek.yield %place : index
  }
  %y, %dx = sarek.vjp @gather(%ones, %places) seeds(%ones) : (!V, tensor<?xindex>) -> !V
  return %dx : !V
}
