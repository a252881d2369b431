"""PyTorch and scikit-learn, in the worker. Neither is imported unless a suite sends a tensor."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, permutations, product
from typing import Any

import numpy as np

from autograder.worker.wire import NEEDS_GRADIENT, TENSOR, is_tensor

MOST_ORDERS = 120  # Of five layers that have one shape.


def with_tensors(value: Any) -> Any:
    """A tensor shares its array's memory, so a change to an argument is still seen."""
    if type(value) is dict and TENSOR in value:
        import torch

        return torch.from_numpy(value[TENSOR]).requires_grad_(value[NEEDS_GRADIENT])
    if type(value) is dict:
        return {key: with_tensors(item) for key, item in value.items()}
    return type(value)(map(with_tensors, value)) if type(value) in (list, tuple) else value


@contextmanager
def seeded() -> Iterator[None]:
    """Each call starts from the same PyTorch seed, and leaves the generator as it was."""
    if not (generator := getattr(sys.modules.get("torch"), "default_generator", None)):
        yield
        return
    state = generator.get_state()
    generator.manual_seed(0)
    try:
        yield
    finally:
        generator.set_state(state)


def is_model(value: Any) -> bool:
    """Whether it is a PyTorch module or a scikit-learn estimator."""
    module = getattr(sys.modules.get("torch.nn"), "Module", ())
    estimator = getattr(sys.modules.get("sklearn.base"), "BaseEstimator", ())
    return isinstance(value, (module, estimator))


def _tensors(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _tensors(item)
    elif is_tensor(value) and value.is_floating_point():
        yield value


def _gradients(output: Any, inputs: list[Any]) -> list[Any]:
    """Of a weighted sum, since a plain sum of probabilities has no gradient. None if cut off."""
    import torch

    total = sum(
        (part.flatten() * torch.arange(1, part.numel() + 1).sin()).sum()
        for part in _tensors(output)
    )
    if not (inputs and is_tensor(total) and total.requires_grad):  # type: ignore[union-attr]
        return [None] * len(inputs)
    return list(torch.autograd.grad(total, inputs, allow_unused=True))


def gradients(answer: Any, /, *args: Any, **kwargs: Any) -> list[Any]:
    """A probe: the gradient of the result for each floating-point tensor among the arguments."""
    inputs = [tensor.requires_grad_() for tensor in _tensors((args, kwargs))]
    return _gradients(answer(*args, **kwargs), inputs)


def _layers(module: Any) -> dict[str, list[Any]]:
    """Each layer's own parameters."""
    found = {name: list(part.parameters(recurse=False)) for name, part in module.named_modules()}
    return {name: own for name, own in found.items() if own}


def _shapes(layer: list[Any]) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(parameter.shape) for parameter in layer)


def layer_shapes(answer: Any, /, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
    """A probe: the shapes of each layer's parameters, or None if no module is built."""
    module = answer(*args, **kwargs)
    if not hasattr(module, "named_modules"):
        return None
    return {name: _shapes(layer) for name, layer in _layers(module).items()}


def with_weights(
    answer: Any, built_with: Any, weights: dict[str, list[np.ndarray]], inputs: Any, every: bool
) -> list[tuple[Any, list[Any]]]:
    """A probe: a module's output and gradients with these weights, which are given by layer.

    A student may name layers of one shape differently, and make them in any order. So with `every`
    there is a result for each way to share the weights among them.
    """
    import torch

    args, kwargs = built_with
    module = answer(*args, **kwargs).eval()
    layers, alike = _layers(module), defaultdict(list)
    # Where the names are the solution's, the first way follows them.
    for name in weights if weights.keys() == layers.keys() else layers:
        alike[_shapes(layers[name])].append(layers[name])
    results = []
    ways = product(*(islice(permutations(group), MOST_ORDERS) for group in alike.values()))
    for way in islice(ways, MOST_ORDERS if every else 1):
        waiting = {shapes: list(group) for shapes, group in zip(alike, way, strict=True)}
        parameters = [p for layer in weights.values() for p in waiting[_shapes(layer)].pop(0)]
        arrays = (array for layer in weights.values() for array in layer)
        with torch.no_grad():
            for parameter, array in zip(parameters, arrays, strict=True):
                parameter.copy_(torch.from_numpy(array))
        torch.default_generator.manual_seed(0)
        output = module(*inputs)
        found = iter(_gradients(output, [p for p in parameters if p.requires_grad]))
        results.append((output, [next(found) if p.requires_grad else None for p in parameters]))
    return results
