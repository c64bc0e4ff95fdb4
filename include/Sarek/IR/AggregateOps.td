// Records, tuples and variants. Source names fields and cases; the ops hold their numbers.
#ifndef SAREK_IR_AGGREGATEOPS_TD
#define SAREK_IR_AGGREGATEOPS_TD

include "Sarek/IR/Dialect.td"

def Sarek_Record : Type<CPred<"::llvm::isa<::sarek::RecordType>($_self)">, "a record or a tuple",
                        "::sarek::RecordType"> {
  let description = [{
    A record has a name and at least one field, which is a scalar or another aggregate. A name that
    is not an ASCII identifier is quoted: `"größe": i8`. Two types are the same if their names and
    contents are. A tuple is a record with the fields `_0`, `_1` and so on.

    ```mlir
    !Point = !sarek.record<"Point", x: f32, y: f32>
    !Tagged = !sarek.tuple<!Point, i32>

    func.func @untag(%t: !Tagged) -> !Point {
      %p = sarek.get %t[0] : !Tagged
      return %p : !Point
    }
    ```
  }];
}

def Sarek_Variant : Type<CPred<"::llvm::isa<::sarek::VariantType>($_self)">, "a variant",
                         "::sarek::VariantType"> {
  let description = [{
    A variant has a name and at least one case. A case has a payload of any number of scalars and
    aggregates. Tags count the cases from 0.

    ```mlir
    !Shape = !sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Empty>

    func.func @square(%side: f32) -> !Shape {
      %s = sarek.construct Rect(%side, %side) : !Shape
      return %s : !Shape
    }
    ```
  }];
}

class Sarek_AggregateOp<string mnemonic, list<Trait> traits> : Sarek_Op<mnemonic, traits> {
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Sarek_MakeOp : Sarek_AggregateOp<"make", [Pure]> {
  let summary = "A record or a tuple, from its fields in order";
  let description = [{
    ```mlir
    !Point = !sarek.record<"Point", x: f32, y: f32>

    func.func @point(%x: f32, %y: f32) -> !Point {
      %p = sarek.make(%x, %y) : !Point
      return %p : !Point
    }
    ```
  }];
  let arguments = (ins Variadic<Sarek_Element>:$fields);
  let results = (outs Sarek_Record:$result);
  let hasFolder = 1;
}

def Sarek_GetOp : Sarek_AggregateOp<"get", [Pure]> {
  let summary = "One field of a record or a tuple";
  let description = [{
    A field is given by its name or by its position.

    ```mlir
    !Point = !sarek.record<"Point", x: f32, y: f32>

    func.func @firsts(%p: !Point, %t: !sarek.tuple<f32, i32>) -> (f32, f32) {
      %x = sarek.get %p["x"] : !Point
      %first = sarek.get %t[0] : !sarek.tuple<f32, i32>
      return %x, %first : f32, f32
    }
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
    !Point = !sarek.record<"Point", x: f32, y: f32>

    func.func @move(%p: !Point, %x: f32) -> !Point {
      %q = sarek.with %p["x"] = %x : !Point
      return %q : !Point
    }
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
    !Shape = !sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Empty>

    func.func @shapes(%radius: f32) -> (!Shape, !Shape) {
      %circle = sarek.construct Circle(%radius) : !Shape
      %empty = sarek.construct Empty : !Shape
      return %circle, %empty : !Shape, !Shape
    }
    ```
  }];
  let arguments = (ins I32Attr:$tag, Variadic<Sarek_Element>:$payload);
  let results = (outs Sarek_Variant:$result);
}

def Sarek_MatchOp : Sarek_AggregateOp<"match", [RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Runs the body for the case that a variant holds";
  let description = [{
    A body takes the payload of its case, and only that body runs. Every case has a body, or there
    is a `default`, which comes last; otherwise the error names the missing cases. A match may have
    several results, `-> (f32, i32)`, or none, and then its bodies need no `sarek.yield`.

    ```mlir
    !Shape = !sarek.variant<"Shape", Circle(f32), Rect(f32, f32), Empty>

    func.func @rect_area(%shape: !Shape) -> f32 {
      %zero = arith.constant 0.0 : f32
      %area = sarek.match %shape : !Shape -> f32
      case Rect(%width: f32, %height: f32) {
        %product = arith.mulf %width, %height : f32
        sarek.yield %product : f32
      }
      default { sarek.yield %zero : f32 }
      return %area : f32
    }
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
