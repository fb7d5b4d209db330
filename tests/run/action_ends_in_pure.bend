# An action may end by giving its continuation a value, which is then dropped.
import Base

def main() -> IO(String):
  do IO<String>:
    List.for_each(~&1, ~String, ~(line => IO.print(line)), ["one", "two"])
    return "un" ++ "used"

#|one
#|two
