// Any bytes are refused as an entry, or are the only spelling of one. As a file, they are a miss.
#include "Compiler/Cache/DiskCache.h"
#include "Compiler/Cache/ProgramEntry.h"
#include "Fuzzer.h"
#include "llvm/ADT/StringExtras.h"

#include <fstream>

using namespace sarek;

template <typename Entry>
static void decodeAs(std::string_view bytes) {
  std::optional<Entry> entry = decode<Entry>(bytes);
  fuzz::require(!entry || encode(*entry) == bytes, "an entry has two spellings");
}

static void loadAsFile(const std::string &bytes) {
  const char *folder = std::getenv("SAREK_CACHE_DIR");
  fuzz::require(folder, "set SAREK_CACHE_DIR to a folder for the fuzzer's own files");
  static const DiskCache cache = DiskCache::fromEnvironment().value();
  static const Digest key = digestOf("fuzzed");
  cache.store(key, bytes);
  fuzz::require(cache.load<std::string>(key) == bytes, "an entry does not read back");
  std::ofstream(folder + ("/" + llvm::toHex(key, /*LowerCase=*/true)) + ".sarek") << bytes;
  fuzz::require(!cache.load<std::string>(key), "a file with no checksum is a hit");
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  std::string bytes(data, size);
  decodeAs<ProgramEntry>(bytes);
  decodeAs<KernelImage>(bytes);
  // Files are slow, and only their length steers the code that reads them.
  constexpr size_t longestFile = 128;
  if (size <= longestFile)
    loadAsFile(bytes);
  return 0;
}
