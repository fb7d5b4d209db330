# The actions that are not effects compute as documented.
import Base

def io_pure_1(A: Type, R: Type, x: A, k: A -> IO.OP<R>) -> {IO.pure(A, x)(R, k) == k(x) : IO.OP<R>}:
  {==}

def io_bind_1(A: Type, B: Type, R: Type, m: IO(A), f: A -> IO(B), then: B -> IO.OP<R>)
  -> {IO.bind(A, B, m, f)(R, then) == m(R, y => f(y)(R, then)) : IO.OP<R>}:
  {==}

def io_die_1(A: Type, R: Type, k: A -> IO.OP<R>, code: U32, text: String)
  -> {IO.die(A, code, text)(R, k) == Halt{code, text} : IO.OP<R>}:
  {==}

def io_pass_1(A: Type, x: A) -> {IO.pass(A, Done{x}) == IO.pure(A, x) : IO(A)}:
  {==}

def io_pass_2(A: Type, code: U32, text: String) -> {IO.pass(A, Fail{(code, text)}) == IO.die(A, code, text) : IO(A)}:
  {==}

def io_try_1(A: Type, risky: IO(Result<&1, &1, U32 & String, A>))
  -> {IO.try(A, risky) == IO.bind(Result<&1, &1, U32 & String, A>, A, risky, IO.pass(A)) : IO(A)}:
  {==}
