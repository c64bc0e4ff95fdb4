// What sarek-run has been asked to do.
#ifndef SAREK_RUN_COMMANDLINE_H
#define SAREK_RUN_COMMANDLINE_H

#include "Compiler/Options.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace sarek {

struct CommandLine {
  enum Action : uint8_t { Run, ListDevices, Help };
  Action action = Run;

  std::string program;
  std::string device = "auto";
  CompileOptions options;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> libraries;
  std::optional<std::string> report;
  bool useCache = true;
  bool profile = false;
  /// 0 means one for each core.
  unsigned threads = 0;
  /// 0 means a single run, with no warm-up.
  unsigned repeat = 0;
};

llvm::Expected<CommandLine> parseCommandLine(llvm::ArrayRef<const char *> arguments);

void printHelp(llvm::raw_ostream &out);

} // namespace sarek

#endif // SAREK_RUN_COMMANDLINE_H
