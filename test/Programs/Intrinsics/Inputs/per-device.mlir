module @Device {
  func.func @number() -> i32 {
    %n = arith.constant 1 : i32
    return %n : i32
  }

  func.func @number_on_cuda() -> i32 attributes {sarek.name = "number", sarek.device = "cuda"} {
    %n = arith.constant 2 : i32
    return %n : i32
  }

  func.func @warp() -> i32 attributes {sarek.device = "cuda"} {
    %n = arith.constant 32 : i32
    return %n : i32
  }
}
