# Effects that later releases of Bend have.

# Ends the process with that status, and writes nothing.
law IO.exit:
  for code: U32
  IO(Unit)
