#include "Support/Tool.h"

#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace sarek;

ExitStatus sarek::fail(ExitStatus status, llvm::Error error) {
  std::string message = toString(std::move(error));
  if (!llvm::Regex("^([^\n]*: )?error: ").match(message))
    llvm::errs() << toolName << ": error: ";
  llvm::errs() << message << "\n";
  return status;
}

llvm::Expected<BuildRequest> sarek::readSources(StringRef path, ArrayRef<std::string> libraries) {
  auto read = [](StringRef from, SourceFile &to) -> llvm::Error {
    llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readSource(from);
    if (file)
      to = {(*file)->getBufferIdentifier().str(), (*file)->getBuffer().str()};
    return file.takeError();
  };
  BuildRequest request;
  for (const std::string &library : libraries)
    if (llvm::Error error = read(library, request.libraries.emplace_back()))
      return error;
  if (llvm::Error error = read(path, request.source))
    return error;
  if (StringRef(request.source.bytes).trim().empty())
    return llvm::createStringError("'" + path + "' is empty");
  return request;
}
