// Lowering reductions. Each is hoisted to the outermost loop that binds its free axes, and
// independent ones share their loops and barriers.
#pragma once

#include "sinew/kernel/interior.hpp"
#include "sinew/kernel/look_back.hpp"
#include "sinew/kernel/lower_axis.hpp"
#include "sinew/kernel/lower_choices.hpp"
#include "sinew/kernel/lower_matrix.hpp"
#include "sinew/kernel/lower_matrix_copies.hpp"
#include "sinew/kernel/lower_norm.hpp"
#include "sinew/kernel/scan_tile.hpp"

namespace sinew::detail {

class reduction_lowering {
 public:
  reduction_lowering(lowering_state& state, const phase& work)
      : state_(state), chosen_(work.inner) {
    for (const store& each : work.stores) targets_.include(state.arrays[each.array].buffer);
    if (work.stores.count() == 1 && !work.stores[0].value->reduces)
      only_position_ = work.stores[0].position;
  }

  /// Emits the parts of `formulas` whose axes `copies` bind: choices, reductions, and loads that a
  /// store could clobber. `later` lists axes that are about to be rebound.
  void prepare(const terms& formulas, const unrolled_copies& copies, const terms& later = {}) {
    const std::uint32_t bound = copies[0].levels() & ~levels_of(later);
    lower_choices(formulas, bound, copies);
    list<terms> waves;
    term_table<visits> seen;
    for (const term each : formulas) find_ready(each, bound, waves, seen);
    for (const terms& wave : waves) {
      for (const unrolled_copy& copy : copies) {
        binder bind(state_, copy);
        for (const term each : wave) {
          if (each->kind == term_kind::load) state_.code.compute(bind(each));
        }
      }
      lower_totals(wave, copies);
      lower_wave(wave, copies);
    }
  }

  /// Emits the loop over `along`, and runs `body` in each tile, where it can bind `scans`. These
  /// are scans along that axis, or their totals, which can be bound after the loop.
  void scan(term along, const terms& scans, unrolled_copies copies,
            const callback<void(const unrolled_copies&)>& body, const terms& limits = {}) {
    accumulators states;
    terms inputs;
    for (const term each : scans) {
      inputs.append(reducer(each).inputs());
      for (int i = 0; i < copies.count(); ++i)
        states.add(each, copies[i].owner = i, lanes_at(each, copies[i]), {each->id, i});
    }
    const auto tile = [&](const unrolled_copies& inner, const terms& before) {
      return scoped([&] {
        prepare(inputs, inner);
        const scan_tile scanned(state_, inner, states, before);
        for (const scan_tile::result& each : scanned.results) {
          if (each.scan->kind != term_kind::scan) continue;
          for (const term value : reducer(each.scan).finish(each.state)) state_.code.compute(value);
          remember(result_key(state_, each.scan, inner[each.copy]), each.state);
        }
        body(inner);
        return scanned.carried;
      });
    };
    const axis_schedule plan = schedule_of(chosen_, along);
    const terms last = axis_lowering(state_, plan, copies, part_of(plan, copies), states, tile)
                           .run(states.start(), limits);
    for (const accumulators::entry& each : states.entries()) {
      if (each.reduce->kind == term_kind::reduce)
        remember(result_key(state_, each.reduce, copies[each.owner]), each.in(last));
    }
  }

  /// Runs `body`, and then forgets the reductions that it lowered, whose variables go out of scope.
  template <class Body>
  terms scoped(Body&& body) {
    const int before = lowered_.count();
    terms result = body();
    for (; lowered_.count() > before; lowered_.pop_back()) state_.results[lowered_.back()].clear();
    return result;
  }

 private:
  struct visit {
    std::uint32_t bound;
    int wave;
  };
  using visits = list<visit>;

  /// Sorts the ready terms under `formula` into waves of independent terms. Returns the number of
  /// waves that `formula` depends on.
  int find_ready(term formula, std::uint32_t bound, list<terms>& waves, term_table<visits>& seen) {
    // Only the term's own free axes matter, so most terms are visited once.
    bound &= formula->levels;
    for (const visit& earlier : seen[formula]) {
      if (earlier.bound == bound) return earlier.wave;
    }
    const bool reduces =
        formula->kind == term_kind::reduce || formula->kind == term_kind::look_back;
    const std::uint32_t inner = reduces ? bound & ~levels_of(axes_of(formula)) : bound;
    int wave = 0;
    for (const term each : formula->operands) {
      wave = std::max(wave, find_ready(each, inner, waves, seen));
    }
    if ((reduces || is_early_load(formula)) && (formula->levels & ~bound) == 0) {
      if (wave >= waves.count()) waves.resize(static_cast<std::size_t>(wave) + 1);
      waves[wave].include(formula);
      if (reduces) ++wave;
    }
    seen[formula].push_back({bound, wave});
    return wave;
  }

  /// A load of a written array comes before the phase's barriers and stores. One with a border
  /// waits, where it safely can, because the interior has a cheaper form of it.
  [[nodiscard]] bool is_early_load(term formula) const {
    if (formula->kind != term_kind::load) return false;
    const int buffer = state_.arrays[formula->value].buffer;
    const bool has_border = std::ranges::any_of(linear(formula->operands[0]).atoms, [](term each) {
      return (each->kind == term_kind::clamp || each->kind == term_kind::wrap) &&
             each->operands[0]->type == element_type::index;
    });
    const bool is_at_risk = targets_.contains(buffer) && formula->operands[0] != only_position_;
    return is_at_risk || (state_.written.contains(buffer) && !has_border);
  }

  /// Copies past the end of an axis may repeat the key of an earlier one, which stays.
  void remember(const lookup_key& key, const terms& state) {
    if (!state_.results[key].empty()) return;
    state_.results[key] = state;
    lowered_.push_back(key);
  }

  /// Returns which chunk of the axis of `plan` this group takes, or null if it takes all.
  static term part_of(const axis_schedule& plan, const unrolled_copies& copies) {
    return plan.chunk == 0 ? term() : copies[0].at(split_level).index;
  }

  void lower_choices(const terms& formulas, std::uint32_t bound, const unrolled_copies& copies) {
    const choice_lowering choices(state_, [&](term load) { return !is_early_load(load); });
    for (const term each : choices.find(formulas, bound, copies[0].staged)) {
      for (const unrolled_copy& copy : copies) {
        const lookup_key key = result_key(state_, each, copy);
        if (state_.results[key].empty()) remember(key, {choices.lower(each, copy)});
      }
    }
  }

  /// Lowers the terms of `wave` that belong to split scans.
  void lower_totals(const terms& wave, const unrolled_copies& copies) {
    terms totals;
    for (const term each : wave) {
      if (each->kind != term_kind::look_back && !each->how.in_order) continue;
      const lookup_key key = result_key(state_, each, copies[0]);
      if (!state_.results[key].empty()) continue;
      if (each->how.in_order) {
        totals.push_back(each);
      } else {
        remember(key, look_back_lowering(state_, each, copies[0]).run());
      }
    }
    if (!totals.empty())
      scan(totals[0]->operands[0], totals, copies, [](const unrolled_copies&) {});
  }

  void lower_wave(const terms& wave, const unrolled_copies& copies) {  // NOLINT(misc-no-recursion)
    list<terms> nests;
    for (const term each : wave) {
      if (each->kind != term_kind::reduce) continue;
      const axis_schedule plan = schedule_of(chosen_, each->operands[0]);
      if (plan.matrix.row) {
        lower_on_matrix_units(each, plan, copies);
      } else if (rescales_on_demand(each, plan)) {
        lower_wave({plain_squares_of(each)}, copies);
        lower_norm(state_, each, plan, copies,
                   [&](const lookup_key& key, const terms& state) { remember(key, state); });
      } else {
        nests.include(axes_of(each));
      }
    }
    list<partial_state> partials;
    list<lookup_key> keys;
    list<list<axis_schedule>> threads;
    for (const terms& axes : nests) {
      list<axis_schedule> split;
      const int width = vector_and_threads(axes, copies[0], split);
      const accumulators sums = accumulators_for(state_, wave, axes, copies, width);
      if (sums.entries().empty()) continue;
      unrolled_copies owned = copies;
      for (int i = 0; i < owned.count(); ++i) owned[i].owner = i;
      const terms state = accumulate(axes, 0, owned, sums, sums.start());
      for (const accumulators::entry& each : sums.entries()) {
        partials.push_back({each.reduce, merge_lanes(each.reduce, each.in(state), width)});
        keys.push_back(each.key);
        threads.push_back(split);
      }
    }
    merge_threads(partials, threads);
    for (int i = 0; i < partials.count(); ++i) remember(keys[i], partials[i].state);
  }

  void lower_on_matrix_units(term reduce, const axis_schedule& plan,
                             const unrolled_copies& copies) {
    if (!state_.results[result_key(state_, reduce, copies[0])].empty()) return;
    const auto nested = [&](term formula, const unrolled_copies& points, term known,
                            const terms& sums, const callback<terms()>& read) {
      return scoped([&] {
        remember_sums(known, points, sums);
        prepare({formula}, points);
        return read();
      });
    };
    const term part = part_of(plan, copies);
    remember_sums(reduce, copies,
                  plan.matrix.copies
                      ? copied_product_lowering(state_, reduce, plan, copies).run(part)
                      : matrix_lowering(state_, reduce, chosen_, copies, nested).run(part));
  }

  void remember_sums(term reduce, const unrolled_copies& copies, const terms& sums) {
    for (int i = 0; i < sums.count(); ++i)
      remember(result_key(state_, reduce, copies[i]), {sums[i]});
  }

  /// Returns the vector width of `axes`, and adds those that are mapped to threads to `split`.
  int vector_and_threads(const terms& axes, unrolled_copy where, list<axis_schedule>& split) const {
    int width = 1;
    for (const term each : axes) {
      const axis_schedule plan = effective_schedule(schedule_of(chosen_, each), where);
      claim_threads_and_vector(where, plan);
      width *= plan.vector;
      if (plan.threads == 1) continue;
      if (!split.empty() && split.back().thread_stride == plan.thread_stride * plan.threads) {
        split.back().threads *= plan.threads;
        split.back().thread_stride = plan.thread_stride;
      } else {
        split.push_back(plan);
      }
    }
    return width;
  }

  terms accumulate(const terms& axes, int next, const unrolled_copies& copies,
                   const accumulators& sums, const terms& state) {
    const axis_schedule plan = schedule_of(chosen_, axes[next]);
    terms reductions;
    terms inputs;
    for (const accumulators::entry& each : sums.entries()) {
      reductions.include(each.reduce);
      for (const term input : reducer(each.reduce).inputs()) inputs.include(input);
    }
    const terms limits = common_limits(reductions);
    const auto body = [&](const unrolled_copies& inner, const terms& now) {
      return scoped([&] {
        if (plan.prefetches && next + 1 == axes.count()) prefetch(inputs, plan, inner);
        prepare(inputs, inner, axes.part(next + 1, axes.count()));
        const auto step = [&](const terms& before) {
          return take_in(state_, axes, inner, sums, before);
        };
        if (next + 1 == axes.count()) {
          return limits.empty() ? step(now)
                                : interior(state_, inputs, inner).emit(now, sums.widths(), step);
        }
        const auto rest = [&](const terms& fresh) {
          return accumulate(axes, next + 1, inner, sums, fresh);
        };
        return plan.max_chain != 0 ? rest(now) : sums.in_block(now, rest);
      });
    };
    return axis_lowering(state_, plan, copies, part_of(plan, copies), sums, body)
        .run(state, limits);
  }

  /// Prefetches the vectors that `inputs` will load in the next iteration of `along`.
  void prefetch(const terms& inputs, const axis_schedule& along, const unrolled_copies& copies) {
    for (const term each : all_under(inputs)) {
      if (each->kind != term_kind::load || each->reduces ||
          (each->levels & ~copies[0].levels()) != 0)
        continue;
      const linear position(each->operands[0]);
      const int at = position.atoms.find(along.axis);
      if (at < 0) continue;
      const term array = address_of(state_.pool(), state_.arrays[each->value].buffer);
      for (const unrolled_copy& copy : copies) {
        const auto [first, step] = first_and_step(binder(state_, copy)(each->operands[0]));
        if (step != 1) continue;
        state_.code.compute(call(intrinsic::prefetch, element_type::i32,
                                 {array, first + position.coefficients[at] * along.unroll}));
      }
    }
  }

  void merge_threads(list<partial_state>& partials, list<list<axis_schedule>>& threads) {
    for (bool more = true; more;) {
      more = false;
      for (int i = 0; i < partials.count(); ++i) {
        const axis_schedule plan = threads[i].empty() ? axis_schedule() : threads[i].back();
        partials[i] = {partials[i].reduce, partials[i].state, plan.thread_stride, plan.threads};
        if (!threads[i].empty()) threads[i].pop_back();
        more |= !threads[i].empty();
      }
      thread_merge{state_}(partials);
    }
  }

  lowering_state& state_;
  const schedule& chosen_;
  list<int> targets_;   ///< the buffers that the phase stores to
  term only_position_;  ///< of the phase's one store, if its value is computed just before it
  list<lookup_key> lowered_;
};

}  // namespace sinew::detail
