// RUN: sarek-run %s --library %S/Inputs/per-device.mlir --device interp | FileCheck %s --check-prefix=CPU
// RUN: sarek-run %s --library %S/Inputs/per-device.mlir --device cpu | FileCheck %s --check-prefix=CPU
// CPU: {{^}}1{{$}}
// RUN: sarek-run %s --library %S/Inputs/per-device.mlir --device interp:cuda | FileCheck %s --check-prefix=CUDA
// CUDA: {{^}}2{{$}}

// RUN: not sarek-run %s --library %S/Inputs/per-device.mlir --device cpu --entry warp 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING

func.func @main() -> i32 {
  %n = sarek.intrinsic "Device.number"() : () -> i32
  return %n : i32
}

func.func @warp() -> i32 {
  // MISSING: :[[@LINE+1]]:8: error: intrinsic 'Device.warp' has no body for the device 'cpu'
  %n = sarek.intrinsic "warp"() : () -> i32
  return %n : i32
}
