// Checkpoints. A loop whose tapes would take too much memory becomes a loop over segments of its
// steps. Reverse mode then keeps the start of each segment, and runs a segment again for its tapes.
#pragma once

#include <cmath>

#include "sinew/passes/autodiff/prune.hpp"
#include "sinew/passes/autodiff/reverse.hpp"

namespace sinew::detail {

class checkpoints {
 public:
  /// `f` has been differentiated as it is, which wrote `tapes` and gave `gradients`.
  checkpoints(traced_function& f, const list<loop_tape>& tapes, const values& gradients)
      : f_(f), copies_(f.y), whole_(static_cast<std::size_t>(f.y.id + 1)), splits_(whole_.size()) {
    list<int> roots;
    for (const value each : gradients) roots.push_back(each.id);
    const list<int> needed = needed_by(f.nodes.nodes, roots);
    list<double> step_bytes(whole_.size());
    for (const loop_tape& each : tapes) {
      if (needed[each.variable.id] != 0)
        step_bytes[each.loop] += static_cast<double>(f.nodes.nodes[each.kept].bytes());
    }
    list<loop_parts> loops;
    for (int id = 0; id <= f.y.id; ++id) {
      if (!f.nodes[id].is(node_kind::loop)) continue;
      const loop_parts loop(f.nodes[id]);
      if (!loop.conditional && f.is_active.carries(loop)) loops.push_back(loop);
    }
    for (const loop_parts& loop : loops) {
      const double room = static_cast<double>(f.options.tape_bytes) / loops.count();
      const double all = step_bytes[loop.loop.id] * static_cast<double>(loop.max_steps);
      if (!is_bounded(loop) || all > room) splits_[loop.loop.id] = segments_of(loop, room);
    }
  }

  /// The value of `f` from loops in segments, or none if no loop needs them.
  value operator()() {
    if (std::ranges::all_of(splits_, &dims::empty)) return {};
    copies_.for_each_dependent(f_.roots, [&](int id) { copy(id); });
    return copies_[f_.y];
  }

 private:
  /// The lengths of a loop's segments, the longest first. Where two levels of the root of the steps
  /// would not fit, there is a third, which has no tape and runs again from the start.
  [[nodiscard]] dims segments_of(const loop_parts& loop, double room) const {
    // Without a bound, memory is taken for steps that may never come.
    constexpr double max_guessed_bytes = 256 << 20, max_guessed_steps = 1024,
                     min_guessed_steps = 16;
    double bytes = 1;
    for (const value each : loop.variables) bytes += static_cast<double>(each.data().bytes());
    for (const value each : kept_values(f_, loop))
      bytes += static_cast<double>(each.data().bytes());
    const double root = std::ceil(std::sqrt(static_cast<double>(loop.max_steps)));
    if (is_bounded(loop) && root * bytes <= room) return {static_cast<std::int64_t>(root)};
    const double guess =
        std::clamp(max_guessed_bytes / bytes, min_guessed_steps, max_guessed_steps);
    const auto fitting = static_cast<std::int64_t>(
        std::max(std::min(room / bytes, is_bounded(loop) ? root : guess), 2.0));
    return {fitting * fitting, fitting};
  }

  void copy(int id) {  // NOLINT(misc-no-recursion)
    const graph& nodes = f_.nodes.nodes;
    if (follows_loop(nodes, id) && nodes[id].as<op::result>().operand == op::loop::counter_at) {
      if (const value whole = whole_[nodes[id].operands[0]])
        return copies_.set(id, result_of(whole, op::loop::counter_at));
    }
    if (!nodes[id].is(node_kind::loop)) return copies_.copy(id);
    const loop_parts old(f_.nodes[id]);
    if (splits_[id].empty()) {
      loop_builder loop = copies_.open(old);
      copies_.for_each_in(old, [&](int inner) { copy(inner); });
      copies_.close(old, loop);
      return;
    }
    // The loop as it was written runs first if its count is needed, and is pruned otherwise.
    copies_.copy(id);
    whole_[id] = copies_[id];
    const value steps = copies_.steps_of(old);
    const bool has_one_level = splits_[id].count() == 1;
    in_segments(old, {constant_like(steps, 0), steps, has_one_level ? old.max_steps : -1},
                splits_[id], {});
  }

  struct run_of_steps {
    value first, count;
    std::int64_t max_steps;
  };

  /// Writes the loop for `run`, in segments of `lengths`, and makes it the copy of `old`.
  // NOLINTNEXTLINE(misc-no-recursion)
  void in_segments(const loop_parts& old, const run_of_steps& run, const dims& lengths,
                   const values& initial) {
    if (lengths.empty()) {
      loop_builder loop = copies_.open(old, run.count, run.max_steps, initial);
      copies_.set(old.counter.id, run.first + loop.counter());
      copies_.for_each_in(old, [&](int inner) { copy(inner); });
      copies_.close(old, loop, false);
      return;
    }
    const value length = known_integer(f_.nodes, lengths[0]);
    const std::int64_t most = run.max_steps < 0 ? -1 : divide_up(run.max_steps, lengths[0]);
    const bool is_known = run.count.is(node_kind::number) && most >= 0;
    loop_builder loop = copies_.open(
        old, is_known ? known_integer(f_.nodes, most) : (run.count + length - 1) / length, most,
        initial);
    values variables;
    for (const value each : old.variables) variables.push_back(copies_[each]);
    const value done = loop.counter() * length;
    in_segments(
        old, {run.first + done, mapped(operation::minimum, {length, run.count - done}), lengths[0]},
        lengths.part(1, lengths.count()), variables);
    for (int i = 0; i < variables.count(); ++i)
      loop.assign(variables[i], result_of(copies_[old.loop], op::loop::first_variable_at + 2 * i));
    copies_.set(old.loop.id, loop.close());
  }

  traced_function& f_;
  replay copies_;
  values whole_;       ///< For each loop that is split, its copy in one piece.
  list<dims> splits_;  ///< For each loop, the lengths of its segments.
};

struct pulled_back {
  value y;  ///< From the forward pass that the gradients read.
  values gradients;
};

/// Reverse mode, with checkpoints where they are needed.
inline pulled_back pull_back_through(traced_function& f, const cotangent& given) {
  reverse_mode plain(f);
  const values gradients = plain(given);
  const value segmented = checkpoints(f, plain.tapes, gradients)();
  if (!segmented) return {f.primal[f.y], gradients};
  traced_function split{f.nodes, f.costs, f.options, segmented, f.roots};
  const values from_checkpoints = reverse_mode(split)(given);
  return {split.primal[segmented], from_checkpoints};
}

}  // namespace sinew::detail
