"""Runs a small network with Pumice: on the GPU if there is one, or else simulated."""

import torch
from torch import nn

device = "cuda" if torch.cuda.is_available() else "cpu"
model = nn.Sequential(
    nn.Conv2d(3, 16, 3, stride=2),
    nn.BatchNorm2d(16),
    nn.ReLU(),
    nn.Flatten(),
    nn.Linear(16 * 15 * 15, 10),
)
model = model.eval().to(device, torch.float16)
images = torch.randn(4, 3, 32, 32).to(device, torch.float16)

compiled = torch.compile(model, backend="pumice", options={"summary": True})
with torch.no_grad():
    torch.testing.assert_close(compiled(images), model(images), rtol=1e-2, atol=1e-2)
