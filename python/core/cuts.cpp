// Cuts a long run of operations that nobody reads into statements.
//
// A loop in Python should be cut at the same place in its body each time, or each cut would make
// a new plan. So the place of a cut is remembered as an *anchor*: the hash of the operations just
// before it. A new anchor goes where Python holds the fewest arrays, which is between two steps.
#include <unordered_set>

#include "evaluate.hpp"
#include "sinew/runtime/devices.hpp"
#include "sinew/runtime/profiler.hpp"

namespace sinew::detail::lazy {
namespace {

/// A cut comes after this many operations, and before twice as many. Longer statements save few
/// launches, and take longer to compile.
constexpr std::int64_t min_cut_operations = 128;
constexpr std::size_t max_anchors = 4096;
/// Pending operations keep their inputs alive. So a cut also comes when the memory in use has grown
/// by this part of the device's.
constexpr std::int64_t growth_memory_share = 16;

class cut_chooser {
 public:
  [[nodiscard]] bool is_due() { return has_grown() || is_at_anchor(); }

  void restart() {
    pending.load = 0;
    pending.first_counted = pending.next_serial;
    min_held_ = min_bytes_ = INT64_MAX;
  }

 private:
  bool has_grown() {
    const std::int64_t in_use = profiler::bytes_in_use();
    min_bytes_ = std::min(min_bytes_, in_use);
    if (in_use == min_bytes_) return false;
    static const std::int64_t max_growth = memory_budget() / growth_memory_share;
    return in_use - min_bytes_ > max_growth;
  }

  bool is_at_anchor() {
    if (pending.load < min_cut_operations) {
      min_held_ =
          pending.load < min_cut_operations / 2 ? INT64_MAX : std::min(min_held_, held_arrays);
      return false;
    }
    if (anchors_.contains(pending.history)) return true;
    if (held_arrays > min_held_ && pending.load < 2 * min_cut_operations) return false;
    if (anchors_.size() == max_anchors) anchors_.clear();
    anchors_.insert(pending.history);
    return true;
  }

  std::int64_t min_held_ = INT64_MAX;
  std::int64_t min_bytes_ = INT64_MAX;
  std::unordered_set<std::uint64_t> anchors_;
};

}  // namespace

bound_pending_work::bound_pending_work() {
  static cut_chooser chooser;
  if (tracing.name != 0 || !chooser.is_due()) return;
  nodes held;
  for (node* each = pending.newest; each != nullptr && each->serial >= pending.first_counted;
       each = each->older) {
    if (each->holders > 0 && each->trace == 0 && !each->has_failed) held.push_back(node_ref(each));
  }
  chooser.restart();
  evaluate(held, false);
}

}  // namespace sinew::detail::lazy
