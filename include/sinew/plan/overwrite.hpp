// When a phase may store into an array that it also loads.
#pragma once

#include <optional>

#include "sinew/kernel/limits.hpp"
#include "sinew/plan/stage.hpp"
#include "sinew/schedule/nest.hpp"

namespace sinew::detail {

/// Returns `n` if `index` is a loop's counter plus the constant `n`, and sets `counter`.
inline std::optional<std::int64_t> offset_from_counter(term index, term& counter) {
  std::int64_t offset = 0;
  while (index->kind == term_kind::apply &&
         (index->op == operation::add || index->op == operation::subtract)) {
    const bool adds = index->op == operation::add;
    const int at = adds && index->operands[0]->kind == term_kind::constant ? 0 : 1;
    if (index->operands[at]->kind != term_kind::constant) return {};
    offset += (adds ? 1 : -1) * index->operands[at]->value;
    index = index->operands[1 - at];
  }
  if (index->kind != term_kind::counter || (counter && counter != index)) return {};
  counter = index;
  return offset;
}

/// Whether a store to `written` and a load of `read` are in different slices of one axis at every
/// step, as in `table[t + 1] = f(table[t])`.
inline bool in_different_slices(term written, term read) {
  const linear position(written);
  for (int i = 0; i < position.atoms.count(); ++i) {
    const term mine = position.atoms[i];
    const std::int64_t stride = position.coefficients[i].value;
    if (mine->kind != term_kind::clamp || stride <= 0 || mine->high < 0) continue;
    const auto slice_of = [&](term at) { return modulo(quotient(at, stride), mine->high + 1); };
    const term theirs = slice_of(read);
    if (slice_of(written) != mine || theirs->kind != term_kind::clamp || theirs->high != mine->high)
      continue;
    term counter;
    const auto to = offset_from_counter(mine->operands[0], counter);
    const auto from = offset_from_counter(theirs->operands[0], counter);
    if (!to || !from || *to == *from) continue;
    // A load outside the axis goes to slice 0. Its value is discarded, but it must not race.
    const bool may_meet = *to <= 0 && (*from < *to || *from - *to > mine->high);
    if (!may_meet || add_scaled(written, mine, -stride) == add_scaled(read, theirs, -stride))
      return true;
  }
  return false;
}

/// Whether `written` stores at every point at which `reader` does, or at none. Other points may
/// share a position, but what they load there is not used.
inline bool covers(const store& written, const store& reader) {
  const terms limits = limits_of(reader);
  return is_true(written.condition) ||
         (!limits.empty() && std::ranges::all_of(conjuncts_of(written.condition), [&](term test) {
           return test->levels == 0 || limits.contains(test);
         }));
}

/// Whether `written` may go into the memory of `array`. Within a grid point, lowering finishes all
/// that does not vary with a store's own axes before any store, and makes the stores without own
/// axes last. Between grid points there is no order at all.
inline bool can_overwrite(const stage& in, const store& written, int array) {
  const int shared = in.grid.count();
  const bool last = written.axes.count() == shared;
  const auto conflicts = [&](term each) {
    return each->kind == term_kind::load && each->value == array &&
           !in_different_slices(written.position, each->operands[0]);
  };
  for (const store& reader : in.work.stores) {
    const std::uint32_t own = levels_of(reader.axes.part(shared, reader.axes.count()));
    bool safe = true;
    term_table<int> seen;
    // `early`: done before any store. `repeated`: read again at other points of the nest.
    const auto visit = [&](const auto& self, term each, bool early, bool repeated) -> void {
      early = early || (!repeated && (each->levels & own) == 0 &&
                        (each->kind == term_kind::reduce || each->kind == term_kind::load));
      const int state = 1 << ((early ? 1 : 0) + (repeated ? 2 : 0));
      if ((seen[each] & state) != 0) return;
      seen[each] |= state;
      if (conflicts(each)) {
        const bool same_place = each->operands[0] == written.position && covers(written, reader) &&
                                written.mode == write_mode::assign;
        const bool in_step = same_place && !repeated && reader.axes == written.axes;
        const bool ordered = early || last || in_step;
        safe &= ordered && (shared == 0 || same_place);
      }
      // A reduction that hides a grid axis reads what other grid points write.
      if (each->kind == term_kind::reduce && each->operands[0]->value < shared) {
        for (const term inner : loads_under({each})) safe &= !conflicts(inner);
      }
      for (const term operand : each->operands) {
        self(self, operand, early, repeated || each->how.axes > 0);
      }
    };
    for (const term root : {reader.position, reader.value, reader.condition})
      visit(visit, root, false, false);
    if (!safe) return false;
  }
  return true;
}

/// The store of `in` that writes `array`.
inline const store& store_to(const stage& in, int array) {
  return *std::ranges::find(in.work.stores, array, &store::array);
}

}  // namespace sinew::detail
