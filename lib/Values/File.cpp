#include "Values/File.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

Expected<std::unique_ptr<MemoryBuffer>> sarek::readFile(StringRef path) {
  // A device may never end.
  if (sys::fs::get_file_type(path) == sys::fs::file_type::character_file)
    return createStringError("cannot read '" + path + "': it is a device, not a file or a pipe");
  ErrorOr<std::unique_ptr<MemoryBuffer>> buffer =
      MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return createStringError("cannot read '" + path + "': " + buffer.getError().message());
  return std::move(*buffer);
}
