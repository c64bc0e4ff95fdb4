// Describes the integers of a program as polynomials, and decides conditions on them.
//
// Addition, subtraction and multiplication are exact modulo 2^width, so a value has a *form* that
// it equals up to wrapping, whatever happened on the way. Its *exact* value, as a signed number, is
// that form only once the form is proven to fit the type. Anything else is an unknown with bounds.
//
// A walk in program order tells this class what holds where. It looks at a value only when asked.
#ifndef SAREK_DIALECT_ANALYSIS_INDEXFORMS_H
#define SAREK_DIALECT_ANALYSIS_INDEXFORMS_H

#include "Dialect/Analysis/Prover.h"
#include "Sarek/IR/KernelOps.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/ScopedHashTable.h"

#include <variant>

namespace sarek {

class IndexForms {
  using ValueTable = llvm::ScopedHashTable<mlir::Value, Polynomial>;
  using SizeTable = llvm::ScopedHashTable<std::pair<mlir::Value, unsigned>, Polynomial>;

public:
  /// What is learnt while a scope lives is forgotten when it ends.
  class Scope {
  public:
    explicit Scope(IndexForms &analysis);
    ~Scope() { analysis.launched = launched; }

  private:
    IndexForms &analysis;
    Prover::Scope facts;
    ValueTable::ScopeTy forms, exactValues;
    SizeTable::ScopeTy sizes;
    LaunchOp launched;
  };

  /// An unknown is a signed value, a size of an array, or a quotient that is rounded down.
  struct Size {
    mlir::Value array;
    unsigned dimension;
  };
  struct Quotient {
    Polynomial dividend;
    Number divisor;
  };
  using Meaning = std::variant<mlir::Value, Size, Quotient>;
  const Meaning &meaningOf(Unknown unknown) const { return meanings[unknown.number]; }

  /// What it takes for an `i1` to be `expected` here.
  Premise holds(mlir::Value condition, bool expected = true);
  void assume(mlir::Value condition, bool expected = true);
  /// Until the scope ends, a premise may mention what is defined before `op`.
  void allowPremises(mlir::Operation *op);

  // What holds in a body. Each is called where the op stands, in a scope of its own.
  void enterBody(FusedOp loop);
  void enterBody(mlir::scf::ForOp loop);
  void enterKernel(LaunchOp launch, KernelOp kernel);
  /// For the whole loop; `enterBody` adds to it once the condition has held.
  void enterLoop(mlir::scf::WhileOp loop);
  void enterBody(mlir::scf::WhileOp loop);

private:
  /// Counts the nesting and the work of one question, both of which are limited.
  class Step {
  public:
    explicit Step(IndexForms &analysis);
    ~Step() { --analysis.depth; }
    bool isTooMany() const;

  private:
    IndexForms &analysis;
  };

  Polynomial formOf(mlir::Value value);
  Polynomial exact(mlir::Value value);
  Polynomial sizeOf(mlir::Value array, unsigned dimension);

  Polynomial describe(mlir::Value value);
  Polynomial describeUnsigned(mlir::Value result, mlir::Value narrow);
  Polynomial describeShift(mlir::Operation *op);
  Polynomial describeQuotient(mlir::Operation *op, const Polynomial &divisor);
  Polynomial describeRemainder(mlir::Operation *op);
  Polynomial describeBitwise(mlir::Operation *op);
  Polynomial describeExtreme(mlir::Operation *op);
  Polynomial describeSelect(mlir::arith::SelectOp select);
  Polynomial describePosition(mlir::Operation *op, Axis axis);

  std::vector<Fact> consequences(mlir::Value condition, bool expected);
  std::vector<Fact> consequences(mlir::arith::CmpIOp comparison, bool expected);
  Premise holds(mlir::arith::CmpIOp comparison, bool expected);

  /// Looks for bounds that a loop keeps on a value that it carries.
  void boundCarried(mlir::BlockArgument carried, mlir::Value initial, mlir::Value next,
                    llvm::function_ref<void()> enterIteration);

  static unsigned widthOf(mlir::Value integer);
  unsigned levelOf(mlir::Value value) const;
  unsigned levelOf(mlir::Region *region) const;
  Unknown addUnknown(Meaning meaning, unsigned level, Number least, Number greatest);
  /// An unknown that may be any value of its type.
  Unknown addUnknown(mlir::Value value);
  Polynomial divide(const Polynomial &dividend, Number divisor);
  Premise isNotNegative(const Polynomial &value) { return prover.atMost(0, value); }
  void boundBetween(Unknown unknown, const Polynomial &least, const Polynomial &greatest,
                    const Premise &given);

  Prover prover;
  std::vector<Meaning> meanings;
  ValueTable forms, exactValues;
  SizeTable sizes;
  /// The launch whose kernel the walk is in, with its thread and block ids along each axis.
  LaunchOp launched;
  std::array<Polynomial, 3> threadIds, blockIds;
  unsigned depth = 0, work = 0;
};

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_INDEXFORMS_H
