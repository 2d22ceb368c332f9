#include "outputs.hpp"

#include "sinew/runtime/devices.hpp"

namespace sinew::detail::lazy {
namespace {

/// A chain of lazy values is stored once it is this deep, so that it cannot grow for ever.
constexpr int max_lazy_depth = 32;
/// A large value that is needed a second time is stored if it takes no more than this part of the
/// device's memory.
constexpr std::int64_t reused_memory_share = 8;
/// A view keeps its base alive. So it is stored if the base is this many times as large, and is not
/// small.
constexpr std::int64_t max_base_ratio = 16, small_bytes = 16 << 10;

struct usage {
  int depth = 0;
  std::int64_t footprint = 0;  ///< The size of the largest array that it is made from.
  const node* base = nullptr;  ///< The first node under it that is not a view.
  int released = 0;            ///< Its references that end with the evaluation.
  bool is_output = false;
  bool is_live = false;
};

bool is_view(const node& each) {
  return each.has_kind(node_kind::reshape) || each.has_kind(node_kind::permute) ||
         each.has_kind(node_kind::range) ||
         (each.has_kind(node_kind::cast) && each.type == each.operands[0]->type);
}

list<usage> measure(const subgraph& graph) {
  list<usage> all;
  for (const node* each : graph.in_order) {
    usage mine{.base = is_view(*each) ? all[each->operands[0]->position].base : each};
    for (const node_ref& operand : each->operands) {
      mine.depth = std::max(mine.depth, all[operand->position].depth + 1);
      mine.footprint = std::max(mine.footprint, all[operand->position].footprint);
    }
    if (each->role == op_role::array) mine.footprint = each->size();
    all.push_back(mine);
  }
  return all;
}

/// Whether a value that outlives the evaluation is better left as a formula.
bool stays_lazy(const node& each, const usage& use) {
  if (each.role == op_role::source || each.has_kind(node_kind::reduce)) return true;
  if (each.role == op_role::array || use.depth > max_lazy_depth) return false;
  if (use.base != &each) {
    const node& base = *use.base;
    if (base.role == op_role::source || each.size() > base.size()) return true;
    return base.holders > 0 && base.bytes() <= std::max(max_base_ratio * each.bytes(), small_bytes);
  }
  if (each.size() <= use.footprint || each.bytes() <= max_held_expansion_bytes) return false;
  return !each.was_used || each.bytes() > memory_budget() / reused_memory_share;
}

void choose_outputs(const subgraph& graph, list<usage>& uses) {
  for (int i = uses.count() - 1; i >= 0; --i) {
    node& each = *graph.in_order[i];
    usage& use = uses[i];
    if (each.is == form::stored) continue;
    const bool outlives = each.references > use.released;
    use.is_output |= outlives && !stays_lazy(each, use);
    use.is_live |= use.is_output;
    for (const node_ref& operand : each.operands) {
      uses[operand->position].released += use.is_output || !outlives ? 1 : 0;
      uses[operand->position].is_live |= use.is_live;
    }
  }
}

}  // namespace

statement_outputs write_statement(std::span<node* const> roots, bool requested, recorder& tape) {
  subgraph graph(roots);
  list<usage> uses = measure(graph);
  for (const node* root : roots) uses[root->position].is_output = requested;
  choose_outputs(graph, uses);
  statement_outputs made;
  for (node* each : graph.in_order) {
    const usage& use = uses[each->position];
    if (!use.is_live) continue;
    graph.write_if_computed(*each, tape);
    if (!use.is_output && each->references > use.released && each->is == form::operation)
      made.recomputed.push_back(node_ref(each));
  }

  // A loop may be interrupted, and must then find its inputs again.
  list<node*> dying;
  for (node* input : graph.inputs) {
    if (!graph.has_loop && input->references == uses[input->position].released &&
        may_overwrite(input->data, {.pinned = true}))
      dying.push_back(input);
  }

  made.has_loop = graph.has_loop;
  for (node* each : graph.in_order) {
    if (!uses[each->position].is_output) continue;
    made.computed.push_back(node_ref(each));
    tape_output& output = made.outputs.push_back({graph.write(*each, tape)});
    storage_ref*& overwritten = made.overwritten.push_back(nullptr);
    node** const alike = std::ranges::find_if(dying, [&](const node* input) {
      return input != nullptr && input->type == each->type && input->size() == each->size();
    });
    if (alike == dying.end()) continue;
    output.replaces = graph.write(**alike, tape);
    overwritten = &std::exchange(*alike, nullptr)->data;
  }
  return made;
}

}  // namespace sinew::detail::lazy
