// The two forms that an aggregate takes once its type is gone, and the way between them.
//
// As a value it is a list of scalars. A record is its fields, one after another. A variant is its
// tag and then slots, which cases share where their types agree; a slot that the present case does
// not use holds any value.
//
//   variant<"Shape", Circle(f32), Rect(f32, f32), Count(i8)>   ->   i32, f32, f32, i8
//
// In memory it is C's bytes, seen as a run of words. A word is an integer as wide as the
// aggregate's alignment, so no scalar lies across two words, and every access is aligned.
#ifndef SAREK_DIALECT_TRANSFORMS_SCALARFORM_H
#define SAREK_DIALECT_TRANSFORMS_SCALARFORM_H

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/Types.h"

namespace sarek {

mlir::IntegerType wordType(mlir::Type aggregate);
int64_t wordCount(mlir::Type aggregate);

/// Knows the scalars of each type that it has met.
class ScalarForms {
public:
  /// A scalar is a list of one.
  llvm::ArrayRef<mlir::Type> typesOf(mlir::Type element) { return formOf(element).types; }

  /// The part of a record's scalars that is one field.
  llvm::MutableArrayRef<mlir::Value> field(RecordType record, unsigned number,
                                           llvm::MutableArrayRef<mlir::Value> scalars);

  /// The scalars of a variant from those of its payload, and back.
  Values construct(Emitter &e, VariantType variant, unsigned tag, mlir::ValueRange payload);
  Values payload(VariantType variant, unsigned tag, mlir::ValueRange scalars);

  /// The words of an aggregate, with zeros for padding, and back.
  Values pack(Emitter &e, mlir::Type aggregate, mlir::ValueRange scalars);
  Values unpack(Emitter &e, mlir::Type aggregate, mlir::ValueRange words);

private:
  struct Form {
    llvm::SmallVector<mlir::Type> types;
    /// Of a record: where each field starts in `types`.
    llvm::SmallVector<unsigned> starts;
    /// Of a variant: for each case, where each scalar of its payload is in `types`.
    llvm::SmallVector<llvm::SmallVector<unsigned>> slots;
  };
  class Packer;
  class Unpacker;

  const Form &formOf(mlir::Type element);
  Form variantForm(VariantType variant);

  llvm::DenseMap<mlir::Type, std::unique_ptr<Form>> forms;
};

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_SCALARFORM_H
