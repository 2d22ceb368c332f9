#include "subgraph.hpp"

#include "sinew/exec/gradients.hpp"

namespace sinew::detail::lazy {

subgraph::subgraph(std::span<node* const> roots, std::uint64_t first_serial)
    : first_serial_(first_serial) {
  const auto reach = [&](node* each) {
    if (std::exchange(each->position, 0) < 0) in_order.push_back(each);
  };
  for (node* root : roots) reach(root);
  for (int next = 0; next < in_order.count(); ++next) {
    const node& each = *in_order[next];
    if (is_leaf(each)) continue;
    for (const node_ref& operand : each.operands) reach(operand.get());
    // The results of a call are made right after it, and are computed together.
    for (node* result = each.newer;
         each.is == form::call && result != nullptr && result->is == form::result &&
         result->operands[0].get() == &each;
         result = result->newer)
      reach(result);
  }
  std::ranges::sort(in_order, {}, &node::serial);
  for (int i = 0; i < in_order.count(); ++i) in_order[i]->position = i;
  on_tape_ = list<int>::filled(in_order.count(), -1);
}

subgraph::~subgraph() {
  for (node* each : in_order) each->position = -1;
}

void subgraph::bind(const node& leaf, int on_tape) {
  if (leaf.position >= 0) on_tape_[leaf.position] = on_tape;
}

int subgraph::write(node& each, recorder& tape) {  // NOLINT(misc-no-recursion): one level deep
  if (on_tape_[each.position] < 0) on_tape_[each.position] = write_new(each, tape);
  return on_tape_[each.position];
}

void subgraph::write_if_computed(node& each, recorder& tape) {
  if (!is_leaf(each) && each.is != form::number) write(each, tape);
}

int subgraph::write_new(node& each, recorder& tape) {  // NOLINT(misc-no-recursion)
  if (each.is == form::stored) {
    inputs.push_back(&each);
    return tape.read({each.data}, each.type, each.shape, false);
  }
  if (each.is == form::number)
    return tape.number(each.serial, each.type, each.word, each.as<op::number>());
  list<int> operands;
  for (const node_ref& operand : each.operands) operands.push_back(write(*operand, tape));
  if (each.is == form::result) return results_[operands[0] + each.word];
  if (each.is == form::operation)
    return tape.add_packed(each.kind, each.type, each.shape, operands, each.attributes);

  const list<int> moved = record_call(*each.callee->tape, tape, operands);
  for (const int result : each.callee->results) results_.push_back(moved[result]);
  has_loop |= each.callee->has_loop;
  return results_.count() - each.callee->results.count();
}

}  // namespace sinew::detail::lazy
