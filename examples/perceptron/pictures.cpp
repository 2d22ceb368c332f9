#include "perceptron/pictures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/glyphs.hpp"
#include "common/text.hpp"

namespace app {
namespace {

// Six glyphs to a line on a desktop.
constexpr int glyph_width_px = 140;

// A larger table of weights does not fit a page, and is shown as a picture.
constexpr std::size_t most_listed_classes = 10, most_listed_features = 100;

// Blue for a weight that speaks for the class and red for one against it, fading to nothing at 0.
std::string tint(double share) {
  return fmt::format("rgba({},{:.2f})", share < 0 ? "211,63,73" : "47,111,181", std::abs(share));
}

double greatest_size(std::span<const float> weights) {
  const auto [least, most] = std::ranges::minmax(weights);
  return least == 0 && most == 0 ? 1 : std::max(-least, most);
}

std::string square(std::size_t pixel, std::size_t left, std::string_view colour) {
  constexpr auto cols = static_cast<std::size_t>(glyph_grid.cols);
  return fmt::format(R"(<rect x="{}" y="{}" width="1" height="1" fill="{}"/>)", left + pixel % cols,
                     pixel / cols, colour);
}

report::html weight_table(const perceptron_model& model, const table_schema& schema,
                          const std::vector<float>& weights) {
  std::vector<std::string> inputs = schema.feature_captions();
  inputs.emplace_back("(bias)");
  // Short of full colour, under which the number could not be read.
  const double full = 1.6 * greatest_size(weights);
  std::string markup = "<table class=\"numbers\">\n<tr><th></th>";
  for (const std::string& name : model.classes) {
    markup +=
        fmt::format("<td style=\"padding:3px 12px\">{}</td>", report::escaped(printable(name)));
  }
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    markup += fmt::format("</tr>\n<tr><td>{}</td>", report::escaped(printable(inputs[j])));
    for (std::size_t k = 0; k < model.classes.size(); ++k) {
      const float weight = weights[k * inputs.size() + j];
      markup += fmt::format(
          R"(<td style="padding:3px 12px;white-space:nowrap;background:{}">{:.3g}</td>)",
          tint(weight / full), weight);
    }
  }
  return {markup + "</tr>\n</table>\n"};
}

}  // namespace

void draw_glyphs(report::page& page, const perceptron_model& model, const table& glyphs) {
  const std::vector<float> weights = to_vector(model.weights);
  const std::size_t pixels = glyphs.schema.features.size();
  report::html figures;
  for (std::size_t k = 0; k < model.classes.size(); ++k) {
    const auto neuron = std::span(weights).subspan(k * (pixels + 1), pixels);
    std::string svg = R"(<svg viewBox="0 0 11 7" shape-rendering="crispEdges" role="img" )"
                      R"(aria-label="A glyph and its weights">)";
    for (std::size_t j = 0; j < pixels; ++j) {
      svg += square(j, 0, glyphs.values[k * pixels + j] > 0 ? "#1d2330" : "#f0f2f5");
      svg += square(j, 6, tint(neuron[j] / greatest_size(neuron)));
    }
    figures += report::figure(model.classes[k], {svg + "</svg>"});
  }
  page.add_section("Glyphs and their neurons",
                   "Beside each glyph are its neuron's weights. Ink on a blue pixel speaks for the "
                   "glyph, and ink on a red one against it. The strongest lie where the glyph "
                   "differs from those most like it.",
                   report::gallery(figures, glyph_width_px));
}

void draw_weights(report::page& page, const perceptron_model& model, const table_schema& schema) {
  const std::vector<float> weights = to_vector(model.weights);
  if (model.classes.size() <= most_listed_classes &&
      schema.features.size() <= most_listed_features) {
    return page.add_section(
        "Weights",
        "A column for each class. A high value of a feature, once scaled, "
        "speaks for the class where its weight is blue, and against it where red.",
        weight_table(model, schema, weights));
  }
  page.add_section(
      "Weights",
      "A row for each class, in the order of their first rows in the training data, and "
      "a column for each feature. The last column is the bias.",
      report::heat_map(std::vector<double>(weights.begin(), weights.end()),
                       {model.weights.rows(), model.weights.cols()}, report::viridis, "Weights"));
}

}  // namespace app
