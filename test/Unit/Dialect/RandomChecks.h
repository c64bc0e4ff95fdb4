// Writes random programs that are full of checks, about integers that often wrap.
#ifndef SAREK_TEST_UNIT_DIALECT_RANDOMCHECKS_H
#define SAREK_TEST_UNIT_DIALECT_RANDOMCHECKS_H

#include <cstdint>
#include <string>

namespace sarek {

/// The message of each check, and of the assertion that follows it and takes its result.
inline constexpr const char *probeMessage = "probe";

/// Its `@main` takes two `index`, two `i32`, two `i8` and a `tensor<?xi32>`. Each check passes on
/// its own condition to a `cf.assert`. Every loop is short, whatever the inputs.
std::string randomChecks(uint64_t seed);

} // namespace sarek

#endif // SAREK_TEST_UNIT_DIALECT_RANDOMCHECKS_H
