// Turns each op into closures over slots, once, so that running it looks nothing up.
//
// Structured control flow becomes jumps. The body of an array op becomes a stretch of code that the
// op's own closure runs for each element.
#ifndef SAREK_INTERPRETER_DECODER_H
#define SAREK_INTERPRETER_DECODER_H

#include "Interpreter/Thread.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <deque>

namespace sarek::interp {

/// The entry function, and all that it reaches.
class Program {
public:
  /// Emits a diagnostic on failure.
  mlir::LogicalResult decode(mlir::FunctionOpInterface entry);
  const Function &entry() const { return functions.front().second; }
  /// The function may be decoded later.
  const Function &lookUp(mlir::Operation *user, mlir::SymbolRefAttr name);

private:
  Function &add(mlir::FunctionOpInterface op);

  mlir::SymbolTableCollection symbols;
  std::deque<std::pair<mlir::FunctionOpInterface, Function>> functions;
  llvm::DenseMap<mlir::Operation *, Function *> known;
};

/// An operand that its user keeps or changes.
struct Source {
  /// At the last use, the slot gives up its array, which may then be updated in place.
  Datum take(Thread &thread) const { return isLastUse ? std::move(thread[slot]) : thread[slot]; }
  /// The array itself if nothing else can see it, and otherwise a copy.
  ArrayPtr takeToUpdate(Thread &thread) const;

  Slot slot;
  bool isLastUse;
};
using Sources = llvm::SmallVector<Source, 4>;
Data takeAll(Thread &thread, llvm::ArrayRef<Source> sources);

struct Body {
  Label entry;
  Slots arguments, yielded;
};

class Decoder {
public:
  Decoder(Program &program, Function &function) : program(program), function(function) {}

  mlir::LogicalResult decodeFunction(mlir::FunctionOpInterface op);
  /// Decodes all but the terminator.
  void decodeBlock(mlir::Block &block);
  /// Decodes a region whose terminator gives the results of its op, then jumps to `end`.
  void decodeBranch(mlir::Region &region, Label end);
  /// Makes code for `Thread::runBody`.
  Label decodeApart(llvm::iterator_range<mlir::Block::iterator> ops,
                    mlir::ValueRange arguments = {});
  Body decodeBody(mlir::Region &region);

  Slot slot(mlir::Value value);
  Slots slots(mlir::ValueRange values);
  Slots slots(llvm::ArrayRef<mlir::OpFoldResult> indices);
  /// The static sizes of `type`, with `dynamicSizes` in between.
  Slots sizes(mlir::ShapedType type, mlir::ValueRange dynamicSizes);
  Source source(mlir::OpOperand &operand);
  Sources sources(llvm::MutableArrayRef<mlir::OpOperand> operands);

  template <typename Action>
  void emit(Action action) {
    struct Closure final : Instruction {
      explicit Closure(Action action) : action(std::move(action)) {}
      void run(Thread &thread) const override { action(thread); }
      Action action;
    };
    place(own(new Closure(std::move(action))));
  }
  /// Emits an action that gives the array of `result`, or null if it failed.
  template <typename Action>
  void emitArray(mlir::Value result, Action action) {
    emit([to = slot(result), action = std::move(action)](Thread &t) {
      ArrayPtr array = action(t);
      t[to].array = std::move(array);
    });
  }
  /// All values are read before any is written.
  void emitAssign(mlir::ValueRange to, llvm::MutableArrayRef<mlir::OpOperand> from);
  void emitLoad(mlir::Value result, mlir::Value array, Slots indices);
  void emitJump(Label label);
  Label newLabel() { return own(new Instruction); }
  void place(Instruction *instruction);
  /// Reports why the op that is being decoded cannot run.
  void reject(const llvm::Twine &reason);

  Program &program;
  Function &function;

private:
  Instruction *own(Instruction *instruction);
  void decodeOp(mlir::Operation &op);
  bool checkTypes(mlir::TypeRange types);

  llvm::DenseMap<mlir::Value, Slot> slotOf;
  mlir::Operation *currentOp = nullptr;
  Instruction *last = nullptr;
  bool hasFailed = false;
};

/// Whether `op` runs one of its regions, once.
bool isBranching(mlir::Operation *op);

// Each of these decodes one family of ops, in a file of its own, and returns false for any other.

bool decodeAggregateOp(Decoder &d, mlir::Operation *op);
bool decodeArrayOp(Decoder &d, mlir::Operation *op);
bool decodeBufferOp(Decoder &d, mlir::Operation *op);
bool decodeControlOp(Decoder &d, mlir::Operation *op);
bool decodeElementwiseOp(Decoder &d, mlir::Operation *op);
bool decodeKernelOp(Decoder &d, mlir::Operation *op);
bool decodeMovingOp(Decoder &d, mlir::Operation *op);
bool decodeValueOp(Decoder &d, mlir::Operation *op);
bool decodeViewOp(Decoder &d, mlir::Operation *op);

} // namespace sarek::interp

#endif // SAREK_INTERPRETER_DECODER_H
