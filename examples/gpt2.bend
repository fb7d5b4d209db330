# Greedy decoding of GPT-2, with a cache of keys and values. It prints each token, and saves the logits that chose it.
#
#   bend examples/gpt2.bend MODEL.safetensors HEADS LOGITS.npy STEPS TOKEN...
#
# distilgpt2 has 12 heads, as its `config.json` says.
import Base

type Model is Data:
  Model{weights: Archive<F32>, prefix: String}

@kernel
def vector(model: Model, name: String) -> &Slice<F32>:
  return Archive.get(model.weights, model.prefix ++ name)

@kernel
def matrix(model: Model, name: String) -> &Tile<F32>:
  return Archive.get(model.weights, model.prefix ++ name)

@kernel
def normalised(x: &Slice<F32>, weight: &Slice<F32>, bias: &Slice<F32>) -> Slice<F32>:
  centred = x - sum(x) / F32(len(x))
  return centred / sqrt(sum(centred * centred) / F32(len(x)) + 1e-5) * weight + bias

@kernel
def norm(x: &Tile<F32>, model: Model, name: String) -> Tile<F32>:
  weight, bias = vector(model, name ++ ".weight"), vector(model, name ++ ".bias")
  return [normalised(row, weight, bias) for row in x]

@kernel
def linear(x: &Tile<F32>, model: Model, name: String) -> Tile<F32>:
  y, bias = matmul(x, matrix(model, name ++ ".weight")), vector(model, name ++ ".bias")
  parallel for i in 0..len(y):
    y[i] += bias
  return y

# One head's mean of the values, weighted by how well their keys fit its query.
@kernel
def attend(query: &Slice<F32>, keys: &Tile<F32>, values: &Tile<F32>) -> Slice<F32>:
  scores = [sum(query * key) / sqrt(F32(len(query))) for key in keys]
  weights = exp(scores - max(scores))
  total = sum(weights)
  return [sum(weights * values[.., d]) / total for d in 0..len(query)]

# Feeds the model some tokens, the first at position `at`. Gives the cache back, with the next token's logits.
# The cache's axes are the layer, key or value, the position, the head, and the head's own.
@kernel
def forward(model: Model, tokens: &Slice<U32>, at: U32, cache: Tensor<F32, 5n>) -> Tensor<F32, 5n> & Slice<F32>:
  n, (layers, _, _, heads, width) = len(tokens), shape(cache)
  words, positions = matrix(model, "wte.weight"), matrix(model, "wpe.weight")
  x = [words[tokens[i]] + positions[at + i] for i in 0..n]
  for l in 0..layers:
    qkv = reshape(linear(norm(x, model, f"h.{l}.ln_1"), model, f"h.{l}.attn.c_attn"), n, 3, heads, width)
    cache[l, 0, at..at + n] = qkv[.., 1]
    cache[l, 1, at..at + n] = qkv[.., 2]
    seen = [attend(qkv[i, 0, h], cache[l, 0, ..at + i + 1, h], cache[l, 1, ..at + i + 1, h])
      for i in 0..n, h in 0..heads]
    x += linear(reshape(seen, n, heads * width), model, f"h.{l}.attn.c_proj")
    h = linear(norm(x, model, f"h.{l}.ln_2"), model, f"h.{l}.mlp.c_fc")
    x += linear(0.5 * h * (1 + tanh(0.7978845608 * (h + 0.044715 * h * h * h))), model, f"h.{l}.mlp.c_proj")
  last = norm(x[n - 1..], model, "ln_f")
  return (cache, [sum(word * last[0]) for word in words])

@kernel
def decode(model: Model, heads: U32, tokens: Slice<U32>, steps: U32, path: String) -> IO(Unit):
  (vocabulary, size), layers, at = shape(matrix(model, "wte.weight")), 0, 0
  while Archive.has(model.weights, f"{model.prefix}h.{layers}.ln_1.bias"): layers += 1
  cache = fill(0.0, layers, 2, len(tokens) + steps, heads, size / heads)
  logits = fill(0.0, steps, vocabulary)
  for step in 0..steps:
    (cache, logits[step]) = forward(model, tokens, at, cache)
    at, tokens = at + len(tokens), fill(argmax(logits[step]), 1)
    IO.print(show(tokens[0]))
  IO.try(Npy.write(path, logits))

@kernel
def number(word: String) -> U32:
  match U32.read(word):
    case Some{n}: return n
    case None{}: assert false, f"`{word}` is not a number"
  return 0

@kernel
def main() -> IO(Unit):
  arguments <- IO.args()
  match arguments:
    case _ <> file <> heads <> path <> steps <> first <> others:
      weights <- IO.try(Safetensors.read_all(F32.dtype(), file))
      model = Model{weights, "" if Archive.has(weights, "wte.weight") else "transformer."}
      decode(model, number(heads), [number(word) for word in first <> others], number(steps), path)
    case _:
      IO.die(2, "usage: gpt2 MODEL.safetensors HEADS LOGITS.npy STEPS TOKEN...")

#> data/tiny_gpt2/model.safetensors 3 logits.npy 6 3 17 29
#|21
#|25
#|7
#|11
#|11
#|25
