"""The Triton kernels against the plain sweep: on a GPU where there is one, else interpreted."""

import math
import os
import subprocess
import sys
import warnings
from importlib.util import find_spec
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import cmn_studio as cmn
from cmn_studio.engine import gpu
from cmn_studio.engine.circuit import FIRST_WEIGHT, ONE, ZERO, Circuit, concatenate
from cmn_studio.engine.evaluate import evaluate
from cmn_studio.engine.gpu_schedule import WIDTHS, schedule
from cmn_studio.engine.intake import Feed
from tests.engine import worlds

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
A, B, C, D = range(FIRST_WEIGHT, FIRST_WEIGHT + 4)

pytestmark = [
    pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed"),
    # The interpreter computes with numpy, which remarks on log(0) and on x / 0.
    pytest.mark.filterwarnings("ignore::RuntimeWarning:triton"),
]


@pytest.fixture(autouse=True, scope="module")
def _interpreted_without_a_gpu():
    import triton  # noqa: F401  Before the switch, so that only our kernels are interpreted.

    with pytest.MonkeyPatch.context() as patch:
        if DEVICE.type == "cpu":
            patch.setenv("TRITON_INTERPRET", "1")
        gpu._kernels()


@pytest.fixture(autouse=True)
def _trusted_afresh(monkeypatch):
    monkeypatch.setattr(gpu, "_distrusted", set())


def circuit_of(weights, rows, roots):
    terms = np.array([term for row in rows for term in row], np.int32).reshape(-1, 2)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return Circuit(weights, starts, *terms.T.copy(), np.array(roots, np.int32))


def product_of(count):
    rows = [[(A + i, A + count + i - 1 if i else ONE)] for i in range(count)]
    return circuit_of(count, rows, [A + 2 * count - 1])


def tensor(rows):
    return torch.tensor(rows, dtype=torch.float64, device=DEVICE, requires_grad=True)


def random_weights(circuit, seed=0):
    torch.manual_seed(seed)
    weights = torch.rand(2, circuit.weights, dtype=torch.float64)
    return (weights * (torch.rand_like(weights) > 0.2)).to(DEVICE).requires_grad_()


def assert_agrees_with_the_plain_sweep(circuit, weights):
    mix = torch.randn(2, len(weights), len(circuit.roots)).to(weights)
    found, expected = (
        (*outputs, *torch.autograd.grad(outputs, weights, list(mix)))
        for outputs in (gpu.evaluate(circuit, weights), evaluate(circuit, weights, fused=False))
    )
    torch.testing.assert_close(found, expected, rtol=1e-10, atol=1e-12)


@settings(max_examples=4)
@given(worlds.programs(), st.integers(0, 1000))
def test_it_agrees_with_the_plain_sweep_on_a_batch_of_different_circuits(rules, seed):
    model = cmn.Model(cmn.Program.from_text(worlds.source(rules)))
    circuit = concatenate([model.compiled(f"{head}(X)").inference.circuit for head in "pqst"])
    assert_agrees_with_the_plain_sweep(circuit, random_weights(circuit, seed))


@pytest.mark.parametrize(
    "circuit",
    [
        pytest.param(circuit_of(0, [], [ONE, ZERO]), id="no weights"),
        pytest.param(circuit_of(2, [], [B, ONE, B, ZERO]), id="no rows"),
        pytest.param(circuit_of(2, [[(A, B)]], []), id="no roots"),
        pytest.param(circuit_of(2, [[], [(A, A), (C, B)]], [D, C, D]), id="empty row, square"),
        pytest.param(circuit_of(2, [[(A, B)] * 300], [C] * 40), id="long sums"),
    ],
)
def test_it_agrees_with_the_plain_sweep_on_odd_circuits(circuit):
    assert_agrees_with_the_plain_sweep(circuit, tensor([[0.3, 0.6], [0, 1]])[:, : circuit.weights])


@pytest.mark.parametrize("width", WIDTHS)
def test_a_level_may_be_wider_than_a_tile(width):
    random, count = np.random.default_rng(0), width + 3
    rows = [
        random.integers(A + level * count, size=(random.integers(1, 4), 2)).tolist()
        for level in (1, 2)
        for _ in range(count)
    ]
    circuit = circuit_of(count, rows, range(A + 2 * count, A + 3 * count))
    assert schedule(circuit, DEVICE).width == width
    assert_agrees_with_the_plain_sweep(circuit, random_weights(circuit))


def test_a_root_of_1e_minus_1000_has_its_logarithm_and_gradient():
    weights = tensor([[1e-200] * 5, [1e-310, 1e-300, 1e-300, 1e-90, 1]])
    values, logs = gpu.evaluate(product_of(5), weights)
    assert values.tolist() == [[0], [0]]
    assert logs.flatten().tolist() == pytest.approx([-1000 * math.log(10)] * 2, rel=1e-14)
    (gradient,) = torch.autograd.grad(-1e-10 * logs.sum(), weights)
    torch.testing.assert_close(
        gradient * weights, torch.full_like(weights, -1e-10), atol=0, rtol=1e-12
    )


def test_a_weight_of_zero_gets_its_gradient_and_an_impossible_logarithm_passes_none():
    weights = tensor([[0, 0.5, 0.25]])
    values, logs = gpu.evaluate(product_of(3), weights)
    assert (values.item(), logs.item()) == (0, -math.inf)
    assert torch.autograd.grad(logs, weights, retain_graph=True)[0].tolist() == [[0, 0, 0]]
    assert torch.autograd.grad(values, weights)[0].tolist() == [[0.125, 0, 0]]


def test_a_nan_stays_in_its_sample():
    values, _ = gpu.evaluate(product_of(2), tensor([[math.nan, 0.5], [0.5, 0.5]]))
    assert values.flatten().tolist() == pytest.approx([math.nan, 0.25], nan_ok=True)


def test_weights_may_be_transposed_or_have_no_samples():
    circuit = product_of(2)
    assert_agrees_with_the_plain_sweep(circuit, tensor([[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]]).T)
    assert gpu.evaluate(circuit, tensor([[0.1, 0.2]])[:0])[0].shape == (0, 1)


def test_weights_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match=r"float64 \[batch, 2\]"):
        gpu.evaluate(product_of(2), tensor([[0.5]]))


def test_the_check_runs_once_even_in_inference_mode_and_draws_no_random_numbers(monkeypatch):
    circuit, state = product_of(2), torch.get_rng_state()
    with torch.inference_mode():
        assert gpu.evaluate(circuit, tensor([[0.5, 0.5]]))[0].item() == 0.25
    assert torch.equal(state, torch.get_rng_state())
    monkeypatch.delattr(gpu, "Probe")
    assert_agrees_with_the_plain_sweep(circuit, random_weights(circuit))


def test_a_circuit_that_outruns_the_exponents_is_left_to_the_plain_sweep():
    squares = circuit_of(1, [[(A + i, A + i)] for i in range(40)], [A + 40])
    assert gpu.evaluate(squares, tensor([[0.5]])) is None
    assert gpu.evaluate(product_of(1), tensor([[0.5]]))[0].item() == 0.5


def refuse(_):
    raise RuntimeError("no compiler")


@pytest.mark.parametrize(
    ("step", "spoil", "message"),
    [
        ("_forward", lambda out: (out[0] * 1.000001, *out[1:]), "values differ"),
        ("_forward", lambda out: (out[0], out[0].log(), out[2]), "logarithms differ"),
        ("_backward", lambda out: out.float().double(), "gradients differ"),
        ("_backward", lambda out: out * math.nan, "gradients differ"),
        ("_forward", refuse, "no compiler"),
    ],
)
def test_a_faulty_kernel_warns_once_and_is_not_used_again(monkeypatch, step, spoil, message):
    sound = getattr(gpu, step)
    monkeypatch.setattr(gpu, step, lambda *args: spoil(sound(*args)))
    rows = [[(A, A)], [(B, B)], [(C, C)], [(D, D)]]
    with np.errstate(all="ignore"), pytest.warns(RuntimeWarning, match=message):
        assert gpu.evaluate(circuit_of(1, rows, [D + 1]), tensor([[0.5]])) is None
    with warnings.catch_warnings(action="error"):
        assert gpu.evaluate(product_of(1), tensor([[0.5]])) is None


def test_without_triton_there_is_no_result_and_no_warning(monkeypatch):
    monkeypatch.setattr(gpu, "_has_triton", lambda: False)
    assert gpu.evaluate(product_of(1), tensor([[0.5]])) is None


@pytest.mark.skipif(DEVICE.type != "cuda", reason="there is no GPU")
def test_a_cuda_graph_replays_both_passes():
    circuit, graph = product_of(2), torch.cuda.CUDAGraph()
    gpu.evaluate(circuit, tensor([[0.5, 0.5]]))
    given_weights = tensor([[0.5, 0.5]]).detach()
    with torch.cuda.graph(graph):
        weights = given_weights.clone().requires_grad_()
        (gradient,) = torch.autograd.grad(gpu.evaluate(circuit, weights)[0].sum(), weights)
    given_weights.copy_(tensor([[0.125, 0.25]]).detach())
    graph.replay()
    assert gradient.tolist() == [[0.25, 0.125]]


def test_a_feed_on_a_gpu_takes_one_launch_each_way(monkeypatch):
    circuit = product_of(2)
    weights = torch.tensor([[0.5, 0.25]] * 2, device=DEVICE, requires_grad=True)
    # The feed's own word on its device chooses the kernels, so the interpreter can stand in.
    feed = Feed.of(weights)._replace(device=torch.device("cuda"))
    evaluate(circuit, feed)
    monkeypatch.setattr(gpu, "_launch", launch := Mock(wraps=gpu._launch))
    values, _ = evaluate(circuit, feed, torch.float32)
    assert (values.dtype, values.tolist()) == (torch.float32, [[0.125]] * 2)
    assert torch.autograd.grad(values.sum(), weights)[0].tolist() == [[0.25, 0.5]] * 2
    assert launch.call_count == 2


COMPILE = """
import sys, triton
from triton.backends.compiler import GPUTarget
from cmn_studio.engine import gpu_kernels

def kind(name):
    if name.endswith(("_count", "slots", "_seed")):
        return "i32"
    if name.endswith(("exponents", "roots", "tiles", "targets")):
        return "*i32"
    return {"operands": "*i64", "width": "constexpr"}.get(name, "*fp64")

target, width = GPUTarget("cuda", int(sys.argv[1]), 32), int(sys.argv[2])
for kernel in (gpu_kernels.forward, gpu_kernels.backward):
    signature = {name: kind(name) for name in kernel.arg_names}
    source = triton.compiler.ASTSource(kernel, signature, {"width": width})
    built = triton.compile(source, target, {"num_warps": width // 32, "num_stages": 1})
    print(built.asm["ptx"])
"""


@pytest.mark.parametrize(("architecture", "width"), [(90, WIDTHS[1]), (80, WIDTHS[2])])
def test_the_kernels_compile_for_real_gpus(architecture, width, tmp_path):
    """In a process of their own, because here they may be interpreted."""
    environment = {**os.environ, "TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", COMPILE, str(architecture), str(width)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(f".target sm_{architecture}") == 2
    # The interpreter runs a tile at a time, so it cannot miss a barrier or read a stale cache.
    assert done.stdout.count("bar.sync") >= 4
    assert "ld.global.nc" not in done.stdout
