#include "node.hpp"

#include <nanobind/nanobind.h>

#include "sinew/runtime/devices.hpp"

namespace sinew::detail::lazy {
namespace {

void link(node& made) {
  made.older = std::exchange(pending.newest, &made);
  if (made.older != nullptr) made.older->newer = &made;
  pending.load += made.weight;

  auto hash = static_cast<std::uint64_t>(made.kind) << 8U | static_cast<std::uint64_t>(made.type);
  for (const std::int64_t word : made.attributes) hash = hash * 31 + static_cast<unsigned>(word);
  pending.history = (pending.history << 4U) + hash * 0x9E3779B97F4A7C15ULL;
}

void unlink(node& done) {
  if (done.weight == 0) return;
  (done.newer != nullptr ? done.newer->older : pending.newest) = done.older;
  if (done.older != nullptr) done.older->newer = done.newer;
  if (done.serial >= pending.first_counted) pending.load -= done.weight;
  done.weight = 0;
}

/// A chain may be too long for the stack, so the operands of a dead node wait in a queue.
void destroy(node* dead) noexcept {
  static node* queue = nullptr;
  static bool is_draining = false;
  unlink(*dead);
  dead->older = std::exchange(queue, dead);
  if (std::exchange(is_draining, true)) return;
  while (queue != nullptr) delete std::exchange(queue, queue->older);
  is_draining = false;
}

void require_double() {
  static const bool has_double = current_device_info().has_double;
  if (has_double) return;
  throw nanobind::type_error(
      "this device has no float64 or complex128. Pass dtype=sinew.float32, or sinew.complex64.");
}

}  // namespace

node_ref::node_ref(node* to) noexcept : to_(to) {
  if (to_ != nullptr) ++to_->references;
}

node_ref::~node_ref() {
  if (to_ != nullptr && --to_->references == 0) destroy(to_);
}

void require_open_trace(const node& x) {
  if (x.trace == 0) return;
  for (const open_trace* each = &tracing; each != nullptr; each = each->outer) {
    if (each->name == x.trace) return;
  }
  throw error(
      "an array from inside loop, grad or jit is used outside it. Return it from the function.");
}

node_ref add_node(std::unique_ptr<node> made) {
  if (part_type(made->type) == element_type::f64) require_double();
  for (const node_ref& each : made->operands) {
    require_open_trace(*each);
    made->trace = std::max(made->trace, each->trace);
  }
  made->serial = pending.next_serial++;
  if (made->weight > 0) link(*made);
  return node_ref(made.release());
}

node_ref stored_node(signature of, storage_ref data) {
  std::unique_ptr<node> made(new node{std::move(of), form::stored});
  made->data = std::move(data);
  return add_node(std::move(made));
}

void settle(node& of, storage_ref data) {
  unlink(of);
  of.is = form::stored;
  of.role = op_role::array;
  of.data = std::move(data);
  of.operands = {};
}

node_ref number_of(element_type type, std::int64_t bytes, const op::number& bounds) {
  std::unique_ptr<node> made(new node{{type}, form::number, node_kind::number, op_role::source});
  made->word = bytes;
  write_attributes(bounds, made->attributes);
  return add_node(std::move(made));
}

}  // namespace sinew::detail::lazy
