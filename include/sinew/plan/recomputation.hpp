// Store or recompute: counts how often the schedules would evaluate a fused value, and sets that
// time against the time of storing it.
#pragma once

#include <cmath>

#include "sinew/graph/chaining.hpp"
#include "sinew/kernel/term.hpp"
#include "sinew/passes/patch.hpp"
#include "sinew/schedule/tuning.hpp"

namespace sinew::detail {

class recomputation {
 public:
  estimator estimates;

  recomputation(const graph& nodes, const list<int>& live, cost_context& context)
      : estimates(nodes, context.model),
        graph_(nodes),
        context_(context),
        model_(context.model),
        usual_(usually_needed(nodes)),
        tiled_(list<int>::filled(nodes.count(), 0)),
        chained_(chaining_in(nodes, live, model_.traits)) {
    for (int id = nodes.count() - 1; id >= 0; --id) {
      if (live[id] != 0) pass_down(id);
    }
  }

  /// The first node at or under `id` that does more than rearrange or repeat its source.
  [[nodiscard]] int under_repeats(int id, const callback<bool(int)>& is_stored) const {
    using enum node_kind;
    while (!is_stored(id) &&
           (graph_[id].is(reshape) || graph_[id].is(permute) || graph_[id].is(windows)))
      id = graph_[id].operands[0];
    return id;
  }

  /// Whether `user` broadcasts short reductions to so few of a tile's outputs that one evaluation
  /// serves them all.
  bool tile_evaluates_once(int user, int operand) {
    if (!is_tiled_broadcast(user) || graph_[user].scope != graph_[operand].scope) return false;
    const work_estimate work = estimates.work_of(operand);
    return work.longest_reduction > 0 && work.longest_reduction <= max_short_reduction &&
           growth_of(user) <= reuse_at(user, work);
  }

  /// Whether to store `repeated`, which `user` reads many times through its `operand`.
  bool store_beats_repeats(int user, int operand, int repeated) {
    if (usual_[user] == 0 || graph_[repeated].size() <= 1 || graph_[repeated].is_source())
      return false;
    const work_estimate work = estimates.work_of(repeated);
    const double steps = steps_between(graph_[operand].scope, graph_[user].scope);
    double evaluations = 1;
    for (int view = graph_[user].is_view() ? user : operand; view != repeated;) {
      evaluations *= evaluations_through(view, work);
      view = view == user ? operand : graph_[view].operands[0];
    }
    evaluations = std::max(evaluations * steps, 1.0);
    if (tiled_[user] == 0)
      return store_beats(repeated, (evaluations - 1) * exposed(repeated, work), steps);
    // Only a tile tests its borders at every point. It has idle slots for a little more arithmetic.
    constexpr double operations_per_test = 4, idle_operations_per_point = 0.25;
    const double operations = work.operations + operations_per_test * work.border_tests;
    const double idle =
        idle_operations_per_point * steps * static_cast<double>(graph_[user].size());
    return store_beats(repeated, (evaluations - 1) * operations - idle, steps);
  }

  /// Whether to store `id`, which is evaluated at `uses` different indices.
  bool store_beats_uses(int id, int uses) {
    if (graph_[id].size() <= 1) return false;
    const work_estimate work = estimates.work_of(id);
    const double operations = estimates.outgrows_sources(id) ? work.operations : exposed(id, work);
    return store_beats(id, (uses - 1) * operations, 1);
  }

  /// Whether storing `id` would add less than `share` to the time of computing it.
  bool store_is_within(int id, double share) {
    const std::int64_t bytes = graph_[id].bytes();
    return bytes <= context_.scratch_bytes &&
           model_.store_nanoseconds(bytes) <
               share * estimates.nanoseconds_of(estimates.work_of(id));
  }

  /// Whether `reshape` would keep a tile from the product under it. That is many times slower, so
  /// the store may cost a fair share.
  bool hides_tile(int reshape) {
    const int source = graph_[reshape].operands[0];
    if (!joins_axes(graph_[source].shape, graph_[reshape].shape)) return false;
    const work_estimate work = estimates.work_of(source);
    const bool shares_loads = work.operations > model_.operations_per_byte() * work.bytes;
    return work.longest_reduction > max_short_reduction && shares_loads &&
           store_is_within(source, 0.5);
  }

  /// Whether the elements that lie next to each other in memory go to different results of
  /// `reduce`.
  [[nodiscard]] bool runs_down_columns(int reduce) const {
    const int axis = contiguous_axis(graph_[reduce].operands[0]);
    return axis >= 0 && !has_axis(graph_[reduce].as<op::reduce>().axes, axis);
  }

 private:
  /// The axis of `id` along which the first full-sized array under it is contiguous, or -1.
  [[nodiscard]] int contiguous_axis(int id, int depth = 0) const {  // NOLINT(misc-no-recursion)
    constexpr int max_depth = 8;
    const node& each = graph_[id];
    if (each.is_source() || depth > max_depth) return -1;
    if (each.is(node_kind::permute)) {
      const int axis = growth_of(id) > 1 ? -1 : contiguous_axis(each.operands[0], depth + 1);
      return axis < 0 ? -1 : each.as<op::permute>().place_of(axis);
    }
    if (!each.is(node_kind::map) && !each.is(node_kind::cast)) return each.shape.count() - 1;
    for (const int operand : each.operands) {
      if (const int axis = contiguous_axis(operand, depth + 1); axis >= 0) return axis;
    }
    return -1;
  }

  /// Whether a reshape does more than split axes.
  static bool joins_axes(const dims& from, const dims& to) {
    dims cuts{1};
    for (const std::int64_t extent : to) cuts.push_back(cuts.back() * extent);
    std::int64_t cut = 1;
    return std::ranges::any_of(from,
                               [&](std::int64_t extent) { return !cuts.contains(cut *= extent); });
  }

  /// Passes on to the operands of `id` whether they lie in a tile.
  void pass_down(int id) {
    const node& each = graph_[id];
    int tiled = tiled_[id];
    if (each.is(node_kind::reduce) && reduced_length(graph_, each) > max_short_reduction) {
      const std::int64_t points = graph_[each.operands[0]].size();
      tiled = points >= tuning::tiled_work && points >= 2 * estimates.footprint(id) ? 1 : 0;
      // A value that is under the budget can be stored between two tiles.
      for (const int factor : graph_[each.operands[0]].operands) {
        if (graph_[factor].is(node_kind::permute) && chained_[id] != chaining::in_slow_blocks)
          chained_[factor] = chained_[id];
      }
    }
    // What lies under a broadcast or a stored node has a loop nest of its own size.
    const bool ends_nest = each.is_stored() || (each.is(node_kind::permute) && growth_of(id) > 1);
    for (const int operand : each.operands) tiled_[operand] |= ends_nest ? 0 : tiled;
  }

  [[nodiscard]] double reuse_at(int view, const work_estimate& work) const {
    return estimates.reuse_in_tile(work, shares_evaluations(chained_[view], growth_of(view)) &&
                                             growth_of(view) > small_extent);
  }

  [[nodiscard]] bool is_tiled_broadcast(int id) const {
    return graph_[id].is(node_kind::permute) && tiled_[id] != 0;
  }

  /// How many times as large `view` is as its source.
  [[nodiscard]] double growth_of(int view) const {
    const std::int64_t source = graph_[graph_[view].operands[0]].size();
    return static_cast<double>(graph_[view].size()) /
           static_cast<double>(std::max<std::int64_t>(source, 1));
  }

  /// How often `view` evaluates each element of a source that takes `work`.
  [[nodiscard]] double evaluations_through(int view, const work_estimate& work) const {
    const node& each = graph_[view];
    if (!each.is(node_kind::permute)) return growth_of(view);
    if (tiled_[view] != 0) return std::ceil(growth_of(view) / reuse_at(view, work));
    const bool along_last = !has_axis(each.as<op::permute>().places, each.shape.count() - 1);
    return std::ceil(growth_of(view) / (along_last ? cost_model::vector_reuse : 1));
  }

  /// The steps that the loops inside `outer` are taken to make, down to and with `inner`.
  [[nodiscard]] double steps_between(int outer, int inner) const {
    double steps = 1;
    for (; graph_.scopes[inner].depth > graph_.scopes[outer].depth;
         inner = graph_.scopes[inner].parent)
      steps *= graph_.scopes[inner].conditional ? 1 : cost_model::loop_steps;
    return steps;
  }

  /// The operations of `work` that do not hide behind the memory traffic of a kernel the size of
  /// `id`.
  [[nodiscard]] double exposed(int id, const work_estimate& work) const {
    return work.operations - static_cast<double>(graph_[id].bytes()) * model_.operations_per_byte();
  }

  /// Storing `id` would save `operations`, and its array would be read `reads` times.
  bool store_beats(int id, double operations, double reads) {
    const node& value = graph_[id];
    const double recomputed = model_.arithmetic_nanoseconds(operations);
    const double stored = model_.store_nanoseconds(value.bytes(), reads);
    if (value.bytes() > context_.scratch_bytes || recomputed < cost_model::store_margin * stored)
      return false;
    context_.notes.push_back({"the value", value, "stored", stored, "recomputed", recomputed});
    return true;
  }

  const graph& graph_;
  cost_context& context_;
  const cost_model& model_;
  list<int> usual_;  ///< A flag for each node that more than a patch needs.
  list<int> tiled_;  ///< A flag for each node in a long reduction whose points share their loads.
  list<chaining> chained_;  ///< Of each product, and of the broadcasts of its factors.
};

}  // namespace sinew::detail
