// Which values are the same for all threads of a group that compute them together: the lanes of a
// CPU vector, a subgroup or a block. A counter inside a loop that some threads leave early is
// uniform; the same counter after the loop is not.
#ifndef SAREK_DIALECT_ANALYSIS_UNIFORMITY_H
#define SAREK_DIALECT_ANALYSIS_UNIFORMITY_H

#include "Dialect/Analysis/VaryingBits.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace sarek {

/// The threads of a block along x, y and z.
using BlockShape = std::array<int64_t, 3>;

class Uniformity {
public:
  /// Across each `sarek.lanes` region of a function. All else in it is uniform.
  static Uniformity acrossLanes(mlir::Operation *function);
  static Uniformity acrossSubgroup(mlir::Operation *kernel, BlockShape shape);
  /// In a task, the block is a `sarek.lanes` region, and again all else is uniform.
  static Uniformity acrossBlock(mlir::Operation *kernel, BlockShape shape);

  bool isUniform(mlir::Value value) const { return !bits.lookup(value).varying; }
  /// The condition, bound or selector that sends threads different ways through `op`, if any does.
  mlir::Value divergesOn(mlir::Operation *op) const;
  /// The same question in the function that `call` reaches, given these arguments.
  const Uniformity &inside(mlir::func::CallOp call) const { return *callees.lookup(call); }
  mlir::Operation *getFunction() const { return function; }

  /// The lanes of a subgroup. What is uniform across these is uniform across a smaller one too.
  static constexpr int64_t subgroupSize = 32;

private:
  enum class Group : uint8_t { Lanes, Subgroup, Block };
  struct Context;

  Uniformity(mlir::Operation *function, std::shared_ptr<Context> context)
      : function(function), context(context.get()), ownedContext(std::move(context)) {
    visit(function->getRegion(0).front());
  }
  Uniformity(mlir::Operation *function, Context &context, llvm::ArrayRef<VaryingBits> arguments);

  void visit(mlir::Block &block);
  void visit(mlir::Operation *op);
  void visitBranch(mlir::Operation *op);
  void visitFor(mlir::scf::ForOp loop);
  void visitWhile(mlir::scf::WhileOp loop);
  void visitCall(mlir::func::CallOp call);
  VaryingBits evaluate(mlir::Operation *op) const;
  VaryingBits threadId(unsigned axis) const;

  void set(mlir::Value value, VaryingBits known);
  /// Lets `targets` also stand for `sources`. Returns whether that says anything new.
  bool merge(mlir::ValueRange targets, mlir::ValueRange sources, bool divergent = false);

  mlir::Operation *function;
  Context *context;
  std::shared_ptr<Context> ownedContext;
  bool insideLanes = false;
  llvm::DenseMap<mlir::Value, VaryingBits> bits;
  llvm::DenseMap<mlir::Operation *, const Uniformity *> callees;
};

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_UNIFORMITY_H
