# Prints the answers of effects, one on a line.
import Base

def Res(-A: Type) -> Type:
  Result<&1, &1, U32 & String, A>

def result(-A: Type, show: A -> String, label: String, act: IO(Res(A))) -> IO(Unit):
  IO.bind(Res(A), Unit, act, r =>
    match r:
      case Fail{(code, text)}: IO.print(label ++ ": " ++ U32.show(code) ++ " " ++ text)
      case Done{x}: IO.print(label ++ ": " ++ show(x)))

# For an effect that gives its handle back.
def on(-H: Type, -A: Type, show: A -> String, label: String, act: IO(H & Res(A))) -> IO(H):
  IO.bind(H & Res(A), H, act, answer =>
    (handle, r) = answer
    do IO<H>:
      result(A, show, label, IO.pure(Res(A), r))
      return handle)

def ok(-A: Type, x: A) -> String:
  "ok"

def quoted(text: String) -> String:
  "<" ++ text ++ ">"

def numbers(list: List<&2, U32>) -> String:
  List.show(~&2, ~U32, ~U32.show, list)

def codes(text: String) -> List<&2, U32>:
  match text:
    case SNil{}: []
    case SCon{c, rest}: Char.to_u32(c) <> codes(rest)

def done(-H: Type, label: String, act: IO(H & Res(Unit))) -> IO(H):
  on(H, Unit, ok(Unit), label, act)

def text(-H: Type, label: String, act: IO(H & Res(String))) -> IO(H):
  on(H, String, quoted, label, act)

def bytes(-H: Type, label: String, act: IO(H & Res(List<&2, U32>))) -> IO(H):
  on(H, List<&2, U32>, numbers, label, act)
