// The ops that build records, tuples and variants, and take them apart.
#ifndef SAREK_IR_AGGREGATEOPS_H
#define SAREK_IR_AGGREGATEOPS_H

#include "Sarek/IR/Dialect.h"
#include "Sarek/IR/Types.h"

#define GET_OP_CLASSES
#include "Sarek/IR/AggregateOps.h.inc"

#endif // SAREK_IR_AGGREGATEOPS_H
