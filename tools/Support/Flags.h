// A tool's command line. LLVM's parser is not used: its options are global, so it would accept
// hundreds of LLVM's own.
#ifndef SAREK_SUPPORT_FLAGS_H
#define SAREK_SUPPORT_FLAGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace sarek {

struct Flag {
  using Action = std::function<llvm::Error(llvm::StringRef value)>;

  llvm::StringRef name;
  /// Empty if the flag takes no value. It ends in "..." if the flag may be repeated.
  llvm::StringRef value;
  llvm::StringRef help;
  Action apply;
};

/// Keeps the flag's value in `field`, or adds it to `list`.
template <typename Field>
Flag::Action storeIn(Field &field) {
  return [&field](llvm::StringRef value) -> llvm::Error {
    field = value.str();
    return llvm::Error::success();
  };
}
Flag::Action appendTo(std::vector<std::string> &list);

template <typename Field>
Flag::Action setTo(Field &field, Field value) {
  return [&field, value](llvm::StringRef) -> llvm::Error {
    field = value;
    return llvm::Error::success();
  };
}

/// Applies each `--name`, `--name VALUE` or `--name=VALUE`, and gives the one other argument, if
/// there is one. `hint` ends the error for a second.
llvm::Expected<std::string> parseFlags(llvm::ArrayRef<Flag> flags,
                                       llvm::ArrayRef<const char *> arguments,
                                       llvm::StringRef hint);

void printFlags(llvm::ArrayRef<Flag> flags, llvm::raw_ostream &out);

} // namespace sarek

#endif // SAREK_SUPPORT_FLAGS_H
