// Fusion: decides which nodes are stored. All others are computed where they are used.
#pragma once

#include <algorithm>
#include <iterator>

#include "sinew/plan/recomputation.hpp"

namespace sinew::detail {

class fusion {
 public:
  /// No fused formula has more than `max_leaves` arrays and numbers.
  fusion(const graph& nodes, int max_leaves, cost_context& context)
      : graph_(nodes),
        live_(nodes.live()),
        facts_(list<facts>::filled(nodes.count(), {})),
        costs_(nodes, live_, context) {
    store_roots();
    for (int id = 0; id < nodes.count(); ++id) {
      if (live(id)) bottom_up(id, max_leaves);
    }
    for (int id = nodes.count() - 1; id >= 0; --id) {
      if (live(id)) top_down(id);
    }
  }

  [[nodiscard]] bool live(int id) const { return live_[id] != 0; }
  /// A stored `reduce` stores each of its live components.
  [[nodiscard]] bool stored(int id) const { return facts_[owner_of(id)].stored; }
  /// Whether `id` is computed in more than one place.
  [[nodiscard]] bool has_several_uses(int id) const {
    return !stored(id) && facts_[id].uses.count() > 1;
  }

 private:
  /// Deeper formulas are cut, which bounds the compiler's recursion and the driver's build time.
  static constexpr int max_depth = 512;
  /// A formula that is evaluated at more different indices is stored, which bounds a kernel's
  /// length.
  static constexpr int max_uses = 12;
  /// An inner reduction joins an outer one only if a group can take each row, and rows are many.
  static constexpr std::int64_t max_nested_length = 16384;
  static constexpr std::int64_t min_nested_rows = 256;
  static constexpr std::int64_t busy_threads = 1 << 16;

  /// One evaluation of a node: a stored node, and a path of views and reductions from there.
  struct use {
    int path = 0;
    int pass = 0;  ///< Equal for the uses that one kernel can serve with one evaluation.
    bool under_reduction = false;
    bool seldom = false;
    bool under_several_axes = false;  ///< That reduction has more than one axis.

    bool operator==(const use&) const = default;
  };

  struct facts {
    bool stored = false;
    bool reduces = false;      ///< It evaluates a reduction, or directly follows a stored one.
    bool overwritten = false;  ///< It is the base of a `write`.
    bool windowed = false;     ///< Overlapping windows read it, through any other views.
    int viewed = -1;           ///< The stored node that it is a view of.
    int depth = 0;
    int rounds = 0;  ///< The longest chain of reductions that it waits for, stored ones included.
    int stores_seen = 0;  ///< The count of stores when it was last collected.
    list<int> leaves;     ///< The stored nodes and numbers that it reads, in order.
    list<use> uses;
  };

  [[nodiscard]] int owner_of(int id) const {
    return graph_[id].is(node_kind::component) ? graph_[id].operands[0] : id;
  }

  void store(int id) {
    facts_[owner_of(id)].stored = true;
    ++stores_;
    costs_.estimates.mark_stored(id);
  }

  /// The place of a write has indices, but no values.
  [[nodiscard]] bool is_place(int id) const {
    return graph_[graph_.under_views(id)].is(node_kind::target);
  }

  /// Stores what `id` only rearranges, unless that reads nothing. Of a place, it stores the
  /// indices.
  void store_values(int id) {  // NOLINT(misc-no-recursion)
    if (stored(id)) return;
    const node& each = graph_[id];
    if (each.is(node_kind::reshape) || each.is(node_kind::permute) || is_place(id)) {
      for (const int operand : each.operands) store_values(operand);
      collect(id);
    } else if (!each.is_source()) {
      store(id);
    }
  }

  /// Stores the nodes that must lie in memory whatever they cost.
  void store_roots() {
    using enum node_kind;
    for (const tape_output& each : graph_.outputs) store(each.node);
    for (int id = 0; id < graph_.count(); ++id) {
      const node& each = graph_[id];
      if (!live(id)) continue;
      const bool calls = each.role == op_role::call;
      if (each.is_array() || calls || each.is(copy) || each.is(materialize) || each.is(stop) ||
          each.is(scan) || (each.is(reduce) && each.as<op::reduce>().k > 0))
        store(id);
      if (each.is(write)) facts_[each.operands[0]].overwritten = true;
      if (each.is(windows) && repeats(each, 0)) facts_[graph_.under_views(id)].windowed = true;
      if (each.is(write) || each.is(variable)) store(each.operands[0]);
      for (const int operand : calls ? each.operands : list<int>()) {
        if (!graph_[operand].is_source()) store(operand);
      }
    }
  }

  /// Whether `user` reads each element of its operand `i` several times.
  [[nodiscard]] bool repeats(const node& user, int i) const {
    const node& operand = graph_[user.operands[i]];
    if (operand.scope != user.scope) return true;
    return user.is_view() && user.size() > operand.size() &&
           !(user.is(node_kind::range) && i == 0 && user.size() < 2 * operand.size());
  }

  /// Stores the operands that should not be computed inside `id`, and collects what lies under it.
  void bottom_up(int id, int max_leaves) {
    const node& user = graph_[id];
    for (int i = 0; i < user.operands.count(); ++i) {
      const int operand = user.operands[i];
      if (repeats(user, i)) weigh_repeats(id, operand);
      if (user.is(node_kind::reshape) && facts_[operand].reduces && !stored(operand) &&
          costs_.hides_tile(id))
        store_values(operand);
      // A split scan evaluates its source twice, and a reduction has a better schedule of its own.
      if (user.is(node_kind::scan) && facts_[operand].reduces) store_values(operand);
      // A small part of an array is read before a write to that array, which then copies nothing.
      const int viewed = facts_[operand].viewed;
      const bool ends_view = !user.is_view() || i > 0 || repeats(user, i);
      if (ends_view && viewed >= 0 && facts_[viewed].overwritten &&
          graph_[operand].size() < std::min(graph_[viewed].size(), tiny_size))
        store(operand);
    }
    collect(id);
    const facts& mine = facts_[id];
    if (mine.leaves.count() > max_leaves || mine.depth > max_depth) {
      for (const int operand : user.operands) {
        const facts& theirs = facts_[operand];
        if (theirs.leaves.count() > max_leaves / 4 || theirs.depth >= max_depth)
          store_values(operand);
      }
      collect(id);
    }
    // In a chain of convolutions, each would multiply the work of all those before it.
    if (mine.windowed && mine.reduces) store(id);
    if (user.is(node_kind::write)) separate_from_base(user);
    if (stored(id)) costs_.estimates.mark_stored(id);
  }

  /// Decides between storing and recomputing `operand`, which the node `user` repeats.
  void weigh_repeats(int user, int operand) {
    collect_again(operand);
    const facts& theirs = facts_[operand];
    const bool stored_for_windows = theirs.viewed >= 0 && facts_[theirs.viewed].windowed;
    // The results of a reduction are few, and their reader can often share their kernel.
    if (theirs.reduces && !stored_for_windows && !costs_.estimates.outgrows_sources(operand)) {
      if (!costs_.tile_evaluates_once(user, operand)) store_values(operand);
      return;
    }
    const int repeated = costs_.under_repeats(operand, [&](int id) { return stored(id); });
    if (stored(repeated) || is_place(repeated) ||
        !costs_.store_beats_repeats(user, operand, repeated))
      return;
    store(repeated);
    collect_views(operand, repeated);
  }

  /// A reduction under `id` may have been stored for another user since `id` was collected.
  void collect_again(int id) {  // NOLINT(misc-no-recursion)
    facts& mine = facts_[id];
    if (stored(id) || !mine.reduces || mine.stores_seen == stores_) return;
    for (const int operand : graph_[id].operands) collect_again(operand);
    collect(id);
  }

  /// Collects the chain of views from `top` down to `bottom` again.
  void collect_views(int top, int bottom) {  // NOLINT(misc-no-recursion)
    if (top == bottom) return;
    collect_views(graph_[top].operands[0], bottom);
    collect(top);
  }

  [[nodiscard]] bool is_leaf(int id) const {
    return stored(id) && !graph_[id].is(node_kind::reduce);
  }

  /// Works out the facts of `id` from those of its operands.
  void collect(int id) {
    const node& user = graph_[id];
    facts& mine = facts_[id];
    mine.leaves = user.is(node_kind::number) ? list<int>{id} : list<int>();
    mine.reduces = user.is(node_kind::reduce);
    mine.depth = 0;
    mine.stores_seen = stores_;
    for (const int operand : user.operands) {
      const facts& theirs = facts_[operand];
      const bool leaf = is_leaf(operand);
      list<int> both;
      std::ranges::set_union(mine.leaves, leaf ? list<int>{operand} : theirs.leaves,
                             std::back_inserter(both));
      mine.leaves = std::move(both);
      const bool follows = graph_[operand].is(node_kind::component) &&
                           graph_[operand].size() == user.size() &&
                           graph_[operand].scope == user.scope;
      mine.reduces |= leaf ? follows : theirs.reduces;
      mine.depth = std::max(mine.depth, leaf ? 1 : theirs.depth + 1);
      mine.rounds = std::max(mine.rounds, theirs.rounds + (user.is(node_kind::reduce) ? 1 : 0));
      if (leaf) costs_.estimates.mark_stored(operand);
    }
    costs_.estimates.refresh(id);
    if (!user.is_view()) return;
    const int source = user.operands[0];
    mine.viewed = stored(source) ? source : facts_[source].viewed;
    if (mine.viewed >= 0 && user.size() > graph_[source].size() && repeats(user, 0))
      mine.reduces = false;
  }

  /// What a write takes from its own base is stored first. The two join again where that is safe.
  void separate_from_base(const node& write) {
    const int base = write.operands[0], written = write.operands[2];
    if (!stored(written) && facts_[written].leaves.contains(base)) store_values(written);
    // The base itself, rearranged, is no protection.
    if (!stored(written) && reads(written, base)) store(written);
    for (int place = write.operands[1]; graph_[place].is_view();
         place = graph_[place].operands[0]) {
      for (const int index : graph_[place].operands.part(1, graph_[place].operands.count())) {
        if (!stored(index) && reads(index, base)) store(index);
      }
    }
  }

  [[nodiscard]] bool reads(int id, int array) const {
    while (!stored(id) && (graph_[id].is(node_kind::reshape) || graph_[id].is(node_kind::permute)))
      id = graph_[id].operands[0];
    return id == array || (!stored(id) && facts_[id].leaves.contains(array));
  }

  /// Decides `id` from its uses, and hands them on to its operands.
  void top_down(int id) {
    const node& each = graph_[id];
    if (!stored(id) && !facts_[id].uses.empty() && uses_need_store(id)) store(id);
    list<use> uses = facts_[id].uses;
    if (stored(id)) uses = {{number_of({-1, id}), pass_over(-1, id), false, is_seldom_write(each)}};
    for (use& one : uses) {
      if (!each.is_view() && !each.is(node_kind::reduce)) continue;
      one.path = number_of({one.path, id});
      one.pass = each.is_view() ? number_of({one.pass, id}) : pass_over(one.pass, id);
      one.under_reduction |= each.is(node_kind::reduce);
      one.under_several_axes |= each.is(node_kind::reduce) && each.as<op::reduce>().axes.size() > 1;
    }
    for (const int operand : each.operands) {
      // An index with a gather's own shape is read where the gather is.
      const bool in_step = each.is(node_kind::gather) && !stored(id) &&
                           operand != each.operands[0] && graph_[operand].shape == each.shape;
      for (const use& one : in_step ? facts_[id].uses : uses) {
        if (facts_[operand].uses.count() <= max_uses) facts_[operand].uses.include(one);
      }
    }
  }

  bool uses_need_store(int id) {
    const node& each = graph_[id];
    const list<use>& uses = facts_[id].uses;
    list<int> passes;
    for (const use& one : uses) {
      if (!one.seldom) passes.include(one.pass);
    }
    if (each.is(node_kind::map) || each.is(node_kind::component)) {
      if (passes.count() > 1 && costs_.store_beats_uses(id, passes.count())) return true;
      return each.is(node_kind::map) && uses.count() > max_uses && facts_[id].depth > 2 &&
             costs_.estimates.footprint(id) > 1 && !costs_.estimates.outgrows_sources(id);
    }
    return each.is(node_kind::reduce) && needs_own_kernel(id);
  }

  /// Whether a long reduction cannot be computed well inside its users.
  bool needs_own_kernel(int id) {
    const node& each = graph_[id];
    const list<use>& uses = facts_[id].uses;
    const std::int64_t length = reduced_length(graph_, each);
    if (length <= max_short_reduction) return false;
    if (costs_.estimates.outgrows_sources(id) && (uses.count() == 1 || uses[0].under_reduction))
      return false;
    // Two schedules could add its terms in two orders, and its users must see the same bits.
    if (uses.count() > 1) return true;
    // A product that leaves little to store is tiled best when no other reduction surrounds it.
    const std::int64_t footprint = costs_.estimates.footprint(id);
    const bool contracts = far_larger(each.size() * length, footprint) &&
                           (2 * each.size() <= footprint || uses[0].under_several_axes ||
                            costs_.store_is_within(id, 0.05));
    // Down columns, a nested reduction has only one thread for each result.
    const bool idles = each.size() < busy_threads && costs_.runs_down_columns(id) &&
                       costs_.store_is_within(id, 0.25);
    return uses[0].under_reduction &&
           (length > max_nested_length || each.size() < min_nested_rows || contracts || idles);
  }

  /// Nodes of one shape that do not wait for each other share a kernel, and reductions of one
  /// length then share a loop.
  int pass_over(int outer, int id) {
    const node& each = graph_[id];
    const bool inner = outer >= 0;
    lookup_key key{outer, each.scope, facts_[id].rounds, inner ? reduced_length(graph_, each) : 0};
    key.append(each.shape);
    return number_of(key);
  }

  int number_of(const lookup_key& key) { return numbers_.find_or_add(key); }

  const graph& graph_;
  list<int> live_;
  list<facts> facts_;
  recomputation costs_;
  key_index numbers_;  ///< Of paths and passes.
  int stores_ = 0;
};

}  // namespace sinew::detail
