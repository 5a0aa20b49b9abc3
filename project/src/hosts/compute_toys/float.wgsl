// The limits of IEEE 754's 32-bit floats, by their names in C.
const FLT_RADIX = 2;
const FLT_MANT_DIG = 24;
const FLT_DIG = 6;
const FLT_DECIMAL_DIG = 9;
const FLT_HAS_SUBNORM = 1;
const FLT_MIN_EXP = -125;
const FLT_MAX_EXP = 128;
const FLT_MIN_10_EXP = -37;
const FLT_MAX_10_EXP = 38;
const FLT_EPSILON = 0x1p-23;
const FLT_TRUE_MIN = 0x1p-149;
const FLT_MIN = 0x1p-126;
const FLT_MAX = 0x1.fffffep127;

fn isfinite(number: f32) -> bool { return extractBits(bitcast<u32>(number), 23, 8) != 255; }
fn isnormal(number: f32) -> bool { return isfinite(number) && extractBits(bitcast<u32>(number), 23, 8) != 0; }
fn isinf(number: f32) -> bool { return !isfinite(number) && extractBits(bitcast<u32>(number), 0, 23) == 0; }
fn isnan(number: f32) -> bool { return !isfinite(number) && !isinf(number); }
