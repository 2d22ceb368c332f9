// A perceptron's weights, drawn.
#pragma once

#include "common/report/page.hpp"
#include "perceptron/model.hpp"

namespace app {

/// Adds each of `glyphs` beside the weights of its neuron.
void draw_glyphs(report::page& page, const perceptron_model& model, const table& glyphs);

/// Adds the weights, by class and feature.
void draw_weights(report::page& page, const perceptron_model& model, const table_schema& schema);

}  // namespace app
