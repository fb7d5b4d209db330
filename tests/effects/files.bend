# The test makes a FIFO named `fifo`, and a sparse file of 2^32 bytes named `huge`.
import Base
import ./report.bend as R

def open(path: String, mode: String) -> IO(File):
  IO.try(File, File.open(path, mode))

def refuse(label: String, path: String, mode: String) -> IO(Unit):
  R.result(File, R.ok(File), label, File.open(path, mode))

def opening() -> IO(Unit):
  do IO<Unit>:
    refuse("absent", "absent", "r")
    refuse("NUL", "a\0b", "w")
    refuse("mode", "a", "rw")
    refuse("folder", ".", "w")
    f: File <- open(".", "r")
    f: File <- R.text(File, "read a folder", File.read(f, 1))
    File.close(f)
    f: File <- open("huge", "r")
    f: File <- R.on(File, U32, U32.show, "huge", File.size(f))
    f: File <- R.bytes(File, "last byte", File.read_at(f, 4294967295, 9))
    File.close(f)
#|absent: 2 No such file or directory
#|NUL: 84 Invalid or incomplete multibyte or wide character
#|mode: 22 Invalid argument
#|folder: 21 Is a directory
#|read a folder: 21 Is a directory
#|huge: 75 Value too large for defined data type
#|last byte: [0]

def writing() -> IO(Unit):
  do IO<Unit>:
    f: File <- open("text", "a")
    f: File <- R.done(File, "create", File.write(f, "a long text that is then lost"))
    File.close(f)
    f: File <- open("text", "w")
    f: File <- R.done(File, "truncate", File.write(f, "café"))
    f: File <- R.done(File, "not a byte", File.write_bytes(f, [65, 256]))
    f: File <- R.text(File, "read a writer", File.read(f, 1))
    File.close(f)
    f: File <- open("text", "a")
    f: File <- R.done(File, "append", File.write_bytes(f, [33, 10]))
    f: File <- R.on(File, U32, U32.show, "size", File.size(f))
    File.close(f)
#|create: ok
#|truncate: ok
#|not a byte: 22 Invalid argument
#|read a writer: 9 Bad file descriptor
#|append: ok
#|size: 7

def reading() -> IO(Unit):
  do IO<Unit>:
    f: File <- open("text", "r")
    f: File <- R.done(File, "write a reader", File.write(f, "x"))
    f: File <- R.text(File, "none", File.read(f, 0))
    f: File <- R.text(File, "cut", File.read(f, 4))
    f: File <- R.bytes(File, "at", File.read_at(f, 1, 2))
    f: File <- R.bytes(File, "past the end", File.read_at(f, 99, 2))
    f: File <- R.bytes(File, "rest", File.read_bytes(f, 4294967295))
    f: File <- R.text(File, "end", File.read(f, 9))
    File.close(f)
#|write a reader: 9 Bad file descriptor
#|none: <>
#|cut: <caf>
#|at: [97, 102]
#|past the end: []
#|rest: [195, 169, 33, 10]
#|end: <>

def decoding() -> IO(Unit):
  do IO<Unit>:
    f: File <- open("codes", "w")
    f: File <- R.done(File, "valid, and a surrogate", File.write(f, "\u{FEFF}\u{1F600}\0\u{D800}"))
    # An overlong form, a sequence that stops short, and a code past Unicode.
    f: File <- R.done(File, "invalid", File.write_bytes(f, [192, 128, 240, 159, 152, 65, 244, 144]))
    File.close(f)
    f: File <- open("codes", "r")
    f: File <- R.bytes(File, "surrogate", File.read_at(f, 8, 3))
    f: File <- R.on(File, String, s => R.numbers(R.codes(s)), "decoded", File.read(f, 99))
    File.close(f)
#|valid, and a surrogate: ok
#|invalid: ok
#|surrogate: [237, 160, 128]
#|decoded: [65279, 128512, 0, 65533, 65533, 65533, 65533, 65533, 65533, 65, 65533, 65533]

@unsafe def stale(+f: File) -> IO(Unit):
  do IO<Unit>:
    File.close(f)
    other: File <- open("text", "r")
    same: File <- R.text(File, "stale", File.read(f, 1))
    File.close(same)
    other: File <- R.text(File, "other", File.read(other, 1))
    File.close(other)
#|stale: 9 Bad file descriptor
#|other: <c>

def feed() -> IO(Unit):
  do IO<Unit>:
    IO.sleep(10)
    f: File <- open("fifo", "w")
    IO.sleep(10)
    File & R.Res(Unit) <- File.write(f, "after two timers")
    IO.pure(Unit, Unit{})

# Both the open and the read wait for a computation that sleeps.
def fifo() -> IO(Unit):
  do IO<Unit>:
    IO.spawn(Unit, feed())
    f: File <- open("fifo", "r")
    f: File <- R.text(File, "fifo", File.read(f, 99))
    File.close(f)
#|fifo: <after two timers>

def main() -> IO(Unit):
  do IO<Unit>:
    opening()
    writing()
    reading()
    decoding()
    f: File <- open("text", "r")
    stale(f)
    fifo()
