"""Builds the package with maturin, and puts the `bend` command in its wheel.

Maturin packs an extension module or executables, but not both. It does pack what it finds in a data folder.
"""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

import maturin

DATA = Path("bend._native.data")

build_sdist = maturin.build_sdist


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    if shutil.which("cargo") is None:
        raise SystemExit("Bend is built with Rust, and `cargo` was not found: see https://rustup.rs")
    words = "cargo build --locked --profile wheel --bin bend --message-format json-render-diagnostics"
    messages = subprocess.check_output([*words.split(), "--package", "bend", "--package", "bend-python"])
    (command,) = filter(None, (json.loads(line).get("executable") for line in messages.splitlines()))
    try:
        (DATA / "scripts").mkdir(parents=True, exist_ok=True)
        shutil.copy(command, DATA / "scripts")
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))
    finally:
        shutil.rmtree(DATA, ignore_errors=True)
