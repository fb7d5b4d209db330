# The ready queue and every rule of channels. Nothing here depends on how long a step takes.
import Base

def send(+name: String, c: Chan(String)) -> IO(Unit):
  do IO<Unit>:
    sent: Bool <- Chan.send(String, c, name)
    IO.print("sent " ++ name ++ " " ++ Bool.show(sent))

def recv(name: String, c: Chan(String)) -> IO(Unit):
  do IO<Unit>:
    m: Maybe<&1, String> <- Chan.recv(String, c)
    IO.print(name ++ " got " ++ Maybe.default(&1, String, m, "nothing"))

def queue() -> IO(Unit):
  do IO<Unit>:
    IO.spawn(Unit, IO.bind(Unit, Unit, IO.spawn(Unit, IO.print("third")), _ => IO.print("first")))
    IO.spawn(String, IO.bind(Unit, String, IO.print("second"), _ => IO.pure(String, "discarded")))
    List<String> <- IO.args()
    Result<&1, &1, U32 & String, String> <- IO.get_env("HOME")
    Nat <- IO.now()
    U32 <- IO.thread_count()
    IO.print("main keeps its turn")
    IO.sleep(0)
    IO.print("a timer waits for the queue")
#|main keeps its turn
#|first
#|second
#|third
#|a timer waits for the queue

def receivers() -> IO(Unit):
  do IO<Unit>:
    +c: Chan(String) <- Chan.new(String, 0)
    IO.spawn(Unit, recv("r1", c))
    IO.spawn(Unit, recv("r2", c))
    IO.spawn(Unit, recv("r3", c))
    IO.sleep(0)
    IO.spawn(Unit, IO.print("queued before the wake"))
    send("a", c)
    Chan.close(String, c)
    Chan.close(String, c)
    send("late", c)
    recv("main", c)
    IO.sleep(0)
#|sent a True
#|sent late False
#|main got nothing
#|queued before the wake
#|r1 got a
#|r2 got nothing
#|r3 got nothing

def senders(room: U32) -> IO(Unit):
  do IO<Unit>:
    +c: Chan(String) <- Chan.new(String, room)
    IO.spawn(Unit, send("a", c))
    IO.spawn(Unit, send("b", c))
    IO.spawn(Unit, send("c", c))
    IO.sleep(0)
    recv("main", c)
    Chan.close(String, c)
    recv("main", c)
    recv("main", c)
    IO.sleep(0)
# With no room:
#|main got a
#|main got nothing
#|main got nothing
#|sent a True
#|sent b False
#|sent c False
# With room for one:
#|sent a True
#|main got a
#|main got b
#|main got nothing
#|sent b True
#|sent c False

def leftovers() -> IO(Unit):
  do IO<Unit>:
    +open: Chan(String) <- Chan.new(String, 4294967295)
    +closed: Chan(String) <- Chan.new(String, 1)
    send("kept", open)
    send("sealed", closed)
    Chan.close(String, closed)
    actions: Chan(IO(Unit)) <- IO.fork(IO(Unit), IO.pure(IO(Unit), IO.print("an action can be sent")))
    action: IO(Unit) <- IO.join(IO(Unit), actions)
    action
#|sent kept True
#|sent sealed True
#|an action can be sent

def main() -> IO(Unit):
  do IO<Unit>:
    queue()
    receivers()
    senders(0)
    senders(1)
    leftovers()
    IO.spawn(Unit, IO.print("the program outlives main"))
#|the program outlives main
