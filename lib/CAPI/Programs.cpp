// The C interface's programs, and the types in their signatures.
#include "CAPI/Handles.h"
#include "Runtime/Fork.h"

#include <algorithm>

using namespace sarek;
using namespace sarek::capi;
using namespace sarek::runtime;

static SarekTypeKind kindOf(ElementLayout::Kind kind) {
  using enum ElementLayout::Kind;
  switch (kind) {
  case Bool:
    return SarekTypeBool;
  case Float16:
  case Float32:
  case Float64:
    return SarekTypeFloat;
  case BFloat16:
    return SarekTypeBFloat;
  case Record:
    return SarekTypeRecord;
  case Tuple:
    return SarekTypeTuple;
  case Variant:
    return SarekTypeVariant;
  default:
    return SarekTypeInteger;
  }
}

static SarekType typeOf(const ElementLayout &element, bool isUnsigned) {
  SarekType type = {.kind = kindOf(element.kind),
                    .size = element.size,
                    .alignment = element.alignment,
                    .partName = element.partName,
                    .offset = element.offset};
  if (type.kind == SarekTypeInteger && isUnsigned)
    type.kind = SarekTypeUnsigned;
  if (type.kind == SarekTypeRecord || type.kind == SarekTypeVariant)
    type.name = element.name;
  for (const ElementLayout &part : element.parts)
    type.parts.push_back(typeOf(part, isUnsigned));
  return type;
}

static SarekType typeOf(const ValueLayout &value) {
  SarekType element = typeOf(value.element, value.isUnsigned);
  if (value.kind == ValueLayout::Kind::Element)
    return element;
  return {.kind = value.kind == ValueLayout::Kind::Tensor ? SarekTypeTensor : SarekTypeMemRef,
          .size = element.size,
          .alignment = element.alignment,
          .shape = value.shape,
          .parts = {element}};
}

SarekProgram::SarekProgram(const SarekDevice &device, Signature signature)
    : device(device.device), signature(std::move(signature)) {
  for (const ValueLayout &value : this->signature.arguments) {
    argumentSlots += sarekSlotCount(&argumentTypes.emplace_back(typeOf(value)));
    loweredArgumentSlots += value.slotCount();
  }
  for (const ValueLayout &value : this->signature.results) {
    resultSlots += sarekSlotCount(&resultTypes.emplace_back(typeOf(value)));
    loweredResultSlots += value.slotCount();
  }
}

namespace {

/// The widest access that a CUDA schedule makes.
constexpr uintptr_t cudaAlignment = 32;

/// One build of a program, on its device.
class Version {
public:
  Version(Device &device, std::unique_ptr<BuiltProgram> program)
      : built(std::move(program)), loaded(std::in_place, device, built->program()) {}
  ~Version() {
    loaded.reset();
    // The JIT takes locks as it goes.
    ForkDelay delay;
    built.reset();
  }

  std::unique_ptr<BuiltProgram> built;
  std::optional<LoadedProgram> loaded;
};

class NativeProgram final : public SarekProgram {
public:
  NativeProgram(const SarekDevice &device, std::unique_ptr<BuiltProgram> built,
                UnalignedBuilder buildUnaligned)
      : SarekProgram(device, built->signature()), usual(*device.device, std::move(built)),
        buildUnaligned(std::move(buildUnaligned)) {}

  Result<> start(std::span<uint64_t> arguments, std::span<const uint32_t> bufferSlots,
                 std::span<uint64_t> results, Interrupt interrupt) override {
    auto isAligned = [&](uint32_t slot) {
      void *address = sarekAddress(reinterpret_cast<SarekBuffer *>(arguments[slot]));
      return reinterpret_cast<uintptr_t>(address) % cudaAlignment == 0;
    };
    // The CPU's code relies only on the alignment of buffers that it allocates.
    if (device->info().kind != DeviceKind::Cuda || std::ranges::all_of(bufferSlots, isAligned))
      return usual.loaded->start(arguments, bufferSlots, results, interrupt);
    if (Result<> ready = prepareUnaligned(); !ready)
      return ready;
    return unaligned->loaded->start(arguments, bufferSlots, results, interrupt);
  }

  bool isCached() const override {
    return usual.built->isCached() && (!hasUnaligned || unaligned->built->isCached());
  }

private:
  Result<> prepareUnaligned() {
    if (hasUnaligned)
      return {};
    if (!buildUnaligned)
      return Error{"an array on " + device->info().name + " must start at a multiple of " +
                       std::to_string(cudaAlignment) + " bytes",
                   ErrorKind::Value};
    ForkDelay delay;
    std::lock_guard locked(building);
    if (hasUnaligned)
      return {};
    Result<std::unique_ptr<BuiltProgram>> built = buildUnaligned();
    if (!built)
      return built.error();
    unaligned.emplace(*device, std::move(*built));
    hasUnaligned = true;
    return {};
  }

  Version usual;
  UnalignedBuilder buildUnaligned;
  std::mutex building;
  std::optional<Version> unaligned;
  std::atomic<bool> hasUnaligned = false;
};

} // namespace

SarekProgram *capi::makeProgram(const SarekDevice *device, std::unique_ptr<BuiltProgram> built,
                                UnalignedBuilder buildUnaligned) {
  return new NativeProgram(*device, std::move(built), std::move(buildUnaligned));
}

void sarekReleaseProgram(SarekProgram *program) { delete program; }

bool sarekIsCached(const SarekProgram *program) { return program->isCached(); }

static const SarekType *typeAt(const std::vector<SarekType> &types, size_t position) {
  return position < types.size() ? &types[position] : nullptr;
}

size_t sarekArgumentCount(const SarekProgram *program) { return program->argumentTypes.size(); }

size_t sarekResultCount(const SarekProgram *program) { return program->resultTypes.size(); }

const SarekType *sarekArgumentType(const SarekProgram *program, size_t position) {
  return typeAt(program->argumentTypes, position);
}

const SarekType *sarekResultType(const SarekProgram *program, size_t position) {
  return typeAt(program->resultTypes, position);
}

SarekTypeKind sarekTypeKind(const SarekType *type) { return type->kind; }
const char *sarekTypeName(const SarekType *type) { return type->name.c_str(); }
uint64_t sarekTypeSize(const SarekType *type) { return type->size; }
uint64_t sarekTypeAlignment(const SarekType *type) { return type->alignment; }
size_t sarekPartCount(const SarekType *type) { return type->parts.size(); }

const SarekType *sarekPartType(const SarekType *type, size_t position) {
  return typeAt(type->parts, position);
}

const char *sarekPartName(const SarekType *type, size_t position) {
  const SarekType *part = sarekPartType(type, position);
  return part ? part->partName.c_str() : nullptr;
}

uint64_t sarekPartOffset(const SarekType *type, size_t position) {
  const SarekType *part = sarekPartType(type, position);
  return part ? part->offset : 0;
}

size_t sarekTypeRank(const SarekType *type) { return type->shape.size(); }

int64_t sarekTypeDimension(const SarekType *type, size_t dimension) {
  return dimension < type->shape.size() ? type->shape[dimension] : 0;
}

size_t sarekSlotCount(const SarekType *type) {
  if (type->kind == SarekTypeTensor || type->kind == SarekTypeMemRef)
    return 1 + type->shape.size();
  return (type->size + sizeof(SarekSlot) - 1) / sizeof(SarekSlot);
}
