"""Exact PCA of a Spark data frame. Needs pyspark, pyarrow and Java.

Each partition becomes one small model, and the models are merged in a tree. No row leaves its
executor. semiaxis must be installed on the executors.
"""

import io
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.functions import randn

import semiaxis as sx


def fit_partition(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    first = next((batch for batch in batches if batch.num_rows), None)
    if first is not None:
        file = io.BytesIO()
        sx.IncrementalPCA(0).fit(chain([first], batches)).save(file)
        yield pa.record_batch({"model": [file.getvalue()]})


def spark_pca(frame: DataFrame, n_components: int) -> sx.IncrementalPCA:
    saved = frame.mapInArrow(fit_partition, "model binary")
    models = saved.rdd.map(lambda row: sx.load(io.BytesIO(row.model)))
    return sx.IncrementalPCA(n_components).merge(models.treeReduce(sx.IncrementalPCA.merge))


def main() -> None:
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    with builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as spark:
        columns = [(randn(i) / (i + 1) + randn(99) + 1e9).alias(f"x{i}") for i in range(8)]
        frame = spark.range(1_000_000, numPartitions=16).select(columns).cache()
        model = spark_pca(frame, 3)
        in_memory = sx.PCA(3).fit(frame.toArrow())
    difference = np.abs(model.singular_values_ / in_memory.singular_values_ - 1).max()
    print(f"{model.n_samples_seen_:,} rows; variances {model.explained_variance_.round(4)}")
    print(f"largest relative difference from a fit in memory: {difference:.0e}")


if __name__ == "__main__":
    main()
