!Vector = memref<?xi32>
!Strided = memref<?xi32, strided<[?], offset: ?>>

// The second load sees the store, when both arguments are one array.
// RUN: %on-each-device sarek-run %s --entry aliased --input '[1, 2, 3]' | FileCheck %s --check-prefix=ALIASED
// ALIASED: {{^}}[4, 8, 12]{{$}}
sarek.kernel @add_twice(%from: !Vector, %to: !Vector) {
  %i = sarek.global_id x
  %first = memref.load %from[%i] : !Vector
  %doubled = arith.addi %first, %first : i32
  memref.store %doubled, %to[%i] : !Vector
  %second = memref.load %from[%i] : !Vector
  %sum = arith.addi %doubled, %second : i32
  memref.store %sum, %to[%i] : !Vector
  sarek.return
}
func.func @aliased(%xs: !Vector) -> !Vector {
  %c3 = arith.constant 3 : index
  sarek.launch @add_twice range(%c3) args(%xs, %xs : !Vector, !Vector)
  return %xs : !Vector
}

func.func private @negate_at(%xs: !Strided, %i: index) {
  %zero = arith.constant 0 : i32
  %x = memref.load %xs[%i] : !Strided
  %negated = arith.subi %zero, %x : i32
  memref.store %negated, %xs[%i] : !Strided
  return
}
sarek.kernel @negate(%xs: !Strided) {
  %i = sarek.global_id x
  func.call @negate_at(%xs, %i) : (!Strided, index) -> ()
  sarek.return
}

// A write through a view changes the parent there, and nowhere else.
// RUN: %on-each-device sarek-run %s --entry strided --input '[1, 2, 3, 4, 5, 6, 7]' --input 1 --input 3 --input 2 | FileCheck %s --check-prefix=STRIDED
// STRIDED: {{^}}[1, -2, 3, -4, 5, -6, 7]{{$}}
func.func @strided(%xs: !Vector, %first: index, %n: index, %step: index) -> !Vector {
  %view = memref.subview %xs[%first] [%n] [%step] : !Vector to !Strided
  sarek.launch @negate range(%n) args(%view : !Strided)
  return %xs : !Vector
}

// Each thread takes a column as a view of its own, and keeps it across a barrier.
// RUN: %on-each-device sarek-run %s --entry columns --input '[[1, 2, 3], [4, 5, 6], [7, 8, 9]]' | FileCheck %s --check-prefix=COLUMNS
// COLUMNS{LITERAL}: [[-1, 2, 3], [4, -5, 6], [7, 8, -9]]
sarek.kernel @negate_diagonal(%m: memref<?x?xi32>) {
  %n = sarek.block_dim x
  %t = sarek.thread_id x
  %column = memref.subview %m[0, %t] [%n, 1] [1, 1] : memref<?x?xi32> to !Strided
  sarek.barrier
  func.call @negate_at(%column, %t) : (!Strided, index) -> ()
  sarek.return
}
func.func @columns(%m: memref<?x?xi32>) -> memref<?x?xi32> {
  %c1 = arith.constant 1 : index
  sarek.launch @negate_diagonal grid(%c1) block(3) args(%m : memref<?x?xi32>)
  return %m : memref<?x?xi32>
}

// RUN: %on-each-device sarek-run %s --entry host --input '[1, 2, 3, 4]' | FileCheck %s --check-prefix=HOST
// HOST: {{^}}[3, 4, 99, 4]{{$}}
// HOST-NEXT: {{^}}2{{$}}
func.func @host(%xs: !Vector) -> (!Vector, i32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %marker = arith.constant 99 : i32
  %second = memref.load %xs[%c1] : !Vector
  %spare = memref.alloc() : memref<2xi32>
  %front = memref.subview %xs[0] [2] [1] : !Vector to memref<2xi32, strided<[1]>>
  %back = memref.subview %xs[2] [2] [1] : !Vector to memref<2xi32, strided<[1], offset: 2>>
  memref.copy %back, %spare : memref<2xi32, strided<[1], offset: 2>> to memref<2xi32>
  memref.copy %spare, %front : memref<2xi32> to memref<2xi32, strided<[1]>>
  memref.dealloc %spare : memref<2xi32>
  memref.store %marker, %xs[%c2] : !Vector
  return %xs, %second : !Vector, i32
}

// A later write never changes a tensor.
// RUN: %on-each-device sarek-run %s --entry mixed --input '[1, 2, 3]' | FileCheck %s --check-prefix=MIXED
// MIXED: {{^}}[1, 2, 3]{{$}}
// MIXED-NEXT: {{^}}[5, 10, 15]{{$}}
// MIXED-NEXT: {{^}}[16, 32, 48]{{$}}
func.func @mixed(%xs: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>, !Vector) {
  %c3 = arith.constant 3 : index
  %buffer = bufferization.to_buffer %xs : tensor<?xi32> to !Vector
  sarek.launch @add_twice range(%c3) args(%buffer, %buffer : !Vector, !Vector)
  %fourfold = bufferization.to_tensor %buffer : !Vector to tensor<?xi32>
  sarek.launch @add_twice range(%c3) args(%buffer, %buffer : !Vector, !Vector)
  %fivefold = arith.addi %xs, %fourfold : tensor<?xi32>
  return %xs, %fivefold, %buffer : tensor<?xi32>, tensor<?xi32>, !Vector
}

// Each launch reads the buffer that the last one made.
// RUN: %on-each-device sarek-run %s --entry many_launches --input '[0, 5]' | FileCheck %s --check-prefix=MANY
// MANY: {{^}}[10000, 10005]{{$}}
sarek.kernel @increment(%from: !Vector, %to: !Vector) {
  %one = arith.constant 1 : i32
  %i = sarek.global_id x
  %x = memref.load %from[%i] : !Vector
  %y = arith.addi %x, %one : i32
  memref.store %y, %to[%i] : !Vector
  sarek.return
}
func.func @many_launches(%xs: !Vector) -> !Vector {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %launches = arith.constant 10000 : index
  %n = memref.dim %xs, %c0 : !Vector
  %last = scf.for %i = %c0 to %launches step %c1 iter_args(%from = %xs) -> !Vector {
    %to = memref.alloc(%n) : !Vector
    sarek.launch @increment range(%n) args(%from, %to : !Vector, !Vector)
    scf.yield %to : !Vector
  }
  return %last : !Vector
}

// They do so in bounded memory.
// RUN: %on-each-compiled-device sarek-run %s --entry many_launches --input '[0, 5]' --report %t.json && FileCheck %s --check-prefix=BOUNDED < %t.json
// BOUNDED: "peak_bytes": {{[0-9]{1,4}[^0-9]*$}}
