"""PCA in its steps: the covariance, power iteration on that, and the SVD give the same axes."""

import numpy as np

import semiaxis as sx

X = np.random.default_rng(0).multivariate_normal([5, -2], [[9, 4], [4, 3]], 2000)

covariance = sx.covariance(X)
print(f"covariance:\n{covariance.round(3)}")

# Multiplying by it again and again turns any vector towards the widest direction.
first = sx.power_iteration(covariance, start=[-1, 1], history=True)
for step, vector in enumerate(first.history.vectors[:5]):
    print(f"step {step}: slope {vector[1] / vector[0]:.4f}")

# With that direction taken out, the widest one left is the second.
rest = covariance - first.eigenvalue * np.outer(first.eigenvector, first.eigenvector)
second = sx.power_iteration(rest)
by_power = np.array([first.eigenvector, second.eigenvector])

# The SVD of the centred data needs no covariance.
_, singular_values, by_svd = sx.truncated_svd(X, 2, center=True)
pca = sx.PCA().fit(X)
print(f"power iteration: {by_power.round(6).tolist()}\nSVD:             {by_svd.round(6).tolist()}")
print(f"variances: {(singular_values**2 / (len(X) - 1)).round(4)}")
print(pca.summary())
