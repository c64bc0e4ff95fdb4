#include "Compiler/Cache/DiskCache.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

#include <cmath>
#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <link.h>
#include <pwd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
using namespace sarek;

/// The build makes this, in SourceDigest.cmake.
extern "C" const char sarekSourceDigest[];

Digest sarek::digestOf(std::string_view bytes) {
  return BLAKE3::hash(arrayRefFromStringRef(bytes));
}

/// The notes of a shared library hold its build ID.
static int appendNotesOfLlvm(dl_phdr_info *library, size_t, void *identity) {
  StringRef name = sys::path::filename(library->dlpi_name);
  if (name.starts_with("libLLVM") || name.starts_with("libMLIR"))
    if (name.contains(std::to_string(LLVM_VERSION_MAJOR) + "." +
                      std::to_string(LLVM_VERSION_MINOR)))
      for (const auto &segment : ArrayRef(library->dlpi_phdr, library->dlpi_phnum))
        if (segment.p_type == PT_NOTE)
          static_cast<std::vector<std::string> *>(identity)->emplace_back(
              reinterpret_cast<const char *>(library->dlpi_addr + segment.p_vaddr),
              segment.p_memsz);
  return 0;
}

const Digest &sarek::compilerIdentity() {
  static const Digest identity = [] {
    std::vector<std::string> parts = {sarekSourceDigest};
    dl_iterate_phdr(appendNotesOfLlvm, &parts);
    llvm::sort(parts);
    return digestOf(encode(parts));
  }();
  return identity;
}

namespace {

constexpr uint64_t defaultLimit = uint64_t{1} << 30;
/// A file takes up a whole number of these.
constexpr uint64_t blockBytes = 4096;
constexpr StringLiteral entrySuffix = ".sarek";
/// This file is a byte longer for each block stored since the folder was last measured.
constexpr const char *tallyName = "sarek-tally";

class File {
public:
  File(int folder, const std::string &name, int flags)
      : descriptor(openat(folder, name.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0600)) {}
  File(const File &) = delete;
  ~File() {
    if (descriptor >= 0)
      close(descriptor);
  }

  std::optional<struct stat> status() const {
    struct stat found{};
    return fstat(descriptor, &found) == 0 ? std::optional(found) : std::nullopt;
  }

  bool read(MutableArrayRef<char> bytes) const { return transfer(::read, bytes); }
  bool write(std::string_view bytes) const { return transfer(::write, ArrayRef<char>(bytes)); }

  const int descriptor;

private:
  template <typename Function, typename Bytes>
  bool transfer(Function function, Bytes bytes) const {
    while (!bytes.empty()) {
      ssize_t done = function(descriptor, bytes.data(), bytes.size());
      if (done > 0)
        bytes = bytes.drop_front(done);
      else if (done == 0 || errno != EINTR)
        return false;
    }
    return true;
  }
};

/// Many systems give each user a group of their own, and let it write what the user makes.
bool isOwnGroup(gid_t id) {
  std::array<char, 4096> userText{}, groupText{};
  passwd userRecord{}, *user = nullptr;
  group groupRecord{}, *found = nullptr;
  getpwuid_r(geteuid(), &userRecord, userText.data(), userText.size(), &user);
  getgrgid_r(id, &groupRecord, groupText.data(), groupText.size(), &found);
  return user && found && user->pw_gid == id && StringRef(user->pw_name) == found->gr_name &&
         !found->gr_mem[0];
}

/// Entries are code, so whoever can write them can act as this user.
bool isPrivate(const std::optional<struct stat> &file) {
  return file && (file->st_uid == geteuid() || file->st_uid == 0) && !(file->st_mode & S_IWOTH) &&
         (!(file->st_mode & S_IWGRP) || isOwnGroup(file->st_gid));
}

std::string nameOf(const Digest &key) { return toHex(key, /*LowerCase=*/true) + entrySuffix.str(); }

/// Of an entry, whole or half written. The folder may hold files of the user's too.
bool isEntryName(StringRef name) {
  StringRef key = name.take_while(isHexDigit);
  return key.size() == 2 * sizeof(Digest) && name.drop_front(key.size()).starts_with(entrySuffix);
}

std::string checksumOf(const Digest &key, std::string_view bytes) {
  XXH128_hash_t hash = xxh3_128bits(arrayRefFromStringRef(bytes));
  return encode(key, hash.low64, hash.high64);
}

/// Writing past `ulimit -f` would end the process.
bool mayGrowTo(uint64_t bytes) {
  rlimit most{};
  return getrlimit(RLIMIT_FSIZE, &most) != 0 || bytes <= most.rlim_cur;
}

/// Removes the entries that were used longest ago, until the rest fit in `room`.
void trim(const File &folder, uint64_t room) {
  struct Entry {
    std::pair<int64_t, int64_t> used;
    uint64_t bytes;
    std::string name;
  };
  std::vector<Entry> entries;
  DIR *listing = fdopendir(openat(folder.descriptor, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!listing)
    return;
  while (const dirent *file = readdir(listing))
    if (struct stat status{};
        isEntryName(file->d_name) &&
        fstatat(folder.descriptor, file->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
      entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                         alignTo(status.st_size, blockBytes),
                         file->d_name});
  closedir(listing);

  std::ranges::sort(entries, std::greater(), &Entry::used);
  uint64_t total = 0;
  for (const Entry &entry : entries)
    if ((total += entry.bytes) > room)
      unlinkat(folder.descriptor, entry.name.c_str(), 0);
}

/// Keeps the folder within `limit` as `bytes` are added. Listing a full folder takes longer than
/// compiling, so it is done only when an eighth of the limit has been written since the last time.
bool makeRoom(const File &folder, uint64_t bytes, uint64_t limit) {
  uint64_t blocks = divideCeil(bytes, blockBytes), slack = limit / 8;
  if (blocks * blockBytes > limit - slack)
    return false;
  File tally(folder.descriptor, tallyName, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW);
  std::optional<struct stat> status = tally.status();
  uint64_t written = status ? status->st_size + blocks : 0;
  if (status && written * blockBytes <= slack && mayGrowTo(written) &&
      tally.write(std::string(blocks, '.')))
    return true;
  std::ignore = ftruncate(tally.descriptor, 0);
  trim(folder, limit - slack - blocks * blockBytes);
  return true;
}

/// `500M` or `1.5G`.
std::optional<uint64_t> parseSize(StringRef text) {
  StringRef number = text.ltrim().take_while([](char c) { return isDigit(c) || c == '.'; });
  double count = 0;
  if (number.getAsDouble(count))
    return std::nullopt;
  std::string unit = text.ltrim().drop_front(number.size()).trim().upper();
  for (auto [power, prefix] : enumerate(std::array<std::string, 5>{"", "K", "M", "G", "T"}))
    if (unit == prefix || unit == prefix + "B" || unit == prefix + "IB")
      return static_cast<uint64_t>(
          std::min(std::ldexp(count, static_cast<int>(10 * power)), 0x1p63));
  return std::nullopt;
}

} // namespace

std::optional<DiskCache> DiskCache::fromEnvironment() {
  auto variable = [](StringRef name) { return sys::Process::GetEnv(name).value_or(""); };
  uint64_t limit = parseSize(variable("SAREK_CACHE_SIZE")).value_or(defaultLimit);
  SmallString<128> path(variable("SAREK_CACHE_DIR"));
  if (path.empty()) {
    path = variable("XDG_CACHE_HOME");
    if (!sys::path::is_absolute(path) && sys::path::home_directory(path) && !path.empty())
      sys::path::append(path, ".cache");
    if (!sys::path::is_absolute(path))
      return std::nullopt;
    sys::path::append(path, "sarek", "programs");
  }
  if (limit == 0 || sys::fs::make_absolute(path))
    return std::nullopt;
  return DiskCache(std::string(path), limit);
}

std::optional<std::string> DiskCache::loadBytes(const Digest &key) const {
  File folder(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
  if (!isPrivate(folder.status()))
    return std::nullopt;
  File file(folder.descriptor, nameOf(key), O_RDONLY | O_NOFOLLOW);
  std::optional<struct stat> status = file.status();
  std::string checksum = checksumOf(key, "");
  if (!isPrivate(status) || std::cmp_less(status->st_size, checksum.size()) ||
      std::cmp_greater(status->st_size, limit))
    return std::nullopt;
  std::string bytes(status->st_size - checksum.size(), '\0');
  if (!file.read({checksum.data(), checksum.size()}) || !file.read({bytes.data(), bytes.size()}) ||
      checksum != checksumOf(key, bytes))
    return std::nullopt;
  futimens(file.descriptor, nullptr);
  return bytes;
}

void DiskCache::storeBytes(const Digest &key, std::string_view bytes) const {
  std::ignore = sys::fs::create_directories(path, /*IgnoreExisting=*/true, sys::fs::owner_all);
  File folder(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
  std::string checksum = checksumOf(key, bytes);
  uint64_t size = checksum.size() + bytes.size();
  if (!isPrivate(folder.status()) || !mayGrowTo(size) || !makeRoom(folder, size, limit))
    return;

  std::string name = nameOf(key);
  std::string partial = name + "." + std::to_string(gettid()) + "." +
                        std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
  File file(folder.descriptor, partial, O_WRONLY | O_CREAT | O_EXCL);
  if (file.descriptor >= 0 &&
      !(file.write(checksum) && file.write(bytes) &&
        renameat(folder.descriptor, partial.c_str(), folder.descriptor, name.c_str()) == 0))
    unlinkat(folder.descriptor, partial.c_str(), 0);
}
