"""The list of cases, and launches through the `wootz` command."""

import functools
import json
import subprocess
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tensors import Comparison, Output, Shape, Tensor, Type, tensor

GGML = "ggml"  # The source that is ggml's own file. Any other names a file in kernels/.
GUARD = np.full(256, 0x5A, np.uint8)  # Follows every output, and must survive.
TIME_LIMIT = 600  # Seconds for one command, with compilation.

# A mapping is a struct, by member name. Members that the struct lacks are ignored.
Argument = Tensor | float | Sequence[float] | Mapping[str, Any]


class Failure(Exception):
    """A launch failed, or wrote where it must not."""


@dataclass(frozen=True)
class Case:
    name: str
    run: Callable[["Context"], Comparison]


CASES: list[Case] = []


def cases(*variants: tuple) -> Callable[[Callable], Callable]:
    """Add a case for each tuple, which holds the function's arguments after the context."""

    def register(function: Callable[..., Comparison]) -> Callable:
        topic = function.__module__.rpartition(".")[2]
        for variant in variants:
            name = f"{topic}/{function.__name__}({','.join(map(str, variant))})"
            CASES.append(Case(name, lambda context, v=variant: function(context, *v)))
        return function

    return register


def ceil_div(size: int, tile: int) -> int:
    return -(-size // tile)


def comma_list(value: float | Sequence[float]) -> str:
    items = value if isinstance(value, Sequence) else [value]
    return ",".join(str(item).lower() for item in items)


@dataclass(frozen=True)
class Wootz:
    command: Path
    kernels: Path

    def call(self, *arguments: str) -> str:
        try:
            result = subprocess.run(
                [self.command.absolute(), *arguments],
                capture_output=True,
                text=True,
                timeout=TIME_LIMIT,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Failure(str(error)) from error
        if result.returncode:
            raise Failure(f"exit status {result.returncode}: {result.stderr.strip()}")
        return result.stdout

    def devices(self) -> list[str]:
        devices = json.loads(self.call("devices", "--json"))
        return [device["name"] for device in devices if device["name"] != "null"]

    def source_arguments(self, source: str) -> list[str]:
        if source == GGML:
            root = self.kernels / "ggml"
            file = root / "ggml-metal/ggml-metal.metal"
            return [str(file), "-I", str(root), "-D", "GGML_METAL_HAS_BF16"]
        file = Path(__file__).parent / "kernels" / f"{source}.metal"
        return [str(file), "-I", str(self.kernels / "mlx")]


@functools.cache
def parameters(wootz: Wootz, source: str) -> dict[str, dict[str, Any]]:
    """Each kernel's parameters, by name."""
    listing = json.loads(wootz.call("list", *wootz.source_arguments(source), "--json"))
    return {
        kernel["name"]: {parameter["name"]: parameter for parameter in kernel["parameters"]}
        for kernel in listing["kernels"]
    }


class Context:
    """One case on one device. Its random numbers depend only on the case's name."""

    def __init__(self, wootz: Wootz, device: str, case: Case, scratch: Path) -> None:
        self.wootz = wootz
        self.device = device
        self.scratch = scratch
        self.random = np.random.default_rng(zlib.crc32(case.name.encode()))
        self.launched: set[str] = set()

    def normal(self, type: Type, *shape: int, mean: float = 0, spread: float = 1) -> Tensor:
        return tensor(type, self.random.normal(mean, spread, shape))

    def launch(
        self,
        source: str,
        kernel: str,
        arguments: Mapping[str, Argument],
        groups: Shape,
        group_size: Shape,
        constants: Mapping[str, int] | None = None,
        shared: int = 0,
    ) -> None:
        """Run a kernel and update its outputs. `shared` is its dynamic threadgroup memory."""
        declared = parameters(self.wootz, source)[kernel]
        file, *options = self.wootz.source_arguments(source)
        for name, value in arguments.items():
            options += self.bind(declared[name], value)
        for name, value in (constants or {}).items():
            options += ["--constant", f"{name}={comma_list(value)}"]
        for name, parameter in declared.items():
            if parameter["kind"] == "threadgroup" and shared:
                options += ["--shared", f"{name}={shared}"]
        options += ["--groups", comma_list(groups), "--group-size", comma_list(group_size)]
        self.wootz.call("run", file, kernel, *options, "--device", self.device)
        self.launched.add(kernel)
        for name, value in arguments.items():
            if isinstance(value, Output):
                self.read_back(declared[name], value)

    def bind(self, parameter: dict[str, Any], value: Argument) -> list[str]:
        name = parameter["name"]
        if isinstance(value, Mapping):
            members = (value[member["name"]] for member in parameter["type"]["members"])
            return [f"{name}={','.join(map(comma_list, members))}"]
        if not isinstance(value, Tensor):
            return [f"{name}={comma_list(value)}"]
        items = value.data.view(np.uint8) if takes_bytes(parameter) else value.values
        path = self.scratch / f"{name}.npy"
        if not isinstance(value, Output):
            np.save(path, items)
            return [f"{name}={path}"]
        np.save(path, np.append(items, GUARD))
        return [f"{name}={path}", "--out", f"{name}={self.scratch / name}.out.npy"]

    def read_back(self, parameter: dict[str, Any], output: Output) -> None:
        saved = np.load(self.scratch / f"{parameter['name']}.out.npy")
        items, guard = np.split(saved, [-GUARD.size])
        if not np.array_equal(guard, GUARD):
            raise Failure(f'the kernel wrote past the end of "{parameter["name"]}"')
        type = output.type
        data = items.view(type.storage) if takes_bytes(parameter) else type.encode(items)
        output.store(data.reshape(output.data.shape))


def takes_bytes(parameter: dict[str, Any]) -> bool:
    return parameter["type"]["name"] == "char"
