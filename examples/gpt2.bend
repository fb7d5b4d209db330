# Greedy decoding of GPT-2, with a cache of keys and values. It prints each token, and saves the logits that chose it.
#
#   bend examples/gpt2.bend FOLDER LOGITS.npy STEPS TOKEN...
#
# FOLDER has a model's `config.json` and `model.safetensors`, as distilgpt2's does.
import Base
import ./gpt2/weights.bend as Weights

@kernel
def normalised(x: &Slice<F32>, layer: Weights.Norm) -> Slice<F32>:
  centred = x - sum(x) / F32(len(x))
  return centred / sqrt(sum(centred * centred) / F32(len(x)) + 1e-5) * layer.weight + layer.bias

@kernel
def linear(x: &Tile<F32>, layer: Weights.Linear) -> Tile<F32>:
  y = matmul(x, layer.weight)
  parallel for i in 0..len(y):
    y[i] += layer.bias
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
def forward(model: Weights.Model, tokens: &Slice<U32>, at: U32, cache: Tensor<F32, 5n>)
  -> Tensor<F32, 5n> & Slice<F32>:
  n, (_, _, _, heads, width) = len(tokens), shape(cache)
  x = [model.words[tokens[i]] + model.positions[at + i] for i in 0..n]
  l = 0
  for block in model.blocks:
    qkv = reshape(linear([normalised(row, block.before) for row in x], block.qkv), n, 3, heads, width)
    cache[l, 0, at..at + n] = qkv[.., 1]
    cache[l, 1, at..at + n] = qkv[.., 2]
    seen = [attend(qkv[i, 0, h], cache[l, 0, ..at + i + 1, h], cache[l, 1, ..at + i + 1, h])
      for i in 0..n, h in 0..heads]
    x += linear(reshape(seen, n, heads * width), block.mix)
    h = linear([normalised(row, block.between) for row in x], block.up)
    x += linear(0.5 * h * (1 + tanh(0.7978845608 * (h + 0.044715 * h * h * h))), block.down)
    l += 1
  last = normalised(x[n - 1], model.final)
  return (cache, [sum(word * last) for word in model.words])

@kernel
def decode(model: Weights.Model, tokens: Slice<U32>, steps: U32, path: String) -> IO(Unit):
  (vocabulary, size), at = shape(model.words), 0
  cache = fill(0.0, len(model.blocks), 2, len(tokens) + steps, model.heads, size / model.heads)
  logits = fill(0.0, steps, vocabulary)
  for step in 0..steps:
    (cache, logits[step]) = forward(model, tokens, at, cache)
    at, tokens = at + len(tokens), fill(argmax(logits[step]), 1)
    IO.print(show(tokens[0]))
  IO.try(Npy.save(F32.dtype(), path, [steps, vocabulary], reshape(logits, steps * vocabulary)))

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
    case _ <> folder <> path <> steps <> first <> others:
      model <- Weights.load(folder)
      decode(model, [number(word) for word in first <> others], number(steps), path)
    case _:
      IO.die(2, "usage: gpt2 FOLDER LOGITS.npy STEPS TOKEN...")

#> data/tiny_gpt2 logits.npy 6 3 17 29
#|21
#|25
#|7
#|11
#|11
#|25
