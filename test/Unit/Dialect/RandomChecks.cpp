#include "RandomChecks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

#include <random>

using namespace llvm;

namespace {

struct Integer {
  std::string name;
  StringRef type;
};

unsigned widthOf(StringRef type) { return type == "i8" ? 8 : type == "i32" ? 32 : 64; }

class Writer {
public:
  explicit Writer(uint64_t seed) : random(seed) {}

  std::string program() {
    line("func.func @main({0}, %array: tensor<?xi32>) {{", parameters);
    visible = arguments;
    visible.push_back(define("index", "tensor.dim %array, {0} : tensor<?xi32>", index(0).name));
    statements(0);
    launch();
    line("return }");
    return kernels + text;
  }

private:
  size_t below(size_t limit) { return random() % limit; }
  StringRef oneOf(ArrayRef<StringRef> words) { return words[below(words.size())]; }
  StringRef anyType() { return oneOf({"index", "index", "i32", "i8", "i8"}); }
  Integer fresh(StringRef type) { return {"%v" + std::to_string(names++), type}; }

  template <typename... Parts>
  void line(const char *format, const Parts &...parts) {
    text += formatv(format, parts...).str() + "\n";
  }

  template <typename... Parts>
  Integer define(StringRef type, const char *format, const Parts &...parts) {
    Integer result = fresh(type);
    text += result.name + " = ";
    line(format, parts...);
    return result;
  }

  Integer constant(int64_t value, StringRef type) {
    return define(type, "arith.constant {0} : {1}", value, type);
  }
  Integer index(int64_t value) { return constant(value, "index"); }

  Integer apply(StringRef op, const Integer &a, const Integer &b) {
    return define(a.type, "arith.{0} {1}, {2} : {3}", op, a.name, b.name, a.type);
  }

  Integer convert(const Integer &from, StringRef type) {
    if (from.type == type)
      return from;
    StringRef op = from.type == "index" || type == "index" ? oneOf({"index_cast", "index_castui"})
                   : widthOf(type) < widthOf(from.type)    ? "trunci"
                                                           : oneOf({"extsi", "extui"});
    visible.push_back(define(type, "arith.{0} {1} : {2} to {3}", op, from.name, from.type, type));
    return visible.back();
  }

  /// Recent values are the likeliest, since they are related to one another.
  Integer recent() {
    if (below(5) == 0)
      return arguments[below(arguments.size())];
    return visible[visible.size() - 1 - below(std::min(visible.size(), 2 + below(12)))];
  }

  Integer operand(StringRef type) {
    if (below(3) != 0)
      return convert(recent(), type);
    int64_t greatest = maxIntN(widthOf(type));
    const int64_t values[] = {0, 0, 1, 1, 2, 3, 4, 7, 16, 100, -1, -2, greatest, -greatest - 1};
    return constant(values[below(std::size(values))], type);
  }

  /// A count that is small, in a way that the prover can see only in part.
  Integer few(StringRef type) {
    Integer any = operand(type);
    return below(2) ? apply("andi", any, constant(3, type))
                    : apply("minui", any, constant(4, type));
  }

  Integer comparison() {
    Integer a = recent(), b = operand(a.type);
    if (below(2))
      std::swap(a, b);
    StringRef predicate =
        oneOf({"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ult", "ule", "ugt", "uge"});
    return define("i1", "arith.cmpi {0}, {1}, {2} : {3}", predicate, a.name, b.name, a.type);
  }

  Integer condition() {
    Integer first = comparison();
    if (below(4) != 0)
      return first;
    if (below(3) == 0)
      return apply("xori", first, define("i1", "arith.constant true"));
    Integer second = comparison();
    if (below(4) != 0)
      return apply(oneOf({"andi", "ori"}), first, second);
    return define("i1", "arith.select {0}, {1}, {2} : i1", comparison().name, first.name,
                  second.name);
  }

  void probe(const Integer &holds) {
    Integer result =
        define("i1", R"(sarek.check {0} : i1 if {0}, "{1}")", holds.name, sarek::probeMessage);
    line(R"(cf.assert {0}, "{1}")", result.name, sarek::probeMessage);
  }

  void compute() {
    Integer a = recent(), b = operand(a.type);
    if (below(4) == 0)
      std::swap(a, b);
    if (below(8) == 0)
      return visible.push_back(define(a.type, "arith.select {0}, {1}, {2} : {3}", condition().name,
                                      a.name, b.name, a.type));
    visible.push_back(
        apply(oneOf({"addi",  "addi",  "addi",  "subi",       "subi",      "muli",
                     "muli",  "divsi", "divui", "floordivsi", "ceildivsi", "ceildivui",
                     "remsi", "remui", "shli",  "shrsi",      "shrui",     "andi",
                     "ori",   "xori",  "minsi", "maxsi",      "minui",     "maxui"}),
              a, b));
    // A result lies on one side of its operands only until it wraps.
    Integer result = visible.back(), other = below(4) ? (below(3) ? a : b) : constant(0, a.type);
    for (StringRef predicate : {oneOf({"slt", "sle", "ult"}), oneOf({"sgt", "sge"})})
      probe(define("i1", "arith.cmpi {0}, {1}, {2} : {3}", predicate, result.name, other.name,
                   a.type));
  }

  Integer advance(const Integer &carried) {
    StringRef op = oneOf({"addi", "subi", "muli", "divsi", "divui", "shli", "shrsi", "shrui"});
    return apply(op, carried, below(3) ? constant(1 + below(2), carried.type) : few(carried.type));
  }

  void body(unsigned depth, ArrayRef<Integer> bound) {
    SaveAndRestore outer(visible);
    append_range(visible, bound);
    statements(depth + 1);
  }

  void branch(unsigned depth) {
    line("scf.if {0} {{", condition().name);
    body(depth, {});
    line("} else {{");
    body(depth, {});
    line("}");
  }

  void forLoop(unsigned depth) {
    StringRef type = anyType();
    Integer from = operand(type), step = constant(1 + below(2) * below(4), type);
    Integer to = apply("addi", from, apply("addi", few(type), few(type)));
    Integer first = operand(anyType()), counter = fresh(type), carried = fresh(first.type);
    define(first.type,
           "scf.for {0} {1} = {2} to {3} step {4} iter_args({5} = {6}) -> ({7}) : {8} {{",
           below(4) ? "" : "unsigned", counter.name, from.name, to.name, step.name, carried.name,
           first.name, first.type, type);
    body(depth, {carried, counter});
    SaveAndRestore outer(visible);
    line("scf.yield {0} : {1} }", advance(carried).name, first.type);
  }

  void whileLoop(unsigned depth) {
    Integer first = operand(anyType()), zero = index(0);
    Integer before = fresh(first.type), after = fresh(first.type);
    Integer rounds = fresh("index"), done = fresh("index");
    line("{0}:2 = scf.while ({1} = {2}, {3} = {4}) : ({5}, index) -> ({5}, index) {{",
         fresh("").name, before.name, first.name, rounds.name, zero.name, first.type);
    SaveAndRestore outer(visible);
    {
      SaveAndRestore test(visible);
      visible.push_back(before);
      probe(condition());
      Integer early = define("i1", "arith.cmpi slt, {0}, {1} : index", rounds.name, index(6).name);
      line("scf.condition({0}) {1}, {2} : {3}, index", apply("andi", early, comparison()).name,
           before.name, rounds.name, first.type);
    }
    line("} do {{ ^bb0({0}: {1}, {2}: index):", after.name, first.type, done.name);
    body(depth, {done, after});
    Integer next = advance(after);
    line("scf.yield {0}, {1} : {2}, index }", next.name, apply("addi", done, index(1)).name,
         first.type);
  }

  void fusedLoop(unsigned depth) {
    Integer point = fresh("index");
    define("", "sarek.fused [{0}] -> tensor<?xindex> ({1}: index) {{", few("index").name,
           point.name);
    body(depth, {point});
    line("sarek.yield {0} : index }", point.name);
  }

  void launch() {
    bool isGrid = below(2);
    std::vector<Integer> passed;
    for (const Integer &argument : arguments)
      passed.push_back(operand(argument.type));
    auto nameOf = [](const Integer &value) { return value.name; };
    Integer across = few("index"), down = few("index");
    line("sarek.launch @k {0}({1}, {2}) {3} args({4} : index, index, i32, i32, i8, i8)",
         isGrid ? "grid" : "range", across.name, down.name, isGrid ? "block(3)" : "",
         join(map_range(passed, nameOf), ", "));

    SaveAndRestore host(text, std::string());
    SaveAndRestore isolated(visible, arguments);
    SaveAndRestore level(inKernel, true);
    line("sarek.kernel @k({0}) {{", parameters);
    for (unsigned count = 0; count < 3; ++count) {
      StringRef position = oneOf({"global_id", "thread_id", "block_id", "block_dim", "grid_dim"});
      visible.push_back(define("index", "sarek.{0} {1}", isGrid ? position : "global_id",
                               oneOf({"x", "x", "y", "z"})));
    }
    statements(0);
    line("sarek.return }");
    kernels = text;
  }

  void statements(unsigned depth) {
    constexpr unsigned deepest = 2;
    for (size_t count = (depth == 0 ? 12 : 4) + below(8); count != 0; --count) {
      size_t kind = below(depth < deepest ? 24 : 19);
      if (kind < 12)
        compute();
      else if (kind < 19)
        probe(condition());
      else if (kind < 21)
        branch(depth);
      else if (kind == 21)
        forLoop(depth);
      else if (kind == 22)
        whileLoop(depth);
      else if (!inKernel)
        fusedLoop(depth);
      if (below(150) == 0)
        line(R"(sarek.assert {0}, "assumed")", condition().name);
    }
  }

  static constexpr StringRef parameters = "%a: index, %b: index, %c: i32, %d: i32, %e: i8, %f: i8";
  const std::vector<Integer> arguments = {{"%a", "index"}, {"%b", "index"}, {"%c", "i32"},
                                          {"%d", "i32"},   {"%e", "i8"},    {"%f", "i8"}};
  std::mt19937_64 random;
  std::string text, kernels;
  std::vector<Integer> visible;
  unsigned names = 0;
  bool inKernel = false;
};

} // namespace

std::string sarek::randomChecks(uint64_t seed) { return Writer(seed).program(); }
