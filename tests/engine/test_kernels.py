import math

import pytest
import torch

import cmn_studio as cmn
from cmn_studio.engine import circuit_cache, evaluate

ADDITION = cmn.Program.from_text("""
    nn(net, [X], D, [0, 1, 2, 3]) :: digit(X, D).
    nn(gate, [X]) :: open(X).
    0.7::valid.
    carry(0, 0) :- valid.
    carry(N, Out) :- N > 0, I is N - 1, carry(I, In), open(gates(I)),
        digit(a(I), A), digit(b(I), B),
        (A + B + In) mod 4 =:= I mod 4, Out is (A + B + In) // 4.
""")
MODULES = {"net": torch.nn.Identity(), "gate": torch.nn.Identity()}


def inputs(batch, digits, sharpness):
    generator = torch.Generator().manual_seed(0)
    logits = sharpness * torch.randn(2, batch, digits, 4, generator=generator, dtype=torch.float64)
    a, b = logits.softmax(-1) * 1.001
    gates = torch.rand(batch, digits, generator=generator, dtype=torch.float64) ** sharpness
    return {k: v.clone().requires_grad_() for k, v in {"a": a, "b": b, "gates": gates}.items()}


@pytest.mark.parametrize(
    ("batch", "digits", "sharpness"), [(1, 3, 1), (16, 3, 1), (37, 5, 30), (19, 100, 20)]
)
@pytest.mark.parametrize("threads", [1, 2])
def test_the_fused_kernels_agree_with_the_plain_sweep(
    batch, digits, sharpness, threads, monkeypatch
):
    monkeypatch.setattr(evaluate, "_TERMS_PER_THREAD", 1)
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    tensors = inputs(batch, digits, sharpness)
    _, inference, weigher = cmn.Model(ADDITION, MODULES).compiled(f"carry({digits}, C)")
    mix = list(torch.randn(2, batch, 2, generator=torch.Generator().manual_seed(1)).double())
    found = []
    for fused in (True, False):
        feed = weigher(MODULES, tensors, torch.device("cpu"))
        roots = evaluate.evaluate(inference.circuit, feed, fused=fused)
        slopes = torch.autograd.grad(roots, list(tensors.values()), mix)
        # By the logarithm of each input, so that all entries are of one size.
        found.append([*roots, *(s * t for s, t in zip(slopes, tensors.values(), strict=True))])
    torch.testing.assert_close(*found, rtol=1e-9, atol=1e-9)
    assert digits < 100 or found[0][1].max() < -400 * math.log(10)


def test_half_precision_outputs_are_taken():
    tensors = {k: v.detach().bfloat16().requires_grad_() for k, v in inputs(2, 2, 1).items()}
    result = cmn.Model(ADDITION, MODULES)("carry(2, C)", **tensors)
    result.log_probabilities.sum().backward()
    assert (result.probabilities.dtype, tensors["a"].grad.dtype) == (torch.float32, torch.bfloat16)


def test_a_second_start_compiles_nothing_and_a_damaged_entry_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(circuit_cache, "folder", lambda: tmp_path)
    monkeypatch.setattr(circuit_cache, "_WORTH_KEEPING_SECONDS", -1)
    tensors = inputs(2, 4, 1)

    def answer():
        return cmn.Model(ADDITION, MODULES)("carry(4, C)", **tensors).probabilities

    first = answer()
    (entry,) = tmp_path.iterdir()
    for damaged in (
        b"",
        entry.read_bytes()[:300],
        entry.read_bytes().replace(b"\x01\0\0\0\x02", b"\x7f" * 5),
    ):
        entry.write_bytes(damaged)
        assert torch.equal(answer(), first)
    monkeypatch.setattr(circuit_cache, "compile_exact", None)
    assert torch.equal(answer(), first)
