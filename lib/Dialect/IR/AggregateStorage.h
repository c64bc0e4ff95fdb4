// What a context keeps for each aggregate type.
#ifndef SAREK_DIALECT_IR_AGGREGATESTORAGE_H
#define SAREK_DIALECT_IR_AGGREGATESTORAGE_H

#include "Sarek/IR/Types.h"

namespace sarek::detail {

struct AggregateStorage : mlir::TypeStorage {
  using KeyTy =
      std::tuple<mlir::StringAttr, llvm::ArrayRef<mlir::StringAttr>, llvm::ArrayRef<mlir::Type>>;

  static AggregateStorage *construct(mlir::TypeStorageAllocator &allocator, const KeyTy &key);
  static llvm::hash_code hashKey(const KeyTy &key) { return llvm::hash_value(key); }
  bool operator==(const KeyTy &key) const { return key == KeyTy(name, labels, members); }

  static const AggregateStorage &of(mlir::Type aggregate) {
    return *static_cast<const AggregateStorage *>(aggregate.getImpl());
  }

  /// Fills in the size, the alignment and the offsets.
  void layOut(mlir::TypeStorageAllocator &allocator);

  mlir::StringAttr name;
  /// The fields of a record, or the cases of a variant with their payloads.
  llvm::ArrayRef<mlir::StringAttr> labels;
  llvm::ArrayRef<mlir::Type> members;

  // The rest follows from the above. It is kept so that no question walks a nested type.
  bool isTuple = false;
  unsigned depth = 0;
  uint64_t parts = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
  /// One list for a record; one for each case of a variant.
  llvm::ArrayRef<llvm::ArrayRef<uint64_t>> offsets;
};

} // namespace sarek::detail

#endif // SAREK_DIALECT_IR_AGGREGATESTORAGE_H
