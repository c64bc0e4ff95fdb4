// The array ops: map, reduce, scan and the arrays that are only index arithmetic.
#ifndef SAREK_IR_ARRAYOPS_H
#define SAREK_IR_ARRAYOPS_H

#include "Sarek/IR/Dialect.h"

#define GET_OP_CLASSES
#include "Sarek/IR/ArrayOps.h.inc"

#endif // SAREK_IR_ARRAYOPS_H
