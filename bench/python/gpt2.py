"""Times examples/gpt2.bend beside the same decoder in NumPy, and checks that both choose the same tokens.

It needs `numpy` and `safetensors`, and distilgpt2's `model.safetensors`. OPENBLAS_NUM_THREADS sets both sides' threads.
Bend's times are differences between whole runs, so that loading counts for neither side.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

HEADS, STEPS = 12, 65
PROMPT = list(range(100, 228))


class Model:
    def __init__(self, path: Path) -> None:
        self.weights = {name.removeprefix("transformer."): cells for name, cells in load_file(path).items()}
        self.layers = sum(name.endswith("ln_1.bias") for name in self.weights)

    def norm(self, x: Any, name: str) -> Any:
        x = x - x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)
        return x * self.weights[name + ".weight"] + self.weights[name + ".bias"]

    def linear(self, x: Any, name: str) -> Any:
        return x @ self.weights[name + ".weight"] + self.weights[name + ".bias"]

    def forward(self, tokens: list[int], at: int, cache: Any) -> int:
        n, end, words = len(tokens), at + len(tokens), self.weights["wte.weight"]
        x = words[tokens] + self.weights["wpe.weight"][at:end]
        mask = np.triu(np.full((n, end), -np.inf, "f4"), at + 1)
        for layer, (keys, values) in enumerate(cache):
            qkv = self.linear(self.norm(x, f"h.{layer}.ln_1"), f"h.{layer}.attn.c_attn")
            queries, keys[:, at:end], values[:, at:end] = qkv.reshape(n, 3, HEADS, -1).transpose(1, 2, 0, 3)
            scores = queries @ keys[:, :end].transpose(0, 2, 1) / queries.shape[-1] ** 0.5 + mask
            weights = np.exp(scores - scores.max(-1, keepdims=True))
            seen = weights / weights.sum(-1, keepdims=True) @ values[:, :end]
            x += self.linear(seen.transpose(1, 0, 2).reshape(n, -1), f"h.{layer}.attn.c_proj")
            h = self.linear(self.norm(x, f"h.{layer}.ln_2"), f"h.{layer}.mlp.c_fc")
            h = 0.5 * h * (1 + np.tanh(0.7978845608 * (h + 0.044715 * h * h * h)))
            x += self.linear(h, f"h.{layer}.mlp.c_proj")
        return int((words @ self.norm(x[-1], "ln_f")).argmax())

    def decode(self, prompt: list[int], steps: int) -> list[int]:
        width = self.weights["wte.weight"].shape[1] // HEADS
        cache = np.zeros((self.layers, 2, HEADS, len(prompt) + steps, width), "f4")
        chosen = [self.forward(prompt, 0, cache)]
        for at in range(len(prompt), len(prompt) + steps - 1):
            chosen.append(self.forward(chosen[-1:], at, cache))
        return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--bend", default="target/release/bend")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    model, threads = Model(options.model), os.environ.get("OPENBLAS_NUM_THREADS", str(os.cpu_count()))
    command = [options.bend, "run-c", "--threads", threads, Path(__file__).parents[2] / "examples/gpt2.bend", "--"]

    def in_bend(prompt: list[int], steps: int) -> list[int]:
        with tempfile.TemporaryDirectory() as folder:
            words = [options.model, HEADS, Path(folder) / "logits.npy", steps, *prompt]
            return [int(line) for line in subprocess.check_output([*command, *map(str, words)]).split()]

    jobs = [(PROMPT[:1], 1), (PROMPT[:1], STEPS), (PROMPT, 1)]
    times: list[list[list[float]]] = [[[] for _ in jobs] for _ in range(2)]
    for _ in range(options.runs):
        for place, job in enumerate(jobs):
            answers = []
            # A virtual machine is slow to give back memory that has lain idle, which would count for one job only.
            in_bend(*jobs[0])
            for side, decode in enumerate([in_bend, model.decode]):
                start = time.perf_counter()
                answers.append(decode(*job))
                times[side][place].append(time.perf_counter() - start)
            if answers[0] != answers[1]:
                raise SystemExit(f"the tokens differ: {answers}")
    figures = []
    for first, many, long in ([statistics.median(each) for each in side] for side in times):
        token = (many - first) / (STEPS - 1)
        figures.append([token, long - first + token])
    for name, ours, theirs in zip(["a token", f"a prompt of {len(PROMPT)}"], *figures, strict=True):
        print(f"{name}: {ours * 1e3:.1f} ms, NumPy {theirs * 1e3:.1f} ms, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
