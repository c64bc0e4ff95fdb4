// Takes a call's Python values apart, into a key that names their types and the leaves that the
// program is given.
#ifndef SAREK_PYTHON_ARGUMENTS_H
#define SAREK_PYTHON_ARGUMENTS_H

#include "Array.h"

namespace sarek::python {

/// A key lists the nodes of each argument's tree, parents first. A node is two items: a code,
/// which is `Node + NodeFlags + count * countUnit`, and a detail.
enum class Node : uint8_t {
  Scalar,  ///< The detail is an element's token, or the type of a Python number.
  Array,   ///< The detail is an element's token, and the count the rank.
  Static,  ///< The detail is None, an int or a string.
  Tuple,   ///< Its `count` items follow.
  Split,   ///< The detail is from the package, and its `count` parts follow.
  Keyword, ///< The detail names the argument that follows.
};
enum NodeFlags : uint8_t { Dense = 8, ReadOnly = 16 };
constexpr long countUnit = 32;

/// What to do with the values of one Python type. Each comes with a detail from the package.
enum class Handling : uint8_t {
  NumPyArray,
  NumPyScalar, ///< The detail is its dtype.
  SarekArray,
  Foreign, ///< The detail gives a value's DLPack capsule, its stream, and whether it is immutable.
  Split,   ///< The detail gives a value's node, its parts, and the bytes of further leaves.
};

/// Stands for the stream of a producer that does not say where it queues its work.
constexpr intptr_t unknownStream = -1;

class Arguments {
public:
  struct Leaf {
    SarekSlot scalar;
    /// The position in `arrays`, or -1 for a scalar.
    int array = -1;
    /// As the key has it.
    bool isDense = false;
  };

  Arguments();

  /// `table` says which arguments are static.
  void addCall(nb::handle table, const nb::tuple &positional, const nb::dict &keywords);
  void add(nb::handle value);
  /// A leaf with no node.
  void addSize(nb::handle size);
  /// The key of the values that were added since the last one was taken.
  nb::tuple takeKey();

  /// Puts the work so far before whatever the arrays' producers queue next.
  void orderBeforeProducers() const;

  std::vector<Leaf> leaves;
  std::vector<Array> arrays;

private:
  void addNode(Node node, nb::handle detail, size_t count = 0, int flags = 0);
  void addScalar(nb::handle token, const void *bytes, size_t size);
  void addStatic(nb::handle value);
  void addArray(Array array, nb::handle source);
  void addSarekArray(nb::handle value);
  void addForeign(nb::handle value, const nb::tuple &exported);
  void addSplit(const nb::tuple &split);
  void addParts(nb::handle tuple);

  std::vector<nb::object> nodes;
  std::vector<std::pair<Device *, intptr_t>> streams;
};

} // namespace sarek::python

#endif // SAREK_PYTHON_ARGUMENTS_H
