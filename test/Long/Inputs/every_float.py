"""Usage: every_float.py STRIDE sarek-run --device DEVICE

Finds the worst error of each function of one `f32`, over every STRIDE-th bit pattern. The device
compares it with its own `f64` function, which numbers.test checks against the C library's.
"""

import sys

import numpy as np
from runner import run

STRIDE, COMMAND = int(sys.argv[1]), sys.argv[2:]
VULKAN = "vulkan" in COMMAND
ULPS = 16 if VULKAN else 5.5 if "cuda" in COMMAND else 4
FUNCTIONS = """sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1
    log log2 log10 log1p cbrt rsqrt erf erfc"""
# Vulkan may flush what is subnormal, or nearly so.
LEAST = 2.0**-125 if VULKAN else 0.0

SOURCE = f"""
func.func @main(%count: index) -> i64 {{
  %stride = arith.constant {STRIDE} : i64
  %zero = arith.constant 0 : i64
  %half = arith.constant 32 : i64
  %exponent = arith.constant 0x7FF0000000000000 : i64
  %epsilon = arith.constant {2.0**-23:.17e} : f64
  %finest = arith.constant {2.0**-149:.17e} : f64
  %least = arith.constant {LEAST:.17e} : f64
  %none = arith.constant 0.0 : f32
  %numbers = sarek.iota %count : tensor<?xi64>
  %errors = sarek.map ins(%numbers : tensor<?xi64>) -> tensor<?xi64> (%number: i64) {{
    %pattern = arith.muli %number, %stride : i64
    %bits = arith.trunci %pattern : i64 to i32
    %x = arith.bitcast %bits : i32 to f32
    %wide = arith.extf %x : f32 to f64
    %got = math.FUNCTION %x : f32
    %exact = math.FUNCTION %wide : f64

    %exactBits = arith.bitcast %exact : f64 to i64
    %powerBits = arith.andi %exactBits, %exponent : i64
    %power = arith.bitcast %powerBits : i64 to f64
    %spacing = arith.mulf %power, %epsilon : f64
    %unit = arith.maximumf %spacing, %finest : f64
    %wideGot = arith.extf %got : f32 to f64
    %off = arith.subf %wideGot, %exact : f64
    %units = arith.divf %off, %unit : f64
    %narrow = arith.truncf %units : f64 to f32
    %ulps = math.absf %narrow : f32

    %rounded = arith.truncf %exact : f64 to f32
    %isRounded = arith.cmpf oeq, %got, %rounded : f32
    %gotNan = math.isnan %got : f32
    %wantsNan = math.isnan %exact : f64
    %bothNan = arith.andi %gotNan, %wantsNan : i1
    %sizeIn = math.absf %wide : f64
    %sizeOut = math.absf %exact : f64
    %size = arith.minnumf %sizeIn, %sizeOut : f64
    %mayFlush = arith.cmpf olt, %size, %least : f64
    %isSame = arith.ori %isRounded, %bothNan : i1
    %isRight = arith.ori %isSame, %mayFlush : i1
    %error = arith.select %isRight, %none, %ulps : f32

    // Errors are ordered as their bits are, with NaN above all.
    %errorBits = arith.bitcast %error : f32 to i32
    %low = arith.extui %errorBits : i32 to i64
    %high = arith.shli %low, %half : i64
    %both = arith.ori %high, %pattern : i64
    sarek.yield %both : i64
  }}
  %worst = sarek.reduce ins(%errors : tensor<?xi64>) neutral(%zero : i64) (%a: i64, %b: i64) {{
    %larger = arith.maxui %a, %b : i64
    sarek.yield %larger : i64
  }}
  return %worst : i64
}}"""

failed = False
for function in FUNCTIONS.split():
    count = np.asarray(-(-(2**32) // STRIDE))
    (worst,) = run(COMMAND, SOURCE.replace("FUNCTION", function), [count], 1)
    argument, error = worst.reshape(1).view(np.float32)
    print(f"{function}: {error:.2f} ULP at {argument!s}", flush=True)
    failed |= not error <= ULPS
sys.exit(failed)
