// The loop that array ops become, and the region that runs across vector lanes.
#ifndef SAREK_IR_NESTOPS_H
#define SAREK_IR_NESTOPS_H

#include "Sarek/IR/ArrayOps.h"

#define GET_OP_CLASSES
#include "Sarek/IR/NestOps.h.inc"

#endif // SAREK_IR_NESTOPS_H
