// A ray tracer, in which shapes, surfaces and hits are variants. The scene is an input:
//   sarek-run ray_tracer.mlir --input 960 --input 540 --output picture.npy --input '[
//     (Floor(-1), Checkered((0.9, 0.9, 0.9), (0.2, 0.3, 0.4))), (Ball((0, 0, 5), 1), Mirror(0.8)),
//     (Ball((-1.9, -0.3, 4.2), 0.7), Matte((0.9, 0.2, 0.1))), (Ball((1.5, -0.5, 3.6), 0.5), Matte((1, 0.8, 0.1)))]'
// To see the picture, with Pillow installed:
//   python3 -c "import numpy, PIL.Image; PIL.Image.fromarray(numpy.load('picture.npy')).show()"
//
// The eye is at the origin and looks along z, with y up. A colour is a vector of red, green and blue.
!Vector = !sarek.tuple<f32, f32, f32>
!Ray = !sarek.record<"Ray", from: !Vector, along: !Vector>
!Shape = !sarek.variant<"Shape", Ball(!Vector, f32), Floor(f32)>
!Surface = !sarek.variant<"Surface", Matte(!Vector), Checkered(!Vector, !Vector), Mirror(f32)>
!Object = !sarek.tuple<!Shape, !Surface>
!Hit = !sarek.variant<"Hit", Miss, At(f32, !Object)>
!Scene = memref<?x!Object>
!Picture = memref<?x?x3xi8>

func.func private @parts(%v: !Vector) -> (f32, f32, f32) {
  %x = sarek.get %v[0] : !Vector
  %y = sarek.get %v[1] : !Vector
  %z = sarek.get %v[2] : !Vector
  return %x, %y, %z : f32, f32, f32
}

func.func private @dot(%a: !Vector, %b: !Vector) -> f32 {
  %u:3 = func.call @parts(%a) : (!Vector) -> (f32, f32, f32)
  %v:3 = func.call @parts(%b) : (!Vector) -> (f32, f32, f32)
  %x = arith.mulf %u#0, %v#0 : f32
  %xy = math.fma %u#1, %v#1, %x : f32
  %xyz = math.fma %u#2, %v#2, %xy : f32
  return %xyz : f32
}

func.func private @scale(%k: f32, %a: !Vector) -> !Vector {
  %u:3 = func.call @parts(%a) : (!Vector) -> (f32, f32, f32)
  %x = arith.mulf %k, %u#0 : f32
  %y = arith.mulf %k, %u#1 : f32
  %z = arith.mulf %k, %u#2 : f32
  %scaled = sarek.make(%x, %y, %z) : !Vector
  return %scaled : !Vector
}

// a + k b
func.func private @add_scaled(%a: !Vector, %k: f32, %b: !Vector) -> !Vector {
  %u:3 = func.call @parts(%a) : (!Vector) -> (f32, f32, f32)
  %v:3 = func.call @parts(%b) : (!Vector) -> (f32, f32, f32)
  %x = math.fma %k, %v#0, %u#0 : f32
  %y = math.fma %k, %v#1, %u#1 : f32
  %z = math.fma %k, %v#2, %u#2 : f32
  %sum = sarek.make(%x, %y, %z) : !Vector
  return %sum : !Vector
}

func.func private @subtract(%a: !Vector, %b: !Vector) -> !Vector {
  %minus_one = arith.constant -1.0 : f32
  %difference = func.call @add_scaled(%a, %minus_one, %b) : (!Vector, f32, !Vector) -> !Vector
  return %difference : !Vector
}

func.func private @unit(%a: !Vector) -> !Vector {
  %squared = func.call @dot(%a, %a) : (!Vector, !Vector) -> f32
  %shrink = math.rsqrt %squared : f32
  %unit = func.call @scale(%shrink, %a) : (f32, !Vector) -> !Vector
  return %unit : !Vector
}

// How far along a ray it meets a shape: negative, infinite or NaN if it does not.
func.func private @distance(%ray: !Ray, %shape: !Shape) -> f32 {
  %from = sarek.get %ray["from"] : !Ray
  %along = sarek.get %ray["along"] : !Ray
  %distance = sarek.match %shape : !Shape -> f32
  case Ball(%centre: !Vector, %radius: f32) {
    %to_centre = func.call @subtract(%centre, %from) : (!Vector, !Vector) -> !Vector
    %middle = func.call @dot(%to_centre, %along) : (!Vector, !Vector) -> f32
    %back = arith.negf %middle : f32
    %aside = func.call @add_scaled(%to_centre, %back, %along) : (!Vector, f32, !Vector) -> !Vector
    %aside2 = func.call @dot(%aside, %aside) : (!Vector, !Vector) -> f32
    %radius2 = arith.mulf %radius, %radius : f32
    %half_chord2 = arith.subf %radius2, %aside2 : f32
    %half_chord = math.sqrt %half_chord2 : f32
    %entry = arith.subf %middle, %half_chord : f32
    sarek.yield %entry : f32
  }
  case Floor(%height: f32) {
    %y = sarek.get %from[1] : !Vector
    %climb = sarek.get %along[1] : !Vector
    %gap = arith.subf %height, %y : f32
    %crossing = arith.divf %gap, %climb : f32
    sarek.yield %crossing : f32
  }
  return %distance : f32
}

func.func private @normal(%shape: !Shape, %point: !Vector) -> !Vector {
  %normal = sarek.match %shape : !Shape -> !Vector
  case Ball(%centre: !Vector, %radius: f32) {
    %outwards = func.call @subtract(%point, %centre) : (!Vector, !Vector) -> !Vector
    %unit = func.call @unit(%outwards) : (!Vector) -> !Vector
    sarek.yield %unit : !Vector
  }
  case Floor(%height: f32) {
    %zero = arith.constant 0.0 : f32
    %one = arith.constant 1.0 : f32
    %up = sarek.make(%zero, %one, %zero) : !Vector
    sarek.yield %up : !Vector
  }
  return %normal : !Vector
}

func.func private @first_hit(%scene: !Scene, %ray: !Ray) -> !Hit {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // A ray that leaves a surface must not meet it again through rounding.
  %near = arith.constant 0.001 : f32
  %far = arith.constant 1000.0 : f32
  %count = memref.dim %scene, %c0 : !Scene
  %miss = sarek.construct Miss : !Hit
  %first = scf.for %i = %c0 to %count step %c1 iter_args(%best = %miss) -> !Hit {
    %limit = sarek.match %best : !Hit -> f32
    case At(%so_far: f32, %what: !Object) { sarek.yield %so_far : f32 }
    case Miss { sarek.yield %far : f32 }
    %object = memref.load %scene[%i] : !Scene
    %shape = sarek.get %object[0] : !Object
    %distance = func.call @distance(%ray, %shape) : (!Ray, !Shape) -> f32
    %ahead = arith.cmpf ogt, %distance, %near : f32
    %nearer = arith.cmpf olt, %distance, %limit : f32
    %better = arith.andi %ahead, %nearer : i1
    %hit = sarek.construct At(%distance, %object) : !Hit
    %next = arith.select %better, %hit, %best : !Hit
    scf.yield %next : !Hit
  }
  return %first : !Hit
}

// The light at a point: some from the sky, and more from the sun unless something is in the way.
func.func private @light(%scene: !Scene, %point: !Vector, %normal: !Vector) -> f32 {
  %ambient = arith.constant 0.25 : f32
  %direct = arith.constant 0.75 : f32
  %x = arith.constant -0.48 : f32
  %y = arith.constant 0.8 : f32
  %z = arith.constant -0.36 : f32
  %sun = sarek.make(%x, %y, %z) : !Vector
  %ray = sarek.make(%point, %sun) : !Ray
  %blocker = func.call @first_hit(%scene, %ray) : (!Scene, !Ray) -> !Hit
  %light = sarek.match %blocker : !Hit -> f32
  case Miss {
    %facing = func.call @dot(%normal, %sun) : (!Vector, !Vector) -> f32
    %sunlit = math.fma %direct, %facing, %ambient : f32
    %at_least = arith.maximumf %sunlit, %ambient : f32
    sarek.yield %at_least : f32
  }
  default { sarek.yield %ambient : f32 }
  return %light : f32
}

func.func private @sky(%along: !Vector) -> !Vector {
  %pale = arith.constant 0.8 : f32
  %fading = arith.constant -1.0 : f32
  %less = arith.constant -0.5 : f32
  %one = arith.constant 1.0 : f32
  %y = sarek.get %along[1] : !Vector
  %height = math.absf %y : f32
  %red = math.fma %height, %fading, %pale : f32
  %green = math.fma %height, %less, %pale : f32
  %colour = sarek.make(%red, %green, %one) : !Vector
  return %colour : !Vector
}

func.func private @is_on_even_square(%point: !Vector) -> i1 {
  %zero = arith.constant 0.0 : f32
  %two = arith.constant 2.0 : f32
  %p:3 = func.call @parts(%point) : (!Vector) -> (f32, f32, f32)
  %column = math.floor %p#0 : f32
  %row = math.floor %p#2 : f32
  %sum = arith.addf %column, %row : f32
  %parity = arith.remf %sum, %two : f32
  %even = arith.cmpf oeq, %parity, %zero : f32
  return %even : i1
}

// The colour seen along a ray, times %share. Each reflection is a tail call, and so a loop.
func.func private @trace(%scene: !Scene, %ray: !Ray, %share: f32, %bounces: index) -> !Vector {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %from = sarek.get %ray["from"] : !Ray
  %along = sarek.get %ray["along"] : !Ray
  %found = func.call @first_hit(%scene, %ray) : (!Scene, !Ray) -> !Hit
  %miss = sarek.construct Miss : !Hit
  %spent = arith.cmpi eq, %bounces, %c0 : index
  %hit = arith.select %spent, %miss, %found : !Hit
  %colour = sarek.match %hit : !Hit -> !Vector
  case Miss {
    %sky = func.call @sky(%along) : (!Vector) -> !Vector
    %seen = func.call @scale(%share, %sky) : (f32, !Vector) -> !Vector
    sarek.yield %seen : !Vector
  }
  case At(%distance: f32, %object: !Object) {
    %shape = sarek.get %object[0] : !Object
    %surface = sarek.get %object[1] : !Object
    %point = func.call @add_scaled(%from, %distance, %along) : (!Vector, f32, !Vector) -> !Vector
    %normal = func.call @normal(%shape, %point) : (!Shape, !Vector) -> !Vector
    %light = func.call @light(%scene, %point, %normal) : (!Scene, !Vector, !Vector) -> f32
    %brightness = arith.mulf %share, %light : f32
    %seen = sarek.match %surface : !Surface -> !Vector
    case Matte(%paint: !Vector) {
      %lit = func.call @scale(%brightness, %paint) : (f32, !Vector) -> !Vector
      sarek.yield %lit : !Vector
    }
    case Checkered(%even: !Vector, %odd: !Vector) {
      %is_even = func.call @is_on_even_square(%point) : (!Vector) -> i1
      %paint = arith.select %is_even, %even, %odd : !Vector
      %lit = func.call @scale(%brightness, %paint) : (f32, !Vector) -> !Vector
      sarek.yield %lit : !Vector
    }
    case Mirror(%polish: f32) {
      %minus_two = arith.constant -2.0 : f32
      %inwards = func.call @dot(%along, %normal) : (!Vector, !Vector) -> f32
      %kick = arith.mulf %minus_two, %inwards : f32
      %away = func.call @add_scaled(%along, %kick, %normal) : (!Vector, f32, !Vector) -> !Vector
      %next = sarek.make(%point, %away) : !Ray
      %dimmed = arith.mulf %share, %polish : f32
      %fewer = arith.subi %bounces, %c1 : index
      %reflected = func.call @trace(%scene, %next, %dimmed, %fewer) : (!Scene, !Ray, f32, index) -> !Vector
      sarek.yield %reflected : !Vector
    }
    sarek.yield %seen : !Vector
  }
  return %colour : !Vector
}

// How far the centre of pixel %i is from the middle of %size pixels.
func.func private @from_middle(%i: index, %size: index) -> f32 {
  %half = arith.constant 0.5 : f32
  %c1 = arith.constant 1 : index
  %twice = arith.addi %i, %i : index
  %last = arith.subi %size, %c1 : index
  %halves = arith.subi %twice, %last : index
  %whole = arith.index_cast %halves : index to i32
  %real = arith.sitofp %whole : i32 to f32
  %offset = arith.mulf %real, %half : f32
  return %offset : f32
}

func.func private @to_byte(%level: f32) -> i8 {
  %zero = arith.constant 0.0 : f32
  %full = arith.constant 255.0 : f32
  %scaled = arith.mulf %level, %full : f32
  %clamped = math.clampf %scaled to [%zero, %full] : f32
  %rounded = math.roundeven %clamped : f32
  %byte = arith.fptoui %rounded : f32 to i8
  return %byte : i8
}

sarek.kernel @render(%scene: !Scene, %picture: !Picture) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %bounces = arith.constant 6 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %column = sarek.global_id x
  %row = sarek.global_id y
  %height = memref.dim %picture, %c0 : !Picture
  %width = memref.dim %picture, %c1 : !Picture
  %right = func.call @from_middle(%column, %width) : (index, index) -> f32
  %down = func.call @from_middle(%row, %height) : (index, index) -> f32
  %up = arith.negf %down : f32
  %rows = arith.index_cast %height : index to i32
  %ahead = arith.sitofp %rows : i32 to f32
  %through = sarek.make(%right, %up, %ahead) : !Vector
  %along = func.call @unit(%through) : (!Vector) -> !Vector
  %eye = sarek.make(%zero, %zero, %zero) : !Vector
  %ray = sarek.make(%eye, %along) : !Ray
  %colour = func.call @trace(%scene, %ray, %one, %bounces) : (!Scene, !Ray, f32, index) -> !Vector
  %levels:3 = func.call @parts(%colour) : (!Vector) -> (f32, f32, f32)
  %red = func.call @to_byte(%levels#0) : (f32) -> i8
  %green = func.call @to_byte(%levels#1) : (f32) -> i8
  %blue = func.call @to_byte(%levels#2) : (f32) -> i8
  memref.store %red, %picture[%row, %column, %c0] : !Picture
  memref.store %green, %picture[%row, %column, %c1] : !Picture
  memref.store %blue, %picture[%row, %column, %c2] : !Picture
  sarek.return
}

func.func @main(%width: index, %height: index, %scene: !Scene) -> (!Picture {sarek.unsigned}) {
  %picture = memref.alloc(%height, %width) : !Picture
  sarek.launch @render range(%width, %height) args(%scene, %picture : !Scene, !Picture)
  return %picture : !Picture
}
