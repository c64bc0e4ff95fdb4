#include "Conversion/ToLLVM/ToLLVM.h"

#include "Conversion/Arithmetic/LowerArithmetic.h"
#include "Conversion/ToLLVM/Accesses.h"
#include "Conversion/ToLLVM/Functions.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sarek;

static ConversionConfig withoutRollback() {
  ConversionConfig config;
  config.allowPatternRollback = false;
  return config;
}

/// C's `printf` takes doubles. The casts are arithmetic, and so are made before that is lowered.
static void widenPrintedFloats(PrintfOp print) {
  Emitter e(print);
  for (OpOperand &value : print->getOpOperands())
    if (Type type = value.get().getType(); isa<FloatType>(type) && !type.isF64())
      value.set(e.make<arith::ExtFOp>(e.getF64Type(), value.get()));
}

/// Host code calls the CPU's math library even if its kernels are for a GPU.
static LogicalResult lowerArithmeticInPlace(ModuleOp module, const Target &target,
                                            const Target &host) {
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (isa<FunctionOpInterface, gpu::GPUModuleOp>(op) &&
        failed(lowerArithmetic(&op, target.isGpu() && isa<func::FuncOp>(op) ? host : target)))
      return failure();
  return success();
}

/// Leaves only branches, and the vector ops that LLVM has.
static LogicalResult lowerStructure(ModuleOp module) {
  MLIRContext *context = module.getContext();
  RewritePatternSet patterns(context);
  populateSCFToControlFlowConversionPatterns(patterns);
  // With 32-bit indices, masks go wrong past 2^31.
  vector::populateVectorMaskMaterializationPatterns(patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  ConversionTarget legal(*context);
  legal.addIllegalDialect<scf::SCFDialect>();
  legal.addIllegalOp<vector::CreateMaskOp, vector::StepOp, vector::ExtractStridedSliceOp,
                     vector::InsertStridedSliceOp>();
  legal.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  return applyPartialConversion(module, legal, std::move(patterns), withoutRollback());
}

namespace {

/// Upstream would keep the float, under an integer type, and its folders crash on that.
struct FloatConstantToBits : OpConversionPattern<arith::ConstantOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult matchAndRewrite(arith::ConstantOp constant, OpAdaptor,
                                ConversionPatternRewriter &rewriter) const override {
    Type type = getTypeConverter()->convertType(constant.getType());
    if (!getElementTypeOrSelf(constant).isBF16() || type == constant.getType())
      return failure();
    Attribute bits;
    if (auto lanes = dyn_cast<DenseElementsAttr>(constant.getValue()))
      bits = lanes.bitcast(getElementTypeOrSelf(type));
    else
      bits =
          IntegerAttr::get(type, cast<FloatAttr>(constant.getValue()).getValue().bitcastToAPInt());
    rewriter.replaceOpWithNewOp<LLVM::ConstantOp>(constant, type, bits);
    return success();
  }
};

} // namespace

static LogicalResult convertUpstreamOps(ModuleOp module, const FlatTypeConverter &converter) {
  RewritePatternSet patterns(module.getContext());
  patterns.add<FloatConstantToBits>(converter, module.getContext(), /*benefit=*/2);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  ConversionTarget legal(*module.getContext());
  legal.addLegalDialect<LLVM::LLVMDialect, NVVM::NVVMDialect>();
  legal.addLegalOp<ModuleOp, gpu::GPUModuleOp, UnrealizedConversionCastOp>();
  if (failed(applyFullConversion(module, legal, std::move(patterns), withoutRollback())))
    return failure();

  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

LogicalResult sarek::convertToLLVMWithHost(ModuleOp module, const Target &target,
                                           const Target &host, const Numbering &numbering) {
  module.getContext()->loadDialect<LLVM::LLVMDialect, cf::ControlFlowDialect>();
  if (target.kind == Target::Kind::Cuda)
    module.getContext()->loadDialect<NVVM::NVVMDialect>();
  expandAtomics(module);
  module.walk(widenPrintedFloats);
  pollInHostLoops(module);
  if (failed(lowerArithmeticInPlace(module, target, host)) || failed(lowerStructure(module)))
    return failure();

  FlatTypeConverter converter(module.getContext());
  if (!target.isGpu())
    converter.holdBrainFloatsAsBits();
  Lowering lowering = {target, numbering, converter};
  SmallVector<FunctionOpInterface> functions;
  module.walk([&](FunctionOpInterface function) { functions.push_back(function); });
  IRRewriter rewriter(module.getContext());
  for (FunctionOpInterface function : functions)
    if (isa<func::FuncOp>(function))
      lowerHostFunction(function, lowering);
    else if (auto kernel = dyn_cast<KernelOp>(function.getOperation()))
      lowerCpuKernel(kernel, lowering);
    else if (isa<gpu::GPUFuncOp>(function))
      lowerCudaKernel(function, lowering);
  module.walk([&](LLVM::LLVMFuncOp function) {
    (void)eraseUnreachableBlocks(rewriter, function.getBody());
  });
  return convertUpstreamOps(module, converter);
}
