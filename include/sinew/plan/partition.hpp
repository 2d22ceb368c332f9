// Partitioning: makes a stage for each stored node, orders the stages, and joins those that can
// share a kernel.
#pragma once

#include "sinew/plan/merge.hpp"
#include "sinew/plan/stage_order.hpp"

namespace sinew::detail {

class partition {
 public:
  /// `array_of` receives the array of each stored node. Bad indices go to the array `report`.
  partition(const graph& nodes, const fusion& fused, planning& context, list<int>& array_of,
            int report)
      : graph_(nodes),
        context_(context),
        array_of_(array_of),
        formulas_(nodes, fused, array_of, context.pool, report) {
    array_of = list<int>::filled(nodes.count(), -1);
    readers_.resize(nodes.nodes.size());
    stored_in_.resize(nodes.scopes.size());
    for (int id = 0; id < nodes.count(); ++id) {
      using enum node_kind;
      const node& each = nodes[id];
      if (!fused.live(id) && !each.is(input)) continue;
      if (each.is(input) || (fused.stored(id) && !each.is(reduce) && each.role != op_role::call))
        array_of[id] = context.add(each.type, each.shape);
      if (each.is(materialize)) context.materialized.push_back(array_of[id]);
      if (each.is(undefined)) context.undefined.push_back(array_of[id]);
      if (each.is(component) || each.is(result)) readers_[each.operands[0]].push_back(id);
      if (fused.stored(id)) stored_in_[each.scope].push_back(id);
    }
    find_alias_hints();
  }

  /// The stages of `scope`, of whose arrays `kept` are wanted afterwards.
  stages of_scope(int scope, const list<int>& kept) {
    stages jobs;
    for (const int id : stored_in_[scope]) {
      stage job = job_for(id);
      if (job.kind != stage_kind::phase || !job.writes.empty()) jobs.push_back(std::move(job));
    }
    stages joined;
    for (const int next : stage_order(context_, jobs)()) place(std::move(jobs[next]), joined);
    drop_unread(joined, kept);
    return joined;
  }

 private:
  /// A new value should take the buffer of the old one, and so should the values it is built from.
  void find_alias_hints() {
    list<int>& alias_hints = context_.alias_hints;
    for (const tape_output& each : graph_.outputs) {
      if (each.replaces >= 0) alias_hints[array_of_[each.node]] = array_of_[each.replaces];
    }
    for (int id = 0; id < graph_.count(); ++id) {
      if (!graph_[id].is(node_kind::loop)) continue;
      for (const in_place_alias& each : carried_by(graph_[id])) alias_hints[each.from] = each.array;
    }
    for (int id = array_of_.count() - 1; id >= 0; --id) {
      const node& each = graph_[id];
      if (array_of_[id] < 0 || each.operands.empty() || !each.is_array()) continue;
      const int source =
          array_of_[each.is(node_kind::result) ? source_of_result(graph_, each) : each.operands[0]];
      if (source >= 0 && alias_hints[source] < 0) alias_hints[source] = alias_hints[array_of_[id]];
    }
  }

  /// The array of each variable of `loop`, with that of its next value.
  [[nodiscard]] list<in_place_alias> carried_by(const node& loop) const {
    list<in_place_alias> carried;
    for (int i = op::loop::first_variable_at; i < loop.operands.count(); i += 2)
      carried.push_back({array_of_[loop.operands[i]], array_of_[loop.operands[i + 1]]});
    return carried;
  }

  stage job_for(int id) {
    const node& value = graph_[id];
    if (value.is(node_kind::loop)) return loop_job(id);
    if (value.role == op_role::call) return call_job(id);
    stage job;
    if (value.is(node_kind::write)) {
      const terms index = index_over(context_.pool, graph_[value.operands[1]].shape, job.grid);
      auto [position, valid] = formulas_.locate(value.operands[1], index);
      if (value.operands.count() > 3) valid = valid & formulas_.element(value.operands[3], index);
      job.work.stores.push_back({array_of_[id], job.grid, position,
                                 formulas_.element(value.operands[2], index), valid,
                                 value.as<op::write>().mode});
      const bool fresh = graph_[value.operands[0]].is(node_kind::undefined);
      if (!fresh) job.aliases.push_back({array_of_[id], array_of_[value.operands[0]]});
    } else if (value.is(node_kind::stop)) {
      const term next =
          formulas_.element(value.operands[0], {}) + constant(context_.pool, value.type, 1);
      job.work.stores.push_back({array_of_[id],
                                 {},
                                 index_constant(context_.pool, 0),
                                 next,
                                 ~formulas_.element(value.operands[1], {})});
    } else if (value.is(node_kind::scan)) {
      if (value.size() > 0) job = scan_job(id);
    } else if (!value.is_array() && !value.is(node_kind::component)) {
      index_over(context_.pool, value.shape, job.grid);
      for (const int each : value.is(node_kind::reduce) ? readers_[id] : list<int>{id}) {
        if (graph_[each].size() > 0) job.work.stores.push_back(whole_store(each));
      }
    }
    list_accesses(job);
    return job;
  }

  store whole_store(int id) {
    terms axes;
    const terms index = index_over(context_.pool, graph_[id].shape, axes);
    return {array_of_[id], axes, flatten(context_.pool, index, graph_[id].shape),
            formulas_.compute(id, index), formulas_.is_used(id, index)};
  }

  /// The scan's axis is innermost, and the others are the grid.
  stage scan_job(int id) {
    const dims& shape = graph_[id].shape;
    const int along = graph_[id].as<op::scan>().axis;
    stage job;
    terms index = index_over(context_.pool, without_axes(shape, dims{along}), job.grid);
    terms axes = job.grid;
    index.insert(along, index_over(context_.pool, {shape[along]}, axes, axes.count())[0]);
    job.work.stores = {{array_of_[id], axes, flatten(context_.pool, index, shape),
                        formulas_.compute(id, index), truth(context_.pool, true)}};
    return job;
  }

  stage loop_job(int id) {
    const node& loop = graph_[id];
    const int count = loop.operands[op::loop::count_at];
    const int condition = loop.operands[op::loop::condition_at];
    stage job{.kind = stage_kind::loop,
              .scope = graph_[loop.operands[op::loop::counter_at]].scope,
              .carried = carried_by(loop),
              .count_slot = loop.as<op::loop>().count_slot,
              .stops = graph_[condition].is(node_kind::stop)};
    job.conditional = graph_.scopes[job.scope].conditional;
    list<int> inner;
    for (int i = op::loop::first_variable_at; i < loop.operands.count(); i += 2) {
      const int variable = loop.operands[i];
      job.aliases.push_back({array_of_[variable], array_of_[graph_[variable].operands[0]]});
      inner.append({array_of_[variable], array_of_[loop.operands[i + 1]]});
    }
    if (graph_[count].is(node_kind::copy)) job.reads.push_back(job.limit = array_of_[count]);
    if (job.stops) {
      inner.push_back(array_of_[condition]);
      job.results.push_back({array_of_[condition], job.limit});
    }
    job.body = of_scope(job.scope, inner);
    for (const stage& each : job.body) inner.append(each.writes);
    for (const stage& each : job.body) {
      for (const int array : each.reads) {
        if (!inner.contains(array)) job.reads.include(array);
      }
    }
    for (const in_place_alias& each : job.aliases) job.reads.include(each.from);
    for (const int result : readers_[id]) {
      const int source = source_of_result(graph_, graph_[result]);
      job.results.push_back({array_of_[result], graph_[source].is(node_kind::counter)
                                                    ? job.limit
                                                    : array_of_[source]});
      job.writes.push_back(array_of_[result]);
    }
    return job;
  }

  stage call_job(int id) {
    stage job{.kind = stage_kind::opaque, .call = graph_[id]};
    for (const int operand : graph_[id].operands) {
      job.arguments.push_back(array_of_[operand]);
      job.reads.include(array_of_[operand]);
    }
    for (const int result : readers_[id]) {
      int& argument = job.arguments[graph_[result].as<op::result>().operand];
      if (!graph_[source_of_result(graph_, graph_[result])].is(node_kind::undefined))
        job.aliases.push_back({array_of_[result], argument});
      job.writes.push_back(argument = array_of_[result]);
    }
    return job;
  }

  static bool overlap(const list<int>& a, const list<int>& b) {
    return std::ranges::any_of(a, [&](int each) { return b.contains(each); });
  }

  /// Joins `job` to the earliest phase that takes it, among the last few.
  void place(stage job, stages& joined) const {
    constexpr int max_attempts = 8;
    const list<int> overwritten = overwritten_by(context_, job);
    int earliest = std::max(joined.count() - max_attempts, 0);
    for (int at = earliest; at < joined.count(); ++at) {
      if (overlap(job.reads, joined[at].writes) || overlap(overwritten, joined[at].reads))
        earliest = at;
    }
    for (int at = earliest; at < joined.count() && job.kind == stage_kind::phase; ++at) {
      if (std::optional<stage> both = merged(context_, joined[at], job)) {
        joined[at] = std::move(*both);
        return;
      }
    }
    joined.push_back(std::move(job));
  }

  /// Drops the stores whose values were all forwarded.
  void drop_unread(stages& joined, const list<int>& kept) const {
    list<int> wanted = list<int>::filled(context_.arrays.count(), 0);
    for (const int array : kept) wanted[array] = 1;
    for (int at = joined.count() - 1; at >= 0; --at) {
      stage& each = joined[at];
      if (each.kind == stage_kind::phase) {
        each.work.stores.erase_if([&](const store& s) { return wanted[s.array] == 0; });
        each.aliases.erase_if([&](const in_place_alias& t) { return wanted[t.array] == 0; });
        list_accesses(each);
      }
      for (const int array : each.reads) wanted[array] = 1;
      if (each.kind == stage_kind::phase && each.writes.empty()) joined.erase(at);
    }
  }

  const graph& graph_;
  planning& context_;
  list<int>& array_of_;
  formula_builder formulas_;
  list<list<int>> readers_;    ///< The live `component` or `result` nodes of each node.
  list<list<int>> stored_in_;  ///< The stored nodes of each scope.
};

}  // namespace sinew::detail
