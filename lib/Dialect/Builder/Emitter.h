// A small typed layer over OpBuilder, so that code that emits IR looks like the code it makes:
//
//   e.loop(0, count, 1, [&](Scalar i) {
//     e.when(i < limit, [&] { e.store(e.load(source, i * 2), destination, i); });
//   });
#ifndef SAREK_DIALECT_BUILDER_EMITTER_H
#define SAREK_DIALECT_BUILDER_EMITTER_H

#include "mlir/IR/Builders.h"

namespace sarek {

class Emitter;

using Values = llvm::SmallVector<mlir::Value>;

/// A value, or an integer literal that takes the type of whatever it meets.
class Term {
public:
  Term(mlir::Value value) : value(value) {}
  template <std::integral Integer>
  Term(Integer literal) : literal(static_cast<int64_t>(literal)) {}

  mlir::Value as(Emitter &emitter, mlir::Type type) const;

private:
  mlir::Value value;
  int64_t literal = 0;
};

/// An integer, or a vector of them, whose operators emit ops. Comparison and division are signed;
/// `>>` shifts zeros in.
class Scalar : public mlir::Value {
public:
  Scalar(Emitter &emitter, mlir::Value value) : Value(value), emitter(&emitter) {}
  operator Term() const { return {static_cast<const Value &>(*this)}; }

  Scalar operator+(Term other) const;
  Scalar operator-(Term other) const;
  Scalar operator*(Term other) const;
  Scalar operator/(Term other) const;
  Scalar operator%(Term other) const;
  Scalar operator&(Term other) const;
  Scalar operator|(Term other) const;
  Scalar operator^(Term other) const;
  Scalar operator<<(Term other) const;
  Scalar operator>>(Term other) const;
  Scalar operator~() const;
  Scalar operator<(Term other) const;
  Scalar operator<=(Term other) const;
  Scalar operator>(Term other) const;
  Scalar operator>=(Term other) const;

  // Not operators, because `==` on values already asks whether they are the same value.
  Scalar eq(Term other) const;
  Scalar ne(Term other) const;

  /// Whether `0 <= this < limit`, for a limit that is not negative.
  Scalar isBelow(Term limit) const;
  Scalar min(Term other) const;
  Scalar max(Term other) const;
  /// Division of numbers that are not negative, which is cheaper than the signed kind.
  Scalar floorDiv(Term divisor) const;
  Scalar ceilDiv(Term divisor) const;
  Scalar mod(Term divisor) const;

  /// Truncates or extends to another integer type or `index`.
  Scalar signedTo(mlir::Type type) const;
  Scalar unsignedTo(mlir::Type type) const;

private:
  template <typename Op, typename... Attributes>
  Scalar apply(Term other, Attributes... attributes) const;

  Emitter *emitter;
};

class Emitter : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  /// Emits before `op`, at its location.
  explicit Emitter(mlir::Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {}

  template <typename Op, typename... Arguments>
  Op make(Arguments &&...arguments) {
    return Op::create(*this, getLoc(), std::forward<Arguments>(arguments)...);
  }

  /// Like `make` for an op with one result, which it folds if it can.
  template <typename Op, typename... Arguments>
  Scalar fold(Arguments &&...arguments) {
    return {*this, OpBuilder::createOrFold<Op>(getLoc(), std::forward<Arguments>(arguments)...)};
  }

  Scalar operator()(mlir::Value value) { return {*this, value}; }
  Scalar index(Term term);
  /// A number of any scalar or vector type.
  Scalar constant(int64_t value, mlir::Type type);
  Values zeros(mlir::TypeRange types);

  Scalar select(mlir::Value condition, mlir::Value then, Term otherwise);
  Values select(mlir::Value condition, mlir::ValueRange then, mlir::ValueRange otherwise);

  /// The bits of a scalar as an integer of the same width, and back.
  Scalar toBits(mlir::Value scalar);
  mlir::Value fromBits(Scalar bits, mlir::Type type);

  /// The size of a tensor or memref along one dimension, or along all.
  Scalar dim(mlir::Value array, unsigned dimension);
  Values dims(mlir::Value array);
  Scalar product(mlir::ValueRange sizes);

  Scalar load(mlir::Value buffer, Term at);
  void store(mlir::Value value, mlir::Value buffer, Term at);
  /// One element of each buffer.
  Values loadEach(mlir::ValueRange buffers, Term at);
  void storeEach(mlir::ValueRange values, mlir::ValueRange buffers, Term at);

  void when(mlir::Value condition, llvm::function_ref<void()> then,
            llvm::function_ref<void()> otherwise = nullptr);
  Values choose(mlir::Value condition, llvm::function_ref<Values()> then,
                llvm::function_ref<Values()> otherwise);

  void loop(Term from, Term to, Term step, llvm::function_ref<void(Scalar)> body);
  Values loop(Term from, Term to, Term step, mlir::ValueRange initial,
              llvm::function_ref<Values(Scalar, Values)> body);
  /// Replaces the state by `body(state)` for as long as `condition(state)` holds.
  Values loopWhile(mlir::ValueRange initial, llvm::function_ref<mlir::Value(Values)> condition,
                   llvm::function_ref<Values(Values)> body);

  /// Clones a block with the given arguments, and returns what its terminator was given.
  Values inlineBlock(mlir::Block &block, mlir::ValueRange arguments, mlir::IRMapping &mapping);
  Values inlineBlock(mlir::Block &block, mlir::ValueRange arguments);
};

/// The values of each range, one range after another.
template <typename... Ranges>
Values concatenate(const Ranges &...ranges) {
  Values all;
  (llvm::append_range(all, ranges), ...);
  return all;
}

} // namespace sarek

#endif // SAREK_DIALECT_BUILDER_EMITTER_H
