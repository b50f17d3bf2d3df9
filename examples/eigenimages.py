"""Recognize the digits that scikit-learn ships, by the nearest neighbour among eigen-images."""

import numpy as np
from sklearn.datasets import load_digits

import semiaxis as sx


def recognize(known_images, known_labels, new_images, components):
    pca = sx.PCA(components)
    known = pca.fit_transform(known_images.reshape(len(known_images), -1))
    new = pca.transform(new_images.reshape(len(new_images), -1))
    distances = (known**2).sum(axis=1) - 2 * new @ known.T
    return known_labels[distances.argmin(axis=1)]


if __name__ == "__main__":
    digits = load_digits()
    images, labels = digits.images, digits.target
    for components in 2, 8, 24:
        found = recognize(images[::2], labels[::2], images[1::2], components)
        accuracy = np.mean(found == labels[1::2])
        print(f"{components:2} eigen-images recognize {accuracy:.1%} of the other half")
