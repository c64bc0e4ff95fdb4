// Reading a whole file that the user named.
#ifndef SAREK_VALUES_FILE_H
#define SAREK_VALUES_FILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace sarek {

/// The file may be a pipe. An error names the file and the cause.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(llvm::StringRef path);

} // namespace sarek

#endif // SAREK_VALUES_FILE_H
