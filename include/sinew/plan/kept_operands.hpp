// What a cooperative loop only reads stays in the local memory of the groups that read it. A member
// of the team takes the same groups of a kernel in every step, one in each turn, and keeps the
// operands of as many turns as fit.
#pragma once

#include <optional>

#include "sinew/plan/region_steps.hpp"
#include "sinew/schedule/tile_shape.hpp"

namespace sinew::detail {

class operand_keeper {
 public:
  /// `members` is the size of the team, if all of it joins. Each has `room` bytes for operands.
  operand_keeper(planning& context, std::int64_t members, std::int64_t room)
      : context_(context), members_(members), room_(room) {}

  /// Makes `loop` read local arrays, and returns the sub-kernels that fill them.
  kernel_steps rewrite_loop(kernel_step& loop) {
    bool gathers = false;
    for (kernel_step& step : loop.body) {
      if (step.kind == step_kind::swap) written_.append({step.array, step.other});
      for (kernel_ir& part : step.part) {
        gathers |= std::ranges::any_of(accesses_of(part.steps), is_gather);
        written_.append(stored_arrays(part.steps));
      }
    }
    // Local memory is taken from the L1 cache, which a gather needs more.
    if (gathers) return {};
    for (int& array : written_) array = context_.buffer_of(array);
    for (kernel_step& step : loop.body) {
      if (step.kind == step_kind::sub_kernel && reads_blocks(step.part[0])) keep_for(step);
    }
    return fills_;
  }

 private:
  /// A member reads less than this while it waits for the operands that change.
  static constexpr std::int64_t min_kept_bytes = 16 << 10;

  /// A load, and the place of each of its elements in the block that one group reads.
  struct operand {
    term source;
    terms own_axes{};
    term place{};
    std::int64_t size = 1;
  };

  static bool is_gather(const access& read) {
    return !read.writes && levels_of(loads_under({read.position})) != 0;
  }

  /// Whether the grid bounds what a group of `kernel` loads. A reduction may take an axis of the
  /// grid for its own, and a transpose stages its loads itself.
  static bool reads_blocks(const kernel_ir& kernel) {
    const terms reductions = all_under(kernel.steps[0].work.roots(), term_kind::reduce);
    return std::ranges::all_of(kernel.grid, [&](const axis_schedule& each) {
      return each.staged.empty() && std::ranges::none_of(reductions, [&](term reduce) {
               return axes_of(reduce).contains(each.axis);
             });
    });
  }

  void keep_for(kernel_step& step) {
    kernel_ir kept = step.part[0];
    phase& work = kept.steps[0].work;
    list<operand> operands;
    std::int64_t bytes = 0;
    for (const term each : loads_under(work.roots())) {
      const std::optional<operand> found = operand_of(each, kept);
      if (found) bytes += operands.push_back(*found).size * bytes_of(each->type);
    }
    const std::int64_t turns =
        bytes == 0 ? 0 : std::min(room_ / bytes, divide_up(kept.groups(), members_));
    if (turns * bytes < min_kept_bytes) return;
    room_ -= turns * bytes;

    step.counter = own_counter(context_.pool);
    step.turns = static_cast<int>(turns);
    phase fill{.stores = {}, .inner = work.inner};
    terms from, to;
    for (const auto& [source, own_axes, place, size] : operands) {
      const int array = context_.add(source->type, {turns, size});
      context_.arrays[array].space = memory_space::local;
      const term position = add_scaled(place, narrow(step.counter, 0, turns - 1), size);
      fill.stores.push_back({array, own_axes, position, source, truth(context_.pool, true)});
      from.push_back(source);
      to.push_back(load(array, source->type, position));
    }
    rewriter rule = substitution(from, to);
    rewrite(work, rule);
    fills_.push_back(step).part = {{kept.name, kept.grid, kept.group_size, {{.work = fill}}}};
    step.part.insert(0, kept);
  }

  /// Returns nothing unless every step loads the same with `source`, and no two groups share it.
  [[nodiscard]] std::optional<operand> operand_of(term source, const kernel_ir& kernel) const {
    const term position = source->operands[0];
    if (written_.contains(context_.buffer_of(static_cast<int>(source->value))) ||
        source->type == element_type::boolean ||
        std::ranges::any_of(all_under({position}), [](term each) {
          return each->kind == term_kind::counter || each->kind == term_kind::load;
        }))
      return {};
    operand found{.source = source, .own_axes = free_axes(source)};
    // Overlapping windows would be kept once for each tap.
    if (points_of(found.own_axes) > context_.arrays[source->value].size) return {};
    schedule plans;
    for (const axis_schedule& each : kernel.grid) {
      if (const int at = found.own_axes.find(each.axis); at >= 0) {
        found.own_axes.erase(at);
        plans.push_back(each);
      }
    }
    for (const term each : found.own_axes)
      plans.push_back(schedule_of(kernel.steps[0].work.inner, each));
    if (kernel_ir{"", plans}.groups() != kernel.groups()) return {};
    plans.sort_by([&](const axis_schedule& each) { return stride_along(position, each.axis); });
    found.place = index_constant(context_.pool, 0);
    for (const axis_schedule& each : plans) {
      // A vector that is shifted back from the end could lie across two blocks.
      if (extent_of(each.axis) % each.vector != 0 || each.shifts_inwards) return {};
      const std::int64_t span = each.tile() * (each.chunk == 0 ? each.tiles() : each.chunk);
      found.place = add_scaled(found.place, modulo(each.axis, span), found.size);
      found.size *= span;
    }
    return found;
  }

  planning& context_;
  std::int64_t members_;
  std::int64_t room_;
  kernel_steps fills_;
  list<int> written_;  ///< the buffers that the loop changes
};

/// Returns whether the cooperative `kernel` now keeps any operand, in at most `room` bytes.
inline bool keep_operands(planning& context, kernel_ir& kernel, std::int64_t room) {
  kernel_steps& joined = kernel.steps[0].body;
  kernel_steps steps = operand_keeper(context, kernel.groups(), room).rewrite_loop(joined[0]);
  steps.append(joined);
  joined = std::move(steps);
  return joined.count() > 1;
}

}  // namespace sinew::detail
