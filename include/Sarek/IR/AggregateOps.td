// Records, tuples and variants. Source names fields and cases; the ops hold their numbers.
#ifndef SAREK_IR_AGGREGATEOPS_TD
#define SAREK_IR_AGGREGATEOPS_TD

include "Sarek/IR/Dialect.td"

def Sarek_Record : Type<CPred<"::llvm::isa<::sarek::RecordType>($_self)">, "a record or a tuple",
                        "::sarek::RecordType">;
def Sarek_Variant : Type<CPred<"::llvm::isa<::sarek::VariantType>($_self)">, "a variant",
                         "::sarek::VariantType">;

class Sarek_AggregateOp<string mnemonic, list<Trait> traits> : Sarek_Op<mnemonic, traits> {
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Sarek_MakeOp : Sarek_AggregateOp<"make", [Pure]> {
  let summary = "A record or a tuple, from its fields in order";
  let description = [{
    ```mlir
    %p = sarek.make(%x, %y) : !sarek.record<"Point", x: f32, y: f32>
    ```
  }];
  let arguments = (ins Variadic<Sarek_Element>:$fields);
  let results = (outs Sarek_Record:$result);
  let hasFolder = 1;
}

def Sarek_GetOp : Sarek_AggregateOp<"get", [Pure]> {
  let summary = "One field of a record or a tuple";
  let description = [{
    ```mlir
    %x = sarek.get %p["x"] : !Point
    %first = sarek.get %t[0] : !sarek.tuple<f32, i32>
    ```
  }];
  let arguments = (ins Sarek_Record:$record, I32Attr:$field);
  let results = (outs Sarek_Element:$result);
  let hasFolder = 1;
}

def Sarek_WithOp : Sarek_AggregateOp<"with", [Pure]> {
  let summary = "A copy of a record or a tuple with one field replaced";
  let description = [{
    ```mlir
    %q = sarek.with %p["x"] = %v : !Point
    ```
  }];
  let arguments = (ins Sarek_Record:$record, I32Attr:$field, Sarek_Element:$value);
  let results = (outs Sarek_Record:$result);
  let hasFolder = 1;
}

def Sarek_ConstructOp : Sarek_AggregateOp<"construct", [Pure]> {
  let summary = "A variant, from a case and its payload";
  let description = [{
    ```mlir
    %c = sarek.construct Circle(%r) : !Shape
    %e = sarek.construct Empty : !Shape
    ```
  }];
  let arguments = (ins I32Attr:$tag, Variadic<Sarek_Element>:$payload);
  let results = (outs Sarek_Variant:$result);
}

def Sarek_MatchOp : Sarek_AggregateOp<"match", [RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Runs the body for the case that a variant holds";
  let description = [{
    A body takes the payload of its case, and only that body runs. Every case has a body, or there
    is a `default`, which comes last.

    ```mlir
    %radius = sarek.match %c : !Shape -> f32
    case Circle(%r: f32) { sarek.yield %r : f32 }
    default { sarek.yield %zero : f32 }
    ```
  }];
  let arguments = (ins Sarek_Variant:$variant, DenseI32ArrayAttr:$tags);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region VariadicRegion<SizedRegion<1>>:$bodies);
  let extraClassDeclaration = [{
    /// There is a body for each of `getTags()`, and then perhaps the default.
    bool hasDefault() { return getBodies().size() > getTags().size(); }
    /// The body that runs for a tag. The default takes no arguments.
    ::mlir::Block &getBodyFor(unsigned tag);
  }];
  let hasCanonicalizeMethod = 1;
}

#endif // SAREK_IR_AGGREGATEOPS_TD
