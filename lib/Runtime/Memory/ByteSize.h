// Amounts of memory, in code and in messages.
#ifndef SAREK_RUNTIME_MEMORY_BYTESIZE_H
#define SAREK_RUNTIME_MEMORY_BYTESIZE_H

#include <cstdint>
#include <string>

namespace sarek::runtime {

constexpr uint64_t KiB = 1024;
constexpr uint64_t MiB = 1024 * KiB;
constexpr uint64_t GiB = 1024 * MiB;

constexpr uint64_t roundUp(uint64_t bytes, uint64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// Such as "79.2 GiB".
std::string formatBytes(uint64_t bytes);

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_MEMORY_BYTESIZE_H
