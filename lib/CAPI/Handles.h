// What the handles of the C interface are. Only Compile.cpp needs LLVM, so that compiled libraries
// can carry the rest.
#ifndef SAREK_CAPI_HANDLES_H
#define SAREK_CAPI_HANDLES_H

#include "Compiler/Build.h"
#include "Runtime/Memory/Allocation.h"
#include "Sarek/sarek.h"

struct SarekError {
  SarekErrorKind kind;
  std::string message, text, file;
  uint32_t line = 0, column = 0;
};

struct SarekDevice {
  /// For the interpreter, the CPU, which holds its memory.
  std::shared_ptr<sarek::runtime::Device> device;
  bool isInterpreter = false;
};

struct SarekType {
  SarekTypeKind kind;
  std::string name;
  uint64_t size = 0, alignment = 1;
  std::vector<int64_t> shape;
  std::vector<SarekType> parts;
  std::string partName;
  uint64_t offset = 0;
};

struct SarekProgram {
  SarekProgram(const SarekDevice &device, sarek::Signature signature);
  virtual ~SarekProgram() = default;

  /// As LoadedProgram::start, with slots as ValueLayout has them.
  virtual sarek::runtime::Result<> start(std::span<uint64_t> arguments,
                                         std::span<const uint32_t> bufferSlots,
                                         std::span<uint64_t> results,
                                         sarek::runtime::Interrupt interrupt) = 0;
  virtual bool isCached() const = 0;

  std::shared_ptr<sarek::runtime::Device> device;
  sarek::Signature signature;
  std::vector<SarekType> argumentTypes, resultTypes;
  /// In SarekSlots.
  size_t argumentSlots = 0, resultSlots = 0;
  /// In the slots of compiled code.
  size_t loweredArgumentSlots = 0, loweredResultSlots = 0;
};

namespace sarek::capi {

// A SarekMemory is a SarekBuffer under its public name.

inline SarekBuffer *unwrap(const SarekMemory *memory) {
  return reinterpret_cast<SarekBuffer *>(const_cast<SarekMemory *>(memory));
}

inline SarekMemory *wrap(runtime::Buffer buffer) {
  return reinterpret_cast<SarekMemory *>(buffer.take());
}

inline runtime::Buffer referenceTo(const SarekMemory *memory) {
  sarekRetain(unwrap(memory));
  return runtime::Buffer(unwrap(memory));
}

SarekError *wrap(const runtime::Error &error);

inline SarekError *wrap(const runtime::Result<> &outcome) {
  return outcome ? nullptr : wrap(outcome.error());
}

/// A pointer that the caller has to give, unless it is to nothing.
struct Required {
  const char *name;
  const void *pointer;
  uint64_t count = 1;
};

/// An error for the first that is null, if any.
SarekError *checkGiven(std::initializer_list<Required> arguments);

/// Checks the place for a new handle too, and empties it.
template <typename Handle>
SarekError *checkGiven(std::initializer_list<Required> arguments, Handle **place) {
  if (!place)
    return checkGiven({{"the place for the result", nullptr}});
  *place = nullptr;
  return checkGiven(arguments);
}

/// Gives the same program, built with CompileOptions::unalignedArguments.
using UnalignedBuilder = std::function<runtime::Result<std::unique_ptr<BuiltProgram>>()>;

/// `buildUnaligned` is called when a CUDA array first fails to start at a multiple of 32 bytes.
/// Without it, such an array is an error.
SarekProgram *makeProgram(const SarekDevice *device, std::unique_ptr<BuiltProgram> built,
                          UnalignedBuilder buildUnaligned = nullptr);

} // namespace sarek::capi

#endif // SAREK_CAPI_HANDLES_H
