// Lowering one axis: its schedule becomes loops and unrolled copies.
#pragma once

#include "sinew/base/callback.hpp"
#include "sinew/kernel/accumulators.hpp"
#include "sinew/kernel/limits.hpp"
#include "sinew/kernel/lower_staging.hpp"

namespace sinew::detail {

/// Returns `chosen` without the threads or the vector that an enclosing axis in `where` has already
/// taken.
inline axis_schedule effective_schedule(axis_schedule chosen, const unrolled_copy& where) {
  const std::int64_t wanted = chosen.tile();
  for (const binding& outer : where.bindings) {
    if (outer.vector > 1) chosen.vector = 1;
    if (outer.threads > 1 && outer.thread_stride < chosen.thread_stride * chosen.threads &&
        chosen.thread_stride < outer.thread_stride * outer.threads) {
      chosen.threads = 1;
    }
  }
  if (extent_of(chosen.axis) < chosen.vector) chosen.vector = 1;
  chosen.chunk *= wanted / chosen.tile();
  chosen.single_tile = chosen.is_loop_free();
  return chosen;
}

/// Records in `where` the threads and the vector that `plan` takes from the axes inside it.
inline void claim_threads_and_vector(unrolled_copy& where, const axis_schedule& plan) {
  where.bindings.push_back({.axis = plan.axis,
                            .threads = plan.threads,
                            .thread_stride = plan.thread_stride,
                            .vector = plan.vector});
}

/// Whether each group takes one tile of `grid`. An axis that loses its vector or its threads to an
/// outer one takes a loop instead.
inline bool has_single_tiles(const schedule& grid) {
  unrolled_copy outer;
  for (const axis_schedule& chosen : grid) {
    const axis_schedule plan = effective_schedule(chosen, outer);
    if (!plan.is_loop_free()) return false;
    claim_threads_and_vector(outer, plan);
  }
  return true;
}

class axis_lowering {
 public:
  /// Emits the loop body for some unrolled copies, and returns the new state of the accumulators.
  using body = callback<terms(const unrolled_copies&, terms)>;

  /// `group` says which chunk of the axis this group takes, if the schedule has chunks.
  axis_lowering(lowering_state& state, const axis_schedule& chosen, const unrolled_copies& outer,
                term group, const accumulators& sums, body inner)
      : state_(state),
        plan_(effective_schedule(chosen, outer[0])),
        outer_(outer),
        group_(group),
        sums_(sums),
        inner_(std::move(inner)),
        extent_(extent_of(plan_.axis), plan_.literal_extent),
        thread_(modulo(quotient(state.thread_id, plan_.thread_stride), plan_.threads)) {
    // The schedule may list staged terms that only other loops over the same axis use.
    terms reductions;
    for (const accumulators::entry& each : sums.entries()) reductions.push_back(each.reduce);
    const terms used = plan_.staged.empty() ? terms() : all_under(reductions);
    plan_.staged.erase_if(
        [&](const staging& each) { return !each.read_across && !used.contains(each.source); });
    for (int depth = 1; depth <= plan_.blocks.count(); ++depth)
      restarts_.push_back(product(plan_.blocks.part(0, depth)));
    lengths_ = restarts_;
    if (!plan_.staged.empty() && plan_.staged_iterations > 1)
      lengths_.include(plan_.staged_iterations);
    lengths_.sort_by([](std::int64_t length) { return length; });
  }

  /// The body has no effect where one of `limits` fails.
  terms run(const terms& sums, const terms& limits = {}) {
    term wanted = state_.always();
    for (const term limit : limits) {
      binder bind(state_, outer_[0]);
      if (const term end = end_along(limit, plan_.axis))
        used_ = used_ ? lesser(used_, bind(end)) : bind(end);
      for (const binding& each : outer_[0].bindings) {
        const term end = end_along(limit, each.axis);
        if (end && !sums.empty() && &each == &outer_[0].at(each.axis->value))
          wanted = wanted & is_less(each.origin, bind(end));
      }
    }
    if (used_ && plan_.chunk != 0)
      wanted = wanted & is_less(group_ * (chunk() * plan_.tile()), used_);
    return state_.code.branch(wanted, sums, sums_.widths(),
                              [&](const terms& now) { return emit_loops(now); });
  }

 private:
  terms emit_loops(terms sums) {
    const std::int64_t tile = plan_.tile();
    const bool even = tile == 1 || (plan_.literal_extent && extent_.value % tile == 0);
    const term first = plan_.chunk == 0 ? state_.zero() : group_ * chunk();
    if (plan_.single_tile && (even || !plan_.peel)) {
      stage(first * tile, tile);
      return emit_tile(first * tile, plan_.unroll, !even, sums);
    }
    const bool peels = plan_.peel && !even;
    const amount tiles(peels ? extent_.value / tile : plan_.tiles(), plan_.literal_extent);
    const term end = end_of(1, tiles);
    sums = plan_.single_tile
               ? state_.code.branch(is_less(first, index_constant(state_.pool(), tiles)), sums,
                                    sums_.widths(),
                                    [&](const terms& now) {
                                      stage(first * tile, tile);
                                      return emit_tile(first * tile, plan_.unroll, false, now);
                                    })
               : blocks(lengths_.count(), first, end, !even && !peels, sums);
    if (!peels) return sums;
    // The remainder runs in tiles that are not unrolled. Only the last chunk has one.
    const std::int64_t narrow = tile / plan_.unroll;
    const amount narrow_tiles(divide_up(extent_.value, narrow), plan_.literal_extent);
    return sums_.in_block(sums, [&](const terms& fresh) {
      return state_.code.loop(
          {index_constant(state_.pool(), tiles * plan_.unroll), end_of(plan_.unroll, narrow_tiles),
           highest(narrow_tiles.value), plan_.unroll},
          fresh, sums_.widths(), [&](term at, const terms& now) {
            stage(at * narrow, narrow);
            return emit_tile(at * narrow, 1, narrow > 1, now);
          });
    });
  }

  [[nodiscard]] amount chunk() const { return {plan_.chunk, plan_.single_tile}; }

  /// Returns the end of this group's chunk. A tile has `per_tile` units, and the axis has `all`.
  [[nodiscard]] term end_of(int per_tile, amount all) const {
    const std::int64_t unit = plan_.tile() / per_tile;
    term end = index_constant(state_.pool(), all);
    if (used_) end = lesser(end, quotient(used_ + amount(unit - 1), unit));
    return plan_.chunk == 0 ? end : lesser((group_ + amount(1)) * (chunk() * per_tile), end);
  }

  /// Returns an upper bound on a counter. It is loose if the extent is an argument, so that range
  /// analysis keeps the masks that other extents need.
  [[nodiscard]] std::int64_t highest(std::int64_t count) const {
    return plan_.literal_extent ? count - 1 : count + 1;
  }

  /// Emits the loops over the tiles [first, end), in `depth` levels of blocks.
  terms blocks(int depth, term first, term end, bool masked, const terms& sums) {
    const std::int64_t own = plan_.chunk == 0 ? plan_.tiles() : plan_.chunk;
    const std::int64_t limit = depth < lengths_.count() ? std::min(own, lengths_[depth]) : own;
    if (depth == 0) {
      return state_.code.loop(
          {first, end, highest(plan_.tiles()), limit}, sums, sums_.widths(),
          [&](term at, const terms& now) {
            const term base = at * plan_.tile();
            if (plan_.staged_iterations == 1) stage(base, plan_.tile());
            return emit_tile(base, plan_.unroll, masked, now);
          },
          plan_.pragma_unroll);
    }
    const std::int64_t length = lengths_[depth - 1];
    const term count = bounded(term_kind::quotient, end - first + amount(length - 1), length, 0,
                               highest(plan_.tiles()));
    return state_.code.loop(
        {state_.zero(), count, highest(divide_up(plan_.tiles(), length)), divide_up(limit, length)},
        sums, sums_.widths(), [&](term block, const terms& now) {
          const term from = add_scaled(first, block, length);
          if (length > 1 && length == plan_.staged_iterations)
            stage(from * plan_.tile(), length * plan_.tile());
          const auto inside = [&](const terms& fresh) {
            return blocks(depth - 1, from, lesser(from + amount(length), end), masked, fresh);
          };
          return restarts_.contains(length) ? sums_.in_block(now, inside) : inside(now);
        });
  }

  /// Returns the offset, in vectors, of a thread's unrolled element `copy` from its first.
  [[nodiscard]] std::int64_t ahead(int copy, int run) const {
    return std::int64_t{copy} / run * run * plan_.threads + copy % run;
  }

  /// Emits the tile that starts at `base`.
  terms emit_tile(term base, int unroll, bool masked, const terms& sums) {
    const int run = std::gcd(plan_.run_length, unroll);
    unrolled_copies copies;
    for (const unrolled_copy& parent : outer_) {
      for (int u = 0; u < unroll; ++u) {
        if (plan_.literal_extent && base->low + ahead(u, run) * plan_.vector >= extent_.value)
          break;
        copies.push_back(parent);
        copies.back().bindings.push_back(place(base, u, run, masked));
        copies.back().staged.append(staged_);
      }
    }
    if (unroll == 1 || plan_.max_chain != 0) return inner_(copies, sums);
    return sums_.in_block(sums, [&](const terms& fresh) { return inner_(copies, fresh); });
  }

  [[nodiscard]] binding place(term base, int copy, int run, bool masked) const {
    term_pool& pool = state_.pool();
    const int width = plan_.vector;
    const term ramp = width == 1 ? state_.zero() : ramp_of(pool, width);
    const term start = add_scaled(base, thread_ * run + amount(ahead(copy, run)), width);
    const bool staged = !plan_.staged.empty();
    binding made{.axis = plan_.axis,
                 .index = start + ramp,
                 .mask = state_.always(),
                 .slot = ramp + amount(std::int64_t{copy} * width),
                 .origin = staged ? origin_ : base,
                 .span = staged ? span_ : plan_.tile(),
                 .thread = thread_,
                 .threads = plan_.threads,
                 .thread_stride = plan_.thread_stride,
                 .vector = width};
    made.offset = made.index - made.origin;
    made.may_alias = plan_.threads > 1;
    made.in_run = copy % run;
    made.whole_run = !masked || plan_.shifts_inwards ? run : 1;
    if (!masked) return made;
    // A vector or a run that would pass the end is shifted back, so that its loads stay contiguous.
    if (plan_.shifts_inwards && width == 1) {
      const term first = start + amount(-(copy % run));
      made.index = lesser(first, index_constant(pool, extent_ + -run)) + amount(copy % run);
      made.mask = ~is_less(made.index, first);
      made.may_alias = true;
    } else if (width == 1 || (plan_.aligned && extent_.value % width == 0)) {
      // An aligned vector or run is clamped and masked as a whole.
      const int whole = width == 1 && plan_.aligned && extent_.value % run == 0 ? run : width;
      const amount within(width == 1 ? copy % whole : 0);
      const term unit = divide_terms(start + within * -1, whole).first;
      const term units = index_constant(pool, extent_ / whole);
      made.index = lesser(unit, units + amount(-1)) * whole + ramp + within;
      made.mask = is_less(unit, units);
    } else {
      made.index = lesser(start, index_constant(pool, extent_ + -width)) + ramp;
      made.mask = ~is_less(made.index, start);
      made.repeats_own = extent_.value - (plan_.groups() - 1) * plan_.chunk * plan_.tile() >= width;
    }
    return made;
  }

  /// Emits the group's copy of the staged terms, for the `span` positions from `origin`.
  void stage(term origin, std::int64_t span) {
    origin_ = origin;
    span_ = span;
    staged_.clear();
    const binding loop_axis{.axis = plan_.axis, .origin = origin, .span = span};
    for (const staging& each : plan_.staged)
      staged_.push_back(staging_lowering(state_, each, loop_axis, outer_[0]).run());
    for (staged_term& each : staged_) {
      state_.code.note_access(each.array, access_kind::read);
      each.version = state_.code.variable(element_type::index);
    }
  }

  lowering_state& state_;
  axis_schedule plan_;
  const unrolled_copies& outer_;
  term group_;
  const accumulators& sums_;
  body inner_;
  amount extent_;
  term thread_;
  term used_;                    ///< if not null, the body has no effect from this position on
  list<std::int64_t> lengths_;   ///< the lengths of the nested blocks, in iterations
  list<std::int64_t> restarts_;  ///< the lengths at which blocked sums restart
  term origin_;
  std::int64_t span_ = 1;
  list<staged_term> staged_;
};

}  // namespace sinew::detail
