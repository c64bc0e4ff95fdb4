!Point = !sarek.record<"Point", x: f32, y: f32>
!Shape = !sarek.variant<"Shape", Circle(f32), Empty>

module @Geometry attributes {sarek.records = [!Shape]} {
  func.func private @square(%x: f32) -> f32 {
    %s = arith.mulf %x, %x : f32
    return %s : f32
  }

  func.func @norm(%x: f32, %y: f32) -> f32 {
    %xx = func.call @square(%x) : (f32) -> f32
    %yy = func.call @square(%y) : (f32) -> f32
    %sum = arith.addf %xx, %yy : f32
    %norm = sarek.intrinsic "sqrt"(%sum) : (f32) -> f32
    return %norm : f32
  }

  func.func @norm_of_point(%p: !Point) -> f32 attributes {sarek.name = "norm"} {
    %x = sarek.get %p["x"] : !Point
    %y = sarek.get %p["y"] : !Point
    %norm = sarek.intrinsic "Geometry.norm"(%x, %y) : (f32, f32) -> f32
    return %norm : f32
  }

  func.func @element(%xs: tensor<?xf32>, %i: index) -> f32 {
    %x = tensor.extract %xs[%i] : tensor<?xf32>
    return %x : f32
  }

  module @Constants {
    func.func @sides() -> i32 {
      %four = arith.constant 4 : i32
      return %four : i32
    }
  }
}
