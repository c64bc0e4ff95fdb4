// DEFINE: %{inputs} = --library %S/Inputs/geometry.mlir --input 0.6875 --input 1.75 --input -12
// RUN: sarek-run %s --device interp %{inputs} | FileCheck %s --match-full-lines
// RUN: sarek-run %S/Inputs/intrinsics.mlirbc --device cpu %{inputs} | FileCheck %s --match-full-lines

// Each result, in whole hundredths.
func.func private @floats32(%x: f32, %y: f32) -> tensor<38xi32> {
  %sin = sarek.intrinsic "Float32.sin"(%x) : (f32) -> f32
  %cos = sarek.intrinsic "Float32.cos"(%x) : (f32) -> f32
  %tan = sarek.intrinsic "Float32.tan"(%x) : (f32) -> f32
  %asin = sarek.intrinsic "Float32.asin"(%x) : (f32) -> f32
  %acos = sarek.intrinsic "Float32.acos"(%x) : (f32) -> f32
  %atan = sarek.intrinsic "Float32.atan"(%x) : (f32) -> f32
  %sinh = sarek.intrinsic "Float32.sinh"(%x) : (f32) -> f32
  %cosh = sarek.intrinsic "Float32.cosh"(%x) : (f32) -> f32
  %tanh = sarek.intrinsic "Float32.tanh"(%x) : (f32) -> f32
  %exp = sarek.intrinsic "Float32.exp"(%x) : (f32) -> f32
  %exp2 = sarek.intrinsic "Float32.exp2"(%x) : (f32) -> f32
  %expm1 = sarek.intrinsic "Float32.expm1"(%x) : (f32) -> f32
  %log = sarek.intrinsic "Float32.log"(%x) : (f32) -> f32
  %log2 = sarek.intrinsic "Float32.log2"(%x) : (f32) -> f32
  %log10 = sarek.intrinsic "Float32.log10"(%x) : (f32) -> f32
  %log1p = sarek.intrinsic "Float32.log1p"(%x) : (f32) -> f32
  %sqrt = sarek.intrinsic "Float32.sqrt"(%x) : (f32) -> f32
  %cbrt = sarek.intrinsic "Float32.cbrt"(%x) : (f32) -> f32
  %erf = sarek.intrinsic "Float32.erf"(%x) : (f32) -> f32
  %erfc = sarek.intrinsic "Float32.erfc"(%x) : (f32) -> f32
  %ceil = sarek.intrinsic "Float32.ceil"(%x) : (f32) -> f32
  %floor = sarek.intrinsic "Float32.floor"(%x) : (f32) -> f32
  %trunc = sarek.intrinsic "Float32.trunc"(%x) : (f32) -> f32
  %rsqrt = sarek.intrinsic "Float32.rsqrt"(%x) : (f32) -> f32
  %round = sarek.intrinsic "Float32.round"(%x) : (f32) -> f32
  %abs = sarek.intrinsic "Float32.abs"(%x) : (f32) -> f32
  %atan2 = sarek.intrinsic "Float32.atan2"(%y, %x) : (f32, f32) -> f32
  %pow = sarek.intrinsic "Float32.pow"(%y, %x) : (f32, f32) -> f32
  %hypot = sarek.intrinsic "Float32.hypot"(%y, %x) : (f32, f32) -> f32
  %copysign = sarek.intrinsic "Float32.copysign"(%y, %x) : (f32, f32) -> f32
  %fmod = sarek.intrinsic "Float32.fmod"(%y, %x) : (f32, f32) -> f32
  %min = sarek.intrinsic "Float32.min"(%y, %x) : (f32, f32) -> f32
  %max = sarek.intrinsic "Float32.max"(%y, %x) : (f32, f32) -> f32
  %fma = sarek.intrinsic "Float32.fma"(%x, %y, %x) : (f32, f32, f32) -> f32
  %to_int32 = sarek.intrinsic "Float32.to_int32"(%y) : (f32) -> i32
  %of_int32 = sarek.intrinsic "Float32.of_int32"(%to_int32) : (i32) -> f32
  %to_int64 = sarek.intrinsic "Float32.to_int64"(%y) : (f32) -> i64
  %of_int64 = sarek.intrinsic "Float32.of_int64"(%to_int64) : (i64) -> f32
  %to_float64 = sarek.intrinsic "Float32.to_float64"(%y) : (f32) -> f64
  %of_float64 = sarek.intrinsic "Float32.of_float64"(%to_float64) : (f64) -> f32
  %to_bits = sarek.intrinsic "Float32.to_bits"(%y) : (f32) -> i32
  %of_bits = sarek.intrinsic "Float32.of_bits"(%to_bits) : (i32) -> f32
  %all = tensor.from_elements %sin, %cos, %tan, %asin, %acos, %atan, %sinh, %cosh, %tanh, %exp, %exp2, %expm1,
      %log, %log2, %log10, %log1p, %sqrt, %cbrt, %erf, %erfc, %ceil, %floor, %trunc, %rsqrt, %round, %abs,
      %atan2, %pow, %hypot, %copysign, %fmod, %min, %max, %fma, %of_int32, %of_int64, %of_float64, %of_bits :
      tensor<38xf32>
  %hundred = arith.constant dense<100.0> : tensor<38xf32>
  %scaled = arith.mulf %all, %hundred : tensor<38xf32>
  %whole = arith.fptosi %scaled : tensor<38xf32> to tensor<38xi32>
  return %whole : tensor<38xi32>
}

// Each result, in whole hundredths.
func.func private @floats64(%x: f64, %y: f64) -> tensor<38xi32> {
  %sin = sarek.intrinsic "Float64.sin"(%x) : (f64) -> f64
  %cos = sarek.intrinsic "Float64.cos"(%x) : (f64) -> f64
  %tan = sarek.intrinsic "Float64.tan"(%x) : (f64) -> f64
  %asin = sarek.intrinsic "Float64.asin"(%x) : (f64) -> f64
  %acos = sarek.intrinsic "Float64.acos"(%x) : (f64) -> f64
  %atan = sarek.intrinsic "Float64.atan"(%x) : (f64) -> f64
  %sinh = sarek.intrinsic "Float64.sinh"(%x) : (f64) -> f64
  %cosh = sarek.intrinsic "Float64.cosh"(%x) : (f64) -> f64
  %tanh = sarek.intrinsic "Float64.tanh"(%x) : (f64) -> f64
  %exp = sarek.intrinsic "Float64.exp"(%x) : (f64) -> f64
  %exp2 = sarek.intrinsic "Float64.exp2"(%x) : (f64) -> f64
  %expm1 = sarek.intrinsic "Float64.expm1"(%x) : (f64) -> f64
  %log = sarek.intrinsic "Float64.log"(%x) : (f64) -> f64
  %log2 = sarek.intrinsic "Float64.log2"(%x) : (f64) -> f64
  %log10 = sarek.intrinsic "Float64.log10"(%x) : (f64) -> f64
  %log1p = sarek.intrinsic "Float64.log1p"(%x) : (f64) -> f64
  %sqrt = sarek.intrinsic "Float64.sqrt"(%x) : (f64) -> f64
  %cbrt = sarek.intrinsic "Float64.cbrt"(%x) : (f64) -> f64
  %erf = sarek.intrinsic "Float64.erf"(%x) : (f64) -> f64
  %erfc = sarek.intrinsic "Float64.erfc"(%x) : (f64) -> f64
  %ceil = sarek.intrinsic "Float64.ceil"(%x) : (f64) -> f64
  %floor = sarek.intrinsic "Float64.floor"(%x) : (f64) -> f64
  %trunc = sarek.intrinsic "Float64.trunc"(%x) : (f64) -> f64
  %rsqrt = sarek.intrinsic "Float64.rsqrt"(%x) : (f64) -> f64
  %round = sarek.intrinsic "Float64.round"(%x) : (f64) -> f64
  %abs = sarek.intrinsic "Float64.abs"(%x) : (f64) -> f64
  %atan2 = sarek.intrinsic "Float64.atan2"(%y, %x) : (f64, f64) -> f64
  %pow = sarek.intrinsic "Float64.pow"(%y, %x) : (f64, f64) -> f64
  %hypot = sarek.intrinsic "Float64.hypot"(%y, %x) : (f64, f64) -> f64
  %copysign = sarek.intrinsic "Float64.copysign"(%y, %x) : (f64, f64) -> f64
  %fmod = sarek.intrinsic "Float64.fmod"(%y, %x) : (f64, f64) -> f64
  %min = sarek.intrinsic "Float64.min"(%y, %x) : (f64, f64) -> f64
  %max = sarek.intrinsic "Float64.max"(%y, %x) : (f64, f64) -> f64
  %fma = sarek.intrinsic "Float64.fma"(%x, %y, %x) : (f64, f64, f64) -> f64
  %to_int32 = sarek.intrinsic "Float64.to_int32"(%y) : (f64) -> i32
  %of_int32 = sarek.intrinsic "Float64.of_int32"(%to_int32) : (i32) -> f64
  %to_int64 = sarek.intrinsic "Float64.to_int64"(%y) : (f64) -> i64
  %of_int64 = sarek.intrinsic "Float64.of_int64"(%to_int64) : (i64) -> f64
  %to_float32 = sarek.intrinsic "Float64.to_float32"(%y) : (f64) -> f32
  %of_float32 = sarek.intrinsic "Float64.of_float32"(%to_float32) : (f32) -> f64
  %to_bits = sarek.intrinsic "Float64.to_bits"(%y) : (f64) -> i64
  %of_bits = sarek.intrinsic "Float64.of_bits"(%to_bits) : (i64) -> f64
  %all = tensor.from_elements %sin, %cos, %tan, %asin, %acos, %atan, %sinh, %cosh, %tanh, %exp, %exp2, %expm1,
      %log, %log2, %log10, %log1p, %sqrt, %cbrt, %erf, %erfc, %ceil, %floor, %trunc, %rsqrt, %round, %abs,
      %atan2, %pow, %hypot, %copysign, %fmod, %min, %max, %fma, %of_int32, %of_int64, %of_float32, %of_bits :
      tensor<38xf64>
  %hundred = arith.constant dense<100.0> : tensor<38xf64>
  %scaled = arith.mulf %all, %hundred : tensor<38xf64>
  %whole = arith.fptosi %scaled : tensor<38xf64> to tensor<38xi32>
  return %whole : tensor<38xi32>
}

func.func private @integers32(%n: i32) -> tensor<6xi32> {
  %abs = sarek.intrinsic "Int32.abs"(%n) : (i32) -> i32
  %min = sarek.intrinsic "Int32.min"(%n, %abs) : (i32, i32) -> i32
  %max = sarek.intrinsic "Int32.max"(%n, %abs) : (i32, i32) -> i32
  %clz = sarek.intrinsic "Int32.clz"(%abs) : (i32) -> i32
  %ctz = sarek.intrinsic "Int32.ctz"(%abs) : (i32) -> i32
  %popcount = sarek.intrinsic "Int32.popcount"(%abs) : (i32) -> i32
  %all = tensor.from_elements %abs, %min, %max, %clz, %ctz, %popcount : tensor<6xi32>
  return %all : tensor<6xi32>
}

func.func private @integers64(%n: i64) -> tensor<6xi64> {
  %abs = sarek.intrinsic "Int64.abs"(%n) : (i64) -> i64
  %min = sarek.intrinsic "Int64.min"(%n, %abs) : (i64, i64) -> i64
  %max = sarek.intrinsic "Int64.max"(%n, %abs) : (i64, i64) -> i64
  %clz = sarek.intrinsic "Int64.clz"(%abs) : (i64) -> i64
  %ctz = sarek.intrinsic "Int64.ctz"(%abs) : (i64) -> i64
  %popcount = sarek.intrinsic "Int64.popcount"(%abs) : (i64) -> i64
  %all = tensor.from_elements %abs, %min, %max, %clz, %ctz, %popcount : tensor<6xi64>
  return %all : tensor<6xi64>
}

func.func @main(%x: f32, %y: f32, %n: i32)
    -> (tensor<38xi32>, tensor<38xi32>, tensor<6xi32>, tensor<6xi64>, tensor<5xi32> {sarek.unsigned}, f64, f64, f32, i32) {
  %wide_x = sarek.intrinsic "Sarek_stdlib.Float32.to_float64"(%x) : (f32) -> f64
  %wide_y = sarek.intrinsic "to_float64"(%y) : (f32) -> f64
  %wide_n = arith.extsi %n : i32 to i64
  // CHECK: [63, 77, 82, 75, 81, 60, 74, 124, 59, 198, 161, 98, -37, -54, -16, 52, 82, 88, 66, 33, 100, 0, 0, 120, 100, 68, 119, 146, 188, 175, 37, 68, 175, 189, 100, 100, 175, 175]
  %floats32 = call @floats32(%x, %y) : (f32, f32) -> tensor<38xi32>
  // CHECK-NEXT: [63, 77, 82, 75, 81, 60, 74, 124, 59, 198, 161, 98, -37, -54, -16, 52, 82, 88, 66, 33, 100, 0, 0, 120, 100, 68, 119, 146, 188, 175, 37, 68, 175, 189, 100, 100, 175, 175]
  %floats64 = call @floats64(%wide_x, %wide_y) : (f64, f64) -> tensor<38xi32>
  // CHECK-NEXT: [12, -12, 12, 28, 2, 2]
  %integers32 = call @integers32(%n) : (i32) -> tensor<6xi32>
  // CHECK-NEXT: [12, -12, 12, 60, 2, 2]
  %integers64 = call @integers64(%wide_n) : (i64) -> tensor<6xi64>

  // CHECK-NEXT: [1713891541, 3781805453, 3159862348, 2600524760, 1713891541]
  %zero = arith.constant 0 : i64
  %w:4 = sarek.intrinsic "Random.philox"(%zero, %zero, %zero) : (i64, i64, i64) -> (i32, i32, i32, i32)
  %bits = sarek.intrinsic "Random.bits"(%zero, %zero) : (i64, i64) -> i32
  %words = tensor.from_elements %w#0, %w#1, %w#2, %w#3, %bits : tensor<5xi32>
  // CHECK-NEXT: 0.8805201978886142
  %uniform = sarek.intrinsic "Random.uniform"(%zero, %zero) : (i64, i64) -> f64
  // CHECK-NEXT: -1.6249634408{{[0-9]*}}
  %normal = sarek.intrinsic "Random.normal"(%zero, %zero) : (i64, i64) -> f64

  // CHECK-NEXT: 1.375
  %twice = sarek.intrinsic "Geometry.twice"(%x) : (f32) -> f32
  // CHECK-NEXT: 1
  %device = sarek.intrinsic "Geometry.device"() : () -> i32
  return %floats32, %floats64, %integers32, %integers64, %words, %uniform, %normal, %twice, %device
      : tensor<38xi32>, tensor<38xi32>, tensor<6xi32>, tensor<6xi64>, tensor<5xi32>, f64, f64, f32, i32
}
