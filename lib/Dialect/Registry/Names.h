// How entries and platforms are named.
#ifndef SAREK_DIALECT_REGISTRY_NAMES_H
#define SAREK_DIALECT_REGISTRY_NAMES_H

#include "Sarek/Registry.h"

namespace sarek {

/// What the name of each entry of the standard library starts with.
constexpr llvm::StringLiteral standardPrefix = "Sarek_stdlib.";

constexpr Platform allPlatforms[] = {Platform::Cpu, Platform::Cuda, Platform::Vulkan};

/// As `--device` spells it.
llvm::StringRef platformName(Platform platform);

/// The last `count` words of a name, or all of them.
llvm::StringRef lastWords(llvm::StringRef name, size_t count);

/// Whether `written` is `full`, perhaps without its first modules, and perhaps with `Std` for
/// `Gpu`.
bool isNameFor(llvm::StringRef written, llvm::StringRef full);

/// The name of the entry that was most likely meant; empty if none is near.
std::string nearestName(llvm::StringRef written, llvm::ArrayRef<const Registry::Entry *> entries);

} // namespace sarek

#endif // SAREK_DIALECT_REGISTRY_NAMES_H
