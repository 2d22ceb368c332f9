// Every legal schedule computes what plain loops compute on the host.
//
// SINEW_TEST_SEEDS=1000-1999 runs those seeds in place of the usual few. A single seed prints its
// schedule, and with SINEW_LOG=1 its kernels too.
#include <cstdlib>
#include <map>

#include "schedule/random_schedule.hpp"
#include "sinew/plan/print_cache.hpp"
#include "sinew/runtime/device.hpp"
#include "support/catch.hpp"

using namespace sinew::test;

namespace {

using coverage = std::map<std::string, int>;

/// Each buffer ends with elements that no kernel may change.
constexpr int guard_elements = 64;
constexpr float untouched = -12345;

class device_arrays {
 public:
  device_arrays(const planning& context, const problem& task) : context_(context) {
    for (int id = 0; id < context.arrays.count(); ++id) {
      const float start = id == context.arrivals ? 0 : untouched;
      list<float> values = id == task.a.array ? task.a.values
                           : id == task.b.array
                               ? task.b.values
                               : list<float>::filled(context.arrays[id].size, start);
      values.append(list<float>::filled(guard_elements, untouched));
      const buffer& made = buffers_.push_back(on_.allocate(values.size() * sizeof(float)));
      on_.upload(made, 0, values.begin(), made.size());
    }
  }

  void launch(const kernel_ir& kernel, const printed_kernel& printed) {
    const auto compiled = on_.compile(printed.source, printed.name, printed.options);
    list<launch_argument> arguments;
    for (const parameter& each : printed.parameters) {
      if (each.from == parameter::source::array) {
        arguments.push_back({&buffers_[each.value].handle(), sizeof(cl_mem), true});
      } else {
        arguments.push_back({&each.value, static_cast<std::size_t>(bytes_of(each.type))});
      }
    }
    const auto group = static_cast<std::size_t>(kernel.group_size);
    on_.launch(*compiled, arguments,
               {1, {static_cast<std::size_t>(kernel.groups()) * group, 1, 1}, {group, 1, 1}});
  }

  /// Describes the first element of `array`, or of its guard, that is wrong. Empty if none is.
  std::string difference(int array, list<float> expected) {
    expected.append(list<float>::filled(guard_elements, untouched));
    list<float> found(expected.size());
    const buffer& from = buffers_[context_.buffer_of(array)];
    on_.download(from, 0, found.begin(), from.size());
    for (int i = 0; i < found.count(); ++i) {
      if (found[i] != expected[i])
        return fmt::format("array {}[{}] is {}, not {}", array, i, found[i], expected[i]);
    }
    return "";
  }

 private:
  const planning& context_;
  device& on_ = current_device();
  list<buffer> buffers_;
};

/// Counts a feature only where lowering keeps it and the extent is long enough to use it.
void note_features(const problem& task, const schedule_choice& choice,
                   const list<kernel_ir>& kernels, coverage& reached) {
  const auto note = [&](const char* feature, bool present) { reached[feature] += present ? 1 : 0; };
  unrolled_copy outer;
  int unrolled_outputs = 0;
  bool has_vector = false, has_staging = false, has_output_threads = false;
  for (const axis_schedule& chosen : all_axes(choice)) {
    const axis_schedule plan = effective_schedule(chosen, outer);
    claim_threads_and_vector(outer, plan);
    const bool is_reduced = task.reduced().contains(plan.axis);
    const bool ragged = extent_of(plan.axis) % plan.tile() != 0;
    note(is_reduced ? "vectors on a reduction" : "vectors on outputs", plan.vector > 1);
    note(is_reduced ? "threads on a reduction" : "threads on outputs", plan.threads > 1);
    note("unrolling", plan.unroll > 1);
    note("masked ends", ragged && !plan.peel);
    note("peeling", ragged && plan.peel && plan.tiles() > 1);
    note("runs that shift back", ragged && plan.shifts_inwards && plan.vector == 1 &&
                                     std::gcd(plan.run_length, plan.unroll) > 1);
    note("blocks", is_reduced && !plan.blocks.empty() && plan.tiles() > plan.blocks[0]);
    note("staging", !plan.staged.empty());
    if (is_reduced)
      note(task.a.axes.back() == plan.axis->value ? "reductions along rows"
                                                  : "reductions down columns",
           true);
    unrolled_outputs += !is_reduced && plan.unroll > 1 ? 1 : 0;
    has_vector |= !is_reduced && plan.vector > 1;
    has_output_threads |= !is_reduced && plan.threads > 1;
    has_staging |= !plan.staged.empty();
  }
  const bool is_tile = task.is_tile() && unrolled_outputs > 0;
  note("GPU tiles", is_tile && has_staging && has_output_threads);
  note("CPU tiles", is_tile && has_vector && choice.group_size == 1);
  note("splits merged by a second kernel", kernels.count() == 2);
  if (current_device().traits().orders_groups)
    note("splits merged by the last group", kernels[0].steps.back().kind == step_kind::last_group);
}

problem_kind kind_of(std::uint64_t seed) { return static_cast<problem_kind>(seed % problem_kinds); }

void check_seed(std::uint64_t seed, bool prints, coverage& reached) {
  dice random(seed);
  device_traits traits = current_device().traits();
  traits.gpu_schedules = seed / problem_kinds % 3 != 0;
  planning context{.traits = traits};
  const problem task(kind_of(seed), random, context);
  schedule_choice choice = draw_schedule(task, traits, random);
  while (!legal(choice, task.work, traits) || !is_modest(choice, task))
    choice = draw_schedule(task, traits, random);
  const std::string text = fmt::format("SINEW_TEST_SEEDS={}\n{}", seed, text_of(choice));
  INFO(text);
  if (prints) fmt::print(stderr, "{}", text);

  const list<kernel_ir> kernels =
      scheduled_kernels(context, task.work, task.grid(), choice, target_of(context));
  device_arrays arrays(context, task);
  print_cache print;
  for (const kernel_ir& kernel : kernels)
    CHECK_NOTHROW(arrays.launch(kernel, print(kernel, context.pool, context.arrays, traits)));
  std::string difference;
  for (int i = 0; i < task.outputs.count() && difference.empty(); ++i)
    difference = arrays.difference(task.outputs[i], task.expected[i]);
  INFO(difference);
  CHECK(difference.empty());
  note_features(task, choice, kernels, reached);
}

coverage check_seeds(std::uint64_t first, std::uint64_t last) {
  // PoCL's optimiser can take hours over a kernel with many barriers.
  setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable", 0);
  coverage reached;
  for (std::uint64_t seed = first; seed <= last; ++seed) check_seed(seed, first == last, reached);
  return reached;
}

}  // namespace

TEST_CASE("random legal schedules agree with the host") {
  if (const char* text = std::getenv("SINEW_TEST_SEEDS")) {
    char* end = nullptr;
    const std::uint64_t first = std::strtoull(text, &end, 10);
    check_seeds(first, *end == '-' ? std::strtoull(end + 1, nullptr, 10) : first);
    return;
  }
  const coverage reached = check_seeds(0, 9 * problem_kinds - 1);
  CHECK(reached.size() == (current_device().traits().orders_groups ? 16 : 15));
  for (const auto& each : reached) {
    INFO(each.first);
    CHECK(each.second > 0);
  }
}

TEST_CASE("legal schedules have no races and no stray accesses", "[.][oclgrind]") {
  const std::uint64_t first = current_device().traits().gpu_schedules ? 100 : 200;
  coverage reached;
  for (std::uint64_t seed = first; seed < first + 30; ++seed) {
    // The masked lanes of a shifted vector read elements that another thread may be overwriting.
    // Their values are discarded, but Oclgrind reports a race.
    if (kind_of(seed) != problem_kind::in_place) check_seed(seed, false, reached);
  }
}
