# The ports come from the test: TCP and UDP are free, DEAF is bound but not listening, and PEER is the test's own.
import Base
import ./report.bend as R

def port(name: String) -> IO(U32):
  IO.bind(String, U32, IO.try(String, IO.get_env(name)), s => IO.pure(U32, Maybe.default(&2, U32, U32.read(s), 0)))

def connect(port: U32) -> IO(Socket):
  IO.try(Socket, TCP.connect("127.0.0.1", port))

def accept(listener: Listener) -> IO(Socket):
  IO.bind(Listener & R.Res(Socket), Socket, TCP.accept(listener), answer =>
    (listener, socket) = answer
    IO.bind(Unit, Socket, Listener.close(listener), _ => IO.pass(Socket, socket)))

def pair(+port: U32) -> IO(Socket & Socket):
  do IO<Socket & Socket>:
    listener: Listener <- IO.try(Listener, TCP.listen("127.0.0.1", port))
    R.result(Listener, R.ok(Listener), "taken", TCP.listen("127.0.0.1", port))
    client: Chan(Socket) <- IO.fork(Socket, IO.bind(Unit, Socket, IO.sleep(5), _ => connect(port)))
    server: Socket <- accept(listener)
    client: Socket <- IO.join(Socket, client)
    return (server, client)

def refuse(+host: String, port: U32) -> IO(Unit):
  R.result(Listener, R.ok(Listener), host, TCP.listen(host, port))

def addresses(+free: U32, +deaf: U32) -> IO(Unit):
  do IO<Unit>:
    refuse("localhost", free)
    refuse("127.0.0.01", free)
    refuse("127.0.1", free)
    refuse("127.0.0.257", free)
    refuse("127.0.0.1", U32.add(free, 65536))
    R.result(Socket, R.ok(Socket), "connect", TCP.connect("localhost", deaf))
    R.result(Socket, R.ok(Socket), "connect", TCP.connect("127.0.0.1", deaf))
    R.result(Socket, R.ok(Socket), "bind", UDP.bind("localhost", free))
#|localhost: 22 Invalid argument
#|127.0.0.01: 22 Invalid argument
#|127.0.1: 22 Invalid argument
#|127.0.0.257: 22 Invalid argument
#|127.0.0.1: 22 Invalid argument
#|connect: 22 Invalid argument
#|connect: 111 Connection refused
#|bind: 22 Invalid argument

def poll(socket: Socket, ms: U32) -> IO(Socket):
  R.on(Socket, Maybe<&1, String>, m => Maybe.show(~&1, ~String, ~R.quoted, m), "poll", TCP.poll(socket, 99, ms))

# Sends until that fails, at most n times.
def flood(n: Nat, +text: String, last: Socket & R.Res(Unit)) -> IO(Socket & R.Res(Unit)):
  match n last:
    case 1n+p, (socket, Done{_}):
      IO.bind(Socket & R.Res(Unit), Socket & R.Res(Unit), TCP.send(socket, text), next => flood(p, text, next))
    case _, other: IO.pure(Socket & R.Res(Unit), other)

def stream(sockets: Socket & Socket) -> IO(Unit):
  (a, b) = sockets
  do IO<Unit>:
    a: Socket <- poll(a, 0)
    a: Socket <- poll(a, 10)
    b: Socket <- R.done(Socket, "not a byte", TCP.send_bytes(b, [1, 256]))
    b: Socket <- R.done(Socket, "send", TCP.send(b, "café!"))
    a: Socket <- R.text(Socket, "cut", TCP.recv(a, 4))
    a: Socket <- R.bytes(Socket, "rest", TCP.recv_bytes(a, 1))
    a: Socket <- R.bytes(Socket, "more", TCP.recv_bytes(a, 4294967295))
    later: Chan(Socket) <- IO.fork(Socket,
      IO.bind(Unit, Socket, IO.sleep(10), _ => R.done(Socket, "later", TCP.send_bytes(a, [104, 105]))))
    # A timeout that is not reached must not keep the program alive.
    b: Socket <- poll(b, 4294967295)
    a: Socket <- IO.join(Socket, later)
    Socket.close(a)
    b: Socket <- R.text(Socket, "closed", TCP.recv(b, 9))
    b: Socket <- poll(b, 60000)
    b: Socket <- R.done(Socket, "broken", flood(1000000n, "x", (b, Done{Unit{}})))
    Socket.close(b)
#|taken: 98 Address already in use
#|poll: None
#|poll: None
#|not a byte: 22 Invalid argument
#|send: ok
#|cut: <caf>
#|rest: [195]
#|more: [169, 33]
#|later: ok
#|poll: Some(<hi>)
#|closed: <>
#|poll: Some(<>)
#|broken: 32 Broken pipe

@unsafe def close_under(+socket: Socket) -> IO(Unit):
  do IO<Unit>:
    IO.spawn(Unit, IO.bind(Unit, Unit, IO.sleep(5), _ => Socket.close(socket)))
    gone: Socket <- R.text(Socket, "closed by another", TCP.recv(socket, 9))
    Socket.close(gone)

# The port was just used, so this needs address reuse.
def again(sockets: Socket & Socket) -> IO(Unit):
  (a, b) = sockets
  IO.bind(Unit, Unit, close_under(a), _ => Socket.close(b))
#|taken: 98 Address already in use
#|closed by another: 9 Bad file descriptor

def datagram(expected: U32, d: String & U32 & String) -> String:
  (host, port, data) = d
  host ++ " " ++ Bool.show(U32.is_eq(port, expected)) ++ " " ++ R.quoted(data)

def peek(socket: Socket, expected: U32) -> IO(Socket):
  R.on(Socket, Maybe<&1, String & U32 & String>,
    m => Maybe.default(&1, String, Maybe.map(&1, String & U32 & String, String, datagram(expected), m), "none"),
    "peek", UDP.poll(socket, 99))

def datagrams(+port: U32) -> IO(Unit):
  do IO<Unit>:
    s: Socket <- IO.try(Socket, UDP.bind("127.0.0.1", port))
    R.result(Socket, R.ok(Socket), "taken", UDP.bind("127.0.0.1", port))
    s: Socket <- peek(s, port)
    s: Socket <- R.done(Socket, "host", UDP.send_to(s, "localhost", port, "x"))
    s: Socket <- R.done(Socket, "send", UDP.send_to(s, "127.0.0.1", port, "abcdef"))
    s: Socket <- R.done(Socket, "send", UDP.send_to(s, "127.0.0.1", port, ""))
    s: Socket <- R.on(Socket, String & U32 & String, datagram(port), "cut", UDP.recv_from(s, 3))
    IO.sleep(10)
    s: Socket <- peek(s, port)
    s: Socket <- peek(s, port)
    Socket.close(s)
#|taken: 98 Address already in use
#|peek: none
#|host: 22 Invalid argument
#|send: ok
#|send: ok
#|cut: 127.0.0.1 True <abc>
#|peek: 127.0.0.1 True <>
#|peek: none

# The peer reads nothing until the second connection, which is made only once the sends have had to wait.
def pressure(+port: U32) -> IO(Unit):
  do IO<Unit>:
    s: Socket <- connect(port)
    IO.spawn(Unit, IO.bind(Socket, Unit, connect(port), other => Socket.close(other)))
    s: Socket <- R.done(Socket, "flood", flood(200n, String.repeat("0123456", 7000n), (s, Done{Unit{}})))
    Socket.close(s)
#|flood: ok

def main() -> IO(Unit):
  do IO<Unit>:
    +tcp: U32 <- port("TCP")
    deaf: U32 <- port("DEAF")
    addresses(tcp, deaf)
    IO.bind(Socket & Socket, Unit, pair(tcp), stream)
    IO.bind(Socket & Socket, Unit, pair(tcp), again)
    IO.bind(U32, Unit, port("UDP"), p => datagrams(p))
    IO.bind(U32, Unit, port("PEER"), p => pressure(p))
