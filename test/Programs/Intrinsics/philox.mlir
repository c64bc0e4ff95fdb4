// The known answers for Philox4x32-10 that come with its authors' Random123 (tests/kat_vectors).
// RUN: %on-each-device sarek-run %s \
// RUN:   --input '[0, -1, 2999170649027065890]' \
// RUN:   --input '[0, -1, -8817193942522041720]' \
// RUN:   --input '[0, -1, 247824715720788526]' | FileCheck %s
//
// Counter 0 and key 0 give 6627e8d5 e169c58d bc57ac4c 9b00dbd8.
// With all bits set, 408f276d 41c83b0e a20bc7c6 6d5451fd.
// Counter 243f6a88 85a308d3 13198a2e 03707344 and key a4093822 299f31d0 give
// d16cfe09 94fdcceb 5001e420 24126ea1.
// CHECK: [[[#0x6627e8d5]], [[#0x408f276d]], [[#0xd16cfe09]]]
// CHECK-NEXT: [[[#0xe169c58d]], [[#0x41c83b0e]], [[#0x94fdcceb]]]
// CHECK-NEXT: [[[#0xbc57ac4c]], [[#0xa20bc7c6]], [[#0x5001e420]]]
// CHECK-NEXT: [[[#0x9b00dbd8]], [[#0x6d5451fd]], [[#0x24126ea1]]]

!Longs = tensor<?xi64>
!Words = tensor<?xi32>

func.func @main(%keys: !Longs, %counters: !Longs, %streams: !Longs)
    -> (!Words {sarek.unsigned}, !Words {sarek.unsigned}, !Words {sarek.unsigned},
        !Words {sarek.unsigned}) {
  %w:4 = sarek.intrinsic "Random.philox"(%keys, %counters, %streams)
      : (!Longs, !Longs, !Longs) -> (!Words, !Words, !Words, !Words)
  return %w#0, %w#1, %w#2, %w#3 : !Words, !Words, !Words, !Words
}
