// Writing several files, all of them whole or none at all.
#ifndef SAREK_SUPPORT_OUTPUTS_H
#define SAREK_SUPPORT_OUTPUTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace sarek {

/// Where a path leads. Symbolic links are followed, and stay as they are.
struct Destination {
  /// As the user wrote it.
  std::string name;
  std::string path;
  /// A pipe, a device or an open descriptor, which can be written but not replaced.
  bool isStream = false;
  /// For `/dev/stdout` and `/dev/fd/N`.
  std::optional<int> descriptor;
};

/// Finds what can be found before a long run: a folder that is missing, a file that may not be
/// written, or one that is named twice.
llvm::Expected<std::vector<Destination>> findDestinations(llvm::ArrayRef<std::string> names);

/// Has `write` fill each destination, given by its position. Files are written beside their places,
/// and moved there once everything else has succeeded.
llvm::Error writeAll(llvm::ArrayRef<Destination> destinations,
                     llvm::function_ref<void(size_t, llvm::raw_ostream &)> write);

} // namespace sarek

#endif // SAREK_SUPPORT_OUTPUTS_H
