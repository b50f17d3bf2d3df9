"""PCA of patches of a photograph that scikit-learn ships, beside scikit-learn's own PCA."""

import time

import numpy as np
from sklearn import datasets, decomposition

import semiaxis as sx

SIDE, COMPONENTS = 6, 50


def best_time(estimator, X):
    time.sleep(0.3)  # BLAS threads keep spinning for a while after the previous contender.
    times = []
    for _ in range(5):
        start = time.perf_counter()
        estimator.fit_transform(X)
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    photograph = datasets.load_sample_image("china.jpg").astype(np.float32) / 255
    patches = np.lib.stride_tricks.sliding_window_view(photograph, (SIDE, SIDE, 3))
    X = patches.reshape(-1, SIDE * SIDE * 3)
    truth = np.linalg.eigvalsh(np.cov(X, rowvar=False))[::-1][:COMPONENTS]
    ours, theirs = sx.PCA(COMPONENTS), decomposition.PCA(COMPONENTS)
    our_time, their_time = best_time(ours, X), best_time(theirs, X)

    print(f"PCA({COMPONENTS}).fit_transform of {len(X):,} float32 patches of {X.shape[1]} values")
    print(f"backend: {sx.backend()}\n")
    print(f"{'':24}{'semiaxis':>14}{'scikit-learn':>14}")
    for i in (0, 1, 2, 9, COMPONENTS - 1):
        variances = (f"{model.explained_variance_[i]:14.6g}" for model in (ours, theirs))
        print(f"{f'variance {i + 1}':24}{''.join(variances)}")
    errors = (np.abs(model.explained_variance_ / truth - 1).max() for model in (ours, theirs))
    print(f"{'worst relative error':24}{''.join(f'{error:14.1e}' for error in errors)}")
    print(f"{'time (ms)':24}{our_time * 1e3:14.1f}{their_time * 1e3:14.1f}")
    print(f"\nscikit-learn took {their_time / our_time:.1f} times as long.")


if __name__ == "__main__":
    main()
