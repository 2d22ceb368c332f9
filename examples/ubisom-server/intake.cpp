#include "ubisom-server/intake.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace app {
namespace {

template <class T>
std::vector<float> scaled_rows(const intake& form, std::span<const T> values, const char* row) {
  std::vector<float> scaled(values.size());
  for (std::size_t i = 0, j = 0; i < values.size(); ++i, j = j + 1 == form.features ? 0 : j + 1) {
    const double x = form.scale.apply(values[i], j);
    if (!std::isfinite(values[i]) || std::abs(x) > max_scaled_magnitude) {
      throw refusal(wire::BAD_VALUE,
                    fmt::format("{} {}, feature {} is {}. A value must be finite, and within {:g} "
                                "of 0 once scaled.",
                                row, i / form.features, j, values[i], max_scaled_magnitude));
    }
    scaled[i] = static_cast<float>(x);
  }
  return scaled;
}

template <class T>
std::vector<float> scaled_map(const intake& form, std::span<const T> values) {
  if (values.size() == form.units * form.features) return scaled_rows(form, values, "unit");
  throw refusal(wire::WRONG_LENGTH,
                fmt::format("a map of {} units by {} features has {} values, not {}.", form.units,
                            form.features, form.units * form.features, values.size()));
}

// 0.1F becomes 0.1, so that Init gives the map that the same number gives `ubisom train`.
double as_written(float value) {
  const std::string digits = fmt::format("{}", value);
  double wide = value;
  std::from_chars(digits.data(), digits.data() + digits.size(), wide);
  return wide;
}

}  // namespace

std::vector<float> intake::observations(std::span<const float> values) const {
  if (values.size() % features == 0) return scaled_rows(*this, values, "observation");
  throw refusal(wire::WRONG_LENGTH,
                fmt::format("the number of values must be a multiple of the {} features, not {}.",
                            features, values.size()));
}

std::vector<float> intake::observation(std::span<const float> values) const {
  if (values.size() == features) return observations(values);
  throw refusal(wire::WRONG_LENGTH,
                fmt::format("an observation has {} values, not {}.", features, values.size()));
}

std::vector<float> intake::map(std::span<const float> values) const {
  return scaled_map(*this, values);
}

std::vector<float> intake::map(std::span<const double> values) const {
  return scaled_map(*this, values);
}

sinew::ubisom_options options_of(const wire::Init& init, const sinew::ubisom_options& present) {
  const auto checked = [](const char* name, float value, bool holds, const char* range) {
    if (holds) return as_written(value);
    throw refusal(wire::BAD_PARAMETER, fmt::format("{} must be {}, not {}.", name, range, value));
  };
  const auto share = [&](const char* name, float value) {
    return checked(name, value, value > 0 && value <= 1, "in (0, 1]");
  };
  sinew::ubisom_options o{
      .rows = present.rows, .cols = present.cols, .window = present.window, .seed = present.seed};
  if (init.has_initial_learning_rate())
    o.initial_rate = share("initial_learning_rate", init.initial_learning_rate());
  if (init.has_final_learning_rate())
    o.final_rate = share("final_learning_rate", init.final_learning_rate());
  if (init.has_initial_normalized_radius())
    o.initial_radius = share("initial_normalized_radius", init.initial_normalized_radius());
  if (init.has_final_normalized_radius())
    o.final_radius = share("final_normalized_radius", init.final_normalized_radius());
  if (const float beta = init.beta(); init.has_beta())
    o.beta = checked("beta", beta, beta >= 0 && beta <= 1, "in [0, 1]");
  if (const float omega = init.omega(); init.has_omega())
    o.omega = checked("omega", omega, omega > 0 && std::isfinite(omega), "finite and above 0");
  return o;
}

}  // namespace app
