// The files that are installed beside the compiler.
#ifndef SAREK_COMPILER_INSTALLATION_H
#define SAREK_COMPILER_INSTALLATION_H

#include "llvm/Support/Error.h"

#include <string>

namespace sarek {

/// The folder that holds `bin`, `lib` and `share`: a build, a prefix, the bundle or the wheel's
/// package. It is found from the file that this code was loaded from, whoever loaded it.
const std::string &installationRoot();

/// The path of NVIDIA's math library, `libdevice.10.bc`.
llvm::Expected<std::string> findLibdevice();

} // namespace sarek

#endif // SAREK_COMPILER_INSTALLATION_H
