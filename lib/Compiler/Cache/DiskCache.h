// A folder of files, each named by a digest of everything that decides its contents.
//
// No process ever locks it. A file appears whole, by a rename, and never changes; it opens with a
// checksum of its key and its contents. Whatever goes wrong, a load misses and a store does
// nothing.
#ifndef SAREK_COMPILER_CACHE_DISKCACHE_H
#define SAREK_COMPILER_CACHE_DISKCACHE_H

#include "Compiler/Records.h"

namespace sarek {

using Digest = std::array<uint8_t, 32>;

Digest digestOf(std::string_view bytes);

/// Tells this compiler from every other: Sarek's sources, the flags that they were compiled with,
/// and the LLVM and MLIR in use. The tools and the shared library of one build have the same.
const Digest &compilerIdentity();

class DiskCache {
public:
  /// The user's cache, as `SAREK_CACHE_DIR` and `SAREK_CACHE_SIZE` describe it, if there is one.
  static std::optional<DiskCache> fromEnvironment();

  template <typename T>
  std::optional<T> load(const Digest &key) const {
    std::optional<std::string> bytes = loadBytes(key);
    return bytes ? decode<T>(*bytes) : std::nullopt;
  }

  template <typename T>
  void store(const Digest &key, const T &value) const {
    storeBytes(key, encode(value));
  }

private:
  DiskCache(std::string path, uint64_t limit) : path(std::move(path)), limit(limit) {}

  std::optional<std::string> loadBytes(const Digest &key) const;
  void storeBytes(const Digest &key, std::string_view bytes) const;

  std::string path;
  uint64_t limit;
};

} // namespace sarek

#endif // SAREK_COMPILER_CACHE_DISKCACHE_H
