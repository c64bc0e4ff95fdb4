// A compiled program: from leaves to slots, and from slots to Python values.
#ifndef SAREK_PYTHON_PROGRAM_H
#define SAREK_PYTHON_PROGRAM_H

#include "Arguments.h"

namespace sarek::python {

/// What a result turns into.
struct Output {
  enum class Form : uint8_t { Array, Scalar, Bool, Int, Float, Bytes };

  Form form;
  /// Of an array, or of a scalar, which is an `sk.Array` too.
  nb::object element;
};

class Program {
public:
  /// Each source is a file name and the file's bytes. All but the first are libraries.
  Program(Device &device, const nb::list &sources, const char *entry, bool unchecked);
  Program(const Program &) = delete;
  ~Program();

  /// The arrays must all be on the program's device, and addressable. Fills `results` with a value
  /// for each of `outputs`, or returns the error.
  SarekError *run(const Arguments &arguments, const nb::tuple &outputs, nb::tuple &results) const;

  SarekProgram *handle = nullptr;

private:
  struct Result {
    size_t slot, rank, size;
    bool isArray;
  };

  nb::object convert(const Result &result, const Output &output, const SarekSlot *slots,
                     const Memory &memory, const Arguments &arguments) const;

  Device &device;
  std::vector<Result> resultLayout;
  size_t resultSlots = 0;
};

/// Calls what `table`, one of the package's `Specialisations`, has for these arguments. `sizes` are
/// those of a launch.
nb::object call(nb::handle table, const nb::tuple &positional, const nb::dict &keywords,
                const nb::tuple &sizes);

} // namespace sarek::python

#endif // SAREK_PYTHON_PROGRAM_H
