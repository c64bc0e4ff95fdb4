// The op that names an entry of the registry.
#ifndef SAREK_IR_INTRINSICOPS_H
#define SAREK_IR_INTRINSICOPS_H

#include "Sarek/IR/Dialect.h"

#define GET_OP_CLASSES
#include "Sarek/IR/IntrinsicOps.h.inc"

#endif // SAREK_IR_INTRINSICOPS_H
