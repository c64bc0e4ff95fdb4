// How the runtime, which has neither LLVM nor exceptions, reports an error.
#ifndef SAREK_RUNTIME_RESULT_H
#define SAREK_RUNTIME_RESULT_H

#include <string>
#include <utility>
#include <variant>

namespace sarek::runtime {

struct Error {
  std::string message;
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
