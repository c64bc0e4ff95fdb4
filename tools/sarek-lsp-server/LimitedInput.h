// Keeps text that is past a limit from MLIR's server, which has no hook before it parses.
#ifndef SAREK_LSP_SERVER_LIMITEDINPUT_H
#define SAREK_LSP_SERVER_LIMITEDINPUT_H

#include <cstdio>

namespace sarek {

/// The messages of `editor`, less each that holds such text. That is answered with a diagnostic, on
/// standard output, and the server keeps the last version that it saw.
std::FILE *withinTextLimits(std::FILE *editor);

} // namespace sarek

#endif // SAREK_LSP_SERVER_LIMITEDINPUT_H
