#include "Compiler/Export/ShaderSource.h"

#include "Compiler/Export/Names.h"
#include "Compiler/Export/ShaderTypes.h"
#include "Conversion/Arithmetic/LowerArithmetic.h"
#include "Conversion/ToSPIRV/ToSPIRV.h"
#include "Dialect/Analysis/Cost.h"
#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/CheckOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

#include <spirv_cross/spirv_hlsl.hpp>
#include <spirv_cross/spirv_msl.hpp>
#include <spirv_cross/spirv_parser.hpp>

using namespace mlir;
using namespace sarek;
namespace cross = spirv_cross;

using runtime::SpirvKernel;

/// A flag in shared or private memory is a byte, which few devices have. This makes it a word.
static void widenFlags(gpu::GPUFuncOp kernel) {
  Values arrays = concatenate(kernel.getWorkgroupAttributions());
  kernel.walk([&](memref::AllocaOp array) { arrays.push_back(array); });
  auto handlesFlag = [](Operation *access) {
    if (auto store = dyn_cast<memref::StoreOp>(access)) {
      auto cast = store.getValue().getDefiningOp<arith::ExtUIOp>();
      return (cast && cast.getIn().getType().isInteger(1)) ||
             matchPattern(store.getValue(), m_Zero()) || matchPattern(store.getValue(), m_One());
    }
    return isa<memref::LoadOp>(access) && llvm::all_of(access->getUsers(), [](Operation *user) {
             auto test = dyn_cast<arith::CmpIOp>(user);
             return test && matchPattern(test.getRhs(), m_Zero());
           });
  };
  Type word = IntegerType::get(kernel.getContext(), 32);
  for (Value array : arrays) {
    auto type = cast<MemRefType>(array.getType());
    if (!type.getElementType().isInteger(8) || !llvm::all_of(array.getUsers(), handlesFlag))
      continue;
    array.setType(type.clone(word));
    for (Operation *access : array.getUsers()) {
      Emitter e(access);
      if (auto store = dyn_cast<memref::StoreOp>(access)) {
        store.getValueMutable().set(e(store.getValue()).unsignedTo(word));
        continue;
      }
      access->getResult(0).setType(word);
      for (Operation *test : access->getUsers())
        test->setOperand(1, e.constant(0, word));
    }
  }
}

/// Vulkan would divide by a run-time `index` as an `i64`, and in HLSL an index has 32 bits.
static void narrowDivisions(Operation *kernel) {
  kernel->walk([](Operation *op) {
    if (!isDivision(op) || !op->getResult(0).getType().isIndex() ||
        matchPattern(op->getOperand(1), m_Constant()))
      return;
    Emitter e(op);
    IRMapping words;
    for (Value operand : op->getOperands())
      words.map(operand, e(operand).signedTo(e.getI32Type()));
    Value result = e.clone(*op, words)->getResult(0);
    result.setType(e.getI32Type());
    op->getResult(0).replaceAllUsesWith(e(result).signedTo(e.getIndexType()));
    op->erase();
  });
}

/// Whether `value` is an `i64` only on its way between an index and another type.
static bool carriesIndex(Value value) {
  Operation *source = value.getDefiningOp();
  if (!value.getType().isInteger(64) ||
      !isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp, arith::ExtUIOp>(
          source))
    return false;
  return llvm::all_of(value.getUsers(), [&](Operation *user) {
    if (isa<arith::SIToFPOp, arith::UIToFPOp>(user))
      return isa<arith::SIToFPOp>(user) ? !isa<arith::ExtUIOp>(source)
                                        : !isa<arith::ExtSIOp>(source);
    return isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::TruncIOp, AssertOp>(user);
  });
}

static LogicalResult checkExpressible(Operation *kernel, Language language) {
  WalkResult result = kernel->walk([&](Operation *op) -> WalkResult {
    // A constant has no place in the source, but its users do.
    if (isOpTriviallyDead(op) || op->hasTrait<OpTrait::ConstantLike>())
      return WalkResult::advance();
    auto refuse = [&] {
      return emitError(op->getLoc()) << namesOf(language).title << " export cannot express ";
    };
    if (language == Language::Hlsl && isa<BallotOp>(op))
      return refuse() << "a ballot, which has 64 bits; rows of different lengths need one too";
    for (Value value : concatenate(op->getResults(), op->getOperands())) {
      Type type = getElementTypeOrSelf(value);
      if (language == Language::Msl && type.isF64())
        return refuse() << "f64, which Metal lacks";
      if (language != Language::Glsl && isa<memref::AtomicRMWOp, AtomicCasOp>(op) &&
          scalarBytes(op->getResult(0).getType()) == 8)
        return refuse() << "atomics of 64 bits";
      if (language == Language::Hlsl && type.isIndex() && isa<VectorType>(value.getType()))
        return refuse() << "a vector of index";
      if (language == Language::Hlsl && !type.isIndex() && !type.isInteger(1) &&
          scalarBytes(type) != 4 && !carriesIndex(value))
        return refuse() << llvm::formatv("{0}", type).str() << ": it has only types of 32 bits"
                        << (type.isInteger(8) ? ", and an i1 in memory is an i8" : "");
    }
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

/// Replaces each name in a module by `rename(scope, name)`, where no two in a scope may be the
/// same.
static void renameAll(cross::ParsedIR &ir, const RecordArrays &records, NameSet &globals,
                      function_ref<std::string(NameSet &, StringRef)> rename) {
  auto typeOf = [&](uint32_t id) -> const cross::SPIRType & {
    return ir.ids[id].get<cross::SPIRType>();
  };
  std::vector<std::pair<const cross::SPIRVariable *, std::string>> variables;
  ir.for_each_typed_id<cross::SPIRVariable>([&](uint32_t id, const cross::SPIRVariable &variable) {
    if (variable.storage != spv::StorageClassInput && !ir.get_name(id).empty())
      variables.emplace_back(&variable, ir.get_name(id));
  });
  // A name that needs no escape is claimed first, and so stays as it is.
  auto inOrder = [](ArrayRef<std::string> names, function_ref<void(size_t)> claim) {
    for (bool plain : {true, false})
      for (auto [number, name] : llvm::enumerate(names))
        if ((toIdentifier(name) == name) == plain)
          claim(number);
  };
  inOrder(llvm::to_vector(llvm::make_second_range(variables)), [&](size_t number) {
    ir.set_name(variables[number].first->self, rename(globals, variables[number].second));
  });

  DenseSet<uint32_t> done;
  auto renameStruct = [&](uint32_t id, StringRef name, ArrayRef<std::string> members) {
    if (!done.insert(id).second)
      return;
    ir.set_name(id, rename(globals, name));
    NameSet scope;
    inOrder(members, [&](size_t n) { ir.set_member_name(id, n, rename(scope, members[n])); });
  };
  for (const auto &[variable, name] : variables) {
    // An array has the `self` of its element.
    const cross::SPIRType *type = &typeOf(typeOf(variable->basetype).self);
    if (type->basetype == cross::SPIRType::Struct &&
        variable->storage != spv::StorageClassWorkgroup) {
      SmallVector<std::string> members;
      for (uint32_t number = 0; number < type->member_types.size(); ++number)
        members.push_back(ir.get_member_name(type->self, number));
      const cross::SPIRType &first = typeOf(type->member_types.front());
      renameStruct(type->self, first.array.empty() ? "Parameters" : name + "_buffer", members);
      type = &typeOf(first.self);
    }
    if (RecordType record = records.lookup(name);
        record && type->basetype == cross::SPIRType::Struct)
      renameStruct(
          type->self, record.getName(),
          llvm::map_to_vector(scalarsOf(record, ""), [](auto &field) { return field.name; }));
  }
}

/// The parameter block is bound after the buffers, in the languages that have no push constants.
static std::unique_ptr<cross::CompilerGLSL> compilerFor(Language language, cross::ParsedIR ir,
                                                        uint32_t bufferCount) {
  if (language == Language::Glsl) {
    auto glsl = std::make_unique<cross::CompilerGLSL>(std::move(ir));
    glsl->set_common_options({.version = 450, .vulkan_semantics = true});
    // SPIRV-Cross forgets this one for a compare-and-swap.
    if (llvm::is_contained(glsl->get_declared_capabilities(), spv::CapabilityInt64Atomics))
      glsl->require_extension("GL_EXT_shader_atomic_int64");
    return glsl;
  }
  if (language == Language::Hlsl) {
    auto hlsl = std::make_unique<cross::CompilerHLSL>(std::move(ir));
    hlsl->set_hlsl_options({.shader_model = 60, .force_storage_buffer_as_uav = true});
    hlsl->add_hlsl_resource_binding({.stage = spv::ExecutionModelGLCompute,
                                     .desc_set = cross::ResourceBindingPushConstantDescriptorSet,
                                     .binding = cross::ResourceBindingPushConstantBinding,
                                     .cbv = {.register_binding = bufferCount}});
    return hlsl;
  }
  auto msl = std::make_unique<cross::CompilerMSL>(std::move(ir));
  cross::CompilerMSL::Options options;
  options.set_msl_version(2, 3);
  options.enable_decoration_binding = true;
  msl->set_msl_options(options);
  msl->add_msl_resource_binding({.stage = spv::ExecutionModelGLCompute,
                                 .desc_set = cross::ResourceBindingPushConstantDescriptorSet,
                                 .binding = cross::ResourceBindingPushConstantBinding,
                                 .msl_buffer = bufferCount});
  return msl;
}

/// The words of `source` that come before a parenthesis.
static llvm::StringSet<> functionsIn(StringRef source) {
  llvm::StringSet<> functions;
  for (StringRef before : llvm::split(source, '(')) {
    size_t start = before.size();
    while (start > 0 && (llvm::isAlnum(before[start - 1]) || before[start - 1] == '_'))
      --start;
    functions.insert(before.drop_front(start));
  }
  return functions;
}

/// SPIRV-Cross reports errors by throwing them.
static std::string translate(SpirvKernel &code, Language language, const RecordArrays &records) {
  cross::Parser parser(code.words);
  parser.parse();
  std::string entry;
  auto compile = [&](function_ref<std::string(NameSet &, StringRef)> rename) {
    cross::ParsedIR ir = parser.get_parsed_ir();
    NameSet globals;
    entry = language == Language::Msl ? rename(globals, code.entry) : "main";
    renameAll(ir, records, globals, rename);
    std::unique_ptr<cross::CompilerGLSL> compiler =
        compilerFor(language, std::move(ir), code.bindings.size());
    compiler->rename_entry_point(code.entry, entry, spv::ExecutionModelGLCompute);
    std::string source = compiler->compile();
    if (language == Language::Msl)
      entry = compiler->get_cleansed_entry_point_name(entry, spv::ExecutionModelGLCompute);
    return source;
  };

  // A first translation, with no names, shows which built-in functions a name must not hide.
  llvm::StringSet<> functions =
      functionsIn(compile([](NameSet &scope, StringRef) { return scope.claim("unnamed"); }));
  std::string source = compile([&](NameSet &scope, StringRef name) {
    std::string identifier = toIdentifier(name);
    return scope.claim(functions.contains(identifier) ? identifier + "_" : identifier);
  });

  std::string title = "// The kernel " + toIdentifier(code.entry) + ", exported by Sarek.\n";
  code.entry = entry;
  // Some drivers want GLSL's #version on the first line.
  return source.insert(language == Language::Glsl ? source.find('\n') + 1 : 0, title);
}

FailureOr<ExportedShader> sarek::exportShader(Operation *kernel, Language language,
                                              const Target &target, const Numbering &numbering) {
  if (language == Language::Spirv) {
    FailureOr<SpirvKernel> code = compileToSpirv(kernel, target, numbering);
    if (failed(code))
      return failure();
    std::string bytes(reinterpret_cast<const char *>(code->words.data()),
                      code->words.size() * sizeof(uint32_t));
    return ExportedShader{std::move(*code), std::move(bytes)};
  }

  widenFlags(cast<gpu::GPUFuncOp>(kernel));
  if (language == Language::Hlsl)
    narrowDivisions(kernel);
  // The second check is of what the math library brings in.
  if (failed(checkExpressible(kernel, language)) || failed(lowerArithmetic(kernel, target)) ||
      failed(checkExpressible(kernel, language)))
    return failure();

  RecordArrays records;
  for (Value array : cast<gpu::GPUFuncOp>(kernel).front().getArguments())
    if (SourceName source = SourceName::of(array); source.type && isa<MemRefType>(array.getType()))
      if (auto record = dyn_cast<RecordType>(getElementTypeOrSelf(source.type)))
        records[source.name] = record;
  Location location = kernel->getLoc();
  FailureOr<SpirvKernel> code = compileToSpirv(kernel, target, numbering, [&](Operation *module) {
    if (language == Language::Hlsl && failed(narrowIndices(module)))
      return failure();
    declareStructs(module, records);
    return success();
  });
  if (failed(code))
    return failure();

  try {
    std::string source = translate(*code, language, records);
    return ExportedShader{std::move(*code), std::move(source)};
  } catch (const cross::CompilerError &error) {
    return emitError(location) << namesOf(language).title
                               << " export cannot express this kernel: " << StringRef(error.what());
  }
}
