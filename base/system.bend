# Effects on the world outside: the process, files and the network.
# A failure is the system's error number and its text. An effect on a handle gives the handle back either way.

# Writes the text and a newline to standard output.
law IO.print:
  for text: String
  IO(Unit)

# Writes the text alone to standard output.
law IO.write:
  for text: String
  IO(Unit)

# Writes the text and a newline to standard error.
law IO.print_err:
  for text: String
  IO(Unit)

# The program's name, then its arguments.
law IO.args:
  IO(List<String>)

law IO.get_env:
  for name: String
  IO(Result<&1, &1, U32 & String, String>)

# A word from the system's entropy source.
law IO.random_u32:
  IO(Result<&1, &1, U32 & String, U32>)

# Milliseconds on a monotonic clock.
law IO.now:
  IO(Nat)

law IO.thread_count:
  IO(U32)

# Runs a program, with no shell, and gives its exit status, standard output and standard error.
law Process.run:
  for program: String
  for args: List<String>
  for input: String
  for max_output: U32
  for timeout_ms: U32
  IO(Result<&1, &1, U32 & String, U32 & (String & String)>)

# An open file. Dropping it does not close it.
law File:
  Type

# The mode is "r" to read, "w" to create or truncate, or "a" to create or append.
law File.open:
  for path: String
  for mode: String
  IO(Result<&1, &1, U32 & String, File>)

# Reads at most `max` bytes, as UTF-8. The text is empty at the end of the file.
law File.read:
  for file: File
  for max: U32
  IO(File & Result<&1, &1, U32 & String, String>)

law File.read_bytes:
  for file: File
  for max: U32
  IO(File & Result<&1, &1, U32 & String, List<&2, U32>>)

# Reads from `offset` and leaves the position where it was.
law File.read_at:
  for file: File
  for offset: U32
  for max: U32
  IO(File & Result<&1, &1, U32 & String, List<&2, U32>>)

law File.size:
  for file: File
  IO(File & Result<&1, &1, U32 & String, U32>)

law File.write:
  for file: File
  for data: String
  IO(File & Result<&1, &1, U32 & String, Unit>)

law File.write_bytes:
  for file: File
  for data: List<&2, U32>
  IO(File & Result<&1, &1, U32 & String, Unit>)

law File.close:
  for file: File
  IO(Unit)

# A TCP connection or a UDP socket.
law Socket:
  Type

# A TCP port that accepts connections.
law Listener:
  Type

# A host is a dotted IPv4 address, such as "127.0.0.1". Names are not looked up.
law TCP.listen:
  for host: String
  for port: U32
  IO(Result<&1, &1, U32 & String, Listener>)

law TCP.accept:
  for listener: Listener
  IO(Listener & Result<&1, &1, U32 & String, Socket>)

law TCP.connect:
  for host: String
  for port: U32
  IO(Result<&1, &1, U32 & String, Socket>)

law TCP.send:
  for sock: Socket
  for data: String
  IO(Socket & Result<&1, &1, U32 & String, Unit>)

law TCP.send_bytes:
  for sock: Socket
  for data: List<&2, U32>
  IO(Socket & Result<&1, &1, U32 & String, Unit>)

# Waits for at most `max` bytes. The text is empty once the peer has closed.
law TCP.recv:
  for sock: Socket
  for max: U32
  IO(Socket & Result<&1, &1, U32 & String, String>)

law TCP.recv_bytes:
  for sock: Socket
  for max: U32
  IO(Socket & Result<&1, &1, U32 & String, List<&2, U32>>)

# As `TCP.recv`, or `None` after `ms` milliseconds.
law TCP.poll:
  for sock: Socket
  for max: U32
  for ms: U32
  IO(Socket & Result<&1, &1, U32 & String, Maybe<&1, String>>)

law UDP.bind:
  for host: String
  for port: U32
  IO(Result<&1, &1, U32 & String, Socket>)

law UDP.send_to:
  for sock: Socket
  for host: String
  for port: U32
  for data: String
  IO(Socket & Result<&1, &1, U32 & String, Unit>)

# Waits for a datagram: the sender's host and port, and at most `max` bytes.
law UDP.recv_from:
  for sock: Socket
  for max: U32
  IO(Socket & Result<&1, &1, U32 & String, String & U32 & String>)

# As `UDP.recv_from`, or `None` at once if no datagram is there.
law UDP.poll:
  for sock: Socket
  for max: U32
  IO(Socket & Result<&1, &1, U32 & String, Maybe<&1, String & U32 & String>>)

law Socket.close:
  for socket: Socket
  IO(Unit)

law Listener.close:
  for listener: Listener
  IO(Unit)
