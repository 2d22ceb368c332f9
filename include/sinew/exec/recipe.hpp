// Recipes: plans with their kernels built, cached by the tape that they came from.
#pragma once

#include <mutex>

#include "sinew/exec/compiler.hpp"
#include "sinew/exec/recorder.hpp"
#include "sinew/runtime/device.hpp"
#include "sinew/runtime/settings.hpp"

namespace sinew::detail {

[[SINEW_COLD]] inline plan plan_for(const recorder& recorded, std::span<const tape_output> outputs,
                                    const device& on) {
  return make_plan(decode(recorded.tape, outputs, on.traits().gpu_schedules), on.traits(),
                   {environment().check, environment().replay_loops});
}

struct recipe {
  plan steps;
  list<std::shared_ptr<compiled_kernel>> kernels;
  /// The counters of split reductions. Launches run in order, and each leaves them at 0.
  buffer arrivals;
};

class recipe_cache {
 public:
  /// The process's cache, which outlives the containers of static storage.
  static recipe_cache& instance() {
    static auto* const cache = new recipe_cache;
    return *cache;
  }

  /// Allocates nothing if the recipe is there.
  std::shared_ptr<const recipe> find(recorder& recorded, std::span<const tape_output> outputs,
                                     device& on) {
    words& key = recorded.tape;
    const int length = key.count();
    for (const tape_output& each : outputs) key.push_back(std::bit_cast<std::int64_t>(each));
    key.push_back(std::bit_cast<std::intptr_t>(&on));
    key.push_back(length);
    {
      const std::lock_guard lock(mutex_);
      if (const auto* known = recipes_.find(key)) return *known;
    }
    const words whole = key;
    key.truncate(length);
    std::shared_ptr<const recipe> made = build(plan_for(recorded, outputs, on), on);
    // Freed after the lock, since a buffer's pool may be waiting for its device.
    decltype(recipes_) dropped;
    const std::lock_guard lock(mutex_);
    // Planning again is cheap beside compiling, and the kernels have a cache of their own.
    words_ += whole.count() + overhead_words;
    if (words_ > most_words) {
      std::swap(recipes_, dropped);
      words_ = 0;
    }
    return recipes_[whole] = std::move(made);
  }

 private:
  /// A bound of about 2,000 ordinary statements.
  static constexpr std::int64_t overhead_words = 500;
  static constexpr std::int64_t most_words = 1 << 20;

  [[SINEW_COLD]] static std::shared_ptr<const recipe> build(plan steps, device& on) {
    auto made = std::make_shared<recipe>(recipe{std::move(steps), {}, {}});
    for_each_plan_step(made->steps.steps, [&](const plan_step& step) {
      if (!step.kernel.source.empty())
        made->kernels.push_back(on.compile(step.kernel.source, step.kernel.name));
    });
    if (made->steps.arrivals >= 0) {
      made->arrivals = on.allocate(static_cast<std::size_t>(
          made->steps.block_bytes[made->steps.block_of[made->steps.arrivals]]));
      on.zero(made->arrivals, made->arrivals.size());
    }
    return made;
  }

  std::mutex mutex_;
  words_map<std::shared_ptr<const recipe>> recipes_;
  std::int64_t words_ = 0;
};

}  // namespace sinew::detail
