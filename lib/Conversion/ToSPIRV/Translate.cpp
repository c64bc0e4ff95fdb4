// From a prepared kernel to the `spirv` dialect. Upstream's patterns translate the arithmetic.
#include "Conversion/ToSPIRV/Module.h"
#include "Dialect/Analysis/Holds.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Conversion/UBToSPIRV/UBToSPIRV.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/CSE.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

using spirv::BuiltIn;
using spirv::Capability;
using spirv::Extension;
using Semantics = spirv::MemorySemantics;

//===----------------------------------------------------------------------===//
// Types and arithmetic
//===----------------------------------------------------------------------===//

static void eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (!isa<spirv::SPIRVDialect>(op->getDialect()) && op != root && isOpTriviallyDead(op))
      op->erase();
  });
}

static TypedAttr constantInSpirv(TypedAttr constant) {
  Type type = typeInSpirv(constant.getType());
  if (auto real = dyn_cast<FloatAttr>(constant))
    return IntegerAttr::get(type, real.getValue().bitcastToAPInt());
  if (auto integer = dyn_cast<IntegerAttr>(constant))
    return IntegerAttr::get(type, integer.getValue());
  return cast<DenseElementsAttr>(constant).bitcast(cast<VectorType>(type).getElementType());
}

static void retypeValues(Shader &shader) {
  SmallVector<Operation *> casts;
  shader.kernel.walk([&](Block *block) {
    for (Value argument : block->getArguments())
      argument.setType(typeInSpirv(argument.getType()));
    for (Operation &op : *block) {
      for (Value result : op.getResults())
        result.setType(typeInSpirv(result.getType()));
      if (auto constant = dyn_cast<arith::ConstantOp>(op);
          constant && constant.getValue().getType() != constant.getType())
        constant.setValueAttr(constantInSpirv(constant.getValue()));
      if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::BitcastOp>(op))
        casts.push_back(&op);
    }
  });
  for (Operation *op : casts) {
    Emitter e(op);
    Scalar source = e(op->getOperand(0));
    Type type = op->getResult(0).getType();
    if (!isa<arith::BitcastOp>(op) || source.getType() == type)
      replaceOp(op, isa<arith::IndexCastOp>(op) ? source.signedTo(type) : source.unsignedTo(type));
  }
}

static bool allows(Operation *op, arith::FastMathFlags flags) {
  return arith::bitEnumContainsAll(
      cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue(), flags);
}

/// SPIR-V has one decoration against both contraction and reassociation, so an op that allows only
/// the first is contracted here.
static void contract(Operation *op) {
  constexpr arith::FastMathFlags flag = arith::FastMathFlags::contract;
  if (!isa<arith::AddFOp, arith::SubFOp>(op) || !allows(op, flag) ||
      allows(op, arith::FastMathFlags::reassoc))
    return;
  for (unsigned side : {0, 1}) {
    auto product = op->getOperand(side).getDefiningOp<arith::MulFOp>();
    if (!product || !allows(product, flag))
      continue;
    Emitter e(op);
    Value factor = product.getLhs(), other = op->getOperand(1 - side);
    if (Value &subtracted = side == 0 ? other : factor; isa<arith::SubFOp>(op))
      subtracted = e.make<arith::NegFOp>(subtracted);
    return replaceOp(op, Values{e.make<math::FmaOp>(factor, product.getRhs(), other)});
  }
}

template <typename SpirvOp>
static Value roundExactly(Emitter &e, Operation *op) {
  Operation *exact = e.make<SpirvOp>(op->getResultTypes(), op->getOperands());
  if (!allows(op, arith::FastMathFlags::contract | arith::FastMathFlags::reassoc))
    exact->setAttr("no_contraction", e.getUnitAttr());
  return exact->getResult(0);
}

static LogicalResult convertUpstreamOps(Block &body) {
  MLIRContext *context = body.getParentOp()->getContext();
  // Told that a type is missing, the patterns would widen it. ShaderModule reports it instead.
  auto everyType =
      spirv::VerCapExtAttr::get(spirv::Version::V_1_3,
                                {Capability::Shader, Capability::Int8, Capability::Int16,
                                 Capability::Int64, Capability::Float16, Capability::Float64},
                                ArrayRef<Extension>(), context);
  auto environment = spirv::TargetEnvAttr::get(everyType, spirv::getDefaultResourceLimits(context));
  SPIRVTypeConverter converter(environment, {.use64bitIndex = true});
  RewritePatternSet patterns(context);
  arith::populateArithToSPIRVPatterns(converter, patterns);
  populateMathToSPIRVPatterns(converter, patterns);
  ub::populateUBToSPIRVConversionPatterns(converter, patterns);

  SmallVector<Operation *> ops;
  body.walk([&](Operation *op) {
    if (!isa<spirv::SPIRVDialect>(op->getDialect()))
      ops.push_back(op);
  });
  return applyFullConversion(ops, *SPIRVConversionTarget::get(environment), std::move(patterns));
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

static Block *appendBlock(Emitter &e, Region &region, TypeRange arguments = {}) {
  return e.createBlock(&region, region.end(), arguments,
                       SmallVector<Location>(arguments.size(), e.getLoc()));
}

/// Moves the one block of `from` to the end of `to`, and takes off its terminator.
static Values moveBlock(Emitter &e, Region &from, Region &to) {
  to.getBlocks().splice(to.end(), from.getBlocks());
  Values passed = to.back().getTerminator()->getOperands();
  to.back().getTerminator()->erase();
  e.setInsertionPointToEnd(&to.back());
  return passed;
}

static Values translateIf(Emitter &e, scf::IfOp branch) {
  auto selection =
      e.make<spirv::SelectionOp>(branch.getResultTypes(), spirv::SelectionControl::None);
  Region &region = selection.getBody();
  Block *header = appendBlock(e, region), *merge = appendBlock(e, region, branch.getResultTypes());
  e.make<spirv::MergeOp>(merge->getArguments());

  std::array<Block *, 2> targets = {merge, merge};
  for (auto [side, target] : llvm::zip(branch->getRegions(), targets)) {
    if (side.empty() || (side.getRegionNumber() == 1 && branch.getNumResults() == 0 &&
                         llvm::hasSingleElement(side.front())))
      continue;
    Values yielded = moveBlock(e, side, region);
    e.make<spirv::BranchOp>(merge, yielded);
    target = &region.back();
    target->moveBefore(merge);
  }
  e.setInsertionPointToEnd(header);
  e.make<spirv::BranchConditionalOp>(branch.getCondition(), targets[0], ValueRange(), targets[1],
                                     ValueRange());
  return selection.getResults();
}

/// Upstream's pattern makes the whole body the continue block, which drivers and readers find hard
/// to follow.
static Values translateWhile(Emitter &e, scf::WhileOp loop) {
  auto result = e.make<spirv::LoopOp>(loop.getResultTypes(), spirv::LoopControl::None);
  Region &region = result.getBody();
  Block *entry = appendBlock(e, region), *test = loop.getBeforeBody(), *header = test;
  // The serialiser loses track of the predecessors of a header that holds control flow.
  if (llvm::any_of(*test, [](Operation &op) { return op.getNumRegions() != 0; })) {
    header = appendBlock(e, region, test->getArgumentTypes());
    e.make<spirv::BranchOp>(test);
    for (auto [old, argument] : llvm::zip(test->getArguments(), header->getArguments()))
      old.replaceAllUsesWith(argument);
    test->eraseArguments(0, test->getNumArguments());
  }
  Values passed = moveBlock(e, loop.getBefore(), region);
  ValueRange forwarded = ValueRange(passed).drop_front();

  Block *body = loop.getAfterBody();
  for (auto [argument, value] : llvm::zip(body->getArguments(), forwarded))
    argument.replaceAllUsesWith(value);
  body->eraseArguments(0, body->getNumArguments());
  Values next = moveBlock(e, loop.getAfter(), region);

  Block *latch = appendBlock(e, region);
  Operation *back = e.make<spirv::BranchOp>(header, next);
  // With its step here, a counted loop is exported as a `for`.
  if (!body->empty() && isa<arith::AddIOp>(body->back()))
    body->back().moveBefore(back);
  Block *merge = appendBlock(e, region);
  e.make<spirv::MergeOp>(forwarded);

  e.setInsertionPointToEnd(entry);
  e.make<spirv::BranchOp>(header, loop.getInits());
  e.setInsertionPointToEnd(test);
  e.make<spirv::BranchConditionalOp>(passed.front(), body, ValueRange(), merge, ValueRange());
  e.setInsertionPointToEnd(body);
  e.make<spirv::BranchOp>(latch);
  return result.getResults();
}

//===----------------------------------------------------------------------===//
// Memory, threads and subgroups
//===----------------------------------------------------------------------===//

namespace {

class Translator {
public:
  explicit Translator(Shader &shader)
      : shader(shader), has(shader.target.shader), module(shader),
        block(*shader.kernel.getKnownBlockSize()),
        usesLanes(shader.target.subgroupSize > 1 &&
                  holds<gpu::LaneIdOp, gpu::ShuffleOp, BallotOp>(shader.kernel)) {}

  FailureOr<Operation *> run() {
    module.readParameters();
    SmallVector<Operation *> ops;
    shader.body().walk([&](Operation *op) {
      if (!op->hasTrait<OpTrait::IsTerminator>() || isa<gpu::ReturnOp>(op))
        ops.push_back(op);
    });
    for (Operation *op : ops) {
      Emitter e(op);
      if (std::optional<Values> results = translate(e, op))
        replaceOp(op, *results);
    }
    shader.body().walk([](memref::AllocaOp array) { array.erase(); });
    eraseDeadOps(shader.kernel);
    if (failed(convertUpstreamOps(shader.body())))
      return failure();

    SmallVector<int32_t> localSize(block);
    if (usesLanes) {
      localSize = {block[0] * block[1] * block[2], 1, 1};
      shader.code.subgroupSize = shader.target.subgroupSize;
      module.require(Capability::GroupNonUniform);
    }
    llvm::copy(localSize, shader.code.block.begin());
    return module.finish(localSize);
  }

private:
  /// Upstream's pattern would test both operands for NaN.
  template <typename SpirvOp>
  std::optional<Values> translateExtreme(Emitter &e, Operation *op) {
    if (!shader.extremesSkipNaN)
      return std::nullopt;
    return Values{e.make<SpirvOp>(op->getOperand(0), op->getOperand(1))};
  }

  std::optional<Values> translate(Emitter &e, Operation *op) {
    if (std::optional<Access> access = Access::of(op))
      return translateAccess(e, *access);
    return TypeSwitch<Operation *, std::optional<Values>>(op)
        .Case([&](scf::IfOp branch) { return translateIf(e, branch); })
        .Case([&](scf::WhileOp loop) { return translateWhile(e, loop); })
        .Case([&](gpu::ReturnOp) { return Values(e.make<spirv::ReturnOp>()->getResults()); })
        .Case([&](arith::AddFOp) { return Values{roundExactly<spirv::FAddOp>(e, op)}; })
        .Case([&](arith::SubFOp) { return Values{roundExactly<spirv::FSubOp>(e, op)}; })
        .Case([&](arith::MulFOp) { return Values{roundExactly<spirv::FMulOp>(e, op)}; })
        .Case([&](arith::DivFOp) { return Values{roundExactly<spirv::FDivOp>(e, op)}; })
        .Case([&](math::FmaOp) { return Values{roundExactly<spirv::GLFmaOp>(e, op)}; })
        .Case([&](arith::MinNumFOp) { return translateExtreme<spirv::GLFMinOp>(e, op); })
        .Case([&](arith::MaxNumFOp) { return translateExtreme<spirv::GLFMaxOp>(e, op); })
        .Case([&](math::CtPopOp count) {
          return Values{e.make<spirv::BitCountOp>(count.getOperand())};
        })
        .Case([&](vector::ExtractOp extract) {
          auto position = static_cast<int32_t>(extract.getStaticPosition().front());
          return Values{e.make<spirv::CompositeExtractOp>(extract.getSource(), ArrayRef(position))};
        })
        .Case([&](vector::FromElementsOp made) {
          return Values{e.make<spirv::CompositeConstructOp>(made.getType(), made.getElements())};
        })
        .Case([&](gpu::ThreadIdOp id) {
          return Values{threadId(e, static_cast<int32_t>(id.getDimension()))};
        })
        .Case([&](gpu::BlockIdOp id) {
          auto axis = static_cast<int32_t>(id.getDimension());
          return Values{module.builtIn(e, BuiltIn::WorkgroupId, axis) +
                        module.firstBlock(id.getDimension())};
        })
        .Case([&](gpu::LaneIdOp) { return Values{laneId(e)}; })
        .Case([&](gpu::ShuffleOp shuffle) {
          return Values{translateShuffle(e, shuffle), e.constant(1, e.getI1Type())};
        })
        .Case([&](BallotOp ballot) { return Values{translateBallot(e, ballot)}; })
        .Case([&](gpu::BarrierOp) {
          e.make<spirv::ControlBarrierOp>(spirv::Scope::Workgroup, spirv::Scope::Workgroup,
                                          ordering());
          return Values();
        })
        .Case([&](FenceOp fence) {
          // The lavapipe that limits loops also takes a fence for a barrier, and so loses threads
          // that do not all reach it. It runs on a CPU, in order, with atomics that are fences.
          if (has.loopLimit != 0)
            return Values();
          e.make<spirv::MemoryBarrierOp>(
              fence.getScope() == Scope::Device ? spirv::Scope::Device : spirv::Scope::Workgroup,
              ordering() | Semantics::UniformMemory);
          return Values();
        })
        .Default(std::nullopt);
  }

  Semantics ordering() const {
    return Semantics::AcquireRelease | Semantics::WorkgroupMemory |
           (module.barriersOrderBuffers() ? Semantics::UniformMemory : Semantics::None);
  }

  Values translateAccess(Emitter &e, Access access) {
    Value pointer = module.pointerFor(e, access);
    if (access.reads() && access.writes())
      return {translateAtomic(e, access, pointer)};

    auto pointerType = cast<spirv::PointerType>(pointer.getType());
    bool isAddress = pointerType.getStorageClass() == spirv::StorageClass::PhysicalStorageBuffer;
    spirv::MemoryAccess flags = spirv::MemoryAccess::None;
    // The dialect has no atomic load or store, but these are never torn, merged or hoisted. And an
    // address has no variable to be marked coherent.
    if (isa<AtomicLoadOp, AtomicStoreOp>(access.op) || (isAddress && module.isCoherent(access)))
      flags = spirv::MemoryAccess::Volatile;
    IntegerAttr alignment;
    if (isAddress) {
      flags = flags | spirv::MemoryAccess::Aligned;
      alignment = e.getI32IntegerAttr(
          static_cast<int32_t>(scalarBytes(getElementTypeOrSelf(access.type()))));
    }
    spirv::MemoryAccessAttr manner;
    if (flags != spirv::MemoryAccess::None)
      manner = spirv::MemoryAccessAttr::get(e.getContext(), flags);
    auto convert = [&](Value value, Type type) {
      if (value.getType() == type)
        return value;
      return e.fromBits(e.toBits(value).unsignedTo(e.getIntegerType(8 * scalarBytes(type))), type);
    };
    if (access.reads())
      return {convert(e.make<spirv::LoadOp>(pointer, manner, alignment), access.type())};
    Type stored = pointerType.getPointeeType();
    e.make<spirv::StoreOp>(pointer, convert(access.op->getOperand(0), stored), manner, alignment);
    return {};
  }

  Value translateAtomic(Emitter &e, Access access, Value pointer) {
    bool isShared = access.memory() == Memory::Shared;
    spirv::Scope scope = isShared ? spirv::Scope::Workgroup : spirv::Scope::Device;
    Type type = access.type();
    if (type.isInteger(64))
      module.require(e.getLoc(), isShared ? has.sharedInt64Atomics : has.int64Atomics,
                     isShared ? "shaderSharedInt64Atomics" : "shaderBufferInt64Atomics",
                     Capability::Int64Atomics);
    if (isa<FloatType>(type))
      module.require(type.isF32() ? Capability::AtomicFloat32AddEXT
                                  : Capability::AtomicFloat64AddEXT,
                     Extension::SPV_EXT_shader_atomic_float_add);
    if (auto swap = dyn_cast<AtomicCasOp>(access.op))
      return e.make<spirv::AtomicCompareExchangeOp>(type, pointer, scope, Semantics::None,
                                                    Semantics::None, swap->getOperand(1),
                                                    swap->getOperand(0));

    auto update = [&]<typename Op>() -> Value {
      return e.make<Op>(type, pointer, scope, Semantics::None, access.op->getOperand(0));
    };
    switch (cast<memref::AtomicRMWOp>(access.op).getKind()) {
      using enum arith::AtomicRMWKind;
    case addf:
      return update.operator()<spirv::EXTAtomicFAddOp>();
    case addi:
      return update.operator()<spirv::AtomicIAddOp>();
    case andi:
      return update.operator()<spirv::AtomicAndOp>();
    case ori:
      return update.operator()<spirv::AtomicOrOp>();
    case xori:
      return update.operator()<spirv::AtomicXorOp>();
    case maxs:
      return update.operator()<spirv::AtomicSMaxOp>();
    case maxu:
      return update.operator()<spirv::AtomicUMaxOp>();
    case mins:
      return update.operator()<spirv::AtomicSMinOp>();
    case minu:
      return update.operator()<spirv::AtomicUMinOp>();
    default:
      return update.operator()<spirv::AtomicExchangeOp>();
    }
  }

  /// Only a block of one dimension is sure to be cut into subgroups in order.
  Scalar threadId(Emitter &e, int32_t axis) {
    if (!usesLanes)
      return module.builtIn(e, BuiltIn::LocalInvocationId, axis);
    Scalar number = module.builtIn(e, BuiltIn::LocalInvocationId, 0);
    if (block[1] * block[2] == 1)
      return axis == 0 ? number : e.constant(0, e.getI64Type());
    int32_t inner = std::array{1, block[0], block[0] * block[1]}[axis];
    return number.unsignedTo(e.getI32Type())
        .floorDiv(inner)
        .mod(block[axis])
        .unsignedTo(e.getI64Type());
  }

  Scalar laneId(Emitter &e) {
    return usesLanes ? module.builtIn(e, BuiltIn::SubgroupLocalInvocationId)
                     : e.constant(0, e.getI64Type());
  }

  /// SPIR-V's relative shuffles give no defined value past the ends of the subgroup.
  Value translateShuffle(Emitter &e, gpu::ShuffleOp shuffle) {
    if (!usesLanes)
      return shuffle.getValue();
    module.require(Capability::GroupNonUniformShuffle);
    Scalar other = e(shuffle.getOffset());
    if (gpu::ShuffleMode mode = shuffle.getMode(); mode != gpu::ShuffleMode::IDX) {
      Scalar lane = laneId(e).unsignedTo(e.getI32Type());
      other = mode == gpu::ShuffleMode::XOR  ? lane ^ other
              : mode == gpu::ShuffleMode::UP ? lane - other
                                             : lane + other;
      other = e.select(other.isBelow(shader.target.subgroupSize), other, lane);
    }
    return e.make<spirv::GroupNonUniformShuffleOp>(spirv::Scope::Subgroup, shuffle.getValue(),
                                                   other);
  }

  Value translateBallot(Emitter &e, BallotOp ballot) {
    Type wide = e.getI64Type();
    if (!usesLanes)
      return e(ballot.getPredicate()).unsignedTo(wide);
    module.require(Capability::GroupNonUniformBallot);
    Value words = e.make<spirv::GroupNonUniformBallotOp>(
        VectorType::get(4, e.getI32Type()), spirv::Scope::Subgroup, ballot.getPredicate());
    auto word = [&](int32_t number) {
      return e(e.make<spirv::CompositeExtractOp>(words, ArrayRef(number))).unsignedTo(wide);
    };
    return shader.target.subgroupSize > 32 ? word(0) | word(1) << 32 : word(0);
  }

  Shader &shader;
  const ShaderFeatures &has;
  ShaderModule module;
  ArrayRef<int32_t> block;
  bool usesLanes;
};

} // namespace

FailureOr<Operation *> sarek::translateShader(Shader &shader) {
  shader.kernel.walk([](scf::ForOp loop) { convertToWhile(loop); });
  shader.kernel.walk(contract);
  avoidDriverFaults(shader);
  IRRewriter rewriter(shader.kernel.getContext());
  DominanceInfo dominance(shader.kernel);
  eliminateCommonSubExpressions(rewriter, dominance, shader.kernel);
  eraseDeadOps(shader.kernel);
  retypeValues(shader);
  return Translator(shader).run();
}
