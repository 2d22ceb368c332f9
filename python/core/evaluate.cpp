#include "evaluate.hpp"

#include <nanobind/nanobind.h>

#include <chrono>
#include <mutex>

#include "outputs.hpp"
#include "sinew/exec/statement.hpp"
#include "sinew/runtime/device.hpp"

namespace sinew::detail::lazy {
namespace {

/// The host stays at most twice this many statements ahead, so that Ctrl-C is soon heard. A cut is
/// long enough to count as that many.
constexpr int statements_between_throttles = 8;

/// The right to evaluate, which one thread has at a time. It comes with an empty tape.
class evaluation {
 public:
  evaluation() {
    if (is_mine) throw error("a signal handler cannot compute an array while a loop is running.");
    if (!mutex.try_lock()) {
      const nanobind::gil_scoped_release others_run;
      mutex.lock();
    }
    is_mine = true;
  }
  evaluation(const evaluation&) = delete;
  evaluation& operator=(const evaluation&) = delete;
  ~evaluation() {
    tape.rewind({});
    between_batches = nullptr;
    is_mine = false;
    mutex.unlock();
  }

  static inline recorder& tape = *new recorder;

 private:
  static inline std::mutex mutex;
  static inline thread_local bool is_mine = false;
};

void check_signals() {
  // Another thread may keep the GIL for milliseconds, while the device runs out of work.
  constexpr std::chrono::milliseconds interval(50);
  static std::chrono::steady_clock::time_point last;
  const auto now = std::chrono::steady_clock::now();
  if (now - last < interval) return;
  last = now;
  const nanobind::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

void require_value(const node& x) {
  require_open_trace(x);
  if (x.trace == 0) return;
  throw nanobind::type_error(
      "this array has no value yet, because loop, grad or jit is tracing it. Choose with "
      "sinew.where, or read it after the function has returned.");
}

list<node*> not_stored(const nodes& roots) {
  list<node*> found;
  for (const node_ref& each : roots) {
    require_value(*each);
    if (each->is != form::stored) found.push_back(each.get());
  }
  return found;
}

void run(const statement_outputs& made, list<storage_ref>& results, bool is_cut) {
  list<storage_ref*> targets;
  for (int i = 0; i < results.count(); ++i)
    targets.push_back(made.overwritten[i] != nullptr ? made.overwritten[i] : &results[i]);
  between_batches = made.has_loop ? check_signals : nullptr;
  {
    const nanobind::gil_scoped_release others_run;
    static int statements = 0;
    if (is_cut || ++statements % statements_between_throttles == 0) current_device().throttle();
    run_tape(evaluation::tape, made.outputs, targets);
  }
  for (int i = 0; i < results.count(); ++i) results[i] = *targets[i];
}

void compute(const evaluation& /*right*/, const list<node*>& roots, bool requested) {
  const statement_outputs made = write_statement(roots, requested, evaluation::tape);
  if (made.outputs.empty()) return;
  list<storage_ref> results(made.outputs.size());
  try {
    run(made, results, !requested);
  } catch (...) {
    for (const node_ref& each : made.computed) each->has_failed = true;
    throw;
  }
  for (const node_ref& each : made.recomputed) each->was_used = true;
  for (int i = 0; i < results.count(); ++i) settle(*made.computed[i], std::move(results[i]));
}

/// A run of consecutive elements of `base`.
struct run_of_elements {
  node* base;
  std::int64_t first = 0;
};

/// Looks through the views of `x` that keep its elements side by side, as far as an array that is
/// stored or that Python holds. Reading many elements of that array then takes one launch.
run_of_elements locate(node& x) {
  run_of_elements found{&x}, at{&x};
  while (at.base->is == form::operation) {
    const node& view = *at.base;
    if (view.has_kind(node_kind::range)) {
      const auto how = view.as<op::range>();
      const dims& whole = view.operands[0]->shape;
      const node& offset = *view.operands[1];
      if (how.step != 1 || how.border != border_kind::none || product(whole.part(0, how.axis)) != 1)
        break;
      at.first += offset.word * offset.as<op::number>().unit *
                  product(whole.part(how.axis + 1, whole.count()));
    } else if (!view.has_kind(node_kind::reshape)) {
      break;
    }
    at.base = view.operands[0].get();
    const bool is_held = at.base->holders > 0 && at.base->bytes() <= max_held_expansion_bytes;
    if (at.base->is == form::stored || is_held) found = at;
  }
  return found;
}

}  // namespace

void evaluate(const nodes& roots, bool requested) {
  const evaluation right;
  compute(right, not_stored(roots), requested);
}

void read(const node_ref& x, void* to) {
  require_value(*x);
  const auto bytes = static_cast<std::size_t>(x->bytes());
  if (bytes == 0) return;
  storage_ref data;
  std::size_t offset = 0;
  {
    const evaluation right;
    const run_of_elements found = locate(*x);
    const node_ref base(found.base);
    if (base->is == form::number) return (void)std::memcpy(to, &base->word, bytes);
    if (base->is != form::stored) compute(right, {base.get()}, true);
    data = base->data;
    offset = static_cast<std::size_t>(found.first * bytes_of(x->type));
  }
  const bool is_element = x->size() == 1;
  const nanobind::gil_scoped_release others_run;
  (is_element ? read_element : read_bytes)(*data, offset, to, bytes);
}

std::string explain(const nodes& roots, bool list_graphs) {
  const evaluation right;
  const statement_outputs made = write_statement(not_stored(roots), true, evaluation::tape);
  if (made.outputs.empty()) return "Nothing is left to compute.\n";
  const nanobind::gil_scoped_release others_run;
  return explain_tape(evaluation::tape, made.outputs, list_graphs);
}

}  // namespace sinew::detail::lazy
