// What the fuzzers share.
#ifndef SAREK_TEST_FUZZ_FUZZER_H
#define SAREK_TEST_FUZZ_FUZZER_H

#include "Sarek/IR/Dialect.h"
#include "mlir/AsmParser/AsmParser.h"

namespace sarek::fuzz {

/// libFuzzer keeps the input on which this fails.
inline void require(bool holds, const llvm::Twine &complaint) {
  if (!holds)
    llvm::report_fatal_error(complaint);
}

/// The types that each literal and each file is read as.
inline llvm::ArrayRef<mlir::Type> argumentTypes() {
  static mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  static const std::vector<mlir::Type> types = [] {
    context.loadDialect<SarekDialect>();
    std::vector<mlir::Type> parsed;
    for (llvm::StringRef text :
         {"f32", "i64", "tensor<?xi1>", "tensor<?xi8>", "tensor<?xf16>", "tensor<?xbf16>",
          "tensor<?xf32>", "tensor<?xindex>", "tensor<?x?xf64>", "memref<?x2x?xi32>",
          "tensor<?x!sarek.tuple<f32, i32>>", R"(!sarek.record<"Point", x: f32, y: f32>)",
          R"(tensor<?x!sarek.record<"Nest", x: i8, "y z": !sarek.tuple<f64, i1>>>)",
          R"(tensor<?x!sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Empty,
                                     Maybe(!sarek.variant<"Flag", Set(i1), Unset>)>>)"})
      parsed.push_back(mlir::parseType(text, &context));
    return parsed;
  }();
  return types;
}

} // namespace sarek::fuzz

#endif // SAREK_TEST_FUZZ_FUZZER_H
