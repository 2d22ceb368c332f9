#include "ubisom-server/recent_past.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ubisom-server/limits.hpp"

namespace app {
namespace {

template <class T>
void keep_last(std::deque<T>& values, std::size_t most) {
  if (values.size() > most) values.erase(values.begin(), values.end() - static_cast<int>(most));
}

template <class T>
void put_list(model_file& file, const std::string& name, const std::vector<T>& values) {
  file.put_number<std::int64_t>("past." + name + ".length", std::ssize(values));
  file.put_array("past." + name, {std::ssize(values)}, values);
}

template <class T>
std::vector<T> stored_list(const model_file& file, const std::string& name) {
  return file.array<T>("past." + name, {file.number<std::int64_t>("past." + name + ".length")});
}

void put_readings(model_file& file, const std::string& name, const std::deque<readings>& all) {
  std::vector<float> flat;
  for (const readings& each : all) flat.insert(flat.end(), each.begin(), each.end());
  put_list(file, name, flat);
}

std::deque<readings> stored_readings(const model_file& file, const std::string& name) {
  const std::vector<float> flat = stored_list<float>(file, name);
  std::deque<readings> all(flat.size() / reading_names.size());
  for (const float* at = flat.data(); readings & each : all) {
    for (float& value : each) value = *at++;
  }
  return all;
}

}  // namespace

recent_past::recent_past(const sinew::ubisom& som, const model_file& file) : recent_past(som) {
  if (!file.has_array("past.winners")) return;
  for (const std::int32_t unit : stored_list<std::int32_t>(file, "winners")) {
    if (unit < 0 || unit >= som.map().rows()) file.reject("a past winner is not on the map");
    winners_.push_back(unit);
  }
  for (const std::int64_t step : stored_list<std::int64_t>(file, "reorders"))
    reorders_.push_back(step);
  reorder_count_ = file.number<std::int64_t>("past.reorder_count");
  for (const readings& only : stored_readings(file, "latest")) latest_ = only;
  for (std::size_t l = 0; l < levels; ++l)
    levels_[l] = stored_readings(file, fmt::format("curves.{}", stride_of(l)));
}

void recent_past::store(model_file& file) const {
  put_list<std::int32_t>(file, "winners", {winners_.begin(), winners_.end()});
  put_list<std::int64_t>(file, "reorders", {reorders_.begin(), reorders_.end()});
  file.put_number("past.reorder_count", reorder_count_);
  put_readings(file, "latest",
               latest_ ? std::deque<readings>(1, *latest_) : std::deque<readings>());
  for (std::size_t l = 0; l < levels; ++l)
    put_readings(file, fmt::format("curves.{}", stride_of(l)), levels_[l]);
}

void recent_past::add(const sinew::ubisom_trace& trace, std::size_t count,
                      const sinew::ubisom& som) {
  const std::vector<std::int64_t> won = to_vector(trace.winner);
  const std::vector<bool> ordering = to_vector(trace.ordering);
  const std::array columns{to_vector(trace.error), to_vector(trace.utility), to_vector(trace.drift),
                           to_vector(trace.rate), to_vector(trace.radius)};
  const auto readings_at = [&](std::int64_t step) {
    readings found{};
    for (std::size_t c = 0; c < found.size(); ++c)
      found[c] = columns[c][static_cast<std::size_t>(step - steps_)];
    return found;
  };
  const std::int64_t end = steps_ + static_cast<std::int64_t>(count);

  for (std::size_t i = 0; i < count; ++i) {
    winners_.push_back(static_cast<std::int32_t>(won[i]));
    note_phase(ordering[i], steps_ + static_cast<std::int64_t>(i));
  }
  keep_last(winners_, kept_winners);
  note_phase(som.ordering(), end);
  for (std::size_t l = 0; l < levels; ++l) {
    const std::int64_t stride = stride_of(l);
    for (std::int64_t t = (steps_ + stride - 1) / stride * stride; t < end; t += stride)
      levels_[l].push_back(readings_at(t));
    keep_last(levels_[l], level_samples);
  }
  latest_ = readings_at(end - 1);
  steps_ = end;
}

void recent_past::note_phase(bool ordering, std::int64_t step) {
  if (ordering && !ordering_) {
    reorders_.push_back(step);
    ++reorder_count_;
    keep_last(reorders_, kept_reorders);
  }
  ordering_ = ordering;
}

sampled_curves recent_past::curves(std::int64_t span) const {
  span = std::min(span, steps_);
  std::size_t l = 0;
  while (l + 1 < levels && levels_[l].size() == level_samples &&
         stride_of(l) * std::int64_t{level_samples} < span) {
    ++l;
  }
  const std::int64_t stride = stride_of(l);
  const std::int64_t count = std::min((span + stride - 1) / stride, std::ssize(levels_[l]));
  return {.first = ((steps_ + stride - 1) / stride - count) * stride,
          .stride = stride,
          .samples{levels_[l].end() - count, levels_[l].end()}};
}

}  // namespace app
