// The pull of all bodies on each. A block takes the others a tile at a time, through shared memory.
!Body = !sarek.record<"Body", x: f32, y: f32, z: f32, mass: f32>
!Pull = !sarek.record<"Pull", x: f32, y: f32, z: f32>
!Tile = memref<256x!Body, #gpu.address_space<workgroup>>

// Past the end, a body with no mass.
func.func private @body_at(%bodies: memref<?x!Body>, %i: index) -> !Body {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %bodies, %c0 : memref<?x!Body>
  %inside = arith.cmpi slt, %i, %n : index
  %body = scf.if %inside -> !Body {
    %found = memref.load %bodies[%i] : memref<?x!Body>
    scf.yield %found : !Body
  } else {
    %none = sarek.make(%zero, %zero, %zero, %zero) : !Body
    scf.yield %none : !Body
  }
  return %body : !Body
}

func.func private @add_pull(%pull: !Pull, %me: !Body, %other: !Body) -> !Pull {
  %softening = arith.constant 0.01 : f32
  %x = sarek.get %me["x"] : !Body
  %y = sarek.get %me["y"] : !Body
  %z = sarek.get %me["z"] : !Body
  %ox = sarek.get %other["x"] : !Body
  %oy = sarek.get %other["y"] : !Body
  %oz = sarek.get %other["z"] : !Body
  %mass = sarek.get %other["mass"] : !Body
  %dx = arith.subf %ox, %x : f32
  %dy = arith.subf %oy, %y : f32
  %dz = arith.subf %oz, %z : f32
  %withX = math.fma %dx, %dx, %softening : f32
  %withY = math.fma %dy, %dy, %withX : f32
  %squared = math.fma %dz, %dz, %withY : f32
  %inverse = math.rsqrt %squared : f32
  %first = arith.mulf %mass, %inverse : f32
  %second = arith.mulf %first, %inverse : f32
  %strength = arith.mulf %second, %inverse : f32
  %px = sarek.get %pull["x"] : !Pull
  %py = sarek.get %pull["y"] : !Pull
  %pz = sarek.get %pull["z"] : !Pull
  %nx = math.fma %dx, %strength, %px : f32
  %ny = math.fma %dy, %strength, %py : f32
  %nz = math.fma %dz, %strength, %pz : f32
  %sum = sarek.make(%nx, %ny, %nz) : !Pull
  return %sum : !Pull
}

sarek.kernel @pulls(%bodies: memref<?x!Body>, %pulls: memref<?x!Pull>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %zero = arith.constant 0.0 : f32
  %tile = sarek.shared : !Tile
  %t = sarek.thread_id x
  %i = sarek.global_id x
  %n = memref.dim %bodies, %c0 : memref<?x!Body>
  %me = func.call @body_at(%bodies, %i) : (memref<?x!Body>, index) -> !Body
  %none = sarek.make(%zero, %zero, %zero) : !Pull
  %total = scf.for %start = %c0 to %n step %c256 iter_args(%before = %none) -> !Pull {
    %j = arith.addi %start, %t : index
    %fetched = func.call @body_at(%bodies, %j) : (memref<?x!Body>, index) -> !Body
    memref.store %fetched, %tile[%t] : !Tile
    sarek.barrier
    %after = scf.for %k = %c0 to %c256 step %c1 iter_args(%pull = %before) -> !Pull {
      %other = memref.load %tile[%k] : !Tile
      %next = func.call @add_pull(%pull, %me, %other) : (!Pull, !Body, !Body) -> !Pull
      scf.yield %next : !Pull
    }
    sarek.barrier
    scf.yield %after : !Pull
  }
  %inside = arith.cmpi slt, %i, %n : index
  scf.if %inside {
    memref.store %total, %pulls[%i] : memref<?x!Pull>
  }
  sarek.return
}

func.func @main(%bodies: memref<?x!Body>) -> memref<?x!Pull> {
  %c0 = arith.constant 0 : index
  %c256 = arith.constant 256 : index
  %n = memref.dim %bodies, %c0 : memref<?x!Body>
  %blocks = arith.ceildivui %n, %c256 : index
  %pulls = memref.alloc(%n) : memref<?x!Pull>
  sarek.launch @pulls grid(%blocks) block(256) args(%bodies, %pulls : memref<?x!Body>, memref<?x!Pull>)
  return %pulls : memref<?x!Pull>
}
