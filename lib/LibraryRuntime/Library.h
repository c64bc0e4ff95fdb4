// What the C functions of a compiled library call; Compiler/Library/Interface.cpp writes those.
// Each library has a hidden copy of this runtime, so what is global here belongs to one library.
#ifndef SAREK_LIBRARYRUNTIME_LIBRARY_H
#define SAREK_LIBRARYRUNTIME_LIBRARY_H

#include "CAPI/Handles.h"

namespace sarek::library {

/// `NAME_error`, which shows only the first two fields.
struct Failure {
  int kind;
  const char *message;
  SarekError *cause;
};

/// Takes over `error`, which may be null.
Failure *toFailure(SarekError *error);

template <auto release>
struct Releaser {
  void operator()(auto *handle) const { release(handle); }
};

/// `NAME_device`.
struct OpenDevice {
  std::unique_ptr<SarekDevice, Releaser<sarekReleaseDevice>> handle;
  /// Each of the library's functions, or why this device cannot run it.
  std::vector<runtime::Result<std::unique_ptr<SarekProgram>>> programs;
};

/// Replaces null with the default device, which it opens the first time.
Failure *resolve(OpenDevice *&device);

} // namespace sarek::library

#endif // SAREK_LIBRARYRUNTIME_LIBRARY_H
