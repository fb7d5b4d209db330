# Loads the weights of a GPT-2 for `gpt2.bend`, from a `config.json` and a `model.safetensors` of `F32`.
import Base

type Norm is Data:
  Norm{weight: &Slice<F32>, bias: &Slice<F32>}

type Linear is Data:
  Linear{weight: &Tile<F32>, bias: &Slice<F32>}

type Block is Data:
  Block{before: Norm, qkv: Linear, mix: Linear, between: Norm, up: Linear, down: Linear}

type Model is Data:
  Model{heads: U32, words: &Tile<F32>, positions: &Tile<F32>, blocks: List<&2, Block>, final: Norm}

# A safetensors file is the length of a header in JSON, that header, and then the cells.
type Archive is Data:
  Archive{path: String, header: &Slice<U8>, start: U64}

# Where `wanted` first ends in `text`, from `start` on.
@kernel
def after(text: &Slice<U8>, start: U32, wanted: String) -> U32:
  bytes = [U8(c) for c in wanted]
  for end in start + len(bytes)..len(text) + 1:
    if text[end - 1] == bytes[len(bytes) - 1] && all(text[end - len(bytes)..end] == bytes): return end
  assert false, f"the model has no {wanted}"
  return 0

# The first number in `text`, from `start` on.
@kernel
def number(text: &Slice<U8>, start: U32) -> U64:
  value, has_digits = U64(0), false
  for byte in text[start..]:
    if byte - U8('0') < 10:
      value, has_digits = 10 * value + U64(byte - U8('0')), true
    elif has_digits:
      break
  return value

@kernel
def cells(archive: Archive, name: String) -> IO(&Slice<F32>):
  header = archive.header
  entry = after(header, 0, name ++ "\":")
  assert after(header, entry, "F32") < after(header, entry, "}"), f"{name} is not of F32"
  at = after(header, entry, "data_offsets")
  from, to = number(header, at), number(header, after(header, at, ","))
  return IO.try(Raw.load_range(F32.dtype(), archive.path, archive.start + from, U32((to - from) / 4)))

@kernel
def matrix(archive: Archive, name: String, columns: U32) -> IO(&Tile<F32>):
  all <- cells(archive, name)
  return reshape(all, len(all) / columns, columns)

@kernel
def norm(archive: Archive, name: String) -> IO(Norm):
  weight <- cells(archive, name ++ ".weight")
  bias <- cells(archive, name ++ ".bias")
  return Norm{weight, bias}

@kernel
def linear(archive: Archive, name: String) -> IO(Linear):
  bias <- cells(archive, name ++ ".bias")
  weight <- matrix(archive, name ++ ".weight", len(bias))
  return Linear{weight, bias}

@kernel
def load(folder: String) -> IO(Model):
  path = folder ++ "/model.safetensors"
  config <- IO.try(Raw.load(U8.dtype(), folder ++ "/config.json"))
  length <- IO.try(Raw.load_range(U64.dtype(), path, 0, 1))
  header <- IO.try(Raw.load_range(U8.dtype(), path, 8, U32(length[0])))
  archive, blocks = Archive{path, freeze(header), 8 + length[0]}, []
  for l in reversed(0..number(config, after(config, 0, "\"n_layer\""))):
    before <- norm(archive, f"h.{l}.ln_1")
    qkv <- linear(archive, f"h.{l}.attn.c_attn")
    mix <- linear(archive, f"h.{l}.attn.c_proj")
    between <- norm(archive, f"h.{l}.ln_2")
    up <- linear(archive, f"h.{l}.mlp.c_fc")
    down <- linear(archive, f"h.{l}.mlp.c_proj")
    blocks = Block{before, qkv, mix, between, up, down} <> blocks
  final <- norm(archive, "ln_f")
  words <- matrix(archive, "wte.weight", len(final.bias))
  positions <- matrix(archive, "wpe.weight", len(final.bias))
  return Model{U32(number(config, after(config, 0, "\"n_head\""))), words, positions, blocks, final}
