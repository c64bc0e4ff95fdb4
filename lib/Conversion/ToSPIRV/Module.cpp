#include "Conversion/ToSPIRV/Module.h"

#include "Dialect/Analysis/Holds.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace sarek;

using spirv::Capability;
using spirv::Extension;
using spirv::StorageClass;
using Parameter = runtime::SpirvKernel::Parameter;

/// A string in SPIR-V is UTF-8, ends at its first zero, and has to fit in one instruction.
static std::string nameInSpirv(StringRef name) {
  constexpr size_t longest = 1024;
  std::string text = name.take_front(longest).str();
  llvm::replace(text, '\0', '_');
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

/// The name that the source gave to a value, if it is known.
static std::string nameOf(Value value, StringRef otherwise) {
  auto named = dyn_cast<NameLoc>(value.getLoc());
  return nameInSpirv(named ? named.getName().getValue() : otherwise);
}

static unsigned bytesOf(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return scalarBytes(getElementTypeOrSelf(type)) * (vector ? vector.getNumElements() : 1);
}

/// A type for one binding alone. NVIDIA's driver takes a buffer for read-only if another of its
/// type is.
static Type blockOf(Type element, size_t binding) {
  std::string name = llvm::formatv("Buffer{0}_{1}", binding, element);
  llvm::erase_if(name, [](char letter) { return letter == '<' || letter == '>'; });
  auto block = spirv::StructType::getIdentified(element.getContext(), name);
  (void)block.trySetBody(spirv::RuntimeArrayType::get(element, bytesOf(element)), 0);
  return block;
}

static Value member(Emitter &e, size_t number) {
  return e.make<spirv::ConstantOp>(e.getI32Type(),
                                   e.getI32IntegerAttr(static_cast<int32_t>(number)));
}

static spirv::ModuleOp createModule(gpu::GPUFuncOp kernel) {
  OpBuilder detached(kernel.getContext());
  return spirv::ModuleOp::create(detached, kernel.getLoc(), spirv::AddressingModel::Logical,
                                 spirv::MemoryModel::GLSL450);
}

ShaderModule::ShaderModule(Shader &shader)
    : shader(shader), module(createModule(shader.kernel)), symbols(module) {
  capabilities.insert(Capability::Shader);
  shader.code.entry = nameInSpirv(shader.kernel.getName());
  // The function comes first, so that no variable takes its name.
  OpBuilder detached(module.getContext());
  symbols.insert(spirv::FuncOp::create(detached, module.getLoc(), shader.code.entry,
                                       detached.getFunctionType({}, {})));
  findSharing();
}

void ShaderModule::require(Capability capability, std::optional<Extension> extension) {
  capabilities.insert(capability);
  if (extension)
    extensions.insert(*extension);
}

void ShaderModule::require(Location location, bool isPresent, StringRef feature,
                           Capability capability, std::optional<Extension> extension) {
  if (!isPresent && std::exchange(isSound, false))
    emitError(location) << "this kernel needs the Vulkan feature " << feature
                        << ", which the device lacks";
  require(capability, extension);
}

void ShaderModule::requireAtMost(uint64_t count, uint64_t limit, StringRef what) {
  if (count > limit && std::exchange(isSound, false))
    emitError(module.getLoc()) << "this kernel needs " << count << " " << what
                               << ", over this device's limit of " << limit;
}

spirv::GlobalVariableOp ShaderModule::declare(const Twine &name, Type type, StorageClass storage) {
  OpBuilder detached(module.getContext());
  auto variable = spirv::GlobalVariableOp::create(
      detached, module.getLoc(), spirv::PointerType::get(type, storage), name.str());
  symbols.insert(variable, std::prev(module.getBody()->end()));
  return variable;
}

void ShaderModule::bind(spirv::GlobalVariableOp variable, Binding binding) {
  variable.setDescriptorSet(0);
  variable.setBinding(shader.code.bindings.size());
  shader.code.bindings.push_back(binding);
}

void ShaderModule::readParameters() {
  Emitter e(&shader.body().front());
  std::vector<Parameter> &parameters = shader.code.parameters;
  SmallVector<Type> members;
  SmallVector<uint32_t> offsets;
  uint32_t size = 0;
  auto add = [&](Parameter::Kind kind, unsigned slot, Type type, const Twine &name) {
    // Members of fewer than 32 bits would need features of their own.
    members.push_back(scalarBytes(type) < 4 ? e.getI32Type() : type);
    offsets.push_back(llvm::alignTo(size, scalarBytes(members.back())));
    size = offsets.back() + scalarBytes(members.back());
    parameters.push_back({kind, slot, offsets.back(), scalarBytes(type)});
    shader.parameterNames.push_back(name.str());
  };

  // The parameters may need a binding too.
  const ShaderFeatures &has = shader.target.shader;
  bool takesAddresses = has.bufferAddresses && shader.countViews() + 1 > has.maxBuffers;
  if (takesAddresses) {
    module.setAddressingModel(spirv::AddressingModel::PhysicalStorageBuffer64);
    require(Capability::PhysicalStorageBufferAddresses, Extension::SPV_KHR_physical_storage_buffer);
  }

  for (auto [slot, type] : llvm::enumerate(shader.kernel.getArgumentTypes())) {
    Value argument = shader.body().getArgument(slot);
    std::string name = nameOf(argument, "argument" + std::to_string(slot));
    if (!isa<MemRefType>(type))
      add(type.isIndex() ? Parameter::Kind::Index : Parameter::Kind::Scalar, slot,
          argument.getType(), name);
    else if (takesAddresses)
      add(Parameter::Kind::Address, slot, e.getI64Type(), name);
  }
  std::array<bool, 3> usesAxis = {};
  shader.kernel.walk(
      [&](gpu::BlockIdOp id) { usesAxis[static_cast<unsigned>(id.getDimension())] = true; });
  for (unsigned axis = 0; axis < 3; ++axis)
    if (usesAxis[axis])
      add(Parameter::Kind::FirstBlock, axis, e.getI64Type(), "first_block_" + Twine("xyz"[axis]));
  if (shader.zero)
    add(Parameter::Kind::Zero, 0, shader.zero.getType(), "zero");
  if (members.empty())
    return;

  bool fits = size <= has.pushConstantBytes;
  spirv::GlobalVariableOp block =
      declare("parameters", spirv::StructType::get(members, offsets),
              fits ? StorageClass::PushConstant : StorageClass::StorageBuffer);
  if (!fits) {
    bind(block, {Binding::Kind::Parameters});
    block->setAttr("non_writable", e.getUnitAttr());
  }

  Value address = e.make<spirv::AddressOfOp>(block);
  for (auto [number, parameter] : llvm::enumerate(parameters)) {
    Value value = e.make<spirv::LoadOp>(e.make<spirv::AccessChainOp>(address, member(e, number)));
    if (parameter.kind == Parameter::Kind::FirstBlock) {
      firstBlocks[parameter.slot] = value;
      continue;
    }
    if (parameter.kind == Parameter::Kind::Address) {
      addresses[shader.body().getArgument(parameter.slot)] = value;
      continue;
    }
    Value argument = parameter.kind == Parameter::Kind::Zero
                         ? shader.zero
                         : shader.body().getArgument(parameter.slot);
    argument.replaceAllUsesWith(parameter.bytes < 4 ? e.fromBits(e(value), argument.getType())
                                                    : value);
  }
}

Scalar ShaderModule::builtIn(Emitter &e, spirv::BuiltIn which, std::optional<int32_t> axis) {
  spirv::GlobalVariableOp &variable = builtIns[which];
  if (!variable) {
    Type word = e.getI32Type();
    variable = declare("gl_" + stringifyBuiltIn(which), axis ? VectorType::get(3, word) : word,
                       StorageClass::Input);
    variable.setBuiltIn(stringifyBuiltIn(which));
  }
  Value value = e.make<spirv::LoadOp>(e.make<spirv::AddressOfOp>(variable));
  if (axis)
    value = e.make<spirv::CompositeExtractOp>(value, ArrayRef(*axis));
  return e(value).unsignedTo(e.getI64Type());
}

bool ShaderModule::isRestrict(Value root) {
  return shader.runtimeBuffers.contains(root) ||
         shader.kernel.getArgAttr(cast<BlockArgument>(root).getArgNumber(), KernelOp::restrictName);
}

/// A write reaches another thread of the same launch only through a coherent buffer. Those bypass
/// the nearest cache, so a buffer is one only if it may be written before a barrier, and is read.
void ShaderModule::findSharing() {
  // Buffers that may be the same one all go by the null value.
  auto groupOf = [&](Value root) { return isRestrict(root) ? root : Value(); };
  DenseSet<Value> roots, readGroups, writtenGroups, publishedGroups;
  shader.kernel.walk([&](Operation *op) {
    std::optional<Access> access = Access::of(op);
    if (isa<gpu::BarrierOp, FenceOp>(op) ||
        (isa<scf::WhileOp>(op) && holds<gpu::BarrierOp, FenceOp>(op)))
      publishedGroups.insert_range(writtenGroups);
    if (!access || access->memory() != Memory::Buffer)
      return;
    Value root = access->root().get();
    if (isa<AtomicLoadOp, AtomicStoreOp>(op))
      coherent.insert(root);
    if (access->writes())
      written.insert(root);
    if (shader.runtimeBuffers.contains(root))
      return;
    roots.insert(root);
    if (access->reads())
      readGroups.insert(groupOf(root));
    if (access->writes())
      writtenGroups.insert(groupOf(root));
  });
  ordersBuffers = !publishedGroups.empty();
  for (Value root : roots)
    if (readGroups.contains(groupOf(root)) && publishedGroups.contains(groupOf(root)))
      coherent.insert(root);
}

void ShaderModule::requireStorage(Access access) {
  Type type = access.type();
  const ShaderFeatures &has = shader.target.shader;
  if (bytesOf(type) == 1)
    require(access.op->getLoc(), has.storage8, "storageBuffer8BitAccess",
            Capability::StorageBuffer8BitAccess, Extension::SPV_KHR_8bit_storage);
  if (bytesOf(type) == 2)
    require(access.op->getLoc(), has.storage16, "storageBuffer16BitAccess",
            Capability::StorageBuffer16BitAccess);
}

spirv::GlobalVariableOp ShaderModule::declareBuffer(Access access) {
  Type type = access.type();
  auto root = cast<BlockArgument>(access.root().get());
  std::string name = nameOf(root, "buffer" + std::to_string(root.getArgNumber()));
  if (auto vector = dyn_cast<VectorType>(type))
    name += "_vec" + std::to_string(vector.getNumElements());
  else if (Type own = getElementTypeOrSelf(root);
           bytesOf(type) != bytesOf(own) || (type.isInteger() && own.isF32()))
    name += "_words";
  spirv::GlobalVariableOp variable =
      declare(name, blockOf(type, shader.code.bindings.size()), StorageClass::StorageBuffer);
  auto purpose = shader.runtimeBuffers.find(root);
  bind(variable, purpose == shader.runtimeBuffers.end()
                     ? Binding{Binding::Kind::Argument, root.getArgNumber()}
                     : Binding{purpose->second});
  return variable;
}

spirv::GlobalVariableOp ShaderModule::declareArray(Value root) {
  auto memref = cast<MemRefType>(root.getType());
  Type type = typeInSpirv(memref.getElementType());
  if (memref.getNumElements() > 1)
    type = spirv::ArrayType::get(type, memref.getNumElements());
  if (memoryOf(root) == Memory::Private)
    return declare(nameOf(root, "scratch"), type, StorageClass::Private);
  sharedBytes += memref.getNumElements() * scalarBytes(memref.getElementType());
  return declare(nameOf(root, "shared_array"), type, StorageClass::Workgroup);
}

Value ShaderModule::pointerFor(Emitter &e, Access access) {
  Value root = access.root().get();
  // No binding is larger than 4 GiB, and drivers narrow the arithmetic that leads here.
  auto index = [&] { return e(access.index().get()).unsignedTo(e.getI32Type()); };
  if (access.memory() == Memory::Buffer) {
    requireStorage(access);
    if (Value start = addresses.lookup(root))
      return e.make<spirv::ConvertUToPtrOp>(
          spirv::PointerType::get(access.type(), StorageClass::PhysicalStorageBuffer),
          index().unsignedTo(e.getI64Type()) * bytesOf(access.type()) + start);
    spirv::GlobalVariableOp &view = views[root][access.type()];
    if (!view)
      view = declareBuffer(access);
    return e.make<spirv::AccessChainOp>(e.make<spirv::AddressOfOp>(view),
                                        Values{member(e, 0), index()});
  }
  spirv::GlobalVariableOp &array = arrays[root];
  if (!array)
    array = declareArray(root);
  Value address = e.make<spirv::AddressOfOp>(array);
  if (cast<MemRefType>(root.getType()).getNumElements() <= 1)
    return address;
  return e.make<spirv::AccessChainOp>(address, Values{index()});
}

void ShaderModule::decorateBuffers() {
  bool writesUnrestricted = llvm::any_of(written, [&](Value root) { return !isRestrict(root); });
  for (auto &[root, variables] : views) {
    bool changes = isRestrict(root) ? written.contains(root) : writesUnrestricted;
    bool isAlone = isRestrict(root) && variables.size() == 1;
    for (spirv::GlobalVariableOp variable : llvm::make_second_range(variables)) {
      auto decorate = [&](StringRef name) {
        variable->setAttr(name, UnitAttr::get(module.getContext()));
      };
      decorate(!changes || isAlone ? "restrict" : "aliased");
      if (!changes)
        decorate("non_writable");
      if (coherent.contains(root))
        decorate("coherent");
    }
  }
}

void ShaderModule::requireTypes() {
  const ShaderFeatures &has = shader.target.shader;
  auto requireType = [&](Location location, Type type) {
    if (type.isInteger(8))
      require(location, has.int8, "shaderInt8", Capability::Int8);
    else if (type.isInteger(16))
      require(location, has.int16, "shaderInt16", Capability::Int16);
    else if (type.isInteger(64))
      require(location, has.int64, "shaderInt64", Capability::Int64);
    else if (type.isF16())
      require(location, has.float16, "shaderFloat16", Capability::Float16);
    else if (type.isF64())
      require(location, has.float64, "shaderFloat64", Capability::Float64);
  };
  module.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      requireType(op->getLoc(), getElementTypeOrSelf(type));
  });
}

/// Without these modes a driver may assume that there are no NaNs, infinities or negative zeros.
void ShaderModule::controlFloats(Emitter &e, spirv::FuncOp function) {
  auto ask = [&](unsigned widths, spirv::ExecutionMode mode, Capability capability) {
    for (int32_t width : {16, 32, 64})
      if (widths & width) {
        e.make<spirv::ExecutionModeOp>(function, mode, ArrayRef(width));
        require(capability, Extension::SPV_KHR_float_controls);
      }
  };
  ask(shader.target.shader.preservedFloats, spirv::ExecutionMode::SignedZeroInfNanPreserve,
      Capability::SignedZeroInfNanPreserve);
  ask(shader.target.shader.nearestFloats, spirv::ExecutionMode::RoundingModeRTE,
      Capability::RoundingModeRTE);
}

FailureOr<Operation *> ShaderModule::finish(ArrayRef<int32_t> localSize) {
  decorateBuffers();
  auto function = cast<spirv::FuncOp>(module.getBody()->back());
  Block *entry = function.addEntryBlock();
  entry->getOperations().splice(entry->end(), shader.body().getOperations());
  requireTypes();

  Emitter e(module.getLoc(), module.getContext());
  e.setInsertionPointToEnd(module.getBody());
  SmallVector<Attribute> inputs;
  for (spirv::GlobalVariableOp variable : llvm::make_second_range(builtIns))
    inputs.push_back(SymbolRefAttr::get(variable));
  e.make<spirv::EntryPointOp>(spirv::ExecutionModel::GLCompute, function, inputs);
  e.make<spirv::ExecutionModeOp>(function, spirv::ExecutionMode::LocalSize, localSize);
  controlFloats(e, function);
  module.setVceTripleAttr(spirv::VerCapExtAttr::get(
      spirv::Version::V_1_3, capabilities.getArrayRef(), extensions.getArrayRef(), e.getContext()));

  requireAtMost(shader.code.bindings.size(), shader.target.shader.maxBuffers, "storage buffers");
  requireAtMost(sharedBytes, shader.target.sharedBytes, "bytes of shared memory");
  if (isSound)
    return module.getOperation();
  module.erase();
  return failure();
}

Type sarek::typeInSpirv(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.clone(typeInSpirv(vector.getElementType()));
  if (type.isIndex() || type.isBF16())
    return IntegerType::get(type.getContext(), 8 * scalarBytes(type));
  return type;
}
