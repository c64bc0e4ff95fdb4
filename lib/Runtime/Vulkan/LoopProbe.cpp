#include "Runtime/Vulkan/LoopProbe.h"

namespace sarek::runtime::vulkan {

/// `uint i = 0, n = count; while (i < n) ++i; count = i;`, by hand: the runtime has no compiler.
static SpirvKernel countingKernel() {
  // clang-format off
  enum Opcode : uint32_t {
    MemoryModel = 14, EntryPoint = 15, ExecutionMode = 16, Capability = 17, TypeVoid = 19,
    TypeBool = 20, TypeInt = 21, TypeStruct = 30, TypePointer = 32, TypeFunction = 33,
    Constant = 43, Function = 54, FunctionEnd = 56, Variable = 59, Load = 61, Store = 62,
    AccessChain = 65, Decorate = 71, MemberDecorate = 72, IAdd = 128, ULessThan = 176, Phi = 245,
    LoopMerge = 246, Label = 248, Branch = 249, BranchConditional = 250, Return = 253,
  };
  enum Operand : uint32_t {
    Logical = 0, Shader = 1, Glsl450 = 1, Block = 2, GlCompute = 5, StorageBuffer = 12,
    LocalSize = 17, Binding = 33, DescriptorSet = 34, Offset = 35, NameMain = 0x6e69616d,
  };
  enum Id : uint32_t {
    main = 1, voidType, mainType, boolType, uintType, blockType, blockPointer, uintPointer, zero,
    one, buffer, entry, count, n, header, i, more, body, next, exit, idBound,
  };
  const std::vector<uint32_t> instructions[] = {
      {Capability, Shader},
      {MemoryModel, Logical, Glsl450},
      {EntryPoint, GlCompute, main, NameMain, 0},
      {ExecutionMode, main, LocalSize, 1, 1, 1},
      {Decorate, blockType, Block}, {MemberDecorate, blockType, 0, Offset, 0},
      {Decorate, buffer, DescriptorSet, 0}, {Decorate, buffer, Binding, 0},
      {TypeVoid, voidType}, {TypeFunction, mainType, voidType},
      {TypeBool, boolType}, {TypeInt, uintType, 32, 0}, {TypeStruct, blockType, uintType},
      {TypePointer, blockPointer, StorageBuffer, blockType},
      {TypePointer, uintPointer, StorageBuffer, uintType},
      {Constant, uintType, zero, 0}, {Constant, uintType, one, 1},
      {Variable, blockPointer, buffer, StorageBuffer},
      {Function, voidType, main, 0, mainType},
      {Label, entry}, {AccessChain, uintPointer, count, buffer, zero}, {Load, uintType, n, count},
      {Branch, header},
      {Label, header}, {Phi, uintType, i, zero, entry, next, body},
      {ULessThan, boolType, more, i, n}, {LoopMerge, exit, body, 0},
      {BranchConditional, more, body, exit},
      {Label, body}, {IAdd, uintType, next, i, one}, {Branch, header},
      {Label, exit}, {Store, count, i}, {Return},
      {FunctionEnd},
  };
  // clang-format on

  constexpr uint32_t magic = 0x07230203, version13 = 0x00010300;
  SpirvKernel kernel = {.words = {magic, version13, 0, idBound, 0},
                        .entry = "main",
                        .block = {1, 1, 1},
                        .bindings = {{SpirvKernel::Binding::Kind::Argument, 0}}};
  for (const std::vector<uint32_t> &instruction : instructions) {
    kernel.words.push_back(instruction.size() << 16 | instruction.front());
    kernel.words.insert(kernel.words.end(), instruction.begin() + 1, instruction.end());
  }
  return kernel;
}

Result<uint32_t> probeLoopLimit(Device &device) {
  constexpr uint32_t wanted = 1 << 20;
  uint32_t count = wanted;
  std::span bytes(reinterpret_cast<char *>(&count), sizeof(count));
  Result<Buffer> buffer = device.upload(bytes);
  if (!buffer)
    return buffer.error();
  Result<std::unique_ptr<LoadedKernel>> kernel = device.load(countingKernel());
  if (!kernel)
    return kernel.error();

  auto slot = reinterpret_cast<uint64_t>(sarekAddress(buffer->get()));
  Result<> done = (*kernel)->launch({1, 1, 1}, {&slot, 1});
  if (done)
    done = device.download(bytes, *buffer);
  if (!done)
    return done.error();
  return count == wanted ? 0 : count;
}

} // namespace sarek::runtime::vulkan
