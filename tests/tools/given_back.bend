# A parameter's name says how its tensors are passed: those that are kept are written in place.
import Base

type Fields is Type:
  Fields{first: Slice<F32>, second: Slice<F32>}

@kernel
def in_some(kept: Slice<F32>) -> Maybe<&1, Slice<F32>>:
  kept += 1
  return Some{kept}

@kernel
def in_either(kept: Slice<F32>, copied: Slice<F32>) -> Result<&1, &1, Slice<F32>, Slice<F32> & Slice<F32>>:
  if len(kept) == 0: return Fail{kept}
  return Done{(copied, kept)}

@kernel
def in_a_list(kept: Slice<F32>) -> List<&1, Slice<F32>>:
  return [kept]

@kernel
def half_of_a_record(kept_and_copied: Fields) -> Slice<F32>:
  Fields{_, second} = kept_and_copied
  return second

@kernel
def logged(kept: Tile<F32>, copied: Slice<F32>, steps: U32) -> IO(Tile<F32>):
  for step in 0..steps:
    parallel for i in 0..len(kept): kept[i] += copied[step]
    if step % 10 == 0: IO.print(f"{sum(kept)}")
  return kept

@kernel
def through_another(kept: Tile<F32>) -> IO(U32 & Tile<F32>):
  kept <- logged(kept, fill(1.0, 3), 3)
  if len(kept) == 0: IO.die(1, "empty")
  return (1, kept)

@kernel
def if_told(copied: Slice<F32>) -> IO(Slice<F32>):
  threads <- IO.thread_count()
  if threads == 1: return fill(0.0, len(copied))
  return copied

@kernel
def by_a_channel(copied: Slice<F32>) -> IO(Slice<F32>):
  channel <- IO.fork(IO.pure(copied))
  return IO.join(channel)

@kernel
def saved(copied: Slice<F32>) -> IO(Slice<F32>):
  IO.try(Npy.write("saved.npy", copied))
  return copied

@kernel
def only_printed(copied: Slice<F32>) -> IO(Unit):
  copied += 1
  IO.print(show(copied))
