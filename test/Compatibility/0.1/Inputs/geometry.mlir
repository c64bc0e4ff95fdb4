!Point = !sarek.record<"Point", x: f32, y: f32>

module @Geometry attributes {sarek.records = [!Point]} {
  func.func @twice(%x: f32) -> f32 {
    %y = arith.addf %x, %x : f32
    return %y : f32
  }
  func.func @device() -> i32 {
    %other = arith.constant 0 : i32
    return %other : i32
  }
  func.func @device_on_cpu() -> i32 attributes {sarek.name = "device", sarek.device = "cpu"} {
    %cpu = arith.constant 1 : i32
    return %cpu : i32
  }
}
