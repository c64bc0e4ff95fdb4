// Plain structs as bytes, and back. Fields are found without being listed, so one that is added to
// a struct can never be missing from a cache key or an entry. Only the build that wrote the bytes
// reads them, so they have no version.
#ifndef SAREK_COMPILER_RECORDS_H
#define SAREK_COMPILER_RECORDS_H

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace sarek {
namespace records {

struct AnyField {
  template <typename T>
  operator T() const;
};

template <typename Record, typename... Fields>
constexpr size_t countFields() {
  if constexpr (requires { Record{Fields{}..., AnyField{}}; })
    return countFields<Record, Fields..., AnyField>();
  else
    return sizeof...(Fields);
}

/// Calls `visit` once, with all the fields of `record`.
template <typename Record, typename Visitor>
void withFields(Record &record, Visitor &visit) {
  constexpr size_t count = countFields<std::remove_const_t<Record>>();
  static_assert(count <= 30, "add a case below");
#define SAREK_FIELDS(N, ...)                                                                       \
  if constexpr (count == (N)) {                                                                    \
    auto &[__VA_ARGS__] = record;                                                                  \
    visit(__VA_ARGS__);                                                                            \
  }
  SAREK_FIELDS(1, a)
  SAREK_FIELDS(2, a, b)
  SAREK_FIELDS(3, a, b, c)
  SAREK_FIELDS(4, a, b, c, d)
  SAREK_FIELDS(5, a, b, c, d, e)
  SAREK_FIELDS(6, a, b, c, d, e, f)
  SAREK_FIELDS(7, a, b, c, d, e, f, g)
  SAREK_FIELDS(8, a, b, c, d, e, f, g, h)
  SAREK_FIELDS(9, a, b, c, d, e, f, g, h, i)
  SAREK_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  SAREK_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  SAREK_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  SAREK_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  SAREK_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  SAREK_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  SAREK_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  SAREK_FIELDS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  SAREK_FIELDS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  SAREK_FIELDS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  SAREK_FIELDS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  SAREK_FIELDS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  SAREK_FIELDS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  SAREK_FIELDS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
  SAREK_FIELDS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
  SAREK_FIELDS(25, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y)
  SAREK_FIELDS(26, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z)
  SAREK_FIELDS(27, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A)
  SAREK_FIELDS(28, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A,
               B)
  SAREK_FIELDS(29, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A,
               B, C)
  SAREK_FIELDS(30, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A,
               B, C, D)
#undef SAREK_FIELDS
}

template <typename T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <typename T>
concept Sequence = requires(T sequence) { sequence.data(), sequence.size(); };
template <typename T>
concept Choice = requires { std::variant_size<T>::value; };

struct Writer {
  template <typename... Values>
  void operator()(const Values &...values) {
    (write(values), ...);
  }

  template <typename T>
  void write(const T &value) {
    if constexpr (Number<T>) {
      bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
    } else if constexpr (Sequence<T>) {
      write(uint64_t{value.size()});
      if constexpr (Number<typename T::value_type>)
        bytes.append(reinterpret_cast<const char *>(value.data()),
                     value.size() * sizeof(typename T::value_type));
      else
        std::ranges::for_each(value, std::ref(*this));
    } else if constexpr (Choice<T>) {
      write(uint64_t{value.index()});
      std::visit(*this, value);
    } else {
      withFields(value, *this);
    }
  }

  std::string bytes;
};

struct Reader {
  template <typename... Values>
  void operator()(Values &...values) {
    (read(values), ...);
  }

  template <typename T>
  void read(T &value) {
    if constexpr (std::is_same_v<T, bool>) {
      uint8_t byte = 0;
      read(byte);
      isSound &= byte <= 1;
      value = byte != 0;
    } else if constexpr (Number<T>) {
      take(&value, sizeof value);
    } else if constexpr (Sequence<T>) {
      readItems(value, count(bytes.size()));
    } else if constexpr (Choice<T>) {
      choose(value, count(std::variant_size_v<T> - 1));
      std::visit(*this, value);
    } else {
      withFields(value, *this);
    }
  }

  template <typename T>
  void readItems(T &items, uint64_t size) {
    using Item = T::value_type;
    if constexpr (!requires { items.resize(size); }) {
      isSound &= size == items.size();
      std::ranges::for_each(items, std::ref(*this));
    } else if constexpr (Number<Item>) {
      items.resize(size);
      take(items.data(), size * sizeof(Item));
    } else {
      // One at a time, so that a count which is wrong costs no memory.
      items.clear();
      while (isSound && items.size() < size)
        read(items.emplace_back());
    }
  }

  template <typename... Alternatives>
  static void choose(std::variant<Alternatives...> &choice, size_t index) {
    ((index-- == 0 ? void(choice = Alternatives()) : void()), ...);
  }

  uint64_t count(uint64_t most) {
    uint64_t number = 0;
    read(number);
    isSound &= number <= most;
    return isSound ? number : 0;
  }

  void take(void *to, size_t size) {
    isSound &= size <= bytes.size();
    if (isSound)
      bytes.remove_prefix(bytes.copy(static_cast<char *>(to), size));
  }

  std::string_view bytes;
  bool isSound = true;
};

} // namespace records

/// `values` may be numbers, strings, vectors, arrays, variants, and structs of all these.
template <typename... Values>
std::string encode(const Values &...values) {
  records::Writer writer;
  writer(values...);
  return std::move(writer.bytes);
}

template <typename T>
std::optional<T> decode(std::string_view bytes) {
  T value;
  records::Reader reader{bytes};
  reader(value);
  return reader.isSound && reader.bytes.empty() ? std::optional(std::move(value)) : std::nullopt;
}

} // namespace sarek

#endif // SAREK_COMPILER_RECORDS_H
