# Gravity between every pair of bodies. A step reads the old array of records, and its leaves write the new one.
import Base

# There are 2^size bodies.
def size() -> Nat:
  11n

def steps() -> Nat:
  40n

type Vector is Data:
  Vector{x: F64, y: F64, z: F64}

type Body is Data:
  Body{place: Vector, velocity: Vector, mass: F64}

def add(a: Vector, b: Vector) -> Vector:
  Vector{ax, ay, az} = a
  Vector{bx, by, bz} = b
  Vector{ax + bx, ay + by, az + bz}

def subtract(a: Vector, b: Vector) -> Vector:
  Vector{ax, ay, az} = a
  Vector{bx, by, bz} = b
  Vector{ax - bx, ay - by, az - bz}

def scale(a: Vector, +by: F64) -> Vector:
  Vector{x, y, z} = a
  Vector{x * by, y * by, z * by}

def square(a: Vector) -> F64:
  Vector{+x, +y, +z} = a
  x * x + y * y + z * z

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def random(i: U32) -> F64:
  U32.to_f64(noise(i) >> 12n) / 1048576.0f64

def scatter(left: Nat, +i: U32, bodies: Array<Body>) -> Array<Body>:
  match left:
    case 0n: bodies
    case 1n+p:
      place: Vector = Vector{random(4 * i), random(4 * i + 1), random(4 * i + 2)}
      bodies[i] <- Body{place, Vector{0.0f64, 0.0f64, 0.0f64}, random(4 * i + 3)}
      scatter(p, i + 1, bodies)

def pull(left: Nat, +j: U32, +bodies: Frozen<Body>, +here: Vector, total: Vector) -> Vector:
  match left:
    case 0n: total
    case 1n+p:
      Body{there, _, mass} = Frozen.get(Body, bodies, j)
      +apart = subtract(there, here)
      +softened = square(apart) + 0.01f64
      pull(p, j + 1, bodies, here, add(total, scale(apart, mass / (softened * F64.sqrt(softened)))))

def advance(+bodies: Frozen<Body>, body: Body) -> Body:
  Body{+place, velocity, mass} = body
  force = pull(U32.to_nat(Frozen.size(Body, bodies)), 0, bodies, place, Vector{0.0f64, 0.0f64, 0.0f64})
  +velocity = add(velocity, scale(force, 0.0001f64))
  Body{add(place, scale(velocity, 0.0001f64)), velocity, mass}

def step(+depth: Nat, +i: U32, +old: Frozen<Body>, new: Array<Body>) -> Array<Body>:
  match depth:
    case 0n: new[0] <- advance(old, Frozen.get(Body, old, i))
    case 1n+p:
      (lo, hi) = Array.halves(Body, new)
      lo hi = step(p, 2 * i, old, lo) step(p, 2 * i + 1, old, hi)
      Array.node(Body, lo, hi)

def simulate(left: Nat, now: Array<Body>, spare: Array<Body>) -> Array<Body>:
  match left:
    case 0n: now
    case 1n+p:
      (old, new) = Array.lend(Body, Array<Body>, now, bodies => step(size(), 0, bodies, spare))
      simulate(p, new, old)

def energy(total: F64, body: Body) -> F64:
  Body{_, velocity, mass} = body
  total + mass * square(velocity)

def empty() -> Array<Body>:
  +zero: Vector = Vector{0.0f64, 0.0f64, 0.0f64}
  Array.new(Body, size(), Body{zero, zero, 0.0f64})

def main() -> IO(Unit):
  bodies = simulate(steps(), scatter(Nat.pow(2n, size()), 0, empty()), empty())
  IO.print(U64.show(F64.bits(List.foldl(~&1, ~Body, ~F64, ~energy, Array.to_list(~Body, bodies), 0.0f64))))

#: tiny 3
#: larger 13
#|4677311792961036079
