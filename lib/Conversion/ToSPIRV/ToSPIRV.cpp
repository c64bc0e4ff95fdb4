#include "Conversion/ToSPIRV/ToSPIRV.h"

#include "Conversion/Arithmetic/LowerArithmetic.h"
#include "Conversion/Switches.h"
#include "Conversion/ToSPIRV/Shader.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"
#include "mlir/Target/SPIRV/Serialization.h"

using namespace mlir;
using namespace sarek;

using spirv::Opcode;

void sarek::registerSpirvDialect(DialectRegistry &registry) {
  registry.insert<spirv::SPIRVDialect>();
}

static OwningOpRef<spirv::ModuleOp> lower(Shader &shader, const Numbering &numbering) {
  shader.kernel.getContext()->loadDialect<spirv::SPIRVDialect>();
  if (failed(resolveBuffers(shader)))
    return nullptr;
  narrowVectorAccesses(shader);
  takeTurnsAtLocks(shader);
  expandAtomics(shader);
  lowerPrints(shader);
  if (failed(lowerArithmetic(shader.kernel, shader.target)))
    return nullptr;
  expandSwitches(shader.kernel);
  containFailures(shader, numbering);
  FailureOr<Operation *> module = translateShader(shader);
  return succeeded(module) ? cast<spirv::ModuleOp>(*module) : nullptr;
}

LogicalResult sarek::convertToSpirv(ModuleOp module, const Target &target,
                                    const Numbering &numbering) {
  for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
    gpu::GPUFuncOp kernel;
    op.walk([&](gpu::GPUFuncOp found) { kernel = kernel ? kernel : found; });
    if (kernel) {
      Shader shader = {kernel, target};
      OwningOpRef<spirv::ModuleOp> lowered = lower(shader, numbering);
      if (!lowered)
        return failure();
      lowered->setSymName(kernel.getName());
      OpBuilder(&op).insert(lowered.release());
    }
    op.erase();
  }
  module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
  return success();
}

/// Calls `visit` with the opcode and the operands of each instruction.
static void forEachInstruction(MutableArrayRef<uint32_t> binary,
                               function_ref<void(Opcode, MutableArrayRef<uint32_t>)> visit) {
  for (size_t at = spirv::kHeaderWordCount; at < binary.size(); at += binary[at] >> 16)
    visit(static_cast<Opcode>(binary[at] & 0xffff), binary.slice(at + 1, (binary[at] >> 16) - 1));
}

static void appendName(SmallVectorImpl<uint32_t> &words, Opcode opcode, ArrayRef<uint32_t> named,
                       StringRef name) {
  SmallVector<uint32_t> operands(named);
  spirv::encodeStringLiteralInto(operands, name);
  words.push_back(spirv::getPrefixedOpcode(operands.size() + 1, opcode));
  words.append(operands);
}

/// Names the blocks and their members, which the dialect cannot.
static void nameBlocks(SmallVectorImpl<uint32_t> &binary, ArrayRef<std::string> parameterNames) {
  DenseSet<uint32_t> blocks, runtimeArrays;
  SmallVector<uint32_t> names;
  uint32_t *afterNames = binary.begin();
  forEachInstruction(binary, [&](Opcode opcode, MutableArrayRef<uint32_t> operands) {
    if (opcode == Opcode::OpName)
      afterNames = operands.end();
    if (opcode == Opcode::OpDecorate && spirv::Decoration(operands[1]) == spirv::Decoration::Block)
      blocks.insert(operands[0]);
    if (opcode == Opcode::OpTypeRuntimeArray)
      runtimeArrays.insert(operands[0]);
    if (opcode != Opcode::OpTypeStruct || !blocks.contains(operands[0]))
      return;
    bool isBuffer = runtimeArrays.contains(operands[1]);
    appendName(names, Opcode::OpName, operands[0], isBuffer ? "Buffer" : "Parameters");
    for (uint32_t member = 0; member + 1 < operands.size(); ++member)
      appendName(names, Opcode::OpMemberName, {operands[0], member},
                 isBuffer ? "data" : parameterNames[member]);
  });
  binary.insert(afterNames, names.begin(), names.end());
}

static void skipNaNInExtremes(MutableArrayRef<uint32_t> binary) {
  // The numbers in GLSL.std.450, which is the only set of extended instructions here.
  constexpr uint32_t fMin = 37, fMax = 40, nMin = 79, nMax = 80, numberOperand = 3;
  forEachInstruction(binary, [](Opcode opcode, MutableArrayRef<uint32_t> operands) {
    if (opcode != Opcode::OpExtInst)
      return;
    if (uint32_t &number = operands[numberOperand]; number == fMin || number == fMax)
      number = number == fMin ? nMin : nMax;
  });
}

FailureOr<runtime::SpirvKernel>
sarek::compileToSpirv(Operation *kernel, const Target &target, const Numbering &numbering,
                      function_ref<LogicalResult(Operation *)> adjust) {
  Shader shader = {cast<gpu::GPUFuncOp>(kernel), target};
  shader.extremesSkipNaN = true;
  OwningOpRef<spirv::ModuleOp> module = lower(shader, numbering);
  if (!module || (adjust && failed(adjust(*module))))
    return failure();
  // The serialiser does this too, but too late for a result that goes round a loop.
  module->walk(
      [](spirv::MergeOp merge) { merge->getParentOp()->replaceAllUsesWith(merge.getOperands()); });
  SmallVector<uint32_t, 0> binary;
  if (failed(spirv::serialize(*module, binary)))
    return failure();
  skipNaNInExtremes(binary);
  nameBlocks(binary, shader.parameterNames);
  shader.code.words.assign(binary.begin(), binary.end());
  return std::move(shader.code);
}
