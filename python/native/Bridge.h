// What every part of the module needs in order to go between Python and the C interface.
#ifndef SAREK_PYTHON_BRIDGE_H
#define SAREK_PYTHON_BRIDGE_H

#include <Sarek/sarek.h>
#include <nanobind/nanobind.h>

namespace sarek::python {

namespace nb = nanobind;

/// The parts of the package that decide what is not worth deciding here. `_native.pyi` has their
/// types.
struct Hooks {
  nb::object arrayClass;
  nb::object chosenDevice;
  nb::object openDevice;
  nb::object elementOfDtype;
  nb::object dtypeOfDLPack;
  nb::object handlingOf;
  nb::object staticType;
  nb::object stage;
  nb::object exceptionFor;
};

Hooks &hooks();

/// A string for looking up attributes quickly. It is never freed.
nb::handle intern(const char *text);

void retakeGil(PyThreadState *state);

/// For whatever may wait: the thread that it waits for may need the GIL, to look for Ctrl-C.
template <typename Action>
SarekError *withoutGil(Action action) {
  PyThreadState *state = PyEval_SaveThread();
  SarekError *error = action();
  retakeGil(state);
  return error;
}

/// Takes over `error`. An interrupted run has no exception of its own, so this throws the signal
/// handler's.
nb::object exceptionFor(SarekError *error);

/// Takes over `error`, and raises it unless it is null.
void check(SarekError *error);

} // namespace sarek::python

#endif // SAREK_PYTHON_BRIDGE_H
