// Compiling, inspecting and running, and what goes wrong.
#include "Fixture.h"

#include <cstring>
#include <pthread.h>

using namespace sarek::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

class Interface : public DeviceTest {};
INSTANTIATE_TEST_SUITE_P(, Interface, devices({"cpu", "cuda", "vulkan", "interp"}), testName);

/// What does not depend on the device.
class Common : public DeviceTest {};
INSTANTIATE_TEST_SUITE_P(, Common, devices({"cpu"}), testName);

TEST_P(Interface, HandlesOutliveTheDeviceAndTheProgram) {
  Program program = compile(addSource);
  Memory input = upload({1, 2, 3});
  EXPECT_THAT(sarekDeviceName(device.get()), testing::StartsWith(GetParam()));
  device.reset();

  Slots empty = run(program, slots(input, 0, 10), 2);
  EXPECT_EQ(empty[1].size, 0);
  sarekReleaseMemory(empty[0].memory);
  Slots results = run(program, slots(input, 3, 10), 2);
  Memory output(results[0].memory);
  program.reset();
  input.reset();
  EXPECT_THAT(read(output, results[1].size), ElementsAre(11, 12, 13));
}

TEST_P(Interface, ReadsAndWritesWithinMemory) {
  SarekMemory *zeros = nullptr;
  ASSERT_EQ(textOf(sarekAllocateMemory(device.get(), 12, true, &zeros)), "");
  Memory memory(zeros);
  int32_t value = 7;
  EXPECT_EQ(textOf(sarekWriteMemory(zeros, 4, &value, 4)), "");
  EXPECT_THAT(read(memory, 3), ElementsAre(0, 7, 0));
  EXPECT_EQ(textOf(sarekReadMemory(zeros, 9, &value, 4)),
            "error: cannot read 4 bytes at offset 9 from a buffer of 12");
  EXPECT_EQ(kindOf(sarekWriteMemory(zeros, UINT64_MAX, &value, 4)), SarekValueError);
  EXPECT_EQ(kindOf(sarekAllocateMemory(device.get(), uint64_t{1} << 50, false, &zeros)),
            SarekMemoryError);
  EXPECT_EQ(zeros, nullptr);
}

constexpr const char *recordSource = R"(
  !Cell = !sarek.record<"Cell", flag: i8, weight: f32, count: i32>
  !Shape = !sarek.variant<"Shape", Rect(f32, f64), Empty>
  func.func @main(%cells: memref<?x!Cell>, %new: !Cell, %i: index) -> (!Cell, memref<?x!Cell>) {
    %old = memref.load %cells[%i] : memref<?x!Cell>
    memref.store %new, %cells[%i] : memref<?x!Cell>
    return %old, %cells : !Cell, memref<?x!Cell>
  }
  func.func @types(%a: tensor<?x3x!Shape>, %b: bf16, %c: i16) -> (i16 {sarek.unsigned}) {
    return %c : i16
  })";

TEST_P(Interface, PassesRecordsAndWritesMemRefsInPlace) {
  struct Cell {
    int8_t flag;
    float weight;
    int32_t count;
  } fresh = {1, 2.5F, 3}, old = {};
  Memory cells = upload<Cell>({{4, 5, 6}, {7, 8, 9}});
  Slots arguments = slots(cells, 2, 0, 0, 1);
  std::memcpy(&arguments[2], &fresh, sizeof(fresh));

  Slots results = run(compile(recordSource), arguments, 4);
  Memory returned(results[2].memory);
  std::memcpy(&old, results.data(), sizeof(old));
  EXPECT_THAT(old, testing::FieldsAre(7, 8, 9));
  EXPECT_THAT(read<Cell>(cells, 2),
              ElementsAre(testing::FieldsAre(4, 5, 6), testing::FieldsAre(1, 2.5F, 3)));
  EXPECT_EQ(returned == cells, GetParam() != "interp");
}

TEST_P(Common, DescribesTypes) {
  Program program = compile(recordSource, "types");
  ASSERT_EQ(sarekArgumentCount(program.get()), 3U);
  EXPECT_EQ(sarekArgumentType(program.get(), 3), nullptr);
  EXPECT_EQ(sarekTypeKind(sarekArgumentType(program.get(), 1)), SarekTypeBFloat);
  EXPECT_EQ(sarekTypeKind(sarekArgumentType(program.get(), 2)), SarekTypeInteger);
  EXPECT_EQ(sarekTypeKind(sarekResultType(program.get(), 0)), SarekTypeUnsigned);

  const SarekType *array = sarekArgumentType(program.get(), 0);
  EXPECT_EQ(sarekTypeKind(array), SarekTypeTensor);
  EXPECT_EQ(sarekSlotCount(array), 3U);
  EXPECT_EQ(sarekTypeDimension(array, 0), -1);
  EXPECT_EQ(sarekTypeDimension(array, 1), 3);

  const SarekType *shape = sarekPartType(array, 0);
  EXPECT_STREQ(sarekTypeName(shape), "Shape");
  EXPECT_EQ(sarekTypeSize(shape), 24U);
  EXPECT_EQ(sarekTypeAlignment(shape), 8U);
  EXPECT_STREQ(sarekPartName(shape, 1), "Empty");
  EXPECT_EQ(sarekPartOffset(shape, 0), 8U);
  EXPECT_EQ(sarekTypeKind(sarekPartType(shape, 0)), SarekTypeTuple);
  EXPECT_EQ(sarekPartOffset(sarekPartType(shape, 0), 1), 8U);
}

TEST_P(Interface, ATensorResultSharesNothing) {
  Program program = compile(R"(
    func.func @main(%xs: tensor<?xi32>, %n: index) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) {
      %ys = sarek.iota %n : tensor<?xi32>
      return %xs, %ys, %ys : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>
    })");
  Memory input = upload({5, 6});
  Slots results = run(program, slots(input, 2, 2), 6);
  Memory same(results[0].memory), first(results[2].memory), second(results[4].memory);
  int32_t mark = -1;
  for (const Memory *memory : {&input, &first})
    EXPECT_EQ(textOf(sarekWriteMemory(memory->get(), 0, &mark, sizeof(mark))), "");
  EXPECT_THAT(read(same, 2), ElementsAre(5, 6));
  EXPECT_THAT(read(second, 2), ElementsAre(0, 1));
}

TEST_P(Interface, AFailedCheckHasItsKindAndPlace) {
  Program gather = compile(gatherSource);
  Memory input = upload({0, 1, 2});
  Slots results(2);
  Error error(attempt(gather, slots(input, 3, 1), results));
  ASSERT_TRUE(error);
  EXPECT_EQ(sarekErrorKind(error.get()), SarekIndexError);
  EXPECT_STREQ(sarekErrorMessage(error.get()), "index 3 is out of bounds for size 3");
  EXPECT_STREQ(sarekErrorFile(error.get()), "user.py");
  EXPECT_EQ(sarekErrorLine(error.get()), 12U);
  EXPECT_EQ(sarekErrorColumn(error.get()), 5U);
  EXPECT_THAT(sarekErrorText(error.get()), testing::StartsWith("user.py:12:5: error: index 3"));
  EXPECT_THAT(read(Memory(run(gather, slots(input, 3, 0), 2)[0].memory), 3), ElementsAre(0, 1, 2));
}

TEST_P(Interface, EachCheckHasAKind) {
  Program program = compile(R"(
    func.func @main(%divisor: index, %ok: i1, %n: index, %length: index) -> tensor<?xi32> {
      cf.assert %ok, "index is not the word that counts"
      %size = arith.divsi %n, %divisor : index
      %xs = sarek.iota %size : tensor<?xi32>
      %ys = tensor.extract_slice %xs[0] [%length] [1] : tensor<?xi32> to tensor<?xi32>
      return %ys : tensor<?xi32>
    })");
  Slots results(2);
  int64_t huge = int64_t{1} << 50;
  EXPECT_EQ(kindOf(attempt(program, slots(0, 1, 4, 4), results)), SarekDivisionError);
  EXPECT_EQ(kindOf(attempt(program, slots(1, 0, 4, 4), results)), SarekAssertionError);
  EXPECT_EQ(kindOf(attempt(program, slots(1, 1, -4, 0), results)), SarekValueError);
  EXPECT_EQ(kindOf(attempt(program, slots(1, 1, 4, 5), results)), SarekIndexError);
  EXPECT_EQ(kindOf(attempt(program, slots(1, 1, huge, huge), results)), SarekMemoryError);
}

TEST_P(Interface, ACompileErrorHasItsPlace) {
  std::string_view text = "func.func @main() {\n  return %x : f32\n}";
  SarekSource source = {"bad.mlir", text.data(), text.size()};
  SarekProgram *program = nullptr;
  Error error(sarekCompile(device.get(), &source, nullptr, 0, nullptr, SarekNoCache, &program));
  ASSERT_TRUE(error);
  EXPECT_EQ(sarekErrorKind(error.get()), SarekCompileError);
  EXPECT_STREQ(sarekErrorFile(error.get()), "bad.mlir");
  EXPECT_EQ(sarekErrorLine(error.get()), 2U);
  EXPECT_THAT(sarekErrorText(error.get()), HasSubstr("  return %x : f32\n"));

  source = {"add.mlir", addSource, std::strlen(addSource)};
  EXPECT_THAT(textOf(sarekCompile(device.get(), &source, nullptr, 0, "f", SarekNoCache, &program)),
              HasSubstr("has no function @f"));
}

TEST_P(Common, TakesLibrariesAndDeepNestingOnAnyStack) {
  std::string library = R"(module @Mine {
    func.func @twice(%x: i32) -> i32 { %y = arith.addi %x, %x : i32  return %y : i32 } })";
  std::string text = "func.func @main(%x: i32, %c: i1) -> i32 {\n";
  for (int depth = 0; depth < 250; ++depth)
    text += "scf.if %c {\n";
  text += std::string(250, '}') + R"(
    %y = sarek.intrinsic "Mine.twice"(%x) : (i32) -> i32  return %y : i32 })";

  auto work = [&] {
    SarekSource source = {"deep.mlir", text.data(), text.size()};
    SarekSource mine = {"mine.mlir", library.data(), library.size()};
    SarekProgram *program = nullptr;
    ASSERT_EQ(textOf(sarekCompile(device.get(), &source, &mine, 1, "main", SarekNoCache, &program)),
              "");
    EXPECT_FALSE(sarekIsCached(program));
    EXPECT_EQ(run(Program(program), slots(21, 1), 1)[0].i32, 42);
  };
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 << 10);
  pthread_t thread{};
  auto start = [](void *task) -> void * {
    return (*static_cast<decltype(work) *>(task))(), nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &small, start, &work), 0);
  pthread_join(thread, nullptr);
}

TEST_P(Interface, RefusesSourceThatIsPastALimit) {
  std::string text = "#deep = " + std::string(1'000'000, '[');
  SarekSource source = {"deep.mlir", text.data(), text.size()};
  SarekProgram *program = nullptr;
  EXPECT_EQ(textOf(sarekCompile(device.get(), &source, nullptr, 0, "main", SarekNoCache, &program)),
            "deep.mlir:1:1033: error: nesting is deeper than the limit of 1024");
}

TEST_P(Common, RefusesArgumentsThatDoNotFit) {
  Program program = compile("func.func @main(%xs: tensor<?x2xi32>) { return }");
  Memory memory = upload(iota(5));
  auto errorFrom = [&](const Slots &arguments) {
    Slots none;
    return textOf(attempt(program, arguments, none));
  };
  EXPECT_EQ(errorFrom(slots(memory, 2, 2)), "");
  EXPECT_EQ(errorFrom(slots(memory, 1, 3)),
            "error: argument 1 is a tensor<?x2xi32>, but its dimension 1 has size 3");
  EXPECT_THAT(errorFrom(slots(memory, -1, 2)), HasSubstr("dimension 0 has size -1"));
  for (int64_t rows : {int64_t{3}, int64_t{1} << 61})
    EXPECT_THAT(errorFrom(slots(memory, rows, 2)), HasSubstr("more than the 20 bytes"));
  EXPECT_THAT(errorFrom(slots(Memory(), 0, 2)), HasSubstr("its memory is null"));
  EXPECT_THAT(errorFrom(slots(view(memory, 2, 16), 2, 2)), HasSubstr("not a multiple of 4"));
  EXPECT_THAT(errorFrom(slots(memory, 2)), HasSubstr("has 3 slots of arguments"));
}

TEST_P(Common, RefusesNullPointers) {
  Program program = compile("func.func @main(%x: i64) -> i64 { return %x : i64 }");
  Memory memory = upload(iota(1));
  SarekSource empty = {"a", nullptr, 0}, missing = {"b", nullptr, 1};
  SarekProgram *newProgram = nullptr;
  SarekMemory *newMemory = nullptr;
  SarekSlot one = slot(1);
  for (SarekError *error : {
           sarekOpenDevice("cpu", 0, nullptr),
           sarekSynchronize(nullptr),
           sarekOrderAfterStream(nullptr, nullptr),
           sarekOrderBeforeStream(nullptr, nullptr),
           sarekAllocateMemory(nullptr, 8, false, &newMemory),
           sarekAllocateMemory(device.get(), 8, false, nullptr),
           sarekWrapMemory(nullptr, &one, 8, nullptr, nullptr, &newMemory),
           sarekWrapMemory(device.get(), &one, 8, nullptr, nullptr, nullptr),
           sarekExportMemory(nullptr, nullptr),
           sarekReadMemory(nullptr, 0, &one, 4),
           sarekReadMemory(memory.get(), 0, nullptr, 4),
           sarekWriteMemory(nullptr, 0, &one, 4),
           sarekWriteMemory(memory.get(), 0, nullptr, 4),
           sarekCompile(nullptr, &empty, nullptr, 0, nullptr, 0, &newProgram),
           sarekCompile(device.get(), nullptr, nullptr, 0, nullptr, 0, &newProgram),
           sarekCompile(device.get(), &missing, nullptr, 0, nullptr, 0, &newProgram),
           sarekCompile(device.get(), &empty, nullptr, 1, nullptr, 0, &newProgram),
           sarekCompile(device.get(), &empty, &missing, 1, nullptr, 0, &newProgram),
           sarekCompile(device.get(), &empty, nullptr, 0, nullptr, 0, nullptr),
           sarekRun(nullptr, &one, 1, &one, 1, nullptr),
           sarekRun(program.get(), nullptr, 1, &one, 1, nullptr),
           sarekRun(program.get(), &one, 1, nullptr, 1, nullptr),
       })
    EXPECT_THAT(textOf(error), testing::EndsWith(" is null"));
  EXPECT_EQ(textOf(sarekReadMemory(memory.get(), 0, nullptr, 0)), "");
}

TEST(OpenDevice, NamesWhatIsMissing) {
  SarekDevice *device = nullptr;
  EXPECT_EQ(kindOf(sarekOpenDevice("cuda:999", 0, &device)), SarekDeviceError);
  EXPECT_EQ(textOf(sarekOpenDevice("abacus", 0, &device)),
            "error: unknown device 'abacus'; expected auto, cpu, cuda, cuda:N, vulkan or vulkan:N");
}

} // namespace
