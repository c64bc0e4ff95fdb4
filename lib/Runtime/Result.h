// How the runtime, which has neither LLVM nor exceptions, reports an error.
#ifndef SAREK_RUNTIME_RESULT_H
#define SAREK_RUNTIME_RESULT_H

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace sarek::runtime {

/// The numbers are those of the C interface.
enum class ErrorKind : uint8_t {
  Index = 1,
  Division,
  Value,
  Assertion,
  Memory,
  Device,
  Compile,
  Interrupted,
};

struct Error {
  /// Reads `location: error: cause`, or `error: cause` if there is no location.
  static Error at(const std::string &location, std::string_view cause, ErrorKind kind) {
    return {location + (location.empty() ? "error: " : ": error: ") + std::string(cause), kind,
            location};
  }

  /// The message without what `at` put before it.
  std::string_view cause() const {
    std::string_view rest = std::string_view(message).substr(location.size());
    std::string_view label = location.empty() ? "error: " : ": error: ";
    return rest.starts_with(label) ? rest.substr(label.size()) : rest;
  }

  std::string message;
  ErrorKind kind = ErrorKind::Device;
  /// "file:line:column", or empty.
  std::string location = {};
};

/// A value or an error. A `Result<>` has no value, and `{}` is its success.
template <typename T = std::monostate>
class [[nodiscard]] Result {
public:
  Result() = default;
  Result(T value) : state(std::move(value)) {}
  Result(Error error) : state(std::move(error)) {}

  explicit operator bool() const { return state.index() == 0; }
  T &operator*() { return *std::get_if<T>(&state); }
  T *operator->() { return std::get_if<T>(&state); }
  const Error &error() const { return *std::get_if<Error>(&state); }

private:
  std::variant<T, Error> state;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_RESULT_H
