#include "Conversion/NestsToKernels/Cpu/Packer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

static bool hasCompress(const Target &target, Type type) {
  StringRef feature = scalarBytes(type) >= 4 ? "+avx512f" : "+avx512vbmi2";
  return !type.isInteger(1) && target.has(feature);
}

static Value makeOrders(Lanes &lanes) {
  SmallVector<int64_t> orders(256);
  for (auto [kept, order] : llvm::enumerate(orders))
    for (int lane = 7; lane >= 0; --lane)
      if (kept >> lane & 1)
        order = order << 8 | lane;
  Emitter &e = lanes.e;
  Value table = lanes.scratch(e.getI64Type(), std::ssize(orders)).front();
  lanes.store(e.fold<arith::ConstantOp>(e.getI64VectorAttr(orders)), table, 0);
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

Packer::Packer(Lanes &lanes, const Target &target, TypeRange elements)
    : e(lanes.e), width(lanes.width), hasAvx2(target.has("+avx2")) {
  unsigned widest = 1;
  for (Type type : elements)
    widest = std::max(widest, scalarBytes(type));
  if (llvm::all_of(elements, [&](Type type) { return hasCompress(target, type); })) {
    group = std::min(width, target.vectorBytes / widest);
    return;
  }
  orders = makeOrders(lanes);
  group = std::min({8U, width, target.vectorBytes / std::max(widest, 4U)});
}

// It stays in registers, since some processors take hundreds of cycles to compress into memory. The
// vector is one whole register: LLVM would split a longer one with a misaligned store.
Value Packer::compress(Value vector, Value mask) const {
  constexpr unsigned narrowestRegister = 128;
  return withBits(e, vector, narrowestRegister / group, [&](Value bits) {
    return call(e, "llvm.experimental.vector.compress",
                {bits, mask, e.constant(0, bits.getType())});
  });
}

Value Packer::permute(Value vector, Scalar kept) const {
  Value entry = e.make<vector::LoadOp>(VectorType::get(1, e.getI64Type()), orders,
                                       Values{kept.signedTo(e.getIndexType())});
  Scalar order = e.fold<vector::BitCastOp>(VectorType::get(8, e.getI8Type()), entry);
  const unsigned bytes = scalarBytes(getElementTypeOrSelf(vector));
  const bool hasShuffles = hasAvx2 && group == 8 && bytes <= 4;
  if (hasShuffles && bytes <= 2)
    return withBits(e, vector, 16, [&](Value bits) -> Value {
      auto asBytes = [&](Value halves) {
        return e.fold<vector::BitCastOp>(VectorType::get(16, e.getI8Type()), halves);
      };
      // Lane `n` is the bytes `2n` and `2n + 1`.
      Value sources = asBytes(order.unsignedTo(bits.getType()) * 0x0202 + 0x0100);
      return e.make<vector::BitCastOp>(
          cast<VectorType>(bits.getType()),
          call(e, "llvm.x86.ssse3.pshuf.b.128", {asBytes(bits), sources}));
    });
  return withBits(e, vector, 32, [&](Value bits) -> Value {
    if (hasShuffles)
      return call(e, "llvm.x86.avx2.permd", {bits, order.unsignedTo(bits.getType())});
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
  Scalar all = e.fold<vector::ExtractOp>(word, 0).unsignedTo(e.getI64Type());
  for (unsigned first = 0; first < width; first += group) {
    auto range = llvm::to_vector(llvm::seq<int64_t>(first, first + group));
    auto ofGroup = [&](Value vector) { return e.fold<vector::ShuffleOp>(vector, vector, range); };
    Scalar kept = (all >> first) & llvm::maskTrailingOnes<uint64_t>(group);
    for (auto [vector, array] : llvm::zip_equal(vectors, arrays)) {
      Value packed =
          orders ? permute(ofGroup(vector), kept) : compress(ofGroup(vector), ofGroup(mask));
      e.make<vector::StoreOp>(packed, array, Values{end});
    }
    end = end + e.fold<math::CtPopOp>(kept).signedTo(e.getIndexType());
  }
  return end;
}
