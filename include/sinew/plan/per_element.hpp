// If no step of a loop mixes elements, each thread runs the whole loop for its own element.
#pragma once

#include <optional>

#include "sinew/plan/collapse.hpp"
#include "sinew/plan/prefetch.hpp"
#include "sinew/schedule/reduce.hpp"

namespace sinew::detail {

struct per_element_kernel {
  kernel_ir kernel;
  /// Every thread reads the carried scalars, so their new values go to second buffers, which are
  /// swapped in after the launch.
  list<in_place_alias> double_buffers;
};

class per_element_builder {
 public:
  /// Tries each prefix of the axes that all stores share, longest first.
  static std::optional<per_element_kernel> find(planning& context, const stage& loop) {
    kernel_steps steps{repeat_of(context, loop, loop_depth::outermost)};
    use_buffers(context, steps);
    std::optional<terms> shared;
    for_each_phase(steps, [&](const phase& work) {
      for (const store& each : work.stores) {
        if (each.axes.empty()) continue;
        if (!shared) shared = each.axes;
        shared->truncate(common_prefix(*shared, each.axes));
      }
    });
    for (terms axes = shared.value_or(terms()); points_of(axes) > small_extent; axes.pop_back()) {
      per_element_builder attempt(context, steps);
      if (!attempt.joins(axes)) continue;
      if (context.traits.gpu_schedules)
        prefetcher(context, max_prefetched, guard_place::own_step,
                   {attempt.element_})(attempt.steps_);
      if (attempt.is_separable()) return attempt.build(live_out_arrays(context, loop));
    }
    return {};
  }

 private:
  static constexpr std::int64_t max_in_registers = 64;
  /// With fewer elements than this, a long inner axis is better mapped to the threads of one group.
  static constexpr std::int64_t min_with_long_axes = 4096;
  /// The operations for each element. The trip count is not known here, so it is taken to be high.
  static constexpr std::int64_t assumed_operations = 1024;
  static constexpr int max_group_size = 128;
  static constexpr std::int64_t max_prefetched = 4;

  per_element_builder(planning& context, kernel_steps steps)
      : context_(context), steps_(std::move(steps)) {}

  /// Joins `axes` into one axis around all the steps. Returns false if a reduction shadows one of
  /// them.
  bool joins(const terms& axes) {
    bool hidden = false;
    for_each_phase(steps_, [&](phase& work) {
      for (const term each : all_under(work.roots())) {
        hidden |= each->how.axes > 0 && each->operands[0]->value < axes.count();
      }
      for (store& each : work.stores) {
        if (!each.axes.empty()) each.axes = each.axes.part(axes.count(), each.axes.count());
      }
    });
    element_ = axis(context_.pool, axes.count() - 1, points_of(axes));
    rewriter rule = substitution(axes, unflatten(element_, extents_of(axes)));
    rewrite(steps_, rule);
    return !hidden;
  }

  /// Whether each element of a written array is accessed for only one value of the axis.
  bool is_separable() {
    const list<access> all = accesses_of(steps_, {element_});
    for (const access& each : all) {
      if (each.writes) written_.include(each.array);
      const bool has_long = std::ranges::any_of(
          each.axes, [&](term a) { return a != element_ && extent_of(a) > small_extent; });
      if (has_long && extent_of(element_) < min_with_long_axes) return false;
    }
    layouts_.resize(written_.size());
    for (const access& each : all) {
      const int at = written_.find(each.array);
      if (at < 0) continue;
      const std::int64_t size = context_.arrays[each.array].size;
      if (size == 1) continue;
      const column_layout found = column_layout::of(each.position, element_, size);
      if (found.extent == 0 || (layouts_[at].extent != 0 && layouts_[at] != found)) return false;
      layouts_[at] = found;
    }
    bool plain = true;
    for_each_phase(steps_, [&](const phase& work) {
      for (const store& each : work.stores) {
        const bool varies = (levels_of({each.value, each.condition}) & element_->levels) != 0;
        plain &=
            each.mode == write_mode::assign && (context_.arrays[each.array].size > 1 || !varies);
      }
    });
    return plain;
  }

  per_element_kernel build(const list<int>& live_out) {
    per_element_kernel made{{"per_element", {}}, {}};
    schedule_choice choice({element_});
    if (context_.traits.gpu_schedules) {
      choice.grid[0].threads = choice.group_size =
          std::min(default_group_size(target_of(context_)), max_group_size);
    } else {
      choice.grid[0].vector = tuning::cpu_vector;
      chunk_for_cpu(choice, extent_of(element_) * assumed_operations, target_of(context_));
    }
    promote_arrays(live_out, choice.grid[0].vector, made.double_buffers);
    for_each_phase(steps_, [&](phase& work) {
      const nest_analysis nests(work, {element_});
      schedule_choice inner({element_});
      unroll_short_axes(inner, nests, {element_});
      finish_reductions(inner.inner, nests);
      work.inner = inner.inner;
    });
    made.kernel = {"per_element", choice.grid, choice.group_size, steps_};
    return made;
  }

  void promote_arrays(const list<int>& live_out, std::int64_t slots,
                      list<in_place_alias>& double_buffers) {
    term_pool& pool = context_.pool;
    list<int> promoted = written_;
    phase entry;
    phase exit;
    for (int at = 0; at < written_.count(); ++at) {
      const int array = written_[at];
      const array_info info = context_.arrays[array];
      const column_layout& columns = layouts_[at];
      const std::int64_t each = columns.extent == 0 ? 1 : info.size / columns.extent;
      if (each > max_in_registers || (each > 1 && each != columns.stride)) continue;
      promoted[at] = context_.add(info.type, {columns.extent == 0 ? 1 : each * slots});
      context_.arrays[promoted[at]].space = memory_space::registers;
      if (!live_out.contains(array)) continue;
      terms axes;
      term position = index_over(pool, {each}, axes, static_cast<int>(element_->value) + 1)[0];
      if (columns.extent > 0) position = add_scaled(position, element_, each);
      entry.stores.push_back(
          {promoted[at], axes, position, load(array, info.type, position), truth(pool, true)});
      exit.stores.push_back(
          {array, axes, position, load(promoted[at], info.type, position), truth(pool, true)});
      if (columns.extent > 0) continue;
      double_buffers.push_back({array, exit.stores.back().array = context_.add(info.type, {})});
      exit.stores.back().condition = is_equal(element_, index_constant(pool, 0));
    }
    redirect(steps_, [&](int array) {
      return written_.contains(array) ? promoted[written_.find(array)] : array;
    });
    steps_.insert(0, {.work = entry});
    steps_.push_back({.work = exit});
    redirect(
        steps_, [](int array) { return array; },
        [&](int array, term position) {
          const int at = promoted.find(array);
          const bool in_slots = at >= 0 && promoted[at] != written_[at] && layouts_[at].extent > 0;
          return in_slots ? layouts_[at].in_slots(position, slots) : position;
        });
  }

  planning& context_;
  kernel_steps steps_;
  term element_;
  list<int> written_;
  list<column_layout> layouts_;  ///< one for each written array; a scalar's has extent 0
};

}  // namespace sinew::detail
