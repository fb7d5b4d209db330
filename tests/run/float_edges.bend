# Where the obvious formula for a float is wrong.
import Base

def is_nan(x: F64) -> Bool:
  +y = x
  F64.is_ne(y, y)

def main() -> List<F64> & List<F64> & List<Bool> & F32:
  +nan = F64.sqrt(-1.0f64)
  +sides = {[F64.min(nan, 1.0f64), F64.min(1.0f64, nan), F64.max(nan, 1.0f64), F64.max(1.0f64, nan)] : +List<F64>}
  ([F64.round(0.49999999999999994f64), F64.round(4503599627370497.0f64), F64.round(-2.5f64), F64.round(2.5f64)],
    [F64.hypot(3.0f64, -4.0f64), F64.hypot(1.578040770464512e211f64, 2.1040543606193494e211f64) / 5.260135901548374e210f64,
      F64.hypot(5.7032746988854795e-211f64, 7.60436626518064e-211f64) / 1.90109156629516e-211f64],
    [F64.is_lt(F64.hypot(1.0e200f64, 1.0e200f64), 1.5e200f64), List.all(~&2, ~F64, ~(x => is_nan(x)), sides)],
    F32.from_nat(Nat.mul(100000n, 100000n)) / 1000000.0)

#|([0.0f64, 4503599627370497.0f64, -2.0f64, 3.0f64], [5.0f64, 5.0f64, 5.0f64], [True{}, True{}], 10000.0)
