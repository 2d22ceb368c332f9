// The kernel IR: what a kernel computes, and the schedule that says how.
#pragma once

#include <cstdint>

#include "sinew/graph/node_kind.hpp"
#include "sinew/kernel/index.hpp"

namespace sinew::detail {

enum class memory_space : std::uint8_t {
  global,
  local,     ///< shared by one group
  registers  ///< private to each thread
};

/// An array that terms load and phases store. Each array is written once. A later array may reuse
/// the memory of an earlier one, and then names it as its `buffer`.
struct array_info {
  element_type type = element_type::f32;
  std::int64_t size = 0;
  int buffer = 0;
  memory_space space = memory_space::global;
  /// Other groups of the same launch read the array, so accesses must bypass caches.
  bool between_groups = false;
};

using array_table = list<array_info>;

inline int add_array(array_table& arrays, element_type type, std::int64_t size,
                     memory_space space = memory_space::global) {
  arrays.push_back({type, size, arrays.count(), space});
  return arrays.count() - 1;
}

/// `array[position] = value` where `condition` holds, at every point of the grid and of `axes`.
struct store {
  int array = 0;
  terms axes;
  term position;
  term value;
  term condition;
  write_mode mode = write_mode::assign;

  /// Whether several points may store to one element.
  [[nodiscard]] bool atomic() const { return mode != write_mode::assign; }
};

/// A term that a group computes once into local memory, where all of its threads read it.
struct staging {
  term source;
  /// Adjacent threads copy adjacent elements of this axis.
  term along{};
  /// Each thread copies this many elements at a time, if that divides the extent of `along`.
  int width = 1;
  /// If not 0, at most this many threads copy one row. It is a power of two.
  int max_row_threads = 0;
  /// Adjacent threads read adjacent rows, so the rows get an odd length and lie in different banks.
  bool read_across = false;
};

/// How matrix units take the sums of products along an axis. An iteration has `unroll` terms.
struct matrix_schedule {
  matrix_format format = matrix_format::none;
  term row{};     ///< the axis that only the left factor varies with; it has 8 threads in each warp
  term column{};  ///< the same for the right factor, with 4
  int run = 0;    ///< the adjacent columns of a thread
  int buffers = 1;
  bool copies = false;  ///< both factors are plain loads, and are copied asynchronously
};

/// How an axis is split: group x serial x unrolled x thread x vector, the last varying fastest.
/// Lowering drops a factor that cannot apply, and masks the remainder. schedule/legal.hpp has the
/// rules that a schedule must obey.
struct axis_schedule {
  term axis{};
  /// The number of tiles for each group, or 0 for all. A tile has unroll * threads * vector
  /// elements.
  std::int64_t chunk = 0;
  /// The serial loop is strip-mined into nested blocks of these lengths, innermost first. A blocked
  /// sum restarts from zero in each block.
  list<std::int64_t> blocks{};
  /// If not 0, a sum accumulates this many iterations without restarting, however they are unrolled
  /// or nested.
  std::int64_t max_chain = 0;
  int unroll = 1;
  /// This many of a thread's unrolled elements are adjacent.
  int run_length = 1;
  /// A run that would pass the end of the axis is shifted back, and not masked.
  bool shifts_inwards = false;
  int pragma_unroll = 1;  ///< the factor of the serial loop's `#pragma unroll`
  int threads = 1;
  int thread_stride = 1;  ///< the difference in local id between consecutive threads
  /// The threads lie in this many runs, which are evenly spread over the group. Other axes' strides
  /// count as if they were one run.
  int warps = 1;
  int vector = 1;
  bool prefetches = false;      ///< each iteration prefetches the vectors of the next
  bool literal_extent = false;  ///< the extent is a literal in the source, not an argument
  bool single_tile = false;     ///< one tile covers the axis or the chunk
  bool peel = false;            ///< full tiles run unmasked, and a second loop takes the remainder
  bool aligned = false;         ///< the extent is a multiple of `vector`, or else of `run_length`
  /// A norm sums only plain squares, and goes over the axis again where they are out of range.
  bool rescales_on_demand = false;
  list<staging> staged{};
  /// This many iterations are staged at a time. It is a power of two, as `blocks` then are.
  std::int64_t staged_iterations = 1;
  matrix_schedule matrix{};

  [[nodiscard]] std::int64_t tile() const { return std::int64_t{unroll} * threads * vector; }
  [[nodiscard]] std::int64_t tiles() const { return divide_up(extent_of(axis), tile()); }
  [[nodiscard]] std::int64_t groups() const { return chunk == 0 ? 1 : divide_up(tiles(), chunk); }
  /// Whether lowering emits no serial loop. It ignores `single_tile` if a group has several tiles.
  [[nodiscard]] bool is_loop_free() const {
    return single_tile && (chunk == 0 ? tiles() : chunk) <= 1;
  }
};

using schedule = list<axis_schedule>;

/// The schedule of `axis`: a plain serial loop unless `chosen` says otherwise.
inline axis_schedule schedule_of(const schedule& chosen, term axis) {
  for (const axis_schedule& each : chosen) {
    if (each.axis == axis) return each;
  }
  return {.axis = axis};
}

/// A set of stores. All their values are computed before any of them is written.
struct phase {
  list<store> stores;
  schedule inner{};  ///< the schedules of the stores' own axes and of their reductions

  /// Whether every store is a reduction under the same loaded flag. A group whose flags are all
  /// false then skips the phase.
  [[nodiscard]] bool on_demand() const {
    return !stores.empty() && std::ranges::all_of(stores, [&](const store& each) {
      return each.condition->kind == term_kind::load && each.condition == stores[0].condition &&
             each.value->reduces;
    });
  }

  [[nodiscard]] bool writes_in_order() const {
    return std::ranges::any_of(stores, is_in_order, &store::mode);
  }

  [[nodiscard]] terms roots() const {
    terms all;
    for (const store& each : stores) all.append({each.position, each.value, each.condition});
    return all;
  }
};

enum class step_kind : std::uint8_t {
  phase,
  /// Exits the enclosing `repeat`, or else the kernel, unless `condition` holds.
  exit_unless,
  repeat,  ///< runs `body` with `counter` from `from` up to `to`
  branch,  ///< runs `body` if `condition` holds
  /// Only the last group of a split to arrive runs `body`. `array` counts the arrivals.
  last_group,
  /// Finds the groups that are running concurrently, and runs `body` only in those. Their shared
  /// state starts at entry `other` of `array`.
  join_groups,
  /// Inside `join_groups`: distributes the groups of the kernel `part` over the joined groups, and
  /// puts a barrier across them before what follows. If `turns` is not 0, each takes only that many
  /// groups of `part[0]`, which `counter` numbers, and then goes on with `part[1]` if there is one.
  sub_kernel,
  swap,  ///< swaps the pointers to the global arrays `array` and `other`
};

struct kernel_ir;

/// One step of a kernel. Conditions and bounds are uniform across a group.
struct kernel_step {
  step_kind kind = step_kind::phase;
  phase work{};
  term condition{};
  term counter{};
  term from{};
  term to{};
  int array = 0;
  int other = 0;
  int turns = 0;
  list<kernel_step> body{};
  list<kernel_ir> part{};
};

/// The counter of a loop that a kernel adds for itself, and that no scope of the program has.
inline term own_counter(term_pool& pool) {
  return pool.intern({.kind = term_kind::counter, .value = -1});
}

/// The level of the grid axis that numbers the parts of a split reduction.
inline constexpr int split_level = max_levels - 1;

/// Runs `steps` at every point of the grid. Points do not depend on each other.
struct kernel_ir {
  std::string_view name;
  schedule grid;  ///< outermost first
  int group_size = 1;
  list<kernel_step> steps{};
  /// If set, the kernel is cut into several launches, and this is the number of a launch's first
  /// group.
  term first_group{};
  /// If not -1, groups are numbered in the order in which they start. The first word of this array
  /// counts them, from 0.
  int tickets = -1;

  [[nodiscard]] std::int64_t groups() const {
    std::int64_t count = 1;
    for (const axis_schedule& each : grid) count *= each.groups();
    return count;
  }
};

}  // namespace sinew::detail
