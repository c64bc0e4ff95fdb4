#include "Compiler/Library/Interface.h"

#include "Compiler/Export/Names.h"
#include "Compiler/Records.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

using namespace llvm;
using namespace sarek;
using namespace sarek::library;

namespace {

// In these texts, `$` stands for the prefix of the library's names.

constexpr StringLiteral commonDeclarations = R"(#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A function that can fail returns NULL, or an error for the caller to free. It then gives no
 * results. Several threads may call any of these functions at once. */

typedef enum $error_kind {
  $error_index = 1, /* an index or a slice is out of bounds */
  $error_division,  /* an integer is divided by zero */
  $error_value,     /* sizes that disagree, or another wrong argument */
  $error_assertion, /* an assertion of the program's failed */
  $error_memory,    /* there is no room */
  $error_device     /* the device is missing, lacks a feature, or failed */
} $error_kind;

typedef struct $error {
  $error_kind kind;
  const char *message; /* "file:line:column: error: ...", or "error: ..." */
} $error;

void $error_free($error *error);

/* Where a function takes a device, NULL is the default one, which needs no opening or closing. */
typedef struct $device $device;

/* `name` is NULL, or such as "cuda:1". The CPU uses `threads` threads; 0 is one for each core. */
$error *$device_open(const char *name, uint32_t threads, $device **device);
void $device_close($device *device);

/* Memory on a device. */
typedef struct $buffer $buffer;

/* The new buffer holds zeros. */
$error *$buffer_new($device *device, size_t bytes, $buffer **buffer);
/* Stands for the caller's own memory on the CPU or on CUDA, and never copies or frees it. */
$error *$buffer_wrap($device *device, void *address, size_t bytes, $buffer **buffer);
$error *$buffer_read($buffer *buffer, size_t offset, void *host, size_t bytes);
$error *$buffer_write($buffer *buffer, size_t offset, const void *host, size_t bytes);
/* A host address, a CUDA device address, or NULL on Vulkan. */
void *$buffer_address($buffer *buffer);
void $buffer_free($buffer *buffer);
)";

constexpr StringLiteral arrayIntroduction = R"(
/* Arrays are dense and row-major. A function never writes a tensor, and may write a memref.
 *
 * An argument has `data` or a `buffer`. `data` is host memory: the CPU uses it in place, and for a
 * GPU it is copied. A result has a `buffer`, for the caller to free, and on the CPU `data` too. */
)";

constexpr StringLiteral commonDefinitions = R"(
void *sarekLibraryOpen(const char *, uint32_t, void *), sarekLibraryClose(void *);
void *sarekLibraryNew(void *, size_t, void *), *sarekLibraryWrap(void *, void *, size_t, void *);
void *sarekLibraryRead(void *, size_t, void *, size_t);
void *sarekLibraryWrite(void *, size_t, const void *, size_t);
void *sarekLibraryAddress(void *), sarekReleaseMemory(void *), sarekLibraryFreeError(void *);
void *sarekLibraryCall(void *, uint32_t, const void *const *, void *const *);

void $error_free($error *e) { sarekLibraryFreeError(e); }
$error *$device_open(const char *n, uint32_t t, $device **d) { return sarekLibraryOpen(n, t, d); }
void $device_close($device *d) { sarekLibraryClose(d); }
$error *$buffer_new($device *d, size_t n, $buffer **b) { return sarekLibraryNew(d, n, b); }
$error *$buffer_wrap($device *d, void *a, size_t n, $buffer **b) {
  return sarekLibraryWrap(d, a, n, b);
}
$error *$buffer_read($buffer *b, size_t o, void *h, size_t n) {
  return sarekLibraryRead(b, o, h, n);
}
$error *$buffer_write($buffer *b, size_t o, const void *h, size_t n) {
  return sarekLibraryWrite(b, o, h, n);
}
void *$buffer_address($buffer *b) { return sarekLibraryAddress(b); }
void $buffer_free($buffer *b) { sarekReleaseMemory(b); }
)";

/// The keywords of C and C++, and the macros that a caller's other headers are likely to define.
bool isReserved(StringRef name) {
  static constexpr StringLiteral words =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await"
      " co_return co_yield compl complex concept const const_cast consteval constexpr constinit"
      " continue contract_assert decltype default delete do double dynamic_cast else enum errno"
      " explicit export extern false float for friend goto if imaginary inline int linux long"
      " math_errhandling mutable namespace new noexcept noreturn not not_eq nullptr operator or "
      "or_eq"
      " private protected public register reinterpret_cast requires restrict return short signed"
      " sizeof static static_assert static_cast stderr stdin stdout struct switch template this"
      " thread_local throw true try typedef typeid typename typeof typeof_unqual union unix "
      "unsigned"
      " using virtual void volatile while xor xor_eq BUFSIZ EDOM EOF ERANGE I INFINITY NAN NULL ";
  static const Regex families(
      "_t$|^[A-Z0-9_]+_(MIN|MAX|WIDTH|BIT|EPSILON)$|^(M|FP|EXIT)_[A-Z0-9_]+$");
  return words.contains((" " + name + " ").str()) || families.match(name);
}

/// A library that exported `sched_yield` would replace the C library's for the whole process.
bool isInCLibrary(const std::string &symbol) {
  static const std::array libraries = {dlopen(LIBC_SO, RTLD_LAZY), dlopen(LIBM_SO, RTLD_LAZY)};
  return any_of(libraries,
                [&](void *library) { return library && dlsym(library, symbol.c_str()); });
}

/// Gives each of `wanted` a name of its own. Those that `escape` leaves as they are choose first.
std::vector<std::string> claimAll(NameSet &scope, ArrayRef<std::string> wanted,
                                  function_ref<std::string(StringRef)> escape) {
  std::vector<std::string> names(wanted.size());
  for (auto [name, original] : zip(names, wanted))
    if (escape(original) == original && !scope.contains(original))
      name = scope.claim(original);
  for (auto [name, original] : zip(names, wanted))
    if (name.empty())
      name = scope.claim(escape(original));
  return names;
}

/// `text`, with nothing in it that would end a comment or make a compiler warn.
std::string forComment(StringRef text) {
  std::string safe;
  for (char letter : text) {
    if (!safe.empty() && is_contained({"*/", "/*", "??"}, std::string{safe.back(), letter}))
      safe += ' ';
    safe += isPrint(letter) ? letter : '.';
  }
  return safe;
}

/// `opening`, the items with `separator` after each but the last, and `closing`, in lines of at
/// most 100 columns where that can be done.
std::string wrap(std::string opening, ArrayRef<std::string> items, StringRef separator,
                 StringRef closing, StringRef indent = "    ") {
  size_t lineStart = 0;
  for (auto [position, item] : enumerate(items)) {
    StringRef after = position + 1 == items.size() ? closing : separator;
    if (opening.size() - lineStart + 1 + item.size() + after.size() > 100) {
      lineStart = opening.size() + 1;
      opening += ("\n" + indent).str();
    } else if (position > 0) {
      opening += " ";
    }
    opening += item + after.str();
  }
  return items.empty() ? opening + closing.str() : opening;
}

/// What a scalar is called in the name of an array type, and in C.
std::pair<std::string, std::string> scalarNames(const ElementLayout &scalar, bool isUnsigned) {
  using enum ElementLayout::Kind;
  if (scalar.kind == Bool)
    return {"bool", "bool"};
  if (scalar.kind == Float16 || scalar.kind == BFloat16)
    return {scalar.name, "uint16_t"};
  if (scalar.kind == Float32 || scalar.kind == Float64)
    return {scalar.name, scalar.kind == Float32 ? "float" : "double"};
  std::string bits = std::to_string(8 * scalar.size);
  return {(isUnsigned ? "u" : "i") + bits, (isUnsigned ? "uint" : "int") + bits + "_t"};
}

/// The type as a program has it, but with an aggregate's name in place of its definition.
std::string abridge(const ValueLayout &value) {
  std::string element = (value.element.isAggregate() ? "!" : "") + value.element.name;
  if (value.kind == ValueLayout::Kind::Element)
    return element;
  std::string text = value.kind == ValueLayout::Kind::Tensor ? "tensor<" : "memref<";
  for (int64_t size : value.shape)
    text += (size == ValueLayout::dynamic ? "?" : std::to_string(size)) + "x";
  return text + element + ">";
}

class Writer {
public:
  explicit Writer(StringRef name) : prefix(StringRef(toAscii(name)).trim('_')) {
    if (prefix.empty() || isDigit(prefix.front()))
      prefix.insert(0, "lib");
    prefix += "_";
    for (StringRef rest = commonDeclarations; rest.contains('$');) {
      rest = rest.split('$').second;
      StringRef word =
          rest.take_while([](char letter) { return isAlpha(letter) || letter == '_'; });
      if (!globals.contains(prefix + word.str()))
        globals.claim(prefix + word.str());
      if (rest.drop_front(word.size()).starts_with("("))
        symbols.push_back(prefix + word.str());
    }
  }

  Interface write(StringRef name, const Image &image,
                  ArrayRef<std::vector<std::string>> argumentNames) {
    std::vector<std::string> wanted;
    for (const library::Function &function : image.functions)
      wanted.push_back(prefix + function.name);
    std::vector<std::string> names =
        claimAll(globals, wanted, [&](StringRef whole) { return escapeGlobal(whole); });
    for (auto [number, function] : enumerate(image.functions))
      addFunction(function, number, names[number], argumentNames[number]);
    append_range(symbols, names);

    std::string guard = "SAREK_LIBRARY_" + prefix + "H";
    std::string header =
        formatv(
            "/* The functions of lib{0}.so, which sarek-compile made for the device \"{1}\". */\n"
            "#ifndef {2}\n#define {2}\n\n",
            forComment(name), image.device, guard)
            .str() +
        withPrefix(commonDeclarations) + aggregates +
        (arrays.empty() ? "" : arrayIntroduction.str() + arrays) +
        "\n/* Each of these returns once its work is complete. A result that is NULL is dropped. "
        "*/\n" +
        prototypes + "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
    return {header, withPrefix(commonDefinitions) + definitions, symbols};
  }

private:
  std::string withPrefix(StringRef text) const { return join(split(text, '$'), prefix); }

  /// Of a name that starts with the prefix. It never ends in `_`, as an escaped local name may.
  std::string escapeGlobal(StringRef whole) const {
    std::string name = StringRef(toAscii(whole)).rtrim('_').str();
    return name.size() < prefix.size() || isReserved(name) || isInCLibrary(name) ? name + "_0"
                                                                                 : name;
  }

  std::string claimGlobal(const std::string &name) {
    return globals.claim(escapeGlobal(prefix + name));
  }

  /// Of fields, cases or parameters, which must not hide a type.
  std::vector<std::string> claimLocals(NameSet &scope, ArrayRef<std::string> wanted) const {
    return claimAll(scope, wanted, [&](StringRef original) {
      static const Regex reservedStart("^($|[0-9]|_[A-Z]|_$)");
      std::string name = toAscii(original);
      if (reservedStart.match(name))
        name.insert(0, "v");
      bool clashes = isReserved(name) || StringRef(name).starts_with(prefix);
      return clashes && name.back() != '_' ? name + "_" : name;
    });
  }

  std::vector<std::string> partNames(const ElementLayout &aggregate) const {
    NameSet scope;
    return claimLocals(scope,
                       map_to_vector(aggregate.parts, [](auto &part) { return part.partName; }));
  }

  /// The C type of a scalar or an aggregate. It declares an aggregate on its first use.
  std::string typeOf(const ElementLayout &element, bool isUnsigned = false) {
    if (!element.isAggregate())
      return scalarNames(element, isUnsigned).second;
    // Two types may have one name.
    std::string key = encode(element.kind, element.name, element.parts);
    if (auto known = types.find(key); known != types.end())
      return known->second;

    std::string name = types[key] = claimGlobal(element.name);
    std::vector<std::string> layout = {formatv("sizeof({0}) == {1}", name, element.size)};
    auto field = [&](const ElementLayout &part, StringRef member, StringRef path, uint64_t start) {
      layout.push_back(
          formatv("offsetof({0}, {1}{2}) == {3}", name, path, member, start + part.offset));
      std::string declaration = typeOf(part) + " " + member.str() + ";";
      bool isHalf = !part.isAggregate() && StringRef(part.name).ends_with("f16");
      return isHalf ? declaration + " /* " + part.name + " */" : declaration;
    };

    std::string body, tags;
    if (element.kind == ElementLayout::Kind::Variant) {
      std::vector<std::string> tagNames;
      for (auto [part, member] : zip(element.parts, partNames(element))) {
        tagNames.push_back(claimGlobal(name.substr(prefix.size()) + "_" + part.partName));
        std::vector<std::string> values;
        for (const ElementLayout &value : part.parts)
          values.push_back(field(value, value.partName, "payload." + member + ".", part.offset));
        if (!values.empty())
          body += wrap("    struct { ", values, "", " } " + member + ";\n", "      ");
      }
      body = "  int32_t tag;\n" + (body.empty() ? "" : "  union {\n" + body + "  } payload;\n");
      tags = wrap("enum { ", tagNames, ",", " };\n");
    } else {
      for (auto [part, member] : zip(element.parts, partNames(element)))
        body += "  " + field(part, member, "", 0) + "\n";
    }
    aggregates +=
        "\n" + tags + "typedef struct " + name + " {\n" + body + "} " + name + ";\n" +
        wrap("typedef char " + claimGlobal(name.substr(prefix.size()) + "_has_its_layout") + "[",
             layout, " &&", " ? 1 : -1];\n");
    return name;
  }

  std::string typeOf(const ValueLayout &value) {
    std::string element = typeOf(value.element, value.isUnsigned);
    if (value.kind == ValueLayout::Kind::Element)
      return element;
    bool isTensor = value.kind == ValueLayout::Kind::Tensor;
    size_t rank = value.shape.size();
    std::string wanted =
        formatv("{0}_{1}_{2}d", isTensor ? "tensor" : "memref",
                value.element.isAggregate() ? element.substr(prefix.size())
                                            : scalarNames(value.element, value.isUnsigned).first,
                rank);
    // A record may be named as a scalar is.
    auto [known, isNew] = types.try_emplace(encode(wanted, element));
    if (isNew) {
      known->second = claimGlobal(wanted);
      arrays += "\ntypedef struct " + known->second + " {\n  " + (isTensor ? "const " : "") +
                element + " *data;\n" +
                (rank ? "  int64_t shape[" + std::to_string(rank) + "];\n" : "") + "  " + prefix +
                "buffer *buffer;\n} " + known->second + ";\n";
    }
    return known->second;
  }

  void addFunction(const library::Function &function, size_t number, const std::string &name,
                   std::vector<std::string> names) {
    const auto &[arguments, results] = function.signature;
    std::vector<std::string> inSource, resultsInSource;
    for (auto [argument, value] : zip(names, arguments))
      inSource.push_back(forComment("%" + argument + ": " + abridge(value)));
    for (const ValueLayout &value : results)
      resultsInSource.push_back(forComment(abridge(value)));
    std::string returned = join(resultsInSource, ", ");
    prototypes +=
        "\n" +
        wrap("/* @" + forComment(function.name) + "(", inSource, ",",
             (results.size() == 1 ? ") -> " + returned : ") -> (" + returned + ")") + " */\n",
             " *     ");

    NameSet scope;
    scope.claim("device");
    names = claimLocals(scope, names);
    // The definition has names of its own, which can hide nothing that it uses.
    std::vector<std::string> declared = {prefix + "device *device"}, defined = declared;
    std::string in, out;
    for (auto [position, value] : enumerate(arguments)) {
      declared.push_back(typeOf(value) + " " + names[position]);
      defined.push_back(formatv("{0} a{1}", typeOf(value), position));
      in += formatv("&a{0}, ", position);
    }
    for (auto [position, value] : enumerate(results)) {
      std::string result = results.size() == 1 ? "result" : "result" + std::to_string(position);
      declared.push_back(typeOf(value) + " *" + scope.claim(result));
      defined.push_back(formatv("{0} *r{1}", typeOf(value), position));
      out += formatv("r{0}, ", position);
    }
    std::string opening = prefix + "error *" + name + "(";
    prototypes += wrap(opening, declared, ",", ");\n");
    definitions += opening + join(defined, ", ") + ") {\n  const void *in[] = {" + in +
                   "0};\n  void *out[] = {" + out + "0};\n  return sarekLibraryCall(device, " +
                   std::to_string(number) + ", in, out);\n}\n";
  }

  std::string prefix;
  NameSet globals;
  /// The names of the structs that are declared so far.
  StringMap<std::string> types;
  std::vector<std::string> symbols;
  std::string aggregates, arrays, prototypes, definitions;
};

} // namespace

Interface library::writeInterface(StringRef name, const Image &image,
                                  ArrayRef<std::vector<std::string>> argumentNames) {
  return Writer(name).write(name, image, argumentNames);
}
