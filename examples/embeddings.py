"""Compress embeddings to fewer dimensions, and see how many nearest neighbours survive."""

import numpy as np

import semiaxis as sx

rng = np.random.default_rng(0)
topics = rng.standard_normal((5000, 384)) / np.arange(1, 385)
embeddings = (topics @ rng.standard_normal((384, 384)) + 0.5).astype(np.float32)
documents, queries = embeddings[:-200], embeddings[-200:]


def ten_nearest(queries, documents):
    distances = (documents**2).sum(axis=1) - 2 * queries @ documents.T
    return np.argpartition(distances, 10)[:, :10]


truth = ten_nearest(queries, documents)
pca = sx.PCA(128).fit(documents)
for k in 8, 32, 128:
    smaller = pca.truncate(k)  # With no refit.
    found = ten_nearest(smaller.transform(queries), smaller.transform(documents))
    recall = (found[:, :, None] == truth[:, None]).sum() / truth.size
    share = smaller.explained_variance_ratio_.sum()
    print(
        f"{k:3} of 384 dimensions keep {share:.1%} of the variance, and {recall:.1%} of neighbours"
    )
