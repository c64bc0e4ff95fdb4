// Aggregates: records, tuples and variants. Layout.h says where their bytes lie.
#ifndef SAREK_IR_TYPES_H
#define SAREK_IR_TYPES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

namespace sarek {

namespace detail {
struct AggregateStorage;
} // namespace detail

/// How many aggregates may be nested in one another.
constexpr unsigned deepestAggregate = 256;
/// How many scalars and aggregates one type may hold, at any depth. It keeps every size small.
constexpr unsigned mostAggregateParts = 65536;

/// `!sarek.record<"Point", x: f32, y: f32>`, with at least one field.
///
/// `!sarek.tuple<f32, i32>` is the record named `_tup_float32_int32`, with fields `_0` and `_1`.
class RecordType : public mlir::Type::TypeBase<RecordType, mlir::Type, detail::AggregateStorage,
                                               mlir::MemRefElementTypeInterface::Trait> {
public:
  using Base::Base;
  using Base::getChecked;
  static constexpr llvm::StringLiteral name = "sarek.record";

  static RecordType get(mlir::StringAttr name, llvm::ArrayRef<mlir::StringAttr> fieldNames,
                        llvm::ArrayRef<mlir::Type> fieldTypes);
  static RecordType getTuple(mlir::MLIRContext *context, llvm::ArrayRef<mlir::Type> fieldTypes);
  static mlir::LogicalResult verifyInvariants(llvm::function_ref<mlir::InFlightDiagnostic()> error,
                                              mlir::StringAttr name,
                                              llvm::ArrayRef<mlir::StringAttr> fieldNames,
                                              llvm::ArrayRef<mlir::Type> fieldTypes);

  llvm::StringRef getName() const;
  bool isTuple() const;
  unsigned getNumFields() const { return getFieldTypes().size(); }
  llvm::ArrayRef<mlir::StringAttr> getFieldNames() const;
  llvm::ArrayRef<mlir::Type> getFieldTypes() const;
  std::optional<unsigned> findField(llvm::StringRef fieldName) const;
};

/// `!sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Empty>`. Tags count the cases from 0.
class VariantType : public mlir::Type::TypeBase<VariantType, mlir::Type, detail::AggregateStorage,
                                                mlir::MemRefElementTypeInterface::Trait> {
public:
  using Base::Base;
  using Base::getChecked;
  static constexpr llvm::StringLiteral name = "sarek.variant";

  /// Each payload is a builtin `mlir::TupleType`, which only lists the types of that case.
  static VariantType get(mlir::StringAttr name, llvm::ArrayRef<mlir::StringAttr> caseNames,
                         llvm::ArrayRef<mlir::Type> payloads);
  static mlir::LogicalResult verifyInvariants(llvm::function_ref<mlir::InFlightDiagnostic()> error,
                                              mlir::StringAttr name,
                                              llvm::ArrayRef<mlir::StringAttr> caseNames,
                                              llvm::ArrayRef<mlir::Type> payloads);

  llvm::StringRef getName() const;
  unsigned getNumCases() const { return getCaseNames().size(); }
  llvm::ArrayRef<mlir::StringAttr> getCaseNames() const;
  llvm::ArrayRef<mlir::Type> getPayload(unsigned tag) const;
  std::optional<unsigned> findCase(llvm::StringRef caseName) const;
};

inline bool isAggregate(mlir::Type type) { return llvm::isa<RecordType, VariantType>(type); }

} // namespace sarek

MLIR_DECLARE_EXPLICIT_TYPE_ID(sarek::RecordType)
MLIR_DECLARE_EXPLICIT_TYPE_ID(sarek::VariantType)

#endif // SAREK_IR_TYPES_H
