// docs/standard-library.md is made from this table, by scripts/standard_library_page.py.
#include "Dialect/Registry/StandardLibrary.h"

#include "Dialect/Builder/Real.h"
#include "Dialect/Registry/Names.h"
#include "Dialect/Registry/Random.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <limits>

using namespace mlir;
using namespace sarek;

/// Emits an entry, given the types of its results.
using Emit = std::function<Values(Emitter &, ValueRange, TypeRange)>;
using Atomic = arith::AtomicRMWKind;

template <typename Op>
static Values op(Emitter &e, ValueRange operands, TypeRange results) {
  return e.make<Op>(results, operands)->getResults();
}

/// Squares overflow and underflow long before the result does, so extreme operands are scaled.
static Values hypotenuse(Emitter &e, ValueRange sides, TypeRange) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  // The sides keep their signs, since `abs` would hide the curvature where one is zero.
  Real x(e, sides[0]), y(e, sides[1]), width = x.abs();
  double limit = x.element().isF32() ? 0x1p50 : 0x1p500;
  double step = x.element().isF32() ? 0x1p100 : 0x1p600;
  Real larger(e, e.make<arith::MaxNumFOp>(width, y.abs()));
  Scalar huge = larger > limit, tiny = larger < 1 / limit;
  auto factor = [&](double ifHuge) {
    return x.like(1).unless(huge, ifHuge).unless(tiny, 1 / ifHuge);
  };

  Real scale = factor(1 / step);
  Real a = x * scale, b = y * scale;
  Real length = a.fma(a, b * b).sqrt();
  length = length * factor(step);
  // An infinite side wins over NaN.
  return {length.unless(larger.eq(infinity), larger)};
}

template <typename Op, typename... Attributes>
static Emit position(Attributes... attributes) {
  return [=](Emitter &e, ValueRange, TypeRange results) -> Values {
    return {e(e.make<Op>(attributes...)).signedTo(results[0])};
  };
}

static Emit fence(Scope scope) {
  return [=](Emitter &e, ValueRange, TypeRange) {
    e.make<FenceOp>(scope);
    return Values();
  };
}

static Emit shuffle(ShuffleMode mode) {
  return [=](Emitter &e, ValueRange operands, TypeRange) -> Values {
    return {e.make<ShuffleOp>(mode, operands[0], e(operands[1]).signedTo(e.getIndexType()))};
  };
}

/// The indices that follow the memref.
static Values indicesIn(Emitter &e, ValueRange operands) {
  return llvm::map_to_vector(
      operands.slice(1, cast<MemRefType>(operands[0].getType()).getRank()),
      [&](Value index) -> Value { return e(index).signedTo(e.getIndexType()); });
}

static Emit atomic(Atomic onIntegers, Atomic onFloats) {
  return [=](Emitter &e, ValueRange operands, TypeRange results) -> Values {
    Atomic kind = results[0].isFloat() ? onFloats : onIntegers;
    return {
        e.make<memref::AtomicRMWOp>(kind, operands.back(), operands[0], indicesIn(e, operands))};
  };
}

static Emit atomic(Atomic kind) { return atomic(kind, kind); }

static Values compareAndSwap(Emitter &e, ValueRange operands, TypeRange results) {
  ValueRange values = operands.take_back(2);
  return {
      e.make<AtomicCasOp>(results[0], values[0], values[1], operands[0], indicesIn(e, operands))};
}

static Emit random(Value (*draw)(Emitter &, Value, Value, Type)) {
  return [=](Emitter &e, ValueRange operands, TypeRange results) -> Values {
    return {draw(e, operands[0], operands[1], results[0])};
  };
}

namespace {

class Table {
public:
  Table(Registry &registry, MLIRContext &context) : registry(registry), types(&context) {}

  void addTypes();
  void addPositions();
  void addCooperation();
  void addFloats(FloatType type, IntegerType bits);
  void addIntegers(IntegerType type);
  void addRandom();

private:
  void add(const Twine &name, TypeRange inputs, TypeRange results, const Emit &emit,
           const Twine &summary);

  Registry &registry;
  Builder types;
  /// The module that rows are being added to.
  std::string module;

public:
  const IntegerType i1 = types.getI1Type(), i32 = types.getI32Type(), i64 = types.getI64Type();
  const FloatType f32 = types.getF32Type(), f64 = types.getF64Type();
  const Type index = types.getIndexType();
};

} // namespace

void Table::add(const Twine &name, TypeRange inputs, TypeRange results, const Emit &emit,
                const Twine &summary) {
  std::string fullName = (standardPrefix + module + "." + name).str();
  FunctionType signature = types.getFunctionType(inputs, results);
  auto generator = [=](ImplicitLocOpBuilder &builder, ValueRange operands) {
    Emitter e(builder.getLoc(), builder);
    return emit(e, operands, signature.getResults());
  };
  llvm::cantFail(inputs.empty() && results.size() == 1
                     ? registry.addConstant(fullName, results[0], generator, summary.str())
                     : registry.addFunction(fullName, signature, generator, summary.str()));
}

void Table::addTypes() {
  auto type = [&](StringRef name, Type type, const char *c, const char *cuda = nullptr,
                  const char *glsl = nullptr) {
    PerPlatform<std::string> spelling = c;
    if (cuda)
      spelling.set(Platform::Cuda, cuda).set(Platform::Vulkan, glsl);
    llvm::cantFail(registry.addType((standardPrefix + name).str(), type, spelling));
  };
  type("bool", i1, "bool");
  type("int8", types.getI8Type(), "int8_t");
  type("int16", types.getI16Type(), "int16_t");
  type("int32", i32, "int32_t");
  type("int64", i64, "int64_t");
  type("index", index, "int64_t");
  type("float16", types.getF16Type(), "_Float16", "__half", "float16_t");
  type("bfloat16", types.getBF16Type(), "__bf16", "__nv_bfloat16", "bfloat16_t");
  type("float32", f32, "float");
  type("float64", f64, "double");
}

void Table::addPositions() {
  module = "Gpu";
  for (Type t : {Type(i32), index}) {
    for (Axis axis : {Axis::X, Axis::Y, Axis::Z}) {
      StringRef a = stringifyAxis(axis);
      add("thread_idx_" + a, {}, t, position<ThreadIdOp>(axis), "The thread's place in its block");
      add("block_idx_" + a, {}, t, position<BlockIdOp>(axis), "The block's place in the grid");
      add("block_dim_" + a, {}, t, position<BlockDimOp>(axis), "The threads in a block");
      add("grid_dim_" + a, {}, t, position<GridDimOp>(axis), "The blocks in the grid");
      add("global_idx_" + a, {}, t, position<GlobalIdOp>(axis), "The thread's place in the launch");
    }
    add("global_thread_id", {}, t, position<GlobalIdOp>(Axis::X), "The same as `global_idx_x`");
    add("lane_id", {}, t, position<LaneIdOp>(), "The thread's place in its subgroup");
    add("subgroup_size", {}, t, position<SubgroupSizeOp>(), "The lanes in a subgroup");
  }
}

void Table::addCooperation() {
  module = "Gpu";
  add("block_barrier", {}, {}, op<BarrierOp>, "Waits for the whole block, and orders its memory");
  add("block_fence", {}, {}, fence(Scope::Block), "Orders the thread's accesses for its block");
  add("device_fence", {}, {}, fence(Scope::Device), "Orders the thread's accesses for all threads");
  add("ballot", i1, i64, op<BallotOp>, "A bit for each lane, set where the operand holds");

  for (Type t : std::initializer_list<Type>{i32, i64, f32, f64}) {
    using enum ShuffleMode;
    add("shuffle", {t, i32}, t, shuffle(Index), "The value of lane n");
    add("shuffle_xor", {t, i32}, t, shuffle(Xor), "The value of lane `lane_id ^ n`");
    add("shuffle_up", {t, i32}, t, shuffle(Up), "The value of lane `lane_id - n`");
    add("shuffle_down", {t, i32}, t, shuffle(Down), "The value of lane `lane_id + n`");

    using enum Atomic;
    Type at = UnrankedMemRefType::get(t, 0);
    add("atomic_add", {at, t}, t, atomic(addi, addf), "Adds to an element");
    add("atomic_min", {at, t}, t, atomic(mins, minimumf), "Keeps the smaller: signed, or NaN");
    add("atomic_max", {at, t}, t, atomic(maxs, maximumf), "Keeps the larger: signed, or NaN");
    add("atomic_exchange", {at, t}, t, atomic(assign), "Replaces an element");
    add("atomic_cas", {at, t, t}, t, compareAndSwap,
        "Stores the second value if the element has the bits of the first");
    if (t.isFloat())
      continue;
    add("atomic_and", {at, t}, t, atomic(andi), "Clears the bits that the value lacks");
    add("atomic_or", {at, t}, t, atomic(ori), "Sets the bits that the value has");
    add("atomic_xor", {at, t}, t, atomic(xori), "Flips the bits that the value has");
  }
}

void Table::addFloats(FloatType type, IntegerType bits) {
  using namespace math;
  module = "Float" + std::to_string(type.getWidth());
  Type t = type;
  add("sin", t, t, op<SinOp>, "Sine, of radians");
  add("cos", t, t, op<CosOp>, "Cosine");
  add("tan", t, t, op<TanOp>, "Tangent");
  add("asin", t, t, op<AsinOp>, "Inverse sine");
  add("acos", t, t, op<AcosOp>, "Inverse cosine");
  add("atan", t, t, op<AtanOp>, "Inverse tangent");
  add("atan2", {t, t}, t, op<Atan2Op>, "The angle of a point, given y and then x");
  add("sinh", t, t, op<SinhOp>, "Hyperbolic sine");
  add("cosh", t, t, op<CoshOp>, "Hyperbolic cosine");
  add("tanh", t, t, op<TanhOp>, "Hyperbolic tangent");
  add("exp", t, t, op<ExpOp>, "e to the power x");
  add("exp2", t, t, op<Exp2Op>, "2 to the power x");
  add("expm1", t, t, op<ExpM1Op>, "exp(x) - 1, accurate near 0");
  add("log", t, t, op<LogOp>, "Natural logarithm");
  add("log2", t, t, op<Log2Op>, "Logarithm to base 2");
  add("log10", t, t, op<Log10Op>, "Logarithm to base 10");
  add("log1p", t, t, op<Log1pOp>, "log(1 + x), accurate near 0");
  add("sqrt", t, t, op<SqrtOp>, "Square root, correctly rounded");
  add("rsqrt", t, t, op<RsqrtOp>, "1 / sqrt(x)");
  add("cbrt", t, t, op<CbrtOp>, "Cube root");
  add("erf", t, t, op<ErfOp>, "Error function");
  add("erfc", t, t, op<ErfcOp>, "1 - erf(x), accurate for large x");
  add("ceil", t, t, op<CeilOp>, "Rounds up");
  add("floor", t, t, op<FloorOp>, "Rounds down");
  add("round", t, t, op<RoundOp>, "Rounds to nearest, and halves away from 0");
  add("trunc", t, t, op<TruncOp>, "Rounds toward 0");
  add("abs", t, t, op<AbsFOp>, "Absolute value");
  add("pow", {t, t}, t, op<PowFOp>, "x to the power y");
  add("hypot", {t, t}, t, hypotenuse, "sqrt(x x + y y), with no early overflow or underflow");
  add("copysign", {t, t}, t, op<CopySignOp>, "x with the sign of y");
  add("fma", {t, t, t}, t, op<FmaOp>, "x y + z, rounded once");
  add("fmod", {t, t}, t, op<arith::RemFOp>, "The exact remainder, with the sign of x");
  add("min", {t, t}, t, op<arith::MinimumFOp>, "The smaller; NaN if either is");
  add("max", {t, t}, t, op<arith::MaximumFOp>, "The larger; NaN if either is");

  for (IntegerType integer : {i32, i64}) {
    std::string name = "int" + std::to_string(integer.getWidth());
    add("of_" + name, integer, t, op<arith::SIToFPOp>, "The nearest float to a signed integer");
    add("to_" + name, t, integer, op<arith::FPToSIOp>, "Toward 0; unspecified if out of range");
  }
  bool single = type.isF32();
  Type other = single ? f64 : f32;
  std::string name = single ? "float64" : "float32";
  Emit narrow = op<arith::TruncFOp>, widen = op<arith::ExtFOp>;
  add("of_" + name, other, t, single ? narrow : widen, "The nearest float of this width");
  add("to_" + name, t, other, single ? widen : narrow, "The nearest float of the other width");
  add("of_bits", bits, t, op<arith::BitcastOp>, "The float that has these bits");
  add("to_bits", t, bits, op<arith::BitcastOp>, "The bits of a float");
}

void Table::addIntegers(IntegerType type) {
  module = "Int" + std::to_string(type.getWidth());
  Type t = type;
  add("abs", t, t, op<math::AbsIOp>, "Absolute value; the minimum wraps to itself");
  add("min", {t, t}, t, op<arith::MinSIOp>, "The smaller, signed");
  add("max", {t, t}, t, op<arith::MaxSIOp>, "The larger, signed");
  add("clz", t, t, op<math::CountLeadingZerosOp>, "The leading zeros; the width for 0");
  add("ctz", t, t, op<math::CountTrailingZerosOp>, "The trailing zeros; the width for 0");
  add("popcount", t, t, op<math::CtPopOp>, "The bits that are set");
}

void Table::addRandom() {
  module = "Random";
  for (Type t : {i32, i64})
    add("bits", {i64, i64}, t, random(randomBits), "Random bits, from a key and a counter");
  for (Type t : {f32, f64}) {
    add("uniform", {i64, i64}, t, random(randomUniform), "Uniform in [0, 1)");
    add("normal", {i64, i64}, t, random(randomNormal), "Normal, with mean 0 and variance 1");
  }
  add(
      "philox", {i64, i64, i64}, {i32, i32, i32, i32},
      [](Emitter &e, ValueRange x, TypeRange) { return philox(e, x[0], x[1], x[2]); },
      "All four words, from a key, a counter and a stream");
}

void sarek::addStandardLibrary(Registry &registry, MLIRContext &context) {
  Table table(registry, context);
  table.addTypes();
  table.addPositions();
  table.addCooperation();
  table.addFloats(table.f32, table.i32);
  table.addFloats(table.f64, table.i64);
  table.addIntegers(table.i32);
  table.addIntegers(table.i64);
  table.addRandom();
}
