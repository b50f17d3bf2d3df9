"""Compress a photograph that scikit-learn ships, and take noise out of it."""

import numpy as np
from sklearn.datasets import load_sample_image

from semiaxis import lowrank

image = load_sample_image("flower.jpg").mean(axis=2) / 255

for rank in 10, 30, 100:
    best = lowrank.approximate(image, rank)
    error = best.frobenius_error / np.linalg.norm(image)
    print(f"rank {rank:3} stores {best.storage / image.size:.0%} of the numbers, error {error:.1%}")

noisy = image + np.random.default_rng(0).normal(0, 0.2, image.shape)
print(f"{lowrank.optimal_rank(noisy)} singular values stand out from the noise")
estimates = {
    "noisy": noisy,
    "threshold": lowrank.denoise(noisy, method="threshold"),
    "shrink": lowrank.denoise(noisy),
}
errors = {name: np.sqrt(np.mean((estimate - image) ** 2)) for name, estimate in estimates.items()}
for name, error in errors.items():
    print(f"{name:9} {-20 * np.log10(error):.1f} dB")
