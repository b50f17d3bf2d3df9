"""The figures show the right numbers, in the right places."""

import itertools
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import decomposition

import semiaxis as sx
from semiaxis.geometry import Ellipsoid, Quadric
from semiaxis.monitoring import Monitor

matplotlib = pytest.importorskip("matplotlib")
plot = pytest.importorskip("semiaxis.plot")
X = np.random.default_rng(0).standard_normal((200, 4)) * [4, 3, 2, 1]
GROUPS = np.arange(200) % 3


def axes(size=(6.4, 4.8), **options):
    from matplotlib.figure import Figure

    return Figure(size, layout="constrained").add_subplot(**options)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_gallery_has_every_figure(tmp_path):
    root = Path(__file__).parent.parent
    runpy.run_path(root / "examples/gallery.py")["draw_all"](tmp_path)
    for folder in tmp_path, root / "docs/figures":
        assert {path.stem for path in folder.glob("*.png")} >= {*plot.__all__}


def test_without_axes_it_makes_a_figure():
    matplotlib.use("Agg")
    from matplotlib import pyplot

    ax = plot.ellipsoid(X[:, :3])
    assert ax.name == "3d"
    assert ax.figure is pyplot.gcf()
    pyplot.close("all")


@pytest.mark.parametrize("data", [None, X])
def test_the_scree_marks_the_count(data):
    ax, shares = (
        plot.scree(sx.PCA(2).fit(X), data, ax=axes()),
        sx.PCA().fit(X).explained_variance_ratio_,
    )
    assert_allclose([bar.get_height() for bar in ax.patches], shares[: 2 if data is None else 4])
    assert ax.lines[-1].get_xdata()[0] == 2.5
    assert f"2 kept: {shares[:2].sum():.1%}" in legend(ax)


@pytest.mark.parametrize(
    "model", [sx.PCA(3), sx.PCA(3, whiten="zca"), decomposition.PCA(3, whiten=True)]
)
def test_scores_are_unwhitened_and_carry_their_shares(model):
    plain, whiten = sx.PCA(3).fit(X), model.whiten
    ax = plot.scores(model.fit(X), X, components=(2, 0), ax=axes())
    assert_allclose(ax.collections[0].get_offsets(), plain.transform(X)[:, [2, 0]], atol=1e-9)
    assert ax.get_xlabel() == f"PC3 ({plain.explained_variance_ratio_[2]:.1%})"
    assert model.whiten == whiten


def test_each_group_gets_its_ellipse():
    model = sx.PCA(2).fit(X)
    ax = plot.scores(model, X, GROUPS, ax=axes())
    assert len({tuple(points.get_facecolor()[0]) for points in ax.collections}) == 3
    for code, patch in enumerate(ax.patches):  # The largest first.
        members = model.transform(X)[code == GROUPS]
        distances = sx.geometry.mahalanobis(patch.get_xy(), members.mean(axis=0), np.cov(members.T))
        assert_allclose(distances, 2.4477, rtol=1e-4)


def test_group_names_stay_text_and_missing_ones_are_shown():
    groups = pd.Series(["_b", r"$\oops$", None, "a"] * 50, name="$x^$")
    ax = plot.scores(sx.PCA(2).fit(X), X, groups, ax=axes())
    ax.figure.draw_without_rendering()
    assert legend(ax) == [r"$\oops$", "_b", "a", "(missing)"]


@pytest.mark.parametrize(
    ("groups", "names"),
    [
        (pd.Categorical(["mid", "low"] * 100, ["low", "unused", "mid"]), ["low", "mid"]),
        (pd.Series([3, 1] * 100, dtype=pd.CategoricalDtype([3, 1])), ["3", "1"]),
        (["a", np.nan] * 100, ["a", "(missing)"]),
        (np.float32([0.1, 2] * 100), ["0.1", "2"]),
        (np.array(["2020-01-02", "2021-03-04"] * 100, "M8[ns]"), ["2020-01-02", "2021-03-04"]),
        (X[:, 0].astype(object), None),
        (pd.date_range("2020", periods=200), None),
        (pd.date_range("2020", periods=200, tz="+02:00"), None),
        ([None, *pd.date_range("2020", periods=199).date], None),
        ([None, *X[1:, 0]], None),
    ],
)
def test_groups_are_named_in_order_or_get_a_colour_bar(groups, names):
    ax = plot.scores(sx.PCA(2).fit(X), X, groups, ax=axes())
    assert legend(ax) == names if names else len(ax.figure.axes) == 2


def test_a_second_set_of_rows_gets_its_own_colour():
    model = sx.PCA(2).fit(X)
    ax = plot.scores(model, X[:50], ["old"] * 50, ax=axes())
    assert legend(plot.scores(model, X[50:], ["new"] * 150, ax=ax)) == ["old", "new"]
    assert len({tuple(points.get_facecolor()[0, :3]) for points in ax.collections}) == 2


def test_a_rare_group_stays_visible_over_a_density():
    many = np.tile(X, (150, 1))
    ax = plot.scores(sx.PCA(2).fit(X), many, np.arange(len(many)) < 30, ax=axes())
    assert (len(ax.images), len(ax.collections[0].get_offsets())) == (1, 30)


def test_biplots_can_share_their_axes():
    from matplotlib.figure import Figure

    for ax in Figure().subplots(1, 2, sharex=True, sharey=True):
        plot.biplot(sx.PCA(2).fit(X), X, ax=ax).figure.draw_without_rendering()
        assert ax.get_aspect() == 1


def test_the_scree_of_wide_data_ends_at_its_rank():
    ax = plot.scree(sx.PCA(2).fit(X.T), ax=axes())
    assert ax.lines[0].get_ydata()[0] == pytest.approx(
        sx.PCA().fit(X.T).explained_variance_ratio_[2]
    )


def test_many_scores_become_a_density_that_keeps_a_lone_outlier():
    many = np.vstack([np.tile(X, (150, 1)), [60, 60, 0, 0]])
    model = sx.PCA(2).fit(many)
    (image,) = plot.scores(model, many, ax=axes()).images
    (left, right, bottom, top), (x, y) = image.get_extent(), model.transform(many[-1:])[0]
    cells = image.get_array()
    row, column = (
        (y - bottom) / (top - bottom) * len(cells),
        (x - left) / (right - left) * len(cells),
    )
    assert cells[int(row), int(column), 3] > 0.3


@settings(max_examples=6)
@given(st.integers(0, 1000), st.sampled_from([(4, 3), (9, 5)]))
def test_biplot_labels_do_not_collide(seed, size):
    from matplotlib.text import Text

    rng = np.random.default_rng(seed)
    data = rng.standard_normal((80, 1)) + rng.normal(0, 0.2, (80, 12))  # All arrows point one way.
    model, names = sx.PCA(2).fit(data), [f"feature number {j}" for j in range(12)]
    ax = plot.biplot(model, data, names=names, ax=axes())
    ax.figure.set_size_inches(size)
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in ax.texts if text.get_visible()]
    assert len(boxes) == 12
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    tips = np.array([text.xy for text in sorted(ax.texts, key=lambda x: names.index(x.get_text()))])
    assert_allclose(tips / np.linalg.norm(tips[:, 0]), model.components_.T, atol=1e-9)


def test_loadings_are_correlations():
    model = sx.PCA(2).fit(X)
    expected = np.corrcoef(X.T, model.transform(X).T)[:4, 4:]
    assert_allclose(plot.loadings(model, ax=axes()).images[0].get_array(), expected)
    bars = plot.loadings(model, 1, ax=axes()).patches
    assert_allclose([bar.get_width() for bar in bars], expected[:, 1])


def test_an_ellipse_is_the_fitted_one():
    ax, shape = plot.ellipse(X[:, :2], 0.5, ax=axes()), Ellipsoid.fit(X[:, :2], 0.5)
    assert_allclose(ax.patches[0].get_xy()[:257], shape.surface(257))
    assert ax.get_aspect() == 1


@pytest.mark.parametrize(
    "shape", [Ellipsoid.fit(X[:, :3] * [9, 1, 1]), Quadric(np.diag([1, 9, -4]), c=-1)]
)
def test_solids_keep_their_proportions(shape):
    draw = plot.quadric if isinstance(shape, Quadric) else plot.ellipsoid
    ax = draw(shape, ax=axes(projection="3d"))
    scales = np.ptp([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()], axis=1) / ax.get_box_aspect()
    assert_allclose(scales, scales[0])


@pytest.mark.parametrize("dimensions", [2, 3])
def test_every_kind_of_quadric_is_drawn_on_itself(dimensions, monkeypatch):
    rng, ax = np.random.default_rng(0), axes(projection="3d" if dimensions == 3 else None)
    signs = itertools.product(itertools.product((1, -1, 0), repeat=dimensions), (0, 1), (1, 0, -1))
    drawn = []
    monkeypatch.setattr(ax, "plot", lambda *parts, **_: drawn.append(np.column_stack(parts)))
    if dimensions == 3:
        monkeypatch.setattr(
            ax, "plot_surface", lambda *x, **_: drawn.append(np.dstack(x).reshape(-1, 3))
        )
    for squares, linear, constant in signs:
        turn = np.linalg.qr(rng.standard_normal((dimensions, dimensions)))[0]
        A = turn * (squares * rng.uniform(0.5, 2, dimensions)) @ turn.T
        shape = Quadric(A, linear * turn[:, -1], constant)
        drawn.clear()
        plot.quadric(shape, ax=ax)
        is_unreal = shape.kind.startswith(("imaginary", "empty", "whole"))
        assert bool(drawn) != is_unreal, shape.kind
        for points in drawn:
            assert_allclose(shape(points), 0, atol=1e-9 * (1 + np.square(points).max()))


@pytest.mark.parametrize(
    ("A", "ways", "words"),
    [
        ([[3, 1], [0, 2]], [[1, 0], [-1, 1]], "determinant 6"),
        ([[1, 1], [0, 1]], [[1, 0]], "Eigenvector, of 1"),
        ([[0, -1], [1, 0]], [], "no real eigenvectors"),
        ([[2, 0], [0, 2]], [], "in every direction"),
        ([[0.9, 0.1], [-0.1, 1.1]], [[1, 1]], "Eigenvector, of 1"),
        ([[0.1, 0.3], [0.3, 0.9]], [[1, 3], [-3, 1]], "determinant 0"),
        ([[1e9, 0], [0, 1e-9]], [[1, 0], [0, 1]], "1e+09 and 1e-09"),
        ([[1, 2], [2, 4]], [[1, 2], [-2, 1]], "5 and 0"),
    ],
)
def test_a_transformation_shows_its_eigenvectors(A, ways, words):
    ax = plot.transformation(A, ax=axes())
    ends = [line.get_xydata()[1] for line in ax.lines if line.get_gid() == "eigenvector"]
    for (x, y), (u, v) in zip(ends, ways, strict=True):
        assert x * v == pytest.approx(y * u)
    assert words in " ".join(legend(ax))
    images = ax.collections[-1]
    assert_allclose(np.hypot(images.U, images.V), np.linalg.svd(A, compute_uv=False), atol=1e-12)


def test_convergence_shows_the_residuals():
    result = sx.power_iteration([[2, 0.8], [0.8, 0.6]], history=True)
    assert_allclose(
        plot.convergence(result, ax=axes()).lines[0].get_ydata(), result.history.residuals
    )


def test_a_long_control_chart_keeps_its_one_alarm():
    monitor, rows = Monitor(sx.PCA(2)).fit(X), np.tile(X / 10, (100, 1))
    rows[12_345, 3] = 50
    ax = plot.control_chart(monitor, rows, ax=axes())
    assert [x for line in ax.lines if line.get_gid() for x in line.get_xdata()] == [12_345]


def test_pictures_are_the_directions_and_their_sums():
    model = sx.PCA(4).fit(X)
    tile = plot.component_images(model, ax=axes()).images[1].get_array().ravel()
    assert_allclose(2 * tile - 1, model.components_[1] / np.abs(model.components_[1]).max())
    original, mean, whole = plot.reconstructions(model, X[0], counts=[0, 4], ax=axes()).images
    assert_allclose(whole.get_array(), original.get_array(), atol=1e-12)
    assert_allclose(mean.get_array().ravel(), ((X.mean(0) - X[0].min()) / np.ptp(X[0])).clip(0, 1))


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda: plot.scree(sx.PCA()), "not fitted"),
        (lambda: plot.scree(X), "must be a fitted PCA"),
        (lambda: plot.scores(sx.PCA(2).fit(X), X, [1, 2]), "each of the 200 rows"),
        (lambda: plot.scores(sx.PCA(2).fit(X), X, components=(1, 2)), "counted from 0"),
        (lambda: plot.biplot(sx.PCA(1).fit(X), X), "two components"),
        (
            lambda: plot.scree(sx.PCA(1).fit(X), X[:, ::-1] * [1, 1, 1, 9]),
            "not the data of the fit",
        ),
        (lambda: plot.scree(sx.PCA(1).fit(X), keep=0.99), "pass X to find more"),
        (lambda: plot.ellipse(Ellipsoid.fit(X[:, :2]), 0.5), "its own confidence"),
        (lambda: plot.ellipse(X), "needs 2 dimensions"),
        (lambda: plot.ellipsoid(X[:, :3], ax=axes()), "must be 3-D"),
        (lambda: plot.transformation(np.eye(3)), "2 x 2"),
        (lambda: plot.convergence(sx.power_iteration([[2]])), "history=True"),
        (lambda: plot.component_images(sx.PCA(2).fit(X), (3, 2)), "product of 4"),
    ],
)
def test_a_mistake_gets_its_cause(draw, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        draw()


def test_a_scree_claims_no_count_that_the_model_does_not_know():
    model = sx.TruncatedSVD(2).fit(np.random.default_rng(0).standard_normal((5, 8)))
    labels = plot.scree(model, ax=axes()).get_legend_handles_labels()[1]
    assert f"The others: {1 - model.explained_variance_ratio_.sum():.1%} in all" in labels
    assert not any(label.startswith("Mean") for label in labels)
