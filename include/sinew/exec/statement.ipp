#pragma once

#include "sinew/base/config.hpp"
#include "sinew/exec/executor.hpp"
#include "sinew/exec/region.hpp"

namespace sinew::detail {

/// What a thread keeps between statements.
struct workspace {
  recorder tape;
  executor runner;

  /// A destructor of a static or thread-local object may still run statements after this thread's
  /// workspace is freed. It then gets one more, which goes with the process.
  static workspace& of_this_thread() {
    thread_local workspace* mine = nullptr;
    struct owner {
      owner() = default;
      owner(const owner&) = delete;
      owner& operator=(const owner&) = delete;
      ~owner() { delete std::exchange(mine, nullptr); }
    };
    if (mine == nullptr) {
      mine = new workspace;
      thread_local const owner frees_it;
    }
    return *mine;
  }
};

SINEW_INLINE snapshot traced_value(const container_ref& of) {
  return {{}, open_region->find(of).node, open_region->tape.region};
}

SINEW_INLINE void declare_in_region(const container_ref& made) { open_region->declare(made); }

SINEW_INLINE void forget_in_region(const storage_ref* data) noexcept { open_region->forget(data); }

SINEW_INLINE std::uint64_t present_scope() noexcept {
  return open_region == nullptr ? 0 : open_region->scope;
}

SINEW_INLINE bool is_differentiating() noexcept {
  return open_region != nullptr && open_region->function != 0;
}

SINEW_INLINE void require_host(const char* what, source_line at) {
  if (open_region == nullptr) return;
  error failure(
      fmt::format("{} needs the host, and {} runs on the device. Decide with "
                  "when(condition, body) or where(c, a, b), or read after the region.",
                  what,
                  is_differentiating() ? "a function that is differentiated"
                                       : "the body of fuse, loop or when"));
  name_line(failure, "at", at);
  throw error(failure);
}

SINEW_INLINE void run_tape(recorder& tape, std::span<const tape_output> outputs,
                           std::span<storage_ref* const> targets) {
  workspace::of_this_thread().runner.run(tape, outputs, targets);
}

SINEW_INLINE std::string explain_tape(recorder& tape, std::span<const tape_output> outputs,
                                      bool list_graphs) {
  return executor::explain(tape, outputs, list_graphs);
}

SINEW_INLINE statement::statement()
    : recorder_(open_region != nullptr ? &open_region->tape : &workspace::of_this_thread().tape) {}

SINEW_INLINE statement::~statement() {
  if (recorder_->region == 0) recorder_->rewind({});
  recorder_->end_statement();
}

SINEW_INLINE int statement::value_of(const container_ref& of) const {
  if (open_region != nullptr) return open_region->find(of).node;
  return recorder_->read({*of.data}, of.type, of.shape, false);
}

SINEW_INLINE void statement::assign(const container_ref& target, int node,
                                    extents_view shape) const {
  if (open_region != nullptr) return open_region->assign(target, node, shape);
  tape_output output{node};
  const bool same_device =
      *target.data && (recorder_->inputs.empty() ||
                       &recorder_->inputs[0].data->owner() == &(*target.data)->owner());
  if (same_device && recorder_->input_of(*target.data) < 0) (void)value_of(target);
  if (const int at = recorder_->input_of(*target.data); at >= 0) {
    const recorder::input& old = recorder_->inputs[at];
    if (may_overwrite(*target.data, {.temporaries = old.temporaries, .pinned = true}))
      output.replaces = old.node;
  }
  workspace::of_this_thread().runner.run(*recorder_, {&output, 1}, {&target.data, 1});
  for (std::size_t a = 0; a < shape.size(); ++a) target.shape[a] = shape[a];
}

SINEW_INLINE std::string statement::explain(int node, bool list_graphs) const {
  require_host("explain");
  const tape_output output{node};
  return executor::explain(*recorder_, {&output, 1}, list_graphs);
}

struct region_scope::state {
  std::unique_ptr<region> outermost;
  recorder::mark start;
  region::checkpoint variables;
  int depth = 0;
  int count = -1;  ///< the node that bounds the steps of its loop
  std::uint64_t scope = 0;
  bool committed = false;
};

SINEW_INLINE region_scope::region_scope() : state_(std::make_unique<state>()) {
  if (open_region == nullptr) {
    state_->outermost = std::make_unique<region>();
    open_region = state_->outermost.get();
  }
  state_->start = open_region->tape.here();
  state_->variables = open_region->begin_scope();
  state_->depth = open_region->counters.count();
  state_->scope = open_region->scope;
}

SINEW_INLINE region_scope::~region_scope() {
  region& traced = state_->outermost ? *state_->outermost : *open_region;
  if (state_->outermost) open_region = nullptr;
  traced.scope = state_->scope;
  traced.end_scope(state_->variables);
  if (state_->committed) return;
  traced.restore(state_->variables);
  traced.counters.truncate(state_->depth);
  traced.tape.rewind(state_->start);
}

SINEW_INLINE snapshot region_scope::open_loop(int count, bool conditional, std::int64_t max_steps) {
  recorder& tape = open_region->tape;
  state_->count = count;
  const op::counter counter{conditional, is_differentiating() ? max_steps : -1};
  open_region->counters.push_back(tape.add(counter, element_type::i64, {}));
  open_region->scope = new_identity();
  return {{}, open_region->counters.back(), tape.region};
}

SINEW_INLINE snapshot region_scope::close_loop(int condition, bool wanted) {
  recorder& tape = open_region->tape;
  if (condition < 0) condition = tape.add(op::constant{.word = 1}, element_type::boolean, {});
  const int loop = open_region->close_loop(state_->count, condition);
  open_region->scope = state_->scope;
  if (!wanted) return {};
  return {
      {}, tape.add(op::result{op::loop::counter_at}, element_type::i64, {}, {loop}), tape.region};
}

SINEW_INLINE void region_scope::commit() {
  if (state_->outermost) {
    list<tape_output> outputs;
    list<storage_ref*> targets;
    open_region->list_outputs(outputs, targets);
    workspace::of_this_thread().runner.run(open_region->tape, outputs, targets);
    open_region = nullptr;
  }
  state_->committed = true;
}

SINEW_INLINE std::string region_scope::explain(bool list_graphs) const {
  if (!state_->outermost) require_host("explain");
  list<tape_output> outputs;
  list<storage_ref*> targets;
  open_region->list_outputs(outputs, targets);
  return executor::explain(open_region->tape, outputs, list_graphs);
}

}  // namespace sinew::detail
