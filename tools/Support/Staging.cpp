#include "Support/Staging.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/Process.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

using namespace sarek;
using llvm::errnoAsErrorCode;

namespace {

/// Each nameless file holds a descriptor, of which a process has few.
constexpr size_t mostNameless = 64;

// The handler may run on another thread than the writer's. Whichever is first to change `phase`
// from Writing has the files to itself.
enum class Phase : uint8_t { Writing, Finishing, Dying };
std::atomic<Phase> phase;
std::atomic<int> postponed;
std::vector<Staging::File> *current;

void removeHidden(std::vector<Staging::File> &files) {
  for (Staging::File &file : files)
    if (file.isHidden)
      unlink(file.hidden.c_str());
}

void onSignal(int number) {
  postponed = number;
  if (Phase expected = Phase::Writing; phase.compare_exchange_strong(expected, Phase::Dying)) {
    removeHidden(*current);
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

void postponeSignals() {
  Phase expected = Phase::Writing;
  phase.compare_exchange_strong(expected, Phase::Finishing);
  while (phase == Phase::Dying)
    pause();
}

std::string linkTo(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

/// Calls `create`, which fails with EEXIST if the name is taken, with hidden names for `file`.
template <typename Create>
std::error_code hide(Staging::File &file, Create create) {
  do {
    std::string name = ".sarek-" + std::to_string(llvm::sys::Process::GetRandomNumber());
    file.hidden = std::filesystem::path(file.path).replace_filename(name);
    file.isHidden = create(file.hidden.c_str()) >= 0;
  } while (!file.isHidden && errno == EEXIST);
  return file.isHidden ? std::error_code() : errnoAsErrorCode();
}

} // namespace

Staging::Staging(size_t count) : files(count) {
  current = &files;
  postponed = 0;
  phase = Phase::Writing;
  // A signal that is ignored, as under nohup, stays so. With SIGXFSZ ignored, the write fails.
  for (int number : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ}) {
    struct sigaction earlier = {}, ours = {};
    ours.sa_handler = number == SIGXFSZ ? SIG_IGN : onSignal;
    if (sigaction(number, nullptr, &earlier) == 0 && earlier.sa_handler != SIG_IGN &&
        sigaction(number, &ours, nullptr) == 0)
      earlierActions.emplace_back(number, earlier);
  }
}

Staging::~Staging() {
  postponeSignals();
  removeHidden(files);
  for (File &file : files)
    if (file.nameless >= 0)
      close(file.nameless);
  for (const auto &[number, action] : earlierActions)
    sigaction(number, &action, nullptr);
  if (postponed)
    std::raise(postponed);
}

std::error_code Staging::open(size_t position, const std::string &path, int &descriptor) {
  File &file = files[position];
  file.path = path;
  struct stat existing = {};
  bool exists = stat(path.c_str(), &existing) == 0;
  mode_t mode = exists ? 0600 : 0666;

  if (position < mostNameless && access("/proc/self/fd", X_OK) == 0)
    file.nameless = ::open(std::filesystem::path(path).parent_path().c_str(),
                           O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (file.nameless >= 0) {
    if (descriptor = dup(file.nameless); descriptor < 0)
      return errnoAsErrorCode();
  } else if (std::error_code error = hide(file, [&](const char *name) {
               return descriptor = ::open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
             })) {
    return error;
  }
  // Some file systems have no permissions, and that is no reason to fail.
  if (exists)
    fchmod(descriptor, existing.st_mode & ACCESSPERMS);
  return {};
}

std::error_code Staging::commit(size_t &position) {
  postponeSignals();
  // A new name may need room on the disk, so all are made before any file is replaced.
  for (position = 0; position < files.size(); ++position)
    if (File &file = files[position]; file.nameless >= 0)
      if (std::error_code error = hide(file, [&](const char *name) {
            return linkat(AT_FDCWD, linkTo(file.nameless).c_str(), AT_FDCWD, name,
                          AT_SYMLINK_FOLLOW);
          }))
        return error;

  for (position = 0; position < files.size(); ++position) {
    File &file = files[position];
    if (file.isHidden && std::rename(file.hidden.c_str(), file.path.c_str()) != 0)
      return errnoAsErrorCode();
    file.isHidden = false;
  }
  return {};
}
