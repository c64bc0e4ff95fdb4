// RUN: sarek-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{'P' has the field 'x' twice}}
!P = !sarek.record<"P", x: f32, x: f32>

// -----
// expected-error @+1 {{expected 'V' to have at least one case}}
!V = !sarek.variant<"V">

// -----
// expected-error @+1 {{expected an aggregate to hold scalars and aggregates, but it holds 'tensor<2xf32>'}}
!T = !sarek.tuple<tensor<2xf32>>

// -----
// expected-error @+1 {{but it holds 'tuple<f32>'}}
!T = !sarek.tuple<tuple<f32>>

// -----
!A = !sarek.tuple<i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8>
!B = !sarek.tuple<!A, !A, !A, !A, !A, !A, !A, !A, !A, !A, !A, !A, !A, !A, !A, !A>
!C = !sarek.tuple<!B, !B, !B, !B, !B, !B, !B, !B, !B, !B, !B, !B, !B, !B, !B, !B>
// expected-error @+1 {{has 69905 parts, counting nested ones, but the limit is 65536}}
!D = !sarek.tuple<!C, !C, !C, !C, !C, !C, !C, !C, !C, !C, !C, !C, !C, !C, !C, !C>

// -----
!P = !sarek.record<"P", x: f32, y: f32>
func.func @f(%p: !P) {
  // expected-error @+1 {{'P' has no field 'z'; its fields are 'x', 'y'}}
  %z = sarek.get %p["z"] : !P
}

// -----
func.func @f(%t: !sarek.tuple<f32>) {
  // expected-error @+1 {{'_tup_float32' has no field 1}}
  %z = sarek.get %t[1] : !sarek.tuple<f32>
}

// -----
func.func @f(%x: f32) {
  // expected-error @+1 {{expected 'P' to be given ('f32', 'f32'), but it is given 1 value}}
  %p = sarek.make(%x) : !sarek.record<"P", x: f32, y: f32>
}

// -----
func.func @f(%x: f32) {
  // expected-error @+1 {{'V' has no case 'C'; its cases are 'A', 'B'}}
  %v = sarek.construct C(%x) : !sarek.variant<"V", A(f32), B>
}

// -----
!V = !sarek.variant<"V", A(f32), B, C>
func.func @f(%v: !V) {
  // expected-error @+1 {{has no default, and no case for 'A', 'C' of 'V'}}
  sarek.match %v : !V
  case B {}
  return
}

// -----
!V = !sarek.variant<"V", A(f32), B>
func.func @f(%v: !V) {
  // expected-error @+1 {{has the case 'B' twice}}
  sarek.match %v : !V
  case B {}
  case B {}
  return
}

// -----
!V = !sarek.variant<"V", A(f32), B>
func.func @f(%v: !V) {
  // expected-error @+1 {{expected case 'A' to take ('f32'), but it takes ('i32')}}
  sarek.match %v : !V
  case A(%x: i32) {}
  default {}
  return
}

// -----
!V = !sarek.variant<"V", A(f32), B>
func.func @f(%v: !V, %n: i32) {
  %r = sarek.match %v : !V -> f32
  case A(%x: f32) { sarek.yield %x : f32 }
  // expected-error @+1 {{expected the default to yield ('f32'), but it yields ('i32')}}
  default { sarek.yield %n : i32 }
  return
}
