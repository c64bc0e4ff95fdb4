// Reference-counted device buffers.
#ifndef SAREK_IR_BUFFEROPS_H
#define SAREK_IR_BUFFEROPS_H

#include "Sarek/IR/Dialect.h"

#define GET_OP_CLASSES
#include "Sarek/IR/BufferOps.h.inc"

#endif // SAREK_IR_BUFFEROPS_H
