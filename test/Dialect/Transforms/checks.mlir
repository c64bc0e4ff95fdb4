// RUN: sarek-opt %s --sarek-step='run=check-accesses,define-arithmetic' | FileCheck %s

// CHECK-LABEL: func @read
// CHECK:         %[[INSIDE:.*]] = arith.cmpi ult, %arg1, %{{.*}}
// CHECK:         %[[INDEX:.*]] = sarek.check %arg1 : index if %[[INSIDE]], "index {} is out of bounds
// CHECK:         tensor.extract %arg0[%[[INDEX]]]
func.func @read(%xs: tensor<?xf32>, %i: index) -> f32 {
  %x = tensor.extract %xs[%i] : tensor<?xf32>
  return %x : f32
}

// CHECK-LABEL: func @divide
// CHECK:         %[[DIVISOR:.*]] = sarek.check %arg1 : i32 if %{{.*}}, "integer division of {} by zero"
// CHECK:         %[[MINUS_ONE:.*]] = arith.cmpi eq, %[[DIVISOR]], %c-1
// CHECK:         %[[SAFE:.*]] = arith.select %[[MINUS_ONE]], %c1{{.*}}, %[[DIVISOR]]
// CHECK:         arith.divsi %{{.*}}, %[[SAFE]]
func.func @divide(%a: i32, %b: i32) -> i32 {
  %q = arith.divsi %a, %b : i32
  return %q : i32
}

// CHECK-LABEL: func @shift
// CHECK:         %[[COUNT:.*]] = arith.andi %arg1, %c15
// CHECK:         arith.shli %arg0, %[[COUNT]] : i16
func.func @shift(%a: i16, %b: i16) -> i16 {
  %s = arith.shli %a, %b overflow<nsw> : i16
  return %s : i16
}

// CHECK-LABEL: func @narrow
// CHECK:         arith.index_cast %arg0 : index to i64
// CHECK:         arith.trunci
func.func @narrow(%i: index) -> i32 {
  %n = arith.index_cast %i : index to i32
  return %n : i32
}
