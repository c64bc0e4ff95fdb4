module @Rough {
  func.func @sin(%x: f32) -> f32 {
    return %x : f32
  }
}
