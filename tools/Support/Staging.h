// New versions of files, kept out of sight until all of them are complete.
#ifndef SAREK_SUPPORT_STAGING_H
#define SAREK_SUPPORT_STAGING_H

#include <atomic>
#include <csignal>
#include <string>
#include <system_error>
#include <vector>

namespace sarek {

/// A signal that ends the process leaves none of the new files behind. One that comes while they
/// are being moved into place waits until they all are. Only one of these may exist at a time.
class Staging {
public:
  /// A file's hidden name is beside its path. Where the file system allows, it does not take that
  /// name until the end, so that even SIGKILL leaves nothing.
  struct File {
    std::string path, hidden;
    /// Open for as long as the file has no name.
    int nameless = -1;
    /// Read by the signal handler.
    std::atomic<bool> isHidden = false;
  };

  /// Files are known by their positions, which are below `count`.
  explicit Staging(size_t count);
  Staging(const Staging &) = delete;
  Staging &operator=(const Staging &) = delete;
  ~Staging();

  /// Starts a new version of `path`, and gives a descriptor for the caller to write and close.
  std::error_code open(size_t position, const std::string &path, int &descriptor);
  /// Moves each file that was opened into place. On an error, `position` is that of the culprit.
  std::error_code commit(size_t &position);

private:
  std::vector<File> files;
  std::vector<std::pair<int, struct sigaction>> earlierActions;
};

} // namespace sarek

#endif // SAREK_SUPPORT_STAGING_H
