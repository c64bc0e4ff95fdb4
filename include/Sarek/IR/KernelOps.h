// Kernels, their launches, and what their threads can do.
#ifndef SAREK_IR_KERNELOPS_H
#define SAREK_IR_KERNELOPS_H

#include "Sarek/IR/Dialect.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <array>

#define GET_OP_CLASSES
#include "Sarek/IR/KernelOps.h.inc"

#endif // SAREK_IR_KERNELOPS_H
