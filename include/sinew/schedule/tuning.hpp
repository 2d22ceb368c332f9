// The constants that schedules are chosen by. docs/performance.md has the results that they give.
#pragma once

#include <cstdint>

#include "sinew/base/cost_model.hpp"

namespace sinew::detail::tuning {

/// Below this many points, launch overhead dominates a kernel, and it gets the simplest schedule.
inline constexpr std::int64_t large_work = 1 << 16;
/// Unrolling short axes makes at most this many copies of a nest's body.
inline constexpr int max_unrolled = 64;
/// One group takes about as long as a launch over a reduction of this length.
inline constexpr std::int64_t max_unsplit_reduction = 1 << 13;
/// Chains of this many float additions stay within about 2e-7.
inline constexpr std::int64_t sum_block = 16;

/// A tile pays for its barriers, and for its longer build, from this many points.
inline constexpr std::int64_t tiled_work = 1 << 19;
/// A tile's sums run this long before they restart, since each level of blocks takes registers.
inline constexpr std::int64_t tile_chain = 64;
/// A thread keeps at most this many outputs in registers for each point of a tile.
inline constexpr int max_register_outputs = 24;

/// The blocks of a chained product serve at most this many products, which share the registers.
inline constexpr int max_chained_products = 2;
/// A part of one needs this many blocks of keys to pay for storing its sums. Its blocks' sums are
/// added in one chain, which stays accurate up to the second number.
inline constexpr std::int64_t min_chained_blocks = 8;
inline constexpr std::int64_t max_chained_blocks = 256;

// On a GPU.
inline constexpr int gpu_group = 256;
/// The number of 4-byte elements in the widest load.
inline constexpr int gpu_vector = 4;

/// This many threads keep a compute unit busy. Until then, more work gets more threads. Beyond it,
/// each thread issues several loads at a time.
inline constexpr std::int64_t threads_per_unit = 1024;
/// The loads that a thread keeps in flight: vectors or scalars, along rows or down columns.
inline constexpr int row_vector_loads = 4;
inline constexpr int row_scalar_loads = 8;
inline constexpr int column_vector_loads = 8;
inline constexpr int column_scalar_loads = 16;
/// The last group of a split merges the others' states alone, so it is bound by latency.
inline constexpr std::int64_t merge_loads = 16;
inline constexpr std::int64_t max_states_per_thread = 32;
/// The threads that read adjacent columns. Unaligned rows need more, to waste less of the cache
/// lines at each end.
inline constexpr int aligned_patch = 32;
inline constexpr int unaligned_patch = 128;
/// The columns of a group that scans down them. One cache line is the least that reads well, and
/// narrow groups are many enough to need no split.
inline constexpr int scan_patch = 32;
/// The columns of floats in one sector of memory, which is the least that is ever read.
inline constexpr int sector_patch = 8;
/// The side of the tile that a group transposes: 256 bytes of floats in each row.
inline constexpr int transpose_side = 64;
/// With this many waves of groups, the idle tail of the last wave is negligible.
inline constexpr std::int64_t waves = 8;
/// With this many elements for each thread, starting and merging a part is negligible.
inline constexpr std::int64_t long_part = 128;
/// With this many, a phase of a cooperative loop is bound by memory and not by its barrier.
inline constexpr std::int64_t streamed_elements = 64;
/// A thread of a cooperative launch reduces at most this many rows at a time.
inline constexpr int max_team_rows = 4;

/// A thread takes at most this many rows of overlapping windows, with this many taps in total. More
/// would spill registers.
inline constexpr int max_window_rows = 4;
inline constexpr std::int64_t max_window_taps = 200;
/// The same for the rows of a product with a short sum.
inline constexpr std::int64_t max_product_taps = 512;

/// Merging top-k lists is slow, so few threads share one.
inline constexpr int max_top_k_threads = 32;

/// The threads of a tile, those along one side of a square tile, and the most elements that each
/// takes along an axis. Groups are small, so that one computes while another waits for its next
/// tile.
inline constexpr int tile_group = 128;
inline constexpr int tile_side = 16;
inline constexpr int max_tile_unroll = 8;
/// The registers that a thread may use for a patch of two axes, or for a line along one. More would
/// lower the occupancy too far.
inline constexpr int max_patch_registers = 96;
inline constexpr int max_line_registers = 160;
/// A product splits its short side between two threads if it has at least this many iterations, and
/// each half is at most this long. With 256 iterations, or halves of 32, the split is up to a third
/// slower.
inline constexpr std::int64_t long_product = 1024;
inline constexpr std::int64_t max_half_side = 28;
/// This many threads stage one row of the reduction axis, which is one memory sector. With more,
/// each thread holds the addresses of too many rows.
inline constexpr int threads_per_row = 8;
/// The driver unrolls this many iterations, so that their reads of local memory overlap.
inline constexpr int tile_pragma_unroll = 4;
inline constexpr int max_staged_bytes = 24 << 10;
/// A split tile aims at this many groups for each compute unit. A part needs this many iterations
/// to pay for storing its state.
inline constexpr int tile_waves = 32;
inline constexpr std::int64_t min_part_iterations = 256;
/// The same where compute units would otherwise be idle.
inline constexpr std::int64_t min_scarce_iterations = 16;
inline constexpr std::int64_t max_state_bytes = 32 << 20;
/// Each part of a top-k starts with an empty list, which nearly every element enters, so it gets
/// few parts.
inline constexpr int top_k_waves = 4;

/// A matrix tile has at most this many warps, of which this many lie along its rows. With the sums
/// and the columns of each thread, that makes 256 by 128, which the L2 cache can just feed.
inline constexpr int matrix_warps = 8;
inline constexpr int matrix_row_warps = 4;
/// A tile whose threads have room for half as many sums has at most this many.
inline constexpr int crowded_warps = 4;
inline constexpr int max_matrix_sums = 128;
inline constexpr int matrix_thread_columns = 16;
/// A tile of up to this many rows is not shrunk to occupy more compute units.
inline constexpr std::int64_t min_matrix_side = 64;
/// More products than this in one tile would leave each too few registers.
inline constexpr int max_matrix_products = 2;
/// A part of a split matrix tile has about this many terms, and at least this many iterations.
inline constexpr std::int64_t min_matrix_part = 512;
inline constexpr std::int64_t min_matrix_iterations = 8;

// On a CPU.
inline constexpr int cpu_vector = 16;
/// This many independent vectors hide the latency of an addition.
inline constexpr int cpu_unroll = 4;
/// The vectors of sums that a product keeps, and one that has taps or is chained. With 24 of
/// AVX-512's 32 registers, LLVM spills some, which takes up to half as long again.
inline constexpr int max_product_sums = 20;
inline constexpr int max_crowded_sums = 16;
/// One pass down the rows covers at most this many vectors of adjacent columns. Runs shorter than a
/// page reach half the speed, and longer ones only slow the build.
inline constexpr std::int64_t max_cpu_column_vectors = 64;
/// Wider rows keep their states in memory, if they are this many. A core then reads a few at a
/// time, and takes as many columns as leave their states in its L1 cache.
inline constexpr std::int64_t min_rows_in_memory = 256;
inline constexpr int rows_at_a_time = 8;
inline constexpr std::int64_t max_columns_in_memory = 6144;
/// A strip that is prefetched takes this many. Half or twice as many are up to 30% slower.
inline constexpr std::int64_t prefetched_column_vectors = 16;
/// A scan also stores each of them in its loop, and with more takes ten seconds to build.
inline constexpr std::int64_t max_cpu_scan_vectors = 32;
/// The limit on the operations of those vectors. A longer formula is bound by arithmetic, and gets
/// fewer vectors.
inline constexpr std::int64_t max_cpu_column_operations = 256;
/// A product with this few terms is bound by its stores, and is a map.
inline constexpr std::int64_t max_untiled_terms = 4;
/// A tile packs an operand whose rows are longer than this, if it reads each element this often.
inline constexpr std::int64_t min_packed_row = 32;
inline constexpr std::int64_t min_packed_reuse = 64;
/// This much of each of two operands stays in a core's L2 cache. A strip that is not packed has
/// each row in another page, and far less of it does.
inline constexpr std::int64_t max_block_bytes = 256 << 10;
inline constexpr std::int64_t max_unpacked_strip_bytes = 32 << 10;
/// A block of rows has at least this many tiles, which share each strip.
inline constexpr std::int64_t min_block_tiles = 4;
/// The block of a chained product, before it is rounded up to whole tiles. Its scores fit the L1
/// cache, and all its operands the L2 cache.
inline constexpr std::int64_t chained_rows = 96;
inline constexpr std::int64_t chained_keys = 96;
/// A formula up to this long is repeated for each row of a full square of transposed vectors.
inline constexpr std::int64_t max_square_operations = 8;
/// A core reads its part of a scan twice, so the part must stay in its L2 cache.
inline constexpr std::int64_t cpu_scan_part = 1 << 15;
/// The limits on the rows that a grid point caches on its stack, and on the elements of each. An
/// element must save this many operations to pay for its store and its loads.
inline constexpr int max_cached_rows = 4;
inline constexpr std::int64_t max_cached_row_elements = 16384;
inline constexpr std::int64_t min_cached_row_gain = 6;
/// Private arrays are on the stack, and are fastest while they fit the L2 cache.
inline constexpr std::int64_t stack_bytes = 1 << 19;
/// A row up to this long spends most of its time on the sum across its lanes.
inline constexpr std::int64_t max_short_row = 128;
/// Each core gets this many chunks, so that a slow core delays little.
inline constexpr std::int64_t chunks_per_core = 8;
/// After each phase of a cooperative loop, every core reads a word of every other. More would spend
/// a short step on that.
inline constexpr int max_team_cores = 32;
/// A smaller chunk costs more to hand to a core than to compute.
inline constexpr std::int64_t min_chunk_operations = 1 << 15;

}  // namespace sinew::detail::tuning
