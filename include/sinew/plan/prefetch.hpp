// Software pipelining: loads that depend only on a loop's counter are issued one step early, so
// that no step waits for memory.
#pragma once

#include "sinew/plan/formula.hpp"
#include "sinew/plan/region_steps.hpp"

namespace sinew::detail {

/// Where a load's test of its bounds goes. In its own step it need not wait for the load, but then
/// it lies on that step's critical path, which slows a short step by a sixth.
enum class guard_place : std::uint8_t { early, own_step };

class prefetcher {
 public:
  /// A load is fetched early if it has at most `max_elements` for each point of `grid`, whose axes
  /// enclose all steps.
  prefetcher(planning& context, std::int64_t max_elements, guard_place place, terms grid = {})
      : context_(context), max_elements_(max_elements), place_(place), grid_(std::move(grid)) {}

  void operator()(kernel_steps& steps) const {  // NOLINT(misc-no-recursion)
    for (int at = steps.count() - 1; at >= 0; --at) {
      if (steps[at].kind != step_kind::repeat) continue;
      (*this)(steps[at].body);
      const phase first = prefetch_in(steps[at]);
      if (!first.stores.empty()) steps.insert(at, {.work = first});
    }
  }

 private:
  /// Pipelines the loads of `loop`, and returns the phase that loads for its first step.
  phase prefetch_in(kernel_step& loop) const {
    const list<int> written = stored_arrays(loop.body);
    phase first;
    phase each_step;
    terms current;
    terms upcoming;
    const term always = truth(context_.pool, true);
    rewriter rule([&](term each, rewriter& inner) {
      terms axes;
      const bool guarded = each->kind == term_kind::apply && each->op == operation::select &&
                           each->operands[1]->kind == term_kind::load &&
                           each->operands[2]->kind == term_kind::constant && is_tested_early(each);
      if ((each->kind != term_kind::load && !guarded) ||
          !depends_only_on_step(each, loop.counter, written, axes))
        return term();
      const term position = flatten(context_.pool, axes);
      const int now = context_.add(each->type, extents_of(axes));
      const int next = context_.add(each->type, extents_of(axes));
      axes.erase_if([&](term along) { return grid_.contains(along); });
      const term ahead = loop.counter + constant_like(loop.counter, 1);
      first.stores.push_back(
          {next, axes, position, substitution({loop.counter}, {loop.from})(each), always});
      each_step.stores.push_back({now, axes, position, load(next, each->type, position), always});
      // The loads that its position depends on are issued another step earlier.
      const term later = substitution({loop.counter}, {ahead})(each);
      const term fetch = guarded ? later->operands[1] : later;
      const term value = rebuild(fetch, inner(fetch->operands));
      each_step.stores.push_back(
          {next, axes, position,
           guarded ? choose(inner(later->operands[0]), value, later->operands[2]) : value, always});
      current.push_back(load(now, each->type, position));
      upcoming.push_back(load(next, each->type, position));
      return current.back();
    });
    rewrite(loop.body, rule);
    // A prefetch that depends on another runs in the phase that copies `next` to `now`, so it must
    // read `next`.
    rewriter early = substitution(current, upcoming);
    rewrite(each_step, early);
    if (!first.stores.empty()) loop.body.insert(0, {.work = each_step});
    return first;
  }

  /// A wide row takes long to arrive, and only a cheap test is worth repeating in its own step.
  [[nodiscard]] bool is_tested_early(term guarded) const {
    constexpr int max_test_terms = 12, max_narrow_row = 64;
    const term test = guarded->operands[0];
    if (!loads_under({test}).empty() || all_under({test}).count() > max_test_terms) return true;
    return place_ == guard_place::early &&
           points_of(all_under({guarded}, term_kind::axis)) <= max_narrow_row * points_of(grid_);
  }

  bool depends_only_on_step(term fetch, term counter, const list<int>& written, terms& axes) const {
    bool follows = false;
    for (const term each : all_under({fetch})) {
      if (each->kind == term_kind::load && written.contains(static_cast<int>(each->value)))
        return false;
      if (each->how.axes > 0 || each->kind == term_kind::checked) return false;
      if (each->kind == term_kind::counter && each->value > counter->value) return false;
      if (each->kind == term_kind::axis) axes.push_back(each);
      follows |= each == counter;
    }
    axes.sort_by([](term each) { return each->value; });
    return follows && common_prefix(axes, grid_) == grid_.count() &&
           points_of(axes) <= max_elements_ * points_of(grid_);
  }

  planning& context_;
  std::int64_t max_elements_;
  guard_place place_;
  terms grid_;
};

}  // namespace sinew::detail
