// Uses each name in the C++ headers, through the shared library.
#include "Sarek/Builders.h"
#include "Sarek/Embedding.h"
#include "Sarek/IR/AggregateOps.h"
#include "Sarek/IR/DerivativeOps.h"
#include "Sarek/IR/IntrinsicOps.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/Layout.h"
#include "Sarek/Registry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"

#include <source_location>

using namespace mlir;
using namespace sarek;
using Values = SmallVector<Value>;

static void expect(bool holds, std::source_location at = std::source_location::current()) {
  if (!holds)
    llvm::reportFatalUsageError("this fails on line " + Twine(at.line()));
}

template <typename... Ops>
static void expectRegistered(MLIRContext &context) {
  (expect(RegisteredOperationName::lookup(TypeID::get<Ops>(), &context).has_value()), ...);
}

static void useOps(MLIRContext &context) {
  expect(context.getLoadedDialect<SarekDialect>());
  expectRegistered<MapOp, ReduceOp, ScanOp, FilterOp, ScatterOp, HistOp, SortOp, StreamOp,
                   TransposeOp, IotaOp, ReplicateOp, YieldOp, MakeOp, GetOp, WithOp, ConstructOp,
                   MatchOp, VjpOp, JvpOp, StopGradientOp, IntrinsicOp, KernelOp, ReturnOp, LaunchOp,
                   GlobalIdOp, ThreadIdOp, BlockIdOp, BlockDimOp, GridDimOp, SharedOp, BarrierOp,
                   FenceOp, AtomicCasOp, AtomicLoadOp, AtomicStoreOp, LaneIdOp, SubgroupSizeOp,
                   ShuffleOp, BallotOp, PrintfOp>(context);
  expect(stringifyAxis(Axis::Z) == "z" && symbolizeScope("device") == Scope::Device);
  expect(stringifyShuffleMode(ShuffleMode::Xor) == "xor");
}

static RecordType useTypes(Builder &b) {
  Type i8 = b.getI8Type(), f64 = b.getF64Type();
  StringAttr names[] = {b.getStringAttr("a"), b.getStringAttr("b")};
  auto record = RecordType::get(b.getStringAttr("Pair"), names, {i8, f64});
  expect(record.getName() == "Pair" && !record.isTuple() && record.getNumFields() == 2);
  expect(record.getFieldNames()[1] == "b" && record.getFieldTypes()[1] == f64);
  expect(record.findField("b") == 1);
  expect(sizeOf(record) == 16 && alignOf(record) == 8 && fieldOffsets(record)[1] == 8);

  auto variant = VariantType::get(b.getStringAttr("Either"), names,
                                  {b.getTupleType({}), b.getTupleType({i8, f64})});
  expect(variant.getName() == "Either" && variant.getNumCases() == 2);
  expect(variant.getCaseNames()[0] == "a" && variant.findCase("b") == 1);
  expect(variant.getPayload(1).size() == 2);
  expect(unionOffset(variant) == 8 && payloadOffsets(variant, 1)[1] == 16);

  expect(tupleShapeName({i8, f64}) == "_tup_int8_float64");
  expect(findTupleShape(b.getContext(), "_tup_int8_float64") ==
         RecordType::getTuple(b.getContext(), {i8, f64}));
  expect(isScalar(i8) && scalarBytes(f64) == 8 && isElement(record) && isAggregate(variant));
  expect(isArray(RankedTensorType::get({2}, record)) && holdsFloats(record));
  expect(deepestAggregate >= 256 && mostAggregateParts >= 65536);
  return record;
}

static Values add(ImplicitLocOpBuilder &b, ValueRange pair) {
  return {arith::AddIOp::create(b, pair.front(), pair.back())};
}

static void useRegistry(Builder &b, RecordType record) {
  Registry &registry = Registry::of(*b.getContext());
  Type i64 = b.getI64Type();
  Registry::Generator zero = [](ImplicitLocOpBuilder &b, ValueRange) {
    return Values{arith::ConstantIntOp::create(b, 0, 64)};
  };
  PerPlatform<Registry::Generator> twice = zero;
  twice.set(Platform::Cpu, add).set(Platform::Cuda, add).set(Platform::Vulkan, add);
  llvm::cantFail(registry.addType("Mine.Pair", record, "struct Pair"));
  llvm::cantFail(registry.addRecord("Mine", record));
  llvm::cantFail(registry.addConstant("Mine.zero", i64, zero));
  llvm::cantFail(registry.addFunction("Mine.twice", b.getFunctionType(i64, i64), twice, "Doubles"));
  auto library = parseSourceString<ModuleOp>(
      "module { module @Lib { func.func @same(%x: i64) -> i64 { return %x : i64 } } }",
      b.getContext());
  expect(succeeded(registry.addLibrary(*library)));

  using Kind = Registry::Kind;
  const Registry::Entry *entry = registry.find(Kind::Function, "twice").front();
  expect(entry->kind == Kind::Function && entry->name == "Mine.twice");
  expect(entry->summary == "Doubles" && entry->generator.find(Platform::Cpu));
  entry = registry.find(Kind::Type, "Mine.Pair").front();
  expect(entry->type == record && *entry->spelling.find(Platform::Cuda) == "struct Pair");
  expect(registry.list(Kind::Item).front()->body.find(Platform::Cpu));
  expect(registry.contains(Kind::Constant, "zero") && registry.contains(Kind::Record, "Pair"));
  std::string listing;
  llvm::raw_string_ostream stream(listing);
  registry.print(stream);
  expect(StringRef(listing).contains("Lib.same"));
}

/// For 4: [0, 1, 2, 3] is doubled, scanned to [0, 2, 6, 12], and added to that again. The sum
/// is 26.
static Value buildBody(ImplicitLocOpBuilder &b, Value n) {
  Type i64 = b.getI64Type();
  Value zero = IntrinsicOp::create(b, i64, "Mine.zero", ValueRange()).getResult(0);
  Value numbers = IotaOp::create(b, RankedTensorType::get({ShapedType::kDynamic}, i64), n);
  auto twice = [&](ImplicitLocOpBuilder &b, ValueRange x) {
    return Values{IntrinsicOp::create(b, i64, "Mine.twice", x).getResult(0)};
  };
  BodyBuilder body = twice;
  auto sums = buildScan(b, buildMap(b, numbers, body).getResults(), zero, add);
  auto bins = buildHist(b, sums.getResults(), numbers, numbers, zero, add);
  auto kept = buildFilter(b, bins.getResults(), [&](ImplicitLocOpBuilder &b, ValueRange x) {
    return Values{arith::CmpIOp::create(b, arith::CmpIPredicate::sgt, x[0], zero)};
  });
  auto addChunk = [&](ImplicitLocOpBuilder &b, ValueRange both) {
    return add(b, {buildReduce(b, both[0], zero, add).getResult(0), both[1]});
  };
  return buildStream(b, kept.getResults(), zero, addChunk).getResult(0);
}

int main() {
  DialectRegistry dialects;
  registerDialects(dialects);
  MLIRContext context(dialects);
  context.loadAllAvailableDialects();
  registerPasses();
  expect(PassInfo::lookup("sarek-optimize"));

  ImplicitLocOpBuilder b(UnknownLoc::get(&context), &context);
  useOps(context);
  useRegistry(b, useTypes(b));

  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  b.setInsertionPointToStart(module->getBody());
  auto f = func::FuncOp::create(b, "f", b.getFunctionType(b.getIndexType(), b.getI64Type()));
  b.setInsertionPointToStart(f.addEntryBlock());
  func::ReturnOp::create(b, buildBody(b, f.getArgument(0)));

  SarekDevice *device = nullptr;
  expect(!sarekOpenDevice("cpu", 0, &device));
  SarekProgram *program = compileModule(device, *module, "f", SarekNoCache);
  SarekSlot n = {.i64 = 4}, total;
  expect(program && !sarekRun(program, &n, 1, &total, 1, nullptr) && total.i64 == 26);
  sarekReleaseProgram(program);
  sarekReleaseDevice(device);
}
