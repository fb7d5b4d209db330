import Base

def nap(name: String, ms: U32) -> IO(Unit):
  IO.bind(Unit, Unit, IO.sleep(ms), _ => IO.print(name))

def within(ms: U32, act: IO(Unit)) -> IO(Unit):
  IO.bind(Maybe<&1, Unit>, Unit, IO.within(Unit, ms, act), m => IO.print(Bool.show(Maybe.is_some(&1, Unit, m))))

def main() -> IO(Unit):
  do IO<Unit>:
    IO.spawn(Unit, nap("a", 0))
    IO.spawn(Unit, nap("b", 0))
    IO.spawn(Unit, nap("c", 0))
    start: Nat <- IO.now()
    IO.sleep(30)
    end: Nat <- IO.now()
    IO.print("slept enough: " ++ Bool.show(Nat.is_ge(end, Nat.add(start, 30n))))
    within(20, IO.print("in time"))
    within(1, nap("not cancelled", 700))
#|a
#|b
#|c
#|slept enough: True
#|in time
#|True
#|False
#|not cancelled
