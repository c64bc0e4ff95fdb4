#include "Conversion/NestsToKernels/Cpu/Packer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace sarek;

static bool hasCompress(const Target &target, Type type) {
  StringRef feature = scalarBytes(type) >= 4 ? "+avx512f" : "+avx512vbmi2";
  return !type.isInteger(1) && StringRef(target.features).contains(feature);
}

static Value integers(Emitter &e, ArrayRef<int32_t> numbers) {
  return e.make<arith::ConstantOp>(e.getI32VectorAttr(numbers));
}

static Value makeOrders(Lanes &lanes) {
  SmallVector<int32_t> orders(256);
  for (auto [kept, order] : llvm::enumerate(orders))
    for (int lane = 7; lane >= 0; --lane)
      if (kept >> lane & 1)
        order = order << 4 | lane;
  Value table = lanes.scratch(lanes.e.getI32Type(), orders.size()).front();
  lanes.store(integers(lanes.e, orders), table, 0);
  return table;
}

/// Gives `shuffle` the lanes of `vector` as integers of at least `fewestBits`.
static Value withBits(Emitter &e, Value vector, unsigned fewestBits,
                      function_ref<Value(Value)> shuffle) {
  auto type = cast<VectorType>(vector.getType());
  Type element = type.getElementType();
  bool isFloat = isa<FloatType>(element);
  unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  Type own = isFloat ? e.getIntegerType(width) : element;
  Scalar bits = isFloat ? e.fold<arith::BitcastOp>(type.clone(own), vector) : e(vector);
  Value shuffled =
      shuffle(bits.unsignedTo(type.clone(e.getIntegerType(std::max(width, fewestBits)))));
  type = cast<VectorType>(shuffled.getType());
  bits = e(shuffled).unsignedTo(type.clone(own));
  return isFloat ? e.fold<arith::BitcastOp>(type.clone(element), bits) : bits;
}

/// The result has the type of the first argument.
static Value call(Emitter &e, StringRef intrinsic, const Values &arguments) {
  e.getContext()->loadDialect<LLVM::LLVMDialect>();
  Type type = arguments.front().getType();
  return e.make<LLVM::CallIntrinsicOp>(type, e.getStringAttr(intrinsic), arguments).getResult(0);
}

/// In registers, since some processors take hundreds of cycles to compress into memory.
static Value compress(Emitter &e, Value vector, Value mask) {
  return withBits(e, vector, 8, [&](Value bits) {
    return call(e, "llvm.experimental.vector.compress",
                {bits, mask, e.constant(0, bits.getType())});
  });
}

Packer::Packer(Lanes &lanes, const Target &target, TypeRange elements)
    : e(lanes.e), width(lanes.width), hasAvx2(StringRef(target.features).contains("+avx2")) {
  if (llvm::all_of(elements, [&](Type type) { return hasCompress(target, type); }))
    return;
  orders = makeOrders(lanes);
  for (Type type : elements)
    group = std::min({group, width, target.vectorBytes / std::max(scalarBytes(type), 4U)});
}

Value Packer::permute(Value vector, unsigned first, Value order) const {
  auto range = llvm::to_vector(llvm::seq<int64_t>(first, first + group));
  return withBits(
      e, e.fold<vector::ShuffleOp>(vector, vector, range), 32, [&](Value bits) -> Value {
        if (hasAvx2 && group == 8)
          return call(e, "llvm.x86.avx2.permd", {bits, order});
        Values moved;
        for (unsigned lane = 0; lane < group; ++lane) {
          Value source = e.fold<vector::ExtractOp>(order, lane).unsignedTo(e.getIndexType());
          moved.push_back(e.make<vector::ExtractOp>(bits, OpFoldResult(source)));
        }
        return e.make<vector::FromElementsOp>(bits.getType(), moved);
      });
}

Scalar Packer::append(Value mask, ValueRange vectors, ValueRange arrays, Scalar end) const {
  Value word = e.make<vector::BitCastOp>(VectorType::get(1, e.getIntegerType(width)), mask);
  Scalar kept = e.fold<vector::ExtractOp>(word, 0).unsignedTo(e.getI64Type());
  auto store = [&](Scalar lanes, function_ref<Value(Value)> pack) {
    for (auto [vector, array] : llvm::zip_equal(vectors, arrays))
      e.make<vector::StoreOp>(pack(vector), array, Values{end});
    end = end + e.fold<math::CtPopOp>(lanes).signedTo(e.getIndexType());
  };
  if (!orders) {
    store(kept, [&](Value vector) { return compress(e, vector, mask); });
    return end;
  }

  Value shifts = integers(e, ArrayRef<int32_t>({0, 4, 8, 12, 16, 20, 24, 28}).take_front(group));
  for (unsigned first = 0; first < width; first += group) {
    Scalar ofGroup = (kept >> first) & llvm::maskTrailingOnes<unsigned>(group);
    Value entry = e.load(orders, ofGroup.signedTo(e.getIndexType()));
    Value order = (e.fold<vector::BroadcastOp>(shifts.getType(), entry) >> shifts) & (group - 1);
    store(ofGroup, [&](Value vector) { return permute(vector, first, order); });
  }
  return end;
}
