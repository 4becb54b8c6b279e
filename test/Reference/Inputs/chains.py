"""With seeded weights, the bounds of a long chain of dots stay narrow."""

import numpy as np
from builders import argument, dot, text_of
from compare import find_faults, run_reference
from graph import apply

for element, links, most in [("f32", 24, 1e-3), ("f16", 8, 0.03), ("f16", 24, 0.15)]:
    x = argument([20, 16], element)
    for link in range(links):
        x = dot(x, argument([x.shape[1], 16 + link % 3], element))
        x = apply("tanh", x) if link % 4 == 1 else x
    text = text_of(x)
    low, high, _ = run_reference(text)[1][0].reshape(-1, 3).T
    assert np.median(high - low) < most * low.std(), (
        element,
        links,
        np.median(high - low) / low.std(),
    )
    faults = list(find_faults(text, drop=most < 0.1))
    assert not faults, (element, links, faults)
