# Actions, and the cooperative computations that run them. A law whose type ends in `IO(..)` is an effect, which the
# event loop performs.

def IO.pure(-A: Type, x: A) -> IO(A):
  R => k => k(x)

def IO.bind(-A: Type, -B: Type, m: IO(A), f: A -> IO(B)) -> IO(B):
  R => k => m(R, x => f(x)(R, k))

# Writes the message to standard error and ends the process with that status.
def IO.die(-A: Type, code: U32, msg: String) -> IO(A):
  R => k => Halt{code, msg}

# Gives the value, or dies with the failure.
def IO.pass(-A: Type, r: Result<&1, &1, U32 & String, A>) -> IO(A):
  match r:
    case Fail{(code, msg)}: IO.die(A, code, msg)
    case Done{x}: IO.pure(A, x)

# Runs an action that can fail, and dies if it does.
def IO.try(-A: Type, act: IO(Result<&1, &1, U32 & String, A>)) -> IO(A):
  IO.bind(Result<&1, &1, U32 & String, A>, A, act, IO.pass(A))

# Waits at least `ms` milliseconds, while other computations run.
law IO.sleep:
  for ms: U32
  IO(Unit)

# Queues the action as a computation of its own, and discards its result.
law IO.spawn:
  for -A: Type
  for act: IO(A)
  IO(Unit)

# A first-in, first-out channel between computations. It can be copied, whatever it carries.
law Chan:
  for -A: Type
  Data

# A channel that buffers `room` values, which may be 0.
law Chan.new:
  for -A: Type
  for room: U32
  IO(Chan(A))

# Waits for room or a receiver. It gives False if the channel is closed first.
law Chan.send:
  for -A: Type
  for chan: Chan(A)
  for value: A
  IO(Bool)

# Waits for a value. It gives None once the channel is closed and empty.
law Chan.recv:
  for -A: Type
  for chan: Chan(A)
  IO(Maybe<&1, A>)

# Wakes all who wait. Buffered values can still be received.
law Chan.close:
  for -A: Type
  for chan: Chan(A)
  IO(Unit)

# Spawns the action. Its result arrives on the channel.
def IO.fork(-A: Type, act: IO(A)) -> IO(Chan(A)):
  do IO<Chan(A)>:
    +chan: Chan(A) <- Chan.new(A, 1)
    IO.spawn(Bool, IO.bind(A, Bool, act, x => Chan.send(A, chan, x)))
    return chan

def $IO.join.finish(-A: Type, chan: Chan(A), received: Maybe<&1, A>) -> IO(A):
  match received:
    case None{}: IO.die(A, 1, "IO.join: the channel was closed")
    case Some{x}: IO.bind(Unit, A, Chan.close(A, chan), _ => IO.pure(A, x))

# Receives one value and closes the channel. It dies if the channel is closed and empty.
def IO.join(-A: Type, +chan: Chan(A)) -> IO(A):
  IO.bind(Maybe<&1, A>, A, Chan.recv(A, chan), received => $IO.join.finish(A, chan, received))

# The action's result, or None after `ms` milliseconds. Neither the action nor the timer is cancelled.
def IO.within(-A: Type, ms: U32, act: IO(A)) -> IO(Maybe<&1, A>):
  do IO<Maybe<A>>:
    +chan: Chan(Maybe<A>) <- IO.fork(Maybe<A>, IO.bind(A, Maybe<A>, act, x => IO.pure(Maybe<A>, Some{x})))
    IO.spawn(Bool, IO.bind(Unit, Bool, IO.sleep(ms), _ => Chan.send(Maybe<A>, chan, None{})))
    IO.join(Maybe<A>, chan)
