"""The package, as a user meets it. `tests/tools/calls.rs` runs this.

Each def is compiled for each way of striding its arguments, so there are few defs, and each serves many checks.
"""

import array
import ctypes
import doctest
import gc
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from pathlib import Path
from types import FrameType, SimpleNamespace
from typing import Any
from unittest import mock

import bend
import numpy as np
from numpy.testing import assert_array_equal

DEFS = Path(__file__).with_name("defs.bend")
defs = bend.load(DEFS, threads=3)
FOR_EVER = 2**62


def stepped(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    result = new.copy()
    result[1:-1, 1:-1] = np.float32(0.25) * (old[:-2, 1:-1] + old[2:, 1:-1] + old[1:-1, :-2] + old[1:-1, 2:])
    return result


def noise(*shape: int) -> np.ndarray:
    return np.random.default_rng(shape).random(shape, np.float32)


def places(*indices: int) -> np.ndarray:
    return np.array(indices, np.uint32)


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def held() -> tuple[int, int]:
    """Descriptors and threads."""
    return len(os.listdir("/proc/self/fd")), len(os.listdir("/proc/self/task"))


class OnlyDLPack:
    """As a PyTorch tensor is: without the buffer protocol."""

    def __init__(self, cells: np.ndarray) -> None:
        self.__dlpack__ = cells.__dlpack__


@contextmanager
def ctrl_c_soon() -> Iterator[None]:
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        yield
    finally:
        timer.join()
        signal.signal(signal.SIGINT, before)


class Case(unittest.TestCase):
    def refuses(self, error: type[Exception], words: str, call: Callable[..., Any], *arguments: Any) -> None:
        with self.assertRaisesRegex(error, re.escape(words)):
            call(*arguments)

    def steps_rightly(self, module: bend.Module, old: np.ndarray, new: np.ndarray) -> None:
        expected = stepped(old, new)
        self.assertIs(module.step(old, new), new)
        assert_array_equal(new, expected)


class Values(Case):
    def test_numbers_cross_at_their_limits_and_no_further(self) -> None:
        least = (0, 0, -(2**15), 0, -(2**31), 0, -(2**63), 0)
        most = (2**8 - 1, 2**16 - 1, 2**15 - 1, 2**32 - 1, 2**31 - 1, 2**64 - 1, 2**63 - 1, 2**48 - 1)
        rest = (-0.5, 0.1, "𝄞")
        for limits, beyond in ((least, -1), (most, 1)):
            self.assertEqual(defs.numbers(limits + rest), limits + rest)
            for at, limit in enumerate(limits):
                wrong = (*limits[:at], limit + beyond, *limits[at + 1 :], *rest)
                self.refuses(OverflowError, f"`all[{at}]` does not fit", defs.numbers, wrong)
        self.assertEqual(defs.numbers([np.int64(1)] * 10 + ["a"]), (1,) * 10 + ("a",))
        self.refuses(TypeError, "`all[0]` must be an int, not float", defs.numbers, (1.0, *least[1:], *rest))
        self.refuses(TypeError, "`all` must have 11 parts, not 8", defs.numbers, least)

    def test_data_crosses_both_ways(self) -> None:
        first, second = defs.Point(0.1, 2.0, True), defs.Point(-3.0, 0.25, False)
        corners = [first, (-3, 0.25, False), dict(vars(first)), SimpleNamespace(**vars(second))]
        shapes = [defs.Dot(), defs.Circle(radius=-300), defs.Polygon("a\0long ñame", corners)]
        grown = [
            defs.Circle(-1),
            defs.Polygon("r=-300", [defs.Point(-300.0, 0.5, True)]),
            defs.Polygon("a\0long ñameé𝄞", [second, first, second, first]),
        ]
        self.assertEqual(defs.describe(shapes, None, flag=False), (grown, -7, True))
        self.assertEqual(defs.describe(pickle.loads(pickle.dumps(grown)), 2**40, True), (grown, None, False))
        self.assertEqual(len(defs.describe([defs.Dot()] * 200_000, -1, True)[0]), 200_000)
        bad = [defs.Dot(), defs.Polygon("", [(0, "1", True)])]
        self.refuses(TypeError, "`shapes[1].corners[0].y` must be a float, not str", defs.describe, bad, None, True)
        self.refuses(TypeError, "must be Dot or Circle or Polygon, not int", defs.describe, [1], None, True)
        self.refuses(TypeError, "needs the argument `flag`", defs.describe, [], None)

    def test_a_tree_of_any_depth_crosses_but_no_circle(self) -> None:
        leaf, branch = defs.Leaf, defs.Branch
        tree = branch(leaf(1), branch(leaf(2), leaf(3), []), [leaf(4), leaf(5)])
        self.assertEqual(defs.mirror(tree), branch(branch(leaf(-3), leaf(-2), []), leaf(-1), [leaf(4), leaf(5)]))
        deep = leaf(0)
        for weight in range(1, 50_000):
            deep = branch(deep, leaf(weight), [])
        deep, weights = defs.mirror(deep), []
        while isinstance(deep, branch):
            weights.append(deep.left.weight)
            deep = deep.right
        self.assertEqual(weights, list(range(-49_999, 0)))
        self.refuses(TypeError, "`tree.left` must be Leaf or Branch, not int", defs.mirror, branch(1, tree, []))
        self.refuses(TypeError, "`tree..weight` must be a float", defs.mirror, branch(tree, leaf(""), []))
        tree.right.others.append(tree)
        self.refuses(ValueError, "`tree` has a part that holds itself", defs.mirror, tree)

    def test_a_def_that_cannot_cross_says_why(self) -> None:
        self.refuses(AttributeError, "generic parameters, such as `A`", getattr, defs, "same")

    def test_an_action_runs_in_order_with_python_and_writes_in_place(self) -> None:
        call = f"bend.load({str(DEFS)!r}).greet('you', 0, visits)[0]"
        script = f"import bend, array; visits = array.array('I', [4]); print('first'); print({call}, *visits)"
        self.assertEqual(subprocess.check_output([sys.executable, "-c", script]), b"first\nhello, you\n1 5\n")
        self.refuses(bend.FailStop, "status 3: too short", defs.greet, "", 1, places())
        before = held()[0]
        with self.assertRaises(KeyboardInterrupt), ctrl_c_soon():
            defs.greet("", 10**9, places())
        self.assertEqual(held()[0], before)


class Tensors(Case):
    def test_any_strides_are_used_where_they_lie(self) -> None:
        layouts = [
            lambda a: a[:200, :300].copy(),
            lambda a: a[399::-2, 7:307],
            lambda a: a[:300, :200].T,
            lambda a: a[:200, 599::-2],
        ]
        for lay in layouts:
            whole = noise(400, 600)
            expected = whole.copy()
            old, new = lay(noise(401, 600)), lay(whole)
            lay(expected)[...] = stepped(old, new) if new.base is not None else lay(expected)
            self.steps_rightly(defs, old, new)
            assert_array_equal(whole, expected)
        both = noise(50, 60, 2)
        self.steps_rightly(defs, both[..., 0], both[..., 1])
        self.steps_rightly(defs, np.broadcast_to(noise(1, 9), (9, 9)), noise(9, 9))

    def test_dlpack_and_other_buffers_serve_too(self) -> None:
        old, new = noise(9, 8), noise(9, 8)
        expected, wrapped = stepped(old, new), OnlyDLPack(new)
        old.flags.writeable = False
        count = sys.getrefcount(new)
        self.assertIs(defs.step(OnlyDLPack(old), wrapped), wrapped)
        assert_array_equal(new, expected)
        self.assertEqual(sys.getrefcount(new), count)
        self.refuses(ValueError, "`new` is read-only", defs.step, new, OnlyDLPack(old))
        negated = SimpleNamespace(__dlpack__=old.__dlpack__, is_neg=lambda: True)
        self.refuses(TypeError, "`old` cannot be passed: its cells are yet to be negated", defs.step, negated, new)
        cells = (ctypes.c_float * 3 * 3)()
        defs.step(memoryview(array.array("f", range(9))).cast("B").cast("f", (3, 3)), cells)
        self.assertEqual(cells[1][1], 4)

    def test_a_bad_array_is_named_and_nothing_is_written(self) -> None:
        a, b = noise(8, 8), noise(8, 8)
        askew = np.zeros(257, np.uint8)[1:].view(np.float32).reshape(8, 8)
        folded = np.lib.stride_tricks.as_strided(b, strides=(4, 4))
        for error, words, old, new in [
            (TypeError, "`old` must have dtype float32, and has float64", a.astype(float), b),
            (TypeError, "`old` must have dtype float32, and has >f4", a.astype(">f4"), b),
            (TypeError, "`new` must have rank 2, and has rank 1", a, b[0]),
            (TypeError, "`old` must be an array of float32, not list", [[0.0]], b),
            (ValueError, "`new` is read-only", a, np.broadcast_to(b, (8, 8))),
            (ValueError, "`new` overlaps `old`", b, b),
            (ValueError, "`new` overlaps `old`", b[:5], b[::-1][:4]),
            (ValueError, "`old` has cells that are not aligned", askew, b),
            (ValueError, "`new` has cells that may share memory", a, folded),
        ]:
            self.refuses(error, words, defs.step, old, new)
        assert_array_equal(b, noise(8, 8))

    def test_results_own_their_cells_and_outlive_the_module(self) -> None:
        for shape in [(2, 3, 2), (20, 30, 4), (0, 3, 2)]:
            cube = np.arange(np.prod(shape)).reshape(shape)
            before = cube.copy()
            results = bend.load(DEFS).origins(cube)
            gc.collect()
            assert_array_equal(cube, before)
            for index, expected in enumerate([2 * before, before, before[:, :, 1], before + 1]):
                assert_array_equal(results[index], expected, strict=True)
                results[index][...] = -1
            assert_array_equal(cube, before)

    def test_an_owned_array_is_written_only_if_it_is_always_given_back(self) -> None:
        spent, maybe, field = np.broadcast_to(1.0, 500), np.ones(500), np.ones(500)
        kept, state = defs.owners(spent, maybe, defs.State(field, 4))
        self.assertIs(state.field, field)
        self.assertEqual([set(cells) for cells in (spent, maybe, kept, field)], [{1}, {1}, {3}, {3}])
        self.assertEqual(state.steps, 5)

    def test_masks_are_used_where_they_lie_and_any_byte_but_zero_is_true(self) -> None:
        v, seen = np.arange(6, dtype=np.uint8) % 3, np.arange(12) == 0
        wanted, given = np.array([0, 0, 0, 1, 255, 2], np.uint8).view(bool), seen[::2]
        same, large = defs.mark(v, wanted, given)
        self.assertIs(same, given)
        assert_array_equal(seen.view(np.uint8), [1, *[0] * 9, 1, 0])
        assert_array_equal(large, v > 1, strict=True)
        # There is room for the result, and none for a copy.
        v, seen = np.full(10**6, 2, np.uint8), np.zeros(2 * 10**6, bool)
        bend.load(DEFS, max_memory=1_900_000).mark(v, v.view(bool), seen[::2])
        self.assertEqual(seen.sum(), 10**6)

    def test_records_are_structured_arrays(self) -> None:
        speed = [("along", "f8"), ("spin", "u1")]
        fields = [("kind", "u1"), ("speed", speed), ("place", "f4")]
        self.assertEqual(defs.Body.dtype, np.dtype(fields, align=True))
        bodies = np.array([(i % 3, (i / 4, i % 7), 1) for i in range(300)], defs.Body.dtype)
        same, speeds = defs.drift(bodies)
        self.assertIs(same, bodies)
        self.assertEqual(bodies.tolist(), [(i % 3, (i / 4, i % 7), 1 + i / 4 * (i % 3)) for i in range(300)])
        assert_array_equal(speeds, bodies["speed"], strict=True)
        self.refuses(TypeError, "`bodies` must have dtype Body.dtype, and has [(", defs.drift, np.zeros(3, fields))

    def test_without_a_compiler_the_reducer_serves(self) -> None:
        module = bend.load(DEFS)
        with mock.patch.dict(os.environ, CC="/nowhere"), self.assertWarnsRegex(RuntimeWarning, "reducer"):
            self.steps_rightly(module, noise(30, 20)[::-1, ::-1], noise(20, 30).T)

    def test_a_device_gives_the_same_bits_and_survives_a_stop(self) -> None:
        module = bend.load(DEFS, device="emulator")
        with warnings.catch_warnings(action="error"):
            self.steps_rightly(module, noise(40, 50), noise(40, 60)[:, :50])
            self.refuses(bend.FailStop, "defs.bend:", module.step, noise(40, 50), noise(40, 5))
            self.steps_rightly(module, noise(4, 5), noise(4, 5))


class Stops(Case):
    @classmethod
    def setUpClass(cls) -> None:
        defs.gather(places(0), 0, 1)

    def test_a_check_error_has_its_place(self) -> None:
        self.refuses(bend.CheckError, "<string>:3:3", bend.compile, "import Base\ndef f() -> U32:\n  True{}\n")
        self.refuses(FileNotFoundError, "absent.bend", bend.load, "absent.bend")

    def test_a_fail_stop_has_its_place_and_stops_every_worker(self) -> None:
        line = DEFS.read_text().splitlines().index("    x = table[places[i]]") + 1
        words = f"index 9 is outside an extent of 5, at {DEFS}:{line}:"
        for at in (0, 100, 199):
            self.refuses(bend.FailStop, words, defs.gather, places(*[1] * at, 9, *[1] * (199 - at)), 10_000, 5)
            self.assertEqual(defs.gather(places(*range(200)), 0, 200), sum(range(200)))
        self.refuses(bend.FailStop, words, defs.gather, places(9, *[1] * 5000), FOR_EVER, 5)
        small = bend.load(DEFS, max_memory=1 << 20)
        self.refuses(bend.FailStop, "out of memory", small.gather, places(), 0, 10**6)
        self.refuses(bend.FailStop, "out of memory", small.describe, [defs.Dot()] * 10**5, 1, True)
        self.assertEqual(small.gather(places(3), 0, 1000), 3)

    def test_ctrl_c_stops_a_loop_that_calls_nothing(self) -> None:
        """The thread that sends it also shows that the interpreter is free meanwhile."""
        with self.assertRaises(KeyboardInterrupt), ctrl_c_soon():
            defs.gather(places(*[1] * 5000), FOR_EVER, 2)
        self.assertEqual(defs.gather(places(1, 1), 0, 2), 2)

    def test_a_handler_may_call_and_return(self) -> None:
        seen = []

        def handle(_number: int, _frame: FrameType | None) -> None:
            seen.append(defs.gather(places(len(seen)), 0, 9))
            if len(seen) == 3:
                raise TimeoutError
            signal.setitimer(signal.ITIMER_REAL, 0.01)

        signal.signal(signal.SIGALRM, handle)
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        self.assertRaises(TimeoutError, defs.gather, places(1), FOR_EVER, 2)
        self.assertEqual(seen, [0, 1, 2])

    def test_threads_and_modules_work_at_once(self) -> None:
        other = bend.load(DEFS)

        def work(size: int) -> None:
            for module in (defs, other) * 10:
                self.steps_rightly(module, noise(size, 300), noise(size, 300))
                self.assertRaises(bend.FailStop, module.step, noise(size, 300), noise(size - 9, 300))

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(100, 108)))

    def test_a_child_of_fork_works(self) -> None:
        self.steps_rightly(defs, noise(900, 900), noise(900, 900))
        with warnings.catch_warnings(action="ignore"):
            child = os.fork()
        if child == 0:
            try:
                self.steps_rightly(defs, noise(900, 900), noise(900, 900))
                self.assertRaises(bend.FailStop, defs.step, noise(900, 900), noise(800, 900))
                os._exit(0)
            finally:
                os._exit(1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_calls_leak_nothing_whether_they_end_or_stop(self) -> None:
        """A leak of an object a call would pass the limit on the heap, and one of a block a stop would show."""
        module, cube = bend.load(DEFS, threads=2, max_memory=200_000), np.zeros((20, 10, 2), np.int64)
        for _ in range(12_000):
            module.origins(cube)
        self.assertRaises(bend.FailStop, defs.gather, places(*[10**7] * 5000), 0, 10**6)
        gc.collect()
        before, resident = held(), resident_bytes()
        for _ in range(100):
            self.assertRaises(bend.FailStop, defs.gather, places(10**7), 0, 10**6)
        self.assertLess(resident_bytes() - resident, 200 << 20)
        self.assertLessEqual(held(), before)


class Manual(unittest.TestCase):
    def test_its_code_runs(self) -> None:
        page = Path(__file__).parents[2].joinpath("docs/python.md").read_text()
        session = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
        examples = doctest.DocTestParser().get_doctest(session, {}, "python.md", None, None)
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            Path("heat.bend").write_text(re.findall(r"```bend\n(.*?)```", page, re.DOTALL)[0])
            failed, attempted = doctest.DocTestRunner().run(examples)
        self.assertEqual((failed, attempted > 10), (0, True))
