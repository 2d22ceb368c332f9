// A resident loop runs entirely in one group, with its state in registers and local memory.
#pragma once

#include <optional>

#include "sinew/plan/prefetch.hpp"
#include "sinew/plan/size_classes.hpp"
#include "sinew/plan/spread.hpp"
#include "sinew/schedule/resident.hpp"

namespace sinew::detail {

/// Whether one group runs `each` in about the time of a launch.
inline bool is_small(const stage& each, const device_traits& traits) {
  if (each.kind != stage_kind::phase) return false;
  const nest heaviest = nest_analysis(each.work, {}).heaviest();
  return heaviest.points() <= tiny_size &&
         !(traits.gpu_schedules && resident_scheduler::merges_often(heaviest));
}

/// Whether `loops` reduces many short rows, which a core could keep as columns on its stack.
inline bool gains_from_columns(const nest& loops) {
  if (!loops.reduce) return false;
  const std::int64_t row = points_of(axes_of(loops.reduce));
  return row <= tuning::max_short_row && loops.points() / row >= tuning::cpu_vector &&
         loops.points() * bytes_of(loops.reduce->type) <= tuning::stack_bytes;
}

/// Fuses consecutive small phases into one kernel. Their arrays stay in global memory.
inline kernel_ir sequence_kernel(planning& context, const stages& work,
                                 const schedule_target& target) {
  kernel_ir made{.name = "sequence", .grid = {}, .steps = steps_of(context, work)};
  const resident_scheduler schedule_phase(made.steps, extent_mode::arguments, target);
  for_each_phase(made.steps, schedule_phase);
  made.group_size = schedule_phase.threads();
  return made;
}

class resident_builder {
 public:
  /// `prologue` holds small phases that the first launch runs before the loop.
  resident_builder(planning& context, const stages& prologue, const stage& loop)
      : context_(context),
        steps_(prepared(context, loop)),
        eliminated_(context.traits.gpu_schedules ? eliminated_size(steps_) : 0),
        is_spread_(eliminated_ > 0 || (context.traits.gpu_schedules && has_small_products(steps_))),
        scheduler_(is_spread_ ? spread() : steps_, extent_mode::literals, target_of(context)),
        prologue_(steps_of(context, prologue)),
        live_out_(live_out_arrays(context, loop)) {
    if (eliminated_ > 0) scheduler_.spread_over(eliminated_ / 8, target_of(context));
  }

  kernel_ir build() {
    if (context_.traits.gpu_schedules && !is_spread_) prefetch();
    const term first = is_equal(steps_.back().from, constant(context_.pool, element_type::i64, 0));
    place_arrays();
    use_buffers(context_, prologue_);
    for_each_phase(prologue_, scheduler_);
    if (!prologue_.empty()) {
      steps_.insert(0, {.kind = step_kind::branch, .condition = first, .body = prologue_});
    }
    // On an H100, arguments slow a loop whose arrays fill the registers by up to an eighth.
    if (!fills_registers_ && !is_spread_) size_class(context_, steps_).generalise(room_);
    return {"resident", {}, scheduler_.threads(), steps_};
  }

  /// After `build`: the bytes that each step reads again from global memory.
  [[nodiscard]] std::int64_t reloaded_bytes() const { return reloaded_bytes_; }

 private:
  /// On a GPU, a constant array this small stays in the cache, and is not worth registers.
  static constexpr std::int64_t min_kept_constant = 2048;
  /// A thread keeps at most this many elements of one array in registers.
  static constexpr std::int64_t max_in_registers = 160;
  /// The elements of one load that a group fetches a step ahead.
  static constexpr std::int64_t max_prefetched = 2048;

  struct placement {
    int array = 0;
    memory_space space = memory_space::global;
    column_layout columns{};
    int promoted = 0;
  };

  static kernel_steps prepared(planning& context, const stage& loop) {
    kernel_steps steps{repeat_of(context, loop, loop_depth::outermost)};
    use_buffers(context, steps);
    fix_strides(steps);
    return steps;
  }

  void prefetch() {
    prefetcher(context_, max_prefetched,
               is_spread_ ? guard_place::own_step : guard_place::early)(steps_);
    fix_strides(steps_);
  }

  kernel_steps& spread() {
    prefetch();
    for_each_phase(steps_, spread_stores);
    fix_strides(steps_);
    return steps_;
  }

  /// Returns the scheduled phases that copy `from` to `to`.
  kernel_steps copying(int from, int to) {
    kernel_steps steps{{.work = copy_stage(context_, from, to).work}};
    fix_strides(steps);
    for_each_phase(steps, scheduler_);
    return steps;
  }

  void place_arrays() {
    for_each_phase(steps_, scheduler_);
    if (context_.traits.gpu_schedules) promote_in_inner_loops(steps_.back().body);
    const list<int> written = stored_arrays(steps_);
    const bool gpu = context_.traits.gpu_schedules;
    list<int> candidates;
    for (const access& each : accesses_of(steps_)) {
      if (!each.writes && (written.contains(each.array) || !gpu || is_read_again(each)))
        candidates.include(each.array);
    }
    candidates.erase_if([&](int array) { return !is_movable(array); });
    candidates.sort_by([&](int array) {
      return std::pair(gpu && !written.contains(array), context_.arrays[array].size);
    });
    // Some local memory is left for merging reductions.
    const std::int64_t merging = context_.traits.local_memory_bytes / 4;
    room_ = gpu ? context_.traits.single_group_local_bytes() - merging : tuning::stack_bytes;
    list<placement> placed;
    for (const int array : candidates) {
      const bool changes = written.contains(array);
      const placement chosen = gpu ? place_on_gpu(array, changes) : place_on_cpu(array, changes);
      if (chosen.space != memory_space::global) {
        placed.push_back(chosen);
      } else if (gpu && !changes) {
        reloaded_bytes_ += bytes_in(array);
      }
    }
    move_arrays(steps_, placed, live_out_);
  }

  /// Whether every step reads the same large part of an array through `read`.
  static bool is_read_again(const access& read) {
    return nest_analysis::footprint(read) >= min_kept_constant &&
           std::ranges::none_of(all_under({read.position}), [](term each) {
             return each->kind == term_kind::counter || each->kind == term_kind::load;
           });
  }

  [[nodiscard]] std::int64_t bytes_in(int array) const {
    return context_.arrays[array].size * bytes_of(context_.arrays[array].type);
  }

  /// Atomics need global memory.
  bool is_movable(int array) {
    bool movable = context_.arrays[array].space == memory_space::global;
    for_each_phase(steps_, [&](const phase& work) {
      for (const store& each : work.stores)
        movable &= each.array != array || each.mode == write_mode::assign;
    });
    return movable;
  }

  /// Promotes arrays to registers for the duration of an inner loop, if the outer step reads them
  /// in another layout.
  void promote_in_inner_loops(kernel_steps& steps) {
    for (int at = steps.count() - 1; at >= 0; --at) {
      if (steps[at].kind != step_kind::repeat) continue;
      kernel_steps loop{steps[at]};
      const list<int> written = stored_arrays(loop);
      list<placement> placed;
      for (const int array : written) {
        if (!is_movable(array) || in_registers(steps_, array, live_out_.contains(array))) continue;
        if (const std::optional<placement> found = in_registers(loop, array, true))
          placed.push_back(*found);
      }
      move_arrays(loop, placed, written);
      steps.erase(at);
      for (int i = 0; i < loop.count(); ++i) steps.insert(at + i, loop[i]);
    }
  }

  bool reserve(int array) {
    if (bytes_in(array) > room_) return false;
    room_ -= bytes_in(array);
    return true;
  }

  placement place_on_gpu(int array, bool changes) {
    const std::optional<placement> found =
        in_registers(steps_, array, !changes || live_out_.contains(array));
    if (found && !(is_better_local(*found))) return *found;
    if (!reserve(array)) return {array};
    return {array, memory_space::local, changes ? column_layout() : across_columns(array)};
  }

  /// Long rows in registers tie a kernel to their length. Only a loop with reductions gains enough
  /// from them, or one that is short of local memory.
  bool is_better_local(const placement& held) {
    bool reduces = false;
    for_each_phase(steps_, [&](const phase& work) {
      reduces |= !all_under(work.roots(), term_kind::reduce).empty();
    });
    return !reduces && is_distributed(held) && 4 * bytes_in(held.array) <= room_ &&
           context_.arrays[held.array].size > held.columns.extent * small_extent;
  }

  /// Returns a placement in registers if every access in `all` has a literal position, either in
  /// the thread's own slots or in a copy that every thread holds. `copied` adds the accesses that
  /// copy the array in and out.
  std::optional<placement> in_registers(kernel_steps all, int array, bool copied) {
    const std::int64_t size = context_.arrays[array].size;
    if (copied) all.append(copying(array, array));
    bool literal = true;
    list<column_layout> layouts;
    for_each_phase(all, [&](const phase& work) {
      for (const access& each : nest_analysis(work, {}).accesses) {
        if (each.array != array) continue;
        const term parallel = scheduler_.parallel_axis(each.axes);
        for (const term part : all_under({each.position})) {
          const bool loops =
              part->kind == term_kind::axis && !schedule_of(work.inner, part).single_tile;
          const bool nested = part->kind == term_kind::axis && part != parallel &&
                              schedule_of(work.inner, part).threads > 1;
          literal &= !loops && !nested && part->type == element_type::index &&
                     part->kind != term_kind::number;
        }
        const bool by_thread =
            parallel && (each.writes || (each.position->levels & parallel->levels) != 0);
        layouts.include(by_thread ? column_layout::of(each.position, parallel, size)
                                  : column_layout());
        literal &= !by_thread || column_layout::of(each.position, parallel, size).extent > 0;
      }
    });
    if (layouts.empty()) return {};
    const column_layout columns = layouts[0];
    const std::int64_t each = columns.extent == 0 ? size : size / columns.extent * slots(columns);
    if (!literal || layouts.count() > 1 || each > max_in_registers) return {};
    return placement{array, memory_space::registers, columns};
  }

  /// Returns the layout in which threads or lanes read adjacent elements of `array`, or none if
  /// they do already.
  column_layout across_columns(int array) {
    column_layout columns;
    for (const access& each : accesses_of(steps_)) {
      const term parallel = each.array == array ? scheduler_.parallel_axis(each.axes) : term();
      const column_layout found =
          parallel ? column_layout::of(each.position, parallel, context_.arrays[array].size)
                   : column_layout();
      if (found.extent > 0 && (columns.extent == 0 || found.stride == 1)) columns = found;
    }
    return columns.stride == 1 ? column_layout() : columns;
  }

  /// Places `array` on the stack, transposed if that makes its vectors contiguous.
  placement place_on_cpu(int array, bool changes) {
    const column_layout columns = across_columns(array);
    if ((!changes && columns.extent == 0) || !reserve(array)) return {array};
    return {array, memory_space::registers, columns};
  }

  [[nodiscard]] std::int64_t slots(column_layout columns) const {
    return divide_up(columns.extent, scheduler_.threads());
  }

  /// Whether each thread holds only its own columns.
  [[nodiscard]] bool is_distributed(const placement& each) const {
    return context_.traits.gpu_schedules && each.space == memory_space::registers &&
           each.columns.extent > 0;
  }

  void move_arrays(kernel_steps& steps, list<placement>& placed, const list<int>& live_out) {
    const list<int> written = stored_arrays(steps);
    kernel_steps entry;
    kernel_steps exit;
    for (placement& each : placed) {
      // The shape is copied, because adding an array may move the list that holds it.
      const auto shape = context_.shapes[each.array];
      each.promoted = context_.add(context_.arrays[each.array].type, shape);
      if (live_out.contains(each.array) || !written.contains(each.array))
        entry.append(copying(each.array, each.promoted));
      if (live_out.contains(each.array)) exit.append(copying(each.promoted, each.array));
    }
    redirect(steps, [&](int array) {
      const auto found = std::ranges::find(placed, array, &placement::array);
      return found == placed.end() ? array : found->promoted;
    });
    entry.append(steps);
    entry.append(exit);
    steps = std::move(entry);
    redirect(
        steps, [](int array) { return array; },
        [&](int array, term position) {
          const auto found = std::ranges::find(placed, array, &placement::promoted);
          if (found == placed.end() || found->columns.extent == 0) return position;
          const column_layout& columns = found->columns;
          return is_distributed(*found)
                     ? columns.in_slots(position, slots(columns))
                     : columns.rearranged(position, columns.along(position), columns.extent);
        });
    for (const placement& each : placed) {
      array_info& promoted = context_.arrays[each.promoted];
      promoted.space = each.space;
      fills_registers_ |= is_distributed(each) && promoted.size > each.columns.extent;
      if (is_distributed(each))
        promoted.size = promoted.size / each.columns.extent * slots(each.columns);
    }
  }

  planning& context_;
  kernel_steps steps_;
  std::int64_t eliminated_;
  bool is_spread_;  ///< threads take elements, and not rows
  resident_scheduler scheduler_;
  kernel_steps prologue_;
  list<int> live_out_;
  std::int64_t room_ = 0;
  std::int64_t reloaded_bytes_ = 0;
  bool fills_registers_ = false;  ///< threads hold the rows of a matrix
};

}  // namespace sinew::detail
