#include "Bridge.h"

#include <cstring>
#include <memory>
#include <unistd.h>

namespace sarek::python {

Hooks &hooks() {
  // Never destroyed, since the interpreter has gone by then. The module's other tables do likewise.
  static Hooks &instance = *new Hooks;
  return instance;
}

nb::handle intern(const char *text) { return PyUnicode_InternFromString(text); }

void retakeGil(PyThreadState *state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // At exit Python ends a daemon thread by unwinding it, and destructors need the GIL.
    while (true)
      pause();
  }
}

nb::object exceptionFor(SarekError *error) {
  std::unique_ptr<SarekError, void (*)(SarekError *)> owned(error, sarekReleaseError);
  if (PyErr_Occurred())
    throw nb::python_error();
  auto decode = [](const char *text) {
    return nb::steal(PyUnicode_DecodeUTF8(text, std::strlen(text), "surrogateescape"));
  };
  return hooks().exceptionFor(int(sarekErrorKind(error)), decode(sarekErrorMessage(error)),
                              decode(sarekErrorText(error)), decode(sarekErrorFile(error)),
                              sarekErrorLine(error), sarekErrorColumn(error));
}

void check(SarekError *error) {
  if (!error)
    return;
  nb::object exception = exceptionFor(error);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

} // namespace sarek::python
