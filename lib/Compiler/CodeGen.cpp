#include "Compiler/CodeGen.h"

#include "Compiler/Installation.h"
#include "Compiler/InterleavedStores.h"
#include "Compiler/MaskedAccesses.h"
#include "Compiler/SplitFunctions.h"
#include "Compiler/WideMasks.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/IPO/Internalize.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

static Expected<std::unique_ptr<TargetMachine>> machineFor(const sarek::Target &target) {
  [[maybe_unused]] static const bool initialized = [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return true;
  }();

  Triple triple(target.isGpu() ? "nvptx64-nvidia-cuda" : sys::getProcessTriple());
  std::string problem;
  const llvm::Target *backEnd = TargetRegistry::lookupTarget(triple, problem);
  if (!backEnd)
    return createStringError(problem);
  return std::unique_ptr<TargetMachine>(
      backEnd->createTargetMachine(triple, target.chip, target.features, {}, Reloc::PIC_));
}

static bool hasMaskRegisters(const TargetMachine &machine) {
  return machine.getTargetFeatureString().contains("+avx512f");
}

/// Brings in the functions of NVIDIA's math library that `module` calls.
static Error linkLibdevice(Module &module) {
  if (none_of(module, [](Function &function) { return function.getName().starts_with("__nv_"); }))
    return Error::success();

  std::string path;
  if (Error error = sarek::findLibdevice().moveInto(path))
    return error;
  SMDiagnostic problem;
  std::unique_ptr<Module> library = getLazyIRFileModule(path, problem, module.getContext());
  if (!library)
    return createStringError("math on CUDA needs libdevice, at " + path + ": " +
                             problem.getMessage());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());

  auto hideLibrary = [](Module &linked, const StringSet<> &fromLibrary) {
    internalizeModule(
        linked, [&](const GlobalValue &value) { return !fromLibrary.contains(value.getName()); });
  };
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded, hideLibrary))
    return createStringError("cannot link " + path);
  return Error::success();
}

/// NVIDIA's assembler, at version 13.0, takes `(x << k) + (x >> (64 - k))` for a rotation even if
/// the right shift is signed or is subtracted. It leaves a multiplication alone.
static void disguiseFalseRotations(Module &module) {
  using namespace PatternMatch;
  for (Function &function : module)
    for (Instruction &shift : make_early_inc_range(instructions(function))) {
      Value *source = nullptr;
      uint64_t count = 0;
      if (!shift.getType()->isIntegerTy(64) ||
          !match(&shift, m_Shl(m_Value(source), m_ConstantInt(count))) ||
          none_of(source->users(), [&](User *other) {
            return match(other, m_Shr(m_Specific(source), m_SpecificInt(64 - count)));
          }))
        continue;
      IRBuilder<> builder(&shift);
      Type *wide = shift.getType();
      auto *multiply = InlineAsm::get(FunctionType::get(wide, {wide, wide}, false),
                                      "mul.lo.s64 $0, $1, $2;", "=l,l,n", false);
      shift.replaceAllUsesWith(
          builder.CreateCall(multiply, {source, builder.getInt64(uint64_t{1} << count)}));
      shift.eraseFromParent();
    }
}

namespace {

struct SplitLongFunctions : PassInfoMixin<SplitLongFunctions> {
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) const {
    sarek::splitLongFunctions(module, hasMaskRegisters);
    return PreservedAnalyses::none();
  }

  bool hasMaskRegisters;
};

} // namespace

/// Unrolling a loop of unknown length adds branches and assumptions, which LLVM searches again for
/// each later loop. NVIDIA's assembler may still unroll those that are left whole.
static void limitUnrolling(Function &kernel) {
  constexpr int mostUnrolled = 64;
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  int count = 0;
  for (Loop *loop : loops.getLoopsInPreorder())
    if (loop->isInnermost() && ++count > mostUnrolled)
      addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable");
}

static void optimize(Module &module, TargetMachine &machine) {
  // The code is as vectorised as it should be.
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = tuning.LoopInterleaving = false;
  PassBuilder builder(&machine, tuning);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  ModulePassManager passes;
  if (machine.getTargetTriple().isNVPTX()) {
    for (Function &function : module)
      if (!function.isDeclaration())
        limitUnrolling(function);
    passes = builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2);
  } else {
    auto add = [&](StringRef text) { cantFail(builder.parsePassPipeline(passes, text)); };
    add("always-inline,function(sroa)");
    passes.addPass(SplitLongFunctions{{}, hasMaskRegisters(machine)});
    add("function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
        "loop-mssa(loop-rotate,licm,simple-loop-unswitch),loop(indvars))");
    passes.addPass(createModuleToFunctionPassAdaptor(sarek::UnrollShortRows()));
    add("function(loop-unroll<O2;no-runtime;no-peeling>,sroa,gvn)");
    passes.addPass(createModuleToFunctionPassAdaptor(sarek::InterleaveStores()));
    add("function(instcombine<no-verify-fixpoint>,simplifycfg)");
  }
  passes.run(module, modules);
}

/// LLVM's schedulers compare each access of a block with every other.
static bool isTooCrowdedToSchedule(const Function &function) {
  constexpr int mostAccesses = 128;
  return any_of(function, [](const BasicBlock &block) {
    return count_if(block, std::mem_fn(&Instruction::mayReadOrWriteMemory)) > mostAccesses;
  });
}

/// `TargetMachine::addPassesToEmitFile`, less some passes. Like it, this returns true on failure.
static bool addPassesForObject(TargetMachine &machine, legacy::PassManager &passes,
                               raw_pwrite_stream &out, bool schedules) {
  auto *information = new MachineModuleInfoWrapperPass(&machine);
  TargetPassConfig *config = machine.createPassConfig(passes);
  config->setDisableVerify(true);
  // LLVM 22 would move a prologue to where r11 is live, though its probe of the stack writes r11.
  config->disablePass(&ShrinkWrapID);
  if (!schedules)
    for (AnalysisID scheduler : {&MachineSchedulerID, &PostRASchedulerID, &PostMachineSchedulerID})
      config->disablePass(scheduler);
  passes.add(config);
  passes.add(information);
  if (config->addISelPasses())
    return true;
  config->addMachinePasses();
  config->setInitialized();
  if (machine.addAsmPrinter(passes, out, nullptr, CodeGenFileType::ObjectFile,
                            information->getMMI().getContext()))
    return true;
  passes.add(createFreeMachineFunctionPass());
  return false;
}

Expected<std::string> sarek::generateCode(mlir::ModuleOp source, const Target &target,
                                          Effort effort) {
  std::unique_ptr<TargetMachine> machine;
  if (Error error = machineFor(target).moveInto(machine))
    return error;
  mlir::registerBuiltinDialectTranslation(*source.getContext());
  mlir::registerLLVMDialectTranslation(*source.getContext());
  mlir::registerNVVMDialectTranslation(*source.getContext());
  LLVMContext context;
  context.setDiscardValueNames(true);
  std::unique_ptr<Module> module = mlir::translateModuleToLLVMIR(source, context);
  if (!module)
    return createStringError("internal error: cannot translate to LLVM IR");
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());

  bool isPtx = machine->getTargetTriple().isNVPTX();
  if (isPtx) {
    if (Error error = linkLibdevice(*module))
      return error;
  } else {
    for (Function &function : *module) {
      // Otherwise LLVM splits the widest vectors, and passes them to SLEEF in the wrong registers.
      function.addFnAttr("min-legal-vector-width", "512");
      function.addFnAttr("probe-stack", "inline-asm");
    }
  }
  if (effort == Effort::Full)
    optimize(*module, *machine);
  bool isCrowded = false;
  if (isPtx) {
    disguiseFalseRotations(*module);
  } else {
    unmaskAccesses(*module, *machine, hasMaskRegisters(*machine));
    isCrowded = any_of(*module, isTooCrowdedToSchedule);
    // A long block has as many accesses once its values are spilled.
    isCrowded |= effort == Effort::Full && splitLongBlocks(*module);
    if (!hasMaskRegisters(*machine))
      widenMasks(*module);
  }
  machine->setOptLevel(effort == Effort::Full ? CodeGenOptLevel::Default : CodeGenOptLevel::None);

  SmallString<0> code;
  raw_svector_ostream stream(code);
  legacy::PassManager emitter;
  if (isPtx ? machine->addPassesToEmitFile(emitter, stream, nullptr, CodeGenFileType::AssemblyFile)
            : addPassesForObject(*machine, emitter, stream, /*schedules=*/!isCrowded))
    return createStringError("this build of LLVM cannot generate code for " +
                             machine->getTargetCPU());
  emitter.run(*module);
  return std::string(code);
}
