// Bodies that pull on one another, as records in a buffer. Each step is two launches: one changes
// the velocities, and the next moves the bodies.
//   sarek-run nbody.mlir --input random:4096 --input 0.001 --input 100 --output bodies.npy
// `numpy.load("bodies.npy")["position"]["x"]` then has the x coordinates.
!Vector = !sarek.record<"Vector", x: f32, y: f32, z: f32>
!Body = !sarek.record<"Body", position: !Vector, velocity: !Vector, mass: f32>

// a + k b
func.func private @add_scaled(%a: !Vector, %k: f32, %b: !Vector) -> !Vector {
  %ax = sarek.get %a["x"] : !Vector
  %ay = sarek.get %a["y"] : !Vector
  %az = sarek.get %a["z"] : !Vector
  %bx = sarek.get %b["x"] : !Vector
  %by = sarek.get %b["y"] : !Vector
  %bz = sarek.get %b["z"] : !Vector
  %x = math.fma %k, %bx, %ax : f32
  %y = math.fma %k, %by, %ay : f32
  %z = math.fma %k, %bz, %az : f32
  %sum = sarek.make(%x, %y, %z) : !Vector
  return %sum : !Vector
}

// 1 / |v|³, softened so that a body's pull on itself is zero rather than NaN.
func.func private @inverse_cube(%v: !Vector) -> f32 {
  %softening = arith.constant 0.01 : f32
  %x = sarek.get %v["x"] : !Vector
  %y = sarek.get %v["y"] : !Vector
  %z = sarek.get %v["z"] : !Vector
  %with_x = math.fma %x, %x, %softening : f32
  %with_y = math.fma %y, %y, %with_x : f32
  %squared = math.fma %z, %z, %with_y : f32
  %inverse = math.rsqrt %squared : f32
  %inverse_square = arith.mulf %inverse, %inverse : f32
  %inverse_cube = arith.mulf %inverse_square, %inverse : f32
  return %inverse_cube : f32
}

// A store writes a whole record, so the bodies that other threads are reading stay as they are.
sarek.kernel @accelerate(%bodies: memref<?x!Body>, %velocities: memref<?x!Vector>, %dt: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %minus_one = arith.constant -1.0 : f32
  %i = sarek.global_id x
  %n = memref.dim %bodies, %c0 : memref<?x!Body>
  %me = memref.load %bodies[%i] : memref<?x!Body>
  %here = sarek.get %me["position"] : !Body
  %none = sarek.make(%zero, %zero, %zero) : !Vector
  %acceleration = scf.for %j = %c0 to %n step %c1 iter_args(%so_far = %none) -> !Vector {
    %other = memref.load %bodies[%j] : memref<?x!Body>
    %there = sarek.get %other["position"] : !Body
    %mass = sarek.get %other["mass"] : !Body
    %towards = func.call @add_scaled(%there, %minus_one, %here) : (!Vector, f32, !Vector) -> !Vector
    %falloff = func.call @inverse_cube(%towards) : (!Vector) -> f32
    %strength = arith.mulf %mass, %falloff : f32
    %more = func.call @add_scaled(%so_far, %strength, %towards) : (!Vector, f32, !Vector) -> !Vector
    scf.yield %more : !Vector
  }
  %before = sarek.get %me["velocity"] : !Body
  %after = func.call @add_scaled(%before, %dt, %acceleration) : (!Vector, f32, !Vector) -> !Vector
  memref.store %after, %velocities[%i] : memref<?x!Vector>
  sarek.return
}

sarek.kernel @move(%bodies: memref<?x!Body>, %velocities: memref<?x!Vector>, %dt: f32) {
  %i = sarek.global_id x
  %me = memref.load %bodies[%i] : memref<?x!Body>
  %velocity = memref.load %velocities[%i] : memref<?x!Vector>
  %from = sarek.get %me["position"] : !Body
  %to = func.call @add_scaled(%from, %dt, %velocity) : (!Vector, f32, !Vector) -> !Vector
  %turned = sarek.with %me["velocity"] = %velocity : !Body
  %moved = sarek.with %turned["position"] = %to : !Body
  memref.store %moved, %bodies[%i] : memref<?x!Body>
  sarek.return
}

func.func @main(%bodies: memref<?x!Body>, %dt: f32, %steps: index) -> memref<?x!Body> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %bodies, %c0 : memref<?x!Body>
  %velocities = memref.alloc(%n) : memref<?x!Vector>
  scf.for %step = %c0 to %steps step %c1 {
    sarek.launch @accelerate range(%n) args(%bodies, %velocities, %dt : memref<?x!Body>, memref<?x!Vector>, f32)
    sarek.launch @move range(%n) args(%bodies, %velocities, %dt : memref<?x!Body>, memref<?x!Vector>, f32)
  }
  return %bodies : memref<?x!Body>
}
