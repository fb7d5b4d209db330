# Stops and traces. A model goes on as if nothing had happened; a run reports the place of the call.

# Stops the run with this message.
def Run.stop(message: String) -> Unit:
  Unit{}

# Writes the text on standard error.
def Run.trace(text: String) -> Unit:
  Unit{}

# i. It stops the run unless i < extent.
def Run.index(i: U32, extent: U32) -> U32:
  i

# i. It stops the run unless from <= i < to, the band that an iteration of a parallel loop owns.
def Run.band(i: U32, from: U32, to: U32) -> U32:
  i

# a. It stops the run unless the two extents are equal.
def Run.same(a: U32, b: U32) -> U32:
  a

# d. It stops the run, as a division by zero, if `is_zero`.
def Run.divisor(-T: Data, d: T, is_zero: Bool) -> T:
  d

# Chooses between two ways to one result. Where the elaboration of a kernel calls it, a GPU's kernels take the other.
def Run.on_grid() -> Bool:
  False{}
