"""Block sizes, crossovers and costs. They decide speed and memory, and never accuracy.

Those of the compiled core are in cpp/kernels/tuning.hpp.
"""

# --- Threads.

# Multiply-adds that no kernel would share out, and beside which asking for the limits takes long.
SERIAL_WORK = 1e5

# --- The planner. Costs are nanoseconds on two AVX-512 cores, so only their ratios matter.

# Up to this side, nothing beats a direct route, and planning would take a share of the time.
LARGEST_UNPLANNED = 128

# Elements of a Gram matrix that are never too many. More are allowed if the input has as many.
GRAM_ELEMENTS = 1 << 25

# The components tried first when a share of the variance is wanted.
FIRST_COUNT = 16

# A spectrum may be harder than the typical one, so Lanczos must promise this share of the cost.
LANCZOS_HANDICAP = 0.85
LANCZOS_HANDICAP_FOR_A_SHARE = 0.25

# Between these ratios of the two costs, the spectrum decides. A sample may take this share of them.
CLOSE_COSTS = (0.2, 1.3)
SAMPLE_SHARE = 0.04

LANCZOS_BLOCKS = (2, 4, 8, 16, 32)
FIRST_REPORT = 4  # Steps that show whether a spectrum is flat.
STEP_OVERHEAD = 15e3
REPORT_OVERHEAD = 50e3

# Of reading a byte from a disk, a store or a Dask collection, and of starting such a pass.
READ_COST = 0.5
PASS_OVERHEAD = 5e6

# The share of the entries that sparse blocks are taken to store, before any has been read.
USUAL_FILL = 0.03

GRAM_PRODUCT = 0.0047  # For each element and each column, in float64.

RESIDUAL_COPYING = 40  # What storing an element of a residual costs, in multiply-adds.

# The NumPy backend centres each element anew in every pass. This is beside its own Gram route.
NUMPY_COPYING = 1.0

# Even a flat spectrum falls in a sample. This fits Gaussian data, for counts from 2 to 100.
CHANCE_DECAY = 2.2
LEAST_DECAY = 0.03

# Testing whether left vectors are already orthonormal pays from so many entries on, and is likely
# to succeed if the last square is at least this share of the first.
LEAST_TESTED_IMAGES = 1 << 15
LEAST_TESTED_SQUARE = 1e-3

# --- Giving up on Lanczos.

# A residual over this share of its value shows a Ritz value in the midst of many eigenvalues.
UNSETTLED = 0.03

# Convergence starts slower than it ends. Over many spectra, the steps to gain a factor f were
# about this over sqrt(log f) times those that the final rate suggests.
SLOW_START = 4.8

# The share of the direct route's cost to spend whatever the outlook, which starts unreliable.
PATIENCE = 0.08

# An outlook above this share of that cost is checked again before the steps have doubled.
DOUBTFUL = 0.85

# --- Float32 and 16-bit products.

# Multiply-adds below which float32 products save too little to risk a second attempt.
LEAST_SINGLE_WORK = 1e6

# So few rows round as badly as any block can.
FORETELLING_ROWS = 512
LEAST_FORETOLD_WORK = 5e9

# For all the components, a sample has so many rows for each column, and the data many times more.
# The least value of its correlations must be over this.
FORETELLING_LINES = 3
LEAST_FORETELLING_SAMPLES = 10
LEAST_SINGLE_CORRELATION = 1e-4

CENTRED_BAND_ROWS = 64

# The grain that Gaussian columns get, over their variance.
USUAL_GRAIN = 1.2e-8

# With fewer columns, rounding the values takes as long as the products save.
LEAST_SHORT_FEATURES = 128

# A sample foretells the test. It has so many rows, and the data must have many times more.
SHORT_SAMPLE_ROWS = 512
LEAST_SHORT_SAMPLES = 24

# The grain of all the rows over that of the sample, which misses the largest values.
SHORT_SAMPLE_MARGIN = 2

# --- Streams.

# A first batch starts with this many rows for each feature, to learn what the rest can bear.
PILOT_ROWS = 12

# Elements that wait on a level before they are condensed.
LEVEL_ELEMENTS = 1 << 18

# A batch of so many rows is condensed at once, which is quicker than copying it to wait.
LEAST_CONDENSED_ROWS = 2048

# Blocks below this size are joined, so that single rows do not pile up as objects.
SMALL_STREAM_BLOCK = 1 << 14

# A test must leave this much room, so that the next is not needed until the stream is longer.
ROUNDING_ROOM = 1.25

# --- Checking and reading input.

CHECKED_ENTRIES = 1 << 18

SEARCH_ELEMENTS = 1 << 18

STORE_BLOCK_BYTES = 1 << 25

# Each block leaves a d x d matrix or some vectors to add up, which takes this many rows to repay.
LEAST_STORE_ROWS = (64, 2048)

# A row of the store's own chunks is read whole, up to this size, so that each is decoded only once.
LARGEST_STORE_BAND = 8 * STORE_BLOCK_BYTES

# Smaller memory maps are taken to be cached, and are treated as any other array.
LARGEST_CACHED_MAP = 1 << 30

# Results that one task merges.
DASK_FAN_IN = 8

# Blocks whose results are brought to the caller at a time.
DASK_WAVE = 32

# --- Blocks in NumPy.

BLOCK_ELEMENTS = 1 << 17
MOST_ROWS_FOR_A_PRODUCT = 2048

# A matrix that is stored by columns is read in runs of so many rows, if the block is not huge.
LEAST_RUN = 1024
MOST_BLOCK_ELEMENTS = 1 << 21

SPARSE_BAND_ENTRIES = 1 << 20
LEAST_BAND_ENTRIES_PER_PLACE = 8  # They repay the pass over the result.

OUTER_BLOCK_ELEMENTS = 1 << 15

# Rows from which the column means are first guessed.
SHIFT_SAMPLE_ROWS = 256

# Rows that show how widely the scores spread: the most, and at most one in so many.
SCORE_SAMPLE_ROWS = 64
ROWS_PER_SAMPLED = 24
LEAST_SAMPLED_ROWS = 256  # With fewer, looking does not pay.

CHAIN_BLOCK = 64

# --- Analysis.

RESIDUAL_BLOCK_ELEMENTS = 1 << 19
RESIDUAL_ROWS_PER_COLUMN = 2  # In a block, at least, to repay adding up its Gram matrix.

POSTERIOR_BLOCK_MOMENTS = 1 << 18
LEAST_POSTERIOR_ROWS = 512

NULL_BLOCK_ELEMENTS = 1 << 22

WHITENED_BLOCK = 96

# Multiply-adds in a Gram matrix below which one call to LAPACK is quicker than a dozen to the core.
LEAST_TURNED_WORK = 25_000

# --- Markov chains.

# In multiply-adds of a matrix product: a call from Python, a step in the core, and an entry that is
# read for a single vector.
CALL_COST = 3e5
CHAIN_STEP_COST = 3e3
DENSE_ENTRY_COST = 12
SPARSE_ENTRY_COST = 60

# In multiply-adds of the dense elimination: what a round costs, and what each entry adds to that.
REDUCTION_ROUND_COST = 5e7
REDUCTION_ENTRY_COST = 4000

# What a step of the iteration costs for each entry, in multiply-adds of the dense elimination.
PAGERANK_ENTRY_COST = 30

# With no more links for each state, a chain is nearly a line or a tree.
THIN_CHAIN_LINKS = 2.5

# Elimination is tried before an iteration while it has at most so many times the entries.
CHEAP_FILL = 2

MOST_BANDED_WORK = 2e12  # A good order beats a banded factoring by far.

CHAIN_STEPS_BETWEEN_CHECKS = 15
CHAIN_SLOWING = 3  # The rate so far flatters the rest.
GMRES_BASIS = 40

# --- The command.

BATCH_CELLS = 1 << 20
LEAST_BATCH_ROWS = 256
LEAST_ROW_CELLS = 64  # What a row counts for, however sparse it is.
PARQUET_BUFFER_BYTES = 1 << 16  # For each column. Without it, a whole row group is held.

WORKBOOK_BATCH_CELLS = 1 << 17
LEAST_WORKBOOK_ROWS = 64

TEXT_BLOCK_BYTES = 1 << 22

MOST_TEXT_WORKERS = 6  # Each holds a few blocks' worth of memory.
ARROW_PIECE_BYTES = 1 << 18  # Arrow is quickest on pieces that stay in the cache.
LEAST_ARROW_PIECE_ROWS = 128

# Beyond this, rows are held only while they take less room than a stream's own state.
HELD_BYTES = 1 << 25
STREAM_BYTES_PER_SQUARE = 100

SPOOL_SHARE = 0.25  # Of the free space for temporary files.
GZIP_LEVEL = 4

# With fewer, reading is most of the work, and has the other cores.
LEAST_THREADED_FEATURES = 200
