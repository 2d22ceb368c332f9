// Binding replaces a formula's axes by the values that they have at one place in the code.
#pragma once

#include "sinew/base/device_traits.hpp"
#include "sinew/kernel/code.hpp"
#include "sinew/kernel/scaled_sums.hpp"

namespace sinew::detail {

/// The value of one axis.
struct binding {
  term axis{};
  term index{};           ///< always within the extent; a vector if the axis is vectorised
  term mask{};            ///< false where `index` was clamped from a position past the end
  term slot{};            ///< the position among the elements that this thread holds
  term origin{};          ///< the start of the group's current tile or block
  term offset{};          ///< the distance from `origin`, before clamping
  std::int64_t span = 1;  ///< the length of that tile or block
  term thread{};
  int threads = 1;
  int thread_stride = 1;
  int vector = 1;
  bool may_alias = false;    ///< where `mask` is false, `index` may belong to another thread
  bool repeats_own = false;  ///< where `mask` is false, `index` belongs to this group
  int in_run = 0;            ///< how many copies before this one have the indices just before it
  int whole_run = 1;  ///< the length of that run, if all of it is known to lie within the axis
};

/// A term whose values over `axes` are held in a local array.
struct staged_term {
  term source;
  int array = 0;
  terms axes{};
  list<std::int64_t> strides{};
  /// The array holds one tile of the first `tiled` axes, and the whole of the others.
  int tiled = 0;
  term version{};
};

/// One unrolled copy of a loop body. A later binding shadows an earlier one of the same level.
struct unrolled_copy {
  list<binding> bindings{};
  list<staged_term> staged{};
  int owner = 0;  ///< the copy outside the current reduction that this one accumulates for

  [[nodiscard]] const binding& at(std::int64_t level) const {
    for (int i = bindings.count() - 1; i >= 0; --i) {
      if (bindings[i].axis->value == level) return bindings[i];
    }
    throw error("internal error: an axis is used outside its loop");
  }

  [[nodiscard]] std::uint32_t levels() const {
    std::uint32_t all = 0;
    for (const binding& each : bindings) all |= each.axis->levels;
    return all;
  }

  /// The number of threads that the bound axes occupy.
  [[nodiscard]] int threads() const {
    int all = 1;
    for (const binding& each : bindings) all *= each.threads;
    return all;
  }
};

using unrolled_copies = list<unrolled_copy>;

/// What all parts of one kernel's lowering share.
struct lowering_state {
  code_builder code;
  array_table arrays;  ///< the plan's, and the scratch arrays that lowering adds
  device_traits traits;
  int group_size = 1;
  term local_id{};
  term thread_id{};     ///< the same, with its digits in the order of the axes' thread strides
  list<int> written{};  ///< the arrays that the kernel stores to
  /// A group is one thread, and the kernel neither scans nor reads the global arrays that it
  /// writes.
  bool is_idempotent = false;
  /// Each phase gets a new version, so loads of written arrays are not reused across phases.
  term version{};
  terms counters{};  ///< the counters of the enclosing `repeat`s
  terms counter_values{};
  key_map<terms> results{};  ///< the reductions' states and the choices lowered so far
  terms assumed{};           ///< border tests that are known to hold in the current branch
  terms limits{};            ///< the phase uses no load for which one of these fails

  [[nodiscard]] term_pool& pool() const { return code.pool(); }
  [[nodiscard]] term zero() const { return index_constant(pool(), 0); }
  [[nodiscard]] term always() const { return truth(pool(), true); }

  /// Returns the width of the aligned vector that is known to contain `position`.
  [[nodiscard]] int aligned_width(int array, term position) const {
    linear row(position);
    if (!row.constant.fixed) return 1;
    row.constant = arrays[array].size;
    return static_cast<int>(
        std::gcd(row.divisor(), std::min(4, 16 / bytes_of(arrays[array].type))));
  }

  /// Returns `aligned_width` where combining scalar accesses into a vector is profitable, and 1
  /// elsewhere.
  [[nodiscard]] int coalescing_width(int array, term position) const {
    const array_info& info = arrays[array];
    const bool short_rows = std::ranges::any_of(linear(position).coefficients, [](amount each) {
      return each.fixed && each.value <= small_extent;
    });
    const bool is_profitable = traits.gpu_schedules && info.space == memory_space::global &&
                               !info.between_groups && short_rows;
    return is_profitable ? aligned_width(array, position) : 1;
  }
};

/// Returns a key that identifies `reduce` at the values that `where` gives its free axes.
inline lookup_key result_key(const lowering_state& state, term reduce, const unrolled_copy& where) {
  lookup_key key{reduce->id, state.version->id};
  for (int level = 0; level < max_levels; ++level) {
    if ((reduce->levels >> level & 1U) != 0) key.push_back(where.at(level).index->id);
  }
  return key;
}

/// Returns the lanes that the axes around `formula` give it.
inline int lanes_at(term formula, const unrolled_copy& where) {
  int lanes = 1;
  for (const binding& outer : where.bindings) {
    if ((formula->levels & outer.axis->levels) != 0)
      lanes = std::max(lanes, where.at(outer.axis->value).vector);
  }
  return lanes;
}

/// Splits a vector position into its first lane and the stride between lanes. The stride is 0 if it
/// is not constant.
inline std::pair<term, std::int64_t> first_and_step(term position) {
  const linear sum(position);
  for (int i = 0; i < sum.atoms.count(); ++i) {
    if (sum.atoms[i]->kind != term_kind::ramp) continue;
    const term first = add_scaled(position, sum.atoms[i], sum.coefficients[i] * -1);
    const amount step = sum.coefficients[i];
    if (first->width == 1 && (step.fixed || step.value == 1)) return {first, step.value};
  }
  return {position, 0};
}

/// Loads `width` elements from a scalar position, or gathers from a vector one.
inline term load_as(int array, element_type type, terms operands, int width) {
  term_pool& pool = *operands[0]->pool;
  return pool.intern({.kind = term_kind::load,
                      .type = type,
                      .operands = std::move(operands),
                      .value = array,
                      .width = width});
}

/// Returns the condition under which a lowered load may be issued, or null if it always may. The
/// operands of such a load are its position, then optionally a version, and then this predicate.
inline term predicate_of(term load) {
  return load->operands.count() == 3 ? load->operands[2] : term();
}

class binder {
 public:
  binder(lowering_state& state, const unrolled_copy& where)
      : state_(state),
        where_(where),
        bind_([this](term each, rewriter&) { return replace(each); }) {}

  term operator()(term formula) { return bind_(formula); }
  terms operator()(const terms& formulas) { return bind_(formulas); }

 private:
  term replace(term formula) {
    for (const staged_term& each : where_.staged) {
      if (each.source == formula) return read_staged(each);
    }
    if (is_choice_by_position(formula)) {
      const terms* lowered = state_.results.find(result_key(state_, formula, where_));
      if (lowered != nullptr && !lowered->empty()) return (*lowered)[0];
    }
    switch (formula->kind) {
      case term_kind::axis:
        return where_.at(formula->value).index;
      case term_kind::slot:
        return where_.at(formula->operands[0]->value).slot;
      case term_kind::tile_origin:
        return where_.at(formula->operands[0]->value).origin;
      case term_kind::load:
        return read(formula);
      case term_kind::component: {
        const terms& entries = state_.results[result_key(state_, formula->operands[0], where_)];
        return formula->value < entries.count() ? entries[formula->value]
                                                : root_of_squares(entries);
      }
      case term_kind::counter: {
        const int at = state_.counters.find(formula);
        return at < 0 ? formula : state_.counter_values[at];
      }
      case term_kind::apply:
      case term_kind::inside:
        return state_.assumed.contains(formula) ? state_.always() : term();
      case term_kind::clamp:
      case term_kind::wrap:
        return state_.assumed.contains(formula) ? bind_(formula->operands[0]) : term();
      default:
        return {};
    }
  }

  term read_staged(const staged_term& staged) {
    linear position;
    for (int a = 0; a < staged.axes.count(); ++a) {
      const binding& bound = where_.at(staged.axes[a]->value);
      position.add(a < staged.tiled ? bound.offset : bound.index, staged.strides[a]);
    }
    const terms operands{position.build(state_.pool()), staged.version};
    if (operands[0]->width > 1) return read_array(staged.array, operands);
    return read_scalar(staged.array, operands, state_.aligned_width(staged.array, operands[0]));
  }

  term read(term formula) {
    const int array = state_.arrays[formula->value].buffer;
    terms operands{bind_(formula->operands[0])};
    if (state_.written.contains(array)) {
      operands.push_back(state_.version);
      // A masked thread's index is clamped to an element that another thread may be writing.
      term wanted = state_.always();
      for (const binding& each : where_.bindings) {
        const bool used = (formula->levels & each.axis->levels) != 0;
        if (used && each.may_alias && each.mask->width == 1 &&
            &each == &where_.at(each.axis->value)) {
          wanted = wanted & each.mask;
        }
      }
      for (const term limit : state_.limits) {
        if ((limit->levels & ~formula->levels) != 0 || limit->levels == 0) continue;
        if (bind_(limit)->width == 1) wanted = wanted & bind_(limit);
      }
      if (!is_true(wanted) && state_.arrays[array].space != memory_space::registers) {
        operands.push_back(wanted);
      }
    }
    if (const term shuffled = read_transposed(formula, operands)) return shuffled;
    if (const term shuffled = read_over_border(array, operands)) return shuffled;
    return read_array(array, std::move(operands));
  }

  /// On a CPU: a strided vector, if a run of copies reads a square whose rows are contiguous. It is
  /// shuffled out of those rows, by a butterfly that the other copies share.
  term read_transposed(term load, terms operands) {
    const int width = operands[0]->width;
    if (width == 1 || state_.traits.gpu_schedules || load->type == element_type::boolean) return {};
    const auto* run = std::ranges::find_if(where_.bindings, [&](const binding& each) {
      return each.whole_run == width && linear(load->operands[0]).coefficient_of(each.axis) == 1;
    });
    const linear position(operands[0]);
    const term ramp = ramp_of(state_.pool(), width);
    const int lanes = position.atoms.find(ramp);
    if (run == where_.bindings.end() || lanes < 0) return {};
    const amount step = position.coefficients[lanes];
    const term corner = add_scaled(operands[0], ramp, step * -1) + amount(-run->in_run);
    const bool is_square = std::ranges::all_of(linear(load->operands[0]).atoms, [&](term atom) {
      return atom == run->axis || (atom->levels & run->axis->levels) == 0;
    });
    if (corner->width > 1 || step.value == 1 || !is_square) return {};
    const auto row = [&](const auto& self, int at, int apart) -> term {
      if (apart == width) {
        operands[0] = corner + step * at;
        return load_as(state_.arrays[load->value].buffer, load->type, operands, width);
      }
      list<amount> taken;
      for (int lane = 0; lane < width; ++lane)
        taken.push_back(((lane & apart) != 0 ? width : 0) + ((lane & ~apart) | (at & apart)));
      return pick({self(self, at & ~apart, 2 * apart), self(self, at | apart, 2 * apart)}, taken);
    };
    return row(row, run->in_run, 1);
  }

  /// On a CPU: a vector whose index is clamped, and passes the ends of its row by a few elements at
  /// most. It is shuffled out of the nearest vector inside the row.
  term read_over_border(int array, terms operands) {
    constexpr std::int64_t max_overhang = 3;
    const int width = operands[0]->width;
    const element_type type = state_.arrays[array].type;
    if (width == 1 || state_.traits.gpu_schedules || type == element_type::boolean) return {};
    const terms atoms = linear(operands[0]).atoms;
    const auto* held = std::ranges::find_if(atoms, [](term each) { return each->width > 1; });
    if (held == atoms.end() || (*held)->kind != term_kind::clamp ||
        (*held)->operands[0]->type != element_type::index)
      return {};
    const term row = add_scaled(operands[0], *held, -1);
    const auto [first, step] = first_and_step((*held)->operands[0]);
    const amount last = (*held)->operands[1]->amounts.back() + -width;
    if (row->width > 1 || step != 1 || last.value < 0 || first->low < -max_overhang ||
        first->high > last.value + max_overhang)
      return {};
    const term nearest = clamp_index(first, last + 1);
    operands[0] = row + nearest;
    const term whole = load_as(array, type, operands, width);
    term found = whole;
    for (std::int64_t by = std::min<std::int64_t>(first->low, 0);
         by <= std::max<std::int64_t>(first->high - last.value, 0); ++by) {
      list<amount> lanes;
      for (int lane = 0; lane < width; ++lane)
        lanes.push_back(std::clamp<std::int64_t>(lane + by, 0, width - 1));
      if (by != 0)
        found = choose(is_equal(first, nearest + amount(by)), pick({whole}, lanes), found);
    }
    return found;
  }

  term read_array(int array, terms operands) {
    const array_info& info = state_.arrays[array];
    const int width = operands[0]->width;
    if (width == 1)
      return read_scalar(array, operands, state_.coalescing_width(array, operands[0]));
    const auto [first, step] = first_and_step(operands[0]);
    if (step == 1) operands[0] = first;
    // A GPU loads an unaligned vector element by element. Explicit scalar loads let overlapping
    // vectors share their elements.
    if (step == 1 && state_.traits.gpu_schedules && info.space == memory_space::global &&
        info.type != element_type::boolean && linear(first).divisor() % width != 0) {
      terms elements;
      for (int lane = 0; lane < width; ++lane) {
        operands[0] = first + amount(lane);
        elements.push_back(load_as(array, info.type, operands, 1));
      }
      return vector_of(elements, width);
    }
    if (step <= 1 || step > small_extent || info.size % step != 0) {
      return load_as(array, info.type, operands, width);
    }
    // A column of narrow rows is shuffled out of loads of whole rows, which the other columns
    // reuse.
    const std::int64_t column = (linear(first).constant.value % step + step) % step;
    const term rows = first + amount(-column);
    if (linear(rows).divisor() % step != 0) return load_as(array, info.type, operands, width);
    terms parts;
    for (std::int64_t part = 0; part < step; ++part) {
      operands[0] = rows + amount(part * width);
      parts.push_back(load_as(array, info.type, operands, width));
    }
    list<amount> lanes;
    for (int lane = 0; lane < width; ++lane) lanes.push_back(column + lane * step);
    return pick(parts, lanes);
  }

  /// On a GPU, an element of a short aligned row is extracted from a vector load, which adjacent
  /// elements reuse.
  term read_scalar(int array, terms operands, int width) {
    const array_info& info = state_.arrays[array];
    if (width == 1) return load_as(array, info.type, operands, 1);
    const std::int64_t lane = (linear(operands[0]).constant.value % width + width) % width;
    operands[0] = operands[0] + amount(-lane);
    return lanes_of(load_as(array, info.type, operands, width), static_cast<int>(lane), 1);
  }

  lowering_state& state_;
  const unrolled_copy& where_;
  rewriter bind_;
};

}  // namespace sinew::detail
