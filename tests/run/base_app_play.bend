# App.play feeds frames to an app until they run out or the app ends.
# heavy
import Base

def count(events: List<Event>, total: Nat) -> IO(Maybe<Nat>):
  match events:
    case Close{} <> _: IO.pure(Maybe<Nat>, None{})
    case others: IO.pure(Maybe<Nat>, Some{Nat.add(total, List.length(&1, Event, others))})

def counter() -> App<Nat>:
  App{total => (total, Pix{0}), count}

def report(frames: List<List<Event>>) -> IO(Unit):
  do IO<Unit>:
    total: Maybe<Nat> <- App.play(~Nat, ~counter(), frames, 0n)
    IO.print(Maybe.show(~&1, ~Nat, ~Nat.show, total))

def main() -> IO(Unit):
  do IO<Unit>:
    report([[Move{1, 2}, Key{32, True{}}], [], [Move{3, 4}]])
    report([[Move{1, 2}], [Close{}], [Move{3, 4}]])

#|Some(3)
#|None
