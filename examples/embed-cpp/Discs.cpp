// Adds a type, a constant and an intrinsic to the registry, builds a program that uses them, and
// runs it: discs [DEVICE]
#include "Sarek/Builders.h"
#include "Sarek/Embedding.h"
#include "Sarek/IR/AggregateOps.h"
#include "Sarek/IR/IntrinsicOps.h"
#include "Sarek/IR/Layout.h"
#include "Sarek/Registry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <cstdio>
#include <numbers>

using namespace mlir;
using Values = SmallVector<Value>;

struct Disc {
  int8_t colour;
  double radius;
};

static void check(SarekError *error) {
  if (!error)
    return;
  std::fprintf(stderr, "%s\n", sarekErrorText(error));
  std::exit(1);
}

static Value number(ImplicitLocOpBuilder &b, double value) {
  return arith::ConstantOp::create(b, b.getF64FloatAttr(value));
}

static Value use(ImplicitLocOpBuilder &b, StringRef intrinsic, ValueRange operands = {}) {
  return sarek::IntrinsicOp::create(b, b.getF64Type(), intrinsic, operands).getResult(0);
}

/// Adds `Geometry.Disc`, `Geometry.pi` and `Geometry.area`, and returns the first.
static Type addGeometry(Builder &builder) {
  Type f64 = builder.getF64Type();
  Type disc =
      sarek::RecordType::get(builder.getStringAttr("Disc"),
                             {builder.getStringAttr("colour"), builder.getStringAttr("radius")},
                             {builder.getI8Type(), f64});
  auto pi = [](ImplicitLocOpBuilder &b, ValueRange) { return Values{number(b, std::numbers::pi)}; };
  auto area = [f64](ImplicitLocOpBuilder &b, ValueRange operands) {
    Value radius = sarek::GetOp::create(b, f64, operands[0], /*field=*/1);
    Value square = arith::MulFOp::create(b, radius, radius);
    return Values{arith::MulFOp::create(b, use(b, "Geometry.pi"), square)};
  };

  sarek::Registry &registry = sarek::Registry::of(*builder.getContext());
  llvm::ExitOnError orExit("discs: ");
  orExit(registry.addType("Geometry.Disc", disc, "struct Disc"));
  orExit(registry.addConstant("Geometry.pi", f64, pi));
  orExit(registry.addFunction("Geometry.area", builder.getFunctionType(disc, f64), area));
  return disc;
}

/// `@main` gives the total area of an array of discs.
static void buildMain(ImplicitLocOpBuilder &b, Type disc) {
  Type discs = RankedTensorType::get({ShapedType::kDynamic}, disc);
  auto function = func::FuncOp::create(b, "main", b.getFunctionType(discs, b.getF64Type()));
  b.setInsertionPointToStart(function.addEntryBlock());
  auto areas = sarek::buildMap(b, function.getArguments(), [](auto &b, ValueRange each) {
    return Values{use(b, "Geometry.area", each)};
  });
  auto total =
      sarek::buildReduce(b, areas.getResults(), number(b, 0), [](auto &b, ValueRange pair) {
        return Values{arith::AddFOp::create(b, pair[0], pair[1])};
      });
  func::ReturnOp::create(b, total.getResults());
}

int main(int argc, char **argv) {
  DialectRegistry dialects;
  sarek::registerDialects(dialects);
  MLIRContext context(dialects);
  context.loadAllAvailableDialects();

  ImplicitLocOpBuilder b(UnknownLoc::get(&context), &context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  b.setInsertionPointToStart(module->getBody());
  Type disc = addGeometry(b);
  buildMain(b, disc);
  std::printf("a disc takes %d bytes here, and %d in C++\n", static_cast<int>(sarek::sizeOf(disc)),
              static_cast<int>(sizeof(Disc)));

  SarekDevice *device = nullptr;
  check(sarekOpenDevice(argc > 1 ? argv[1] : "auto", 0, &device));
  SarekProgram *program = sarek::compileModule(device, *module);
  if (!program)
    return 1;

  Disc discs[] = {{1, 1.0}, {2, 2.0}, {1, 3.0}};
  SarekMemory *memory = nullptr;
  check(sarekAllocateMemory(device, sizeof discs, false, &memory));
  check(sarekWriteMemory(memory, 0, discs, sizeof discs));
  SarekSlot arguments[] = {{.memory = memory}, {.size = std::ssize(discs)}}, total;
  check(sarekRun(program, arguments, 2, &total, 1, nullptr));
  std::printf("total area: %.4f\n", total.f64);

  sarekReleaseMemory(memory);
  sarekReleaseProgram(program);
  sarekReleaseDevice(device);
}
