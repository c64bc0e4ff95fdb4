#ifndef SAREK_IR_ENUMS_TD
#define SAREK_IR_ENUMS_TD

include "mlir/IR/EnumAttr.td"

let cppNamespace = "::sarek" in {

def Sarek_Axis : I32EnumAttr<"Axis", "x, y or z", [
  I32EnumAttrCase<"X", 0, "x">, I32EnumAttrCase<"Y", 1, "y">, I32EnumAttrCase<"Z", 2, "z">
]>;

def Sarek_Scope : I32EnumAttr<"Scope", "block or device", [
  I32EnumAttrCase<"Block", 0, "block">, I32EnumAttrCase<"Device", 1, "device">
]>;

def Sarek_ShuffleMode : I32EnumAttr<"ShuffleMode", "index, xor, up or down", [
  I32EnumAttrCase<"Index", 0, "index">, I32EnumAttrCase<"Xor", 1, "xor">,
  I32EnumAttrCase<"Up", 2, "up">, I32EnumAttrCase<"Down", 3, "down">
]>;

}

#endif // SAREK_IR_ENUMS_TD
