# Run with the arguments `one --two`, GREETING=héllo and EMPTY set but empty.
import Base
import ./report.bend as R

def finished(r: U32 & String & String) -> String:
  (status, out, err) = r
  U32.show(status) ++ " " ++ R.quoted(out) ++ " " ++ R.quoted(err)

def run(label: String, program: String, args: List<String>, max: U32, ms: U32) -> IO(Unit):
  R.result(U32 & String & String, finished, label, Process.run(program, args, "input", max, ms))

def sh(label: String, script: String) -> IO(Unit):
  run(label, "sh", ["-c", script], 100, 60000)

def env(+name: String) -> IO(Unit):
  R.result(String, R.quoted, "env", IO.get_env(name))

def surroundings() -> IO(Unit):
  do IO<Unit>:
    args: List<String> <- IO.args()
    List.for_each(~&1, ~String, ~(a => IO.print(String.reverse(String.take(String.reverse(a), 12n)))), args)
    env("GREETING")
    env("EMPTY")
    env("BEND_NEVER_SET")
    env("GREETING\0")
    threads: U32 <- IO.thread_count()
    IO.write("threads: ")
    IO.print(U32.show(threads))
    +a: U32 <- IO.try(U32, IO.random_u32())
    b: U32 <- IO.try(U32, IO.random_u32())
    c: U32 <- IO.try(U32, IO.random_u32())
    IO.print("random: " ++ Bool.show(Bool.or(U32.is_ne(a, b), U32.is_ne(a, c))))
#|process.bend
#|one
#|--two
#|env: <héllo>
#|env: <>
#|env: 2 No such file or directory
#|env: 2 No such file or directory
#|threads: 2
#|random: True

def children() -> IO(Unit):
  do IO<Unit>:
    sh("streams", "cat; printf $GREETING >&2; exit 3")
    sh("signal", "kill -TERM $$")
    run("no shell", "printf", ["%s|", "$GREETING", "a b", ""], 100, 60000)
    run("absent", "./absent", [], 100, 60000)
    run("folder", "./", [], 100, 60000)
    run("no room", "true", [], 0, 60000)
    run("no time", "true", [], 100, 0)
    run("NUL", "true\0", [], 100, 60000)
    run("NUL", "true", ["\0"], 100, 60000)
    run("just fits", "sh", ["-c", "printf ab; printf cd >&2"], 4, 60000)
    run("too much", "sh", ["-c", "printf ab; printf cd >&2"], 3, 60000)
    run("endless", "yes", [], 100000, 60000)
    run("slow", "sleep", ["600"], 100, 20)
    run("slow and mute", "sh", ["-c", "exec sleep 600 <&- >&- 2>&-"], 100, 100)
#|streams: 3 <input> <héllo>
#|signal: 143 <> <>
#|no shell: 0 <$GREETING|a b||> <>
#|absent: 2 No such file or directory
#|folder: 13 Permission denied
#|no room: 22 Invalid argument
#|no time: 22 Invalid argument
#|NUL: 22 Invalid argument
#|NUL: 22 Invalid argument
#|just fits: 0 <ab> <cd>
#|too much: 27 File too large
#|endless: 27 File too large
#|slow: 110 Connection timed out
#|slow and mute: 110 Connection timed out

def length(r: U32 & String & String) -> String:
  (_, out, _) = r
  Nat.show(String.length(out))

# More input than the pipes on both sides hold.
def feed(+program: String) -> IO(Unit):
  R.result(U32 & String & String, length, program,
    Process.run(program, [], String.repeat("0123456789", 30000n), 300000, 60000))
#|cat: 300000
#|true: 0

# The child's outputs close before its input has been taken.
def feed_script(label: String, script: String) -> IO(Unit):
  R.result(U32 & String & String, finished, label,
    Process.run("sh", ["-c", script], String.repeat("0123456789", 30000n), 100, 20000))
#|mute reader: 30 <> <>
#|input left open: 0 <done> <>

# The child ends only when it sees, in the file that is our standard output, what a timer has printed.
def meanwhile() -> IO(Unit):
  do IO<Unit>:
    IO.spawn(Unit, IO.bind(Unit, Unit, IO.sleep(10), _ => IO.print("tick")))
    sh("waited", "until grep -q ^tick stdout; do sleep 0.01; done")
#|tick
#|waited: 0 <> <>

def main() -> IO(Unit):
  do IO<Unit>:
    surroundings()
    children()
    feed("cat")
    feed("true")
    feed_script("mute reader", "exec >/dev/null 2>&1; exit $(($(wc -c) / 10000))")
    feed_script("input left open", "exec 3<&0; sleep 30 <&3 >/dev/null 2>&1 & printf done")
    meanwhile()
