"""The products of sinew_precision.cpp in PyTorch. Each row reports its error, against double."""

from functools import partial
from typing import Any

from .common import Array, import_torch, report, seconds, table, torch_device

SAMPLED_ROWS = 8


def attention(torch: Any, q: Array, k: Array, v: Array) -> Array:
    heads = (each[None, None] for each in (q, k, v))
    return torch.nn.functional.scaled_dot_product_attention(*heads, scale=1.0)[0, 0]


def run_torch(size: int) -> None:
    torch = import_torch()
    device, wait = torch_device()
    n = 16 * round(256 * (size / 2**28) ** (1 / 3))
    keys = round(16384 * (size / 2**28) ** 0.5)
    types = {"float": "float32", "tf32": "float32", "bfloat16": "bfloat16", "double": "float64"}
    for mode, name in types.items():
        torch.backends.cuda.matmul.allow_tf32 = mode == "tf32"
        a, b, q, k, v = (
            (2 * table(torch, shape[0], shape[1], salt) - 1).to(getattr(torch, name))
            for shape, salts in (((n, n), (1, 2)), ((keys, 64), (1, 2, 3)))
            for salt in salts
        )
        product = a[:SAMPLED_ROWS].double() @ b.double()
        attended = (q[:SAMPLED_ROWS].double() @ k.double().T).softmax(1) @ v.double()
        for workload, run, expected in (
            ("A B", partial(torch.matmul, a, b), product),
            ("A B^T", partial(torch.matmul, a, b.T.contiguous().T), product),
            ("attention", partial(attention, torch, q, k, v), attended),
        ):
            error = (run()[:SAMPLED_ROWS].double() - expected).norm() / expected.norm()
            report(f"{workload}, {mode}", "PyTorch", device, seconds(run, wait), float(error))
