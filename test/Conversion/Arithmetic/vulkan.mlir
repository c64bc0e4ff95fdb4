// RUN: sarek-opt %s --sarek-step='run=lower-arithmetic vulkan=true' | FileCheck %s \
// RUN:   --implicit-check-not=llvm. --implicit-check-not=f64 --implicit-check-not=i64

// A device may have no 64-bit types, so narrower ones do without.
// CHECK-LABEL: func @narrow
func.func @narrow(%x: f32, %b: bf16, %n: i32) -> (f32, f32, f32, f32, bf16, bf16, i32, i32) {
  %sine = math.sin %x : f32
  %power = math.powf %x, %x : f32
  %whole = math.fpowi %x, %n : f32, i32
  %rest = arith.remf %x, %sine : f32
  %fused = math.fma %b, %b, %b : bf16
  %real = arith.sitofp %n : i32 to bf16
  %integer = arith.fptosi %x : f32 to i32
  %raised = math.ipowi %n, %n : i32
  return %sine, %power, %whole, %rest, %fused, %real, %integer, %raised
      : f32, f32, f32, f32, bf16, bf16, i32, i32
}

// CHECK-LABEL: func @without_branches
// CHECK-NOT: scf.
// CHECK: return
func.func @without_branches(%x: f32) -> f32 {
  %a = math.exp %x : f32
  %b = math.log %a : f32
  %c = math.erf %b : f32
  %d = math.tanh %c : f32
  %e = math.sqrt %d : f32
  %f = math.powf %e, %x : f32
  return %f : f32
}

// CHECK-LABEL: func @approximate
// CHECK-NEXT: math.sin
// CHECK-NEXT: math.exp
// CHECK-NEXT: math.rsqrt
// CHECK-NEXT: return
func.func @approximate(%x: f32) -> f32 {
  %a = math.sin %x fastmath<afn> : f32
  %b = math.exp %a fastmath<afn> : f32
  %c = math.rsqrt %b fastmath<afn> : f32
  return %c : f32
}

// A root is guarded only if its operand may be outside the driver's domain.
// CHECK-LABEL: func @roots
// CHECK: %[[SOFTENED:.*]] = math.rsqrt
// CHECK-NEXT: %[[LENGTH:.*]] = math.sqrt
// CHECK-NEXT: math.rsqrt
// CHECK: arith.select
// CHECK: %[[GUARDED:.*]] = arith.select
// CHECK-NEXT: return %[[SOFTENED]], %[[LENGTH]], %[[GUARDED]]
func.func @roots(%x: f32, %y: f32) -> (f32, f32, f32) {
  %small = arith.constant 1.0e-6 : f32
  %square = arith.mulf %x, %x : f32
  %squares = math.fma %y, %y, %square : f32
  %positive = arith.addf %squares, %small : f32
  %a = math.rsqrt %positive : f32
  %b = math.sqrt %squares : f32
  %c = math.rsqrt %squares : f32
  return %a, %b, %c : f32, f32, f32
}

// CHECK-LABEL: func @bfloat
// CHECK-NOT: arith.{{extf|truncf}}
// CHECK: arith.addf {{.*}} : f32
// CHECK-NOT: arith.{{extf|truncf}}
// CHECK: return
func.func @bfloat(%x: bf16) -> bf16 {
  %sum = arith.addf %x, %x : bf16
  return %sum : bf16
}
