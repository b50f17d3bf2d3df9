"""Draws the figures of docs/plots.md, into the folder that is given or else docs/figures."""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from sklearn.datasets import load_digits, load_wine

import semiaxis as sx
from semiaxis import plot
from semiaxis.geometry import Quadric
from semiaxis.monitoring import Monitor


def drawings():
    rng = np.random.default_rng(0)
    wine, digits = load_wine(as_frame=True), load_digits().data
    cultivar = wine.target.map("Cultivar {}".format).rename(None)
    pca, pictures = sx.PCA("parallel", scale=True).fit(wine.data), sx.PCA(30).fit(digits)
    kinds = rng.integers(0, 4, 1_000_000)
    crowd = rng.standard_t(8, (len(kinds), 5)) + rng.normal(0, 2.5, (4, 5))[kinds]
    sensors = rng.standard_normal((900, 2)) @ rng.standard_normal((2, 8))
    sensors += rng.normal(0, 0.2, sensors.shape)
    monitor = Monitor(sx.PCA(2)).fit(sensors[:600])
    sensors[800:, 3] += np.linspace(0, 3, 100)
    iteration = sx.power_iteration(wine.data.corr(), history=True)
    return {
        "biplot": lambda ax: plot.biplot(pca, wine.data, cultivar, ax=ax),
        "scree": lambda ax: plot.scree(pca, wine.data, ax=ax),
        "scores": lambda ax: plot.scores(sx.PCA(2).fit(crowd), crowd, kinds, ax=ax),
        "loadings": lambda ax: plot.loadings(pca, ax=ax),
        "ellipse": lambda ax: plot.ellipse(wine.data[["total_phenols", "flavanoids"]], ax=ax),
        "ellipsoid": lambda ax: plot.ellipsoid(pca.transform(wine.data), ax=ax),
        "quadric": lambda ax: plot.quadric(Quadric(np.diag([1, 2, -1]), c=-1), ax=ax),
        "transformation": lambda ax: plot.transformation([[3, 1], [0, 2]], ax=ax),
        "convergence": lambda ax: plot.convergence(iteration, ax=ax),
        "control_chart": lambda ax: plot.control_chart(monitor, sensors[600:], ax=ax),
        "component_images": lambda ax: plot.component_images(pictures, ax=ax),
        "reconstructions": lambda ax: plot.reconstructions(pictures, digits[:4], ax=ax),
    }


def draw_all(folder):
    folder.mkdir(exist_ok=True)
    for name, draw in drawings().items():
        size = (7.6, 5.2) if name == "biplot" else (5.8, 4.1)
        figure, path = Figure(size, layout="compressed"), folder / f"{name}.png"
        draw(figure.add_subplot(projection="3d" if name in ("ellipsoid", "quadric") else None))
        figure.savefig(path, dpi=100)
        with Image.open(path) as image:  # A palette makes the file a third of the size.
            small = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, dither=0)
        small.save(path, optimize=True)


if __name__ == "__main__":
    draw_all(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "docs/figures")
