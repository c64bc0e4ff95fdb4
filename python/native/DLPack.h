// Arrays to and from other libraries, in the capsules of DLPack 1.0 and of earlier versions.
#ifndef SAREK_PYTHON_DLPACK_H
#define SAREK_PYTHON_DLPACK_H

#include "Array.h"

namespace sarek::python {

/// Consumes a capsule. Its producer gets the memory back once the array has gone, and the device
/// has finished with it.
Array fromCapsule(nb::handle capsule);

/// Gives producers the memory that devices have finished with.
void returnFinishedImports();

/// `typeCode` is DLPack's for the element. The strides must be whole elements.
nb::object toCapsule(nb::handle array, uint8_t typeCode, bool versioned, bool isCopy);

} // namespace sarek::python

#endif // SAREK_PYTHON_DLPACK_H
