// Recognises a loop in which no step mixes the elements along the leading axes, such as the
// matrices of a batch. Each element can then run the whole loop alone.
#pragma once

#include <optional>

#include "sinew/plan/collapse.hpp"
#include "sinew/plan/formula.hpp"
#include "sinew/plan/region_steps.hpp"

namespace sinew::detail {

struct separated_kernel {
  kernel_ir kernel;
  /// Every element reads the carried scalars, so their new values go to second buffers, which are
  /// swapped in after the launch.
  list<in_place_alias> double_buffers;
};

/// The buffers whose values some steps take from earlier work, and those that later work takes.
struct live_buffers {
  list<int> in, out;
};

class separable_loop {
 public:
  kernel_steps steps;  ///< Their stores no longer have the leading axes.
  term element;        ///< Those axes, as one.
  list<int> written;
  list<column_layout> layouts;  ///< one for each written array; a scalar's has extent 0

  static std::optional<separable_loop> find(planning& context, const stage& loop) {
    const list<int> carried = live_out_arrays(context, loop);
    return find(context, {repeat_of(context, loop, loop_depth::outermost)}, {carried, carried});
  }

  /// Tries each prefix of the axes that all stores share, longest first.
  static std::optional<separable_loop> find(planning& context, kernel_steps steps,
                                            const live_buffers& live) {
    use_buffers(context, steps);
    std::optional<terms> shared;
    for_each_phase(steps, [&](const phase& work) {
      for (const store& each : work.stores) {
        if (each.axes.empty()) continue;
        if (!shared) shared = each.axes;
        shared->truncate(common_prefix(*shared, each.axes));
      }
    });
    for (terms axes = shared.value_or(terms()); !axes.empty(); axes.pop_back()) {
      separable_loop attempt(context, steps, live);
      if (attempt.joins(axes) && attempt.is_separable()) return attempt;
    }
    return {};
  }

  [[nodiscard]] std::int64_t elements() const { return extent_of(element); }

  /// Whether the steps are one loop, without the stages around it.
  [[nodiscard]] bool is_one_loop() const { return steps.count() == 1; }

  [[nodiscard]] bool has_matrices() {
    return std::ranges::any_of(accesses_of(steps),
                               [](const access& each) { return each.axes.count() > 1; });
  }

  /// The most numbers that one store writes for an element.
  [[nodiscard]] std::int64_t largest_store() {
    std::int64_t most = 0;
    for_each_phase(steps, [&](const phase& work) {
      for (const store& each : work.stores) most = std::max(most, points_of(each.axes));
    });
    return most;
  }

  /// The numbers that each element has of the written array `at`.
  [[nodiscard]] std::int64_t share_of(int at) const {
    return layouts[at].extent == 0 ? 1 : context_->arrays[written[at]].size / elements();
  }
  /// Whether those lie together.
  [[nodiscard]] bool is_contiguous(int at) const {
    return share_of(at) == 1 || share_of(at) == layouts[at].stride;
  }

  /// Whether each element of a written array is accessed for only one value of the axis.
  bool is_separable() {
    const list<access> all = accesses_of(steps, {element});
    written = stored_arrays(steps);
    layouts.clear();
    layouts.resize(written.size());
    for (const access& each : all) {
      const int at = written.find(each.array);
      if (at < 0) continue;
      const std::int64_t size = context_->arrays[each.array].size;
      if (size == 1) continue;
      const column_layout found = column_layout::of(each.position, element, size);
      if (found.extent == 0 || (layouts[at].extent != 0 && layouts[at] != found)) return false;
      layouts[at] = found;
    }
    bool plain = true;
    for_each_phase(steps, [&](const phase& work) {
      for (const store& each : work.stores) {
        const bool varies = (levels_of({each.value, each.condition}) & element->levels) != 0;
        plain &=
            each.mode == write_mode::assign && (context_->arrays[each.array].size > 1 || !varies);
      }
    });
    return plain;
  }

  /// Gives each element a copy of its share of the written arrays for which `room(at)` adds an
  /// array, rather than -1. `place` gives a position in that copy. Returns the second buffers.
  list<in_place_alias> promote(const callback<int(int at)>& room,
                               const callback<term(const column_layout&, term)>& place) {
    term_pool& pool = context_->pool;
    list<in_place_alias> double_buffers;
    list<int> promoted;
    phase entry;
    phase exit;
    for (int at = 0; at < written.count(); ++at) {
      const int array = written[at], copy = promoted.push_back(room(at));
      if (copy < 0 || !(live_.in.contains(array) || live_.out.contains(array))) continue;
      const element_type type = context_->arrays[array].type;
      terms axes;
      term position =
          index_over(pool, {share_of(at)}, axes, static_cast<int>(element->value) + 1)[0];
      if (layouts[at].extent > 0) position = add_scaled(position, element, share_of(at));
      if (live_.in.contains(array))
        entry.stores.push_back(
            {copy, axes, position, load(array, type, position), truth(pool, true)});
      if (!live_.out.contains(array)) continue;
      exit.stores.push_back({array, axes, position, load(copy, type, position), truth(pool, true)});
      if (layouts[at].extent > 0) continue;
      double_buffers.push_back({array, exit.stores.back().array = context_->add(type, {})});
      exit.stores.back().condition = is_equal(element, index_constant(pool, 0));
    }
    redirect(steps, [&](int array) {
      const int at = written.find(array);
      return at < 0 || promoted[at] < 0 ? array : promoted[at];
    });
    steps.insert(0, {.work = entry});
    steps.push_back({.work = exit});
    redirect(
        steps, [](int array) { return array; },
        [&](int array, term position) {
          const int at = promoted.find(array);
          return at >= 0 && layouts[at].extent > 0 ? place(layouts[at], position) : position;
        });
    return double_buffers;
  }

 private:
  separable_loop(planning& context, kernel_steps all, live_buffers live)
      : steps(std::move(all)), context_(&context), live_(std::move(live)) {}

  /// Joins `axes` into one axis around all the steps. Returns false if a reduction shadows one of
  /// them.
  bool joins(const terms& axes) {
    bool hidden = false;
    for_each_phase(steps, [&](phase& work) {
      for (const term each : all_under(work.roots())) {
        hidden |= each->how.axes > 0 && each->operands[0]->value < axes.count();
      }
      for (store& each : work.stores) {
        if (!each.axes.empty()) each.axes = each.axes.part(axes.count(), each.axes.count());
      }
    });
    element = axis(context_->pool, axes.count() - 1, points_of(axes));
    rewriter rule = substitution(axes, unflatten(element, extents_of(axes)));
    rewrite(steps, rule);
    return !hidden;
  }

  planning* context_;
  live_buffers live_;
};

}  // namespace sinew::detail
