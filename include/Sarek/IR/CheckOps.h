// Run-time checks.
#ifndef SAREK_IR_CHECKOPS_H
#define SAREK_IR_CHECKOPS_H

#include "Sarek/IR/Dialect.h"

#define GET_OP_CLASSES
#include "Sarek/IR/CheckOps.h.inc"

#endif // SAREK_IR_CHECKOPS_H
