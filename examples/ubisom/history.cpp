#include "ubisom/history.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"

namespace app {
namespace {

// One line of the summary. The JSON has them all.
constexpr std::size_t most_listed_reorders = 8;

std::vector<std::string> trace_columns() {
  return {"t", "winner", "ordering", "rate", "radius", "error", "utility", "drift"};
}

std::string describe_reorders(const std::vector<std::int64_t>& steps) {
  if (steps.empty()) return "none";
  std::string text = fmt::format("{}, at step", with_commas(std::ssize(steps)));
  for (std::size_t i = 0; i < std::min(steps.size(), most_listed_reorders); ++i) {
    text += fmt::format("{} {}", i == 0 ? "" : ",", steps[i]);
  }
  return steps.size() > most_listed_reorders ? text + " ..." : text;
}

}  // namespace

history::history(const sinew::ubisom& som, const std::filesystem::path& trace_path)
    : trace_(trace_path, trace_columns()),
      first_step_(som.steps()),
      step_(first_step_),
      ordering_(som.ordering()),
      rate_(step_),
      radius_(step_),
      error_(step_),
      utility_(step_),
      drift_(step_) {}

void history::add(const sinew::ubisom_trace& trace, const sinew::ubisom& som) {
  const auto record = [](report::curve& curve, const sinew::vector<float>& on_device) {
    std::vector<float> values = to_vector(on_device);
    curve.add(values);
    return values;
  };
  const auto winner = to_vector(trace.winner);
  const auto ordering = to_vector(trace.ordering);
  const auto rate = record(rate_, trace.rate);
  const auto radius = record(radius_, trace.radius);
  const auto error = record(error_, trace.error);
  const auto utility = record(utility_, trace.utility);
  const auto drift = record(drift_, trace.drift);
  for (std::size_t i = 0; i < winner.size(); ++i, ++step_) {
    note_phase(ordering[i]);
    trace_.add_row(step_, winner[i], std::int64_t{ordering_}, rate[i], radius[i], error[i],
                   utility[i], drift[i]);
  }
  // A re-ordering that the very last step sets off belongs to this run, not to the next.
  note_phase(som.ordering());
}

void history::note_phase(bool ordering) {
  if (ordering && !ordering_) reorders_.push_back(step_);
  ordering_ = ordering;
}

void history::summarize(summary& results) const {
  results.set("steps", steps());
  results.set("total_steps", step_);
  results.set("ordering", ordering_);
  const std::string total = first_step_ == 0 ? "" : fmt::format(" ({} in all)", with_commas(step_));
  results.say("Steps", fmt::format("{}{}; now {}", with_commas(steps()), total,
                                   ordering_ ? "ordering" : "learning"));
  results.set("reorders", reorders_);
  results.say("Re-orderings", describe_reorders(reorders_));
}

void history::draw(report::page& page) const {
  report::html charts;
  const auto add_chart = [&](std::string_view caption, const report::curve& values) {
    charts += report::figure(caption, report::line_chart(values, reorders_, caption));
  };
  add_chart("Error: the mean distance to the winner, over the window", error_);
  add_chart("Utility: the share of units that have lately been updated", utility_);
  add_chart("Drift: the error and the idle units, blended", drift_);
  add_chart("Learning rate", rate_);
  add_chart("Radius, as a share of the map's diagonal", radius_);
  page.add_section(
      "Learning, step by step",
      fmt::format("The rate and the radius fall on a schedule while the map orders itself, and "
                  "then follow the drift, which rises when the data change. {}",
                  reorders_.empty() ? "The map never had to order itself again."
                                    : "A dashed red line marks each re-ordering."),
      charts);
}

}  // namespace app
