#include "Support/Outputs.h"

#include "Support/Staging.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <filesystem>

using namespace llvm;
using namespace sarek;
namespace fs = std::filesystem;

namespace {

Error cannotWrite(StringRef name, std::error_code cause) {
  return createStringError("cannot write '" + name + "': " + cause.message());
}

/// Follows links one at a time, since the last may dangle, or stand for an open descriptor.
std::error_code followLinks(Destination &destination) {
  constexpr unsigned mostLinks = 40;
  const fs::path descriptors = "/proc/" + std::to_string(sys::Process::getProcessId()) + "/fd";
  std::error_code error;
  fs::path path = fs::absolute(destination.name, error);
  for (unsigned links = 0; links <= mostLinks && !error; ++links) {
    fs::path folder = fs::canonical(path.parent_path(), error);
    if (error)
      break;
    path = folder / path.filename();
    destination.path = path;
    if (int number = 0; folder == descriptors && to_integer(path.filename().native(), number, 10))
      destination.descriptor = number;
    if (destination.descriptor || !sys::fs::is_symlink_file(destination.path))
      return {};
    path = folder / fs::read_symlink(path, error);
  }
  return error ? error : make_error_code(std::errc::too_many_symbolic_link_levels);
}

std::error_code examine(Destination &destination) {
  if (std::error_code error = followLinks(destination))
    return error;
  sys::fs::file_status status;
  std::error_code error = sys::fs::status(destination.path, status);
  bool isNew = error == std::errc::no_such_file_or_directory && !destination.descriptor;
  if (error && !isNew)
    return error;
  if (sys::fs::is_directory(status))
    return make_error_code(std::errc::is_a_directory);
  destination.isStream = destination.descriptor || sys::fs::is_other(status);
  if (destination.isStream)
    return {};
  if (!isNew && (error = sys::fs::access(destination.path, sys::fs::AccessMode::Write)))
    return error;
  return sys::fs::access(sys::path::parent_path(destination.path), sys::fs::AccessMode::Write);
}

using Writer = function_ref<void(raw_ostream &)>;

std::error_code writeTo(int descriptor, bool close, Writer write) {
  raw_fd_ostream out(descriptor, close);
  write(out);
  // A stream refuses to close the standard descriptors.
  if (close && descriptor > 2)
    out.close();
  else
    out.flush();
  std::error_code error = out.error();
  out.clear_error();
  return error;
}

std::error_code writeStream(const Destination &stream, Writer write) {
  if (stream.descriptor)
    return writeTo(*stream.descriptor, /*close=*/false, write);
  int descriptor = -1;
  if (std::error_code error =
          sys::fs::openFileForWrite(stream.path, descriptor, sys::fs::CD_OpenExisting))
    return error;
  return writeTo(descriptor, /*close=*/true, write);
}

std::error_code writeFile(Staging &staging, size_t position, const Destination &file,
                          Writer write) {
  int descriptor = -1;
  if (std::error_code error = staging.open(position, file.path, descriptor))
    return error;
  return writeTo(descriptor, /*close=*/true, write);
}

} // namespace

Expected<std::vector<Destination>> sarek::findDestinations(ArrayRef<std::string> names) {
  std::vector<Destination> destinations;
  StringSet<> files;
  for (const std::string &name : names) {
    Destination &destination = destinations.emplace_back(Destination{.name = name});
    if (std::error_code error = examine(destination))
      return cannotWrite(name, error);
    if (!destination.isStream && !files.insert(destination.path).second)
      return createStringError("'" + name + "' would be written twice");
  }
  return destinations;
}

Error sarek::writeAll(ArrayRef<Destination> destinations,
                      function_ref<void(size_t, raw_ostream &)> write) {
  Staging staging(destinations.size());
  // What goes to a stream cannot be taken back, so streams wait until the files are ready.
  for (bool streams : {false, true})
    for (size_t position = 0; position < destinations.size(); ++position) {
      const Destination &destination = destinations[position];
      if (destination.isStream != streams)
        continue;
      auto contents = [&](raw_ostream &out) { write(position, out); };
      if (std::error_code error = streams ? writeStream(destination, contents)
                                          : writeFile(staging, position, destination, contents))
        return cannotWrite(destination.name, error);
    }

  size_t culprit = 0;
  if (std::error_code error = staging.commit(culprit))
    return cannotWrite(destinations[culprit].name, error);
  return Error::success();
}
