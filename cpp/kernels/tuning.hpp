// Every block size and crossover of the numerical code.
#pragma once

#include <type_traits>

#include "kernels/simd.hpp"

namespace semiaxis::tuning {

// The register tile: rows of the left operand by vectors of the right one.
#if defined(EIGEN_VECTORIZE_AVX512) || defined(__aarch64__) || defined(_M_ARM64)
inline constexpr Index kTileRows = 8;  // 24 sums in 32 registers
inline constexpr Index kTileVectors = 3;
#elif defined(EIGEN_VECTORIZE_FMA)
inline constexpr Index kTileRows = 4;  // 12 sums in 16 registers
inline constexpr Index kTileVectors = 3;
#else
inline constexpr Index kTileRows = 4;  // A separate multiply needs a spare register.
inline constexpr Index kTileVectors = 2;
#endif

// Elements converted at a time when the input is not of the working type.
inline constexpr Index kStagedElements = 4096;
inline constexpr Index kStagedRowLength = 256;

// Rows in a task of a simple pass over a square matrix.
inline constexpr Index kBandRows = 64;

// Gram matrices: rows packed at a time, and the widest block of columns in one task.
template <class T>
inline constexpr Index kGramDepth = std::is_same_v<T, float> ? 256 : 128;
inline constexpr Index kGramColumns = 352;
inline constexpr Index kShortColumns = 512;
inline constexpr Index kGramMinColumns = 128;

// Up to this many columns, twice the rows are packed: a matrix stored by columns streams better.
template <class T>
inline constexpr Index kGramNarrow = 256 / sizeof(T);

// Products summed in one register before it is set aside. This bounds the rounding error.
template <class T>
inline constexpr Index kGramRun = std::is_same_v<T, float> ? 64 : 128;

// 16-bit products: rows summed in one register, which sets how finely values are rounded, and the
// least rows in a task.
inline constexpr Index kShortRun = 64;
inline constexpr Index kShortTaskMinRows = 512;

// So many products of bytes add up to less than 2^24, and so exactly in a float.
inline constexpr Index kExactDepth = 256;

// Gram tasks: enough of them for many cores, each long enough to repay adding up its result.
inline constexpr Index kGramTasks = 128;
inline constexpr double kGramTaskMinWork = 3e5;
inline constexpr Index kGramTaskMinRows = 384;
inline constexpr Index kWideGramTaskMinRows = 1024;  // Their sums do not stay in the cache.
inline constexpr Index kGramTaskMaxRows = 16384;

// Columns are split once there are this many times fewer tasks than wanted. Each block of them is
// packed again, which costs 16-bit products more.
inline constexpr Index kGramSpareTasks = 8;
inline constexpr Index kShortSpareTasks = 16;

// General products: the block of the left operand that is packed at a time.
inline constexpr Index kProductRows = 96;
template <class T>
inline constexpr Index kProductDepth = 2048 / sizeof(T);
inline constexpr double kProductTaskWork = 5e7;  // Multiply-adds in a task of several blocks.

// Up to this depth and beyond this width, a product is made a few rows at a time.
template <class T>
inline constexpr Index kShallowProduct = 512 / sizeof(T);
template <class T>
inline constexpr Index kWideProduct = 1024 / sizeof(T);

// Up to this depth, making both halves of a Gram matrix is quicker than mirroring one.
inline constexpr Index kShallowGram = 24;

// The register tile of a product with a single row, in vectors.
inline constexpr Index kRowVectors = 4;

// The scores of one row hold the GIL, since releasing it takes long, up to this size of the model.
inline constexpr Index kOneRowElements = 262144;

// Matrix-vector products: rows in a task, for a matrix stored by rows and by columns.
inline constexpr Index kMatvecRows = 32;
inline constexpr Index kMatvecColumnLength = 512;
inline constexpr Index kMatvecElements = 131072;  // A task has fewer rows if they are this long.

// Thin dot products: the register tile, the length of it that stays in the first-level cache, and
// the elements of all the vectors that stay in the second.
inline constexpr Index kDotLines = kTileRows == 8 ? 6 : kTileVectors;
inline constexpr Index kDotVectors = 4;
template <class T>
inline constexpr Index kDotLength = 2560 / sizeof(T);
template <class T>
inline constexpr Index kDotSection = 300000 / sizeof(T);

// Thin combinations: the lines in one pass, and how far ahead each is prefetched.
inline constexpr Index kCombinedLines = 24;
template <class T>
inline constexpr Index kCombinedAhead = 576 / sizeof(T);

// Dense operators: vectors in a pass; rows in a panel, if they are contiguous and if not; and the
// least size of a task.
inline constexpr Index kOperatorVectors = 32;
inline constexpr Index kPanelLines = 24;
template <class T>
inline constexpr Index kPanelLength = 4096 / sizeof(T);
inline constexpr Index kOperatorTaskRows = 192;
inline constexpr double kOperatorTaskElements = 1e5;

// Krylov bases: rows orthonormalized together, the least columns in a task, and the most tasks.
inline constexpr Index kBasisGroup = 8;
inline constexpr Index kBasisColumns = 1024;
inline constexpr Index kBasisTasks = 64;

// Sparse products: a cache line of vectors, the most in a pass of an operator and of a projection,
// and values converted at a time.
inline constexpr Index kSparseWidth = 8;
inline constexpr Index kSparseVectors = 16;
inline constexpr Index kSparseProjectedVectors = 64;
inline constexpr Index kStagedEntries = 512;

// Beyond so many elements of vectors, those of the entry so far ahead are prefetched.
inline constexpr Index kSparseCachedElements = 98304;
inline constexpr Index kSparseAhead = 80;
inline constexpr Index kSparseLinesAhead = 4;  // The same for the vectors that go with the lines.

// Bands of a sparse matrix: the most, and their least entries in all and for each column.
inline constexpr Index kSparseBands = 128;
inline constexpr Index kSparseBandEntries = 32768;
inline constexpr Index kSparseEntriesPerColumn = 8;

// Bands that cut across the stored lines: the entries wanted in each part of a line, and the bands
// that are kept for the threads' sake even so.
inline constexpr Index kSparseEntriesPerRun = 256;
inline constexpr Index kLeastCrossingBands = 4;

// Sparse Gram matrices: the usual and the most entries in a band, and rows of the result in a turn.
inline constexpr Index kCrossedBandEntries = 65536;
inline constexpr Index kCrossedBandLargest = 1048576;
inline constexpr Index kSparseGramRows = 16;

// Rows from which the column means are first guessed.
inline constexpr Index kShiftSampleRows = 64;

// Elements of rotated data held at a time by the accurate SVD, unless d x d is more.
inline constexpr Index kRotatedElements = 524288;

// Eigen-solver: one matrix per lane pays up to size kLaneSolverBase, and kLaneSolverPerMatrix more
// for each lane that is filled, until the matrices outgrow the cache.
inline constexpr Index kLaneSolverBase = 4;
inline constexpr Index kLaneSolverPerMatrix = 8;
inline constexpr Index kLaneSolverLargest = 60;
inline constexpr Index kTwinLargest = 40;  // Up to this size, two vectors of them go together.
inline constexpr double kStackTaskWork = 2e6;

// The waiting for each entry of a matrix, in multiply-adds: in a lane, and alone.
inline constexpr Index kLaneStepCost = 150;
inline constexpr Index kScalarStepCost = 1000;

// Tridiagonalization: rows in the register tile, and rows of the matrix for each task.
inline constexpr Index kSymmetricTileRows = std::min<Index>(kLanes<double>, 4);
inline constexpr Index kSymmetricRowsPerTask = 128;
inline constexpr Index kSymmetricMostTasks = 32;

// Above this many bytes in the triangle, updates wait and are applied in blocks, to write less.
inline constexpr double kLargestRewrittenTriangle = 16e6;
inline constexpr Index kDelayedUpdates = 3;

// Divide and conquer: the largest block that is solved by QR iteration, and the roots in a task.
inline constexpr Index kLeafSize = 8;
inline constexpr Index kSecularTaskRoots = 32;
inline constexpr Index kLeafSteps = 200;  // In divisions, for each entry of a group of leaves.

// QR iteration: rotations gathered, per row of the matrix, before they are applied together to a
// panel of so many vectors.
inline constexpr Index kRotationsPerRow = 16;
inline constexpr Index kRotatedVectors = 4;

// Back-transformation: reflectors in a block, at most.
inline constexpr Index kReflectorBlock = 32;

// One-sided Jacobi: vectors in a block. Two blocks should fit the second-level cache.
inline constexpr Index kJacobiBlock = 16;

// Varimax: factors in a block.
inline constexpr Index kVarimaxBlock = 4;

// Splitting rows into scores and residuals: elements in a block, and blocks in a task.
inline constexpr Index kSplitElements = 16384;
inline constexpr Index kSplitBlocks = 4;

// Markov chains: the most and the least states taken out together, and the size that needs no
// blocks.
inline constexpr Index kChainBlock = 128;
inline constexpr Index kChainLeaf = 8;
inline constexpr Index kChainUnblocked = 32;

// What reading one element from memory costs, and one division, in multiply-adds.
inline constexpr Index kReadCost = 16;
inline constexpr Index kDivisionCost = 12;

}  // namespace semiaxis::tuning
